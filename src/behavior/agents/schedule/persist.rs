//! Pauses and think intervals in a snapshot.

use super::{RowSet, Schedule, Timing};
use crate::Rows;
use crate::rows::{has_bit, set_bits};
use crate::snapshot::{Column, Element, Section, SnapshotError, Writer};

/// The fields of a section, each of which may be left out.
struct Saved<'a> {
    paused: Vec<u64>,
    late: Vec<u64>,
    turns: Option<Column<'a, u16, 2>>,
    times: [Option<Column<'a, u64>>; 3],
}

/// One living agent of a section.
struct Record {
    row: usize,
    paused: bool,
    late: bool,
    interval: usize,
    turn: usize,
    timing: Timing,
}

const TIMES: [&str; 3] = ["last thought", "paused at", "missed"];

impl<'a> Saved<'a> {
    /// `None` if all agents think in every tick, and always have.
    fn new(rows: &Rows, from: Section<'a>) -> Result<Option<Self>, SnapshotError> {
        fn optional<'a, T: Element, const N: usize>(
            from: Section<'a>,
            name: &str,
            rows: &Rows,
        ) -> Result<Option<Column<'a, T, N>>, SnapshotError> {
            from.find_field(name).map(|f| f.counting(rows.alive_count())?.column()).transpose()
        }
        if from.fields().all(|field| field.name() == "ticks") {
            return Ok(None);
        }
        let set = |name| match from.find_field(name) {
            Some(field) => field.bits(rows.alive_mask()).map(Vec::from_iter),
            None => Ok(vec![0; rows.alive_mask().len()]),
        };
        let [thought, paused_at, missed] = TIMES.map(|name| optional(from, name, rows));
        Ok(Some(Self {
            paused: set("paused")?,
            late: set("late")?,
            turns: optional(from, "turn", rows)?,
            times: [thought?, paused_at?, missed?],
        }))
    }

    fn records(&self, rows: &Rows) -> impl Iterator<Item = Record> {
        set_bits(rows.alive_mask()).enumerate().map(|(index, row)| {
            let [interval, turn] = self.turns.map_or([1, 0], |turns| turns.get(index));
            let time = |field: usize| self.times[field].map_or(0, |times| times.get(index)[0]);
            let (last_thought, paused_at, missed) = (time(0), time(1), time(2));
            Record {
                row,
                paused: has_bit(&self.paused, row),
                late: has_bit(&self.late, row),
                interval: interval.into(),
                turn: turn.into(),
                timing: Timing { turn: (0, 0), last_thought, paused_at, missed },
            }
        })
    }
}

impl RowSet {
    fn is_empty(&self) -> bool {
        self.0.iter().all(|&block| block == 0)
    }
}

impl Schedule {
    pub(in crate::behavior::agents) fn save(&self, rows: &Rows, out: &mut Writer<'_>) {
        out.value("ticks", self.ticks);
        if self.is_plain() {
            return;
        }
        let living = || set_bits(rows.alive_mask());
        if !self.slow.is_empty() {
            let turn = |row| match self.interval(row) {
                1 => [1, 0],
                interval => [interval as u16, self.timings[row].turn.1],
            };
            out.owned().column("turn", living().map(turn));
        }
        if !self.late.is_empty() {
            out.bits("late", self.late.0.iter().copied());
            out.owned().column(TIMES[0], living().map(|row| [self.last_thought(row).unwrap_or(0)]));
        }
        if !self.paused.is_empty() {
            out.bits("paused", self.paused.0.iter().copied());
            let since = |row| [if self.paused.has(row) { self.timings[row].paused_at } else { 0 }];
            out.owned().column(TIMES[1], living().map(since));
        }
        if self.timings.iter().any(|timing| timing.missed != 0) {
            out.owned().column(TIMES[2], living().map(|row| [self.missed(row)]));
        }
    }

    pub(in crate::behavior::agents) fn check(
        rows: &Rows,
        now: u64,
        from: Section<'_>,
    ) -> Result<(), SnapshotError> {
        from.value::<u64>("ticks")?;
        let Some(saved) = Saved::new(rows, from)? else { return Ok(()) };
        saved.records(rows).try_for_each(|Record { row, paused, late, interval, turn, timing }| {
            if turn >= interval || interval > if late { Self::LONGEST_INTERVAL } else { 1 } {
                return Err(
                    from.malformed(format!("row {row} cannot have turn {turn} of {interval}"))
                );
            }
            let own_now = if paused { timing.paused_at } else { now };
            if own_now > now || timing.last_thought.max(timing.missed) > own_now {
                return Err(from.malformed(format!("a time of row {row} lies in its future")));
            }
            Ok(())
        })
    }

    /// Takes on a section that has been checked.
    pub(in crate::behavior::agents) fn restore(
        &mut self,
        rows: &Rows,
        from: Section<'_>,
    ) -> Result<(), SnapshotError> {
        self.clear();
        self.ticks = from.value("ticks")?;
        let Some(saved) = Saved::new(rows, from)? else { return Ok(()) };
        self.paused.0.extend(&saved.paused);
        self.late.0.extend(&saved.late);
        self.timings.resize(rows.row_count(), Timing::default());
        saved.records(rows).for_each(|Record { row, interval, turn, timing, .. }| {
            self.timings[row] = timing;
            if interval > 1 {
                let rota = self.rota(interval);
                self.join(row, rota, turn);
            }
        });
        Ok(())
    }

    /// Makes it new, but for its memory.
    pub(in crate::behavior::agents) fn clear(&mut self) {
        self.ticks = 0;
        self.timings.clear();
        for set in [&mut self.paused, &mut self.slow, &mut self.late] {
            set.0.clear();
        }
        for (count, members) in self.rotas.iter_mut().flatten() {
            *count = 0;
            members.0.clear();
        }
    }
}
