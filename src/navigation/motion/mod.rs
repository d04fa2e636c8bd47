//! Moving, in lanes: what each mover wants, how it gets past the others, and where that leaves it.

mod avoid;
mod contacts;
mod finish;
mod grid;
mod look;
mod steer;

use bytemuck::{Pod, Zeroable};

pub(super) use self::avoid::Avoidance;
pub(super) use self::finish::Finish;
pub(super) use self::steer::{SETTLING, Steer};
use crate::simd::{BLOCK, Lanes, Quad, Real};

/// A vector on the ground in each lane: X and Z.
type Flat<R> = [R; 2];

#[inline(always)]
fn dot<R: Real>(a: Flat<R>, b: Flat<R>) -> R {
    a[0] * b[0] + a[1] * b[1]
}

#[inline(always)]
fn plus<R: Real>(a: Flat<R>, b: Flat<R>) -> Flat<R> {
    [a[0] + b[0], a[1] + b[1]]
}

#[inline(always)]
fn minus<R: Real>(a: Flat<R>, b: Flat<R>) -> Flat<R> {
    [a[0] - b[0], a[1] - b[1]]
}

#[inline(always)]
fn times<R: Real>(a: Flat<R>, factor: R) -> Flat<R> {
    [a[0] * factor, a[1] * factor]
}

#[inline(always)]
fn turned<R: Real>([x, z]: Flat<R>, [cos, sin]: [f32; 2]) -> Flat<R> {
    [x * R::splat(cos) - z * R::splat(sin), z * R::splat(cos) + x * R::splat(sin)]
}

/// `b` where either is NaN.
#[inline(always)]
fn lesser<R: Real>(a: R, b: R) -> R {
    a.select_less(b, a, b)
}

/// `b` where either is NaN.
#[inline(always)]
fn greater<R: Real>(a: R, b: R) -> R {
    b.select_less(a, a, b)
}

/// The same vector, or one of length `most` if it is longer.
#[inline(always)]
fn shortened<R: Real>(way: Flat<R>, most: R) -> Flat<R> {
    let length = dot(way, way).sqrt();
    times(way, most.select_less(length, most / length, R::splat(1.0)))
}

/// A velocity that has changed by at most `change` towards the one that is wanted.
#[inline(always)]
fn accelerated<R: Real>(velocity: Flat<R>, wanted: Flat<R>, change: R) -> Flat<R> {
    plus(velocity, shortened(minus(wanted, velocity), change))
}

#[inline(always)]
fn select<L: Lanes>(bits: u64, then: Flat<L>, otherwise: Flat<L>) -> Flat<L> {
    [L::select(bits, then[0], otherwise[0]), L::select(bits, then[1], otherwise[1])]
}

/// The low bits of a float, so that lanes can set them by adding.
mod tag {
    pub const BASE: f32 = (1 << 23) as f32;
    /// A hash of its goal.
    pub const GOAL: u32 = (1 << 18) - 1;
    /// It keeps its velocity, since it is not its turn to look ahead.
    pub const COASTS: u32 = 1 << 18;
    /// It is on its way to that, or has arrived there.
    pub const SEEKS: u32 = 1 << 19;
    pub const PACKED: u32 = 1 << 20;
    /// It backs off, and so does not want to go its way.
    pub const YIELDS: u32 = 1 << 21;
    /// It has made no headway for long.
    pub const WEARY: u32 = 1 << 22;
}

/// A solid mover, as the others see it in one step.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Disc {
    place: Flat<f32>,
    radius: f32,
    /// One over its mass, or next to nothing if it holds its ground.
    mobility: f32,

    /// What others expect of it: half way from its velocity to the one that it wants.
    course: Flat<f32>,
    wanted: Flat<f32>,

    height: f32,
    /// The furthest that it can get.
    stride: f32,
    /// The most by which its velocity can change. It is negative if it never steps aside.
    change: f32,
    /// The bits of [`tag`].
    tag: f32,
}

impl Disc {
    /// How far beyond touching it looks for others, in its own radii.
    const LOOK: f32 = 5.0;

    /// How far off another of its own size and speed matters.
    #[inline(always)]
    fn range<R: Real>(radius: R, stride: R) -> R {
        radius * R::splat(Self::LOOK + 2.0) + (stride + stride)
    }

    #[inline(always)]
    fn quads(&self) -> &[Quad; 3] {
        bytemuck::cast_ref(self)
    }
}

/// What passes from steering to finishing for 64 neighbouring rows.
#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Block {
    /// The step that each takes.
    steps: Flat<[f32; BLOCK]>,
    wanted: Flat<[f32; BLOCK]>,
    /// The length of each one's way.
    distances: [f32; BLOCK],
    /// For the solid: their places and swept radii.
    places: Flat<[f32; BLOCK]>,
    bounds: [f32; BLOCK],
    discs: [Disc; BLOCK],
    /// Its first row, among those of its part.
    pub first: usize,
    /// Those that are moved and turned, and those of them that avoid each other.
    active: u64,
    pub solid: u64,
    /// Those whose velocity is not that of their step.
    shoved: u64,
    /// Those that a link moves.
    crossing: u64,
    /// Those that touch one who has arrived at their goal.
    /// The second has those of them who are as near to it as its pack allows.
    joining: [u64; 2],
    /// Those that touch one who walks in their way.
    blocked: u64,
    /// The sum of the solid ones' ranges, each rounded so that it is exact, and the greatest range and bound.
    sizes: [f32; 3],
}

/// What is the same for all in a step.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub dt: f32,
    /// Of this step.
    pub number: u64,
    pub level: Option<&'a super::Level>,
}

impl Step<'_> {
    /// Whether it is so short that solid movers look ahead only in every other one, and fewer passes keep them apart.
    #[inline(always)]
    fn is_short(&self) -> bool {
        self.dt < 1.0 / 50.0
    }
}
