//! The masks of several neighbouring blocks, which walk a tree together.
//!
//! Finding the next node costs more than a cheap leaf does for 64 agents. A group pays it once,
//! and its masks are combined in vector registers. Leaves still see one block at a time.

use std::ops::{
    BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Index, IndexMut, Not,
};

use wide::u64x2;

use crate::rows::Bits;

/// Blocks in a group.
pub(super) const GROUP: usize = 8;
const PAIRS: usize = GROUP / 2;

/// A mask for each block of a group.
#[derive(Clone, Copy)]
pub(super) struct Masks([u64x2; PAIRS]);

impl Masks {
    pub const NONE: Self = Self([u64x2::new([0; 2]); PAIRS]);
    pub const ALL: Self = Self([u64x2::new([!0; 2]); PAIRS]);

    #[inline]
    pub fn from_fn(mut mask: impl FnMut(usize) -> u64) -> Self {
        let mut masks = Self::NONE;
        for block in 0..GROUP {
            masks[block] = mask(block);
        }
        masks
    }

    #[inline]
    pub fn any(self) -> bool {
        let [a, b, c, d] = self.0;
        let [even, odd] = (a | b | c | d).to_array();
        even | odd != 0
    }

    /// Calls `visit` with the block of each agent, and its index there.
    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(usize, usize)) {
        for block in 0..GROUP {
            Bits(self[block]).for_each(|agent| visit(block, agent));
        }
    }

    /// The agents for which `keep` holds. It is called as in [`Masks::for_each`].
    #[inline]
    pub fn filter(self, mut keep: impl FnMut(usize, usize) -> bool) -> Self {
        Self::from_fn(|block| {
            Bits(self[block]).fold(0, |kept, agent| kept | u64::from(keep(block, agent)) << agent)
        })
    }
}

impl Index<usize> for Masks {
    type Output = u64;

    #[inline]
    fn index(&self, block: usize) -> &u64 {
        &bytemuck::cast_ref::<_, [u64; GROUP]>(&self.0)[block]
    }
}

impl IndexMut<usize> for Masks {
    #[inline]
    fn index_mut(&mut self, block: usize) -> &mut u64 {
        &mut bytemuck::cast_mut::<_, [u64; GROUP]>(&mut self.0)[block]
    }
}

impl Not for Masks {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self ^ Self::ALL
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $assign_trait:ident, $assign:ident) => {
        impl $trait for Masks {
            type Output = Self;

            #[inline]
            fn $method(mut self, other: Self) -> Self {
                self.$assign(other);
                self
            }
        }

        impl $assign_trait for Masks {
            #[inline]
            fn $assign(&mut self, other: Self) {
                for pair in 0..PAIRS {
                    self.0[pair].$assign(other.0[pair]);
                }
            }
        }
    };
}

operator!(BitAnd, bitand, BitAndAssign, bitand_assign);
operator!(BitOr, bitor, BitOrAssign, bitor_assign);
operator!(BitXor, bitxor, BitXorAssign, bitxor_assign);

/// A node's answer to a group. The two share no bit, and hold only agents that entered the node.
#[derive(Clone, Copy)]
pub(super) struct Outcomes {
    pub success: Masks,
    pub running: Masks,
}

impl Outcomes {
    pub const FAILURE: Self = Self { success: Masks::NONE, running: Masks::NONE };

    #[inline]
    pub fn failure(self, entered: Masks) -> Masks {
        entered & !(self.success | self.running)
    }
}
