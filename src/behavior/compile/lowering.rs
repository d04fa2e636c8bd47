//! Going over a tree's nodes: finding out what each is, and laying out its state.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::Strictness;
use super::calls::Calls;
use super::declare::declare;
use super::expand::{Expansion, description};
use crate::behavior::describe::{Builtin, COMMON_ATTRIBUTES, Diagnostics, wrong_children};
use crate::behavior::group::{CELL_PLANES, GROUP_ROWS, NEWBORN_PLANE, STATUS_PLANES};
use crate::behavior::layout::NodeState;
use crate::behavior::op::{Guards, Op};
use crate::behavior::registry::Parsers;
use crate::behavior::tree::{Code, Sense, Step};
use crate::behavior::{Diagnostic, NodeInfo, NodeKind, NodeRef, Ports, Registry, Severity, Status};
use crate::blackboard::{Blackboard, Variable};
use crate::expr::{Constants, Inference, Usage, excerpt};
use crate::{StateHasher, Suggestion};

pub(super) enum Pass {
    /// Learns the types of variables. Its ops and diagnostics are thrown away.
    Survey(Inference),
    Link,
}

pub(in crate::behavior) struct Lowering<'a> {
    pub(super) calls: &'a Calls<'a>,
    pub(super) expansion: &'a Expansion<'a>,
    pub(super) constants: &'a Constants,
    pub(super) parsers: &'a Parsers,
    pub(super) board: &'a mut Blackboard,
    strictness: Strictness,
    pub(super) diagnostics: &'a mut Diagnostics,
    pub(super) pass: Pass,
    pub(super) code: Code,
    /// The node being lowered.
    pub(super) site: usize,
    /// Its type, if that is built in.
    pub(super) builtin: Option<&'static Builtin>,
    /// Its attributes that were read as scripts.
    pub(super) scripted: BTreeSet<String>,
    /// For each site, whether it answers at once and changes nothing.
    pub(super) is_condition: Vec<bool>,
    /// For each site, its [`Step::aborts_lower`].
    pub(super) aborts_lower: Vec<bool>,
    /// How many variables the blackboard had before the tree's.
    pub(super) earlier_variables: usize,
    /// The variables of outputs that have no attribute.
    pub(super) unwired_outputs: BTreeSet<String>,
    /// The undeclared variables whose types rest only on the text of attributes.
    pub(super) guessed: BTreeSet<String>,
    /// See [`Code::sensed`].
    pub(super) sensed: Vec<(Variable, Sense)>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new<N>(
        calls: &'a Calls<'a>,
        expansion: &'a Expansion<'a>,
        registry: &'a Registry<N>,
        board: &'a mut Blackboard,
        strictness: Strictness,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let (pass, code) = (Pass::Survey(Inference::default()), Code::default());
        Self {
            calls,
            expansion,
            constants: &registry.constants,
            parsers: &registry.parsers,
            earlier_variables: board.variable_count(),
            board,
            strictness,
            diagnostics,
            pass,
            code,
            site: 0,
            builtin: None,
            scripted: BTreeSet::new(),
            is_condition: Vec::new(),
            aborts_lower: Vec::new(),
            unwired_outputs: BTreeSet::new(),
            guessed: BTreeSet::new(),
            sensed: Vec::new(),
        }
    }

    pub(in crate::behavior) fn node(&self) -> NodeRef<'a> {
        self.expansion.sites[self.site].node
    }

    fn report(&mut self, severity: Severity, cause: impl Display) {
        if let Pass::Link = self.pass {
            let node = self.node();
            // A tree built in code has no lines, so its node is named by its path.
            let name = if node.location().is_some() {
                excerpt(node.id())
            } else {
                self.expansion.path(self.site)
            };
            self.diagnostics.push(Diagnostic::new(
                severity,
                node.location(),
                format_args!("`{name}`: {cause}"),
            ));
        }
    }

    pub(in crate::behavior) fn error(&mut self, cause: impl Display) {
        self.report(Severity::Error, cause);
    }

    pub(super) fn warn(&mut self, cause: impl Display) {
        self.report(Severity::Warning, cause);
    }

    /// Something that the host, or further editing, may yet supply.
    pub(super) fn incomplete(&mut self, cause: impl Display) {
        self.report(
            if self.strictness == Strictness::Check { Severity::Warning } else { Severity::Error },
            cause,
        );
    }

    /// Has the node being lowered hear [`Hook::Abandon`](crate::behavior::Hook::Abandon).
    pub(in crate::behavior) fn linger(&mut self) {
        if self.code.lingering.last() != Some(&(self.site as u32)) {
            self.code.lingering.push(self.site as u32);
        }
    }

    /// Has a world index its characters before each tick.
    pub(in crate::behavior) fn want_index(&mut self) {
        self.code.wants_index = true;
    }

    pub(in crate::behavior) fn want_poses(&mut self) {
        (self.code.wants_index, self.code.wants_poses) = (true, true);
    }

    pub(super) fn missing(&mut self, port: &str) {
        self.incomplete(format_args!("port `{port}` is missing or empty"));
    }

    /// `name` is the blackboard's.
    pub(super) fn unknown_variable(&mut self, port: &str, name: &str) {
        let known = self.board.variables().map(|variable| self.board.name(variable));
        let known = known.chain(self.constants.names()).chain(["true", "false"]);
        let nearest = self.suggest(name, known.filter(|&known| known != name));
        self.incomplete(format_args!(
            "in `{port}`, the type of `{}` is not known: nothing declares or writes it{nearest}",
            excerpt(name)
        ));
    }

    fn suggest<'k>(&self, wrong: &str, known: impl Iterator<Item = &'k str>) -> Suggestion {
        match self.pass {
            Pass::Link => self.calls.suggest(wrong, known),
            Pass::Survey(_) => Suggestion::default(),
        }
    }

    /// A built-in node's attribute or its default. Having neither is reported, unless the default
    /// is empty, which makes the port optional.
    pub(super) fn text(&mut self, port: &str) -> Option<&'a str> {
        let default =
            self.builtin.and_then(|builtin| builtin.ports().find(|(name, ..)| *name == port)?.2);
        let text = self.node().attribute(port).filter(|text| !text.trim().is_empty()).or(default);
        if text.is_none() {
            self.missing(port);
        }
        text.filter(|text| !text.is_empty())
    }

    /// One pass over all nodes. Returns the user's.
    pub(super) fn lower_all<N>(&mut self, registry: &Registry<N>) -> Vec<N> {
        self.code = Code { planes: NEWBORN_PLANE + 1, ..Code::default() };
        if self.strictness == Strictness::Compile {
            self.code.defaults =
                declare(self.calls.set.variables(), self.board, self.constants, self.diagnostics);
        }
        self.find_conditions(registry);
        self.find_lower_aborts();
        let mut user_nodes = Vec::new();
        for site in 0..self.expansion.sites.len() {
            (self.site, self.builtin) = (site, self.builtin_of(site, registry));
            self.scripted.clear();
            let op = match self.builtin {
                Some(builtin) => self.built_in(builtin, registry),
                None => self.user(registry, &mut user_nodes),
            };
            let guards = self.guards();
            self.push(op, guards);
        }
        user_nodes
    }

    fn builtin_of<N>(&self, site: usize, registry: &Registry<N>) -> Option<&'static Builtin> {
        let id = self.expansion.sites[site].node.id();
        let declared = self.calls.model(id).is_some_and(|model| model.kind != NodeKind::SubTree);
        Builtin::find(id)
            .filter(|builtin| !builtin.replaceable || !declared && !registry.nodes.contains_key(id))
    }

    fn find_conditions<N>(&mut self, registry: &Registry<N>) {
        const OF_CONDITIONS: [&str; 6] =
            ["Inverter", "Sequence", "Fallback", "ReactiveSequence", "ReactiveFallback", "SubTree"];
        self.is_condition = vec![false; self.expansion.sites.len()];
        for (index, site) in self.expansion.sites.iter().enumerate().rev() {
            let id = site.node.id();
            let kind = match self.builtin_of(index, registry) {
                Some(builtin) => Some(builtin.kind),
                None => registry
                    .nodes
                    .get(id)
                    .map(|(kind, _)| *kind)
                    .or(self.calls.model(id).map(|model| model.kind))
                    .or(site.node.marks().is_condition.then_some(NodeKind::Condition)),
            };
            let of_conditions = OF_CONDITIONS.contains(&id)
                && site.children.iter().all(|&child| self.is_condition[child as usize]);
            self.is_condition[index] = kind == Some(NodeKind::Condition) || of_conditions;
        }
    }

    fn built_in<N>(&mut self, builtin: &'static Builtin, registry: &Registry<N>) -> Op {
        if registry.nodes.contains_key(builtin.id) {
            self.error(
                "a node of this name is registered, but it is built in and cannot be replaced",
            );
        }
        if builtin.kind != NodeKind::SubTree {
            self.check_attributes(&builtin.ports().map(|(name, ..)| name).collect());
        }
        self.check_children(builtin.children);
        (builtin.lower)(self)
    }

    fn user<N>(&mut self, registry: &Registry<N>, user_nodes: &mut Vec<N>) -> Op {
        let id = self.node().id();
        let Some((kind, build)) = registry.nodes.get(id) else {
            let model = self.calls.model(id);
            if model.is_none() || self.strictness == Strictness::Compile {
                let registered = registry.nodes.keys().map(String::as_str);
                let declared = (self.calls.set.models().iter())
                    .filter(|model| model.kind != NodeKind::SubTree)
                    .filter(|_| self.strictness == Strictness::Check);
                let known = Builtin::ALL
                    .iter()
                    .map(|builtin| builtin.id)
                    .chain(registered)
                    .chain(declared.map(|model| model.id.as_str()))
                    .filter(|&known| known != id);
                let nearest = self.suggest(id, known);
                let nor =
                    if self.strictness == Strictness::Check { "declared" } else { "registered" };
                self.incomplete(format_args!("no node of this name is built in or {nor}{nearest}"));
            }
            if let Some((model, ports)) = model.zip(self.calls.port_names(id)) {
                self.check_attributes(ports);
                self.check_children(model.kind.children());
                model.ports.iter().for_each(|port| self.declared_port(port));
            }
            return Op::Always(Status::Failure);
        };
        let mut ports = Ports { lowering: self, used: Vec::new() };
        user_nodes.push(build(&mut ports));
        let used = ports.used;
        self.check_attributes(&used.iter().map(|port| port.name.as_str()).collect());
        self.check_children(kind.children());
        self.code.user_steps.push(self.site as u32);
        Op::User { index: user_nodes.len() as u32 - 1, kind: *kind }
    }

    fn check_attributes(&mut self, ports: &BTreeSet<&str>) {
        let Pass::Link = self.pass else { return };
        let is_known = |name: &str| ports.contains(name) || COMMON_ATTRIBUTES.contains(&name);
        for (name, _) in self.node().attributes().filter(|(name, _)| !is_known(name)) {
            let nearest = self.suggest(name, ports.iter().copied().chain(COMMON_ATTRIBUTES));
            self.warn(format_args!("it has no port `{name}`{nearest}"));
        }
        if self.node().attribute("_abort").is_some() && !Self::has_memory(self.node().id()) {
            self.warn("`_abort` means something only on a sequence or fallback with memory");
        }
    }

    fn check_children(&mut self, allowed: (usize, usize)) {
        if let Some(cause) = wrong_children(allowed, self.node().children().count()) {
            self.error(cause);
        }
    }

    fn guards(&mut self) -> Option<Box<Guards>> {
        let mut any = false;
        let mut script = |attribute, usage| {
            let source =
                self.node().attribute(attribute).filter(|source| !source.trim().is_empty())?;
            any = true;
            Some(self.script_with(attribute, source, usage, &[], None))
        };
        let answers = [
            ("_failureIf", Status::Failure),
            ("_successIf", Status::Success),
            ("_skipIf", Status::Skipped),
        ];
        let answers = answers
            .into_iter()
            .filter_map(|(attribute, answer)| Some((script(attribute, Usage::Condition)?, answer)));
        let guards = Guards {
            answers: answers.collect(),
            only_while: script("_while", Usage::Condition),
            on_success: script("_onSuccess", Usage::Effect),
            on_failure: script("_onFailure", Usage::Effect),
            post: script("_post", Usage::Effect),
            on_halted: script("_onHalted", Usage::Effect),
            probed: false,
        };
        any.then(|| Box::new(guards))
    }

    fn push(&mut self, op: Op, guards: Option<Box<Guards>>) {
        let Pass::Link = self.pass else { return };
        let (site, node, signature) =
            (&self.expansion.sites[self.site], self.node(), self.signature(&op));
        let NodeState { planes, cells, survives_halt, is_timed, .. } =
            NodeState::of(&op, site.children.len(), 0);
        if self.strictness == Strictness::Compile {
            let [fingerprint, meaning] = self.fingerprints();
            self.code.fingerprints.push(fingerprint);
            self.code.meanings.push(meaning);
        }
        let code = &mut self.code;
        let planes = code.planes as u32..(code.planes + STATUS_PLANES + planes) as u32;
        code.planes = planes.end as usize + cells * CELL_PLANES;
        let first_child = code.children.len() as u32;
        code.children.extend(&site.children);
        let (index, end, children) =
            (self.site as u32, site.end as u32, first_child..code.children.len() as u32);
        code.steps.push(Step {
            op,
            guards,
            index,
            end,
            children,
            planes,
            cells: cells as u32,
            survives_halt,
            is_timed,
            aborts_lower: self.aborts_lower[self.site],
            signature,
        });

        let id = self.expansion.id(self.site);
        let name = node
            .attribute("name")
            .or(node.attribute("ID").filter(|_| node.id() == "SubTree"))
            .unwrap_or_default();
        let parent = site.parent.map(|parent| code.info[parent].id);
        code.info.push(NodeInfo {
            id,
            parent,
            kind: node.id().to_owned(),
            name: name.to_owned(),
            location: node.location().cloned(),
        });
        code.by_id.insert(id, self.site);
    }

    /// Equal for nodes that do the same, with the same variables.
    fn signature(&self, op: &Op) -> u64 {
        let (site, mut hasher) = (&self.expansion.sites[self.site], StateHasher::new());
        hasher.integer(description(site.node));
        let mut add = |text: &str| _ = hasher.integer(text.len() as u64).bytes(text.as_bytes());
        add(&if let Op::User { kind, .. } = op { format!("{kind:?}") } else { String::new() });
        if let Some(scope) = site.inner_scope.map(|scope| &self.expansion.scopes[scope]) {
            let ports = scope.literals.iter().chain(&scope.remapped);
            ports.flat_map(|(port, text)| [*port, *text]).for_each(&mut add);
        }
        let state = self
            .code
            .state_variables
            .iter()
            .rev()
            .take_while(|(_, owner)| *owner as usize == self.site);
        state.for_each(|(variable, _)| add(self.board.ty(*variable).name()));
        hasher.finish()
    }

    pub(super) fn finish(self) -> Code {
        let Code { planes, ref user_steps, .. } = self.code;
        let fields = self.code.scripts.iter().flat_map(|(program, _)| program.fields());
        Code {
            fields: Vec::from_iter(BTreeSet::from_iter(fields)),
            sensed: self.sensed.clone(),
            ran_index: planes,
            planes: planes + user_steps.len().div_ceil(GROUP_ROWS),
            schema: self.board.schema(),
            constants: self.constants.clone(),
            locals: if self.strictness == Strictness::Compile {
                self.locals()
            } else {
                Default::default()
            },
            ..self.code
        }
    }
}
