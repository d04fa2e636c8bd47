//! A tree with its subtrees in place, and its variables renamed so that one blackboard holds all.

use std::collections::BTreeMap;

use phalanx::behavior::{NodeKind, NodeModel, NodeRef, TreeSet};
use phalanx::blackboard::{Blackboard, Variable};
use phalanx::expr::Program;

/// The attributes that are neither scripts nor numbers.
const PLAIN: [&str; 24] = [
    "says",
    "shift",
    "out",
    "else",
    "if_empty",
    "return_on_mismatch",
    "catch_on_halt",
    "then_skip",
    "reactive",
    "queue",
    "entry",
    "key",
    "output_key",
    "resource",
    "event",
    "message",
    "variable",
    "value_A",
    "value_B",
    "ID",
    "_autoremap",
    "_abort",
    "a",
    "b",
];

#[derive(Default)]
pub struct Plan {
    pub id: String,
    pub is_composite: bool,
    pub children: Vec<usize>,
    /// One past its last descendant.
    pub end: usize,
    texts: BTreeMap<String, String>,
    pub scripts: BTreeMap<String, Program>,
    pub variables: BTreeMap<String, Variable>,
}

impl Plan {
    pub fn text(&self, port: &str) -> Option<&str> {
        self.texts.get(port).map(String::as_str)
    }

    pub fn is_user(&self) -> bool {
        matches!(&*self.id, "Act" | "Ask" | "Twice" | "Race")
    }
}

/// What `a` and `b` mean in a subtree.
type Names = BTreeMap<&'static str, String>;

fn rename(script: &str, names: &Names) -> String {
    let is_name = |c: char| c.is_alphanumeric() || c == '@' || c == '_';
    let word = |piece: &str| {
        let name = piece.trim_end_matches(|c| !is_name(c));
        let renamed = names.get(name).map_or(name.trim_start_matches('@'), String::as_str);
        format!("{renamed}{}", &piece[name.len()..])
    };
    script.split_inclusive(|c| !is_name(c)).map(word).collect()
}

fn pointer(text: &str) -> Option<&str> {
    text.strip_prefix('{')?.strip_suffix('}')
}

/// Depth first.
pub fn plans(trees: &TreeSet, board: &mut Blackboard) -> Vec<Plan> {
    let mut planner =
        Planner { trees, board, models: NodeModel::builtins().collect(), plans: Vec::new() };
    planner.add(planner.root("Main"), &["a", "b"].map(|name| (name, name.to_owned())).into());
    planner.plans
}

struct Planner<'a> {
    trees: &'a TreeSet,
    board: &'a mut Blackboard,
    models: Vec<NodeModel>,
    plans: Vec<Plan>,
}

impl<'a> Planner<'a> {
    fn root(&self, id: &str) -> NodeRef<'a> {
        self.trees.trees().find(|(known, _)| *known == id).unwrap().1.as_ref()
    }

    fn add(&mut self, node: NodeRef<'a>, names: &Names) -> usize {
        let (index, plan) = (self.plans.len(), self.plan(node, names));
        self.plans.push(plan);
        self.plans[index].children = if node.id() == "SubTree" {
            let mut inner = names.clone();
            for port in ["a", "b"] {
                let Some(text) = node.attribute(port) else { continue };
                let name = match pointer(text) {
                    Some(outer) => rename(if outer == "=" { port } else { outer }, names),
                    None => {
                        let local = format!("{port}_{index}");
                        self.board.add(&local, text.parse::<f64>().unwrap()).unwrap();
                        local
                    }
                };
                inner.insert(port, name);
            }
            vec![self.add(self.root(node.attribute("ID").unwrap()), &inner)]
        } else {
            node.children().map(|child| self.add(child, names)).collect()
        };
        self.plans[index].end = self.plans.len();
        index
    }

    fn plan(&mut self, node: NodeRef<'a>, names: &Names) -> Plan {
        let model = self.models.iter().find(|model| model.id == node.id());
        let is_composite = model.is_some_and(|model| model.kind == NodeKind::Composite);
        let mut plan = Plan { id: node.id().to_owned(), is_composite, ..Plan::default() };
        let ports = model.iter().flat_map(|model| &model.ports);
        let defaults = ports.filter_map(|port| Some((&*port.name, port.default.as_deref()?)));
        for (port, text) in defaults.chain(node.attributes()).filter(|(_, text)| !text.is_empty()) {
            let source = rename(pointer(text).unwrap_or(text), names);
            if pointer(text).is_some() || ["entry", "key", "output_key"].contains(&port) {
                plan.variables
                    .extend(self.board.find(&source).ok().map(|found| (port.to_owned(), found)));
            }
            if !PLAIN.contains(&port) && !port.starts_with("case_") {
                plan.scripts
                    .insert(port.to_owned(), Program::compile(&source, self.board).unwrap());
            }
            plan.texts.insert(port.to_owned(), text.to_owned());
        }
        plan
    }
}
