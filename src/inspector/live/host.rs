//! What the editor learns of a kind: its nodes, its variables, and whether a tree would run.

use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, PoisonError};

use super::calls::Request;
use super::frame::ShownVariable;
use crate::animation::Skeleton;
use crate::behavior::{NodeModel, Registry, Review, Severity, Tree, TreeSet, VariableDef};
use crate::blackboard::{Blackboard, Scope, Type};
use crate::inspector::workspace::{Offers, Reload, Running, TreeHost, host_variables};
use crate::snapshot::Persist;
use crate::world::Kind;

/// What stays the same about a kind from step to step.
pub(super) struct Shape<N> {
    pub revision: u64,
    pub tree: Arc<Tree<N>>,
    /// For each node, a number that it keeps from revision to revision.
    pub ids: Vec<u64>,
    pub registry: Arc<Registry<N>>,
    pub skeleton: Arc<Skeleton>,
    /// The kind's, without its agents.
    pub board: Blackboard,
    pub variables: Arc<[ShownVariable]>,
}

impl<N> Shape<N> {
    pub fn new(kind: &Kind<N>, registry: Arc<Registry<N>>, revision: u64, ids: Vec<u64>) -> Self {
        let mut board = kind.blackboard().clone();
        board.restore_blank();
        let variables = kind
            .agents()
            .named_variables()
            .into_iter()
            .filter(|&it| !crate::controller::is_machine_variable(board.name(it)))
            .map(|variable| ShownVariable {
                variable,
                name: board.name(variable).to_owned(),
                ty: board.ty(variable).to_string(),
                scope: match board.scope(variable) {
                    Scope::Agent => "agent",
                    Scope::Team => "team",
                    Scope::Global => "global",
                },
                editable: !matches!(board.ty(variable), Type::Other(_)),
            });
        let (tree, skeleton) = (kind.agents().tree().clone(), kind.crowd().skeleton().clone());
        Self { revision, tree, ids, registry, skeleton, variables: variables.collect(), board }
    }

    pub fn fits(&self, kind: &Kind<N>) -> bool {
        Arc::ptr_eq(&self.tree, kind.agents().tree())
            && self.board.variable_count() == kind.blackboard().variable_count()
    }
}

/// Where the host leaves a kind's latest shape. The lock is held only to copy the pointer.
pub(super) struct Posted<N>(Mutex<Arc<Shape<N>>>);

impl<N> Posted<N> {
    pub fn new(shape: Arc<Shape<N>>) -> Arc<Self> {
        Arc::new(Self(Mutex::new(shape)))
    }

    pub fn get(&self) -> Arc<Shape<N>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Returns whether it could do so without waiting.
    pub fn try_set(&self, shape: &Arc<Shape<N>>) -> bool {
        self.0.try_lock().map(|mut posted| *posted = shape.clone()).is_ok()
    }
}

pub(super) struct WorldHost<N> {
    pub kind: usize,
    pub posted: Arc<Posted<N>>,
    pub requests: SyncSender<Request>,
}

impl<N: Send + Sync> TreeHost for WorldHost<N> {
    fn models(&self) -> Vec<NodeModel> {
        self.posted.get().registry.models()
    }

    fn variables(&self) -> Vec<VariableDef> {
        host_variables(&self.posted.get().board)
    }

    fn constants(&self) -> Vec<String> {
        self.posted.get().registry.constants().names().map(str::to_owned).collect()
    }

    fn offers(&self) -> Offers {
        self.posted.get().registry.offers.clone()
    }

    fn review(&self, trees: &TreeSet) -> Review {
        let shape = self.posted.get();
        trees.review_with(&shape.registry, shape.board.begin_revision())
    }

    fn running(&self) -> Option<Running> {
        let Shape { revision, tree, .. } = &*self.posted.get();
        let main = tree.tree_ids().first().cloned().unwrap_or_default();
        Some(Running { revision: *revision, main, nodes: tree.sketch().to_vec() })
    }

    fn reload(&self, trees: TreeSet) -> Reload {
        if self.review(&trees).diagnostics.iter().any(|it| it.severity() == Severity::Error) {
            return Reload::Refused;
        }
        let sent = self.requests.try_send(Request::Reload(self.kind, trees));
        if sent.is_ok() { Reload::Queued } else { Reload::Later }
    }
}
