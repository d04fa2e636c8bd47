//! A kind of character for the program and the tests: it walks until it meets an enemy, then strikes.

use bevy::ecs::error::Result;
use phalanx::animation::{Crowd, PaletteOptions, SocketId};
use phalanx::behavior::Agents;
use phalanx::blackboard::Blackboard;
use phalanx::demo::Humanoid;
use phalanx::formats::TreeFiles;
use phalanx::math::Affine;
use phalanx::world::{AnimationNode, KindDef, KindId, Perception, World, WorldOptions};

const TREE: &str = r#"<root BTCPP_format="4"><BehaviorTree ID="Main">
  <ReactiveFallback>
    <ReactiveSequence>
      <ScriptCondition code="sees_enemy"/>
      <Sequence>
        <Emit event="charge"/>
        <PlayClip clip="attack" fade="0.15" wait="true"/>
      </Sequence>
    </ReactiveSequence>
    <CrossFade clip="walk"/>
  </ReactiveFallback>
</BehaviorTree></root>"#;

/// A world with that one kind, and the socket of its right hand.
pub fn world(model: &Humanoid, palettes: PaletteOptions) -> Result<(World, KindId, SocketId)> {
    let mut crowd = Crowd::new(model.skeleton().clone());
    let [walk, _run] = model.travelling_clips();
    crowd.add_clip(walk)?;
    let attack =
        crowd.add_clip(model.find_clip("attack").ok_or("the model has no attack")?.clone())?;
    crowd.add_event(attack, 0.4, "hit")?;
    let hand = model.skeleton().find("right_hand").ok_or("the model has no right hand")?;
    let hand = crowd.add_socket("hand", hand, Affine::IDENTITY)?;

    let mut board = Blackboard::new();
    Perception::add_variables(&mut board)?;
    let files = TreeFiles::from_bytes("knight.xml", TREE, |path| std::fs::read(path))?;
    let agents = Agents::compile(files.trees(), &AnimationNode::registry(&crowd), board)?;

    let knight = KindDef::new("knight", crowd)
        .with_agents(agents)
        .with_perception(Perception::within(1.5))
        .with_palettes(palettes);
    let mut world = World::new(WorldOptions::default(), ())?;
    let knight = world.add_kind(knight)?;
    Ok((world, knight, hand))
}
