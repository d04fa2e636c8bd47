//! The names and fingerprints of a crowd's definitions, and which of this crowd's each one is.

use crate::animation::library::Library;
use crate::animation::names::Names;
use crate::snapshot::{Section, SnapshotError, Writer};

/// For each saved definition of one kind: its name, and its index in this crowd. No index is there
/// twice.
pub(super) type Matched<'a> = Vec<(&'a str, usize)>;

/// The definitions of one kind. Some kinds have no names, and some have nothing else.
#[derive(Clone, Copy)]
struct Table<'a> {
    section: &'static str,
    what: &'static str,
    names: Option<&'a Names>,
    fingerprints: Option<&'a [u64]>,
}

fn tables(library: &Library) -> [Table<'_>; 8] {
    let prints = &library.fingerprints;
    [
        ("clips", "clip", Some(&library.clip_names), Some(&prints.clips)),
        ("layers", "layer", Some(&library.layer_names), Some(&prints.layers)),
        ("parameters", "parameter", Some(&library.parameter_names), None),
        ("events", "event", Some(&library.event_names), None),
        ("chains", "IK chain", Some(&library.chain_names), Some(&prints.chains)),
        ("sockets", "socket", Some(&library.socket_names), Some(&prints.sockets)),
        ("hit_boxes", "hit box", None, Some(&prints.hit_boxes)),
        ("joint_sets", "joint set", None, Some(&prints.joint_sets)),
    ]
    .map(|(section, what, names, prints)| Table {
        section,
        what,
        names,
        fingerprints: prints.map(Vec::as_slice),
    })
}

pub(super) fn save(out: &mut Writer<'_>, library: &Library) {
    out.value("skeleton", library.skeleton.fingerprint);
    for table in tables(library) {
        out.section(table.section, |out| table.save(out));
    }
    let marks = || {
        let clips = (0u16..).zip(&library.clips);
        clips.flat_map(|(clip, playable)| playable.events.iter().map(move |&mark| (clip, mark)))
    };
    out.section("marks", |out| {
        out.column("clip", marks().map(|(clip, _)| [clip]));
        out.column("event", marks().map(|(_, (_, event))| [event.index() as u16]));
        out.column("time", marks().map(|(_, (time, _))| [time + 0.0]));
    });
}

/// Format 1 was written by a release that read some model files wrongly. Their clips now have other
/// keys or lengths, and a character that was turned has other directions, so names must do.
fn goes_by_name(from: Section<'_>, library: &Library) -> bool {
    let has_file_clip = || library.clips.iter().any(|playable| playable.clip.from_file);
    from.version() == 1 && (library.skeleton.from_file || has_file_clip())
}

/// What the indices of a snapshot mean in this crowd.
pub(super) struct Ids<'a> {
    pub clips: Matched<'a>,
    pub layers: Matched<'a>,
    pub parameters: Matched<'a>,
    pub events: Matched<'a>,
    pub chains: Matched<'a>,
    pub joint_sets: Matched<'a>,
}

impl<'a> Ids<'a> {
    pub fn read(from: Section<'a>, library: &Library) -> Result<Self, SnapshotError> {
        if from.value::<u64>("skeleton")? != library.skeleton.fingerprint {
            return Err(from.other_assets("the skeleton is different"));
        }
        let by_name = goes_by_name(from, library);
        let [clips, layers, parameters, events, chains, sockets, hit_boxes, joint_sets] =
            tables(library).map(|table| table.find_all(from.section(table.section)?, by_name));
        let ids = Self {
            clips: clips?,
            layers: layers?,
            parameters: parameters?,
            events: events?,
            chains: chains?,
            joint_sets: joint_sets?,
        };
        sockets.and(hit_boxes)?;
        ids.check_marks(from.section("marks")?, library, by_name)?;
        Ok(ids)
    }

    /// This crowd may have more.
    fn check_marks(
        &self,
        from: Section<'_>,
        library: &Library,
        by_name: bool,
    ) -> Result<(), SnapshotError> {
        let clips = from.field("clip")?.column::<u16, 1>()?;
        let events = from.column::<u16, 1>("event", clips.len())?;
        let times = from.column::<f32, 1>("time", clips.len())?;
        for (([clip], [event]), [time]) in clips.iter().zip(events.iter()).zip(times.iter()) {
            let (Some(&(clip_name, clip)), Some(&(name, event))) =
                (self.clips.get(usize::from(clip)), self.events.get(usize::from(event)))
            else {
                return Err(from.malformed("a mark has an unknown clip or event"));
            };
            let marks = &library.clips[clip].events;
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
            out.texts("names", names.all().iter().map(String::as_str));
        }
        if let Some(fingerprints) = self.fingerprints {
            out.column("fingerprints", fingerprints.iter().map(|&print| [print]));
        }
    }

    fn len(&self) -> usize {
        self.fingerprints.map_or(self.names.map_or(0, |names| names.all().len()), <[u64]>::len)
    }

    fn key(&self, index: usize) -> (&'own str, u64) {
        let name = self.names.map_or("", |names| &names.all()[index]);
        (name, self.fingerprints.map_or(0, |prints| prints[index]))
    }

    /// Among those of one name and fingerprint, the nth that was saved is this crowd's nth.
    fn find_all<'a>(&self, from: Section<'a>, by_name: bool) -> Result<Matched<'a>, SnapshotError> {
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
        if by_name && self.names.is_some() {
            self.hand_out(&saved, &mut found, false);
        }
        let matched = |(at, (&key, index)): (usize, (&(&'a str, u64), Option<usize>))| {
            Ok((key.0, index.ok_or_else(|| from.other_assets(self.lack(at, key)))?))
        };
        saved.iter().zip(found).enumerate().map(matched).collect()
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
