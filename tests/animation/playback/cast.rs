//! Seeded crowds that use every feature, and seeded calls on their characters.

use phalanx::Handle;
use phalanx::animation::*;
use phalanx::math::{Quat, Random, Transform, Vec2, Vec3};

use crate::playback::stage::bake;

/// Hips; spine, chest and head; an arm with two twist joints; a leg; and a second root.
const PARENTS: [i8; 13] = [-1, 0, 1, 2, 2, 4, 5, 6, 7, 0, 9, 10, -1];
pub const JOINTS: usize = PARENTS.len();
pub const LIMBS: [[usize; 3]; 2] = [[4, 6, 8], [9, 10, 11]];
/// It moves the arm, and comes after the limbs.
pub const LOOK: [(usize, f32); 3] = [(1, 0.3), (2, 0.6), (3, 1.2)];
pub const CHAINS: usize = 3;
pub const LAYERS: usize = 4;

/// Times of plain clips are sixteenths of a second, so that steps end exactly on marks and ends.
const DURATIONS: [f32; 5] = [1.0, 2.0, 0.5, 1.0, 2.0];
/// A line along `x`, with the first three clips at -1, 0 and 1.
pub const LINE: usize = DURATIONS.len();
/// All five clips, at these points of `x` and `y`.
pub const DIAMOND: [[f32; 2]; 5] = [[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]];
const PLAYABLES: usize = LINE + 2;

pub struct Cast {
    pub crowd: Crowd,
    /// For each clip, by time.
    pub marks: Vec<Vec<(f32, EventId)>>,
    /// For each layer above the base: whether it is additive, and each joint's weight.
    pub layers: Vec<(bool, [f32; JOINTS])>,
}

impl Cast {
    /// It has no characters yet. Each joint has the socket with its own index.
    pub fn new(random: &mut Random) -> Self {
        let mut crowd = Crowd::new(skeleton(random));
        let mut marks = Vec::new();
        for seconds in DURATIONS {
            let clip = crowd.add_clip(clip(random, crowd.skeleton(), seconds)).unwrap();
            let times = [0.0, (1 + random.below(7)) as f32 * seconds / 8.0, seconds];
            let mark = |(time, name)| (time, crowd.add_event(clip, time, name).unwrap());
            marks.push(times.into_iter().zip(["start", "step", "end"]).map(mark).collect());
        }
        let ids = || (0..).map(ClipId::from_index);
        let line = BlendSpaceDef::line("line", "x", [-1.0, 0.0, 1.0].into_iter().zip(ids()));
        let points = DIAMOND.map(Vec2::from).into_iter().zip(ids());
        for space in [line, BlendSpaceDef::plane("plane", ["x", "y"], points)] {
            crowd.add_blend_space(&space).unwrap();
        }
        let mut layers = Vec::new();
        for layer in 1..LAYERS {
            let (additive, weights) = (random.chance(0.5), [(); JOINTS].map(|()| weight(random)));
            let set = |mask: JointMask, joint| mask.with_joint(joint, weights[joint]);
            let def = if additive { LayerDef::additive } else { LayerDef::overriding };
            let mask = (0..JOINTS).fold(JointMask::ALL, set);
            crowd.add_layer(&def(layer.to_string()).with_mask(mask)).unwrap();
            layers.push((additive, weights));
        }
        crowd.add_ik(&IkDef::two_bone("arm", LIMBS[0], Vec3::unit_z())).unwrap();
        crowd.add_ik(&IkDef::leg("leg", LIMBS[1], Vec3::unit_z())).unwrap();
        crowd.add_ik(&IkDef::look_at("look", LOOK, Vec3::unit_z())).unwrap();
        for joint in 0..JOINTS {
            crowd.add_socket(&joint.to_string(), joint, Transform::IDENTITY).unwrap();
        }
        for joints in [[2, 6], [10, 12]] {
            let mask = JointMask::NONE.with_joint(joints[0], 1.0).with_joint(joints[1], 1.0);
            crowd.add_joint_set(&mask).unwrap();
        }
        Self { crowd, marks, layers }
    }
}

pub fn vector(random: &mut Random, size: f32) -> Vec3 {
    [(); 3].map(|()| random.real(-size, size)).into()
}

fn turn(random: &mut Random, most: f32) -> Quat {
    Quat::from_axis_angle(vector(random, 1.0), random.real(-most, most))
}

fn weight(random: &mut Random) -> f32 {
    random.real(-0.5, 1.5).clamp(0.0, 1.0)
}

/// Scaled evenly, and often mirrored.
pub fn root(random: &mut Random) -> Transform {
    let scale = Vec3::new([1.0, -1.0][random.below(2)], 1.0, 1.0) * random.real(0.5, 1.5);
    Transform { translation: vector(random, 1.0), rotation: turn(random, 3.0), scale }
}

fn skeleton(random: &mut Random) -> Skeleton {
    let mut def = SkeletonDef::new();
    for parent in PARENTS {
        let rest = Transform::from_translation(vector(random, 0.05) + Vec3::unit_y() * 0.2);
        let joint =
            JointDef::new("", parent.try_into().ok(), rest.with_rotation(turn(random, 0.4)));
        def.add_joint(joint.with_morph_weights(vec![0.25; random.below(2)]));
    }
    def.skin_all_joints();
    Skeleton::new(def).unwrap()
}

/// Rotations stay within a radian of rest, so that a weighted sum of them has one meaning.
fn clip(random: &mut Random, skeleton: &Skeleton, seconds: f32) -> Clip {
    let mut tracks = Vec::new();
    let times = [0.0, seconds];
    for (joint, rest) in skeleton.rest_pose().iter().enumerate() {
        let mut keys = |chance| usize::from(random.chance(chance)) * (1 + random.below(2));
        let [turns, places, scales] =
            if joint == 0 { [2, 2, 0] } else { [0.6, 0.3, 0.1].map(&mut keys) };
        let values = [(); 2].map(|()| rest.rotation * turn(random, 0.9));
        tracks.push(Track::rotation(joint, &times[..turns], &values[..turns]));
        let values = [(); 2].map(|()| rest.translation + vector(random, 0.1));
        tracks.push(Track::translation(joint, &times[..places], &values[..places]));
        let values = [(); 2].map(|()| Vec3::broadcast(random.real(0.8, 1.2)));
        tracks.push(Track::scale(joint, &times[..scales], &values[..scales]));
        if !skeleton.morph_range(joint).is_empty() && random.chance(0.5) {
            tracks.push(Track::morph_weights(joint, &times, &[weight(random), weight(random)]));
        }
    }
    let (clip, options) = (bake(skeleton, tracks), BakeOptions::default());
    match random.below(4) {
        0 => clip,
        _ => clip.extract_root_motion(skeleton, &RootMotionOptions::new(0), &options).unwrap(),
    }
}

/// A time step, in eighths of a second.
pub fn dt(random: &mut Random) -> f32 {
    [0.0, 1.0, 1.0, 1.0, 2.0, 2.0, 4.0, -1.0, -3.0, 8.0, 37.0][random.below(11)] / 8.0
}

fn speed(random: &mut Random) -> f32 {
    [1.0, 1.0, 0.5, 2.0, -1.0, -0.5, 0.0][random.below(7)]
}

/// A phase is never round, since its steps are rounded.
fn time(random: &mut Random, clip: ClipId) -> f32 {
    match DURATIONS.get(clip.index()) {
        Some(seconds) => random.below(9) as f32 * seconds / 8.0,
        None => random.real(0.0, 1.0),
    }
}

pub fn player(random: &mut Random) -> Player {
    let clip = ClipId::from_index(random.below(PLAYABLES));
    let wrap = [Wrap::Loop, Wrap::Loop, Wrap::Clamp, Wrap::PingPong][random.below(4)];
    Player::new(clip, wrap).at(time(random, clip)).with_speed(speed(random))
}

/// What a host can do to a layer of a character.
#[derive(Clone, Copy, Debug)]
pub enum Call {
    Play(Player),
    Blend(Player, Player, f32),
    CrossFade(Player, f32),
    FadeOut(f32),
    Seek(f32),
    Speed(f32),
    LayerWeight(f32, f32),
    Parameter(usize, f32),
}

/// Makes a random call on a random layer, and says which.
pub fn call(random: &mut Random, mut character: Character<'_>) -> (usize, Call) {
    let index = if random.chance(0.5) { 0 } else { random.below(LAYERS) };
    let (layer, seconds) = (LayerId::from_index(index), random.real(-0.3, 3.0).max(0.0));
    let current = character.playback(layer).unwrap().current().map(Player::clip);
    let call = match (random.below(14), current) {
        (0, _) => Call::Play(player(random)),
        (1, _) => Call::Blend(player(random), player(random), weight(random)),
        (2, _) => Call::FadeOut(seconds),
        (3, Some(clip)) => Call::Seek(time(random, clip)),
        (4, _) => Call::Speed(speed(random)),
        (5 | 6, _) if index > 0 => Call::LayerWeight(weight(random), seconds),
        (7 | 8, _) => Call::Parameter(random.below(2), random.real(-1.2, 1.2)),
        _ => Call::CrossFade(player(random), seconds),
    };
    let done = match call {
        Call::Play(player) => character.play(layer, player),
        Call::Blend(a, b, weight) => character.play(layer, Playback::blend(a, b, weight)),
        Call::CrossFade(player, seconds) => character.cross_fade(layer, player, seconds),
        Call::FadeOut(seconds) => character.fade_out(layer, seconds),
        Call::Seek(time) => character.seek(layer, time),
        Call::Speed(speed) => character.set_speed(layer, speed),
        Call::LayerWeight(weight, seconds) => character.set_layer_weight(layer, weight, seconds),
        Call::Parameter(id, value) => character.set_parameter(ParameterId::from_index(id), value),
    };
    done.unwrap();
    (index, call)
}

/// Some calls, goals and overrides.
pub fn direct(random: &mut Random, crowd: &mut Crowd, character: Handle) {
    for _ in 0..random.below(4) {
        call(random, crowd.character(character).unwrap());
    }
    if random.chance(0.4) {
        let goal = Goal::at(vector(random, 1.0)).with_weight(weight(random));
        let goal = if random.chance(0.5) { goal.with_pole(vector(random, 1.0)) } else { goal };
        let (chain, fade) = (IkId::from_index(random.below(CHAINS)), random.real(-1.0, 1.0));
        crowd.character(character).unwrap().set_goal(chain, goal.with_fade(fade)).unwrap();
    }
    if random.chance(0.1) {
        crowd
            .override_joint(character, random.below(JOINTS), root(random), weight(random))
            .unwrap();
    }
}

pub fn detail(random: &mut Random) -> Detail {
    let frames = [0, 1, 1, 2, 3, 5][random.below(6)];
    Detail::every(frames).with_joints(JointSetId::from_index(random.below(3)))
}
