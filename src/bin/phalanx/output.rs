//! Results on standard output, and messages on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use serde::Serialize;
use serde_json::ser::Formatter;
use unicode_width::UnicodeWidthStr;

use crate::failure::Failure;
use crate::options::Context;

/// A command's result. It serialises to what `--json` prints.
pub trait Report: Serialize {
    /// The same for people. Text from files goes through [`Table`] or [`printable`].
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()>;
}

/// Prints a result. A reader that stops early, as `head` does, is no failure.
pub fn print(report: &impl Report, context: &Context) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    let written = if context.json {
        let mut json = serde_json::Serializer::with_formatter(&mut out, PrintableJson);
        report.serialize(&mut json).map_err(io::Error::from).and_then(|()| writeln!(out))
    } else {
        report.write_text(&mut out)
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::input(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

/// Sixteen hexadecimal digits; a string in JSON, whose numbers have only 53 bits.
pub struct Hash(pub u64);

impl Display for Hash {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Serialize for Hash {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Prints one line on standard error.
pub fn message(text: impl Display) {
    // If this fails, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
}

/// The text, with escapes for characters that would command a terminal.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for c in text.chars() {
        if commands_terminal(c) { printable.extend(c.escape_default()) } else { printable.push(c) }
    }
    printable
}

/// Controls, and the marks that reorder the rest of a line.
fn commands_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// JSON itself escapes only the controls below a space.
struct PrintableJson;

impl Formatter for PrintableJson {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, s: &str) -> io::Result<()> {
        s.chars().try_for_each(|c| match commands_terminal(c) {
            true => write!(out, "\\u{:04x}", u32::from(c)),
            false => write!(out, "{c}"),
        })
    }
}

/// Aligned columns under their headings.
pub struct Table<const COLUMNS: usize> {
    right_aligned: [bool; COLUMNS],
    rows: Vec<[String; COLUMNS]>,
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    /// A heading that starts with `>` aligns its column to the right.
    pub fn new(headings: [&str; COLUMNS]) -> Self {
        Self {
            right_aligned: headings.map(|heading| heading.starts_with('>')),
            rows: vec![headings.map(|heading| heading.trim_start_matches('>').to_owned())],
        }
    }

    pub fn row(&mut self, cells: [&dyn Display; COLUMNS]) {
        self.rows.push(cells.map(|cell| printable(&cell.to_string())));
    }

    /// Writes a blank line and the table, or nothing if it has no rows.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        /// A longer cell shifts its own row, rather than widen all the others.
        const MAX_WIDTH: usize = 100;
        if self.rows.len() == 1 {
            return Ok(());
        }
        let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
            let widths = self.rows.iter().map(|row| row[column].width());
            widths.filter(|&width| width <= MAX_WIDTH).max().unwrap_or(0)
        });
        writeln!(out)?;
        for row in &self.rows {
            let cells: [String; COLUMNS] = std::array::from_fn(|column| {
                let cell = &row[column];
                let padding = " ".repeat(widths[column].saturating_sub(cell.width()));
                if self.right_aligned[column] { padding + cell } else { cell.clone() + &padding }
            });
            writeln!(out, "{}", cells.join("  ").trim_end())?;
        }
        Ok(())
    }
}
