//! Drawing between fixed steps.

use phalanx::Executor;
use phalanx::animation::*;
use phalanx::math::{Affine, Quat, Transform, Vec3};
use phalanx::snapshot::{Persist, Snapshot};

use crate::allocations::steady_allocations;
use crate::playback::stage::{BASE, Stage, assert_alike, assert_near, joints};

impl Stage {
    fn at(&mut self, fraction: f32) -> &mut Self {
        self.crowd.interpolate(fraction, &Executor::serial()).unwrap();
        self
    }

    fn move_to(&mut self, x: f32) -> &mut Self {
        self.hero().set_root(Transform::from_xyz(x, 0.0, 0.0));
        self
    }

    fn saved(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        Snapshot::write(&mut bytes, |out| self.crowd.save(out));
        bytes
    }

    fn restore(&mut self, bytes: &[u8]) -> &mut Self {
        self.crowd.restore(Snapshot::open(bytes).unwrap().root()).unwrap();
        self
    }
}

#[test]
fn a_clip_is_drawn_between_steps_across_its_seam_and_up_to_its_end() {
    for (wrap, xs) in
        [(Wrap::Loop, [7.5, 7.75, 0.25, 0.5]), (Wrap::Clamp, [7.5, 7.625, 7.875, 8.0])]
    {
        let mut stage = Stage::point();
        let clip = stage.slide(0.0, 8.0, 8.0);
        stage.play(Player::new(clip, wrap).at(7.5));
        stage.at(0.5).assert_x(7.5);
        stage.step(1.0);
        for (fraction, x) in [0.0, 0.25, 0.75, 1.0].into_iter().zip(xs) {
            stage.at(fraction).assert_x(x);
        }
    }
}

#[test]
fn the_end_of_a_fade_and_a_jump_in_a_clip_are_blended() {
    let mut stage = Stage::point();
    let (old, new) = (stage.hold(0.0), stage.hold(8.0));
    stage.play(old);
    stage.hero().cross_fade(BASE, new, 0.25).unwrap();
    stage.at(0.0).step(0.125).at(0.5).assert_x(2.0);
    stage.step(0.125).at(0.5).assert_x(6.0);
    stage.step(0.125).at(0.0).assert_x(8.0);

    let hill = [0.0, 100.0, 4.0].map(|x| Vec3::unit_x() * x);
    let hill = stage.add([Track::translation(0, &[0.0, 1.0, 2.0], &hill)]);
    stage.play(Player::clamped(hill).at(2.0));
    stage.at(1.0).play(Player::clamped(hill));
    stage.step(0.0).at(0.25).assert_x(3.0);
}

#[test]
fn layers_parameters_goals_and_overrides_are_drawn_between_steps() {
    let mut stage = Stage::point();
    let points = [0.0, 8.0].map(|x| (x, stage.hold(x).clip()));
    let space = stage.crowd.add_blend_space(&BlendSpaceDef::line("line", "x", points)).unwrap();
    let x = stage.crowd.find_parameter("x").unwrap();
    stage.play(Player::looping(space));
    stage.at(0.0).step(0.1).hero().set_parameter(x, 8.0).unwrap();
    stage.at(0.25).assert_x(2.0);
    let (layer, far) =
        (stage.crowd.add_layer(&LayerDef::overriding("far")).unwrap(), stage.hold(16.0));
    stage.step(0.1).hero().play(layer, far).unwrap();
    stage.at(0.25).assert_x(10.0);
    stage.step(0.1).hero().set_layer_weight(layer, 0.0, 0.0).unwrap();
    stage.at(0.25).assert_x(14.0);
    for (x, drawn) in [(20.0, 20.0), (24.0, 21.0)] {
        stage.crowd.override_joint(stage.hero, 0, Transform::from_xyz(x, 0.0, 0.0), 1.0).unwrap();
        stage.step(0.1).at(0.25).assert_x(drawn);
    }

    let mut stage = Stage::chain(&[[0.0; 3], [0.0, -1.0, 0.0], [0.0, -1.0, 0.0]]);
    let leg = stage.crowd.add_ik(&IkDef::leg("leg", [0, 1, 2], Vec3::unit_z())).unwrap();
    for x in [0.0, 1.0] {
        stage.hero().set_goal(leg, Goal::at(Vec3::new(x, -1.0, 0.0))).unwrap();
        stage.step(0.1).at(0.25);
    }
    assert_near(stage.place(2), [0.25, -1.0, 0.0]);
}

#[test]
fn a_root_moves_evenly_whenever_it_is_set_and_however_many_steps_a_frame_has() {
    let mut stage = Stage::point();
    stage.at(0.0).move_to(1.0).step(0.1).at(0.5).assert_x(0.5);
    stage.step(0.1).move_to(2.0).at(0.25).assert_x(1.25);
    stage.at(0.125).assert_x(1.25);
    stage.step(0.1).step(0.1).step(0.1).move_to(5.0).at(0.5).assert_x(4.5);
    stage.step(0.1).move_to(6.0).assert_x(6.0);
}

#[test]
fn a_root_keeps_its_size_as_it_turns_and_recovers_from_nan() {
    let turned = |angle| {
        Transform::from_rotation(Quat::from_rotation_y(angle)).with_scale(Vec3::new(-2.0, 3.0, 2.0))
    };
    let lost = Transform::from_xyz(f32::NAN, 0.0, 0.0).with_scale(Vec3::broadcast(f32::NAN));
    for (from, to, halfway) in [(turned(0.0), 1.0, 0.5), (turned(0.0), 3.1, 3.1), (lost, 1.0, 1.0)]
    {
        let mut stage = Stage::point();
        stage.hero().set_root(from);
        stage.at(0.0).step(0.1).hero().set_root(turned(to));
        assert_alike(stage.at(0.5).joint(0), turned(halfway).into());
    }
}

#[test]
fn the_teleported_and_the_newly_spawned_are_drawn_where_they_are() {
    let mut stage = Stage::point();
    stage.at(0.0).step(0.1).at(0.5).move_to(50.0);
    stage.crowd.snap(stage.hero).unwrap();
    stage.assert_x(50.0);
    stage.at(0.75).assert_x(50.0);
    stage.move_to(90.0);
    stage.crowd.snap(stage.hero).unwrap();
    stage.step(0.1).at(0.25).assert_x(90.0);

    stage.crowd.despawn(stage.hero).unwrap();
    assert!(stage.crowd.snap(stage.hero).is_err());
    for x in [7.0, 8.0] {
        stage.crowd.spawn(Transform::from_xyz(x, 0.0, 0.0), Playback::REST).unwrap();
    }
    assert_near(stage.place(1), [8.0, 0.0, 0.0]);
    stage.assert_x(7.0);
    stage.at(0.5).assert_x(7.0);
}

#[test]
fn only_what_is_drawn_moves_and_a_rollback_does_not_interrupt_it() {
    let mut stage = Stage::point();
    let socket = stage.crowd.add_socket("", 0, Affine::IDENTITY).unwrap();
    let start = stage.saved();
    let before = stage.at(0.0).step(0.1).move_to(8.0).saved();
    assert_eq!(stage.at(0.25).saved(), before);
    for (pose, x) in [(Pose::Current, 8.0), (Pose::Drawn, 2.0)] {
        let mut place = [Affine::IDENTITY];
        stage.crowd.write_sockets(socket, pose, &mut place, &Executor::serial()).unwrap();
        assert_near(place[0].translation(), [x, 0.0, 0.0]);
        let bounds = stage.crowd.bounds(stage.hero, pose).unwrap();
        assert_near((bounds.min + bounds.max) / 2.0, [x, 0.0, 0.0]);
    }
    stage.restore(&before).assert_x(8.0);
    stage.restore(&start).step(0.1).step(0.1).move_to(12.0).at(0.5).assert_x(10.0);
    stage.restore(&start).at(0.5).assert_x(0.0);
    assert!(stage.crowd.interpolate(f32::NAN, &Executor::serial()).is_err());
}

#[test]
fn one_that_skips_frames_keeps_the_pose_that_it_was_drawn_in_through_a_snapshot() {
    let mut stage = Stage::point();
    let (old, new) = (stage.hold(0.0), stage.hold(8.0));
    stage.play(old);
    stage.crowd.set_detail(stage.hero, Detail::every(4)).unwrap();
    stage.at(0.0).step(0.1).play(new);
    stage.at(0.25).assert_x(2.0);
    let saved = stage.step(0.1).saved();
    let (options, mut palette) = (PaletteOptions::default(), [0.0; 12]);
    stage
        .restore(&saved)
        .crowd
        .rewrite_palettes(&options, &mut palette, &Executor::serial())
        .unwrap();
    assert_eq!(palette[3], 2.0);
}

#[test]
fn threads_share_the_work_and_steady_frames_allocate_nothing() {
    let mut stage = Stage::point();
    for _ in 0..2100 {
        stage.crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
    }
    let mut step = 0;
    let allocations = steady_allocations(2, || {
        step += 1;
        for (row, root) in stage.step(0.1).crowd.roots_mut().iter_mut().enumerate() {
            root.set_translation(Vec3::unit_x() * (row + step) as f32);
        }
        stage.crowd.interpolate(0.5, &Executor::rayon()).unwrap();
    });
    assert_eq!(allocations, 0);
    for (row, joint) in joints(&mut stage.crowd, &Executor::serial()).iter().enumerate() {
        assert_eq!(joint.translation().x, (row + step) as f32 - 0.5);
    }
}

#[test]
fn a_parameter_that_is_drawn_at_its_limit_can_be_restored() {
    let mut stage = Stage::point();
    let clip = stage.slide(0.0, 1.0, 1.0);
    stage.crowd.add_blend_space(&BlendSpaceDef::line("line", "speed", [(0.0, clip)])).unwrap();
    let speed = stage.crowd.find_parameter("speed").unwrap();
    stage.hero().set_parameter(speed, 1e9).unwrap();
    stage.at(0.0).step(0.1).hero().set_parameter(speed, -73_742_016.0).unwrap();
    stage.crowd.set_detail(stage.hero, Detail::every(2)).unwrap();
    joints(&mut stage.at(0.0).crowd, &Executor::serial());
    let saved = stage.saved();
    assert_eq!(stage.restore(&saved).saved(), saved);
}
