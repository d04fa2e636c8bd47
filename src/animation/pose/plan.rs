//! The order in which joints are computed and matrices written.

use super::frames::{Fold, Frame, Offset};
use super::{Matrices, Rig};
use crate::animation::assets::Skeleton;
use crate::animation::assets::set::Assets;
use crate::heap::{flat, nested};
use crate::math::Affine;
use crate::rows::{Bits, has_bit, set_bits};

/// Computes one joint's model matrix.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub joint: u32,
    /// The slot of the parent's matrix; [`Plan::ROOT_SLOT`] for a root joint.
    pub parent: u32,
    /// The slot to keep the result in.
    pub slot: u32,
}

/// Writes one matrix.
#[derive(Clone, Debug)]
pub(super) struct Output {
    /// How many of the plan's steps come between the output before and this. The last is its own.
    pub steps: u32,
    pub joint: u32,
    pub slot: u32,
    /// What the slot's matrix is multiplied by, such as an inverse bind.
    pub offset: Option<Affine>,
    /// The same for the joint's bind frame.
    pub from_frame: Offset,
}

/// A bit for each of a crowd's first sockets.
pub(crate) type SocketBits = u64;

/// Which matrices each character gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outputs {
    /// A skin that it names must exist.
    Palette(Matrices),
    /// The sockets go to a buffer of their own. Only for world space.
    PaletteAndSockets(Matrices, SocketBits),
    /// By its index.
    Socket(usize),
    /// The joint of each hit box. There must be one.
    HitBoxes,
}

/// A joint, and what its matrix is multiplied by on the right.
type Wanted = (usize, Option<Affine>);

impl Output {
    /// Cuts its own steps off those that are left.
    #[inline(always)]
    pub fn own<'a>(&self, steps: &mut &'a [Step]) -> &'a [Step] {
        steps.split_off(..self.steps as usize).expect("a plan has every output's steps")
    }
}

impl Outputs {
    fn sockets(self) -> SocketBits {
        if let Self::PaletteAndSockets(_, sockets) = self { sockets } else { 0 }
    }

    fn wanted(self, assets: &Assets) -> Vec<Wanted> {
        let skeleton = &assets.skeleton;
        let skins = match self {
            Self::PaletteAndSockets(matrices, sockets) => {
                let sockets = Bits(sockets).map(|socket| wanted_socket(assets, socket));
                return Self::Palette(matrices).wanted(assets).into_iter().chain(sockets).collect();
            }
            Self::Socket(socket) => return vec![wanted_socket(assets, socket)],
            Self::HitBoxes => {
                return assets.hit_boxes.iter().map(|hit_box| (hit_box.joint(), None)).collect();
            }
            Self::Palette(Matrices::Joints) => {
                return (0..skeleton.joint_count()).map(|joint| (joint, None)).collect();
            }
            Self::Palette(Matrices::SkinsAndParts) => {
                let parts = skeleton.parts().iter().map(|part| (part.joint(), None));
                return Self::Palette(Matrices::AllSkins)
                    .wanted(assets)
                    .into_iter()
                    .chain(parts)
                    .collect();
            }
            Self::Palette(Matrices::AllSkins) => skeleton.skins(),
            Self::Palette(Matrices::Skin(skin)) => &skeleton.skins()[skin..=skin],
        };
        let pairs = skins.iter().flat_map(|skin| skin.joints().iter().zip(skin.inverse_binds()));
        pairs.map(|(&joint, &inverse_bind)| (joint, Some(inverse_bind))).collect()
    }
}

fn wanted_socket(assets: &Assets, socket: usize) -> Wanted {
    let (joint, offset) = assets.sockets[socket];
    (joint, (offset != Affine::IDENTITY).then_some(offset))
}

/// Outputs in the order of memory, each preceded by the joints that it is the first to need.
/// Joints that no output needs are left out. A matrix keeps its slot only until its last use, so
/// a usual rig needs about five, and they stay in the nearest cache.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    pub outputs: Vec<Output>,
    /// The same for the sockets of [`Outputs::PaletteAndSockets`], which come after the palette.
    pub socket_steps: Vec<Step>,
    pub sockets: Vec<Output>,
    pub slot_count: usize,
    /// The joints of all steps, shallowest first, each with its parent or else the number of joints.
    pub by_depth: Vec<[u32; 2]>,
    /// For the joints of the steps, and those that the chains read.
    pub rig: Rig,
    /// The layers that move any of those: each one's index, and a rig for the joints that it does.
    pub layers: Vec<(usize, Rig)>,
    /// The indices of the IK chains that move any.
    pub chains: Vec<usize>,
    /// One for each joint, or none if quaternions cannot stand for those of the steps.
    pub folds: Vec<Fold>,
}

impl Plan {
    /// Holds the character's root transform.
    pub const ROOT_SLOT: u32 = 0;

    /// `kept` is one of the assets' joint sets. The plan has no clips yet.
    pub fn new(assets: &Assets, outputs: Outputs, kept: &[u64]) -> Self {
        let skeleton = &assets.skeleton;
        let wanted = on_kept_joints(skeleton, outputs.wanted(assets), kept);
        let first_socket = wanted.len() - outputs.sockets().count_ones() as usize;
        let mut slots = Slots::new(skeleton, wanted.iter().map(|&(joint, _)| joint));
        let (mut steps, mut outputs, mut missing) = (Vec::new(), Vec::new(), Vec::new());
        let (mut needed, frames) = (vec![0; kept.len()], Frame::all(skeleton));
        for (joint, offset) in wanted {
            skeleton.add_lineage(&mut needed, joint);
            let lineage = skeleton.lineage(joint);
            missing.extend(lineage.take_while(|&joint| slots.of_joint[joint].is_none()));
            let own = missing.len() as u32;
            while let Some(joint) = missing.pop() {
                steps.push(Step {
                    joint: joint as u32,
                    parent: skeleton.parent(joint).map_or(Self::ROOT_SLOT, |up| slots.read(up)),
                    slot: slots.take(joint),
                });
            }
            let (slot, from_frame) = (slots.read(joint), frames[joint].offset(offset));
            outputs.push(Output { steps: own, joint: joint as u32, slot, offset, from_frame });
        }
        let by_depth = by_depth(skeleton, &steps);
        let sockets = outputs.split_off(first_socket);
        let socket_steps = steps.split_off(outputs.iter().map(|it| it.steps as usize).sum());

        // A chain may read joints that only an earlier one moves, so they are taken last to first.
        let mut chains = Vec::new();
        for (index, chain) in assets.chains.iter().enumerate().rev() {
            if chain.joints().any(|joint| has_bit(&needed, joint)) {
                chain.joints().for_each(|joint| skeleton.add_lineage(&mut needed, joint));
                chains.push(index);
            }
        }
        chains.reverse();
        let layers = assets.layers.iter().enumerate().filter_map(|(index, layer)| {
            let mut moved = vec![0; needed.len()];
            for joint in set_bits(&needed).filter(|&joint| layer.mask[joint] > 0.0) {
                if layer.in_model_space {
                    skeleton.add_lineage(&mut moved, joint);
                }
                moved[joint / 64] |= 1 << (joint % 64);
            }
            moved.iter().any(|&word| word != 0).then(|| (index, Rig::new(skeleton.clone(), moved)))
        });
        let (layers, slot_count) = (layers.collect(), slots.count as usize);
        let rig = Rig::new(skeleton.clone(), needed);
        // The skins count in every plan, so that a socket has the same bits with its palette as alone.
        let is_even = |step: &Step| assets.evenness.reaches[step.joint as usize];
        let is_even =
            assets.evenness.reaches_skins && steps.iter().chain(&socket_steps).all(is_even);
        let folds = if is_even { Fold::all(skeleton, &frames) } else { Vec::new() };
        Self {
            steps,
            outputs,
            socket_steps,
            sockets,
            slot_count,
            by_depth,
            rig,
            layers,
            chains,
            folds,
        }
    }

    pub fn add_new_clips(&mut self, assets: &Assets) {
        for playable in &assets.clips[self.rig.clips.len()..] {
            self.rig.add_clip(playable.clip.clone());
            self.layers.iter_mut().for_each(|(_, rig)| rig.add_clip(playable.clip.clone()));
        }
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.steps)
            + flat(&self.outputs)
            + flat(&self.socket_steps)
            + flat(&self.sockets)
            + self.rig.heap_bytes()
            + nested(&self.layers, |(_, rig)| rig.heap_bytes())
            + flat(&self.chains)
            + flat(&self.folds)
            + flat(&self.by_depth)
    }
}

fn by_depth(skeleton: &Skeleton, steps: &[Step]) -> Vec<[u32; 2]> {
    let root = skeleton.joint_count();
    let mut depths = vec![0u32; root + 1];
    let link = |step: &Step| {
        let parent = skeleton.parent(step.joint as usize).unwrap_or(root);
        depths[step.joint as usize] = depths[parent] + 1;
        [step.joint, parent as u32]
    };
    let mut links = Vec::from_iter(steps.iter().map(link));
    links.sort_by_key(|&[joint, _]| depths[joint as usize]);
    links
}

/// A joint that is not kept is at rest below its nearest ancestor that is, so its output is that
/// ancestor's matrix times a constant.
fn on_kept_joints(skeleton: &Skeleton, mut wanted: Vec<Wanted>, kept: &[u64]) -> Vec<Wanted> {
    let join = |above: Option<Affine>, below: Affine| above.map_or(below, |above| above * below);
    let mut anchors: Vec<Wanted> = Vec::with_capacity(skeleton.joint_count());
    for joint in 0..skeleton.joint_count() {
        anchors.push(match skeleton.parent(joint).filter(|_| !has_bit(kept, joint)) {
            Some(parent) => {
                (anchors[parent].0, Some(join(anchors[parent].1, skeleton.rest_product([joint]))))
            }
            None => (joint, None),
        });
    }
    for (joint, offset) in &mut wanted {
        let (anchor, at_rest) = anchors[*joint];
        (*joint, *offset) = (anchor, offset.map(|offset| join(at_rest, offset)).or(at_rest));
    }
    wanted
}

/// Lends slots to joints, as a compiler lends registers.
struct Slots {
    of_joint: Vec<Option<u32>>,
    reads_left: Vec<u32>,
    free: Vec<u32>,
    count: u32,
}

impl Slots {
    fn new(skeleton: &Skeleton, outputs: impl Iterator<Item = usize>) -> Self {
        let mut reads_left = vec![0; skeleton.joint_count()];
        outputs.for_each(|joint| reads_left[joint] += 1);
        for joint in (0..skeleton.joint_count()).rev() {
            if let Some(parent) = skeleton.parent(joint) {
                reads_left[parent] += u32::from(reads_left[joint] > 0);
            }
        }
        let of_joint = vec![None; skeleton.joint_count()];
        Self { of_joint, reads_left, free: Vec::new(), count: Plan::ROOT_SLOT + 1 }
    }

    fn take(&mut self, joint: usize) -> u32 {
        let slot = self.free.pop().unwrap_or(self.count);
        self.count = self.count.max(slot + 1);
        self.of_joint[joint] = Some(slot);
        slot
    }

    fn read(&mut self, joint: usize) -> u32 {
        let slot = self.of_joint[joint].expect("a joint is computed before it is read");
        self.reads_left[joint] -= 1;
        if self.reads_left[joint] == 0 {
            self.free.push(slot);
        }
        slot
    }
}
