//! From descriptions to a compiled tree.
//!
//! 1. [`calls`] checks which trees call which, and how large each would become.
//! 2. [`expand`] puts subtrees in place, and gives each its scope of variables.
//! 3. [`Lowering`] goes over the nodes twice: to learn the types of undeclared variables, and,
//!    with those declared, to make each node's op.

mod aborts;
mod builtins;
mod calls;
mod catalog;
mod copy;
mod declare;
mod expand;
mod fingerprint;
#[cfg(feature = "inspector")]
mod inspect;
mod literal;
mod lowering;
mod survey;
mod unwired;
mod variables;

use super::describe::Diagnostics;
use super::layout::Layout;
use super::tree::Code;
use super::{Diagnostic, Registry, Severity, Tree, TreeError, TreeSet};
use crate::blackboard::Blackboard;
use calls::Calls;
pub(crate) use catalog::Builtin;
use expand::Expansion;
pub(super) use fingerprint::of_bare_node;
#[cfg(feature = "inspector")]
pub(crate) use inspect::Review;
pub(super) use literal::equal;
pub(crate) use literal::parse_item;
#[cfg(feature = "inspector")]
pub(crate) use literal::{parse_bool, pointer};
pub(super) use lowering::Lowering;
pub(super) use variables::{Bound, Formula, PortRequest};

/// Whether what only the host can supply is an error or a warning.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strictness {
    Compile,
    Check,
}

impl<N> Tree<N> {
    /// Compiles the main tree of a set. It adds the tree's variables to the blackboard, or leaves
    /// that as it was if there is any error.
    ///
    /// # Errors
    /// The trees have any; it lists them all.
    pub fn compile(
        set: &TreeSet,
        registry: &Registry<N>,
        board: &mut Blackboard,
    ) -> Result<Self, TreeError> {
        let mut diagnostics = Diagnostics::default();
        let calls = Calls::new(set, &mut diagnostics);
        let main = calls.main(Severity::Error, &mut diagnostics);
        board.transaction(|board| {
            let hosts = board.variable_count();
            let tree = main.map(|main| {
                lower(&calls, main, registry, board, Strictness::Compile, &mut diagnostics)
            });
            let warnings = TreeError::check(diagnostics.into_vec())?;
            let tree = tree.expect("having no main tree is an error");
            board.attribute_to_tree(hosts);
            let layout = Layout::new(&tree.code);
            Ok(Self { code: Code { warnings, layout, ..tree.code }, ..tree })
        })
    }
}

impl TreeSet {
    /// All that is wrong with any of its trees, as far as that shows without the host. Nodes that
    /// are not built in, missing ports, and variables of unknown type are only warnings.
    pub fn check(&self) -> Vec<Diagnostic> {
        let mut diagnostics = Diagnostics::default();
        self.check_into(&mut diagnostics);
        diagnostics.into_vec()
    }

    /// Checks the main tree against a blackboard, which gains its variables. If it has nodes that the registry lacks, what only a
    /// host could supply is a warning.
    #[cfg(feature = "project")]
    pub(crate) fn check_with<N>(
        &self,
        registry: &Registry<N>,
        board: &mut Blackboard,
        diagnostics: &mut Diagnostics,
    ) {
        let is_whole = self.host_nodes().iter().all(|it| registry.nodes.contains_key(&it.id));
        let (calls, strictness) = (
            Calls::new(self, diagnostics),
            if is_whole { Strictness::Compile } else { Strictness::Check },
        );
        if let Some(main) = calls.main(Severity::Error, diagnostics) {
            lower(&calls, main, registry, board, strictness, diagnostics);
        }
    }

    fn check_into(&self, diagnostics: &mut Diagnostics) {
        /// However many trees there are, checking costs about as much as compiling this many nodes.
        const MOST_NODES: usize = 8 * super::MAX_NODES;
        let (calls, registry) = (Calls::new(self, diagnostics), Registry::<()>::new());
        if self.main().is_some() {
            // A file of subtrees may name a main tree that is in the file which includes it.
            calls.main(Severity::Warning, diagnostics);
        }
        let mut board = Blackboard::new();
        declare::declare(self.variables(), &mut board, &registry.constants, diagnostics);
        let mut nodes = 0;
        for root in calls.roots() {
            nodes += calls.work(root);
            if nodes > MOST_NODES {
                let cause = format_args!(
                    "the trees have over {MOST_NODES} nodes together, so this and later ones are not checked"
                );
                diagnostics.push(Diagnostic::new(
                    Severity::Warning,
                    calls.root(root).location(),
                    cause,
                ));
                break;
            }
            // Each is checked with the declared variables alone.
            let _ = board.transaction(|board| {
                lower(&calls, root, &registry, board, Strictness::Check, diagnostics);
                Err::<(), ()>(())
            });
        }
    }
}

fn lower<N>(
    calls: &Calls<'_>,
    root: usize,
    registry: &Registry<N>,
    board: &mut Blackboard,
    strictness: Strictness,
    diagnostics: &mut Diagnostics,
) -> Tree<N> {
    let expansion = Expansion::new(calls, root, diagnostics);
    let mut lowering = Lowering::new(calls, &expansion, registry, board, strictness, diagnostics);
    lowering.declare_inferred(registry);
    let user_nodes = lowering.lower_all(registry);
    let main = calls.set.trees().nth(root).map(|(id, _)| id);
    let callees = (expansion.sites.iter().filter(|site| site.inner_scope.is_some()))
        .map(|site| site.node.attribute("ID").unwrap_or_default());
    let tree_ids = main.into_iter().chain(callees).map(str::to_owned).collect();
    let sketch = if strictness == Strictness::Compile { expansion.sketch() } else { Vec::new() };
    Tree { code: Code { tree_ids, sketch, ..lowering.finish() }, user_nodes }
}
