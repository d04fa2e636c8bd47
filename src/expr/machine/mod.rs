//! Runs bytecode for `N` neighbouring agents at once: a block of 64, or one.
//!
//! Loops over a register have a constant length, so the compiler turns them into the vectors of
//! whichever back end they are inlined in. All their operations are exactly rounded.

mod arithmetic;
mod columns;
mod registers;

use super::bytecode::{Op, Place, RegisterCounts};
use super::{Fault, FaultKind, Program, Span};
use crate::blackboard::{Blackboard, Queue, Text, Value, View};
use crate::heap::flat;
use crate::rows::Bits;
use crate::simd::{AlignedVec, Lanes, Portable, masks};
pub(crate) use arithmetic::TOLERANCE;
pub(crate) use columns::run_test;
use registers::Registers;

/// The memory that one run of rows is evaluated in.
#[derive(Clone, Debug, Default)]
#[repr(align(128))] // No two threads write to one pair of cache lines.
pub(crate) struct Workspace {
    masks: Vec<u64>,
    integers: AlignedVec,
    reals: AlignedVec,
    texts: Vec<Text>,
    pub queue: Queue,
    /// In the order that they were met.
    pub faults: Vec<Fault>,
}

impl Workspace {
    /// A machine for programs that use at most `counts` registers.
    #[inline(always)]
    pub fn machine<'a, 'v, const N: usize>(
        &'a mut self,
        counts: RegisterCounts,
        view: &'a mut View<'v>,
    ) -> Machine<'a, 'v, N> {
        let [masks, integers, reals, texts] = counts.0;
        if self.masks.len() < masks || self.texts.len() < texts * N {
            self.masks.resize(masks.max(self.masks.len()), 0);
            self.texts.resize((texts * N).max(self.texts.len()), Text::default());
        }
        let registers = Registers {
            masks: &mut self.masks,
            integers: self.integers.view_mut(integers),
            reals: self.reals.view_mut(reals),
            texts: self.texts.as_chunks_mut().0,
        };
        let (queue, faults) = (&mut self.queue, &mut self.faults);
        Machine { registers, view, queue, faults, origin: 0, first_row: 0, active: 0, failed: 0 }
    }

    pub fn heap_bytes(&self) -> usize {
        let registers = self.integers.heap_bytes() + self.reals.heap_bytes();
        let others = flat(&self.masks) + flat(&self.texts) + flat(&self.faults);
        registers + others + self.queue.heap_bytes()
    }

    /// Forgets what a run that panicked has left.
    pub fn clear(&mut self) {
        self.queue.clear();
        self.faults.clear();
    }

    /// Lets go of the strings that registers still hold.
    pub fn release_texts(&mut self) {
        self.texts.fill(Text::default());
    }

    /// What instructions that use no variable give, unless they fault.
    pub(super) fn run_pure(
        &mut self,
        ops: &[Op],
        counts: RegisterCounts,
        result: Place,
        board: &mut Blackboard,
    ) -> Option<Value> {
        let (_, mut view) = board.view();
        let mut machine = self.machine::<1>(counts, &mut view);
        (machine.run_ops::<Portable>(ops, 0, 1) == 1).then(|| machine.registers.get(result, 0))
    }
}

/// Whose script a queued write is from, and where in it.
pub(crate) fn split_origin(origin: u64) -> (u32, Span) {
    let start = (origin >> 8) as u32 & 0xFF_FFFF;
    ((origin >> 32) as u32, Span { start, end: start + (origin & 0xFF) as u32 })
}

pub(crate) struct Machine<'a, 'v, const N: usize> {
    registers: Registers<'a, N>,
    view: &'a mut View<'v>,
    queue: &'a mut Queue,
    faults: &'a mut Vec<Fault>,
    /// Tells the writes that this run queues from those of other scripts.
    pub origin: u32,
    first_row: usize,
    /// The lanes for which instructions count now.
    active: u64,
    /// The lanes that have faulted.
    failed: u64,
}

impl<const N: usize> Machine<'_, '_, N> {
    /// Runs a program for the lanes of `agents`, and returns those that met no fault. `first_row`
    /// is a multiple of `N`.
    #[inline(always)]
    pub fn run<L: Lanes>(&mut self, program: &Program, first_row: usize, agents: u64) -> u64 {
        self.run_ops::<L>(&program.ops, first_row, agents)
    }

    /// One lane's result of the latest run.
    pub fn value(&self, program: &Program, lane: usize) -> Value {
        self.registers.get(program.result, lane)
    }

    /// The lanes whose result, a number or a handle, is true.
    #[inline(always)]
    pub fn truths(&self, program: &Program) -> u64 {
        self.registers.truths(program.result)
    }

    /// Stores the result, which is a number, of some lanes.
    #[inline(always)]
    pub fn store_reals(&self, program: &Program, lanes: u64, out: &mut [f64]) {
        if let (Place::Real(result), u64::MAX) = (program.result, lanes) {
            return out[..N].copy_from_slice(&self.registers.reals[usize::from(result)]);
        }
        let reals = self.registers.reals(program.result);
        Bits(lanes).for_each(|lane| out[lane] = reals[lane]);
    }

    #[inline(always)]
    fn run_ops<L: Lanes>(&mut self, ops: &[Op], first_row: usize, agents: u64) -> u64 {
        (self.first_row, self.active, self.failed) = (first_row, agents, 0);
        let mut at = 0;
        while let Some(op) = ops.get(at) {
            at += 1;
            let registers = &mut self.registers;
            match *op {
                Op::Constant { ref value, into } => registers.fill(into, value),
                Op::Load { variable, into, span } => self.load(variable, into, span),
                Op::LoadWith { variable, op, constant, into, span } => {
                    self.load_with(variable, op, constant, into, span)
                }
                Op::Store { variable, from, storing, span } => {
                    self.store(variable, from, storing, span)
                }
                Op::Test { ref test, into, spans } => self.test::<L>(test, into, spans),
                Op::Copy { from, into, span } => self.copy(from, into, span),
                Op::Spell { from, into, ref constants, span } => {
                    self.convert_each(from, into, Some(constants), span)
                }
                Op::Field { handle, field, into, span } => self.field(handle, field, into, span),
                Op::Random { into } => self.random(into),
                Op::Unary { op, target } => registers.unary(op, target),
                Op::Binary { op, target, other } => {
                    registers.binary(op, target, other, self.active)
                }
                Op::RefuseZero { divisor, span } => {
                    let zeros = registers.zeros(divisor);
                    self.fail(zeros, FaultKind::DivisionByZero, span);
                }
                Op::Bitwise { op, target, other } => registers.bitwise(op, target, other),
                Op::Join { target, other, span } => {
                    let too_long = registers.join(target, other, self.active);
                    self.fail(too_long, FaultKind::TextTooLong, span);
                }
                Op::CompareReals { comparison, left, right, into } => {
                    *registers.mask(into) = registers.compare_reals(comparison, left, right);
                }
                Op::CompareIntegers { comparison, left, right, into } => {
                    *registers.mask(into) = registers.compare_integers(comparison, left, right);
                }
                Op::CompareTexts { comparison, left, right, into } => {
                    *registers.mask(into) =
                        registers.compare_texts(comparison, left, right, self.active);
                }
                Op::Not { target } => *registers.mask(target) ^= !0,
                Op::And { target, other } => *registers.mask(target) &= *registers.mask(other),
                Op::Narrow { condition, when, saved, length } => {
                    *registers.mask(saved) = self.active;
                    self.active &= registers.lanes_where(condition, when);
                    if self.active == 0 {
                        at += length - 1;
                    }
                }
                Op::Widen { saved } => self.active = *registers.mask(saved) & !self.failed,
                Op::Merge { from, into, condition, when } => {
                    registers.merge(
                        from,
                        into,
                        registers.lanes_where(condition, when) & self.active,
                    );
                }
            }
        }
        agents & !self.failed
    }

    /// Stops the script for those of `lanes` that are active.
    #[inline(always)]
    fn fail(&mut self, lanes: u64, kind: FaultKind, span: Span) {
        if lanes & self.active != 0 {
            self.report(lanes & self.active, kind, span);
        }
    }

    #[cold]
    fn report(&mut self, lanes: u64, kind: FaultKind, span: Span) {
        self.faults.extend(Bits(lanes).map(|lane| Fault {
            row: self.first_row + lane,
            kind,
            span,
        }));
        self.failed |= lanes;
        self.active &= !lanes;
    }

    /// The inverse of [`split_origin`]. A span is cut to 255 bytes.
    fn origin_of(&self, span: Span) -> u64 {
        u64::from(self.origin) << 32
            | u64::from(span.start) << 8
            | u64::from((span.end - span.start).min(0xFF))
    }

    #[inline(always)]
    fn copy(&mut self, from: Place, into: Place, span: Span) {
        if !self.registers.copy_exactly(from, into) {
            self.convert_each(from, into, None, span);
        }
    }

    #[inline(never)]
    fn convert_each(
        &mut self,
        from: Place,
        into: Place,
        spelt: Option<&super::Constants>,
        span: Span,
    ) {
        for lane in Bits(self.active) {
            let value = self.registers.get(from, lane);
            let constant = match &value {
                Value::Text(text) => spelt.and_then(|constants| constants.get(text.trim())),
                _ => None,
            };
            match registers::convert(constant.cloned().unwrap_or(value), into.ty()) {
                Ok(value) => self.registers.set(into, lane, &value),
                Err(kind) => self.report(1 << lane, kind, span),
            }
        }
    }
}

/// Bit `lane` is `holds(lane)`.
#[inline(always)]
fn lanes_that<const N: usize>(holds: impl Fn(usize) -> bool) -> u64 {
    if N == 1 {
        return holds(0).into();
    }
    let mut flags = [false; 64];
    for lane in 0..N {
        flags[lane] = holds(lane);
    }
    masks::pack(&flags)
}
