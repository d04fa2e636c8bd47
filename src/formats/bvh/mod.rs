//! BVH motion capture: a hierarchy of joints with channels, then a number for each channel in
//! each frame.

mod frames;
mod hierarchy;
mod motion;
mod words;

use super::build::Builder;
use super::file::{self, MARK};
use super::{LoadError, Model};
use words::Words;

pub(super) fn read(bytes: &[u8], builder: &Builder) -> Result<Model, LoadError> {
    let budget = builder.budget;
    let text = file::text(bytes, budget)?;
    let mut words = Words::new(text.trim_start_matches(MARK));
    let hierarchy = hierarchy::read(&mut words, budget)?;
    let frames = frames::read(&mut words, hierarchy.channels.len(), budget)?;
    let skeleton = builder.skeleton(hierarchy.skeleton()).map_err(|error| error.at("HIERARCHY"))?;
    let read = |frames| builder.read_clip(&skeleton, || motion::clip(&hierarchy, &frames, budget));
    let clip = frames.map(read).transpose().map_err(|error| error.at("MOTION"))?;
    let clips = builder.clips(&skeleton, Vec::from_iter(clip), |_| "MOTION".to_owned())?;
    Ok(Model { skeleton, clips, primitives: Vec::new(), materials: Vec::new() })
}
