//! What a character file may say, but is unlikely to mean.

use std::collections::BTreeSet;

use crate::animation::Crowd;
use crate::project::character::CharacterFile;
use crate::project::decl::LayerMode;
use crate::project::document::Notes;

/// Keys of the file that become variables when they stand below `[variables]`, and are no likely names for one.
const KEYS: [&str; 8] =
    ["model", "scale", "tolerance", "tree", "all_clips", "perception", "noticed", "movement"];

pub(super) fn note(file: &CharacterFile, crowd: &Crowd, notes: &mut Notes<'_>) {
    let decl = &file.decl;
    for (name, _) in decl.variables.iter() {
        let own = name.as_str();
        if KEYS.contains(&own) {
            notes.warn(
                name.offset,
                format_args!(
                    "`{own}` is a variable here; as a key of the file it stands above all tables"
                ),
            );
        } else if crowd.find_parameter(own).is_ok() && !decl.parameters.names().any(|it| it == own)
        {
            notes.warn(name.offset, format_args!("the variable does not set the parameter `{own}`; for that, write `parameters.{own} = \"{own}\"`"));
        }
    }
    let (def, places) = super::controller(file);
    for (at, machine) in def.machines.iter().enumerate() {
        let targets = BTreeSet::from_iter(machine.transitions.iter().map(|it| &it.to));
        let adds = decl.layers.iter().any(|(name, it)| {
            name.value == machine.layer && matches!(it.mode, LayerMode::Additive)
        });
        for (index, state) in machine.states.iter().enumerate() {
            let Some(offset) = places.of(crate::controller::Place::State(at, index)) else {
                continue;
            };
            if index > 0 && !targets.contains(&state.name) {
                notes.warn(
                    offset,
                    format_args!("no transition leads to the state `{}`", state.name),
                );
            }
            for clip in state.clips.iter().filter_map(|it| crowd.clip(crowd.find_clip(it).ok()?)) {
                if clip.additive && !adds {
                    notes.warn(
                        offset,
                        format_args!(
                            "the clip `{}` is additive, but its layer is not",
                            clip.name()
                        ),
                    );
                }
            }
        }
    }
}
