//! Neighbours.

use crate::Result;
use crate::contest::Comparison;

pub fn compare() -> Result<Vec<Comparison>> {
    Ok(Vec::new())
}
