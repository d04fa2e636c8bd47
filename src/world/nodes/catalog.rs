//! The nodes' names and ports.

use super::play::Until::{ClipEnd, FadeEnd};
use super::{
    FadeOut, Kind, LookAt, Play, SetLayerWeight, SetNoticeable, SetParameter, Settings,
    WaitForEvent, WearPart,
};
use crate::behavior::{Direction, NodeKind, NodeModel, PortModel};

pub(super) struct Entry {
    pub id: &'static str,
    /// Each one's name and type, and its default unless it is required.
    ports: &'static [(&'static str, &'static str, Option<&'static str>)],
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

impl Entry {
    pub fn model(&self) -> NodeModel {
        let mut model = NodeModel::new(self.id, NodeKind::Action);
        for &(name, ty, default) in self.ports {
            let mut port = PortModel::new(name, Direction::Input);
            (port.ty, port.default) = (ty.to_owned(), default.map(str::to_owned));
            model.ports.push(port);
        }
        model
    }
}
