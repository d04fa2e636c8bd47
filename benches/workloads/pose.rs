//! A crowd of the built-in humanoid, each with its own place, phase and speed.

use phalanx::Executor;
use phalanx::animation::{ClipId, Crowd, PaletteOptions, Playback, Player};
use phalanx::demo::Humanoid;
use phalanx::math::{Random, Transform};

#[derive(Clone, Copy, Debug)]
pub enum Playing {
    OneClip,
    TwoClips,
    /// Any two of the four clips, so that no two neighbours are alike.
    AnyTwoClips,
}

pub struct Walkers {
    crowd: Crowd,
    palettes: Vec<f32>,
    executor: Executor,
}

impl Walkers {
    /// A crowd that has been posed once.
    pub fn new(count: usize, playing: Playing, executor: Executor) -> Self {
        let humanoid = Humanoid::new();
        let mut crowd = Crowd::new(humanoid.skeleton().clone());
        let clips: Vec<ClipId> =
            humanoid.clips().iter().map(|clip| crowd.add_clip(clip.clone()).unwrap()).collect();
        let [walk, run] = ["walk", "run"].map(|name| crowd.find_clip(name).unwrap());
        let mut random = Random::new(1);
        for _ in 0..count {
            let pair = match playing {
                Playing::AnyTwoClips => [(); 2].map(|()| clips[random.below(clips.len())]),
                _ => [walk, run],
            };
            let [first, second] = pair.map(|clip| {
                Player::looping(clip).at(random.real(0.0, 4.0)).with_speed(random.real(0.8, 1.2))
            });
            let playback = match playing {
                Playing::OneClip => first.into(),
                _ => Playback::blend(first, second, random.real(0.05, 0.95)),
            };
            crowd.spawn(Transform::from_xyz(random.real(-99.0, 99.0), 0.0, 0.0), playback).unwrap();
        }
        let palettes = vec![f32::NAN; crowd.palette_len(&PaletteOptions::default()).unwrap()];
        let mut walkers = Self { crowd, palettes, executor };
        walkers.frame();
        assert!(walkers.palettes.iter().all(|float| float.abs() < 110.0));
        walkers
    }

    /// The measured work. Returns how many matrices it wrote.
    pub fn frame(&mut self) -> usize {
        let options = PaletteOptions::default();
        self.crowd.update(1.0 / 60.0, &options, &mut self.palettes, &self.executor).unwrap();
        self.palettes.len() / 12
    }
}
