//! Running state machines, on masks of 64 characters.

use super::compile::{Code, Machine, State, Transition};
use super::def::StateId;
use super::step::StateEvent;
use crate::Rows;
use crate::animation::{Character, Characters, LayerId, Player, Wrap};
use crate::blackboard::View;
use crate::expr::{Program, Workspace, run_test};
use crate::heap::flat;
use crate::math::Random;
use crate::rows::Bits;
use crate::simd::{BLOCK, Kernel, Lanes, masks};

/// The seconds in which a character fades to a state that a patch has changed.
pub(super) const PATCH_FADE: f32 = 0.2;

#[derive(Clone, Debug, Default)]
#[repr(align(128))] // No two threads write to one pair of cache lines.
pub(super) struct Worker {
    pub workspace: Workspace,
    /// Who is in each state of each machine: in the block in hand, and in the next.
    members: [Vec<u64>; 2],
    /// For the block in hand: who has each trigger set, who has used it, and for each condition who has been asked and who has passed.
    triggers: Vec<u64>,
    used: Vec<u64>,
    answers: Vec<[u64; 2]>,
    /// Each with its position here, which keeps a character's in order through an unstable sort.
    pub events: Vec<(usize, StateEvent)>,
}

impl Worker {
    pub fn heap_bytes(&self) -> usize {
        self.workspace.heap_bytes()
            + flat(&self.members[0])
            + flat(&self.members[1])
            + flat(&self.triggers)
            + flat(&self.used)
            + flat(&self.answers)
            + flat(&self.events)
    }
}

impl State {
    /// `part` is how much of the clip counts as played.
    pub(super) fn play(
        &self,
        character: &mut Character<'_>,
        layer: LayerId,
        (part, fade): (f32, f32),
        random: &mut Random,
    ) {
        let clip = match self.clips[..] {
            [] => return character.fade_out(layer, fade).unwrap_or(()),
            [only] => only,
            ref several => several[random.below(several.len())],
        };
        let phase = if self.speed < 0.0 { 1.0 - part } else { part };
        // Only a crowd that lacks the clip or the layer refuses.
        _ = character.fade_to_phase(
            layer,
            Player::new(clip, self.wrap).with_speed(self.speed),
            phase,
            fade,
        );
    }
}

/// A run of blocks, for one thread.
pub(super) struct Task<'a> {
    pub code: &'a Code,
    pub rows: &'a Rows,
    pub blocks: std::ops::Range<usize>,
    pub view: View<'a>,
    pub characters: Characters<'a>,
    pub worker: &'a mut Worker,
}

impl Kernel for Task<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        let code = self.code;
        self.worker.workspace.clear();
        self.worker.events.clear();
        self.worker.triggers.resize(code.triggers.len(), 0);
        self.worker.used.resize(code.triggers.len(), 0);
        self.worker.answers.resize(code.conditions.len(), [0; 2]);
        self.worker
            .members
            .iter_mut()
            .for_each(|it| it.resize(code.machines.iter().map(|it| it.states.len()).sum(), 0));
        for next in self.blocks.start..=self.blocks.end {
            self.worker.members.swap(0, 1);
            if next < self.blocks.end {
                self.find_members::<L>(next);
            }
            let Some(block) = next.checked_sub(1).filter(|it| self.blocks.contains(it)) else {
                continue;
            };
            let (alive, first_event) = (self.rows.alive_mask()[block], self.worker.events.len());
            if alive == 0 {
                continue;
            }
            self.exchange_parameters::<L>(block, alive);
            self.read_variables::<L>(block);
            let mut first_state = 0;
            for machine in &code.machines {
                self.run_machine::<L>(machine, first_state, block, alive);
                first_state += machine.states.len();
            }
            // Only now, so that every layer has seen them.
            for (used, &trigger) in
                self.worker.used.iter_mut().zip(&code.triggers).filter(|it| *it.0 != 0)
            {
                let (slot, used) = (self.view.slot(trigger), std::mem::take(used));
                masks::fill_any(self.view.block_mut(slot, block, used), used, false);
            }
            self.worker.events[first_event..].sort_unstable_by_key(|(position, it)| {
                (it.character.row(), it.layer.index(), *position)
            });
        }
    }
}

/// Gives a program's results for some of a block to `read`, with those who met no fault.
struct Evaluate<'a, 'v, F> {
    program: &'a Program,
    workspace: &'a mut Workspace,
    view: &'a mut View<'v>,
    agents: (usize, u64),
    read: F,
}

impl<F: FnOnce(&crate::expr::Machine<'_, '_, BLOCK>, u64) -> u64> Kernel for Evaluate<'_, '_, F> {
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self { program, workspace, view, agents: (block, agents), read } = self;
        let mut machine = workspace.machine::<BLOCK>(program.registers, view);
        let done = machine.run::<L>(program, block * BLOCK, agents);
        read(&machine, done)
    }
}

/// The rows of a block that are in a state.
#[inline(always)]
fn members<L: Lanes>(ids: &[u32; BLOCK], state: &State) -> u64 {
    let (ids, id, mut found) =
        (bytemuck::cast_ref::<_, [f32; BLOCK]>(ids), L::splat(f32::from_bits(state.id.0)), 0);
    for at in 0..BLOCK / L::WIDTH {
        found |= L::load(&ids[at * L::WIDTH..]).equal_bits(id) << (at * L::WIDTH);
    }
    found
}

impl Task<'_> {
    #[inline(always)]
    fn exchange_parameters<L: Lanes>(&mut self, block: usize, alive: u64) {
        let first = (block - self.blocks.start) * BLOCK;
        for &(parameter, variable) in &self.code.readings {
            let cells = self.view.block_mut::<f32>(self.view.slot(variable), block, alive);
            for agent in Bits(alive) {
                cells[agent] =
                    self.characters.at(first + agent).parameter(parameter).unwrap_or(0.0);
            }
        }
        for (parameter, program) in &self.code.parameters {
            let (mut values, workspace) = ([0.0; BLOCK], &mut self.worker.workspace);
            let read = |machine: &crate::expr::Machine<'_, '_, BLOCK>, done| {
                machine.store_reals(program, done, &mut values);
                done
            };
            let done = L::outline(Evaluate {
                program,
                workspace,
                view: &mut self.view,
                agents: (block, alive),
                read,
            });
            for agent in Bits(done) {
                // A value that is not finite leaves it as it was.
                _ = self
                    .characters
                    .at(first + agent)
                    .set_parameter(*parameter, values[agent] as f32);
            }
        }
    }

    /// It does so a block early, and asks for the memory of those whose exit time will be read.
    #[inline(always)]
    fn find_members<L: Lanes>(&mut self, block: usize) {
        let (alive, mut all) = (self.rows.alive_mask()[block], &mut self.worker.members[1][..]);
        for machine in self.code.machines.iter().filter(|_| alive != 0) {
            let (ids, own) = (
                self.view.block(self.view.slot(machine.state), block),
                all.split_off_mut(..machine.states.len()).expect("it has room"),
            );
            for (found, state) in own.iter_mut().zip(&machine.states) {
                *found = members::<L>(ids, state) & alive;
            }
            let timed = machine.timed.iter().fold(0, |timed, &state| timed | own[state]);
            self.characters.prefetch(machine.layer, (block - self.blocks.start) * BLOCK, timed);
        }
    }

    /// Reads the triggers, and answers for everyone those conditions that cost less than asking who needs them.
    #[inline(always)]
    fn read_variables<L: Lanes>(&mut self, block: usize) {
        for (set, &trigger) in self.worker.triggers.iter_mut().zip(&self.code.triggers) {
            *set = masks::pack(self.view.block(self.view.slot(trigger), block));
        }
        for (answer, program) in self.worker.answers.iter_mut().zip(&self.code.conditions) {
            *answer = [0; 2];
            let is_set = |test: &&crate::expr::Test| {
                test.variables().into_iter().all(|it| !self.view.slot(it).can_be_unset())
            };
            if let Some(test) = program.as_test().filter(is_set) {
                *answer = [!0; 2];
                run_test::<L>(test, &self.view, block, &mut answer[1..]);
            }
        }
    }

    /// `first_state` counts the states of the machines before it.
    #[inline(always)]
    fn run_machine<L: Lanes>(
        &mut self,
        machine: &Machine,
        first_state: usize,
        block: usize,
        alive: u64,
    ) {
        let (first, own) =
            ((block - self.blocks.start) * BLOCK, first_state..first_state + machine.states.len());
        let strangers = self.worker.members[0][own].iter().fold(alive, |rest, it| rest & !it);
        if strangers != 0 {
            self.start(machine, block, strangers);
            self.worker.members[0][first_state] |= strangers;
        }

        // An empty layer has played all that it has, and one that has gone round all of its lap.
        let (mut parts, mut lapped) = ([1.0; BLOCK], 0);
        let timed = machine
            .timed
            .iter()
            .fold(0, |timed, state| timed | self.worker.members[0][first_state + state]);
        let looping = self.characters.played(machine.layer, first, timed, &mut parts);
        if looping != 0 {
            let before = self.view.block_mut::<f32>(self.view.slot(machine.phase), block, looping);
            lapped = looping & masks::below::<L>(&parts, &*before, false);
            Bits(looping).for_each(|agent| before[agent] = parts[agent]);
        }

        let mut waiting = alive;
        for transition in &machine.transitions {
            let Worker { members: [members, _], triggers, answers, .. } = &*self.worker;
            let sources = match transition {
                Transition { from: Some(from), .. } => members[first_state + from],
                Transition { trigger: None, to, .. } => !members[first_state + to],
                _ => !0,
            };
            let [asked, passed] = transition.condition.map_or([!0; 2], |it| answers[it]);
            let mut agents = waiting
                & sources
                & transition.trigger.map_or(!0, |it| triggers[it])
                & (passed | !asked);
            if let Some(exit) = transition.exit_time {
                agents &= lapped | masks::below::<L>(exit, &parts, true);
            }
            if let Some(condition) = transition.condition.filter(|_| agents & !asked != 0) {
                agents &= self.evaluate::<L>(condition, block, agents & !asked);
            }
            if agents != 0 {
                waiting &= !self.take(machine, transition, block, agents);
            }
        }
    }

    /// Returns those for whom a condition holds, among `agents` and any who were asked before.
    #[inline(always)]
    fn evaluate<L: Lanes>(&mut self, condition: usize, block: usize, agents: u64) -> u64 {
        let (Worker { answers, workspace, .. }, program) =
            (&mut *self.worker, &self.code.conditions[condition]);
        let read =
            |machine: &crate::expr::Machine<'_, '_, BLOCK>, done| done & machine.truths(program);
        let [asked, passed] = &mut answers[condition];
        *passed |= L::outline(Evaluate {
            program,
            workspace,
            view: &mut self.view,
            agents: (block, agents),
            read,
        });
        *asked |= agents;
        *passed
    }

    /// Puts the newborn, and those whose state a patch has removed, in the first. What a newborn plays already goes on.
    #[inline(never)]
    fn start(&mut self, machine: &Machine, block: usize, agents: u64) {
        let (state, layer) = (&machine.states[0], machine.layer);
        for agent in Bits(agents) {
            let (row, first) = (block * BLOCK + agent, self.blocks.start * BLOCK);
            let is_new = self.view.block::<u32>(self.view.slot(machine.state), block)[agent] == 0;
            let (mut character, random) = (self.characters.at(row - first), self.view.random(row));
            if !is_new {
                state.play(&mut character, layer, (0.0, PATCH_FADE), random);
            } else if !state.clips.is_empty() && character.played(layer).is_none() {
                // A crowd does not move in step.
                let part = if state.wrap == Wrap::Clamp { 0.0 } else { random.real(0.0, 1.0) };
                state.play(&mut character, layer, (part, 0.0), random);
            }
            self.enter(machine, 0, (block, agent), 0.0);
        }
    }

    /// Has those of `agents` take a transition whom their layer's fade lets, and returns them.
    #[inline(never)]
    fn take(
        &mut self,
        machine: &Machine,
        transition: &Transition,
        block: usize,
        mut agents: u64,
    ) -> u64 {
        let (layer, first) = (machine.layer, (block - self.blocks.start) * BLOCK);
        self.characters.prefetch(layer, first, agents);
        if !transition.interrupts {
            agents &= !self.characters.fading(layer, first, agents);
        }
        for agent in Bits(agents) {
            let (row, mut character) = (block * BLOCK + agent, self.characters.at(first + agent));
            let part =
                transition.keeps_phase.then(|| character.played(layer)).flatten().unwrap_or(0.0);
            machine.states[transition.to].play(
                &mut character,
                layer,
                (part, transition.fade),
                self.view.random(row),
            );
            // As the new player has it, so that rounding does not pass for a lap.
            let part =
                if transition.keeps_phase { character.played(layer).unwrap_or(0.0) } else { 0.0 };
            let left = StateId(self.view.block::<u32>(self.view.slot(machine.state), block)[agent]);
            self.report(row, layer, left, false);
            self.enter(machine, transition.to, (block, agent), part);
        }
        transition.trigger.into_iter().for_each(|trigger| self.worker.used[trigger] |= agents);
        agents
    }

    fn enter(
        &mut self,
        machine: &Machine,
        state: usize,
        (block, agent): (usize, usize),
        part: f32,
    ) {
        let id = machine.states[state].id;
        self.view.block_mut(self.view.slot(machine.state), block, 1 << agent)[agent] = id.0;
        self.view.block_mut(self.view.slot(machine.phase), block, 1 << agent)[agent] = part;
        self.report(block * BLOCK + agent, machine.layer, id, true);
    }

    fn report(&mut self, row: usize, layer: LayerId, state: StateId, entered: bool) {
        let position = self.worker.events.len();
        let event = |character| (position, StateEvent { character, layer, state, entered });
        self.worker.events.extend(self.rows.handle(row).map(event));
    }
}
