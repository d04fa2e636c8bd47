//! Trees from XML that drive a crowd.

mod crowds;
mod errors;
mod play;
mod steer;

use std::time::Duration;

use phalanx::animation::*;
use phalanx::behavior::{Agents, Status, TreeSet};
use phalanx::blackboard::{Blackboard, Data};
use phalanx::formats::TreeFiles;
use phalanx::math::{Aabb, Affine, Transform, Vec3};
use phalanx::world::AnimationNode;

use crate::{allocations, common};
use phalanx::{Executor, Handle};

/// A quarter of a second, so that all times and weights are exact.
const STEP: Duration = Duration::from_millis(250);
const UPPER: LayerId = LayerId::from_index(1);
const GAZE: IkId = IkId::from_index(0);

/// Clips of one second. `walk` has a `step` at 0.6 s, and the base layer fades out to `idle`.
fn crowd() -> Crowd {
    let mut def = SkeletonDef::new();
    let body = def.add_joint(JointDef::new("body", None, Transform::IDENTITY));
    let head = def.add_joint(JointDef::new("head", Some(body), Transform::from_xyz(0.0, 1.0, 0.0)));
    def.skin_all_joints();
    def.add_part(Part::new("hat", head, Aabb::new(Vec3::zero(), Vec3::one())));
    let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
    let ends = [("idle", Vec3::zero()), ("walk", Vec3::unit_z()), ("punch", Vec3::unit_x())];
    let [idle, walk, _] = ends.map(|(name, end)| {
        let mut def = ClipDef::new(name);
        def.add_track(Track::translation(body, &[0.0, 1.0], &[Vec3::zero(), end]));
        crowd
            .add_clip(Clip::bake(crowd.skeleton(), &def, &BakeOptions::default()).unwrap())
            .unwrap()
    });
    crowd.add_event(walk, 0.6, "step").unwrap();
    crowd
        .add_blend_space(&BlendSpaceDef::line("move", "pace", [(0.0, idle), (2.0, walk)]))
        .unwrap();
    crowd.add_layer(&LayerDef::overriding("upper")).unwrap();
    crowd.add_ik(&IkDef::look_at("gaze", [(head, 3.0)], Vec3::unit_z())).unwrap();
    crowd.set_idle(Player::looping(idle)).unwrap();
    crowd.set_movement(Movement::default()).unwrap();
    crowd
}

fn board() -> Blackboard {
    let mut board = Blackboard::new();
    board.add("alarm", false).unwrap();
    board.add("speed", 3.0f32).unwrap();
    board.add("enemy", Vec3::new(1.0, 0.0, 0.0)).unwrap();
    board
}

/// `nodes` starts on line 2.
fn trees(nodes: &str) -> TreeSet {
    let xml =
        format!("<root BTCPP_format='4'><BehaviorTree ID='Main'>\n{nodes}</BehaviorTree></root>");
    TreeFiles::from_bytes("test.xml", xml, |_| unreachable!()).unwrap().into_trees()
}

/// A tree in which `urgent` takes over from `calm` when the alarm is on. The halt comes second.
fn on_alarm(urgent: &str, calm: &str) -> String {
    let guarded =
        format!("<ReactiveSequence><ScriptCondition code='alarm'/>{urgent}</ReactiveSequence>");
    format!("<ReactiveFallback>{guarded}{calm}</ReactiveFallback>")
}

/// One agent, whose character starts at rest.
struct Actor {
    crowd: Crowd,
    agents: Agents<AnimationNode>,
    who: Handle,
}

impl Actor {
    fn new(nodes: &str) -> Self {
        let mut crowd = crowd();
        let registry = AnimationNode::registry(&crowd);
        let mut agents = Agents::compile(&trees(nodes), &registry, board()).unwrap();
        assert_eq!(agents.tree().warnings(), []);
        let who = agents.spawn();
        assert_eq!(crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap(), who);
        Self { crowd, agents, who }
    }

    /// Ticks, then advances.
    fn frame(&mut self) -> Option<Status> {
        self.agents.tick(STEP, self.crowd.characters(), &(), &Executor::serial()).unwrap();
        self.crowd.advance(STEP.as_secs_f32(), &Executor::serial()).unwrap();
        self.agents.status(self.who).unwrap()
    }

    /// The first letter of the tree's status after each frame.
    fn frames(&mut self, count: usize) -> String {
        let letter = |status| format!("{status:?}").remove(0);
        (0..count).map(|_| self.frame().map_or('-', letter)).collect()
    }

    fn set<T: Data>(&mut self, name: &str, value: T) {
        let board = self.agents.blackboard_mut();
        board.set(board.key::<T>(name).unwrap(), self.who, value).unwrap();
    }

    fn character(&mut self) -> Character<'_> {
        self.crowd.character(self.who).unwrap()
    }

    /// Each player as `clip@time*weight`.
    fn playing(&mut self, layer: LayerId) -> String {
        let playback = *self.character().playback(layer).unwrap();
        let players = playback.players().iter().zip(playback.weights()).map(|(player, weight)| {
            let name = self.crowd.clip(player.clip()).map_or("move", |clip| clip.name());
            format!("{name}@{}*{weight}", player.time())
        });
        players.collect::<Vec<_>>().join(" ")
    }

    fn base(&mut self) -> String {
        self.playing(LayerId::BASE)
    }

    fn events(&self) -> Vec<String> {
        self.agents.events().iter().map(|event| self.agents.tree().explain(event)).collect()
    }
}
