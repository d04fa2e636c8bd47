//! The definitions that all the characters of a crowd share.

use std::sync::Arc;

use super::blend_space::BlendSpace;
use super::fingerprint::Fingerprints;
use super::heap::{flat, nested};
use super::ik::Chain;
use super::kernel::Cue;
use super::layer::Layer;
use super::names::Names;
use super::sweep::Extent;
use super::{Clip, ClipId, EventId, HitBox, Playback, Player, Skeleton};
use crate::math::Affine;

#[derive(Clone, Debug)]
pub(super) struct Library {
    pub skeleton: Arc<Skeleton>,
    pub clips: Vec<Playable>,
    /// Those above the base.
    pub layers: Vec<Layer>,
    pub chains: Vec<Chain>,
    /// A joint, and an offset in its space.
    pub sockets: Vec<(usize, Affine)>,
    pub hit_boxes: Vec<HitBox>,
    /// A bit for each joint that is kept. The roots are, and so are the ancestors of any that is.
    pub joint_sets: Vec<Vec<u64>>,
    /// What the base layer fades out to.
    pub idle: Option<Player>,
    pub fingerprints: Fingerprints,
    pub clip_names: Names,
    pub layer_names: Names,
    pub parameter_names: Names,
    pub event_names: Names,
    pub chain_names: Names,
    pub socket_names: Names,
}

/// What a [`ClipId`] names.
#[derive(Clone, Debug)]
pub(super) struct Playable {
    /// For a blend space, a clip that moves nothing.
    pub clip: Arc<Clip>,
    /// For a blend space, 0 to 1: its phase.
    pub extent: Extent,
    pub space: Option<BlendSpace>,
    /// The clips of a blend space.
    pub members: Vec<ClipId>,
    /// By ascending time.
    pub events: Vec<(f32, EventId)>,
}

impl Playable {
    /// Whether playing it does nothing but move its time on.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.space.is_none() && self.events.is_empty() && self.clip.root_path.is_none()
    }

    fn heap_bytes(&self) -> usize {
        // A blend space's clip is not shared. It lies behind two counts of references.
        let own_clip = || self.clip.bytes() + 2 * size_of::<usize>();
        let space = self.space.as_ref().map_or(0, |space| space.heap_bytes() + own_clip());
        space + flat(&self.members) + flat(&self.events)
    }
}

impl Library {
    pub fn new(skeleton: Arc<Skeleton>) -> Self {
        let mut layer_names = Names::new("layer");
        layer_names.push("base").expect("there is room for one name");
        Self {
            joint_sets: vec![vec![!0; skeleton.joint_count().div_ceil(64)]],
            fingerprints: Fingerprints::new(&skeleton),
            skeleton,
            clips: Vec::new(),
            layers: Vec::new(),
            chains: Vec::new(),
            sockets: Vec::new(),
            hit_boxes: Vec::new(),
            idle: None,
            clip_names: Names::new("clip"),
            layer_names,
            parameter_names: Names::new("parameter"),
            event_names: Names::new("event"),
            chain_names: Names::new("IK chain"),
            socket_names: Names::new("socket"),
        }
    }

    /// Calls `cue` with each moment of a clip that has weight in a playback, oldest first.
    #[inline(always)]
    pub fn cues(&self, playback: &Playback, parameters: &[f32], mut cue: impl FnMut(Cue, f32)) {
        for (player, &weight) in playback.players().iter().zip(&playback.weights) {
            let playable = &self.clips[player.clip.index()];
            let time = player.time_in(playable.extent);
            let Some(space) = &playable.space else {
                if weight > 0.0 {
                    cue(Cue { clip: player.clip, time }, weight);
                }
                continue;
            };
            for (clip, share) in space.corners(parameters) {
                if share * weight > 0.0 {
                    cue(Cue { clip, time: self.extent(clip).at_phase(time) }, share * weight);
                }
            }
        }
    }

    #[inline(always)]
    pub fn extent(&self, clip: ClipId) -> Extent {
        self.clips[clip.index()].extent
    }

    pub fn heap_bytes(&self) -> usize {
        let names = [
            &self.clip_names,
            &self.layer_names,
            &self.parameter_names,
            &self.event_names,
            &self.chain_names,
            &self.socket_names,
        ];
        nested(&self.clips, Playable::heap_bytes)
            + nested(&self.layers, |layer| flat(&layer.mask))
            + nested(&self.chains, Chain::heap_bytes)
            + flat(&self.sockets)
            + flat(&self.hit_boxes)
            + nested(&self.joint_sets, flat)
            + self.fingerprints.heap_bytes()
            + names.map(Names::heap_bytes).iter().sum::<usize>()
    }
}
