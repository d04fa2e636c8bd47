//! A step's events, gathered into few signals.

use std::collections::BTreeMap;

use godot::prelude::*;
use phalanx::Handle;
use phalanx::behavior::EventKind;
use phalanx::navigation::MoveEventKind;

use crate::convert;
use crate::simulation::Simulation;

/// A signal's name and arguments.
pub type Emission = (&'static str, Vec<Variant>);

/// The most errors of characters that are reported.
const MOST_ERRORS: usize = 100;

impl Simulation {
    /// Those that anyone listens to. It also prints what trees have logged, and each new error.
    pub fn emissions(&mut self, is_heard: impl Fn(&str) -> bool) -> Vec<Emission> {
        let (world, events) = (&self.world, self.world.events());
        let mut groups = BTreeMap::<_, (Vec<Handle>, Vec<Variant>)>::new();
        let mut add = |signal: &'static str,
                       names: [Option<&'_ str>; 2],
                       character,
                       value: Option<Variant>| {
            let group = groups.entry((signal, names.map(|it| it.map(str::to_owned)))).or_default();
            group.0.push(character);
            group.1.extend(value);
        };
        let [clips, trees, states] = ["clip_event", "tree_event", "state_entered"].map(&is_heard);
        for event in events.clips().iter().take_while(|_| clips).filter(|it| it.leading) {
            let name =
                world.kind(event.character).ok().and_then(|it| it.crowd().event_name(event.event));
            add("clip_event", [name, None], event.character, None);
        }
        for event in events.trees() {
            match &event.kind {
                EventKind::Emit { event: name, value, .. } if trees => {
                    add(
                        "tree_event",
                        [Some(name.as_str()), None],
                        event.agent,
                        Some(value.as_ref().map(convert::variant).unwrap_or_default()),
                    );
                }
                EventKind::Log { message, value, .. } => {
                    godot_print!(
                        "{}: {message}{}",
                        convert::id(event.agent),
                        value.as_ref().map(|it| format!(" {it}")).unwrap_or_default()
                    );
                }
                _ => {}
            }
        }
        for event in events.states().iter().take_while(|_| states).filter(|it| it.entered) {
            let Ok(kind) = world.kind(event.character) else { continue };
            let (layer, state) = (
                kind.crowd().layer_names().get(event.layer.index()),
                kind.controller().and_then(|it| it.state_name(event.state)),
            );
            add("state_entered", [layer.map(String::as_str), state], event.character, None);
        }
        for event in events.moves() {
            match event.kind {
                MoveEventKind::Arrived => add("arrived", [None; 2], event.mover, None),
                MoveEventKind::Stuck | MoveEventKind::Unreachable | MoveEventKind::OffLevel => {
                    add("blocked", [None; 2], event.mover, None)
                }
                _ => {}
            }
        }
        events.despawned().iter().for_each(|&it| add("despawned", [None; 2], it, None));

        for error in events.errors().iter().take(MOST_ERRORS - self.reported.len()) {
            let cause = format!(
                "{}: {}",
                world.kind(error.character()).map_or("", |it| it.name()),
                world.explain(error)
            );
            if self.reported.insert(cause.clone()) {
                godot_error!("phalanx: {cause}");
            }
        }
        let emission = |((signal, names), (characters, values)): (
            (_, [Option<String>; 2]),
            (Vec<_>, Vec<_>),
        )| {
            let names = names.into_iter().flatten().map(|it| it.to_variant());
            let values = (!values.is_empty()).then(|| VarArray::from_iter(values).to_variant());
            (signal, names.chain([convert::ids(characters).to_variant()]).chain(values).collect())
        };
        let mut all = Vec::from_iter(groups.into_iter().map(emission));
        // Last, since a script then forgets them.
        all.sort_by_key(|it| it.0 == "despawned");
        all
    }
}
