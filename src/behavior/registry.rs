//! Making the user's nodes from their names.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::{Either, NodeKind, Ports};
use crate::blackboard::{Data, Type, Value, to_bytes};
use crate::expr::Constants;

pub(super) type Build<N> = Arc<dyn Fn(&mut Ports<'_, '_>) -> N + Send + Sync>;

/// Each makes a value's bytes from text, and is filed under the name of the value's type.
pub(super) type Parsers = BTreeMap<&'static str, Arc<Parse>>;
type Parse = dyn Fn(&str) -> Option<Box<[u8]>> + Send + Sync;

/// The names of your nodes and constants.
///
/// Each name has a closure that binds the node's ports and makes it. That is called several times
/// for each place of the node in a tree, first to learn its ports' types, so it should do nothing else.
/// A name may be that of a game node, which it then replaces.
///
/// ```
/// use phalanx::behavior::{Block, Input, Outcome, Registry, UserNode};
///
/// struct IsHurt {
///     hp: Input<f32>,
/// }
///
/// impl UserNode for IsHurt {
///     fn tick(&self, block: &mut Block, _: &mut ()) -> Outcome {
///         block.each(|block, agent| block.get(&self.hp, agent) < 30.0)
///     }
/// }
///
/// let mut registry = Registry::new();
/// registry.condition("IsHurt", |ports| IsHurt { hp: ports.input("hp", 100.0) });
/// assert_eq!(registry.models()[0].ports[0].name, "hp");
/// ```
pub struct Registry<N> {
    pub(super) nodes: BTreeMap<String, (NodeKind, Build<N>)>,
    /// The names that give way to any other registry's.
    fallbacks: BTreeSet<String>,
    /// For an editor: the names that ports of the animation nodes can take.
    pub(crate) offers: BTreeMap<&'static str, Vec<String>>,
    pub(super) constants: Constants,
    pub(super) parsers: Parsers,
}

impl<N> Clone for Registry<N> {
    fn clone(&self) -> Self {
        Self {
            nodes: self.nodes.clone(),
            fallbacks: self.fallbacks.clone(),
            offers: self.offers.clone(),
            constants: self.constants.clone(),
            parsers: self.parsers.clone(),
        }
    }
}

impl<N> Default for Registry<N> {
    fn default() -> Self {
        Self {
            nodes: BTreeMap::new(),
            fallbacks: BTreeSet::new(),
            offers: BTreeMap::new(),
            constants: Constants::new(),
            parsers: Parsers::new(),
        }
    }
}

impl<N: 'static> Registry<N> {
    /// No names. A `Registry::<()>` suits a tree of built-in nodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names a leaf that may run for many ticks.
    pub fn action(
        &mut self,
        id: &str,
        build: impl Fn(&mut Ports<'_, '_>) -> N + Send + Sync + 'static,
    ) -> &mut Self {
        self.add(id, NodeKind::Action, Arc::new(build))
    }

    /// Names a leaf that answers at once. Conditional aborts may ask it again at any time.
    pub fn condition(
        &mut self,
        id: &str,
        build: impl Fn(&mut Ports<'_, '_>) -> N + Send + Sync + 'static,
    ) -> &mut Self {
        self.add(id, NodeKind::Condition, Arc::new(build))
    }

    /// Names a node with one child.
    pub fn decorator(
        &mut self,
        id: &str,
        build: impl Fn(&mut Ports<'_, '_>) -> N + Send + Sync + 'static,
    ) -> &mut Self {
        self.add(id, NodeKind::Decorator, Arc::new(build))
    }

    /// Names a node with one child or more.
    pub fn composite(
        &mut self,
        id: &str,
        build: impl Fn(&mut Ports<'_, '_>) -> N + Send + Sync + 'static,
    ) -> &mut Self {
        self.add(id, NodeKind::Composite, Arc::new(build))
    }

    fn add(&mut self, id: &str, kind: NodeKind, build: Build<N>) -> &mut Self {
        self.nodes.insert(id.to_owned(), (kind, build));
        self.fallbacks.remove(id);
        self
    }

    #[cfg(feature = "project")]
    pub(crate) fn remove(&mut self, id: &str) {
        self.nodes.remove(id);
    }

    /// Has a name give way to that of any registry that this one is joined with.
    pub(crate) fn make_fallback(&mut self, id: &str) {
        self.fallbacks.insert(id.to_owned());
    }

    /// Names a value for scripts and ports, such as a member of an enum.
    pub fn constant(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        self.constants = std::mem::take(&mut self.constants).with(name, value);
        self
    }

    /// Says how to read a type of yours from an attribute: a port's constant, a subtree's, or the
    /// `value` of a `SetBlackboard`. Built-in types are always read in their own way.
    pub fn parser<T: Data>(
        &mut self,
        parse: impl Fn(&str) -> Option<T> + Send + Sync + 'static,
    ) -> &mut Self {
        let parse = move |text: &str| parse(text).as_ref().map(to_bytes);
        self.parsers.insert(Type::of::<T>().name(), Arc::new(parse));
        self
    }

    /// The names of both. Where they share one, this registry's wins, but the world's nodes for movement, states and effects always give way.
    pub fn join<M: 'static>(self, other: Registry<M>) -> Registry<Either<N, M>> {
        let mut joined = Registry::new();
        joined.adopt(other, Either::Second);
        joined.adopt(self, Either::First);
        joined
    }

    fn adopt<M: 'static>(&mut self, other: Registry<M>, wrap: fn(M) -> N) {
        for (id, (kind, build)) in other.nodes {
            let is_fallback = other.fallbacks.contains(&id);
            if is_fallback && self.nodes.contains_key(&id) && !self.fallbacks.contains(&id) {
                continue;
            }
            self.add(&id, kind, Arc::new(move |ports| wrap(build(ports))));
            self.fallbacks.extend(is_fallback.then_some(id));
        }
        self.parsers.extend(other.parsers);
        self.offers.extend(other.offers);
        for name in other.constants.names() {
            self.constant(name, other.constants.get(name).expect("it is one of them").clone());
        }
    }
}

impl<N> Registry<N> {
    /// The values that it has named.
    pub fn constants(&self) -> &Constants {
        &self.constants
    }
}

impl<N> fmt::Debug for Registry<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.nodes.keys()).finish()
    }
}
