//! A document's elements as plain data, to be changed and written back.

use std::collections::BTreeSet;

use super::Document;
use super::escape::{is_allowed, is_name};
use crate::formats::error::quoted;

/// An element and all that are in it, without comments, text or layout.
///
/// Get one from [`Document::outline`], change it, and give it to [`Document::edit`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outline {
    /// Its place, depth first, among the document's elements; `None` if it is new. A copy may
    /// repeat a key.
    pub key: Option<usize>,
    /// The name in its tag.
    pub name: String,
    /// Its attributes' names and values, in order.
    pub attributes: Vec<(String, String)>,
    /// The elements directly in it.
    pub children: Vec<Self>,
    /// What a new element brings along from another document.
    pub(crate) remarks: Option<Box<Remarks>>,
}

/// The comments and instructions that go with an element, and the text in it, as they are written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Remarks {
    pub before: Vec<String>,
    /// On the line of its opening tag.
    pub head: Vec<String>,
    pub inside: Vec<String>,
    pub after: Vec<String>,
}

impl Outline {
    /// A new element with nothing in it.
    pub fn new(name: impl Into<String>) -> Self {
        let (attributes, children) = (Vec::new(), Vec::new());
        Self { key: None, name: name.into(), attributes, children, remarks: None }
    }

    /// Itself and all that are in it, depth first, each with the number of elements around it.
    pub(crate) fn descendants(&self) -> impl Iterator<Item = (usize, &Self)> {
        let mut pending = vec![(0, self)];
        std::iter::from_fn(move || {
            let (depth, next) = pending.pop()?;
            pending.extend(next.children.iter().rev().map(|child| (depth + 1, child)));
            Some((depth, next))
        })
    }

    /// What no file could hold, with the place, depth first, of each element at fault.
    pub(crate) fn faults(&self) -> impl Iterator<Item = (usize, String)> {
        let places = self.descendants().enumerate();
        places.filter_map(|(place, (depth, element))| Some((place, element.fault(depth)?)))
    }

    fn fault(&self, depth: usize) -> Option<String> {
        if depth == Document::MAX_DEPTH {
            return Some(format!("elements are nested deeper than the limit of {depth}"));
        }
        if self.attributes.len() > Document::MAX_ATTRIBUTES {
            return Some(super::too_many_attributes());
        }
        if !is_name(&self.name) {
            return Some(format!("{} cannot be an element's name in XML", quoted(&self.name)));
        }
        let mut names = BTreeSet::new();
        self.attributes.iter().find_map(|(name, value)| {
            let cause = match value.chars().find(|&c| !is_allowed(c)).map(u32::from) {
                _ if !is_name(name) => "cannot be an attribute's name in XML".to_owned(),
                _ if !names.insert(name) => "is given twice".to_owned(),
                code => format!("has the character U+{:04X}, which XML cannot hold", code?),
            };
            Some(format!("{} {cause}", quoted(name)))
        })
    }

    /// A file of these elements alone, in which an element's line is its place, from 1. There must
    /// be no [`faults`](Self::faults).
    #[cfg(feature = "inspector")]
    pub(crate) fn to_numbered_lines(&self) -> String {
        let (mut out, mut open) = (String::new(), Vec::new());
        for (depth, element) in self.descendants() {
            out.extend(open.drain(depth..).rev().flat_map(|name| ["</", name, ">"]));
            out.extend([if depth == 0 { "<" } else { "\n<" }, &element.name]);
            for (name, value) in &element.attributes {
                out.extend([" ", name, "=\""]);
                super::escape::push_value(&mut out, value);
                out.push('"');
            }
            if element.children.is_empty() {
                out.push('/');
            } else {
                open.push(element.name.as_str());
            }
            out.push('>');
        }
        out.extend(open.into_iter().rev().flat_map(|name| ["</", name, ">"]));
        out
    }
}

impl Document {
    /// Its elements, each with its key.
    pub fn outline(&self) -> Outline {
        fn outline(element: super::Element<'_>, keys: &mut std::ops::RangeFrom<usize>) -> Outline {
            let attributes = element.attributes().map(|(name, value)| (name.into(), value.into()));
            Outline {
                key: keys.next(),
                name: element.name().to_owned(),
                attributes: attributes.collect(),
                children: element.children().map(|child| outline(child, keys)).collect(),
                remarks: None,
            }
        }
        outline(self.root(), &mut (0..))
    }
}
