//! Drops the keys that a straight line between their neighbours can stand for.

use super::curve::{MAX_CHORD, MIN_LENGTH};
use super::draft::{Column, Draft};
use super::sensitivity::Cost;

/// The most intervals that become one, which keeps the search linear in the number of keys.
const MAX_MERGED: usize = 256;

/// Drops keys while the lines between the others stay within `budget`, a part of the tolerance,
/// of the curves. The first and last key stay.
pub(super) fn thin(draft: &mut Draft<'_>, budget: f64) {
    let mut judge = Judge { draft, budget, chains: Vec::new() };
    let (mut kept, mut from, last) = (vec![0], 0, draft.times.len() - 1);
    while from < last {
        from = judge.furthest(from, last.min(from + MAX_MERGED));
        kept.push(from);
    }
    draft.keep(&kept);
}

struct Judge<'a> {
    draft: &'a Draft<'a>,
    budget: f64,
    /// Room for the cost of each column's chain.
    chains: Vec<Cost>,
}

impl Judge<'_> {
    /// A key up to `last` that a line from key `from` can reach. The stride doubles until a line
    /// fails, and then the gap is halved.
    fn furthest(&mut self, from: usize, last: usize) -> usize {
        let (mut good, mut bad) = (from + 1, last + 1);
        while good + 1 < bad {
            let to = if bad > last { last.min(2 * good - from) } else { good.midpoint(bad) };
            if self.fits(from, to) { good = to } else { bad = to }
        }
        good
    }

    fn fits(&mut self, from: usize, to: usize) -> bool {
        self.draft.times[from] < self.draft.times[to]
            && (from..to).all(|key| self.fits_after(key, (from, to)))
    }

    /// Whether a line between two keys follows the curves from `key` to the next.
    fn fits_after(&mut self, key: usize, (from, to): (usize, usize)) -> bool {
        let time = |key: usize| f64::from(self.draft.times[key]);
        let parts = [key, key + 1].map(|key| (time(key) - time(from)) / (time(to) - time(from)));
        self.chains.clear();
        self.draft.columns.iter().all(|column| {
            let Some(error) = self.error(column, key, (from, to), parts) else { return false };
            let above = column.ancestor.map_or(Cost::default(), |above| self.chains[above]);
            let cost = above + column.moving.lever().cost(error);
            self.chains.push(cost);
            cost.worst() <= self.budget
        })
    }

    /// A bound on that line's error there: its distance from the draft, plus the draft's from the
    /// curves. `None` if it turns too far.
    fn error(
        &self,
        column: &Column<'_>,
        key: usize,
        (from, to): (usize, usize),
        parts: [f64; 2],
    ) -> Option<f64> {
        let Draft { times, .. } = self.draft;
        let [from, to, a, b] = [from, to, key, key + 1].map(|key| self.draft.value(key, column));
        let (line_a, line_b) = (from.lerp(to, parts[0]), from.lerp(to, parts[1]));
        let distance = if column.moving.turns() {
            if (to - from).dot(to - from) > MAX_CHORD * MAX_CHORD {
                return None;
            }
            let (length_a, length_b) = (line_a.length(), line_b.length());
            let (off_a, off_b) = (line_a * (1.0 / length_a) - a, line_b * (1.0 / length_b) - b);
            // Between quaternions of unequal length, a line runs ahead of one between their
            // directions by at most this part of the way.
            let lead = (length_a - length_b).abs() / (4.0 * MIN_LENGTH);
            let off = off_a.dot(off_a).max(off_b.dot(off_b)).sqrt() + lead * (b - a).length();
            2.0 * off / MIN_LENGTH
        } else {
            let error = |off| column.moving.lever().curve.error_of(off, &[a, b]);
            error((line_a - a).abs()).max(error((line_b - b).abs()))
        };
        let bending = column.moving.curves.iter().filter(|levered| levered.curve.bends());
        let errors = bending.map(|levered| levered.curve.line(times[key], times[key + 1]).error);
        Some(distance + errors.fold(0.0, f64::max))
    }
}
