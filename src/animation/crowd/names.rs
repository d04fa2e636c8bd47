//! A crowd's names, apart from the crowd.

use super::{Crowd, CrowdError};
use crate::animation::names::Names;
use crate::animation::{ClipId, EventId, IkId, LayerId, ParameterId};

/// A copy of the names that a [`Crowd`] had, for code that cannot borrow it.
#[derive(Clone, Debug)]
pub struct CrowdNames {
    clips: Names,
    layers: Names,
    parameters: Names,
    events: Names,
    chains: Names,
}

impl Crowd {
    /// The names of its clips, layers, parameters, events and IK chains, as they are now.
    pub fn names(&self) -> CrowdNames {
        CrowdNames {
            clips: self.library.clip_names.clone(),
            layers: self.library.layer_names.clone(),
            parameters: self.library.parameter_names.clone(),
            events: self.library.event_names.clone(),
            chains: self.library.chain_names.clone(),
        }
    }
}

impl CrowdNames {
    /// As [`Crowd::find_clip`].
    pub fn find_clip(&self, name: &str) -> Result<ClipId, CrowdError> {
        self.clips.find(name).map(ClipId::from_index)
    }

    /// As [`Crowd::find_layer`].
    pub fn find_layer(&self, name: &str) -> Result<LayerId, CrowdError> {
        self.layers.find(name).map(LayerId::from_index)
    }

    /// As [`Crowd::find_parameter`].
    pub fn find_parameter(&self, name: &str) -> Result<ParameterId, CrowdError> {
        self.parameters.find(name).map(ParameterId::from_index)
    }

    /// As [`Crowd::find_event`].
    pub fn find_event(&self, name: &str) -> Result<EventId, CrowdError> {
        self.events.find(name).map(EventId::from_index)
    }

    /// As [`Crowd::find_ik`].
    pub fn find_ik(&self, name: &str) -> Result<IkId, CrowdError> {
        self.chains.find(name).map(IkId::from_index)
    }
}
