//! The names and fingerprints of a crowd's definitions in a snapshot, and which of this crowd's each
//! one is.

use super::ids::Id;
use super::names::Names;
use super::set::Assets;
use crate::navigation::body::BodyWords;
use crate::snapshot::{Fit, Outcome, Section, SnapshotError, Writer};

/// For each saved definition of one sort: its name, and its index in this crowd unless it was
/// dropped. No index is there twice.
pub(crate) type Matched<'a> = Vec<(&'a str, Option<usize>)>;

/// The definitions of one sort. Some sorts are saved with no names, and some with nothing else.
#[derive(Clone, Copy)]
struct Table<'a> {
    section: &'static str,
    what: &'static str,
    names: Option<&'a [String]>,
    fingerprints: Option<&'a [u64]>,
}

impl<'a> Table<'a> {
    fn new<I: Id>(section: &'static str, names: &'a Names<I>, prints: Option<&'a [u64]>) -> Self {
        Self { section, what: names.what, names: Some(names.all()), fingerprints: prints }
    }

    fn unnamed(self) -> Self {
        Self { names: None, ..self }
    }
}

fn tables(assets: &Assets) -> [Table<'_>; 9] {
    let prints = &assets.fingerprints;
    [
        Table::new("clips", &assets.clip_names, Some(&prints.clips)),
        Table::new("layers", &assets.layer_names, Some(&prints.layers)),
        Table::new("parameters", &assets.parameter_names, None),
        Table::new("events", &assets.event_names, None),
        Table::new("chains", &assets.chain_names, Some(&prints.chains)),
        Table::new("sockets", &assets.socket_names, Some(&prints.sockets)),
        Table::new("hit_boxes", &assets.hit_box_names, Some(&prints.hit_boxes)).unnamed(),
        Table::new("joint_sets", &assets.joint_set_names, Some(&prints.joint_sets)).unnamed(),
        Table::new(PARTS, &assets.part_names, None),
    ]
}

/// Format 1 has no such section.
const PARTS: &str = "parts";

impl Assets {
    pub fn save(&self, out: &mut Writer<'_>) {
        out.value("skeleton", self.skeleton.fingerprint);
        for table in tables(self) {
            out.section(table.section, |out| table.save(out));
        }
        if let Some(movement) = &self.movement {
            out.column("body", [movement.body.words()]);
        }
        let marks = || {
            let clips = (0u16..).zip(&self.clips);
            clips.flat_map(|(clip, playable)| playable.events.iter().map(move |&mark| (clip, mark)))
        };
        out.section("marks", |out| {
            out.column("clip", marks().map(|(clip, _)| [clip]));
            out.column("event", marks().map(|(_, (_, event))| [event.index() as u16]));
            out.column("time", marks().map(|(_, (time, _))| [time + 0.0]));
        });
    }

    /// Format 1 was written by a release that read some model files wrongly. Their clips now have
    /// other keys or lengths, and a character that was turned has other directions, so names must do.
    fn may_differ_from(&self, saved: Section<'_>) -> bool {
        let has_file_clip = || self.clips.iter().any(|playable| playable.clip.from_file);
        saved.version() == 1 && (self.skeleton.from_file || has_file_clip())
    }
}

/// What the indices of a snapshot mean in this crowd.
pub(crate) struct SavedIds<'a> {
    pub same_skeleton: bool,
    pub clips: Matched<'a>,
    pub layers: Matched<'a>,
    pub parameters: Matched<'a>,
    pub events: Matched<'a>,
    pub chains: Matched<'a>,
    pub joint_sets: Matched<'a>,
    pub parts: Matched<'a>,
    /// The body that it gave new characters, if a patch has changed that.
    pub old_body: Option<BodyWords>,
}

impl<'a> SavedIds<'a> {
    pub fn read(from: Section<'a>, assets: &Assets, fit: &mut Fit) -> Result<Self, SnapshotError> {
        let same_skeleton = from.value::<u64>("skeleton")? == assets.skeleton.fingerprint;
        if !same_skeleton {
            let refusal = || from.other_assets("the skeleton is different");
            fit.allow(("model", "skeleton"), Outcome::Kept, refusal)?;
        }
        let by_name = assets.may_differ_from(from);
        let [clips, layers, parameters, events, chains, sockets, hit_boxes, joint_sets, parts] =
            tables(assets).map(|table| match table.section {
                PARTS if from.version() == 1 => Ok(Vec::new()),
                section => table.find_all(from.section(section)?, by_name, fit),
            });
        let bodies = from.find_field("body").map(|it| it.column()).transpose()?;
        let is_patched = |old: &BodyWords| {
            !fit.exact && assets.movement.iter().any(|it| it.body.words() != *old)
        };
        let ids = Self {
            old_body: bodies.and_then(|it| it.iter().next()).filter(is_patched),
            same_skeleton,
            clips: clips?,
            layers: layers?,
            parameters: parameters?,
            events: events?,
            chains: chains?,
            joint_sets: joint_sets?,
            parts: parts?,
        };
        sockets.and(hit_boxes)?;
        if ids.layers.first().is_none_or(|&(_, index)| index != Some(0)) {
            return Err(from.malformed("its first layer is not the base"));
        }
        if fit.exact {
            ids.check_marks(from.section("marks")?, assets, by_name)?;
        }
        Ok(ids)
    }

    /// This crowd may have more.
    fn check_marks(
        &self,
        from: Section<'_>,
        assets: &Assets,
        by_name: bool,
    ) -> Result<(), SnapshotError> {
        let clips = from.field("clip")?.column::<u16, 1>()?;
        let events = from.column::<u16, 1>("event", clips.len())?;
        let times = from.column::<f32, 1>("time", clips.len())?;
        for (([clip], [event]), [time]) in clips.iter().zip(events.iter()).zip(times.iter()) {
            let (Some(&(clip_name, Some(clip))), Some(&(name, Some(event)))) =
                (self.clips.get(usize::from(clip)), self.events.get(usize::from(event)))
            else {
                return Err(from.malformed("a mark has an unknown clip or event"));
            };
            let marks = &assets.clips[clip].events;
            if by_name && marks.iter().any(|mark| mark.1.index() == event) {
                continue;
            }
            let later = marks[marks.partition_point(|mark| mark.0 < time)..].iter();
            if !later.take_while(|mark| mark.0 == time).any(|mark| mark.1.index() == event) {
                let cause = format!("clip `{clip_name}` has no mark `{name}` at {time} s");
                return Err(from.other_assets(cause));
            }
        }
        Ok(())
    }
}

impl<'own> Table<'own> {
    fn save(&self, out: &mut Writer<'_>) {
        if let Some(names) = self.names {
            out.texts("names", names.iter().map(String::as_str));
        }
        if let Some(fingerprints) = self.fingerprints {
            out.column("fingerprints", fingerprints.iter().map(|&print| [print]));
        }
    }

    fn len(&self) -> usize {
        self.fingerprints.map_or(self.names.map_or(0, <[String]>::len), <[u64]>::len)
    }

    fn key(&self, index: usize) -> (&'own str, u64) {
        let name = self.names.map_or("", |names| &names[index]);
        (name, self.fingerprints.map_or(0, |prints| prints[index]))
    }

    /// Among those of one name and fingerprint, the nth that was saved is this crowd's nth. With
    /// `by_name`, one of another fingerprint is as good.
    fn find_all<'a>(
        &self,
        from: Section<'a>,
        by_name: bool,
        fit: &mut Fit,
    ) -> Result<Matched<'a>, SnapshotError> {
        let prints = self.fingerprints.map(|_| from.field("fingerprints")?.column::<u64, 1>());
        let prints = prints.transpose()?;
        let names = self.names.map(|_| from.field("names")).transpose()?;
        let count = match (prints, names) {
            (Some(prints), Some(names)) => names.counting(prints.len()).map(|_| prints.len())?,
            (Some(prints), None) => prints.len(),
            (None, _) => from.field("names")?.texts()?.count(),
        };
        let mut names = names.map(|names| names.texts()).transpose()?.into_iter().flatten();
        let saved = Vec::from_iter((0..count).map(|saved| {
            (names.next().unwrap_or_default(), prints.map_or(0, |prints| prints.get(saved)[0]))
        }));

        let mut found = vec![None; count];
        self.hand_out(&saved, &mut found, true);
        if (by_name || !fit.exact) && self.names.is_some() {
            self.hand_out(&saved, &mut found, false);
        }
        for (at, (&key, index)) in saved.iter().zip(&found).enumerate() {
            let outcome = match *index {
                Some(index) if by_name || self.key(index) == key => continue,
                Some(_) => Outcome::Kept,
                None => Outcome::Dropped,
            };
            let name = if self.names.is_some() { key.0 } else { &at.to_string() };
            fit.allow((self.what, name), outcome, || from.other_assets(self.lack(at, key)))?;
        }
        Ok(saved.iter().map(|key| key.0).zip(found).collect())
    }

    /// Gives the saved definitions that have no index yet those of this crowd that are still free.
    fn hand_out(&self, saved: &[(&str, u64)], found: &mut [Option<usize>], by_fingerprint: bool) {
        let print = |print: u64| if by_fingerprint { print } else { 0 };
        let mut free = vec![true; self.len()];
        found.iter().flatten().for_each(|&index| free[index] = false);
        let keyed = |index: usize| ((self.key(index).0, print(self.key(index).1)), index);
        let mut sorted = Vec::from_iter((0..self.len()).filter(|&index| free[index]).map(keyed));
        sorted.sort_unstable();
        // For the first of each key in `sorted`, how many with that key have been given out.
        let mut taken = vec![0; sorted.len() + 1];
        for (&(name, saved), found) in saved.iter().zip(found).filter(|it| it.1.is_none()) {
            let key = (name, print(saved));
            let first = sorted.partition_point(|own| own.0 < key);
            *found = sorted.get(first + taken[first]).filter(|own| own.0 == key).map(|own| own.1);
            taken[first] += usize::from(found.is_some());
        }
    }

    fn lack(&self, saved: usize, (name, print): (&str, u64)) -> String {
        let what = self.what;
        if self.names.is_none() {
            return format!("{what} {saved} is missing or different");
        }
        let mut keys = (0..self.len()).map(|index| self.key(index));
        let changed = keys.any(|own| own.0 == name && own.1 != print);
        format!("{what} `{name}` is {}", if changed { "different" } else { "missing" })
    }
}
