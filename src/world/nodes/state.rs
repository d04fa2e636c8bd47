//! Nodes that watch a state machine.

use super::settings::Settings;
use crate::Suggestion;
use crate::behavior::{Block, Outcome, Status};
use crate::controller::{StateId, variable_name};

#[derive(Clone, Debug)]
pub(super) struct InState {
    variable: String,
    state: StateId,
    /// Whether it succeeds in the state or out of it, and its answer otherwise.
    wants_inside: bool,
    otherwise: Status,
}

impl InState {
    pub fn condition(settings: &mut Settings<'_, '_, '_>) -> Self {
        let controller = settings.controller;
        let [layer, state] =
            ["layer", "state"].map(|port| settings.ports.text(port).unwrap_or_default().trim());
        let layer = if layer.is_empty() { "base" } else { layer };
        match controller.machine(layer).map(|it| it.states.iter().map(|state| &*state.name)) {
            None => {
                let nearest =
                    Suggestion::among(layer, controller.machines.iter().map(|it| &*it.layer));
                settings
                    .ports
                    .refuse(format_args!("layer `{layer}` has no state machine{nearest}"));
            }
            Some(names) if names.clone().all(|name| name != state) => {
                let nearest = Suggestion::among(state, names);
                settings
                    .ports
                    .refuse(format_args!("layer `{layer}` has no state `{state}`{nearest}"));
            }
            Some(_) => {}
        }
        let (variable, state) = (variable_name(layer, "state"), StateId::named(state));
        Self { variable, state, wants_inside: true, otherwise: Status::Failure }
    }

    pub fn wait(settings: &mut Settings<'_, '_, '_>) -> Self {
        Self {
            wants_inside: !settings.flag("leave", false),
            otherwise: Status::Running,
            ..Self::condition(settings)
        }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>) -> Outcome {
        let Some(states) = block.bind::<u32>(&self.variable) else { return Outcome::FAILURE };
        block.each(|block, agent| {
            match (block.get(&states, agent) == self.state.0) == self.wants_inside {
                true => Status::Success,
                false => self.otherwise,
            }
        })
    }
}
