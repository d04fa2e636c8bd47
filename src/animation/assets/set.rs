//! The definitions that all the characters of a crowd share.

use std::sync::Arc;

use super::blend_space::{BlendSpace, ShortLine};
use super::evenness::Evenness;
use super::extent::Extent;
use super::fingerprint::Fingerprints;
use super::ik::Chain;
use super::layer::Layer;
use super::locomotion::Locomotion;
use super::movement::Movement;
use super::names::Names;
use super::swing::Swing;
use super::{
    BlendSpaceDef, Clip, ClipId, CrowdError, EventId, HitBox, HitBoxId, IkId, JointSetId, LayerId,
    ParameterId, PartId, Skeleton, SocketId, Wrap,
};
use crate::heap::{flat, nested};
use crate::math::{Affine, Vec3};

/// A crowd and its clones share one. Adding to a crowd that shares it makes a new one.
#[derive(Clone, Debug)]
pub(crate) struct Assets {
    pub skeleton: Arc<Skeleton>,
    pub evenness: Evenness,
    pub clips: Vec<Playable>,
    /// The index of the clip that scales most unevenly, if any does by more than rounding.
    pub most_uneven_clip: Option<usize>,
    /// Those above the base.
    pub layers: Vec<Layer>,
    pub chains: Vec<Chain>,
    /// A joint, and an offset in its space.
    pub sockets: Vec<(usize, Affine)>,
    pub hit_boxes: Vec<HitBox>,
    /// A bit for each joint that is kept. The roots are, and so are the ancestors of any that is.
    pub joint_sets: Vec<Vec<u64>>,
    pub idle: Option<Idle>,
    pub locomotions: Vec<Locomotion>,
    pub movement: Option<Movement>,
    /// The parameters that movement writes: speed, velocity to the left, and velocity ahead.
    pub gauges: [Option<usize>; 3],
    /// Whether any clip has had some.
    pub has_root_motion: bool,
    /// It rises with each change that outdates the kernel's plans. More clips, sockets and joint
    /// sets do not.
    pub revision: u64,
    pub fingerprints: Fingerprints,
    pub clip_names: Names<ClipId>,
    pub layer_names: Names<LayerId>,
    pub parameter_names: Names<ParameterId>,
    pub event_names: Names<EventId>,
    pub chain_names: Names<IkId>,
    pub socket_names: Names<SocketId>,
    pub part_names: Names<PartId>,
    pub hit_box_names: Names<HitBoxId>,
    pub joint_set_names: Names<JointSetId>,
}

/// What a base layer plays once it has been faded out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Idle {
    pub clip: ClipId,
    pub wrap: Wrap,
    pub time: f32,
    pub speed: f32,
}

/// What a [`ClipId`] names: a clip or a blend space.
#[derive(Clone, Debug)]
pub(crate) struct Playable {
    /// For a blend space, a clip that moves nothing.
    pub clip: Arc<Clip>,
    pub extent: Extent,
    pub space: Option<BlendSpace>,
    /// The same in short, unless it is a plane or a long line.
    pub short_line: Option<ShortLine>,
    /// The index of its parameter, if it is a line of few clips. For a clip it is 0.
    pub whole_line: Option<usize>,
    /// What a blend space was made from.
    pub def: Option<Box<BlendSpaceDef>>,
    /// By ascending time.
    pub events: Vec<(f32, EventId)>,
    /// How fast its root motion goes over the ground, on average over a lap. For a locomotion blend's clip, how fast
    /// the ground passes under its feet.
    pub speed: f32,
    /// For such a clip, `[a, b]`. Where it has a part `t` beside the next slower one, the blend plays faster by
    /// `(a + b t) t (1 - t)`.
    pub grip: [f32; 2],
    /// Whether it is a locomotion blend, whose rate follows its parameter.
    pub is_locomotion: bool,
    /// Whether it is a blend space that movement drives, which leaves out its root motion.
    pub is_driven: bool,
    /// That of its root motion, if that is steady and never turns.
    pub velocity: Option<Vec3>,
    pub swing: Swing,
    /// The most by which it scales a joint unevenly, and that joint.
    pub unevenness: (f32, usize),
}

impl Playable {
    /// The clips of a blend space.
    pub fn members(&self) -> impl Iterator<Item = ClipId> {
        self.def.iter().flat_map(|def| &def.clips).map(|&(_, clip)| clip)
    }

    fn heap_bytes(&self) -> usize {
        // A blend space's clip is not shared. It lies behind two counts of references.
        let own_clip = || self.clip.bytes() + 2 * size_of::<usize>();
        let space = self.space.as_ref().map_or(0, |space| space.heap_bytes() + own_clip());
        let def = self.def.as_ref().map_or(0, |def| size_of::<BlendSpaceDef>() + def.heap_bytes());
        space + def + flat(&self.events) + self.swing.heap_bytes()
    }
}

impl Assets {
    pub fn new(skeleton: Arc<Skeleton>) -> Self {
        let mut part_names = Names::new("part");
        for part in skeleton.parts() {
            part_names.push(part.name()).expect("a skeleton limits its parts");
        }
        Self {
            joint_sets: vec![vec![!0; skeleton.joint_count().div_ceil(64)]],
            fingerprints: Fingerprints::new(&skeleton),
            evenness: Evenness::of_skeleton(&skeleton),
            skeleton,
            clips: Vec::new(),
            most_uneven_clip: None,
            layers: Vec::new(),
            chains: Vec::new(),
            sockets: Vec::new(),
            hit_boxes: Vec::new(),
            idle: None,
            locomotions: Vec::new(),
            movement: None,
            gauges: [None; 3],
            has_root_motion: false,
            revision: 0,
            clip_names: Names::new("clip"),
            layer_names: Names::starting_with("layer", "base"),
            parameter_names: Names::new("parameter"),
            event_names: Names::new("event"),
            chain_names: Names::new("IK chain"),
            socket_names: Names::new("socket"),
            part_names,
            hit_box_names: Names::new("hit box"),
            joint_set_names: Names::starting_with("joint set", ""),
        }
    }

    /// `clip` is one of its own ids.
    #[inline(always)]
    pub fn extent(&self, clip: ClipId) -> Extent {
        self.clips[clip.index()].extent
    }

    /// The index of a clip that is no blend space.
    pub fn plain_clip(&self, id: ClipId) -> Result<usize, CrowdError> {
        let index = self.clip_names.index(id)?;
        match self.clips[index].space {
            Some(_) => Err(CrowdError::NotAClip { name: self.clip_names.all()[index].clone() }),
            None => Ok(index),
        }
    }

    pub fn heap_bytes(&self) -> usize {
        let names = self.clip_names.heap_bytes()
            + self.layer_names.heap_bytes()
            + self.parameter_names.heap_bytes()
            + self.event_names.heap_bytes()
            + self.chain_names.heap_bytes()
            + self.socket_names.heap_bytes()
            + self.part_names.heap_bytes()
            + self.hit_box_names.heap_bytes()
            + self.joint_set_names.heap_bytes();
        nested(&self.clips, Playable::heap_bytes)
            + nested(&self.layers, |layer| flat(&layer.mask))
            + nested(&self.chains, Chain::heap_bytes)
            + nested(&self.locomotions, |it| flat(&it.cycles) + flat(&it.def.clips))
            + flat(&self.sockets)
            + flat(&self.hit_boxes)
            + nested(&self.joint_sets, flat)
            + self.evenness.heap_bytes()
            + self.fingerprints.heap_bytes()
            + names
    }
}

impl Names<ClipId> {
    /// The clip of a name that no other has.
    pub fn find_only(&self, name: &str) -> Result<ClipId, CrowdError> {
        if self.is_shared(name) {
            return Err(CrowdError::AmbiguousClip { name: name.to_owned() });
        }
        self.find(name)
    }
}
