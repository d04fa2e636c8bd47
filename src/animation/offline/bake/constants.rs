//! Finds the channels that hardly move.
//!
//! Exporters key every property of every joint, and most of those tracks are rounding noise around
//! the rest value. A player is fast because it never reads them.

use super::sensitivity::{Cost, Levered, enclosing};
use super::value::Value;
use crate::animation::assets::clip_def::Property;
use crate::simd::Quad;

/// The part of the tolerance that holding one curve still may use.
const PER_CURVE: f64 = 0.1;
/// The part that all held curves from a root to a leaf may use together.
const PER_CHAIN: f64 = 0.5;

/// A channel that needs keys: `base` plus its curves.
pub(super) struct Moving<'a> {
    pub channel: u32,
    /// The lanes that no curve moves.
    pub base: Value,
    /// One, or up to four where the morph weights of several joints share the channel.
    pub curves: Vec<&'a Levered<'a>>,
}

impl<'a> Moving<'a> {
    /// A curve that stands for all of them in what an error is and does.
    pub fn lever(&self) -> &'a Levered<'a> {
        self.curves[0]
    }

    pub fn turns(&self) -> bool {
        self.lever().curve.property == Property::Rotation
    }
}

#[derive(Default)]
pub(super) struct Sorted<'a> {
    /// By ascending channel, without those that are at rest.
    pub constants: Vec<(u32, Quad)>,
    /// In the order of the curves.
    pub moving: Vec<Moving<'a>>,
    /// The part of the tolerance that is used up.
    pub spent: f64,
}

/// `curves` are in depth-first order, and those of one channel are neighbours.
pub(super) fn sort_out<'a>(curves: &'a [Levered<'a>]) -> Sorted<'a> {
    let mut sorted = Sorted::default();
    let ancestors = enclosing(curves.iter().map(|curve| &curve.subtree));
    // For each curve so far, the cost of its chain down to and with it.
    let mut chains: Vec<Cost> = Vec::with_capacity(curves.len());
    for group in curves.chunk_by(|a, b| a.curve.channel == b.curve.channel) {
        let (channel, rest) = (group[0].curve.channel, group[0].curve.channel_rest);
        let mut parts = Moving { channel, base: rest, curves: Vec::new() };
        for levered in group {
            let above = ancestors[chains.len()].map_or(Cost::default(), |above| chains[above]);
            let held = hold(levered, above);
            let (value, cost) = held.unwrap_or_default();
            parts.base = parts.base - levered.curve.rest + value;
            parts.curves.extend(held.is_none().then_some(levered));
            chains.push(above + cost);
        }
        if !parts.curves.is_empty() {
            sorted.moving.push(parts);
        } else if parts.base != rest {
            sorted.constants.push((channel, parts.base.to_quad()));
        }
    }
    sorted.constants.sort_by_key(|&(channel, _)| channel);
    sorted.constants.shrink_to_fit();
    sorted.spent = chains.iter().map(|cost| cost.worst()).fold(0.0, f64::max);
    sorted
}

/// A value that can stand for a whole curve, the rest value if possible, and what that costs.
fn hold(levered: &Levered<'_>, above: Cost) -> Option<(Value, Cost)> {
    let curve = &levered.curve;
    let affordable = |value: Value| {
        let cost = levered.cost(curve.error_of_holding(value));
        (cost.worst() <= PER_CURVE && (above + cost).worst() <= PER_CHAIN).then_some((value, cost))
    };
    // A curve that does not move at all is a constant at any tolerance.
    let still = curve.hull().iter().all(|&point| point == curve.hull()[0]);
    affordable(curve.rest).or_else(|| match curve.middle() {
        middle if still => Some((middle, Cost::default())),
        middle => affordable(middle),
    })
}
