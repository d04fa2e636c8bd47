//! Reading the attributes that are fixed when a tree is compiled.

use crate::Suggestion;
use crate::animation::{CrowdError, CrowdNames, LayerId};
use crate::behavior::Ports;

/// The seconds of a fade that a node has unless it is told otherwise.
pub(super) const USUAL_FADE: f32 = 0.2;

pub(super) struct Settings<'s, 'a, 'b> {
    pub ports: &'s mut Ports<'a, 'b>,
    pub names: &'s CrowdNames,
    pub controller: &'s crate::controller::ControllerDef,
}

type Find<Id> = fn(&CrowdNames, &str) -> Result<Id, CrowdError>;

impl<'b> Settings<'_, '_, 'b> {
    /// What a required port names. If nothing, the tree is refused, and `stand_in` never used.
    pub fn named<Id>(&mut self, port: &str, find: Find<Id>, stand_in: fn(usize) -> Id) -> Id {
        if self.text(port).is_none() {
            self.ports.refuse(format_args!("port `{port}` is missing or empty"));
        }
        self.find(port, find).unwrap_or_else(|| stand_in(usize::MAX))
    }

    /// Whether a port has an attribute that is not empty.
    pub fn has(&self, port: &str) -> bool {
        self.ports.node().attribute(port).is_some_and(|text| !text.trim().is_empty())
    }

    pub fn need_movement(&mut self) {
        if !self.names.has_movement {
            self.ports.refuse("its characters do not move by orders; call `set_movement` before its nodes are registered");
        }
    }

    pub fn layer_or_base(&mut self) -> LayerId {
        self.find("layer", CrowdNames::find_layer).unwrap_or(LayerId::BASE)
    }

    pub fn flag(&mut self, port: &str, default: bool) -> bool {
        let words = [("true", true), ("false", false), ("1", true), ("0", false)];
        self.choice(port, &words, "true or false").unwrap_or(default)
    }

    /// The meaning of one of some words, in any letter case.
    pub fn choice<T: Copy>(&mut self, port: &str, words: &[(&str, T)], wanted: &str) -> Option<T> {
        let text = self.text(port)?.trim();
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
        if found.is_none() {
            let nearest = Suggestion::among(text, words.iter().map(|&(word, _)| word));
            self.ports.refuse(format_args!("port `{port}` takes {wanted}{nearest}"));
        }
        found.map(|&(_, meaning)| meaning)
    }

    fn find<Id>(&mut self, port: &str, find: Find<Id>) -> Option<Id> {
        let found = find(self.names, self.text(port)?);
        found.map_err(|error| self.ports.refuse(error)).ok()
    }

    fn text(&mut self, port: &str) -> Option<&'b str> {
        self.ports.text(port).filter(|text| !text.trim().is_empty())
    }
}
