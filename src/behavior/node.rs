//! A tree as its author describes it.

use std::time::Duration;

use super::{MAX_DEPTH, MAX_NODES, TreeError};

/// A node with everything below it. [`Tree::new`](super::Tree::new) compiles it.
///
/// `L` is your [`Leaf`](super::Leaf) type. Clone a node to use a branch twice; each copy has its
/// own state.
#[derive(Clone, Debug)]
#[must_use]
pub struct Node<L> {
    /// Depth first and flat, so that nothing recurses to clone, print or drop it. A description
    /// that passes a limit keeps only the error.
    pub(super) entries: Result<Vec<Entry<L>>, TreeError>,
    depth: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Entry<L> {
    pub kind: Kind<L>,
    /// Nodes in the subtree, this one included.
    pub size: usize,
}

#[derive(Clone, Debug)]
pub(super) enum Kind<L> {
    Action(L),
    Condition(L),
    Composite(Composite),
    Inverter,
    Repeat(u32),
    RepeatForever,
    Cooldown(Duration),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Composite {
    /// Goes on after a child's failure, where a sequence goes on after its success.
    pub selector: bool,
    /// Starts from the first child on every tick, and not from the running one.
    pub reactive: bool,
}

impl Composite {
    pub fn name(self) -> &'static str {
        match (self.reactive, self.selector) {
            (false, false) => "sequence",
            (false, true) => "selector",
            (true, false) => "reactive sequence",
            (true, true) => "reactive selector",
        }
    }
}

impl<L> Node<L> {
    /// A leaf that may run for many ticks, and is halted if it loses its place meanwhile.
    pub fn action(leaf: L) -> Self {
        Self::new(Kind::Action(leaf), [])
    }

    /// A leaf that answers at once. If it answers `Running`, that counts as a failure.
    pub fn condition(leaf: L) -> Self {
        Self::new(Kind::Condition(leaf), [])
    }

    /// Ticks its children in order until one fails. The next tick resumes at a running child.
    pub fn sequence(children: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Kind::Composite(Composite { selector: false, reactive: false }), children)
    }

    /// Ticks its children in order until one succeeds. The next tick resumes at a running child.
    pub fn selector(children: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Kind::Composite(Composite { selector: true, reactive: false }), children)
    }

    /// A sequence that starts from its first child on every tick. Once a child fails or runs, a
    /// later one that was running is halted.
    pub fn reactive_sequence(children: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Kind::Composite(Composite { selector: false, reactive: true }), children)
    }

    /// A selector that starts from its first child on every tick. Once a child succeeds or runs, a
    /// later one that was running is halted.
    pub fn reactive_selector(children: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Kind::Composite(Composite { selector: true, reactive: true }), children)
    }

    /// Exchanges its child's success and failure.
    pub fn inverter(child: Self) -> Self {
        Self::new(Kind::Inverter, [child])
    }

    /// Succeeds once its child has succeeded `times` times, and fails as soon as the child does.
    ///
    /// Each tick of it starts at most one run of the child: the next starts at once if this one
    /// began earlier, and otherwise on the next tick. A failure or a halt resets the count.
    pub fn repeat(times: u32, child: Self) -> Self {
        Self::new(Kind::Repeat(times), [child])
    }

    /// As [`Node::repeat`], until the child fails.
    pub fn repeat_forever(child: Self) -> Self {
        Self::new(Kind::RepeatForever, [child])
    }

    /// Fails without ticking its child for `duration` after the child succeeds or fails. A halt
    /// neither starts that time nor ends it.
    pub fn cooldown(duration: Duration, child: Self) -> Self {
        Self::new(Kind::Cooldown(duration), [child])
    }

    fn new(kind: Kind<L>, children: impl IntoIterator<Item = Self>) -> Self {
        let mut entries = vec![Entry { kind, size: 1 }];
        let mut depth = 1;
        let joined = children.into_iter().try_for_each(|child| {
            let below = child.entries?;
            depth = depth.max(child.depth + 1);
            if depth > MAX_DEPTH {
                return Err(TreeError::TooDeep);
            }
            if entries.len() + below.len() > MAX_NODES {
                return Err(TreeError::TooLarge);
            }
            entries.extend(below);
            entries[0].size = entries.len();
            Ok(())
        });
        Self { entries: joined.map(|()| entries), depth }
    }
}
