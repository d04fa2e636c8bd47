//! One character on a small skeleton, for cases that are worked out by hand.

use phalanx::animation::*;
use phalanx::math::{Affine, Transform, Vec3};
use phalanx::{Executor, Handle};

use crate::common::assert_close;

pub const BASE: LayerId = LayerId::BASE;

pub struct Stage {
    pub crowd: Crowd,
    pub hero: Handle,
}

impl Stage {
    /// Each joint is the child of the one before, at this offset. The first has a morph weight.
    pub fn chain(offsets: &[[f32; 3]]) -> Self {
        let mut def = SkeletonDef::new();
        for (joint, &offset) in offsets.iter().enumerate() {
            let rest = Transform::from_translation(offset.into());
            let morphs = vec![0.0; usize::from(joint == 0)];
            def.add_joint(JointDef::new("", joint.checked_sub(1), rest).with_morph_weights(morphs));
        }
        def.skin_all_joints();
        let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
        let hero = crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
        Self { crowd, hero }
    }

    pub fn point() -> Self {
        Self::chain(&[[0.0; 3]])
    }

    pub fn add(&mut self, tracks: impl IntoIterator<Item = Track>) -> ClipId {
        self.crowd.add_clip(bake(self.crowd.skeleton(), tracks)).unwrap()
    }

    /// A clip that moves the first joint along X.
    pub fn slide(&mut self, from: f32, to: f32, seconds: f32) -> ClipId {
        self.add([slide(0, from, to, seconds)])
    }

    /// A second at one place on X.
    pub fn hold(&mut self, x: f32) -> Player {
        Player::looping(self.slide(x, x, 1.0))
    }

    pub fn hero(&mut self) -> Character<'_> {
        self.crowd.character(self.hero).unwrap()
    }

    pub fn play(&mut self, playback: impl Into<Playback>) {
        self.hero().play(BASE, playback).unwrap();
    }

    pub fn playback(&self) -> Playback {
        *self.crowd.playback(self.hero).unwrap()
    }

    pub fn step(&mut self, dt: f32) -> &mut Self {
        self.crowd.advance(dt, &Executor::serial()).unwrap();
        self
    }

    pub fn joint(&mut self, joint: usize) -> Affine {
        joints(&mut self.crowd, &Executor::serial())[joint]
    }

    pub fn place(&mut self, joint: usize) -> Vec3 {
        self.joint(joint).translation()
    }

    #[track_caller]
    pub fn assert_x(&mut self, x: f32) {
        assert_near(self.place(0), [x, 0.0, 0.0]);
    }
}

pub fn bake(skeleton: &Skeleton, tracks: impl IntoIterator<Item = Track>) -> Clip {
    let mut def = ClipDef::new("");
    tracks.into_iter().for_each(|track| def.add_track(track));
    Clip::bake(skeleton, &def, &BakeOptions::default()).unwrap()
}

pub fn slide(joint: usize, from: f32, to: f32, seconds: f32) -> Track {
    Track::translation(joint, &[0.0, seconds], &[from, to].map(|x| Vec3::unit_x() * x))
}

pub fn all_joints() -> PaletteOptions {
    PaletteOptions::default().with_matrices(Matrices::Joints)
}

/// World matrices, row after row. Those that are not written are the identity.
pub fn joints(crowd: &mut Crowd, executor: &Executor) -> Vec<Affine> {
    let mut joints = vec![Affine::IDENTITY; crowd.palette_len(&all_joints()).unwrap() / 12];
    crowd.write_palettes(&all_joints(), bytemuck::cast_slice_mut(&mut joints), executor).unwrap();
    joints
}

#[track_caller]
pub fn assert_near(got: Vec3, want: impl Into<Vec3>) {
    assert_close(got.as_slice(), want.into().as_slice(), 1e-3);
}

#[track_caller]
pub fn assert_alike(got: Affine, want: Affine) {
    assert_close(got.rows().as_flattened(), want.rows().as_flattened(), 1e-3);
}
