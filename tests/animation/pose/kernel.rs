//! The crowd kernel against the scalar stages, and against itself on every back end.

use phalanx::animation::*;
use phalanx::math::{Affine, Transform};
use phalanx::{Backend, Executor};
use proptest::prelude::*;

use crate::allocations::steady_allocations;
use crate::common::{assert_close, bits, same_everywhere, seeded};
use crate::pose::fixtures;

/// Stands where nothing must be written.
const UNTOUCHED: f32 = 12345.0;
const LAYOUTS: [Layout; 3] = [Layout::RowMajor3x4, Layout::ColumnMajor3x4, Layout::ColumnMajor4x4];
const MATRICES: [Matrices; 3] = [Matrices::Skin(1), Matrices::AllSkins, Matrices::Joints];

/// The players' times must be within their clips, as they are after an advance.
pub fn scalar_pose(crowd: &Crowd, playback: &Playback) -> (Vec<Transform>, Vec<f32>) {
    let skeleton = crowd.skeleton();
    let [(mut pose, mut weights), (other_pose, other_weights)] = [0, 1].map(|index| {
        let mut pose = skeleton.rest_pose().to_vec();
        let mut weights = skeleton.rest_morph_weights().to_vec();
        if let Some(player) = playback.players().get(index) {
            let clip = crowd.clip(player.clip()).unwrap();
            clip.sample(player.time(), &mut pose).unwrap();
            clip.sample_morph_weights(player.time(), &mut weights).unwrap();
        }
        (pose, weights)
    });
    let share = playback.weights().get(1).copied().unwrap_or(0.0);
    blend(&mut pose, &other_pose, share).unwrap();
    for (weight, other) in weights.iter_mut().zip(other_weights) {
        *weight = *weight * (1.0 - share) + other * share;
    }
    (pose, weights)
}

pub fn scalar_matrices(skeleton: &Skeleton, pose: &[Transform], matrices: Matrices) -> Vec<Affine> {
    let mut model = vec![Affine::IDENTITY; pose.len()];
    skeleton.local_to_model(pose, &mut model).unwrap();
    let palette = |skin: &Skin| {
        let mut palette = vec![Affine::IDENTITY; skin.joints().len()];
        skin.write_palette(&model, &mut palette).unwrap();
        palette
    };
    match matrices {
        Matrices::Skin(skin) => palette(&skeleton.skins()[skin]),
        Matrices::AllSkins => skeleton.skins().iter().flat_map(palette).collect(),
        _ => model,
    }
}

fn laid_out(matrix: Affine, layout: Layout) -> Vec<f32> {
    match layout {
        Layout::RowMajor3x4 => matrix.rows().concat(),
        Layout::ColumnMajor3x4 => matrix.columns().iter().flat_map(|c| *c.as_array()).collect(),
        _ => matrix.to_columns_4x4().to_vec(),
    }
}

/// One frame, written `offset` floats into a buffer that is longer at both ends.
fn frame(
    crowd: &mut Crowd,
    options: &PaletteOptions,
    offset: usize,
    executor: &Executor,
) -> Vec<f32> {
    let len = crowd.palette_len(options).unwrap();
    let mut buffer = vec![UNTOUCHED; offset + len + 16];
    crowd.update(0.3, options, &mut buffer[offset..], executor).unwrap();
    assert!(
        buffer[..offset].iter().chain(&buffer[offset + len..]).all(|&float| float == UNTOUCHED)
    );
    buffer[offset..offset + len].to_vec()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn matrices_match_the_scalar_stages(
        seed: u64, joints in 0..30usize, rows in 0..70usize, world: bool,
        layout in 0..3usize, matrices in 0..3usize, offset in 0..16usize,
    ) {
        let (layout, matrices) = (LAYOUTS[layout], MATRICES[matrices]);
        let space = if world { Space::World } else { Space::Model };
        let options = PaletteOptions::default().with_layout(layout).with_matrices(matrices).with_space(space);
        let mut crowd = fixtures::crowd(seed, joints, rows);
        let stride = crowd.palette_stride(&options).unwrap();
        for backend in Backend::available() {
            let got = frame(&mut crowd, &options, offset, &Executor::serial().with_backend(backend).unwrap());
            for row in 0..rows {
                let mut want = vec![UNTOUCHED; stride];
                if crowd.rows().handle(row).is_some() {
                    let root = if world { crowd.roots()[row] } else { Affine::IDENTITY };
                    let (pose, _) = scalar_pose(&crowd, &crowd.playbacks()[row]);
                    let matrices = scalar_matrices(crowd.skeleton(), &pose, matrices);
                    want = matrices.into_iter().flat_map(|matrix| laid_out(root * matrix, layout)).collect();
                }
                assert_close(&got[row * stride..][..stride], &want, 2e-4);
            }
        }
    }

    #[test]
    fn morph_weights_match_the_scalar_stages(seed: u64, joints in 0..8usize, rows in 0..9usize) {
        let mut crowd = fixtures::crowd(seed, joints, rows);
        crowd.advance(0.3, &Executor::serial()).unwrap();
        let stride = crowd.skeleton().rest_morph_weights().len();
        let mut got = vec![0.0; stride * rows];
        crowd.write_morph_weights(&mut got).unwrap();
        for character in crowd.rows().handles() {
            let (_, want) = scalar_pose(&crowd, crowd.playback(character).unwrap());
            assert_close(&got[character.row() * stride..][..stride], &want, 1e-6);
        }
    }

    #[test]
    fn a_character_has_the_same_bits_alone_as_in_any_company(seed: u64, joints in 1..24usize) {
        let options = PaletteOptions::default().with_matrices(Matrices::Joints);
        let mut crowd = fixtures::crowd(seed, joints, 60);
        let together = frame(&mut crowd, &options, 0, &Executor::serial());
        for character in crowd.rows().handles().step_by(7) {
            let mut alone = Crowd::new(crowd.skeleton().clone());
            for clip in (0..fixtures::CLIPS).map(ClipId::from_index) {
                alone.add_clip(crowd.clip(clip).unwrap().clone()).unwrap();
            }
            alone.spawn(*crowd.root(character).unwrap(), *crowd.playback(character).unwrap()).unwrap();
            let want = fixtures::matrices(&mut alone, Matrices::Joints);
            let got = &together[character.row() * joints * 12..][..joints * 12];
            prop_assert_eq!(bits(got), bits(bytemuck::cast_slice(&want)));
        }
    }
}

#[test]
fn every_backend_and_thread_count_gives_the_same_bits() {
    // The last has enough rows for threads to share the advance too.
    for (joints, rows) in [(0, 0), (0, 5), (5, 0), (1, 1), (1, 17), (23, 1), (70, 333), (1, 4200)] {
        let crowd = fixtures::crowd(7, joints, rows);
        same_everywhere(|executor| {
            let mut crowd = crowd.clone();
            let frames = MATRICES.map(|matrices| {
                let options = PaletteOptions::default().with_matrices(matrices);
                bits(&frame(&mut crowd, &options, 0, executor))
            });
            (frames, crowd.playbacks().to_vec())
        });
    }
}

#[test]
fn output_that_is_streamed_equals_output_that_is_not() {
    let crowd = fixtures::crowd(3, 41, 2200);
    let options = PaletteOptions::default().with_matrices(Matrices::Joints);
    assert!(crowd.palette_len(&options).unwrap() * 4 > 4 << 20, "too small to be streamed");
    // A buffer that is not aligned to 16 bytes is never streamed.
    let plain = bits(&frame(&mut crowd.clone(), &options, 1, &Executor::serial()));
    for backend in Backend::available() {
        let executor = Executor::rayon().with_backend(backend).unwrap();
        assert!(bits(&frame(&mut crowd.clone(), &options, 4, &executor)) == plain, "{backend}");
    }
}

#[test]
fn a_steady_frame_allocates_nothing() {
    for (threads, executor) in [(1, Executor::serial()), (3, Executor::rayon())] {
        let mut crowd = fixtures::crowd(5, 70, 300);
        let options = PaletteOptions::default().with_matrices(Matrices::Joints);
        let mut palettes = vec![0.0; crowd.palette_len(&options).unwrap()];
        let mut weights = vec![0.0; crowd.skeleton().rest_morph_weights().len() * 300];
        let allocations = steady_allocations(threads, || {
            let leaving = crowd.rows().handles().next().unwrap();
            crowd.despawn(leaving).unwrap();
            crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
            crowd.update(0.1, &options, &mut palettes, &executor).unwrap();
            crowd.write_morph_weights(&mut weights).unwrap();
        });
        assert_eq!(allocations, 0);
    }
}
