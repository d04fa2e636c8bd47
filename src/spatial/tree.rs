//! The shape of a hierarchy, which points and boxes share.

use std::ops::Range;

use super::curve::Curve;
use super::node::{FAN, Node, Summary};
use crate::Executor;
use crate::heap::flat;
use crate::math::Vec3;

/// No path from the root has more nodes, so a search needs no more stack.
pub(super) const MAX_DEPTH: usize = 20;
/// From this depth on, runs are cut in the middle, which ends any tree within [`MAX_DEPTH`].
const EVEN_DEPTH: usize = 10;
/// About as many items as one node's leaves hold. Not cutting such a run early keeps nodes full.
const TWIG: usize = 150;
/// Marks a link as the index of a leaf, not of a node.
const LEAF: u32 = 1 << 31;
const LEAVES_PER_TASK: usize = 512;

pub(super) enum Child {
    Node(usize),
    Leaf(usize),
}

#[derive(Clone, Debug)]
struct Branch {
    run: Range<usize>,
    depth: usize,
    links: [u32; FAN],
    link_count: usize,
    summary: Summary,
}

impl Branch {
    fn new(run: Range<usize>, depth: usize) -> Self {
        Self { run, depth, links: [0; FAN], link_count: 0, summary: Summary::EMPTY }
    }
}

/// Nodes of [`FAN`] children over leaves of as many items. Parents come before their children.
#[derive(Clone, Debug, Default)]
pub(super) struct Tree<Leaf> {
    pub nodes: Vec<Node>,
    pub leaves: Vec<Leaf>,
    branches: Vec<Branch>,
    /// Each leaf's part of the curve.
    runs: Vec<(Range<usize>, Summary)>,
    curve: Curve,
    undivided: Vec<usize>,
}

impl<Leaf: Clone + Default + Send> Tree<Leaf> {
    #[inline(always)]
    pub fn child(&self, node: usize, lane: usize) -> Child {
        follow(self.branches[node].links[lane])
    }

    pub fn item_count(&self) -> usize {
        self.curve.len()
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.nodes)
            + flat(&self.leaves)
            + flat(&self.branches)
            + flat(&self.runs)
            + self.curve.heap_bytes()
            + flat(&self.undivided)
    }

    /// Groups `items`, which ascend, by their finite `centers`. [`Tree::fit`] must follow.
    pub fn arrange(&mut self, items: impl Iterator<Item = usize>, centers: &[Vec3]) {
        self.curve.reset(items);
        self.runs.clear();
        self.branches.clear();
        self.branches.push(Branch::new(0..self.curve.len(), 0));
        // Depth first, so that leaves that are near in space are near in memory.
        self.undivided.push(0);
        while let Some(branch) = self.undivided.pop() {
            let first_child = self.branches.len();
            self.divide(branch, centers);
            self.undivided.extend((first_child..self.branches.len()).rev());
        }
        resize_roomily(&mut self.nodes, self.branches.len());
        resize_roomily(&mut self.leaves, self.runs.len());
    }

    /// Gives a branch its children, by cutting the largest of its parts again and again.
    fn divide(&mut self, branch: usize, centers: &[Vec3]) {
        let Branch { run, depth, .. } = self.branches[branch].clone();
        let small = if run.len() > TWIG { TWIG } else { FAN };
        let mut parts = [const { 0..0 }; FAN];
        let mut count = 1;
        parts[0] = run;
        while count < FAN {
            let size_and_place = |at: usize| (parts[at].len() as u64) << 8 | at as u64;
            let largest = (0..count).map(size_and_place).fold(0, u64::max) as usize % FAN;
            let part = parts[largest].clone();
            if part.len() <= small {
                break;
            }
            let cut = match depth {
                ..EVEN_DEPTH => self.curve.cut(part.clone(), centers),
                _ => part.start + part.len() / 2,
            };
            (parts[largest], parts[count]) = (part.start..cut, cut..part.end);
            count += 1;
        }
        parts[..count].sort_unstable_by_key(|part| part.start);
        self.branches[branch].link_count = count;
        for (lane, part) in parts.into_iter().take(count).enumerate() {
            self.branches[branch].links[lane] = if part.len() <= FAN {
                self.runs.push((part, Summary::EMPTY));
                (self.runs.len() - 1) as u32 | LEAF
            } else {
                self.branches.push(Branch::new(part, depth + 1));
                (self.branches.len() - 1) as u32
            };
        }
    }

    /// Has `fill` store each leaf's items, and fits every node around its children.
    pub fn fit(&mut self, executor: &Executor, fill: impl Fn(&mut Leaf, &[u32]) -> Summary + Sync) {
        let size = executor.task_size(self.leaves.len(), LEAVES_PER_TASK);
        let tasks = self.leaves.chunks_mut(size).zip(self.runs.chunks_mut(size));
        executor.for_each(tasks, |(leaves, runs)| {
            let mut items = [0; FAN];
            for (leaf, (run, summary)) in leaves.iter_mut().zip(runs) {
                for (slot, item) in items.iter_mut().zip(self.curve.items(run.clone())) {
                    *slot = item as u32;
                }
                *summary = fill(leaf, &items[..run.len()]);
            }
        });
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            let branch = &self.branches[index];
            let children =
                branch.links[..branch.link_count].iter().map(|&link| match follow(link) {
                    Child::Node(node) => self.branches[node].summary,
                    Child::Leaf(leaf) => self.runs[leaf].1,
                });
            self.branches[index].summary = node.fill(children);
        }
    }
}

#[inline(always)]
fn follow(link: u32) -> Child {
    if link & LEAF == 0 { Child::Node(link as usize) } else { Child::Leaf((link ^ LEAF) as usize) }
}

/// Leaves room to spare when it grows, since the tree of a moving crowd varies in size.
fn resize_roomily<T: Clone + Default>(values: &mut Vec<T>, len: usize) {
    if len > values.capacity() {
        values.reserve(len + len / 2 - values.len());
    }
    values.resize(len, T::default());
}
