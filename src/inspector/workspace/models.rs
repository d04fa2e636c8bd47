//! The types of node that the page offers, and what each of their ports takes.

use std::collections::BTreeMap;

use serde::Serialize;

use super::manual;
use crate::behavior::describe::Builtin;
use crate::behavior::{Direction, NodeKind, NodeModel, PortModel, TreeSet};
use crate::blackboard::Type;
use crate::formats::Document;
use crate::world::AnimationNode;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Builtin,
    Animation,
    Host,
    File,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Value,
    Expression,
    Name,
}

#[derive(Serialize)]
pub struct Model {
    pub id: String,
    kind: &'static str,
    pub origin: Origin,
    description: String,
    pub ports: Vec<Port>,
}

#[derive(Serialize)]
pub struct Port {
    pub name: String,
    direction: &'static str,
    r#type: String,
    pub form: Form,
    computed: bool,
    pub fixed: bool,
    default: Option<String>,
    choices: Vec<String>,
    description: String,
}

/// One model for each id but `SubTree`: that of the node which a tree would get.
pub fn list<'a>(
    hosts: &[NodeModel],
    trees: &TreeSet,
    documents: impl Iterator<Item = &'a Document>,
) -> Vec<Model> {
    let animation: Vec<_> = AnimationNode::models().collect();
    let as_animation = |model: &NodeModel| {
        let has =
            |ours: &NodeModel, port: &PortModel| ours.ports.iter().any(|own| own.name == port.name);
        animation.iter().find(|ours| {
            (&ours.id, ours.kind) == (&model.id, model.kind)
                && model.ports.iter().all(|port| has(ours, port))
                && (model.ports.len() == ours.ports.len() || !AnimationNode::gives_way(&ours.id))
        })
    };
    let builtins = NodeModel::builtins().map(|model| Model::new(&model, Origin::Builtin));
    let hosts = hosts.iter().map(|model| match as_animation(model) {
        Some(ours) => Model::new(ours, Origin::Animation),
        None => Model::new(model, Origin::Host),
    });
    let declared = trees
        .models()
        .iter()
        .map(|model| (Model::new(model, Origin::File), as_animation(model).is_none()));
    let (mut models, mut indices) = (Vec::<Model>::new(), BTreeMap::new());
    let all = builtins.chain(hosts).map(|model| (model, true)).chain(declared);
    for (model, is_distinct) in all.filter(|(model, _)| model.kind != "subtree") {
        let index = *indices.entry(model.id.clone()).or_insert(models.len());
        match models.get(index).map(|earlier| earlier.origin) {
            None => models.push(model),
            Some(Origin::Builtin)
                if Builtin::find(&model.id).is_some_and(|own| own.replaceable) =>
            {
                models[index] = model
            }
            Some(Origin::Animation) if is_distinct => models[index] = model,
            Some(_) => {}
        }
    }
    let sections = documents.flat_map(|document| document.root().children());
    for element in sections
        .filter(|section| section.name() == "TreeNodesModel")
        .flat_map(|section| section.children())
    {
        if let Some(&index) = element.attribute("ID").and_then(|id| indices.get(&*id)) {
            models[index].take_descriptions(element);
        }
    }
    models
}

/// Lets the animation nodes' ports choose among a kind's names.
pub fn offering(mut models: Vec<Model>, offers: &super::Offers) -> Vec<Model> {
    for port in
        models.iter_mut().filter(|it| it.origin == Origin::Animation).flat_map(|it| &mut it.ports)
    {
        port.choices.extend(offers.get(&*port.name).into_iter().flatten().cloned());
    }
    models
}

impl Model {
    fn new(model: &NodeModel, origin: Origin) -> Self {
        let kind = match model.kind {
            NodeKind::Action => "action",
            NodeKind::Condition => "condition",
            NodeKind::Decorator => "decorator",
            NodeKind::Composite => "composite",
            NodeKind::SubTree => "subtree",
        };
        let description = if origin.is_ours() { manual::node(&model.id) } else { "" }.to_owned();
        let ports = model.ports.iter().map(|port| Port::new(&model.id, port, origin)).collect();
        Self { id: model.id.clone(), kind, origin, description, ports }
    }

    /// From its element in a `<TreeNodesModel>`.
    fn take_descriptions(&mut self, element: crate::formats::Element<'_>) {
        if self.origin.is_ours() {
            return;
        }
        let mut texts = BTreeMap::new();
        for child in element.children() {
            let text = child.attribute("description").map_or_else(|| child.text(), String::from);
            match child.attribute("name") {
                Some(port) => _ = texts.insert(port, text),
                None if child.name() == "description" => self.description = text.trim().to_owned(),
                None => {}
            }
        }
        if let Some(text) = element.attribute("description") {
            self.description = text.into_owned();
        }
        for port in &mut self.ports {
            if let Some(text) = texts.get(port.name.as_str()) {
                port.description = text.trim().to_owned();
            }
        }
    }
}

impl Origin {
    pub fn is_ours(self) -> bool {
        matches!(self, Self::Builtin | Self::Animation)
    }
}

impl Port {
    fn new(node: &str, port: &PortModel, origin: Origin) -> Self {
        let (ty, ours) = (port.ty.as_str(), origin.is_ours());
        let form = match ty {
            "script" if ours => Form::Expression,
            "variable" if ours => Form::Name,
            _ => Form::Value,
        };
        let choices: &[&str] = match ty {
            "bool" => &["true", "false"],
            "status" if ours => &["SUCCESS", "FAILURE", "RUNNING", "SKIPPED"],
            "string" if ours && port.name == "wrap" => &["loop", "clamp", "hold", "ping_pong"],
            _ => &[],
        };
        Self {
            name: port.name.clone(),
            direction: match port.direction {
                Direction::Input => "input",
                Direction::Output => "output",
                Direction::InOut => "inout",
            },
            r#type: if ours && matches!(ty, "script" | "variable" | "any") { "" } else { ty }
                .to_owned(),
            form,
            computed: ours && is_numeric(ty),
            fixed: ours
                && matches!(ty, "bool" | "status" | "string")
                && !matches!(&*port.name, "queue" | "solid" | "hold_ground"),
            default: port.default.clone(),
            choices: choices.iter().map(|&it| it.to_owned()).collect(),
            description: if ours { manual::port(node, &port.name) } else { "" }.to_owned(),
        }
    }

    pub fn is_output(&self) -> bool {
        self.direction == "output"
    }

    pub fn is_numeric(&self) -> bool {
        is_numeric(&self.r#type)
    }
}

/// Whether a type is a number or a vector, in our words or in those of C++.
fn is_numeric(name: &str) -> bool {
    let is_named = |ty: Type| ty.name() == name && (ty.is_number() || ty.components().is_some());
    Type::builtins().any(is_named) || matches!(name, "float" | "double" | "int" | "unsigned int")
}
