//! 10,000 characters, each with its own place, phase and speed, play one clip or blend two. Every
//! frame advances them all, and writes each one's world-space joint matrices times inverse binds.

mod keys;
mod model;
mod rig;
mod with_bevy;
mod with_glam;
mod with_phalanx;

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use phalanx::animation::Clip;
use phalanx::math::Random;

use crate::Result;
use crate::contest::{Comparison, Contest, Stopwatch};
use crate::settings::Settings;
use model::Model;
use rig::Rig;
use with_bevy::WithBevy;
use with_glam::WithGlam;
use with_phalanx::WithPhalanx;

const CHARACTERS: usize = 10_000;
/// In a round.
const FRAMES: usize = 3;
/// In seconds.
const FRAME: f32 = 1.0 / 60.0;
/// How far a matrix may differ, as a part of its scale or of the model's size. The peers' keys are
/// not phalanx's, and Bevy joins them by slerp.
const TOLERANCE: f32 = 5e-3;

pub fn compare(settings: &Settings) -> Result<Vec<Comparison>> {
    let model = Model::load(settings.model.as_deref(), &settings.clip)?;
    settings.on_threads(|executor| {
        let mut comparisons = Vec::new();
        for (name, count, of_bevy) in [("crowd/one_clip", 1, 40.0), ("crowd/two_clips", 2, 60.0)] {
            let Some(clips) = model.clips.get(..count) else { break };
            let (rig, cast) = (Rig::new(&model.skeleton, clips)?, cast(CHARACTERS, clips));
            let ours = WithPhalanx::new(&model.skeleton, clips, &cast, executor.clone())?;
            let joints = FRAMES * CHARACTERS * rig.skin.len();
            let contest = Contest::new(name, joints, "joint", round(ours))
                .peer("glam", Some(3.0), round(WithGlam::new(&rig, &cast, settings.threads)))
                .peer(
                    "bevy_animation",
                    Some(of_bevy),
                    round(WithBevy::new(&rig, &cast, settings.threads)?),
                );
            comparisons.extend(contest.run(|a, b| agree(a, b, rig.size))?);
        }
        Ok(comparisons)
    })
}

/// One side's crowd.
trait Poser {
    /// Moves on by [`FRAME`], and writes every palette.
    fn frame(&mut self);

    /// The matrices of one character after another.
    fn palettes(&self) -> Vec<Affine3A>;
}

fn round(mut poser: impl Poser) -> impl FnMut(&mut Stopwatch) -> Vec<Affine3A> {
    move |stopwatch| {
        stopwatch.time(|| (0..FRAMES).for_each(|_| poser.frame()));
        poser.palettes()
    }
}

/// How a character starts.
struct Character {
    place: Vec3,
    facing: Quat,
    /// One for each clip.
    players: Vec<Player>,
}

#[derive(Clone, Copy, Default)]
struct Player {
    /// Seconds from the clip's start.
    time: f32,
    speed: f32,
    weight: f32,
}

fn cast(count: usize, clips: &[Arc<Clip>]) -> Vec<Character> {
    let mut random = Random::new(1);
    let character = |_| Character {
        place: Vec3::new(random.real(-100.0, 100.0), 0.0, random.real(-100.0, 100.0)),
        facing: Quat::from_rotation_y(random.real(-3.0, 3.0)),
        players: (clips.iter())
            .map(|clip| Player {
                time: random.real(0.0, clip.duration()),
                speed: random.real(0.8, 1.2),
                // Bevy's slerp equals the others' nlerp only halfway. No side is quicker there.
                weight: 1.0 / clips.len() as f32,
            })
            .collect(),
    };
    (0..count).map(character).collect()
}

fn agree(ours: &[Affine3A], theirs: &[Affine3A], size: f32) -> bool {
    let near = |(ours, theirs): (&Affine3A, &Affine3A)| {
        let scale = ours.matrix3.to_cols_array().into_iter().map(f32::abs).fold(0.0, f32::max);
        ours.matrix3.abs_diff_eq(theirs.matrix3, TOLERANCE * scale)
            && ours.translation.abs_diff_eq(theirs.translation, TOLERANCE * size)
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(near)
}

#[cfg(test)]
mod tests {
    use phalanx::Executor;

    use super::*;

    #[test]
    fn the_sides_agree_for_a_whole_loop_but_not_when_a_frame_apart() -> Result<()> {
        let model = Model::load(None, &[])?;
        for clips in [&model.clips[..1], &model.clips[..2]] {
            let (rig, cast) = (Rig::new(&model.skeleton, clips)?, cast(9, clips));
            let mut ours = WithPhalanx::new(&model.skeleton, clips, &cast, Executor::serial())?;
            let mut peers: [Box<dyn Poser>; 2] =
                [Box::new(WithGlam::new(&rig, &cast, 2)), Box::new(WithBevy::new(&rig, &cast, 1)?)];
            for _ in 0..100 {
                ours.frame();
                for peer in &mut peers {
                    assert!(!agree(&ours.palettes(), &peer.palettes(), rig.size));
                    peer.frame();
                    assert!(agree(&ours.palettes(), &peer.palettes(), rig.size));
                }
            }
        }
        Ok(())
    }
}
