//! BVH motion capture: a hierarchy of joints with channels, then a number for each channel in
//! each frame.

mod hierarchy;
mod motion;
mod words;

use super::budget::Budget;
use super::file::{self, MARK};
use super::{LoadError, LoadOptions, Model, build};
use words::Words;

pub(super) fn read(
    bytes: &[u8],
    options: &LoadOptions,
    budget: &Budget,
) -> Result<Model, LoadError> {
    let text = file::text(bytes, budget)?;
    let mut words = Words::new(text.trim_start_matches(MARK));
    let hierarchy = hierarchy::read(&mut words, budget)?;
    let motion = motion::read(&mut words, &hierarchy, budget)?;
    let skeleton = build::skeleton(hierarchy.skeleton()).map_err(|error| error.at("HIERARCHY"))?;
    let clip = motion.map(|def| build::clip(&skeleton, &def, options, budget.left()));
    let clips = clip.transpose().map_err(|error| error.at("MOTION"))?.into_iter().collect();
    Ok(Model { skeleton, clips, primitives: Vec::new() })
}
