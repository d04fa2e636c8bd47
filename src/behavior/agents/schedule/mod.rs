//! Who thinks in which tick. It costs nothing until somebody is paused or slowed.

mod persist;

use crate::heap::flat;
use crate::rows::Bits;
use crate::simd::BLOCK;

/// A set of rows, as long as its last member needs.
#[derive(Clone, Debug, Default)]
struct RowSet(Vec<u64>);

impl RowSet {
    #[inline]
    fn block(&self, block: usize) -> u64 {
        self.0.get(block).copied().unwrap_or(0)
    }

    #[inline]
    fn has(&self, row: usize) -> bool {
        self.block(row / BLOCK) >> (row % BLOCK) & 1 == 1
    }

    fn set(&mut self, row: usize, member: bool) {
        if member != self.has(row) {
            *grown(&mut self.0, row / BLOCK) ^= 1 << (row % BLOCK);
        }
    }
}

fn grown<T: Clone + Default>(values: &mut Vec<T>, index: usize) -> &mut T {
    values.resize(values.len().max(index + 1), T::default());
    &mut values[index]
}

#[derive(Clone, Copy, Debug, Default)]
struct Timing {
    /// An index into [`Schedule::rotas`], and a turn of that rota. Only for a slow agent.
    turn: (u16, u16),
    /// Only for a late agent.
    last_thought: u64,
    /// Only for a paused agent.
    paused_at: u64,
    /// The length of all its pauses that it has caught up with.
    missed: u64,
}

/// The agents that think every Nth tick: for each of the N turns, how many and which.
type Rota = Vec<(usize, RowSet)>;

#[derive(Clone, Debug, Default)]
pub(in crate::behavior) struct Schedule {
    ticks: u64,
    paused: RowSet,
    /// Those in some rota.
    slow: RowSet,
    /// Those whose `dt` is not the tick's: the slow, and any that have not thought since they were.
    late: RowSet,
    rotas: Vec<Rota>,
    timings: Vec<Timing>,
}

impl Schedule {
    pub const LONGEST_INTERVAL: usize = 1024;

    /// Whether nobody has ever been paused or slowed.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.timings.is_empty()
    }

    /// Those of a block's living agents that think in this tick.
    #[inline]
    pub fn thinking(&self, block: usize, alive: u64) -> u64 {
        let turn = |rota: &Rota| rota[(self.ticks % rota.len() as u64) as usize].1.block(block);
        let resting = match self.slow.block(block) {
            0 => 0,
            slow => self.rotas.iter().fold(slow, |resting, rota| resting & !turn(rota)),
        };
        alive & !self.paused.block(block) & !resting
    }

    #[inline]
    pub fn paused(&self, block: usize) -> u64 {
        self.paused.block(block)
    }

    #[inline]
    pub fn last_thought(&self, row: usize) -> Option<u64> {
        self.late.has(row).then(|| self.timings[row].last_thought)
    }

    #[inline]
    pub fn missed(&self, row: usize) -> u64 {
        self.timings.get(row).map_or(0, |timing| timing.missed)
    }

    pub fn end_tick(&mut self, now: u64) {
        for block in 0..self.late.0.len() {
            let thought = self.thinking(block, self.late.0[block]);
            Bits(thought).for_each(|agent| self.timings[block * BLOCK + agent].last_thought = now);
            self.late.0[block] &= !thought | self.slow.block(block);
        }
        self.ticks = self.ticks.wrapping_add(1);
    }

    pub fn interval(&self, row: usize) -> usize {
        if self.slow.has(row) { self.rotas[usize::from(self.timings[row].turn.0)].len() } else { 1 }
    }

    /// Puts an agent in the emptiest turn of its new rota.
    pub fn set_interval(&mut self, row: usize, interval: usize, now: u64) {
        if self.interval(row) == interval {
            return;
        }
        let (paused, timing) = (self.paused.has(row), grown(&mut self.timings, row));
        if self.slow.has(row) {
            let (count, members) =
                &mut self.rotas[usize::from(timing.turn.0)][usize::from(timing.turn.1)];
            *count -= 1;
            members.set(row, false);
        }
        if interval == 1 {
            return self.slow.set(row, false);
        }
        if !self.late.has(row) {
            timing.last_thought = if paused { timing.paused_at } else { now };
            self.late.set(row, true);
        }
        let rota = self.rota(interval);
        let turn = (0..interval).min_by_key(|&turn| self.rotas[rota][turn].0).unwrap_or(0);
        self.join(row, rota, turn);
    }

    /// Finds or adds the rota of an interval.
    fn rota(&mut self, interval: usize) -> usize {
        self.rotas.iter().position(|rota| rota.len() == interval).unwrap_or_else(|| {
            self.rotas.push(vec![Default::default(); interval]);
            self.rotas.len() - 1
        })
    }

    /// The agent has a timing, and is in no rota.
    fn join(&mut self, row: usize, rota: usize, turn: usize) {
        let (count, members) = &mut self.rotas[rota][turn];
        *count += 1;
        members.set(row, true);
        self.slow.set(row, true);
        self.timings[row].turn = (rota as u16, turn as u16);
    }

    pub fn heap_bytes(&self) -> usize {
        let turns = self.rotas.iter().flatten().map(|(_, members)| members);
        let sets = turns.chain([&self.paused, &self.slow, &self.late]);
        sets.map(|set| flat(&set.0)).chain(self.rotas.iter().map(flat)).sum::<usize>()
            + (flat(&self.rotas) + flat(&self.timings))
    }

    /// The agent is not paused yet.
    pub fn pause(&mut self, row: usize, now: u64) {
        self.paused.set(row, true);
        grown(&mut self.timings, row).paused_at = now;
    }

    /// Makes it as if a paused agent had been paused just now. Returns the time that it has missed.
    pub fn catch_up(&mut self, row: usize, now: u64) -> u64 {
        let timing = &mut self.timings[row];
        let missed = now - std::mem::replace(&mut timing.paused_at, now);
        timing.last_thought = timing.last_thought.saturating_add(missed);
        timing.missed += missed;
        missed
    }

    /// The agent has caught up.
    pub fn resume(&mut self, row: usize) {
        self.paused.set(row, false);
    }

    pub fn remove(&mut self, row: usize) {
        self.set_interval(row, 1, 0);
        self.paused.set(row, false);
        self.late.set(row, false);
        if let Some(timing) = self.timings.get_mut(row) {
            timing.missed = 0;
        }
    }
}
