//! A node, with everything below it.

use std::fmt::Display;

use super::{Location, MAX_DEPTH};

/// What a sequence or selector with memory interrupts when its conditions change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Abort {
    /// Its own later children.
    Own,
    /// The branches after it.
    Lower,
    /// Both.
    Both,
}

/// A node of any type, with its attributes and children: what an element of a tree's file says.
///
/// ```
/// use phalanx::behavior::Node;
///
/// let flee = Node::sequence([
///     Node::condition("hp <= 30"),
///     Node::new("RunTo").with("goal", "{cover}").with("speed", 4.5),
/// ]);
/// assert_eq!(flee.as_ref().children().count(), 2);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Node {
    /// Depth first and flat, so that nothing recurses to clone, print or drop it.
    entries: Vec<Entry>,
    /// Once this passes [`MAX_DEPTH`], the children are dropped: the tree cannot be compiled.
    depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
struct Entry {
    id: String,
    attributes: Vec<(String, String)>,
    location: Option<Location>,
    marks: Marks,
    /// Nodes in the subtree, this one included.
    size: usize,
}

/// What a file says of a node other than by its attributes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Marks {
    /// It is written `<Condition ID="..."/>`.
    pub is_condition: bool,
    /// It is one of the nodes that run otherwise in version 3, and is of that version.
    pub is_version_3: bool,
}

impl Node {
    /// A node of the type that is built in, or registered, under `id`.
    pub fn new(id: impl Into<String>) -> Self {
        let (id, attributes, marks) = (id.into(), Vec::new(), Marks::default());
        Self { entries: vec![Entry { id, attributes, location: None, marks, size: 1 }], depth: 1 }
    }

    /// The same with an attribute: a port's constant or `{variable}`, a `name`, or a pre- or
    /// post-condition such as `_skipIf`.
    pub fn with(mut self, attribute: &str, value: impl Display) -> Self {
        let attributes = &mut self.entries[0].attributes;
        attributes.retain(|(name, _)| name != attribute);
        attributes.push((attribute.to_owned(), value.to_string()));
        self
    }

    /// The same with more children.
    pub fn with_children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        for child in children {
            self.depth = self.depth.max(child.depth + 1);
            self.entries.extend(child.entries);
        }
        if self.depth > MAX_DEPTH {
            self.entries.truncate(1);
        }
        self.entries[0].size = self.entries.len();
        self
    }

    /// The same sequence or selector, with a conditional abort.
    pub fn with_abort(self, abort: Abort) -> Self {
        self.with("_abort", ["self", "lower", "both"][abort as usize])
    }

    /// A node as a file has it. No two attributes have one name.
    #[cfg(feature = "xml")]
    pub(crate) fn from_file(
        id: String,
        attributes: Vec<(String, String)>,
        location: Location,
        marks: Marks,
    ) -> Self {
        Self {
            entries: vec![Entry { id, attributes, location: Some(location), marks, size: 1 }],
            depth: 1,
        }
    }

    /// For reading it.
    pub fn as_ref(&self) -> NodeRef<'_> {
        NodeRef(&self.entries)
    }

    /// Whether it has lost its children for being deeper than [`MAX_DEPTH`].
    pub(crate) fn is_too_deep(&self) -> bool {
        self.depth > MAX_DEPTH
    }
}

/// The commonest built-in nodes. [`Node::new`] makes any other by its name.
impl Node {
    /// `Sequence`: ticks its children in order until one fails, and resumes at a running one.
    pub fn sequence(children: impl IntoIterator<Item = Self>) -> Self {
        Self::new("Sequence").with_children(children)
    }

    /// `Fallback`: ticks its children in order until one succeeds, and resumes at a running one.
    pub fn selector(children: impl IntoIterator<Item = Self>) -> Self {
        Self::new("Fallback").with_children(children)
    }

    /// `ReactiveSequence`: a sequence that starts from its first child on every tick.
    pub fn reactive_sequence(children: impl IntoIterator<Item = Self>) -> Self {
        Self::new("ReactiveSequence").with_children(children)
    }

    /// `ReactiveFallback`: a selector that starts from its first child on every tick.
    pub fn reactive_selector(children: impl IntoIterator<Item = Self>) -> Self {
        Self::new("ReactiveFallback").with_children(children)
    }

    /// `Inverter`: exchanges its child's success and failure.
    pub fn inverter(child: Self) -> Self {
        Self::new("Inverter").with_children([child])
    }

    /// `Repeat`: succeeds once its child has `times` times, or never if that is -1. It fails as
    /// soon as the child does.
    pub fn repeat(times: i32, child: Self) -> Self {
        Self::new("Repeat").with("num_cycles", times).with_children([child])
    }

    /// `Cooldown`: fails without ticking its child for a time after the child succeeds or fails.
    pub fn cooldown(seconds: f64, child: Self) -> Self {
        Self::new("Cooldown").with("seconds", seconds).with_children([child])
    }

    /// `Wait`: runs for a time, then succeeds.
    pub fn wait(seconds: f64) -> Self {
        Self::new("Wait").with("seconds", seconds)
    }

    /// `ScriptCondition`: succeeds if an expression is true.
    pub fn condition(expression: &str) -> Self {
        Self::new("ScriptCondition").with("code", expression)
    }

    /// `Script`: runs a script, and succeeds.
    pub fn script(code: &str) -> Self {
        Self::new("Script").with("code", code)
    }

    /// `SubTree`: another tree of the same set, with variables of its own.
    pub fn subtree(id: &str) -> Self {
        Self::new("SubTree").with("ID", id)
    }
}

/// A [`Node`], or one of those below it.
#[derive(Clone, Copy, Debug)]
pub struct NodeRef<'a>(&'a [Entry]);

impl<'a> NodeRef<'a> {
    /// The name of its type.
    pub fn id(self) -> &'a str {
        &self.0[0].id
    }

    /// Its attributes' names and values, in order.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0[0].attributes.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// One attribute's value.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.attributes().find_map(|(known, value)| (known == name).then_some(value))
    }

    /// Where it is in its file.
    pub fn location(self) -> Option<&'a Location> {
        self.0[0].location.as_ref()
    }

    pub(crate) fn marks(self) -> Marks {
        self.0[0].marks
    }

    /// Its children, in order.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let mut rest = &self.0[1..];
        std::iter::from_fn(move || rest.split_off(..rest.first()?.size).map(Self))
    }

    /// Itself and all that are below it, depth first.
    pub fn descendants(self) -> impl ExactSizeIterator<Item = Self> {
        (0..self.0.len()).map(move |first| Self(&self.0[first..][..self.0[first].size]))
    }
}
