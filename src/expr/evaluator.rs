//! Running programs for one agent or for many.

use super::machine::{Workspace, split_origin};
use super::{Fault, Program};
use crate::blackboard::{Blackboard, Field, Frozen, Others, Type, Value, View};
use crate::simd::{BLOCK, Kernel, Lanes, Portable, StandardFloats};
use crate::{Executor, Handle, LengthError, StaleHandle};

/// A program was not run, or one agent's run of it stopped.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum EvalError {
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error(transparent)]
    Stale(#[from] StaleHandle),
    #[error(transparent)]
    Length(#[from] LengthError),
    #[error("the program was compiled for a blackboard with other variables")]
    ForeignProgram,
    #[error("the program gives a {ty}, where a number is needed")]
    #[non_exhaustive]
    NotANumber { ty: Type },
}

/// Working memory for running any [`Program`]s. Once it has grown, only making strings allocates.
///
/// The calls for many agents take `agents`, a mask like [`Rows::alive_mask`](crate::Rows::alive_mask),
/// or `None` for all who are alive. One agent's fault does not fail such a call: see
/// [`Evaluator::faults`]. Writes to shared variables are applied before a call returns. A queued
/// `+=` or the like whose result does not fit is a fault too, but comes too late to stop the script
/// or to take back the agent's entry in `truths` or `reals`.
#[derive(Clone, Debug, Default)]
pub struct Evaluator {
    /// One for each task.
    workspaces: Vec<Workspace>,
    faults: Vec<Fault>,
    fields: Vec<Field>,
    frozen: Frozen,
}

impl Evaluator {
    /// One with no memory yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs a program for one agent, and returns its value.
    ///
    /// # Errors
    /// The program is of another blackboard, the agent is not alive, or the script faults.
    pub fn eval(
        &mut self,
        program: &Program,
        board: &mut Blackboard,
        agent: Handle,
    ) -> Result<Value, EvalError> {
        let _floats = StandardFloats::enter();
        self.begin(program, board, 1)?;
        let row = board.rows().row(agent)?;
        let (_, mut view) = board.view();
        let mut machine = self.workspaces[0].machine::<1>(program.registers, &mut view);
        machine.run::<Portable>(program, row, 1);
        let value = machine.value(program, 0);
        self.finish(board, 1);
        self.faults.first().map_or(Ok(value), |&fault| Err(fault.into()))
    }

    /// Runs a program for its assignments.
    ///
    /// # Errors
    /// The program is of another blackboard, or the mask is too short. [Faults](Evaluator::faults) are no errors.
    pub fn run(
        &mut self,
        program: &Program,
        board: &mut Blackboard,
        agents: Option<&[u64]>,
        executor: &Executor,
    ) -> Result<(), EvalError> {
        self.batch(program, board, agents, Output::Nothing, executor)
    }

    /// Writes a mask of the agents for whom a program is true. Those that fault are not in it.
    ///
    /// # Errors
    /// The program is of another blackboard or is no condition, or a mask is too short.
    pub fn test(
        &mut self,
        program: &Program,
        board: &mut Blackboard,
        agents: Option<&[u64]>,
        truths: &mut [u64],
        executor: &Executor,
    ) -> Result<(), EvalError> {
        if program.ty() != Type::Handle {
            require_number(program)?;
        }
        LengthError::at_least("truths", board.rows().alive_mask().len(), truths.len())?;
        self.batch(program, board, agents, Output::Truths(truths), executor)
    }

    /// Writes each agent's value at its row. Other rows, and those that fault, are left as they were.
    ///
    /// # Errors
    /// The program is of another blackboard or gives no number, or a buffer is too short.
    pub fn reals(
        &mut self,
        program: &Program,
        board: &mut Blackboard,
        agents: Option<&[u64]>,
        reals: &mut [f64],
        executor: &Executor,
    ) -> Result<(), EvalError> {
        require_number(program)?;
        LengthError::at_least("reals", board.rows().row_count(), reals.len())?;
        self.batch(program, board, agents, Output::Reals(reals), executor)
    }

    /// The faults of the latest call, in the order of their rows.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    fn batch(
        &mut self,
        program: &Program,
        board: &mut Blackboard,
        agents: Option<&[u64]>,
        mut output: Output<'_>,
        executor: &Executor,
    ) -> Result<(), EvalError> {
        /// Instructions over a block that take about as long as waking a thread.
        const WORTH_A_THREAD: usize = 2048;
        let blocks = board.rows().alive_mask().len();
        if let Some(agents) = agents {
            LengthError::at_least("agents", blocks, agents.len())?;
        }
        let task_blocks = executor.task_size(blocks, WORTH_A_THREAD.div_ceil(program.ops.len()));
        let count = blocks.div_ceil(task_blocks);
        self.begin(program, board, count)?;
        let _floats = StandardFloats::enter();
        self.fields.clear();
        self.fields.extend(program.fields());
        if !self.fields.is_empty() {
            self.frozen.update(board, &self.fields, None);
        }
        let (rows, mut view) = board.view();
        view.others = Others::Frozen(std::slice::from_ref(&self.frozen));
        let chosen = agents.unwrap_or(rows.alive_mask()).chunks(task_blocks);
        let parts = rows.alive_mask().chunks(task_blocks).zip(chosen).zip(&mut self.workspaces);
        let tasks = parts.enumerate().map(|(index, ((alive, chosen), workspace))| Task {
            program,
            first_block: index * task_blocks,
            alive,
            chosen,
            workspace,
            view: view.take(task_blocks),
            output: output.take(task_blocks),
        });
        executor.for_each(tasks, |task| executor.run(task));
        self.frozen.release();
        self.finish(board, count);
        Ok(())
    }

    fn begin(
        &mut self,
        program: &Program,
        board: &Blackboard,
        tasks: usize,
    ) -> Result<(), EvalError> {
        if !board.has_schema(program.schema) {
            return Err(EvalError::ForeignProgram);
        }
        if self.workspaces.len() < tasks {
            self.workspaces.resize_with(tasks, Workspace::default);
        }
        self.workspaces.iter_mut().for_each(Workspace::clear);
        self.faults.clear();
        Ok(())
    }

    fn finish(&mut self, board: &mut Blackboard, tasks: usize) {
        for workspace in &mut self.workspaces[..tasks] {
            workspace.release_texts();
            self.faults.append(&mut workspace.faults);
            board.apply(&mut workspace.queue, |_, row, origin, refusal| {
                self.faults.push(Fault { row, kind: refusal.into(), span: split_origin(origin).1 });
            });
        }
        self.faults.sort_unstable_by_key(|fault| (fault.row, fault.span.start, fault.kind as u8));
    }
}

fn require_number(program: &Program) -> Result<(), EvalError> {
    if program.ty().is_number() { Ok(()) } else { Err(EvalError::NotANumber { ty: program.ty() }) }
}

enum Output<'a> {
    Nothing,
    Truths(&'a mut [u64]),
    Reals(&'a mut [f64]),
}

impl Output<'_> {
    /// Cuts off the part for the first `blocks` blocks.
    fn take(&mut self, blocks: usize) -> Self {
        fn front<'a, T>(slice: &mut &'a mut [T], len: usize) -> &'a mut [T] {
            slice.split_off_mut(..len.min(slice.len())).unwrap_or_default()
        }
        match self {
            Self::Nothing => Self::Nothing,
            Self::Truths(truths) => Self::Truths(front(truths, blocks)),
            Self::Reals(reals) => Self::Reals(front(reals, blocks * BLOCK)),
        }
    }
}

/// A run of blocks, for one thread.
struct Task<'a> {
    program: &'a Program,
    first_block: usize,
    alive: &'a [u64],
    chosen: &'a [u64],
    workspace: &'a mut Workspace,
    view: View<'a>,
    output: Output<'a>,
}

impl Kernel for Task<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { program, first_block, alive, chosen, workspace, mut view, mut output } = self;
        let mut machine = workspace.machine::<BLOCK>(program.registers, &mut view);
        for (block, (alive, chosen)) in alive.iter().zip(chosen).enumerate() {
            let done = match alive & chosen {
                0 => 0,
                agents => machine.run::<L>(program, (first_block + block) * BLOCK, agents),
            };
            match &mut output {
                Output::Nothing => {}
                Output::Truths(truths) => truths[block] = done & machine.truths(program),
                Output::Reals(reals) => {
                    machine.store_reals(program, done, &mut reals[block * BLOCK..])
                }
            }
        }
    }
}
