//! Those who skip frames: in buffers that take turns, and on the move.

use super::*;
use crate::common::assert_close;

#[test]
fn buffers_that_take_turns_hold_what_one_would_and_spare_most_work() {
    for (count, placement) in [(2, Placement::ByRow), (3, Placement::Packed)] {
        let (mut crowd, random, executor) = (humanoids(), &mut Random::new(4), Executor::serial());
        let options = PaletteOptions::default().with_placement(placement);
        let all = Vec::from_iter((0..24).map(|at| spawn(&mut crowd, at as f32, "run")));
        all.iter().for_each(|&who| crowd.set_detail(who, Detail::every(12)).unwrap());
        let (stride, mut written) = (60 * 12, 0);
        let mut buffers = vec![vec![0.0; 24 * stride]; count];
        for frame in 0..120 {
            if frame % 10 == 9 {
                let detail = [Detail::HIDDEN, Detail::SHARED, Detail::every(9), Detail::every(12)];
                crowd.set_detail(all[random.below(24)], detail[random.below(4)]).unwrap();
            }
            crowd.advance(STEP, &executor).unwrap();
            let mut marks = vec![f32::NAN; 24 * stride];
            crowd.clone().write_aged_palettes(count, &options, &mut marks, &executor).unwrap();
            written += marks.iter().step_by(stride).filter(|it| !it.is_nan()).count();

            let buffer = &mut buffers[frame % count];
            crowd.write_aged_palettes(count, &options, buffer, &executor).unwrap();
            let mut want = buffer.clone();
            crowd.rewrite_palettes(&options, &mut want, &executor).unwrap();
            assert!(*buffer == want, "frame {frame}");
        }
        assert!(written < 120 * 24 * (count + 1) / 12, "{written}");
    }
}

#[test]
fn with_a_palette_in_model_space_a_character_moves_in_the_frames_that_it_skips() {
    let (mut crowd, executor) = (humanoids(), Executor::serial());
    let (who, options) =
        (spawn(&mut crowd, 0.0, "run"), PaletteOptions::default().with_space(Space::Model));
    let policy = DetailPolicy::new().with_level(f32::INFINITY, Detail::every(4));
    let (mut palette, mut poses) = (vec![0.0; 60 * 12], Vec::new());
    for frame in 0..12 {
        let place = Vec3::unit_x() * (10 * frame) as f32;
        crowd.character(who).unwrap().set_root(Affine::from_translation(place));
        crowd.advance(STEP, &executor).unwrap();
        crowd.cull(&[Camera::all_around(Vec3::zero())], &policy, &options, &executor).unwrap();
        crowd.write_palettes(&options, &mut palette, &executor).unwrap();
        assert_eq!(crowd.instances()[0].records()[0].root.translation(), place);
        assert_close(&[crowd.bounds(who, Pose::Drawn).unwrap().center().x], &[place.x], 1.0);
        poses.push(palette.clone());
    }
    poses.dedup();
    assert_eq!(poses.len(), 4);
}
