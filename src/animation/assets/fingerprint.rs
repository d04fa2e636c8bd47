//! Numbers that stand for what source definitions mean.
//!
//! Snapshots hold them, so what goes into each is part of the format: see
//! `docs/formats/snapshot-crowds.md`.

use super::clip_def::Property;
use super::set::Assets;
use super::{BlendSpaceDef, HitBox, Interpolation, Skeleton, SkeletonDef, Track};
use crate::StateHasher;
use crate::heap::flat;
use crate::math::{Affine, Transform};
use crate::rows::has_bit;

/// A fingerprint in the making.
pub(crate) struct Fingerprint(StateHasher);

impl Fingerprint {
    pub fn of(kind: &str) -> Self {
        let mut print = Self(StateHasher::new());
        print.text(kind);
        print
    }

    pub fn integer(&mut self, integer: u64) -> &mut Self {
        self.0.integer(integer);
        self
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.integer(count as u64)
    }

    pub fn joint(&mut self, skeleton: &Skeleton, joint: usize) -> &mut Self {
        self.count(skeleton.source_indices()[joint])
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.count(text.len()).0.bytes(text.as_bytes());
        self
    }

    pub fn floats(&mut self, floats: &[f32]) -> &mut Self {
        self.count(floats.len());
        let mut buffer = [0.0; 256];
        for floats in floats.chunks(buffer.len()) {
            // Adding zero turns -0 into 0.
            buffer.iter_mut().zip(floats).for_each(|(slot, float)| *slot = float + 0.0);
            self.0.floats(&buffer[..floats.len()]);
        }
        self
    }

    pub fn finish(&self) -> u64 {
        self.0.finish()
    }
}

/// Those of a assets' definitions, by id.
#[derive(Clone, Debug)]
pub(crate) struct Fingerprints {
    pub clips: Vec<u64>,
    /// The base layer's is the first.
    pub layers: Vec<u64>,
    pub chains: Vec<u64>,
    pub sockets: Vec<u64>,
    pub hit_boxes: Vec<u64>,
    pub joint_sets: Vec<u64>,
}

impl Fingerprints {
    pub fn new(skeleton: &Skeleton) -> Self {
        let joints = skeleton.joint_count();
        Self {
            clips: Vec::new(),
            layers: vec![of_layer(skeleton, 0, &vec![1.0; joints])],
            chains: Vec::new(),
            sockets: Vec::new(),
            hit_boxes: Vec::new(),
            joint_sets: vec![of_joint_set(skeleton, &vec![!0; joints.div_ceil(64)])],
        }
    }

    pub fn heap_bytes(&self) -> usize {
        let Self { clips, layers, chains, sockets, hit_boxes, joint_sets } = self;
        [clips, layers, chains, sockets, hit_boxes, joint_sets].map(flat).iter().sum()
    }
}

pub(crate) fn of_skeleton(def: &SkeletonDef) -> u64 {
    let mut print = Fingerprint::of("skeleton");
    for joint in &def.joints {
        let Transform { translation, rotation, scale } = joint.rest;
        print.text(&joint.name).integer(joint.parent.map_or(u64::MAX, |parent| parent as u64));
        print.floats(translation.as_slice()).floats(&rotation.to_array()).floats(scale.as_slice());
        print.floats(joint.shear.as_ref().map_or(&[], |shear| shear.rows().as_flattened()));
        print.floats(&joint.morph_weights);
    }
    print.finish()
}

/// `tracks` are those in force.
pub(crate) fn of_clip(skeleton: &Skeleton, tracks: &[&Track]) -> u64 {
    let property = |track: &Track| match track.property {
        Property::Rotation => 0,
        Property::Translation => 1,
        Property::Scale => 2,
        Property::MorphWeights => 3,
    };
    let mut tracks = tracks.to_vec();
    tracks.sort_by_key(|track| (skeleton.source_indices()[track.joint], property(track)));
    let mut print = Fingerprint::of("clip");
    for track in tracks {
        let interpolation = match track.interpolation {
            Interpolation::Step => 0,
            Interpolation::Linear => 1,
            Interpolation::CubicSpline => 2,
        };
        print.joint(skeleton, track.joint).integer(property(track)).integer(interpolation);
        if let Some(target) = track.target {
            print.count(target);
        }
        print.floats(&track.times).floats(&track.values);
    }
    print.finish()
}

/// `def` has been checked.
pub(crate) fn of_blend_space(assets: &Assets, def: &BlendSpaceDef) -> u64 {
    let mut print = Fingerprint::of("blend space");
    print.count(def.parameters.len());
    for parameter in &def.parameters {
        print.text(parameter);
    }
    // In a plane, the order decides between edges of one length.
    let mut clips = def.clips.clone();
    if def.parameters.len() == 1 {
        clips.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    }
    for (place, clip) in clips {
        print.floats(place.as_slice()).text(&assets.clip_names.all()[clip.index()]);
        print.integer(assets.fingerprints.clips[clip.index()]);
    }
    print.finish()
}

pub(crate) fn of_layer(skeleton: &Skeleton, mode: u64, mask: &[f32]) -> u64 {
    let mask: Vec<_> = in_source_order(skeleton).map(|joint| mask[joint]).collect();
    Fingerprint::of("layer").integer(mode).floats(&mask).finish()
}

pub(crate) fn of_socket(skeleton: &Skeleton, joint: usize, offset: &Affine) -> u64 {
    Fingerprint::of("socket").joint(skeleton, joint).floats(offset.rows().as_flattened()).finish()
}

pub(crate) fn of_hit_box(skeleton: &Skeleton, hit_box: &HitBox) -> u64 {
    let mut print = Fingerprint::of("hit box");
    print.joint(skeleton, hit_box.joint()).floats(bytemuck::cast_slice(&hit_box.ends()));
    print.floats(&[hit_box.radius()]).finish()
}

pub(crate) fn of_joint_set(skeleton: &Skeleton, kept: &[u64]) -> u64 {
    let mut print = Fingerprint::of("joint set");
    for joint in in_source_order(skeleton).filter(|&joint| has_bit(kept, joint)) {
        print.joint(skeleton, joint);
    }
    print.finish()
}

fn in_source_order(skeleton: &Skeleton) -> impl Iterator<Item = usize> {
    (0..).map_while(|source| skeleton.joint_of_source(source))
}
