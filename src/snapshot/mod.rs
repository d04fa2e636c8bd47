//! Saving changing state as bytes, and restoring it.
//!
#![doc = include_str!("../../docs/formats/snapshot.md")]

mod compare;
mod element;
mod error;
mod field;
mod fit;
mod reader;
mod writer;

pub use compare::Difference;
pub use element::Element;
pub use error::SnapshotError;
pub use field::{Column, Field};
pub(crate) use fit::Fit;
pub use fit::{Adjustment, Outcome};
pub use reader::{Section, Snapshot};
pub use writer::Writer;

/// The format that this release writes. It reads this one and all before it.
pub const VERSION: u32 = 2;

/// How deep sections may lie within each other.
const MAX_DEPTH: usize = 32;
const MAGIC: [u8; 8] = *b"PHLXSNAP";
/// The magic, the version and the length.
const HEADER_BYTES: usize = 20;
const CHECKSUM_BYTES: usize = 8;
/// The field that says whose the records of its section are.
const HANDLES: &str = "handles";

/// The first byte of an entry, for those that are no [`Element`].
mod tag {
    pub const SECTION: u8 = 0;
    pub const BITS: u8 = 7;
    pub const TEXTS: u8 = 8;
}

/// The second byte of an entry.
mod flag {
    /// It and all within it are left out of hashes and comparisons.
    pub const UNHASHED: u8 = 1;
    /// It has a record for each of the nearest `handles`.
    pub const OWNED: u8 = 2;
}

/// Something whose changing state can be saved, and restored into one with the same definitions.
///
/// ```
/// use phalanx::Rows;
/// use phalanx::snapshot::{Persist, Snapshot};
///
/// let (mut rows, mut bytes) = (Rows::new(), Vec::new());
/// let first = rows.spawn();
/// Snapshot::write(&mut bytes, |out| rows.save(out));
///
/// rows.despawn(first)?;
/// rows.restore(Snapshot::open(&bytes)?.root())?;
/// assert!(rows.contains(first));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Persist {
    /// Writes into a section of its own. Equal states give equal bytes.
    fn save(&self, out: &mut Writer<'_>);

    /// Says whether [`Persist::restore`] would succeed, so that several things can be restored
    /// together or not at all.
    ///
    /// # Errors
    /// The section is malformed, or was made with other definitions.
    fn check(&self, from: Section<'_>) -> Result<(), SnapshotError>;

    /// Takes on a saved state. After an error it is as it was.
    ///
    /// # Errors
    /// The section is malformed, or was made with other definitions.
    fn restore(&mut self, from: Section<'_>) -> Result<(), SnapshotError>;

    /// Takes on the state that it would have if nothing had ever happened to it. That stands in for
    /// the section which a snapshot lacks because it is older than this thing.
    fn restore_blank(&mut self);
}

/// [`Persist::restore`] in two halves, so that what is restored together is checked only once.
pub(crate) trait Staged {
    /// What a section holds, once it is known to fit.
    type Saved<'a>;

    fn read<'a>(&self, from: Section<'a>) -> Result<Self::Saved<'a>, SnapshotError>;

    /// It does not fail for what this same value has read, if it has not changed since.
    fn apply(&mut self, saved: Self::Saved<'_>) -> Result<(), SnapshotError>;
}
