//! Chooses the key times of a group.

use super::curve::MAX_CHORD;
use super::sensitivity::{Cost, Levered, enclosing};

/// No interval between two knots is cut finer than this, which ends the search at a singularity.
const MAX_PIECES: f64 = (1 << 24) as f64;

/// Times at which straight lines follow `curves` within `budget`, a part of the tolerance, or
/// `None` if that takes more than `limit`. A jump's time is given twice.
///
/// `curves` are in depth-first order, and `knots` are the ascending union of theirs.
pub(super) fn key_times(
    curves: &[&Levered<'_>],
    knots: &[f32],
    budget: f64,
    limit: usize,
) -> Option<Vec<f32>> {
    let mut jumps: Vec<f32> = curves.iter().flat_map(|levered| levered.curve.jumps()).collect();
    jumps.sort_by(f32::total_cmp);
    jumps.dedup();
    let mut jumps = jumps.into_iter().peekable();
    let mut gauge = Gauge::new(curves, budget);
    let mut times: Vec<f32> = Vec::with_capacity(knots.len());
    for &knot in knots {
        if let Some(&from) = times.last() {
            gauge.cut(from, knot, &mut times, limit)?;
        }
        times.push(knot);
        times.extend(jumps.next_if_eq(&knot));
    }
    (times.len() <= limit).then_some(times)
}

/// Measures straight lines against the curves that bend.
struct Gauge<'a> {
    curves: Vec<&'a Levered<'a>>,
    ancestors: Vec<Option<usize>>,
    /// Room for the cost of each curve's chain.
    chains: Vec<Cost>,
    budget: f64,
}

impl<'a> Gauge<'a> {
    fn new(curves: &[&'a Levered<'a>], budget: f64) -> Self {
        let curves: Vec<_> = curves.iter().copied().filter(|each| each.curve.bends()).collect();
        let ancestors = enclosing(curves.iter().map(|curve| &curve.subtree));
        Self { curves, ancestors, chains: Vec::new(), budget }
    }

    /// The part of the budget that the worst chain uses on a line between two times, or more
    /// than 1 if a rotation turns too far.
    fn load(&mut self, from: f32, to: f32) -> f64 {
        self.chains.clear();
        let mut turn = 0.0_f64;
        for (levered, ancestor) in self.curves.iter().zip(&self.ancestors) {
            let above = ancestor.map_or(Cost::default(), |above| self.chains[above]);
            let line = levered.curve.line(from, to);
            self.chains.push(above + levered.cost(line.error));
            turn = turn.max(line.chord / MAX_CHORD);
        }
        let worst = self.chains.iter().map(|cost| cost.worst()).fold(0.0, f64::max);
        (worst / self.budget).max(turn * turn * turn)
    }

    /// Adds the times that are needed strictly between two neighbouring knots.
    ///
    /// It keeps a guess at how many equal pieces the remainder needs, tries the first of them, and
    /// corrects the guess by the load. So pieces are about as long as the budget allows.
    fn cut(&mut self, mut from: f32, end: f32, times: &mut Vec<f32>, limit: usize) -> Option<()> {
        let shortest = (f64::from(end) - f64::from(from)) / MAX_PIECES;
        let mut pieces = 1.0;
        while times.len() <= limit {
            let step = (f64::from(end) - f64::from(from)) / pieces;
            let to = (f64::from(from) + step) as f32;
            let finest = step <= shortest || to <= from.next_up();
            let to = if pieces == 1.0 { end } else { to.clamp(from.next_up(), end) + 0.0 };
            let load = self.load(from, to);
            let fits = load <= 1.0 || finest;
            if fits && to == end {
                return Some(());
            }
            // The error of a turn falls with the cube of the step, and that of a spline more
            // slowly. Aiming a little below the budget ends the search for either.
            let correction = libm::cbrt(load / 0.99).clamp(0.25, 4.0);
            if fits {
                times.push(to);
                from = to;
                pieces = ((pieces - 1.0) * correction.min(1.0)).ceil();
            } else {
                pieces = (pieces * correction).ceil();
            }
        }
        None
    }
}
