//! The nodes' names and ports.

use super::play::Until::{ClipEnd, FadeEnd};
use super::{
    Act, Face, FadeOut, InState, IsOnLink, Kind, LookAt, Play, SetBody, SetLayerWeight,
    SetNoticeable, SetParameter, Settings, Stop, Travel, WaitForEvent, WearPart,
};
use crate::behavior::{Direction, NodeKind, NodeModel, PortModel};

/// Its name and type, and its default unless it is required.
type Port = (&'static str, &'static str, Option<&'static str>);

pub(super) struct Entry {
    pub id: &'static str,
    ports: &'static [Port],
    pub build: fn(&mut Settings<'_, '_, '_>) -> Kind,
}

pub(super) const CATALOG: &[Entry] = &[
    Entry {
        id: "PlayClip",
        ports: &[
            ("clip", "string", None),
            ("layer", "string", Some("base")),
            ("wrap", "string", Some("")),
            ("speed", "f32", Some("1")),
            ("fade", "f32", Some("0")),
            ("fade_out", "f32", Some("0.2")),
            ("wait", "bool", Some("false")),
        ],
        build: |settings| Kind::Play(Play::new(settings, ClipEnd)),
    },
    Entry {
        id: "CrossFade",
        ports: &[
            ("clip", "string", None),
            ("layer", "string", Some("base")),
            ("wrap", "string", Some("loop")),
            ("speed", "f32", Some("1")),
            ("fade", "f32", Some("0.2")),
            ("fade_out", "f32", Some("0.2")),
            ("wait", "bool", Some("false")),
        ],
        build: |settings| Kind::Play(Play::new(settings, FadeEnd)),
    },
    Entry {
        id: "FadeOut",
        ports: &[("layer", "string", Some("base")), ("fade", "f32", Some("0.2"))],
        build: |settings| Kind::FadeOut(FadeOut::new(settings)),
    },
    Entry {
        id: "SetBlendParameter",
        ports: &[("parameter", "string", None), ("value", "f32", None)],
        build: |settings| Kind::SetParameter(SetParameter::new(settings)),
    },
    Entry {
        id: "SetLayerWeight",
        ports: &[("layer", "string", None), ("value", "f32", None), ("fade", "f32", Some("0"))],
        build: |settings| Kind::SetLayerWeight(SetLayerWeight::new(settings)),
    },
    Entry {
        id: "SetNoticeable",
        ports: &[("value", "bool", None)],
        build: |settings| Kind::SetNoticeable(SetNoticeable::new(settings)),
    },
    Entry {
        id: "WearPart",
        ports: &[("part", "string", None), ("value", "bool", Some("true"))],
        build: |settings| Kind::WearPart(WearPart::new(settings)),
    },
    Entry {
        id: "WaitForAnimationEvent",
        ports: &[("event", "string", None)],
        build: |settings| Kind::WaitForEvent(WaitForEvent::new(settings)),
    },
    Entry {
        id: "LookAtTarget",
        ports: &[
            ("chain", "string", None),
            ("target", "vec3", None),
            ("weight", "f32", Some("1")),
            ("fade", "f32", Some("0.2")),
            ("fade_out", "f32", Some("0.2")),
            ("wait", "bool", Some("true")),
        ],
        build: |settings| Kind::LookAt(LookAt::new(settings)),
    },
];

/// These give way to a host's nodes of the same names.
pub(super) const FALLBACKS: &[Entry] = &[
    Entry {
        id: "MoveTo",
        ports: &[
            ("target", "vec3", Some("")),
            CHARACTER,
            ("within", "f32", Some("0.5")),
            SPEED,
            PATIENCE,
        ],
        build: |settings| Kind::Travel(Travel::move_to(settings).into()),
    },
    Entry {
        id: "Flee",
        ports: &[("target", "vec3", None), ("distance", "f32", Some("10")), SPEED, PATIENCE],
        build: |settings| Kind::Travel(Travel::flee(settings).into()),
    },
    Entry {
        id: "Wander",
        ports: &[
            ("center", "vec3", Some("")),
            ("radius", "f32", Some("5")),
            ("pause", "f32", Some("1")),
            SPEED,
            ("patience", "f32", Some("0")),
        ],
        build: |settings| Kind::Travel(Travel::wander(settings).into()),
    },
    Entry {
        id: "KeepSlot",
        ports: &[("leader", "handle", None), ("offset", "vec3", None), SPEED, PATIENCE],
        build: |settings| Kind::Travel(Travel::keep_slot(settings).into()),
    },
    Entry {
        id: "Face",
        ports: &[
            ("target", "vec3", None),
            ("within", "f32", Some("0.1")),
            ("keep", "bool", Some("false")),
        ],
        build: |settings| Kind::Face(Face::new(settings)),
    },
    Entry {
        id: "Stop",
        ports: &[("wait", "bool", Some("false"))],
        build: |settings| Kind::Stop(Stop::new(settings)),
    },
    Entry {
        id: "SetBody",
        ports: &[
            ("radius", "f32", Some("")),
            ("mass", "f32", Some("")),
            SPEED,
            ("acceleration", "f32", Some("")),
            ("turn_rate", "f32", Some("")),
            ("solid", "bool", Some("")),
            ("hold_ground", "bool", Some("")),
        ],
        build: |settings| Kind::SetBody(SetBody::new(settings)),
    },
    Entry {
        id: IS_ON_LINK,
        ports: &[("tag", "i32", Some("-1"))],
        build: |settings| Kind::IsOnLink(IsOnLink::new(settings)),
    },
    Entry {
        id: IS_IN_STATE,
        ports: &[("state", "string", None), ("layer", "string", Some("base"))],
        build: |settings| Kind::InState(InState::condition(settings)),
    },
    Entry {
        id: "WaitForState",
        ports: &[
            ("state", "string", None),
            ("layer", "string", Some("base")),
            ("leave", "bool", Some("false")),
        ],
        build: |settings| Kind::InState(InState::wait(settings)),
    },
    Entry {
        id: "AddTo",
        ports: &[CHARACTER, ("variable", "string", None), ("value", "f64", None)],
        build: |settings| Kind::Act(Act::add_to(settings)),
    },
    Entry {
        id: "SetOn",
        ports: &[
            CHARACTER,
            ("variable", "string", None),
            ("value", "f64", Some("")),
            ("vector", "vec3", Some("")),
            ("handle", "handle", Some("")),
        ],
        build: |settings| Kind::Act(Act::set_on(settings)),
    },
    Entry {
        id: "Despawn",
        ports: &[CHARACTER],
        build: |settings| Kind::Act(Act::despawn(settings)),
    },
    Entry {
        id: "Obstruct",
        ports: &[("size", "vec3", Some("0;0;0"))],
        build: |settings| Kind::Act(Act::obstruct(settings)),
    },
];

const CHARACTER: Port = ("character", "handle", Some(""));
const IS_IN_STATE: &str = "IsInState";
const SPEED: Port = ("speed", "f32", Some(""));
const PATIENCE: Port = ("patience", "f32", Some("30"));
const IS_ON_LINK: &str = "IsOnLink";

impl Entry {
    pub fn is_condition(&self) -> bool {
        [IS_ON_LINK, IS_IN_STATE].contains(&self.id)
    }

    pub fn model(&self) -> NodeModel {
        let mut model = NodeModel::new(
            self.id,
            if self.is_condition() { NodeKind::Condition } else { NodeKind::Action },
        );
        for &(name, ty, default) in self.ports {
            let mut port = PortModel::new(name, Direction::Input);
            (port.ty, port.default) = (ty.to_owned(), default.map(str::to_owned));
            model.ports.push(port);
        }
        model
    }
}
