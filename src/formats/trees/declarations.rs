//! What stands beside the trees: `<TreeNodesModel>` and `<Blackboard>`.

use std::collections::BTreeMap;

use super::version::{Version, is_sharing_switch};
use super::{Findings, KINDS, kind_named};
use crate::Suggestion;
use crate::behavior::{Direction, NodeKind, NodeModel, PortModel, TreeSet, VariableDef};
use crate::blackboard::{Scope, Type};
use crate::formats::Element;
use crate::formats::error::quoted;

pub const PORTS: [(&str, Direction); 4] = [
    ("input_port", Direction::Input),
    ("output_port", Direction::Output),
    ("inout_port", Direction::InOut),
    ("bidirectional_port", Direction::InOut),
];

pub const SCOPES: [(&str, Scope); 3] =
    [("agent", Scope::Agent), ("team", Scope::Team), ("global", Scope::Global)];

/// One model for each id. Groot repeats them in every file, so they are merged: the later wins.
#[derive(Default)]
pub struct Models {
    models: Vec<NodeModel>,
    /// The index of each model, and of each of its ports.
    indices: BTreeMap<String, (usize, BTreeMap<String, usize>)>,
}

impl Models {
    pub fn kind(&self, id: &str) -> Option<NodeKind> {
        self.indices.get(id).map(|&(index, _)| self.models[index].kind)
    }

    pub fn into_iter(self) -> impl Iterator<Item = NodeModel> {
        self.models.into_iter()
    }

    /// Nothing in a model is an error, since BehaviorTree.CPP runs files without reading most of it.
    pub fn read(&mut self, section: Element, version: Version, findings: &mut Findings) {
        for element in section.children() {
            let Some(kind) = kind_named(element.name()) else {
                findings.ignored(element, &KINDS.map(|(name, _)| name));
                continue;
            };
            let Some(id) = element.attribute("ID").filter(|id| !id.is_empty()) else {
                findings.warning(element, "a model with no `ID` is ignored");
                continue;
            };
            let (index, ports) = self.indices.entry(id.to_string()).or_insert_with(|| {
                self.models.push(NodeModel::new(id, kind));
                (self.models.len() - 1, BTreeMap::new())
            });
            let model = &mut self.models[*index];
            model.kind = kind;
            for mut port in element.children().filter_map(|port| read_port(port, findings)) {
                if kind == NodeKind::SubTree && version == Version::Three {
                    // They were only what Groot filled in for a new node.
                    port.default = None;
                }
                let index = *ports.entry(port.name.clone()).or_insert(model.ports.len());
                match model.ports.get_mut(index) {
                    Some(earlier) => *earlier = port,
                    None => model.ports.push(port),
                }
            }
        }
    }
}

fn read_port(element: Element, findings: &mut Findings) -> Option<PortModel> {
    let &(_, direction) = PORTS.iter().find(|(name, _)| *name == element.name())?;
    let text = |name| element.attribute(name).filter(|text| !text.is_empty()).map(String::from);
    let Some(name) = text("name") else {
        findings.warning(element, "a port with no `name` is ignored");
        return None;
    };
    let is_switch = is_sharing_switch(&name);
    let (ty, default) = (text("type").unwrap_or_default(), text("default"));
    (!is_switch).then_some(PortModel { name, direction, ty, default })
}

pub fn read_variables(section: Element, set: &mut TreeSet, findings: &mut Findings) {
    const ATTRIBUTES: [&str; 5] = ["name", "type", "scope", "default", "description"];
    let types: Vec<_> = Type::builtins().map(|ty| (ty.name(), ty)).collect();
    for element in section.children() {
        if element.name() != "Variable" {
            findings.ignored(element, &["Variable"]);
            continue;
        }
        for (name, _) in element.attributes().filter(|(name, _)| !ATTRIBUTES.contains(name)) {
            let (nearest, name) = (Suggestion::among(name, ATTRIBUTES), quoted(name));
            findings.warning(element, format!("`Variable` has no attribute {name}{nearest}"));
        }
        let name = findings.required(element, "name");
        let ty = findings.required(element, "type");
        let ty = ty.and_then(|ty| choose(element, "type", &ty, &types, findings));
        let scope = match element.attribute("scope").filter(|scope| !scope.is_empty()) {
            Some(scope) => choose(element, "scope", &scope, &SCOPES, findings),
            None => Some(Scope::Agent),
        };
        if let (Some(name), Some(ty), Some(scope)) = (name, ty, scope) {
            let default = element.attribute("default").map(String::from);
            let default = default.filter(|text| !text.is_empty() || ty == Type::Text);
            let location = Some(element.location());
            set.add_variable(VariableDef { name, ty, scope, default, location });
        }
    }
}

fn choose<T: Copy>(
    element: Element,
    what: &str,
    word: &str,
    choices: &[(&str, T)],
    findings: &mut Findings,
) -> Option<T> {
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim()));
    if chosen.is_none() {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        let (word, names) = (quoted(word), names.join(", "));
        findings.error(element, format!("{word} is not a {what}; there are {names}"));
    }
    chosen.map(|&(_, choice)| choice)
}
