//! The stage in which characters look for enemies. All kinds share each pass of the threads.

use std::f32::consts::TAU;

use super::index::{Bodies, Index, eyes};
use super::perception::Senses;
use super::teams::Relations;
use super::{Kind, Perception, StepError, WorldError};
use crate::heap::flat;
use crate::math::Vec3;
use crate::rows::Bits;
use crate::simd::{BLOCK, Kernel, Lanes, prefetch};
use crate::spatial::{Bvh, GridSight, PointIndex, Points, Sight, Sighted, Sightings};
use crate::{Executor, Handle};

const ASKERS_WORTH_A_THREAD: usize = 256;

/// One whose turn it is, and what it has seen.
#[derive(Clone, Copy, Debug)]
struct Asker {
    /// In the index.
    place: u32,
    is_declined: bool,
    distance: f32,
    enemy: Handle,
    /// Of that one's root.
    position: Vec3,
}

impl Asker {
    const BLIND: Self = Self {
        place: 0,
        is_declined: false,
        distance: f32::INFINITY,
        enemy: Handle::NONE,
        position: Vec3::new(0.0, 0.0, 0.0),
    };

    #[inline(always)]
    fn see(&mut self, (index, bodies): (&Index, &Bodies<'_>), place: u32, distance: f32) {
        let block = &index.blocks[place as usize / BLOCK];
        let (crowd, row) = (bodies.get(block.kind).crowd, block.first_row + place as usize % BLOCK);
        self.enemy = crowd.rows().handle(row).unwrap_or_default();
        (self.distance, self.position) = (distance, crowd.roots()[row].translation());
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct PerceptionStage {
    pub obstacles: Option<Bvh>,
    /// By place.
    askers: Vec<Asker>,
    /// For each block of the index, those whose turn it is.
    turns: Vec<u64>,
    fallback: Fallback,
}

impl PerceptionStage {
    pub fn run<N>(
        &mut self,
        (kinds, relations, index): (&mut [Kind<N>], &Relations, &Index),
        step: u64,
        errors: &mut Vec<StepError>,
        executor: &Executor,
    ) -> Result<(), WorldError> {
        let Self { obstacles, askers, turns, fallback } = self;
        askers.clear();
        turns.clear();
        for (first, block) in (0..).step_by(BLOCK).zip(&index.blocks) {
            errors.extend(
                Bits(block.nowhere)
                    .map(|at| StepError::Nowhere(index.handle(kinds, first + at as u32))),
            );
            let own = kinds[block.kind]
                .senses
                .map_or(0, |it| block.alive & turn(block.first_row, it.def.interval, step));
            askers.extend(Bits(own).map(|at| Asker { place: first + at as u32, ..Asker::BLIND }));
            turns.push(own);
        }

        let (bodies, mut defs) = (&Bodies::of(kinds), [None; 256]);
        defs.iter_mut().zip(&*kinds).for_each(|(def, kind)| *def = kind.senses.map(|it| it.def));
        let scene = Scene { index, bodies, defs: &defs, relations, obstacles: obstacles.as_ref() };
        let size = executor.task_size(askers.len(), ASKERS_WORTH_A_THREAD);
        executor.for_each(askers.chunks_mut(size), |askers| executor.run(Look { scene, askers }));
        if askers.iter().any(|asker| asker.is_declined) {
            fallback.answer(scene, askers, executor)?;
        }
        write(kinds, index, turns, askers);
        Ok(())
    }

    /// Returns its working memory.
    pub fn free(&mut self) {
        *self = Self { obstacles: self.obstacles.take(), ..Self::default() };
    }

    pub fn heap_bytes(&self) -> usize {
        let Self { obstacles, askers, turns, fallback } = self;
        obstacles.as_ref().map_or(0, Bvh::heap_bytes)
            + flat(askers)
            + flat(turns)
            + fallback.heap_bytes()
    }
}

/// The rows of a block whose turn it is. They take turns by row.
fn turn(first_row: usize, interval: u32, step: u64) -> u64 {
    let interval = u64::from(interval);
    let first = (step % interval + interval - first_row as u64 % interval) % interval;
    let (mut rows, mut span) = (if first < 64 { 1 << first } else { 0 }, interval);
    while span < 64 {
        (rows, span) = (rows | rows << span, 2 * span);
    }
    rows
}

/// Writes what the askers have seen, a block of each variable at a time.
fn write<N>(kinds: &mut [Kind<N>], index: &Index, turns: &[u64], mut askers: &[Asker]) {
    for (block, &turns) in index.blocks.iter().zip(turns).filter(|it| *it.1 != 0) {
        let kind = &mut kinds[block.kind];
        let Some(Senses { variables, .. }) = kind.senses else { continue };
        let own = askers.split_off(..turns.count_ones() as usize).unwrap_or_default();
        let (board, number) = (kind.agents.blackboard_mut(), block.first_row / BLOCK);
        let each = || own.iter().map(|asker| (asker.place as usize % BLOCK, asker));
        let seeing =
            each().fold(0, |rows, (at, it)| rows | u64::from(it.enemy != Handle::NONE) << at);

        let cells = board.block_mut(variables.seen, number, turns);
        each().for_each(|(at, _)| cells[at] = seeing >> at & 1 == 1);
        let cells = board.block_mut(variables.enemy, number, turns);
        each().for_each(|(at, asker)| cells[at] = asker.enemy);
        let cells = board.block_mut(variables.distance, number, turns);
        each().for_each(|(at, asker)| cells[at] = asker.distance);
        if seeing != 0 {
            let cells = board.block_mut(variables.position, number, seeing);
            each()
                .filter(|(at, _)| seeing >> at & 1 == 1)
                .for_each(|(at, it)| cells[at] = it.position);
        }
    }
}

/// What all searches read.
#[derive(Clone, Copy)]
struct Scene<'a> {
    index: &'a Index,
    bodies: &'a Bodies<'a>,
    /// For each kind.
    defs: &'a [Option<Perception>],
    relations: &'a Relations,
    obstacles: Option<&'a Bvh>,
}

impl<'a> Scene<'a> {
    #[inline(always)]
    fn kind_of(&self, asker: &Asker) -> usize {
        self.index.blocks[asker.place as usize / BLOCK].kind
    }

    fn sight(&self, kind: usize, facings: &'a [Vec3]) -> Sight<'a> {
        let def = self.defs[kind].expect("an asker's kind has senses");
        let sight = Sight::within(def.range).with_peace(&self.relations.peace);
        self.obstacles
            .into_iter()
            .fold(sight.with_cone(facings, def.field_of_view), Sight::with_obstacles)
    }

    /// Where an asker's eyes are, and its facing, or zero if it sees all around.
    #[inline(always)]
    fn view(&self, asker: &Asker) -> (Vec3, Vec3) {
        let (number, at) = (asker.place as usize / BLOCK, asker.place as usize % BLOCK);
        let (block, [x, y, z, _]) =
            (&self.index.blocks[number], self.index.batches[number].points[at]);
        let has_cone = self.defs[block.kind].is_some_and(|def| def.field_of_view < TAU);
        if !has_cone && !x.is_nan() {
            return (Vec3::new(x, y, z), Vec3::zero());
        }
        let body = self.bodies.get(block.kind);
        let root = &body.crowd.roots()[block.first_row + at];
        (
            eyes(root.rows(), body.eye_height).into(),
            if has_cone { root.columns()[2] } else { Vec3::zero() },
        )
    }
}

/// Has some askers search the grid.
struct Look<'a> {
    scene: Scene<'a>,
    askers: &'a mut [Asker],
}

impl Kernel for Look<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        /// After so many searches in a row were declined, only one in four times as many is tried.
        const PATIENCE: u32 = 8;

        let Self { scene: scene @ Scene { index, bodies, .. }, askers } = self;
        for askers in askers.chunk_by_mut(|a, b| scene.kind_of(a) == scene.kind_of(b)) {
            let sight = scene.sight(scene.kind_of(&askers[0]), &[]);
            let mut sight = GridSight::new(&index.grid, &index.batches, index.lean, &sight)
                .expect("its kind was checked");
            let mut declined = 0;
            for at in 0..askers.len() {
                let point = |asker: &Asker| {
                    &index.batches[asker.place as usize / BLOCK].points
                        [asker.place as usize % BLOCK]
                };
                askers.get(at + 16).map(point).into_iter().for_each(prefetch);
                let asker = &mut askers[at];
                let team =
                    index.batches[asker.place as usize / BLOCK].teams[asker.place as usize % BLOCK];
                let sighted = match declined < PATIENCE || declined.is_multiple_of(4 * PATIENCE) {
                    true => sight.look::<L>(asker.place, scene.view(asker), team),
                    false => Sighted::Declined,
                };
                asker.is_declined = matches!(sighted, Sighted::Declined);
                declined = if asker.is_declined { declined + 1 } else { 0 };
                if let Sighted::Enemy(place, distance) = sighted {
                    asker.see((index, bodies), place, distance);
                }
            }
        }
    }
}

/// A tree over the same places, for the searches that the grid declines. It is empty until there is one.
#[derive(Clone, Debug, Default)]
struct Fallback {
    tree: PointIndex,
    eyes: Vec<Vec3>,
    facings: Vec<Vec3>,
    teams: Vec<u16>,
    visible: Vec<u64>,
    declined: Vec<u64>,
    distances: Vec<f32>,
    found: Vec<Option<u32>>,
}

impl Fallback {
    fn answer(
        &mut self,
        scene: Scene<'_>,
        askers: &mut [Asker],
        executor: &Executor,
    ) -> Result<(), WorldError> {
        let Self { tree, eyes, facings, teams, visible, declined, distances, found } = self;
        let Scene { index, bodies, .. } = scene;
        eyes.clear();
        teams.clear();
        visible.clear();
        for (block, batch) in index.blocks.iter().zip(&index.batches) {
            eyes.extend(batch.points.iter().map(|&[x, y, z, _]| Vec3::new(x, y, z)));
            teams.extend(batch.teams);
            visible.push(block.visible);
        }
        facings.resize(eyes.len(), Vec3::zero());
        distances.resize(eyes.len(), 0.0);
        found.resize(eyes.len(), None);
        for asker in askers.iter().filter(|asker| asker.is_declined) {
            (eyes[asker.place as usize], facings[asker.place as usize]) = scene.view(asker);
        }
        tree.rebuild(Points::new(eyes).with_teams(teams).with_noticeable(visible), executor)?;

        for askers in askers.chunk_by_mut(|a, b| scene.kind_of(a) == scene.kind_of(b)) {
            declined.clear();
            declined.resize(visible.len(), 0);
            for asker in askers.iter().filter(|asker| asker.is_declined) {
                declined[asker.place as usize / BLOCK] |= 1 << (asker.place as usize % BLOCK);
            }
            let sight = scene.sight(scene.kind_of(&askers[0]), facings).with_askers(declined);
            tree.nearest_enemies(
                sight,
                Sightings::default().with_distances(distances).with_indices(found),
                executor,
            )?;
            for asker in askers.iter_mut().filter(|asker| asker.is_declined) {
                if let Some(place) = found[asker.place as usize] {
                    asker.see((index, bodies), place, distances[asker.place as usize]);
                }
            }
        }
        Ok(())
    }

    fn heap_bytes(&self) -> usize {
        let Self { tree, eyes, facings, teams, visible, declined, distances, found } = self;
        (tree.heap_bytes() + flat(eyes) + flat(facings) + flat(teams))
            + (flat(visible) + flat(declined) + flat(distances) + flat(found))
    }
}
