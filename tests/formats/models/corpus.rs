//! Artists' characters, from the folder that `PHALANX_CORPUS` names. `.ci/run` runs these if there is a corpus.

use std::path::Path;

use phalanx::animation::{Crowd, LocomotionDef};
use phalanx::formats::Model;

use crate::feet::drift;

/// The mean and the worst drift, from a quarter of the walk to 1.3 times the run.
fn drifts(file: &str, clips: [&str; 3], feet: &[&str]) -> [f32; 2] {
    let corpus = std::env::var_os("PHALANX_CORPUS").expect("it names the corpus");
    let model = Model::load(Path::new(&corpus).join("gltf").join(file)).unwrap();
    let (mut crowd, clips) =
        (Crowd::new(model.skeleton().clone()), clips.map(|it| model.find_clip(it).unwrap()));
    let [_, walk, run] = clips.map(|clip| clip.gait(model.skeleton()).unwrap().speed);
    let clips = clips.map(|clip| crowd.add_clip(clip.clone()).unwrap());
    let blend = crowd.add_locomotion(&LocomotionDef::new("move", clips)).unwrap();
    let between = [0.0, 0.15, 0.3, 0.5, 0.7, 0.85, 1.0].map(|part| walk + part * (run - walk));
    let speeds = [0.25 * walk, 0.6 * walk, 1.3 * run].into_iter().chain(between);
    let drifts = Vec::from_iter(speeds.flat_map(|speed| drift(&crowd, blend, feet, speed)));
    let mean = drifts.iter().sum::<f32>() / drifts.len() as f32;
    let worst = drifts.into_iter().fold(0.0, f32::max);
    println!(
        "{file}: walks at {walk:.2}, runs at {run:.2}, drifts by {mean:.3}, at worst {worst:.3}"
    );
    [mean, worst]
}

#[test]
#[ignore = "needs the corpus"]
fn planted_feet_hardly_drift() {
    let knight = drifts("Knight.glb", ["Idle", "Walking_A", "Running_A"], &["toes.l", "toes.r"]);
    let clips = ["Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop"];
    let library =
        drifts("AnimationLibrary_Godot_Standard.gltf", clips, &["DEF-toe.L", "DEF-toe.R"]);
    let paws = ["b_LeftFoot02_018", "b_RightFoot02_022", "b_LeftHand_011", "b_RightHand_08"];
    // Its own clips slide.
    let fox = drifts("Fox.glb", ["Survey", "Walk", "Run"], &paws);
    assert!(knight[1] < 0.1 && library[1] < 0.1 && fox[0] < 0.4);
}
