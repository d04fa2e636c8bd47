//! A history in a snapshot. Each record has the characters that differ from the next older one.

use std::rc::Rc;

use super::{Frame, History};
use crate::animation::assets::persist::SavedIds;
use crate::animation::assets::set::Assets;
use crate::animation::playback::columns::{Reading, Saving};
use crate::animation::playback::owners::Owners;
use crate::animation::playback::states::SavedStates;
use crate::heap::flat;
use crate::rows::{has_bit_within, set_bit, set_bits};
use crate::snapshot::{Section, SnapshotError, Writer};
use crate::{Handle, Rows};

const CHANGED: &str = "changed";

/// Working memory for rewinding and saving.
#[derive(Debug, Default)]
pub(crate) struct Rewound {
    pub frame: Frame,
    older: Frame,
    changed: Vec<u64>,
    words: Vec<u32>,
}

impl Rewound {
    pub fn heap_bytes(&self) -> usize {
        self.frame.heap_bytes() + self.older.heap_bytes() + flat(&self.changed) + flat(&self.words)
    }
}

impl History {
    /// The oldest first, each named by its age.
    pub fn save(&self, out: &mut Writer<'_>, assets: &Assets, scratch: &mut Rewound) {
        let Rewound { frame, older, changed, words } = scratch;
        for age in (0..self.len()).rev() {
            std::mem::swap(frame, older);
            self.rewind(age, frame, assets);
            let had = |row| {
                age + 1 < self.len()
                    && has_bit_within(&older.alive, row)
                    && older.handles[row] == frame.handles[row]
            };
            changed.clear();
            for row in set_bits(&frame.alive) {
                set_bit(
                    changed,
                    row,
                    !(had(row) && frame.states.has_same_row(&older.states, row, words)),
                );
            }
            let handle_of = |row: usize| frame.handles[row];
            out.section(decimal(age, &mut [0; 20]), |out| {
                if age + 1 == self.len() || !frame.living().eq(older.living()) {
                    out.handles(frame.living());
                }
                out.section(CHANGED, |out| {
                    out.handles(set_bits(changed).map(handle_of));
                    frame.states.save(
                        out,
                        Saving { assets, rows: changed, handle_of: &handle_of },
                        false,
                    );
                });
            });
        }
    }
}

/// The oldest first: who was alive, and those who had changed.
pub(crate) struct SavedHistory<'a>(Vec<(Owners<'a>, SavedStates<'a>)>);

impl<'a> SavedHistory<'a> {
    /// `rows` is how many the crowd has.
    pub fn read(
        from: Section<'a>,
        rows: usize,
        ids: &Rc<SavedIds<'a>>,
        assets: &Assets,
    ) -> Result<Self, SnapshotError> {
        // Format 1 has whole records, the latest first.
        let (mut sections, is_whole) = (Vec::from_iter(from.sections()), from.version() == 1);
        if is_whole {
            sections.reverse();
        }
        let mut records = Vec::<(Owners<'a>, SavedStates<'a>)>::new();
        for record in sections {
            let alive = match records.last() {
                Some(&(older, _)) if record.find_field("handles").is_none() => older,
                _ => Owners::of(record)?,
            };
            let is_valid = |handle: Handle| handle != Handle::NONE && handle.row() < rows;
            if !(alive.rows().is_sorted_by(|a, b| a < b) && alive.handles().all(is_valid)) {
                return Err(record.malformed("its handles are out of order, or not of this crowd"));
            }
            let changed = if is_whole { record } else { record.section(CHANGED)? };
            let reading =
                Reading { owners: Owners::among(changed, alive, false)?, ids: ids.clone() };
            records.push((alive, SavedStates::read(changed, reading, assets, false)?));
        }
        Ok(Self(records))
    }

    /// `history` is clear.
    pub fn apply(
        &self,
        history: &mut History,
        rows: &Rows,
        assets: &Assets,
        scratch: &mut Rewound,
    ) {
        if self.0.is_empty() || history.limit == 0 {
            return;
        }
        let Frame { alive, states, serial, .. } = &mut scratch.frame;
        *serial = None;
        states.blank(rows.row_count());
        states.fit(assets, rows.row_count(), false);
        for (living, changed) in &self.0 {
            alive.clear();
            living.rows().for_each(|row| set_bit(alive, row, true));
            changed.rows().for_each(|row| states.reset(row));
            changed.apply(states, assets);
            history.record(alive, living.handles().map(|saved| rows.adopt(saved)), states);
        }
    }
}

/// A number as a name, without allocating.
fn decimal(mut number: usize, buffer: &mut [u8; 20]) -> &str {
    let digits = &mut buffer[..=number.checked_ilog10().unwrap_or(0) as usize];
    for digit in digits.iter_mut().rev() {
        (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
    }
    str::from_utf8(digits).expect("digits are text")
}
