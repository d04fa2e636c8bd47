//! The debugger on a world with a kind for each file of trees.
//!
//! `cargo run --example inspect -- knight.xml wolf.xml`
//!
//! Type the path of another file, and the host reloads the first kind with it.

use std::error::Error;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, io, thread};

use phalanx::Executor;
use phalanx::animation::{Crowd, Playback};
use phalanx::behavior::Agents;
use phalanx::blackboard::Blackboard;
use phalanx::demo::Humanoid;
use phalanx::formats::TreeFiles;
use phalanx::inspector::{Inspector, InspectorOptions, TreeSource};
use phalanx::math::Transform;
use phalanx::world::{AnimationNode, KindDef, World, WorldOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, paths): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|it| it == "--no-browser");
    let crowd = Crowd::new(Humanoid::new().skeleton().clone());
    let nodes = std::sync::Arc::new(AnimationNode::registry(&crowd));
    let mut world = World::new(WorldOptions::default(), ())?;
    let mut kinds = Vec::new();
    for path in paths.iter().map(std::path::PathBuf::from) {
        let agents = Agents::compile(TreeFiles::load(&path)?.trees(), &nodes, Blackboard::new())?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let kind = world.add_kind(KindDef::new(&name, crowd.clone()).with_agents(agents))?;
        for place in 0..10 {
            let root = Transform::from_xyz(place as f32, 0.0, 0.0);
            world.spawn(kind, 0, root, Playback::REST)?;
        }
        kinds.push((kind, TreeSource::File(path), nodes.clone()));
    }
    let first = kinds.first().ok_or("give one or more files of trees")?.0;
    let options = InspectorOptions::default().with_browser(flags.is_empty());
    let mut inspector = Inspector::open(&world, kinds, &options)?;

    let (sender, typed) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
    });
    loop {
        for path in typed.try_iter() {
            let (agents, columns, context) = world.tree_mut(first)?;
            agents.reload(TreeFiles::load(path)?.trees(), &nodes, columns, context)?;
        }
        if inspector.sync(&mut world) {
            world.simulate(&Executor::serial())?;
        }
        thread::sleep(Duration::from_millis(16));
    }
}
