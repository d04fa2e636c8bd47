//! Which elements of a draft are the nodes that a world runs.

use super::wire::Aligned;
use super::{Draft, Refusal, Workspace};
use crate::behavior::alignment::{self, Sketch};

/// The tree that a world runs.
pub struct Running {
    pub revision: u64,
    /// The id of its main tree.
    pub main: String,
    pub nodes: Vec<Sketch>,
}

impl Workspace {
    pub fn align(&self, draft: Draft) -> Result<Aligned, Refusal> {
        let Running { revision, main, nodes } =
            self.host.running().ok_or_else(|| Refusal::not_found("no world runs"))?;
        let mut elements = vec![None; nodes.len()];
        let Ok(mut reading) = self.read(&self.edited(draft.files)?) else {
            return Ok(Aligned { revision, same: false, elements });
        };
        if reading.trees.trees().any(|(id, _)| id == main) {
            reading.trees.set_main(main);
        }
        let (own, locations) = reading.trees.sketch();
        let origins = alignment::origins(&nodes, &own);
        for ((origin, location), own) in origins.into_iter().zip(locations).zip(&own) {
            // One that says something else is not the node that runs, even if it will become that.
            if let Some(node) = origin.filter(|&node| nodes[node].description == own.description) {
                elements[node] = reading.place(location.as_ref());
            }
        }
        Ok(Aligned { revision, same: own == nodes, elements })
    }
}
