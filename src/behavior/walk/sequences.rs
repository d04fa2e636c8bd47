//! Sequences and selectors: the composites that tick their children in order.

use super::{Walk, opposite};
use crate::behavior::group::{Masks, Outcomes};
use crate::behavior::op::Sequence;
use crate::behavior::op::sequence_planes::{ACTED, MARKS, PLACED, STOPPED};
use crate::behavior::tree::Step;
use crate::behavior::{Columns, Status, UserNode};

/// The answer of agents who have gone past the last child.
#[inline]
pub(super) fn past_the_end(
    outcomes: Outcomes,
    go_on: Status,
    agents: Masks,
    acted: Masks,
) -> Outcomes {
    outcomes.and(go_on, agents & acted).and(Status::Skipped, agents & !acted)
}

impl<N: UserNode<C, X>, C: Columns, X> Walk<'_, N, C, X> {
    #[inline(always)]
    pub(super) fn reactive(&mut self, step: &Step, go_on: Status, agents: Masks) -> Outcomes {
        let stop = opposite(go_on);
        // Those whose running child is still ahead, and those that go on to the next child.
        let mut resuming = self.group.state.running(step) & agents;
        let (mut going, mut acted, mut outcomes) = (agents, Masks::NONE, Outcomes::NONE);
        for child in self.code.children(step) {
            if resuming.any() {
                let here = self.group.state.running(child) & resuming;
                let cut = resuming & !going;
                resuming &= !here;
                if cut.any() {
                    self.interrupt(child, cut);
                }
            } else if !going.any() {
                break;
            }
            if going.any() {
                let answers = self.tick(child, going);
                outcomes[Status::Running] |= answers[Status::Running];
                outcomes[stop] |= answers[stop];
                acted |= answers[go_on];
                going = answers[go_on] | answers[Status::Skipped];
            }
        }
        past_the_end(outcomes, go_on, going, acted)
    }

    /// Goes through the first `count` children.
    pub(super) fn sequence(
        &mut self,
        step: &Step,
        how: &Sequence,
        count: usize,
        agents: Masks,
    ) -> Outcomes {
        let (go_on, stop, fresh) = (how.go_on, opposite(how.go_on), self.fresh(step, agents));
        let mut outcomes = Outcomes::NONE;
        if !how.watches.is_empty() {
            outcomes[stop] = self.check_aborts(step, how, agents);
        }
        let entering = agents & !outcomes[stop];
        let mut resuming = *self.group.state.plane(step, PLACED) & entering;
        let mut acted = *self.group.state.plane(step, ACTED) & entering & !fresh;
        let (mut going, mut placed) = (entering & !resuming, Masks::NONE);
        for (position, child) in self.code.children(step).take(count).enumerate() {
            let mark = self.group.state.plane(step, MARKS + position);
            let here = *mark & resuming;
            (*mark, resuming, going) = (*mark & !here, resuming & !here, going | here);
            if !going.any() {
                if resuming.any() { continue } else { break }
            }
            if position > 0 {
                // A run that starts past the first child cannot skip them all.
                acted |= here & fresh;
            }
            let child_is_fresh = self.fresh(child, going);
            let answers = self.tick(child, going);
            if position < how.leading_conditions {
                self.group.state.plane(step, STOPPED).assign(going, answers[stop]);
            }
            let kept = if how.pace.keeps_place() { answers[stop] } else { Masks::NONE };
            let staying = answers[Status::Running] | kept;
            *self.group.state.plane(step, MARKS + position) |= staying;
            going = answers[go_on] | answers[Status::Skipped];
            if how.pace.yields() && position + 1 < count {
                let yielding = answers[go_on] & child_is_fresh;
                *self.group.state.plane(step, MARKS + position + 1) |= yielding;
                outcomes[Status::Running] |= yielding;
                (going, placed) = (going & !yielding, placed | yielding);
            }
            outcomes =
                outcomes.and(Status::Running, answers[Status::Running]).and(stop, answers[stop]);
            (acted, placed) = (acted | answers[go_on], placed | staying);
        }
        self.group.state.plane(step, PLACED).assign(entering, placed);
        self.group.state.plane(step, ACTED).assign(agents, acted & outcomes[Status::Running]);
        past_the_end(outcomes, go_on, going, acted)
    }

    pub(super) fn try_catch(&mut self, step: &Step, tried: &Sequence, agents: Masks) -> Outcomes {
        let last = step.children.len() - 1;
        let mut catching = *self.group.state.plane(step, STOPPED) & agents;
        let mut outcomes = self.sequence(step, tried, last, agents & !catching);
        catching |= outcomes[Status::Failure];
        let catch = self.code.child(step, last).expect("it has two children or more");
        let running = self.tick(catch, catching)[Status::Running];
        self.group.state.plane(step, STOPPED).assign(agents, running);
        outcomes[Status::Failure] = catching & !running;
        outcomes.and(Status::Running, running)
    }

    /// Gives the last child one tick, for those that were halted while trying.
    pub(super) fn catch_halt(&mut self, step: &Step, agents: Masks) {
        let catch =
            self.code.child(step, step.children.len() - 1).expect("it has two children or more");
        let trying = agents & !*self.group.state.plane(step, STOPPED);
        self.tick(catch, trying);
        self.halt(catch, trying);
    }
}
