//! Shared poses against the characters' own.

use super::*;

fn instance(crowd: &mut Crowd, who: Handle) -> Instance {
    let mut instances = [Instance::default()];
    crowd
        .write_shared_instances(Matrices::Joints, &[who], &mut instances, &Executor::serial())
        .unwrap();
    instances[0]
}

/// Where its joints are, and then its socket: from shared poses, and by its own pose.
fn places(crowd: &mut Crowd, who: Handle) -> [Vec<Vec3>; 2] {
    let (instance, hand) = (instance(crowd, who), crowd.find_socket("hand").unwrap());
    let (table, mut own) = (crowd.shared_poses().unwrap(), vec![Affine::IDENTITY; 60]);
    assert_eq!(table.socket_matrix(hand), Some(60));
    let weights = instance.samples().map(|sample| sample.2);
    assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-6);
    assert!(weights.is_sorted_by_key(|&weight| weight == 0.0));
    crowd.write_joints(who, &mut own).unwrap();
    own.push(crowd.socket(hand, who).unwrap());
    let shared = (0..61).map(|matrix| table.blend(&instance, matrix).unwrap().translation());
    [shared.collect(), own.iter().map(Affine::translation).collect()]
}

fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (*a - *b).mag()).fold(0.0, f32::max)
}

#[test]
fn clips_and_blend_spaces_are_near_the_characters_own_pose() {
    let (mut crowd, random) = (humanoids(), &mut Random::new(1));
    let parameters = ["speed", "side"].map(|name| crowd.find_parameter(name).unwrap());
    for (clip, metres) in
        [("walk", 0.005), ("run", 0.02), ("attack", 0.03), ("move", 0.02), ("strafe", 0.12)]
    {
        let (who, mut worst) = (spawn(&mut crowd, 5.0, clip), 0.0f32);
        for _ in 0..100 {
            let mut character = crowd.character(who).unwrap();
            parameters
                .iter()
                .for_each(|&it| character.set_parameter(it, random.real(-0.5, 3.5)).unwrap());
            crowd.advance(random.real(0.0, 0.3), &Executor::serial()).unwrap();
            let [shared, own] = places(&mut crowd, who);
            worst = worst.max(furthest(&shared, &own));
        }
        assert!(worst < metres, "{clip}: {worst}");
    }
}

#[test]
fn nothing_jumps_through_fades_and_sweeps_of_parameters() {
    // Three blend spaces at once have more samples than an instance holds.
    for (frames_between_fades, metres) in [(100, 0.015), (50, 0.06)] {
        assert_smooth(frames_between_fades, metres);
    }
}

fn assert_smooth(frames_between_fades: i32, metres: f32) {
    let (mut crowd, random) = (humanoids(), &mut Random::new(2));
    let (who, speed) = (spawn(&mut crowd, 0.0, "move"), crowd.find_parameter("speed").unwrap());
    let clips =
        ["idle", "run", "attack", "move", "strafe"].map(|name| crowd.find_clip(name).unwrap());
    let mut before = places(&mut crowd, who);
    for frame in 0..1500 {
        let mut character = crowd.character(who).unwrap();
        character.set_parameter(speed, (frame % 600 - 300i32).abs() as f32 / -100.0 + 3.0).unwrap();
        if frame % frames_between_fades == 0 {
            character
                .cross_fade(LayerId::BASE, Player::looping(clips[random.below(5)]), 0.4)
                .unwrap();
        }
        crowd.advance(STEP / 4.0, &Executor::serial()).unwrap();
        let now = places(&mut crowd, who);
        let [shared, own] = [0, 1].map(|side| furthest(&now[side], &before[side]));
        assert!(shared < own + metres, "frame {frame}: {shared} against {own}");
        before = now;
    }
}

#[test]
fn the_table_keeps_within_its_limits_or_is_refused() {
    let (mut crowd, executor) = (humanoids(), Executor::serial());
    let mut frames = |options: SharingOptions| {
        crowd.set_sharing(options);
        crowd.bake_shared_poses(Matrices::AllSkins, &executor).map(|table| table.frame_count())
    };
    let (default, frame_bytes) = (SharingOptions::default(), 61 * 48);
    let whole = frames(default).unwrap();
    assert!(frames(default.with_rate(60.0)).unwrap() > whole * 18 / 10);
    assert!((150..=200).contains(&frames(default.with_max_frames(200)).unwrap()) && whole > 200);
    assert!((50..=100).contains(&frames(default.with_max_bytes(100 * frame_bytes)).unwrap()));
    assert!(frames(default.with_rate(1e30)).unwrap() <= 8192);
    assert!(matches!(
        frames(default.with_max_frames(5)),
        Err(CrowdError::SharedPosesTooLarge { .. })
    ));
    assert!(frames(default.with_rate(f32::NAN)).is_err());
}

#[test]
fn the_table_is_baked_again_only_when_its_clips_change() {
    let mut crowd = humanoids();
    let who = spawn(&mut crowd, 0.0, "walk");
    let [walk, run] = ["walk", "run"].map(|name| crowd.find_clip(name).unwrap());
    let revision = |crowd: &mut Crowd| {
        crowd.advance(0.2, &Executor::serial()).unwrap();
        let [shared, own] = places(crowd, who);
        assert!(furthest(&shared, &own) < 0.03);
        crowd.shared_poses().unwrap().revision()
    };
    assert_eq!([revision(&mut crowd), revision(&mut crowd)], [1, 1]);
    let faster = crowd.clip(run).unwrap().clone();
    crowd.replace_clip(walk, faster.clone()).unwrap();
    assert_eq!(revision(&mut crowd), 2);
    let added = crowd.add_clip(Clip::clone(&faster).with_name("sprint")).unwrap();
    crowd.character(who).unwrap().play(LayerId::BASE, Player::ping_pong(added)).unwrap();
    assert_eq!([revision(&mut crowd), revision(&mut crowd)], [3, 3]);
}

#[test]
fn a_shared_character_is_interpolated_as_one_with_a_palette_is() {
    let (mut crowd, executor) = (humanoids(), Executor::serial());
    let [near, far] = [0.0, 50.0].map(|x| spawn(&mut crowd, x, "run"));
    let options = PaletteOptions::default().with_space(Space::Model);
    let mut palettes = vec![Affine::IDENTITY; 120];
    for step in 1..20 {
        crowd.advance(0.1, &executor).unwrap();
        crowd
            .roots_mut()
            .iter_mut()
            .for_each(|root| root.set_translation(root.translation() + Vec3::unit_z()));
        crowd.interpolate(0.25, &executor).unwrap();
        crowd
            .cull(&[Camera::all_around(Vec3::zero())], &near_and_far(40.0), &options, &executor)
            .unwrap();
        crowd.write_palettes(&options, bytemuck::cast_slice_mut(&mut palettes), &executor).unwrap();
        let [own, shared] = crowd.instances() else { panic!() };
        assert_eq!((own.characters(), shared.characters()), (&[near][..], &[far][..]));
        let (own, shared) = (own.records()[0], shared.records()[0]);
        assert!(step == 1 || own.root.translation().z == step as f32 - 0.75);
        for (matrix, &palette) in palettes[..60].iter().enumerate() {
            let found = crowd.shared_poses().unwrap().blend(&shared, matrix).unwrap().translation();
            assert!(
                (found - Vec3::unit_x() * 50.0 - (own.root * palette).translation()).mag() < 0.05
            );
        }
    }
}
