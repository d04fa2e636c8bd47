//! A crowd's names, apart from the crowd.

use super::Crowd;
use crate::animation::assets::names::Names;
use crate::animation::assets::{ClipId, CrowdError, EventId, IkId, LayerId, ParameterId, PartId};

/// A copy of the names that a [`Crowd`] had, for code that cannot borrow it.
#[derive(Clone, Debug)]
pub struct CrowdNames {
    clips: Names<ClipId>,
    layers: Names<LayerId>,
    parameters: Names<ParameterId>,
    events: Names<EventId>,
    chains: Names<IkId>,
    parts: Names<PartId>,
    pub(crate) has_movement: bool,
}

impl Crowd {
    /// The id that this crowd has for a clip.
    #[cfg(feature = "capi")]
    pub(crate) fn own_clip(&self, id: ClipId) -> Result<ClipId, CrowdError> {
        self.assets.clip_names.own(id)
    }

    /// The id that this crowd has for a joint set.
    #[cfg(feature = "capi")]
    pub(crate) fn own_joint_set(
        &self,
        id: crate::animation::assets::JointSetId,
    ) -> Result<crate::animation::assets::JointSetId, CrowdError> {
        self.assets.joint_set_names.own(id)
    }

    /// The ids of the skeleton's [parts](crate::animation::Skeleton::parts), in their order.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = PartId> {
        (0..self.assets.part_names.len()).map(|part| self.assets.part_names.id(part))
    }

    /// The names of its clips, layers, parameters, events, IK chains and parts, as they are now.
    pub fn names(&self) -> CrowdNames {
        CrowdNames {
            clips: self.assets.clip_names.clone(),
            layers: self.assets.layer_names.clone(),
            parameters: self.assets.parameter_names.clone(),
            events: self.assets.event_names.clone(),
            chains: self.assets.chain_names.clone(),
            parts: self.assets.part_names.clone(),
            has_movement: self.assets.movement.is_some(),
        }
    }
}

impl CrowdNames {
    /// The clip or blend space with this name.
    ///
    /// # Errors
    /// None has it, or several do.
    pub fn find_clip(&self, name: &str) -> Result<ClipId, CrowdError> {
        self.clips.find_only(name)
    }

    /// The layer with this name.
    ///
    /// # Errors
    /// None has it.
    pub fn find_layer(&self, name: &str) -> Result<LayerId, CrowdError> {
        self.layers.find(name)
    }

    /// The parameter with this name.
    ///
    /// # Errors
    /// None has it.
    pub fn find_parameter(&self, name: &str) -> Result<ParameterId, CrowdError> {
        self.parameters.find(name)
    }

    /// The event with this name.
    ///
    /// # Errors
    /// None has it.
    pub fn find_event(&self, name: &str) -> Result<EventId, CrowdError> {
        self.events.find(name)
    }

    /// The IK chain with this name.
    ///
    /// # Errors
    /// None has it.
    pub fn find_ik(&self, name: &str) -> Result<IkId, CrowdError> {
        self.chains.find(name)
    }

    /// The first rigid part with this name.
    ///
    /// # Errors
    /// None has it.
    pub fn find_part(&self, name: &str) -> Result<PartId, CrowdError> {
        self.parts.find(name)
    }
}

impl CrowdNames {
    /// The ports of nodes that take a name, each with all that it could be.
    pub(crate) fn by_port(&self) -> [(&'static str, &[String]); 6] {
        [
            ("clip", self.clips.all()),
            ("layer", self.layers.all()),
            ("parameter", self.parameters.all()),
            ("event", self.events.all()),
            ("chain", self.chains.all()),
            ("part", self.parts.all()),
        ]
    }
}
