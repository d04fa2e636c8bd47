//! The oracle's decorators.

use phalanx::behavior::Status::{self, Failure, Running, Skipped, Success};
use phalanx::blackboard::{Text, Value};
use phalanx::expr::FaultKind;

use super::{Claim, Faulted, Place, Run};

impl Run<'_> {
    pub(super) fn decorator(
        &mut self,
        node: usize,
        child: usize,
        fresh: bool,
    ) -> Result<Status, Faulted> {
        let (plan, idle) = (self.plan(node), !self.is_running(child));
        Ok(match &*plan.id {
            "Inverter"
            | "ForceSuccess"
            | "ForceFailure"
            | "KeepRunningUntilFailure"
            | "SubTree" => match (&*plan.id, self.tick(child)) {
                ("Inverter" | "ForceFailure", Success) => Failure,
                ("Inverter" | "ForceSuccess", Failure) => Success,
                ("KeepRunningUntilFailure", Success | Skipped) => Running,
                (_, status) => status,
            },
            "Repeat" | "RetryUntilSuccessful" | "RepeatUntilSuccess" => {
                let status = self.repeat(node, child);
                if !matches!(status, Ok(Running | Skipped)) {
                    self.halt(child);
                    self.clear(node);
                }
                status?
            }
            "RunOnce" => match self.memory(node).results[..] {
                [Some(_)] if plan.text("then_skip") == Some("true") => Skipped,
                [Some(status)] => status,
                _ => {
                    let status = self.tick(child);
                    self.memory(node).results =
                        vec![matches!(status, Success | Failure).then_some(status)];
                    status
                }
            },
            "Precondition" if idle && self.holds(node, "if")? == Some(false) => {
                self.status(node, "else")
            }
            "SkipUnlessUpdated" if idle && !self.was_updated(node) => Skipped,
            "WaitValueUpdate" if idle && !self.was_updated(node) => Running,
            "Chance" if fresh && !self.is_lucky(node)? => Failure,
            "Precondition" | "SkipUnlessUpdated" | "WaitValueUpdate" | "Chance" => self.tick(child),
            "Timeout" => {
                if fresh {
                    let length = self.time(node, "msec")?;
                    self.start_timer(node, if length == 0 { u64::MAX / 2 } else { length });
                }
                if self.is_waiting(node, fresh) {
                    return Ok(self.tick(child));
                }
                self.halt(child);
                Failure
            }
            "Delay" => {
                if fresh {
                    let length = self.time(node, "delay_msec")?;
                    self.start_timer(node, length);
                }
                if self.is_waiting(node, fresh) { Running } else { self.tick(child) }
            }
            "Cooldown" if self.is_waiting(node, false) => Failure,
            "Cooldown" => {
                let status = self.tick(child);
                if let Success | Failure = status {
                    let length = self.time(node, "seconds")?;
                    self.start_timer(node, length);
                }
                status
            }
            "Claim" => self.claim(node, child, fresh)?,
            id if id.starts_with("Loop") => {
                let status = self.each_item(node, child);
                if !matches!(status, Ok(Running)) {
                    self.clear(node);
                }
                status?
            }
            id if id.starts_with("BlackboardCheck") => {
                if self.equal(node, "value_A", "value_B") {
                    return Ok(self.tick(child));
                }
                self.halt(child);
                self.status(node, "return_on_mismatch")
            }
            other => panic!("the oracle has no decorator `{other}`"),
        })
    }

    fn status(&self, node: usize, port: &str) -> Status {
        match self.plan(node).text(port).unwrap() {
            "SUCCESS" => Success,
            "FAILURE" => Failure,
            "RUNNING" => Running,
            _ => Skipped,
        }
    }

    fn repeat(&mut self, node: usize, child: usize) -> Result<Status, Faulted> {
        let (counted, port) = match &*self.plan(node).id {
            "Repeat" => (Success, "num_cycles"),
            _ => (Failure, "num_attempts"),
        };
        let read = |run: &mut Self| {
            Ok(run.eval(node, port)?.map_or(-1, |limit| limit.as_integer().unwrap()))
        };
        let (mut limit, mut yielding) = (read(self)?, false);
        while limit == -1 || self.memory(node).count < limit {
            if yielding {
                return Ok(Running);
            }
            yielding = !self.is_running(child);
            let status = self.tick(child);
            if status != counted {
                return Ok(status);
            }
            self.memory(node).count += 1;
            if counted == Failure {
                limit = read(self)?;
            }
        }
        Ok(counted)
    }

    fn each_item(&mut self, node: usize, child: usize) -> Result<Status, Faulted> {
        if !self.is_running(child) {
            let Some(Value::Text(queue)) = self.operand(node, "queue") else {
                panic!("it is always set")
            };
            let items = &mut self.memory(node).items;
            let items = items.get_or_insert_with(|| queue.rsplit(';').map(str::to_owned).collect());
            let Some(item) = items.pop() else { return Ok(self.status(node, "if_empty")) };
            let value = match (&*self.plan(node).id, item.parse()) {
                ("LoopString", _) => Value::Text(Text::new(&item).unwrap()),
                (_, Ok(number)) => Value::Integer(number),
                _ => return Err(self.fault(node, FaultKind::NotANumber)),
            };
            self.store(node, "value", value);
        }
        Ok(if self.tick(child) == Failure { Failure } else { Running })
    }

    fn claim(&mut self, node: usize, child: usize, fresh: bool) -> Result<Status, Faulted> {
        if fresh {
            let before =
                (std::mem::take(&mut self.memory(node).claim), self.memory(node).place.take());
            let key = self.number(node, "per")? as i64;
            let same_key = std::mem::replace(&mut self.memory(node).key, key) == key;
            self.memory(node).count = self.number(node, "limit")? as i64;
            if same_key {
                let memory = self.memory(node);
                (memory.claim, memory.place) = before;
            }
        }
        if self.memory(node).claim != Claim::Holding {
            const LONGEST_ABSENCE: u64 = 5_000_000_000;
            let (now, place) = (self.now, &mut self.memory(node).place);
            let new = Place { since: now, last_visit: now, kept_until: now };
            let old = place.filter(|old| now - old.last_visit <= LONGEST_ABSENCE).unwrap_or(new);
            let kept_until =
                old.kept_until.max(now + LONGEST_ABSENCE.min(2 * (now - old.last_visit)));
            *place = Some(Place { since: old.since, last_visit: now, kept_until });
        }
        let (claim, status) = match self.memory(node).claim {
            Claim::None | Claim::Asking => (Claim::Asking, Running),
            Claim::Refused => {
                self.reach("refused claim");
                (Claim::Refused, Failure)
            }
            Claim::Holding => match self.tick(child) {
                Running => (Claim::Holding, Running),
                status => (Claim::None, status),
            },
        };
        self.memory(node).claim = claim;
        Ok(status)
    }

    pub(super) fn was_updated(&mut self, node: usize) -> bool {
        let (variable, agent) = (self.plan(node).variables["entry"], self.agent.handle);
        self.board.is_set(variable, agent).unwrap()
            && self
                .board
                .written_since(variable, agent, &mut self.agent.memories[node].seen)
                .unwrap()
    }

    pub(super) fn is_lucky(&mut self, node: usize) -> Result<bool, Faulted> {
        let probability = self.number(node, "probability")?;
        Ok(self.fraction() < probability)
    }

    /// In nanoseconds.
    pub(super) fn time(&mut self, node: usize, port: &str) -> Result<u64, Faulted> {
        Ok((self.number(node, port)? * if port.ends_with("msec") { 1e6 } else { 1e9 }).round()
            as u64)
    }

    pub(super) fn start_timer(&mut self, node: usize, length: u64) {
        self.memory(node).deadline = Some(self.agent.clock + length);
    }

    pub(super) fn is_waiting(&mut self, node: usize, fresh: bool) -> bool {
        let due = self.agent.clock + if fresh { 0 } else { self.step.as_nanos() as u64 / 1024 };
        let deadline = &mut self.memory(node).deadline;
        *deadline = deadline.filter(|&deadline| deadline > due);
        deadline.is_some()
    }
}
