//! A world in a snapshot.

mod holders;
mod kind;
mod report;

use self::holders::{Held, Sockets};
use self::kind::SavedKind;
pub use self::report::LoadReport;
use super::teams::Relations;
use super::{Kind, World, WorldNode};
use crate::Handle;
use crate::behavior::LooseEnds;
use crate::navigation::persist::SavedNavigator;
use crate::scene::{Scene, SceneNode};
use crate::simd::StandardFloats;
use crate::snapshot::{Fit, Outcome, Persist, Section, Snapshot, SnapshotError, Staged, Writer};
use crate::timer::Wheel;

/// The sections of the simulated scene and of the drawn one.
const SCENES: [&str; 2] = ["scene", "drawn scene"];
const RATE: &str = "steps per second";

/// Snapshots. Take them between steps.
impl<N, X> World<N, X> {
    /// Replaces what a buffer holds with all that changes in the world. Definitions, the level's floors, obstacles to sight, the
    /// context, palettes and the latest events are not stored.
    pub fn save(&self, bytes: &mut Vec<u8>) {
        Snapshot::write(bytes, |out| Persist::save(self, out));
    }

    /// Goes back to a saved state, from which it continues exactly as the world that was saved. No hooks
    /// run, and the next draw makes all palettes again.
    ///
    /// # Errors
    /// The snapshot is damaged or too new, or was made with other definitions; for those see
    /// [`World::load`]. The world is then as it was.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), SnapshotError> {
        Persist::restore(self, Snapshot::open(bytes)?.root())
    }

    /// Opens a saved game, which may be from before a patch, and reports what did not fit.
    ///
    /// Kinds, clips and variables are matched by name. Those who were in a branch that has changed are
    /// halted and start again, as in a reload. Where nothing has changed it is [`World::restore`], but
    /// no frame is drawn on the way there.
    ///
    /// # Errors
    /// The snapshot is damaged or too new. The world is then as it was.
    pub fn load(&mut self, bytes: &[u8]) -> Result<LoadReport, SnapshotError>
    where
        N: WorldNode<X>,
    {
        self.load_section(Snapshot::open(bytes)?.root())
    }

    /// The same for a section that [`Persist::save`] wrote, beside your own state.
    ///
    /// # Errors
    /// It is not a world's. The world is then as it was.
    pub fn load_section(&mut self, from: Section<'_>) -> Result<LoadReport, SnapshotError>
    where
        N: WorldNode<X>,
    {
        for (index, ends) in self.apply(self.read(from, Fit::by_name())?)? {
            let Kind { agents, crowd, .. } = self.kinds.lend(index);
            agents
                .tie_up(&ends, crowd.characters(), &self.context)
                .expect("they have just been restored");
        }
        self.kinds.settled_mut().all.iter_mut().for_each(|kind| kind.crowd.snap_all());
        Ok(self.report.clone())
    }

    /// The report of the latest load or restore. That of a restore is empty, but for a snapshot of
    /// format 1 whose kinds held different values for a variable that they now share.
    pub fn load_report(&self) -> &LoadReport {
        &self.report
    }

    /// For a patch that took more than a load.
    pub(crate) fn set_load_report(&mut self, adjustments: Vec<crate::snapshot::Adjustment>) {
        self.report.adjustments = adjustments;
    }

    /// A hash of the simulation, which is the same on every machine and leaves out what a camera
    /// decides. It equals [`Snapshot::state_hash`] of a snapshot taken now.
    pub fn state_hash(&self) -> u64 {
        self.hashed.with(|bytes| Snapshot::hash_of(bytes, |out| Persist::save(self, out)))
    }
}

impl<N, X> Persist for World<N, X> {
    fn save(&self, out: &mut Writer<'_>) {
        let _floats = StandardFloats::enter();
        out.unhashed().value(RATE, self.options.steps_per_second);
        out.section("kinds", |out| {
            for (number, kind) in
                self.kinds.iter().enumerate().filter(|(_, kind)| !kind.is_removed())
            {
                out.section(&kind.name, |out| kind.save(number as u8, out));
            }
        });
        self.relations.save(out);
        self.navigator.save(out);
        out.section("riders", |out| self.riders.save(out));
        out.section("timers", |out| self.timers.wheel.save(out));
        out.section(SCENES[0], |out| self.attachments[0].save(out));
        out.unhashed().section(SCENES[1], |out| self.attachments[1].save(out));
    }

    fn check(&self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.read(from, Fit::exact()).map(drop)
    }

    fn restore(&mut self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.apply(self.read(from, Fit::exact())?).map(drop)
    }

    fn restore_blank(&mut self) {
        self.forget();
        let kinds = self.kinds.settled_mut();
        kinds.all.iter_mut().for_each(Kind::restore_blank);
        kinds.relink(drop);
        (self.relations, self.report) = Default::default();
        self.navigator.restore_blank();
        self.timers.wheel.restore_blank();
        self.attachments.iter_mut().for_each(|attachments| attachments.scene.restore_blank());
    }
}

type Saved<'a, T> = <T as Staged>::Saved<'a>;

/// Its handles are still the saved ones.
struct SavedWorld<'a> {
    fit: Fit,
    /// For each saved number, the one that its kind has now.
    numbers: Vec<Option<u8>>,
    /// For each of the world's.
    kinds: Vec<Option<SavedKind<'a>>>,
    /// Format 1 has none, so the world's own stay.
    relations: Option<Relations>,
    navigator: SavedNavigator,
    seats: Held<Handle>,
    timers: Saved<'a, Wheel<[u64; 3]>>,
    scenes: [(Saved<'a, Scene>, Held<SceneNode>); 2],
}

impl<N, X> World<N, X> {
    fn read<'a>(&self, from: Section<'a>, mut fit: Fit) -> Result<SavedWorld<'a>, SnapshotError> {
        let _floats = StandardFloats::enter();
        let (saved, own) = (from.value::<u32>(RATE)?, self.options.steps_per_second);
        if saved != own {
            let refusal =
                || from.other_assets(format!("it has {saved} steps a second, and the world {own}"));
            fit.allow(("option", RATE), Outcome::Kept, refusal)?;
        }
        let mut kinds = Vec::from_iter(self.kinds.iter().map(|_| None));
        let (mut numbers, mut sockets) = (Vec::new(), Sockets::new());
        for (position, section) in from.section("kinds")?.sections().enumerate() {
            let number =
                if from.version() == 1 { position } else { section.value::<u8>("number")?.into() };
            let own = self.find_kind(section.name()).map(|id| id.index());
            if !(numbers.len()..256).contains(&number)
                || own.is_some_and(|own| kinds[own].is_some())
            {
                return Err(section.malformed("it is out of order, or is there twice"));
            }
            numbers.resize(number, None);
            numbers.push(own.map(|own| own as u8));
            sockets.resize(number, Vec::new());
            sockets.push(holders::find_sockets(
                section,
                own.map(|own| &self.kinds[own].crowd),
                &fit,
            )?);
            if !fit.exact {
                (fit.kind, fit.saved_family) = (section.name().to_owned(), Some(number as u8));
            }
            match own {
                None if fit.exact => return Err(section.other_assets("the world has no such kind")),
                None => {
                    _ = fit.note(
                        ("kind", section.name()),
                        Outcome::Dropped,
                        section.handles()?.collect(),
                    )
                }
                Some(own) if fit.exact && own != number => {
                    return Err(section.other_assets(format!(
                        "it was kind {number}, and is now {own}; add new kinds after the others"
                    )));
                }
                Some(own) => kinds[own] = Some(self.kinds[own].read(section, &mut fit)?),
            }
        }
        let scene = |index: usize| {
            let from = from.section(SCENES[index])?;
            let nodes = self.attachments[index].scene.read(from.section("nodes")?)?;
            Ok::<_, SnapshotError>((nodes, holders::anchors(from, &sockets)?))
        };
        fit.kind.clear();
        Ok(SavedWorld {
            navigator: self.navigator.read(from, &mut fit)?,
            relations: (from.version() > 1).then(|| Relations::read(from)).transpose()?,
            seats: holders::seats(from.section("riders")?, &sockets)?,
            timers: self.timers.wheel.read(from.section("timers")?)?,
            scenes: [scene(0)?, scene(1)?],
            fit,
            numbers,
            kinds,
        })
    }

    /// It does not fail for what this world has read. Returns what is left to do for changed trees.
    fn apply(&mut self, saved: SavedWorld<'_>) -> Result<Vec<(usize, LooseEnds)>, SnapshotError> {
        let SavedWorld {
            mut fit,
            numbers,
            kinds: saved_kinds,
            relations,
            navigator,
            seats,
            timers,
            scenes,
        } = saved;
        let _floats = StandardFloats::enter();
        self.forget();
        let mut report = LoadReport::new(std::mem::take(&mut fit.adjustments), numbers);
        let (kinds, mut loose_ends) = (self.kinds.settled_mut(), Vec::new());
        for (index, (kind, saved)) in kinds.all.iter_mut().zip(saved_kinds).enumerate() {
            let Some(saved) = saved else {
                kind.restore_blank();
                continue;
            };
            loose_ends.extend(kind.apply(saved)?.map(|ends| (index, ends)));
            if report.has_new_handles() {
                kind.map_handles(|saved| report.handle(saved));
            }
            if navigator.is_elsewhere {
                kind.restart_movers(&self.navigator);
            }
        }
        self.navigator.apply(navigator);
        if let Some(level) = self.navigator.level.as_mut().filter(|_| report.has_new_handles()) {
            level.renumber_owners(|saved| report.number(saved));
        }
        let mut conflicts = Vec::new();
        kinds.relink(|conflict| conflicts.push(conflict));
        for conflict in conflicts {
            fit.kind.clone_from(&kinds.all[conflict.board].name);
            fit.note(("value of variable", &conflict.variable), Outcome::Dropped, Vec::new())
                .detail = conflict.value;
        }
        relations.into_iter().for_each(|relations| self.relations = relations);

        self.timers.wheel.apply(timers)?;
        if report.has_new_handles() {
            self.timers.map_owners(|saved| report.handle(saved));
        }
        let kinds = &self.kinds;
        self.timers.find_owners(|who| {
            kinds.get(usize::from(who.family())).is_some_and(|it| it.rows().contains(who))
        });
        self.seat_riders(seats, &report);
        for (index, (nodes, anchors)) in scenes.into_iter().enumerate() {
            self.attachments[index].scene.apply(nodes)?;
            self.anchor(index, anchors, &report);
        }
        report.adjustments.append(&mut fit.adjustments);
        self.report = report;
        Ok(loose_ends)
    }

    /// Clears what the world keeps besides its subsystems, and what a step that panicked has left.
    fn forget(&mut self) {
        self.forget_events();
        self.whereabouts.forget();
        self.riders.clear();
        self.timers.owned.clear();
        self.attachments.iter_mut().for_each(|attachments| attachments.clear());
        self.kinds.settled_mut().all.iter_mut().for_each(|kind| kind.output_is_stale = true);
    }
}
