//! Layers that blend their rotations in model space.

use phalanx::animation::*;
use phalanx::demo::Humanoid;
use phalanx::math::{Affine, Vec3};

use crate::common::{bits, same_everywhere};

/// The most degrees between the hand of one who attacks over a run, with each weight, and that of one who only attacks.
fn misses(layer: fn(&'static str) -> LayerDef) -> [f32; 3] {
    let model = Humanoid::new();
    let (mut crowd, joint) =
        (Crowd::new(model.skeleton().clone()), |name| model.skeleton().find(name).unwrap());
    let [run, attack] =
        [2, 3].map(|it| Player::looping(crowd.add_clip(model.clips()[it].clone()).unwrap()));
    let upper = crowd
        .add_layer(&layer("upper").with_mask(JointMask::NONE.with_branch(joint("chest"), 1.0)))
        .unwrap();
    let [hand, foot] = ["right_hand", "left_foot"]
        .map(|name| crowd.add_socket(name, joint(name), Affine::IDENTITY).unwrap());
    let [alone, runner] = [attack, run].map(|it| crowd.spawn(Affine::IDENTITY, it).unwrap());
    let layered = [1.0, 0.5, 0.0].map(|weight| {
        let it = crowd.spawn(Affine::IDENTITY, run).unwrap();
        let mut character = crowd.character(it).unwrap();
        character
            .cross_fade(upper, attack, 0.0)
            .and(character.set_layer_weight(upper, weight, 0.0))
            .unwrap();
        it
    });
    let mut worst = [0f32; 3];
    for _ in 0..20 {
        crowd.advance(0.05, &phalanx::Executor::serial()).unwrap();
        let aim = |it| crowd.socket(hand, it).unwrap().transform_vector(Vec3::unit_y());
        for (worst, it) in worst.iter_mut().zip(layered) {
            *worst = worst.max(2.0 * libm::asinf((aim(it) - aim(alone)).mag() / 2.0).to_degrees());
            assert!(
                (crowd.socket(foot, it).unwrap().translation()
                    - crowd.socket(foot, runner).unwrap().translation())
                .mag()
                    < 1e-5
            );
        }
        assert!((aim(layered[2]) - aim(runner)).mag() < 1e-5);
    }
    same_everywhere(|executor| {
        let (mut crowd, options) = (crowd.clone(), PaletteOptions::default());
        let mut out = vec![0.0; crowd.palette_len(&options).unwrap()];
        crowd.write_palettes(&options, &mut out, executor).unwrap();
        bits(&out)
    });
    worst
}

#[test]
fn an_attack_over_a_run_aims_as_it_does_alone() {
    let (local, [whole, half, none]) =
        (misses(LayerDef::overriding), misses(LayerDef::model_space));
    assert!(
        local[0] > 10.0 && whole < 0.05 && 0.45 * none < half && half < 0.55 * none,
        "{local:?} {whole} {half} {none}"
    );
}
