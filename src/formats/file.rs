//! Reading from the file system.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::LoadError;
use super::budget::Budget;

/// The first `most` bytes of a regular file, or all if it is shorter.
pub(super) fn read(path: &Path, most: usize, budget: &Budget) -> Result<Vec<u8>, LoadError> {
    // Before opening, which waits for ever on a pipe that has no writer.
    let metadata = fs::metadata(path).map_err(LoadError::io)?;
    if !metadata.is_file() {
        return Err(LoadError::io("it is not a regular file"));
    }
    let length = metadata.len().min(most as u64);
    budget.admit(length as usize)?;
    let mut bytes = Vec::with_capacity(length as usize);
    let file = File::open(path).map_err(LoadError::io)?;
    file.take(length).read_to_end(&mut bytes).map_err(LoadError::io)?;
    Ok(bytes)
}
