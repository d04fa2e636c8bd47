//! Which agent is in each lane.

use std::marker::PhantomData;

use super::{Flags, Floats, Vectors, Width};
use crate::math::Vec3;
use crate::rows::Bits;
use crate::simd::{BLOCK, MAX_WIDTH};

/// Some agents of a block, each in a lane. Other lanes hold some values too, but nothing is written
/// for them.
#[derive(Clone, Copy, Debug)]
pub struct Group<W> {
    /// Each is one of those that it began with.
    agents: [u8; MAX_WIDTH],
    /// A bit for each lane in use, and one for each of their agents.
    lanes: u64,
    mask: u64,
    width: PhantomData<W>,
}

impl<W: Width> Group<W> {
    /// Takes the lowest agents out of a mask.
    #[inline(always)]
    pub(crate) fn take(mask: &mut u64) -> Option<Self> {
        let (all, first) = (*mask, Bits(*mask).next()?);
        let (mut agents, mut agent) = ([first as u8; MAX_WIDTH], first as u8);
        for lane in 0..W::WIDTH {
            agent = if *mask == 0 { agent } else { mask.trailing_zeros() as u8 };
            (agents[lane], *mask) = (agent, *mask & mask.wrapping_sub(1));
        }
        let lanes = (1 << (all ^ *mask).count_ones()) - 1;
        Some(Self { agents, lanes, mask: all ^ *mask, width: PhantomData })
    }

    /// Bit `i` is set if it has agent `i`, as for an [`Outcome`](crate::behavior::Outcome).
    #[inline(always)]
    pub fn mask(self) -> u64 {
        self.mask
    }

    /// Those of its agents for which something holds, each still in its lane.
    #[inline(always)]
    #[must_use]
    pub fn only(self, flags: Flags<W>) -> Self {
        let (lanes, mut mask) = (self.lanes & flags.to_bits(), 0);
        if lanes == self.lanes {
            return self;
        }
        Bits(lanes).for_each(|lane| mask |= 1 << self.agent(lane));
        Self { lanes, mask, ..self }
    }

    /// Whether each lane's agent is in a mask, such as one that a [`Block`](crate::behavior::Block) gave.
    #[inline(always)]
    pub fn flags(self, mask: u64) -> Flags<W> {
        if mask & self.mask == self.mask {
            return Flags::from_bits(!0);
        }
        Flags::from_bits(
            (0..W::WIDTH).fold(0, |flags, lane| flags | (mask >> self.agent(lane) & 1) << lane),
        )
    }

    /// Its agents' values in a column of the block's.
    ///
    /// # Panics
    /// If the column lacks one of the agents that the group began with.
    #[inline(always)]
    pub fn floats(self, column: &[f32]) -> Floats<W> {
        self.floats_with(
            #[inline(always)]
            |agent| column[agent],
        )
    }

    /// The same for vectors.
    ///
    /// # Panics
    /// As for [`Group::floats`].
    #[inline(always)]
    pub fn vectors(self, column: &[Vec3]) -> Vectors<W> {
        self.vectors_with(
            #[inline(always)]
            |agent| column[agent],
        )
    }

    /// Writes its agents' values to a column of the block's.
    ///
    /// # Panics
    /// If the column lacks one of them.
    #[inline(always)]
    pub fn set_floats(self, column: &mut [f32], values: Floats<W>) {
        self.each_float(
            values,
            #[inline(always)]
            |agent, value| column[agent] = value,
        );
    }

    /// The same for vectors.
    ///
    /// # Panics
    /// If the column lacks one of them.
    #[inline(always)]
    pub fn set_vectors(self, column: &mut [Vec3], values: Vectors<W>) {
        self.each_vector(
            values,
            #[inline(always)]
            |agent, value| column[agent] = value,
        );
    }

    #[inline(always)]
    pub(crate) fn agent(&self, lane: usize) -> usize {
        usize::from(self.agents[lane % MAX_WIDTH]) % BLOCK
    }

    #[inline(always)]
    pub(crate) fn lanes(self) -> u64 {
        self.lanes
    }

    #[inline(always)]
    pub(crate) fn floats_with(self, of_agent: impl Fn(usize) -> f32) -> Floats<W> {
        Floats(W::from_fn(
            #[inline(always)]
            |lane| of_agent(self.agent(lane)),
        ))
    }

    #[inline(always)]
    pub(crate) fn vectors_with(self, of_agent: impl Fn(usize) -> Vec3) -> Vectors<W> {
        let [x, y, z, _] = W::gather_lanes(
            #[inline(always)]
            |lane| {
                let Vec3 { x, y, z } = of_agent(self.agent(lane));
                [x, y, z, 0.0]
            },
        );
        Vectors::from_array([x, y, z])
    }

    #[inline(always)]
    pub(crate) fn each_float(self, Floats(values): Floats<W>, mut take: impl FnMut(usize, f32)) {
        let values = values.opaque();
        for lane in 0..W::WIDTH {
            if self.lanes >> lane & 1 == 1 {
                take(self.agent(lane), values.lanes()[lane]);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn each_vector(
        self,
        Vectors { x, y, z }: Vectors<W>,
        mut take: impl FnMut(usize, Vec3),
    ) {
        for lane in Bits(self.lanes).map(|lane| lane % W::WIDTH) {
            take(
                self.agent(lane),
                Vec3::new(x.0.lanes()[lane], y.0.lanes()[lane], z.0.lanes()[lane]),
            );
        }
    }
}
