//! Posted signals in a snapshot.

use crate::behavior::{Contact, ContactPhase, Signal};
use crate::snapshot::{Section, SnapshotError, Writer};
use crate::{Handle, Rows};

const SIGNALS: &str = "signals";

/// See `Agents::signals`.
pub(super) type Posted = (Handle, usize, Signal);

fn to_record(&(agent, _, signal): &Posted) -> [u64; 4] {
    let (kind, detail, data) = match signal {
        Signal::Custom { id, data } => (0, id.into(), data),
        Signal::Contact { contact, phase, other } => (1 + contact as u64, phase as u64, other),
    };
    [agent.to_bits(), kind, detail, data]
}

fn from_record([_, kind, detail, data]: [u64; 4]) -> Option<Signal> {
    let contact = match kind {
        0 => return Some(Signal::Custom { id: detail.try_into().ok()?, data }),
        1 => Contact::Trigger,
        2 => Contact::Collision,
        _ => return None,
    };
    let phases = [ContactPhase::Enter, ContactPhase::Stay, ContactPhase::Exit];
    let phase = *phases.get(usize::try_from(detail).ok()?)?;
    Some(Signal::Contact { contact, phase, other: data })
}

/// In the order of their delivery. It allocates if they were posted in another.
pub(super) fn save(signals: &[Posted], rows: &Rows, out: &mut Writer<'_>) {
    let due = signals.iter().filter(|(agent, ..)| rows.contains(*agent));
    let row = |(agent, ..): &&Posted| agent.row();
    if !due.clone().map(|posted| row(&posted)).is_sorted() {
        let mut sorted = Vec::from_iter(due);
        sorted.sort_by_key(row);
        out.column(SIGNALS, sorted.into_iter().map(to_record));
    } else if due.clone().next().is_some() {
        out.column(SIGNALS, due.map(to_record));
    }
}

pub(super) fn read(from: Section<'_>, rows: &Rows) -> Result<Vec<Posted>, SnapshotError> {
    let Some(field) = from.find_field(SIGNALS) else { return Ok(Vec::new()) };
    let read = |(position, record): (usize, [u64; 4])| {
        let agent = rows.adopt(Handle::from_bits(record[0]));
        let signal = from_record(record).filter(|_| rows.contains(agent));
        let unfit = || field.malformed(format!("record {position} is no signal to a living agent"));
        Ok((agent, position, signal.ok_or_else(unfit)?))
    };
    field.column()?.iter().enumerate().map(read).collect()
}
