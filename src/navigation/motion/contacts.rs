//! Keeping discs apart: position-based dynamics (Müller and others, 2007), by Jacobi's method.

use super::avoid::{Contact, Group, Steps, Task};
use super::look::rounded;
use super::{Disc, Flat, dot, greater, lesser, minus, plus, select, shortened, times};
use crate::simd::{Kernel, Lanes, MAX_WIDTH, Real};

/// The part of its correction that a disc takes in one pass. More would make a tight pack tremble.
const RELAXATION: f32 = 0.7;
/// Two are left alone at this part of the sum of their radii.
const APART: f32 = 0.995;
/// The last passes hold back those who would come nearer than this part.
const NEAREST: f32 = 0.88;
/// Those who are nearer than this part were put there. Nothing holds them back on their way out, or a heap would lock.
const HEAPED: f32 = 0.8;

/// How far a disc gives way to another that `way` leads to.
#[inline(always)]
pub(super) fn push<R: Real>(way: Flat<R>, radii: R, [own, other]: [R; 2]) -> Flat<R> {
    let distance = greater(dot(way, way).sqrt(), radii * R::splat(1e-6));
    let depth = lesser(distance - radii * R::splat(APART), R::splat(0.0));
    let [x, z] = times(way, depth * own / ((own + other) * distance));
    [rounded(x, 96.0), rounded(z, 96.0)]
}

/// A step that has given way by the sum of its pushes.
#[inline(always)]
pub(super) fn pushed<R: Real>(step: Flat<R>, pushes: Flat<R>, stride: R) -> Flat<R> {
    shortened(plus(step, times(pushes, R::splat(RELAXATION))), stride)
}

/// The part of its step that a disc may take, so that it uses at most half of its room to another. It is -1 for one in a heap.
#[inline(always)]
pub(super) fn allowance<R: Real>(way: Flat<R>, radii: R, step: Flat<R>) -> R {
    let (one, distance, closing) = (R::splat(1.0), dot(way, way).sqrt(), dot(step, way));
    let room =
        greater(distance - radii * R::splat(NEAREST), R::splat(0.0)) * R::splat(0.5) * distance;
    let part = room.select_less(closing, room / closing, one);
    distance.select_less(radii * R::splat(HEAPED), R::splat(-1.0), part)
}

/// One pass over a task's groups. The last ones, which `HOLD`, only shorten steps.
pub(super) struct Separate<'a, const HOLD: bool> {
    pub discs: &'a [Disc],
    /// Everyone's, as the pass before left them.
    pub before: &'a [Steps],
    /// The task's own, which start at disc `first`.
    pub after: &'a mut [Steps],
    pub first: usize,
    pub task: &'a Task,
}

impl<const HOLD: bool> Kernel for Separate<'_, HOLD> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (Self { discs, before, after, first: start, task }, zero) = (self, L::splat(0.0));
        for Group { first, lanes, contacts, walls } in &task.groups {
            let (first, lanes) = (*first as usize, u64::from(*lanes));
            let [place @ .., radius, mobility] = Disc::gather::<L>(&discs[first..][..L::WIDTH], 0);
            let Steps([xs, zs]) = &before[first / MAX_WIDTH];
            let step = [L::load(&xs[first % MAX_WIDTH..]), L::load(&zs[first % MAX_WIDTH..])];
            let (mut pushes, mut part) = ([zero; 2], L::splat(1.0));
            for &Contact { other, lanes } in
                &task.contacts[contacts.start as usize..contacts.end as usize]
            {
                let (disc, [x, z]) = (&discs[other as usize], Steps::of(before, other as usize));
                let way = minus([L::splat(disc.place[0]), L::splat(disc.place[1])], place);
                let radii = L::select(lanes.into(), radius + L::splat(disc.radius), zero);
                let other = [L::splat(x), L::splat(z)];
                if HOLD {
                    // Another may be as near and not touch, as on the floor above.
                    part = L::select(lanes.into(), lesser(allowance(way, radii, step), part), part);
                } else {
                    let radii = greater(radii, L::splat(1e-12));
                    let mobilities = [mobility, L::splat(disc.mobility)];
                    pushes = plus(pushes, push(plus(way, minus(other, step)), radii, mobilities));
                }
            }
            let mut next = times(step, part.magnitude());
            if !HOLD {
                let is_pushed = zero.less_bits(pushes[0].magnitude() + pushes[1].magnitude());
                if is_pushed != 0 {
                    let [_, stride, ..] = Disc::gather::<L>(&discs[first..][..L::WIDTH], 2);
                    next = select(is_pushed, pushed(step, pushes, stride), step);
                }
                for [x, z, room] in walls.iter().flat_map(|&walls| &task.walls[walls as usize]) {
                    let normal = [L::load(x), L::load(z)];
                    let depth = zero - L::load(room) - dot(next, normal);
                    next = select(zero.less_bits(depth), plus(next, times(normal, depth)), next);
                }
            }
            let (next, at) = (select(lanes, next, step), first - start);
            let Steps([xs, zs]) = &mut after[at / MAX_WIDTH];
            next[0].store(&mut xs[at % MAX_WIDTH..]);
            next[1].store(&mut zs[at % MAX_WIDTH..]);
        }
    }
}
