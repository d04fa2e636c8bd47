//! The oracle's composites.

use phalanx::behavior::Status::{self, Failure, Running, Skipped, Success};

use super::{Faulted, Run};

impl Run<'_> {
    pub(super) fn composite(&mut self, node: usize, fresh: bool) -> Result<Status, Faulted> {
        let plan = self.plan(node);
        let children = &plan.children;
        Ok(match &*plan.id {
            _ if self.has_memory(node) => self.sequence(node, children.len(), fresh),
            "ReactiveSequence" | "ReactiveFallback" => self.reactive(node),
            "Parallel" | "ParallelAll" => {
                self.memory(node).results.resize(children.len(), None);
                let status = if plan.id == "Parallel" {
                    self.parallel(node)
                } else {
                    self.parallel_all(node)
                };
                if !matches!(status, Ok(Running)) {
                    self.halt_children(node);
                    self.clear(node);
                }
                status?
            }
            "IfThenElse" => {
                let branch = match self.memory(node).chosen {
                    Some(branch) => branch,
                    None => match self.tick(children[0]) {
                        Success => 1,
                        Failure => 2,
                        other => return Ok(other),
                    },
                };
                let status = children.get(branch).map_or(Failure, |&child| self.tick(child));
                self.memory(node).chosen = (status == Running).then_some(branch);
                status
            }
            "WhileDoElse" => {
                let (branch, otherwise) = match self.tick(children[0]) {
                    Running => return Ok(Running),
                    Success => (children.get(1), Failure),
                    Failure => (children.get(2), Failure),
                    _ => (None, Skipped),
                };
                self.halt_all_but(node, branch.copied());
                branch.map_or(otherwise, |&child| self.tick(child))
            }
            "TryCatch" => {
                if !self.memory(node).catching {
                    match self.sequence(node, children.len() - 1, fresh) {
                        Failure => {}
                        other => return Ok(other),
                    }
                }
                let catching = self.tick(children[children.len() - 1]) == Running;
                self.memory(node).catching = catching;
                if catching { Running } else { Failure }
            }
            "RoundRobin" => {
                for turn in 0..children.len() {
                    let chosen = &mut self.memory(node).chosen;
                    if fresh || turn > 0 {
                        *chosen = Some(chosen.map_or(0, |last| (last + 1) % children.len()));
                    }
                    let child = children[chosen.unwrap()];
                    match self.tick(child) {
                        Skipped => {}
                        other => return Ok(other),
                    }
                }
                Skipped
            }
            "RandomSelector" | "RandomSequence" | "UtilitySelector" => self.ranked(node, fresh)?,
            id if id.starts_with("Switch") => {
                let child = self.case(node);
                self.halt_all_but(node, Some(child));
                self.tick(child)
            }
            other => panic!("the oracle has no composite `{other}`"),
        })
    }

    /// The status that sends a node on to its next child, and the one that ends it.
    fn direction(&self, node: usize) -> (Status, Status) {
        let id = &self.plan(node).id;
        if id.ends_with("Fallback") || id.ends_with("Selector") {
            (Failure, Success)
        } else {
            (Success, Failure)
        }
    }

    fn has_memory(&self, node: usize) -> bool {
        let id = self.plan(node).id.trim_start_matches("Async");
        id.starts_with("Sequence") || id == "Fallback"
    }

    fn reactive(&mut self, node: usize) -> Status {
        let (go_on, mut result) = (self.direction(node).0, Skipped);
        for &child in &self.plan(node).children {
            match self.tick(child) {
                Skipped => {}
                status if status == go_on => result = go_on,
                status => {
                    self.halt_all_but(node, Some(child));
                    return status;
                }
            }
        }
        result
    }

    fn sequence(&mut self, node: usize, count: usize, fresh: bool) -> Status {
        let (plan, (go_on, stop)) = (self.plan(node), self.direction(node));
        let keeps_place = matches!(&*plan.id, "SequenceWithMemory" | "SequenceStar");
        let yields = keeps_place || plan.id.starts_with("Async");
        let mut stopped = self.check_aborts(node);
        if fresh {
            self.memory(node).acted = self.memory(node).cursor > 0;
        }
        while !stopped && self.memory(node).cursor < count {
            let position = self.memory(node).cursor;
            let child_is_fresh = !self.is_running(plan.children[position]);
            let status = self.tick(plan.children[position]);
            if position < self.leading_conditions(node).len() {
                self.memory(node).barred = status == stop;
            }
            if status == Running {
                return Running;
            }
            stopped = status == stop;
            self.memory(node).acted |= status == go_on;
            self.memory(node).cursor += usize::from(!stopped);
            if yields && status == go_on && child_is_fresh && position + 1 < count {
                return Running;
            }
        }
        let memory = self.memory(node);
        if !(stopped && keeps_place) {
            memory.cursor = 0;
        }
        match (stopped, memory.acted) {
            (true, _) => stop,
            (false, true) => go_on,
            (false, false) => Skipped,
        }
    }

    fn is_condition(&self, node: usize) -> bool {
        let plan = self.plan(node);
        match plan.id.trim_start_matches("Reactive") {
            "Ask" | "ScriptCondition" => true,
            "Inverter" | "Sequence" | "Fallback" | "SubTree" => {
                plan.children.iter().all(|&child| self.is_condition(child))
            }
            _ => false,
        }
    }

    /// Those that its `lower` abort watches.
    fn leading_conditions(&self, node: usize) -> Vec<usize> {
        let plan = self.plan(node);
        let lower = matches!(plan.text("_abort"), Some("lower" | "both"));
        plan.children
            .iter()
            .copied()
            .take_while(|&child| lower && self.is_condition(child))
            .collect()
    }

    /// Moves the cursor back to a child that aborts, and returns whether that ends the node.
    fn check_aborts(&mut self, node: usize) -> bool {
        let (plan, (go_on, stop)) = (self.plan(node), self.direction(node));
        for position in 0..self.memory(node).cursor {
            let child = plan.children[position];
            let own =
                matches!(plan.text("_abort"), Some("self" | "both")) && self.is_condition(child);
            if if own { self.tick(child) == stop } else { self.aborts_lower(child, &[go_on], true) }
            {
                self.reach(if own { "self abort" } else { "lower abort" });
                self.halt_children(node);
                self.memory(node).cursor = position;
                self.memory(node).barred |= own && position < self.leading_conditions(node).len();
                return own;
            }
        }
        false
    }

    /// `passing` are the answers that send on the sequences and selectors above it.
    fn aborts_lower(&mut self, node: usize, passing: &[Status], reached: bool) -> bool {
        if !self.has_lower_abort(node) {
            return false;
        }
        let (plan, (go_on, stop)) = (self.plan(node), self.direction(node));
        let mut reached = reached && self.could_run(node);
        let conditions = if self.has_memory(node) { self.leading_conditions(node) } else { vec![] };
        if !conditions.is_empty() {
            let barred = match reached {
                true => conditions.iter().any(|&condition| self.tick(condition) == stop),
                false => passing.contains(&stop),
            };
            let changed = std::mem::replace(&mut self.memory(node).barred, barred) != barred;
            if changed && barred != passing.contains(&stop) {
                return true;
            }
        }
        let in_order =
            self.has_memory(node) || plan.id.starts_with("Reactive") || plan.id == "TryCatch";
        let passing = [passing, &[go_on][..usize::from(in_order)]].concat();
        for (position, &child) in plan.children.iter().enumerate() {
            let chosen = match &*plan.id {
                "IfThenElse" | "WhileDoElse" if position > 0 => {
                    self.agent.statuses[plan.children[0]] == Some((position == 1).into())
                }
                id if id.starts_with("Switch") => self.case(node) == child,
                _ => true,
            };
            if position >= conditions.len() && self.aborts_lower(child, &passing, reached && chosen)
            {
                return true;
            }
            reached &= !in_order || self.agent.statuses[child] != Some(stop);
        }
        false
    }

    fn has_lower_abort(&self, node: usize) -> bool {
        let plan = self.plan(node);
        self.has_memory(node) && !self.leading_conditions(node).is_empty()
            || plan.id != "Inverter" && plan.children.iter().any(|&it| self.has_lower_abort(it))
    }

    fn could_run(&mut self, node: usize) -> bool {
        let guards =
            [("_failureIf", false), ("_successIf", false), ("_skipIf", false), ("_while", true)];
        let mut is =
            |port, wanted: bool| self.holds(node, port).is_ok_and(|it| it != Some(!wanted));
        if !guards.into_iter().all(|(guard, wanted)| is(guard, wanted)) {
            return false;
        }
        let memory = self.memory(node).clone();
        let could = match &*self.plan(node).id {
            "Precondition" => matches!(self.holds(node, "if"), Ok(Some(true))),
            "RunOnce" => !matches!(memory.results[..], [Some(_)]),
            "Cooldown" => !self.is_waiting(node, false),
            "SkipUnlessUpdated" | "WaitValueUpdate" => self.was_updated(node),
            id if id.starts_with("BlackboardCheck") => self.equal(node, "value_A", "value_B"),
            _ => true,
        };
        *self.memory(node) = memory;
        could
    }

    /// The child that a switch chooses.
    fn case(&self, node: usize) -> usize {
        let children = &self.plan(node).children;
        let case =
            (1..children.len()).find(|case| self.equal(node, "variable", &format!("case_{case}")));
        children[case.unwrap_or(children.len()) - 1]
    }

    /// Ticks a child of a parallel node, unless it has finished.
    fn tick_unfinished(&mut self, node: usize, position: usize) -> Option<Status> {
        let unfinished = self.memory(node).results[position].is_none();
        let status = unfinished.then(|| self.tick(self.plan(node).children[position]));
        if let Some(Success | Failure) = status {
            self.memory(node).results[position] = status;
        }
        status
    }

    fn finished(&mut self, node: usize, status: Status) -> i64 {
        self.memory(node).results.iter().filter(|&&result| result == Some(status)).count() as i64
    }

    fn threshold(&self, node: usize, count: f64) -> i64 {
        let (count, children) = (count as i64, self.plan(node).children.len() as i64);
        if count < 0 { (children + count + 1).max(0) } else { count }
    }

    fn parallel(&mut self, node: usize) -> Result<Status, Faulted> {
        let counts = [self.number(node, "success_count")?, self.number(node, "failure_count")?];
        let [needed, fatal] = counts.map(|count| self.threshold(node, count));
        let (children, mut skips) = (self.plan(node).children.len() as i64, 0);
        for position in 0..children as usize {
            skips += i64::from(self.tick_unfinished(node, position) == Some(Skipped));
            let failures = self.finished(node, Failure);
            if skips == children {
                return Ok(Skipped);
            } else if self.finished(node, Success) + if counts[0] < 0.0 { skips } else { 0 }
                >= needed
            {
                return Ok(Success);
            } else if failures == fatal || children - failures < needed {
                return Ok(Failure);
            }
        }
        Ok(Running)
    }

    fn parallel_all(&mut self, node: usize) -> Result<Status, Faulted> {
        let limit = self.number(node, "max_failures")?;
        let positions = 0..self.plan(node).children.len();
        let answers: Vec<_> =
            positions.map(|position| self.tick_unfinished(node, position)).collect();
        Ok(if answers.iter().all(|&answer| answer == Some(Skipped)) {
            Skipped
        } else if answers.contains(&Some(Running)) {
            Running
        } else {
            (self.finished(node, Failure) < self.threshold(node, limit).max(1)).into()
        })
    }

    fn ranked(&mut self, node: usize, fresh: bool) -> Result<Status, Faulted> {
        let (plan, go_on) = (self.plan(node), self.direction(node).0);
        if fresh || plan.text("reactive") == Some("true") {
            self.clear(node);
            let mut ranks = Vec::new();
            for &child in &plan.children {
                let utility = plan.id == "UtilitySelector";
                let score = self.number(child, if utility { "_score" } else { "_weight" });
                // The fault is the parent's.
                let score = score.inspect_err(|_| self.history.last_mut().unwrap().0 = node)?;
                if utility {
                    ranks.push((score, child));
                } else if score > 0.0 {
                    ranks.push((libm::log(1.0 - self.fraction()) / score, child));
                }
            }
            if ranks.is_empty() {
                return Ok(go_on);
            }
            ranks.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap());
            self.memory(node).order = ranks.into_iter().rev().map(|(_, child)| child).collect();
        }
        while let Some(&child) = self.memory(node).order.last() {
            let status = self.tick(child);
            if status != go_on && status != Skipped {
                self.halt_all_but(node, Some(child));
                return Ok(status);
            }
            self.memory(node).acted |= status == go_on;
            self.memory(node).order.pop();
        }
        self.halt_children(node);
        Ok(if self.memory(node).acted { go_on } else { Skipped })
    }
}
