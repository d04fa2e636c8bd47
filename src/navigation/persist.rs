//! Navigation in a snapshot.

use super::error::check_point;
use super::level::MAX_SIZE;
use super::level::changes::{BUILT_IN, MAX_LINKS};
use super::mesh::{Id, Spot};
use super::mover::{Mover, Tie};
use super::navigator::Navigator;
use super::route::{Asker, Crossing, Goal, Need, Pending, Planner, Route, State, Target, Waypoint};
use super::{Level, Link, LinkId, Movers, Obstacle, ObstacleId};
use crate::math::{Affine, Vec3};
use crate::snapshot::{Element, Fit, Outcome, Persist, Section, Snapshot, SnapshotError, Writer};
use crate::{Handle, Rows};

type Read<T> = Result<T, SnapshotError>;

fn records<T: Element, const N: usize>(from: Section<'_>, name: &str) -> Read<Vec<[T; N]>> {
    Ok(from.field(name)?.column()?.iter().collect())
}

/// Exactly `count` records, whose floats are all of a size that steps can leave.
fn floats<const N: usize>(from: Section<'_>, name: &str, count: usize) -> Read<Vec<[f32; N]>> {
    let records = Vec::from_iter(from.column::<f32, N>(name, count)?.iter());
    match records.as_flattened().iter().all(|it| it.abs() <= 1e15) {
        true => Ok(records),
        false => Err(from.malformed(format!("`{name}` is not finite"))),
    }
}

/// Writes a record for each of the section's handles.
pub(crate) fn save_movers<'a, I: Iterator<Item = &'a Mover>>(
    out: &mut Writer<'_>,
    movers: impl Fn() -> I,
) {
    let floats = |it: &Mover| *it.quads().as_flattened().first_chunk::<15>().expect("it has 16");
    out.owned().column("mover", movers().map(floats));
    out.owned().column("mover_bits", movers().map(|it| [it.word]));
}

/// It is `None` if the section has none.
pub(crate) fn read_movers(from: Section<'_>, count: usize) -> Read<Option<Vec<Mover>>> {
    if from.find_field("mover").is_none() {
        return Ok(None);
    }
    let (floats, words) =
        (from.column::<f32, 15>("mover", count)?, from.column("mover_bits", count)?);
    let movers = Vec::from_iter(floats.iter().zip(words.iter()).map(|(floats, [word])| {
        let mut mover = Mover::BLANK;
        mover.word = word;
        mover.quads_mut().as_flattened_mut()[..15].copy_from_slice(&floats);
        mover
    }));
    match movers.iter().all(Mover::is_sound) {
        true => Ok(Some(movers)),
        false => Err(from.malformed("a mover has a value that is out of range")),
    }
}

/// Writes a record for each of the section's handles, unless nobody follows another.
pub(crate) fn save_ties<'a, I: Iterator<Item = &'a Tie>>(
    out: &mut Writer<'_>,
    ties: impl Fn() -> I,
) {
    if ties().any(|tie| *tie != Tie::default()) {
        out.owned().column("follows", ties().map(|tie| [tie.other.to_bits()]));
        out.owned().column::<f32, 2>("slot", ties().map(|tie| tie.offset.into()));
    }
}

/// It is empty if nobody follows another.
pub(crate) fn read_ties(from: Section<'_>, count: usize) -> Read<Vec<Tie>> {
    if from.find_field("follows").is_none() {
        return Ok(Vec::new());
    }
    let both =
        from.column::<u64, 1>("follows", count)?.iter().zip(floats::<2>(from, "slot", count)?);
    Ok(both
        .map(|([other], slot)| Tie { other: Handle::from_bits(other), offset: slot.into() })
        .collect())
}

/// Writes the routes of the living, if there are any. The section has their handles.
pub(crate) fn save_routes(out: &mut Writer<'_>, rows: &Rows, movers: &[Mover], routes: &[Route]) {
    static BLANK: std::sync::LazyLock<Route> = std::sync::LazyLock::new(Route::default);
    let own = |who: Handle| movers.get(who.row())?.own_route(routes.get(who.row()));
    if !rows.handles().any(|who| own(who).is_some()) {
        return;
    }
    let routes = || rows.handles().map(|who| own(who).unwrap_or(&BLANK));
    let (waypoints, crossings) =
        (|| routes().flat_map(|it| &it.waypoints), || routes().flat_map(|it| &it.crossing));
    out.section("routes", |out| {
        out.owned().column(
            "state",
            routes().map(|it| [it.state as u8, it.need as u8, it.crossing.is_some().into()]),
        );
        out.owned().column("counts", routes().map(|it| [it.level, it.waypoints.len() as u32]));
        out.owned().column::<f32, 6>("ends", routes().map(|it| bytemuck::cast([it.asked, it.end])));
        out.column(
            "waypoints",
            waypoints().map(|it| [it.point.x, it.point.y, it.point.z, it.rest]),
        );
        out.column("waypoint_links", waypoints().map(|it| [it.link.map_or(0, LinkId::to_bits)]));
        out.column(
            "crossings",
            crossings().map(|it| [it.to.x, it.to.y, it.to.z, it.left, it.speed]),
        );
        out.column("crossing_links", crossings().map(|it| [it.link.to_bits()]));
    });
}

/// One for each row, or none.
pub(crate) fn read_routes(from: Section<'_>, rows: &Rows) -> Read<Vec<Route>> {
    let Some(from) = from.find_section("routes") else { return Ok(Vec::new()) };
    let (count, bad) = (rows.alive_count(), || from.malformed("a route is not whole"));
    let (states, counts) =
        (from.column::<u8, 3>("state", count)?, from.column::<u32, 2>("counts", count)?);
    let links = records::<u64, 1>(from, "waypoint_links")?;
    let waypoints = floats(from, "waypoints", links.len())?.into_iter().zip(links);
    let mut waypoints = waypoints.map(|([x, y, z, rest], [link])| Waypoint {
        point: Vec3::new(x, y, z),
        rest,
        link: (link != 0).then_some(LinkId(link)),
    });
    let links = records::<u64, 1>(from, "crossing_links")?;
    let crossings = floats(from, "crossings", links.len())?.into_iter().zip(links);
    let mut crossings = crossings.map(|([x, y, z, left, speed], [link])| {
        Box::new(Crossing { link: LinkId(link), to: Vec3::new(x, y, z), left, speed })
    });

    let mut routes = vec![Route::default(); rows.row_count()];
    for (record, (who, ends)) in rows.handles().zip(floats::<6>(from, "ends", count)?).enumerate() {
        let ([state, need, crosses], [level, count]) = (states.get(record), counts.get(record));
        let states = [State::None, State::Whole, State::Partial, State::NoWay, State::Fleeing];
        let ([asked, end], count) = (bytemuck::cast(ends), count as usize);
        routes[who.row()] = Route {
            state: *states
                .get(usize::from(state))
                .filter(|_| count <= waypoints.len() && crosses < 2)
                .ok_or_else(bad)?,
            need: *[Need::None, Need::Soon, Need::Now].get(usize::from(need)).ok_or_else(bad)?,
            asked,
            end,
            level,
            waypoints: waypoints.by_ref().take(count).collect(),
            crossing: (crosses == 1).then(|| crossings.next().ok_or_else(bad)).transpose()?,
            ..Route::default()
        };
    }
    if waypoints.len() + crossings.len() == 0 { Ok(routes) } else { Err(bad()) }
}

/// A level's obstacles and links, once they have been checked.
struct SavedChanges {
    latest: u64,
    obstacles: Vec<(ObstacleId, Obstacle)>,
    links: Vec<(LinkId, Link)>,
}

impl Level {
    /// It also says whether the floors are the same.
    fn read(&self, from: Section<'_>, fit: &mut Fit) -> Read<(SavedChanges, bool)> {
        let is_same = from.value::<u64>("fingerprint")? == self.fingerprint;
        if !is_same {
            fit.allow(("level", "ground"), Outcome::Kept, || {
                from.other_assets("the level is different")
            })?;
        }
        let (latest, bad) = (from.value::<u64>("latest")?, |cause| from.malformed(cause));
        let ids = |name| {
            let ids = records::<u64, 1>(from, name)?.into_flattened();
            let is_sound = ids.is_sorted_by(|a, b| a < b)
                && ids.iter().all(|id| (1..=latest).contains(id) || *id >= ObstacleId::OWNED);
            if is_sound && latest < BUILT_IN.start {
                Ok(ids)
            } else {
                Err(from.malformed("its ids are out of order"))
            }
        };
        let (mut obstacles, mut links, own) = (Vec::new(), Vec::new(), ids("obstacle_ids")?);
        for ([x, y, z, a, b, c, turn, round], id) in
            floats(from, "obstacles", own.len())?.into_iter().zip(own)
        {
            let cuboid = Obstacle::cuboid(Vec3::new(x, y, z), Vec3::new(a, b, c)).with_turn(turn);
            cuboid.check().map_err(bad)?;
            obstacles.push((ObstacleId(id), Obstacle { is_round: round != 0.0, ..cuboid }));
        }
        let own = ids("link_ids")?;
        super::NavError::check_limit("links", own.len() as u64, MAX_LINKS as u64).map_err(bad)?;
        for ([ends @ .., one_way, cost, widest, speed, tag], id) in
            floats::<11>(from, "links", own.len())?.into_iter().zip(own)
        {
            let link = Link {
                ends: bytemuck::cast(ends),
                is_one_way: one_way != 0.0,
                cost,
                widest,
                speed,
                tag: tag as u8,
            };
            link.check().map_err(bad)?;
            links.push((LinkId(id), link));
        }
        Ok((SavedChanges { latest, obstacles, links }, is_same))
    }

    fn apply(&mut self, saved: &SavedChanges) {
        self.change_to(&saved.obstacles, &saved.links);
        self.changes.latest = saved.latest;
    }
}

/// Only the obstacles and links are stored. A restore costs as much as adding and removing those that differ.
impl Persist for Level {
    fn save(&self, out: &mut Writer<'_>) {
        out.unhashed().value("fingerprint", self.fingerprint);
        out.value("latest", self.changes.latest);
        let obstacles = || self.obstacles().filter(|it| !BUILT_IN.contains(&it.0.to_bits()));
        let links = || self.links().filter(|it| !BUILT_IN.contains(&it.0.to_bits()));
        out.column("obstacle_ids", obstacles().map(|it| [it.0.to_bits()]));
        out.column("obstacles", obstacles().map(|it| it.1.to_floats()));
        out.column("link_ids", links().map(|it| [it.0.to_bits()]));
        out.column("links", links().map(|it| it.1.to_floats()));
    }

    fn check(&self, from: Section<'_>) -> Read<()> {
        self.read(from, &mut Fit::exact()).map(drop)
    }

    fn restore(&mut self, from: Section<'_>) -> Read<()> {
        self.read(from, &mut Fit::exact()).map(|saved| self.apply(&saved.0))
    }

    fn restore_blank(&mut self) {
        self.apply(&SavedChanges { latest: 0, obstacles: Vec::new(), links: Vec::new() });
    }
}

impl Target {
    /// A missing start is stored as the goal.
    fn to_record(self) -> ([u32; 3], [f32; 6]) {
        let spots = [self.goal, self.start.unwrap_or(self.goal)];
        let words = [self.size.into(), spots[0].region.to_bits(), spots[1].region.to_bits()];
        (words, bytemuck::cast(spots.map(|spot| spot.point)))
    }

    fn from_record(
        [size, goal, start]: [u32; 3],
        floats: [f32; 6],
        has_start: bool,
    ) -> Option<Self> {
        let [to, from]: [Vec3; 2] = bytemuck::cast(check_point("", &floats).map(|()| floats).ok()?);
        let spot = |point, region| Spot { point, region: Id::from_bits(region) };
        let size = u8::try_from(size).ok().filter(|size| (1..=MAX_SIZE).contains(size))?;
        Some(Self { size, goal: spot(to, goal), start: has_start.then(|| spot(from, start)) })
    }
}

impl Planner {
    fn save(&self, out: &mut Writer<'_>) {
        let Self { level, goals, pending, cursors: [now, soon], setbacks, .. } = self;
        let targets = || {
            goals
                .iter()
                .map(|it| it.target)
                .chain(pending.map(|it| it.target))
                .map(Target::to_record)
        };
        let progress = |it: &Goal| {
            let (settled, stage) =
                it.field.map_or((0, 0), |(settled, done)| (settled, 1 + u64::from(done)));
            [it.spent.into(), it.used, settled.into(), stage]
        };
        out.value("content", *level);
        out.column("queue", [[now.0, now.1, soon.0, soon.1, *setbacks]]);
        out.column("regions", targets().map(|it| it.0));
        out.column("points", targets().map(|it| it.1));
        out.column("goals", goals.iter().map(progress));
        out.column("pending", pending.map(|it| [it.asker.0, it.asker.1, it.settled]));
    }

    fn read(from: Section<'_>) -> Read<Self> {
        let (goals, pending) =
            (records::<u64, 4>(from, "goals")?, records::<u32, 3>(from, "pending")?);
        let (count, bad) =
            (goals.len() + pending.len(), || from.malformed("a search is out of range"));
        let (regions, points) = (from.column("regions", count)?, from.column("points", count)?);
        let target = |at: usize| {
            Target::from_record(regions.get(at), points.get(at), at >= goals.len()).ok_or_else(bad)
        };
        let [a, b, c, d, setbacks] = from.column("queue", 1)?.get(0);
        let fields = goals.iter().filter(|it| it[3] > 0).count();
        if goals.len() > Goal::MOST
            || fields > Goal::MOST_FIELDS
            || pending.len() > 1
            || setbacks > Self::MOST_SETBACKS
        {
            return Err(bad());
        }
        let mut planner = Self::default();
        (planner.level, planner.cursors) = (from.value("content")?, [Asker(a, b), Asker(c, d)]);
        planner.setbacks = setbacks;
        for (at, &[spent, used, settled, stage]) in goals.iter().enumerate() {
            let field = (stage > 0).then_some((settled as u32, stage > 1));
            planner.goals.push(Goal { target: target(at)?, spent: spent as u32, used, field });
        }
        for [troop, row, settled] in pending {
            planner.pending =
                Some(Pending { asker: Asker(troop, row), target: target(count - 1)?, settled });
        }
        Ok(planner)
    }
}

pub(crate) struct SavedNavigator {
    /// With none, the level stays as it is.
    changes: Option<SavedChanges>,
    planner: Planner,
    /// Whether the saved routes are for another level, or for none. All movers must then be restarted.
    pub is_elsewhere: bool,
}

impl Navigator {
    /// With no level it writes nothing.
    pub fn save(&self, out: &mut Writer<'_>) {
        let Some(level) = &self.level else { return };
        out.section("navigation", |out| {
            out.section("level", |out| level.save(out));
            out.section("searches", |out| self.planner.save(out));
        });
    }

    pub fn read(&self, from: Section<'_>, fit: &mut Fit) -> Read<SavedNavigator> {
        let mut saved =
            SavedNavigator { changes: None, planner: Planner::default(), is_elsewhere: true };
        match (from.find_section("navigation"), &self.level) {
            (None, level) => saved.is_elsewhere = level.is_some(),
            (Some(from), None) => {
                fit.allow(("level", "ground"), Outcome::Dropped, || {
                    from.other_assets("it has a level, and now there is none")
                })?;
            }
            (Some(from), Some(level)) => {
                let (changes, is_same) = level.read(from.section("level")?, fit)?;
                let planner = Planner::read(from.section("searches")?)?;
                saved.changes = Some(changes);
                (saved.planner, saved.is_elsewhere) =
                    (if is_same { planner } else { saved.planner }, !is_same);
            }
        }
        Ok(saved)
    }

    pub fn apply(&mut self, saved: SavedNavigator) {
        self.level.iter_mut().zip(&saved.changes).for_each(|(level, changes)| level.apply(changes));
        self.planner.take_progress(saved.planner);
    }

    pub fn restore_blank(&mut self) {
        self.level.iter_mut().for_each(Level::restore_blank);
        self.planner.take_progress(Planner::default());
    }
}

/// Snapshots. Take them between steps.
impl Movers {
    /// Replaces what a buffer holds with all that changes: movers, routes, searches, obstacles and links.
    pub fn save(&self, bytes: &mut Vec<u8>) {
        Snapshot::write(bytes, |out| Persist::save(self, out));
    }

    /// Goes back to a saved state, from which they continue exactly as those that were saved.
    ///
    /// # Errors
    /// The snapshot is damaged, or was made with another level. They are then as they were.
    pub fn restore(&mut self, bytes: &[u8]) -> Read<()> {
        Persist::restore(self, Snapshot::open(bytes)?.root())
    }

    /// A hash of all that [`Movers::save`] stores, which is the same on every machine.
    pub fn state_hash(&self) -> u64 {
        Snapshot::hash_of(&mut Vec::new(), |out| Persist::save(self, out))
    }

    /// All but the navigator's part is in the first.
    fn read(&self, from: Section<'_>) -> Read<(Self, SavedNavigator)> {
        let rows = self.rows.restored(from, None)?;
        let (count, len) = (rows.alive_count(), rows.row_count());
        let movers = read_movers(from, count)?.ok_or_else(|| from.malformed("it has no movers"))?;
        let (roots, ties) = (from.column::<f32, 12>("root", count)?, read_ties(from, count)?);
        let mut saved = Self {
            roots: vec![Affine::IDENTITY; len],
            movers: vec![Mover::BLANK; len],
            ties: vec![Tie::default(); len],
            routes: read_routes(from, &rows)?,
            steps: from.value("steps")?,
            ..Self::default()
        };
        for (record, row) in rows.handles().map(Handle::row).enumerate() {
            (saved.roots[row], saved.movers[row]) =
                (bytemuck::cast(roots.get(record)), movers[record]);
            saved.ties[row] = ties.get(record).copied().unwrap_or_default();
        }
        Ok((Self { rows, ..saved }, self.navigator.read(from, &mut Fit::exact())?))
    }
}

impl Persist for Movers {
    fn save(&self, out: &mut Writer<'_>) {
        let rows = || self.rows.handles().map(Handle::row);
        self.rows.save(out);
        out.value("steps", self.steps);
        out.owned().column::<f32, 12>("root", rows().map(|row| bytemuck::cast(self.roots[row])));
        save_movers(out, || rows().map(|row| &self.movers[row]));
        save_ties(out, || rows().map(|row| &self.ties[row]));
        save_routes(out, &self.rows, &self.movers, &self.routes);
        self.navigator.save(out);
    }

    fn check(&self, from: Section<'_>) -> Read<()> {
        self.read(from).map(drop)
    }

    fn restore(&mut self, from: Section<'_>) -> Read<()> {
        let (mut saved, navigator) = self.read(from)?;
        if navigator.is_elsewhere {
            self.navigator.restart(&mut saved.movers, &mut saved.routes);
        }
        self.navigator.apply(navigator);
        *self = Self { navigator: std::mem::take(&mut self.navigator), ..saved };
        Ok(())
    }

    fn restore_blank(&mut self) {
        self.navigator.restore_blank();
        *self = Self { navigator: std::mem::take(&mut self.navigator), ..Self::default() };
    }
}
