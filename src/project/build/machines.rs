//! A character file's state machines.

use crate::animation::{Crowd, Player, Wrap};
use crate::controller::{ControllerDef, MachineDef, Place, StateDef, TransitionDef};
use crate::project::character::CharacterFile;
use crate::project::decl::{StateDecl, TransitionDecl, WrapDecl};
use crate::project::document::Notes;

/// Where in the file each part of a definition is.
#[derive(Default)]
pub(in crate::project) struct Places {
    /// Each machine, its states and its transitions.
    machines: Vec<(usize, Vec<usize>, Vec<usize>)>,
    parameters: Vec<usize>,
}

impl Places {
    pub(super) fn of(&self, place: Place) -> Option<usize> {
        Some(match place {
            Place::Machine(at) => self.machines.get(at)?.0,
            Place::State(at, state) => self.machines.get(at)?.1[state],
            Place::Transition(at, transition) => self.machines.get(at)?.2[transition],
            Place::Parameter(at) => self.parameters[at],
        })
    }
}

pub(in crate::project) fn controller(file: &CharacterFile) -> (ControllerDef, Places) {
    let (mut def, mut places) = (ControllerDef::default(), Places::default());
    for (layer, machine) in file.decl.machines.iter() {
        let mut states = Vec::from_iter(machine.states.iter());
        states
            .sort_by_key(|it| machine.start.as_ref().is_none_or(|start| start.value != it.0.value));
        let own = states.iter().map(|(name, it)| {
            state(name, it.expand(|clip| StateDecl { clip, ..Default::default() }))
        });
        def.machines.push(
            machine
                .transitions
                .iter()
                .map(|it| transition(it))
                .fold(MachineDef::new(layer.as_str(), own), MachineDef::with),
        );
        places.machines.push((
            layer.offset,
            states.iter().map(|it| it.0.offset).collect(),
            machine.transitions.iter().map(|it| it.offset).collect(),
        ));
    }
    if let Some(clip) = idle(file).filter(|_| def.machine("base").is_none()) {
        def.machines.push(MachineDef::new("base", [StateDef::looping(&clip, &clip)]));
    }
    for (name, expression) in file.decl.parameters.iter() {
        def = def.with_parameter(name, expression);
        places.parameters.push(name.offset);
    }
    (def, places)
}

/// The definition, once the crowd has its idle, and what only a file can get wrong has been noted.
pub(super) fn checked(
    file: &CharacterFile,
    crowd: &mut Crowd,
    notes: &mut Notes<'_>,
) -> ControllerDef {
    for (_, machine) in file.decl.machines.iter() {
        machine
            .start
            .iter()
            .for_each(|start| _ = notes.find("state", start, machine.states.names()));
    }
    if let Some(clip) = idle(file).and_then(|name| crowd.find_clip(&name).ok()) {
        notes.check(0, crowd.set_idle(Player::looping(clip)));
    }
    controller(file).0
}

/// What the base layer plays when it has nothing else.
fn idle(file: &CharacterFile) -> Option<String> {
    let mut named =
        file.rig.clips.iter().map(|it| it.name()).filter(|it| it.eq_ignore_ascii_case("idle"));
    let only = named.next().filter(|_| named.next().is_none());
    file.decl.locomotion().map(|it| it.0).or(only.map(str::to_owned))
}

fn state(name: &str, StateDecl { clip, wrap, speed }: StateDecl) -> StateDef {
    let wrap = match wrap {
        WrapDecl::Loop => Wrap::Loop,
        WrapDecl::Once => Wrap::Clamp,
        WrapDecl::PingPong => Wrap::PingPong,
    };
    StateDef { name: name.to_owned(), clips: clip.to_vec(), wrap, speed: speed.unwrap_or(1.0) }
}

fn transition(decl: &TransitionDecl) -> TransitionDef {
    let usual = TransitionDef::from_any(&decl.to);
    TransitionDef {
        from: decl.from.to_vec(),
        condition: decl.when.clone(),
        trigger: decl.on.clone(),
        exit_time: decl.after,
        fade: decl.fade.unwrap_or(usual.fade),
        priority: decl.priority,
        interrupts: decl.interrupts,
        keeps_phase: decl.keeps_phase,
        ..usual
    }
}
