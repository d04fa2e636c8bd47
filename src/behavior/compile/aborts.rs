//! Sequences and fallbacks with memory, and what their conditional aborts watch.

use super::lowering::Lowering;
use crate::behavior::Status;
use crate::behavior::op::{Pace, Sequence, Watch};

impl Lowering<'_> {
    /// Whether a site has the `self` abort, and the `lower` one.
    fn aborts(&self, site: usize) -> Option<(bool, bool)> {
        match self.expansion.sites[site]
            .node
            .attribute("_abort")
            .unwrap_or_default()
            .trim()
            .to_lowercase()
            .as_str()
        {
            "" | "none" => Some((false, false)),
            "self" => Some((true, false)),
            "lower" => Some((false, true)),
            "both" => Some((true, true)),
            _ => None,
        }
    }

    /// How many conditions a site's `lower` abort watches.
    fn leading_conditions(&self, site: usize) -> usize {
        let lower = self.aborts(site).is_some_and(|(_, lower)| lower);
        self.expansion.sites[site]
            .children
            .iter()
            .take_while(|&&child| lower && self.is_condition[child as usize])
            .count()
    }

    /// Fills `aborts_lower`. Below an `Inverter` an abort would mean its opposite, so it ends there.
    pub(super) fn find_lower_aborts(&mut self) {
        self.aborts_lower = vec![false; self.expansion.sites.len()];
        for (index, site) in self.expansion.sites.iter().enumerate().rev() {
            let id = site.node.id();
            let is_below = site.children.iter().any(|&child| self.aborts_lower[child as usize]);
            self.aborts_lower[index] = is_below && id != "Inverter"
                || Self::has_memory(id) && self.leading_conditions(index) > 0;
        }
    }

    pub(super) fn has_memory(id: &str) -> bool {
        matches!(
            id,
            "Sequence"
                | "Fallback"
                | "AsyncSequence"
                | "AsyncFallback"
                | "SequenceWithMemory"
                | "SequenceStar"
        )
    }

    pub(super) fn sequence(&mut self, go_on: Status, pace: Pace) -> Sequence {
        let (own, lower) = self.aborts(self.site).unwrap_or_else(|| {
            self.error("`_abort` takes self, lower, both or none");
            (false, false)
        });
        let leading_conditions = self.leading_conditions(self.site);
        if lower && leading_conditions == 0 {
            self.warn("its `lower` abort does nothing, since its first child is no condition");
        }
        let watches = self.children().iter().enumerate().filter_map(|(position, &child)| {
            let condition = (own && self.is_condition[child as usize]).then_some(Watch::Condition);
            let lower = self.aborts_lower[child as usize].then_some(Watch::Lower);
            Some((position, condition.or(lower)?))
        });
        Sequence { go_on, pace, leading_conditions, watches: watches.collect() }
    }
}
