//! Seeded skeletons, clips and crowds.

use phalanx::Executor;
use phalanx::animation::*;
use phalanx::math::{Affine, Quat, Random, Transform, Vec3};

pub fn vector(random: &mut Random, low: f32, high: f32) -> Vec3 {
    Vec3::new(random.real(low, high), random.real(low, high), random.real(low, high))
}

fn rotation(random: &mut Random) -> Quat {
    Quat::from_axis_angle(vector(random, -1.0, 1.0), random.real(-6.0, 6.0))
}

pub fn transform(random: &mut Random) -> Transform {
    let scale = match random.below(6) {
        0 => vector(random, 0.8, 1.2),
        1 => Vec3::new(-1.0, 1.0, 1.0),
        _ => Vec3::one(),
    };
    Transform { translation: vector(random, -0.3, 0.3), rotation: rotation(random), scale }
}

/// Joints in any order, with several roots, shear, and two skins that each leave some out.
pub fn skeleton(random: &mut Random, joints: usize) -> Skeleton {
    let order = shuffled(random, joints);
    let mut defs = vec![None; joints];
    for (rank, &source) in order.iter().enumerate() {
        let parent = (rank > 0 && random.below(8) > 0).then(|| order[random.below(rank)]);
        let joint = if random.below(12) == 0 {
            let stretch = Transform::IDENTITY.with_scale(Vec3::new(1.2, 1.0, 0.9)).to_affine();
            JointDef::from_matrix("sheared", parent, stretch * transform(random).to_affine())
        } else {
            JointDef::new("plain", parent, transform(random))
        };
        defs[source] = Some(joint.with_morph_weights(vec![0.25; random.below(3)]));
    }
    let mut def = SkeletonDef::new();
    for joint in defs.into_iter().flatten() {
        def.add_joint(joint);
    }
    for _ in 0..2 {
        let count = random.below(joints + 1);
        def.add_skin(SkinDef::new("", shuffled(random, joints).into_iter().take(count)));
    }
    Skeleton::new(def).unwrap()
}

/// Each channel is at rest, constant or moving.
pub fn clip(random: &mut Random, skeleton: &Skeleton) -> Clip {
    let mut def = ClipDef::new("random");
    let all_times = [0.0, random.real(0.2, 0.6), random.real(0.7, 1.5)];
    for joint in 0..skeleton.joint_count() {
        for property in 0..4 {
            let times = &all_times[..[0, 0, 1, 3][random.below(4)]];
            let keys: Vec<_> = times.iter().map(|_| transform(random)).collect();
            let each = |part: fn(&Transform) -> Vec3| keys.iter().map(part).collect::<Vec<_>>();
            let weights = skeleton.morph_range(joint).len() * times.len();
            let track = match property {
                _ if times.is_empty() => continue,
                0 => Track::translation(joint, times, &each(|key| key.translation)),
                1 => Track::rotation(
                    joint,
                    times,
                    &keys.iter().map(|key| key.rotation).collect::<Vec<_>>(),
                ),
                2 if random.below(3) == 0 => {
                    Track::scale(joint, times, &each(|key| key.scale.abs()))
                }
                3 if weights > 0 => {
                    let values: Vec<_> = (0..weights).map(|_| random.real(0.0, 1.0)).collect();
                    Track::morph_weights(joint, times, &values)
                }
                _ => continue,
            };
            let step = random.below(8) == 0;
            def.add_track(if step { track.with_interpolation(Interpolation::Step) } else { track });
        }
    }
    Clip::bake(skeleton, &def, &BakeOptions::default()).unwrap()
}

pub const CLIPS: usize = 3;

pub fn playback(random: &mut Random) -> Playback {
    let mut player = || {
        let play = [Player::looping, Player::clamped, Player::ping_pong][random.below(3)];
        play(ClipId::from_index(random.below(CLIPS)))
            .at(random.real(-1.0, 3.0))
            .with_speed(random.real(-2.0, 2.0))
    };
    let (first, second) = (player(), player());
    match random.below(6) {
        0 => Playback::REST,
        1 | 2 => Playback::single(first),
        _ => Playback::blend(first, second, random.real(-0.1, 1.1)),
    }
}

/// About a tenth of the rows are free.
pub fn crowd(seed: u64, joints: usize, rows: usize) -> Crowd {
    let random = &mut Random::new(seed);
    let mut crowd = Crowd::new(skeleton(random, joints));
    for _ in 0..CLIPS {
        crowd.add_clip(clip(random, crowd.skeleton())).unwrap();
    }
    // Runs of equal playbacks reach the kernel's short cuts for clips that do not change.
    let mut playing = playback(random);
    let change_every = [1, 40][random.below(2)];
    let mut spawned = Vec::new();
    for _ in 0..rows {
        if random.below(change_every) == 0 {
            playing = playback(random);
        }
        let character = crowd.spawn(transform(random), playing).unwrap();
        crowd.character(character).unwrap().seek(LayerId::BASE, random.real(-1.0, 3.0)).unwrap();
        spawned.push(character);
    }
    for character in spawned.into_iter().filter(|_| random.below(10) == 0) {
        crowd.despawn(character).unwrap();
    }
    crowd
}

/// One joint whose x is the time, from 0 to 2 s.
pub fn slider() -> (Crowd, ClipId) {
    let mut def = SkeletonDef::new();
    def.add_joint(JointDef::new("slider", None, Transform::IDENTITY));
    def.skin_all_joints();
    let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
    let mut slide = ClipDef::new("slide");
    slide.add_track(Track::translation(0, &[0.0, 2.0], &[Vec3::zero(), Vec3::unit_x() * 2.0]));
    let clip = Clip::bake(crowd.skeleton(), &slide, &BakeOptions::default()).unwrap();
    let id = crowd.add_clip(clip).unwrap();
    (crowd, id)
}

pub fn matrices(crowd: &mut Crowd, matrices: Matrices) -> Vec<Affine> {
    let options = PaletteOptions::default().with_matrices(matrices);
    let mut floats = vec![0.0; crowd.palette_len(&options).unwrap()];
    crowd.write_palettes(&options, &mut floats, &Executor::serial()).unwrap();
    bytemuck::cast_slice(&floats).to_vec()
}

fn shuffled(random: &mut Random, count: usize) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    order.sort_by_cached_key(|_| random.bits());
    order
}
