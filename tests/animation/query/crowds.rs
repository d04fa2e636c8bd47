//! Seeded crowds that use every feature, and where their joints are.

use phalanx::animation::*;
use phalanx::math::{Aabb, Affine, Quat, Random, Transform, Vec3};
use phalanx::{Executor, Handle};

use crate::pose::fixtures::{self, CLIPS, vector};

/// Half are wild. The others keep their bones' lengths and only shift their first two joints, so
/// that their bounds have little room to hide a mistake in.
pub fn crowd(seed: u64, rows: usize) -> Crowd {
    let random = &mut Random::new(seed);
    let joints = 2 + random.below(10);
    let mut crowd =
        if seed.is_multiple_of(2) { wild(random, joints) } else { rigid(random, joints) };
    let clips = (0..CLIPS).map(|clip| (clip as f32, ClipId::from_index(clip)));
    let space = crowd.add_blend_space(&BlendSpaceDef::line("space", "speed", clips)).unwrap();
    let mut mask = || {
        let weights = (0..joints).map(|joint| (joint, random.real(-0.5, 1.5)));
        weights.fold(JointMask::NONE, |mask, (joint, weight)| mask.with_joint(joint, weight))
    };
    let defs = [LayerDef::additive("a"), LayerDef::overriding("b"), LayerDef::additive("c")];
    let layers = defs.map(|def| crowd.add_layer(&def.with_mask(mask())).unwrap());
    let fewer = crowd.add_joint_set(&mask()).unwrap();
    let chains = add_chains(random, &mut crowd);
    for _ in 0..4 {
        let [from, to] = [(); 2].map(|()| vector(random, -0.2, 0.2));
        let to = if random.chance(0.3) { from } else { to };
        let hit_box = HitBox::capsule(random.below(joints), from, to, random.real(0.02, 0.2));
        crowd.add_hit_box(hit_box).unwrap();
    }

    let speed = crowd.find_parameter("speed").unwrap();
    let player = |random: &mut Random| {
        Player::looping(ClipId::from_index(random.below(space.index() + 1)))
            .at(random.real(0.0, 2.0))
    };
    for _ in 0..rows {
        let place = vector(random, -3.0, 3.0);
        let root = Transform { translation: place, ..fixtures::transform(random) };
        let handle = crowd.spawn(root, fixtures::playback(random)).unwrap();
        let mut character = crowd.character(handle).unwrap();
        character.set_parameter(speed, random.real(-0.5, 2.5)).unwrap();
        if random.chance(0.5) {
            character.play(LayerId::BASE, player(random)).unwrap();
        }
        while random.chance(0.2) {
            character.cross_fade(LayerId::BASE, player(random), random.real(0.1, 2.0)).unwrap();
        }
        if random.chance(0.05) {
            character.fade_out(LayerId::BASE, 1.0).unwrap();
        }
        for layer in layers {
            if random.chance(0.2) {
                character.cross_fade(layer, player(random), random.real(-0.5, 0.5)).unwrap();
            }
        }
        for &chain in &chains {
            if random.chance(0.15) {
                let goal = Goal::at(vector(random, -4.0, 4.0)).with_weight(random.real(0.0, 2.0));
                character.set_goal(chain, goal).unwrap();
            }
        }
        while random.chance(0.1) {
            let translation = place + vector(random, -2.0, 2.0);
            let world = Transform { translation, ..fixtures::transform(random) };
            let weight = random.real(0.0, 2.0);
            crowd.override_joint(handle, random.below(joints), world, weight).unwrap();
        }
        let detail = Detail::every([1, 1, 1, 0, 2, 5][random.below(6)]);
        let kept = if random.chance(0.2) { fewer } else { JointSetId::ALL };
        crowd.set_detail(handle, detail.with_joints(kept)).unwrap();
    }
    for handle in handles(&crowd).into_iter().filter(|_| random.chance(0.1)) {
        crowd.despawn(handle).unwrap();
    }
    crowd
}

fn wild(random: &mut Random, joints: usize) -> Crowd {
    let mut crowd = Crowd::new(fixtures::skeleton(random, joints));
    for _ in 0..CLIPS {
        crowd.add_clip(fixtures::clip(random, crowd.skeleton())).unwrap();
    }
    crowd
}

fn rigid(random: &mut Random, joints: usize) -> Crowd {
    let mut def = SkeletonDef::new();
    def.add_joint(JointDef::new("armature", None, fixtures::transform(random)));
    for joint in 1..joints {
        let rest = Transform { scale: Vec3::one(), ..fixtures::transform(random) };
        let parent = (joint - 1).saturating_sub(random.below(2)).max(usize::from(joint > 1));
        def.add_joint(JointDef::new("bone", Some(parent), rest));
    }
    def.skin_all_joints();
    let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
    for _ in 0..CLIPS {
        let (mut clip, times) = (ClipDef::new("rigid"), [0.0, 0.4, 1.0]);
        for joint in 0..joints {
            let keys = times.map(|_| fixtures::transform(random));
            if joint < 2 {
                clip.add_track(Track::translation(
                    joint,
                    &times,
                    &keys.map(|k| k.translation * 4.0),
                ));
            }
            if joint > 0 {
                clip.add_track(Track::rotation(joint, &times, &keys.map(|key| key.rotation)));
            }
        }
        // Few keys, with much between them.
        let options = BakeOptions::default().with_position_tolerance(0.2).with_basis_tolerance(0.2);
        crowd.add_clip(Clip::bake(crowd.skeleton(), &clip, &options).unwrap()).unwrap();
    }
    crowd
}

/// Limbs and looks, which may share joints.
fn add_chains(random: &mut Random, crowd: &mut Crowd) -> Vec<IkId> {
    let skeleton = crowd.skeleton().clone();
    let chains = (0..4).filter_map(|index| {
        let end = random.below(skeleton.joint_count());
        let middle = skeleton.parent(end)?;
        let (name, way) = (index.to_string(), vector(random, -1.0, 1.0));
        let def = match random.below(3) {
            0 => IkDef::look_at(name, [(middle, 2.0), (end, 2.0)], way),
            1 => IkDef::leg(name, [skeleton.parent(middle)?, middle, end], way),
            _ => IkDef::two_bone(name, [skeleton.parent(middle)?, middle, end], way),
        };
        crowd.add_ik(&def).ok()
    });
    chains.collect()
}

pub fn handles(crowd: &Crowd) -> Vec<Handle> {
    crowd.rows().handles().collect()
}

/// Writes every joint's world matrix over what was drawn before.
pub fn draw(crowd: &mut Crowd, drawn: &mut Vec<Affine>) {
    let options =
        PaletteOptions::default().with_matrices(Matrices::Joints).with_space(Space::World);
    drawn.resize(crowd.palette_len(&options).unwrap() / 12, Affine::IDENTITY);
    crowd.write_palettes(&options, bytemuck::cast_slice_mut(drawn), &Executor::serial()).unwrap();
}

/// Every joint's world matrix at full detail.
pub fn current(crowd: &Crowd) -> Vec<Affine> {
    let (mut crowd, mut joints) = (crowd.clone(), Vec::new());
    for handle in handles(&crowd) {
        crowd.set_detail(handle, Detail::FULL).unwrap();
    }
    draw(&mut crowd, &mut joints);
    joints
}

pub fn all_bounds(crowd: &mut Crowd, pose: Pose, executor: &Executor) -> Vec<Aabb> {
    let mut bounds = vec![Aabb::new(Vec3::zero(), Vec3::one()); crowd.rows().row_count()];
    crowd.write_bounds(pose, &mut bounds, executor).unwrap();
    bounds
}

/// The least box that holds one character's joints and hit boxes.
pub fn exact_bounds(crowd: &Crowd, joints: &[Affine], row: usize) -> Aabb {
    let count = crowd.skeleton().joint_count();
    let joints = &joints[row * count..][..count];
    let mut all = Aabb::from_points(joints.iter().map(Affine::translation));
    for hit_box in crowd.hit_boxes() {
        let joint = &joints[hit_box.joint()];
        let half_size = Vec3::from(joint.rows().map(|[x, y, z, _]| Vec3::new(x, y, z).mag()));
        for end in hit_box.ends() {
            all = all.union(Aabb::around(joint.transform_point(end), half_size * hit_box.radius()));
        }
    }
    all
}

#[track_caller]
pub fn assert_holds(outer: Aabb, inner: Aabb, case: impl std::fmt::Debug) {
    assert!(outer.is_finite() && outer.union(inner) == outer, "{case:?}: {inner:?} in {outer:?}");
}

/// A shoulder 1 m up, and a hand 1 m along its x. Each clip turns the shoulder about Z, from one
/// angle to another, in a second.
pub fn arm(swings: &[[f32; 2]]) -> Crowd {
    let mut def = SkeletonDef::new();
    def.add_joint(JointDef::new("shoulder", None, Transform::from_xyz(0.0, 1.0, 0.0)));
    def.add_joint(JointDef::new("hand", Some(0), Transform::from_xyz(1.0, 0.0, 0.0)));
    def.skin_all_joints();
    let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
    for degrees in swings {
        let mut swing = ClipDef::new("swing");
        let turns = degrees.map(|angle| Quat::from_rotation_z(angle.to_radians()));
        swing.add_track(Track::rotation(0, &[0.0, 1.0], &turns));
        let clip = Clip::bake(crowd.skeleton(), &swing, &BakeOptions::default()).unwrap();
        crowd.add_clip(clip).unwrap();
    }
    crowd
}
