//! The two ways through a tree: to every leaf that a shape touches, and nearest first.

use super::node::{FAN, Node, Row, across};
use super::shapes::Shape;
use super::tree::{Child, MAX_DEPTH, Tree};
use crate::rows::Bits;
use crate::simd::{Lanes, Portable, Quad};

/// Visits the leaves that `shape` touches until `visit` returns true, and says whether it did.
#[inline(always)]
pub(super) fn any_leaf<L: Lanes, Leaf: Clone + Default + Send>(
    tree: &Tree<Leaf>,
    shape: &impl Shape,
    mut visit: impl FnMut(&Leaf) -> bool,
) -> bool {
    let Some(root) = tree.nodes.first() else { return false };
    let (mut above, mut depth) = ([(0u32, 0u32); MAX_DEPTH], 0);
    let (mut node, mut lanes) = (0, Bits(shape.children::<L>(root)));
    loop {
        match lanes.next().map(|lane| tree.child(node, lane)) {
            Some(Child::Leaf(leaf)) => {
                if visit(&tree.leaves[leaf]) {
                    return true;
                }
            }
            Some(Child::Node(child)) => {
                above[depth] = (node as u32, lanes.0 as u32);
                depth += usize::from(lanes.0 != 0);
                (node, lanes) = (child, Bits(shape.children::<L>(&tree.nodes[child])));
            }
            None if depth == 0 => return false,
            None => {
                depth -= 1;
                (node, lanes) = (above[depth].0 as usize, Bits(above[depth].1.into()));
            }
        }
    }
}

/// Orders by a distance, which is not negative, and then by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u64);

impl Rank {
    #[inline(always)]
    pub fn new(distance: f32, index: u32) -> Self {
        Self(u64::from(distance.to_bits()) << 32 | u64::from(index))
    }

    /// What follows every item that is no further than `distance`.
    #[inline(always)]
    pub fn beyond(distance: f32) -> Self {
        Self::new(distance.abs(), u32::MAX)
    }

    #[inline(always)]
    pub fn distance(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0 as u32
    }

    /// Itself, if it is an item's.
    #[inline(always)]
    pub fn found(self) -> Option<Self> {
        (self.index() != u32::MAX).then_some(self)
    }
}

/// For each four bits, zero where one is set and infinity elsewhere.
const FLOORS: [Quad; 16] = {
    let mut floors = [[f32::INFINITY; 4]; 16];
    let mut at = 0;
    while at < 64 {
        if (at / 4) >> (at % 4) & 1 == 1 {
            floors[at / 4][at % 4] = 0.0;
        }
        at += 1;
    }
    floors
};

/// The least rank among some lanes, whose distances are not NaN, and its lane.
#[inline(always)]
pub(super) fn least<L: Lanes>(
    lanes: u64,
    distances: &Row,
    indices: &[u32; FAN],
) -> Option<(Rank, usize)> {
    if lanes == 0 {
        return None;
    }
    let mut nearest = Portable::splat(f32::INFINITY);
    for at in (0..FAN).step_by(4) {
        let floor = Portable::new(FLOORS[(lanes >> at) as usize % 16]);
        nearest = nearest.fast_min(floor.greater(Portable::load(&distances[at..])));
    }
    nearest = nearest.fast_min(nearest.shuffle_quads::<0b01_00_11_10>(nearest));
    nearest = nearest.fast_min(nearest.shuffle_quads::<0b10_11_00_01>(nearest));
    let tied = lanes & no_further::<L>(distances, nearest.lanes()[0]);
    let rank = |lane: usize| (Rank::new(distances[lane % FAN], indices[lane % FAN]), lane);
    Bits(tied).map(rank).reduce(|best, next| if next.0 < best.0 { next } else { best })
}

#[inline(always)]
fn no_further<L: Lanes>(distances: &Row, limit: f32) -> u64 {
    across::<L>(
        #[inline(always)]
        |at| L::load(&distances[at..]).less_equal_bits(L::splat(limit)),
    )
}

/// A search for the items of least rank.
pub(super) trait Probe<Leaf> {
    /// Only items of a lower rank are still wanted.
    fn bar(&self) -> Rank;

    /// Returns the children that may hold a wanted item, and writes how near that could be.
    fn measure<L: Lanes>(&self, node: &Node, distances: &mut Row) -> u64;

    /// Whether a child has been ruled out since it was measured.
    #[inline(always)]
    fn skips(&self, _node: &Node, _lane: usize) -> bool {
        false
    }

    fn visit<L: Lanes>(&mut self, leaf: &Leaf);
}

#[derive(Clone, Copy, Default)]
struct Level {
    distances: Row,
    node: usize,
    lanes: u64,
}

/// The stack of a nearest-first search, which one search after another can use.
#[derive(Default)]
pub(super) struct Descent([Level; MAX_DEPTH]);

impl Descent {
    #[inline(always)]
    pub fn search<L: Lanes, Leaf: Clone + Default + Send>(
        &mut self,
        tree: &Tree<Leaf>,
        probe: &mut impl Probe<Leaf>,
    ) {
        let (mut entered, mut depth) = ((!tree.nodes.is_empty()).then_some(0), 0);
        loop {
            if let Some(index) = entered.take() {
                let (level, node) = (&mut self.0[depth], &tree.nodes[index]);
                level.node = index;
                level.lanes = node.used & probe.measure::<L>(node, &mut level.distances);
                depth += 1;
            }
            let Some(level) = self.0[..depth].last_mut() else { return };
            let (node, bar) = (&tree.nodes[level.node], probe.bar());
            level.lanes &= no_further::<L>(&level.distances, bar.distance());
            match least::<L>(level.lanes, &level.distances, &node.firsts) {
                Some((rank, lane)) if rank < bar => {
                    level.lanes ^= 1 << lane;
                    match tree.child(level.node, lane) {
                        _ if probe.skips(node, lane) => {}
                        Child::Node(child) => entered = Some(child),
                        Child::Leaf(leaf) => probe.visit::<L>(&tree.leaves[leaf]),
                    }
                }
                _ => depth -= 1,
            }
        }
    }
}
