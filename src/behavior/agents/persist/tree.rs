//! The tree that a snapshot was made with, and which of its nodes live on in this one.

use std::collections::BTreeMap;

use super::LooseEnds;
use super::nodes::{NODES, Sections};
use crate::behavior::agents::matching::{continued, may_rearrange};
use crate::behavior::alignment::{Sketch, children, origins};
use crate::behavior::compile::{Builtin, of_bare_node};
use crate::behavior::layout::{CURRENT, RUNNING};
use crate::behavior::tree::Code;
use crate::behavior::{MAX_DEPTH, MAX_NODES};
use crate::rows::set_bits;
use crate::snapshot::{Fit, Outcome, Section, SnapshotError, Writer};
use crate::{Rows, StateHasher};

pub(super) fn save(code: &Code, out: &mut Writer<'_>) {
    out.column("fingerprints", code.fingerprints.iter().map(|&node| [node]));
    out.texts("types", code.info.iter().map(|node| node.kind.as_str()));
    out.texts("names", code.info.iter().map(|node| node.name.as_str()));
    out.column("meanings", code.meanings.iter().map(|&node| [node]));
    out.column("children", code.steps.iter().map(|step| [step.children.len() as u32]));
}

/// A saved tree that differs from the present one.
pub(super) struct Patch<'a> {
    /// Each saved node's type and name.
    labels: Vec<(&'a str, &'a str)>,
    /// Empty if the tree's shape cannot be told.
    old: Vec<Sketch>,
    /// For each present node, the saved one whose state it takes over.
    continued: Vec<Option<usize>>,
    /// The inverse.
    heirs: Vec<Option<usize>>,
}

impl<'a> Patch<'a> {
    /// `None` if the tree is the same.
    pub fn read(code: &Code, from: Section<'a>, fit: &Fit) -> Result<Option<Self>, SnapshotError> {
        match check_tree(code, from) {
            Err(SnapshotError::OtherAssets { .. }) if !fit.exact => {}
            checked => return checked.map(|()| None),
        }
        let prints = from.field("fingerprints")?.column::<u64, 1>()?;
        if prints.len() > MAX_NODES {
            return Err(from.malformed(format!("it has over {MAX_NODES} nodes")));
        }
        let texts = |name| from.field(name)?.counting(prints.len())?.texts();
        let labels = Vec::from_iter(texts("types")?.zip(texts("names")?));
        let shapes = if from.version() == 1 {
            guess_shapes(code, prints.iter().map(|[print]| print).zip(labels.iter().map(|it| it.0)))
        } else {
            let meanings = from.column::<u64, 1>("meanings", prints.len())?.iter();
            let counts = from.column::<u32, 1>("children", prints.len())?.iter();
            meanings.zip(counts).map(|([meaning], [count])| (meaning, count as usize)).collect()
        };
        let old = sketch(labels.iter().copied().zip(shapes)).unwrap_or_default();
        let own_labels = code.info.iter().map(|node| (&*node.kind, &*node.name));
        let own_shapes =
            code.meanings.iter().zip(&code.steps).map(|(&it, step)| (it, step.children.len()));
        let new = sketch(own_labels.zip(own_shapes)).expect("it is a tree");
        let is_same = |was: usize, is: usize| {
            (old[was].kind, old[was].description) == (new[is].kind, new[is].description)
        };
        let continued = continued(&old, code, &origins(&old, &new), is_same);
        let mut heirs = vec![None; labels.len()];
        (0..)
            .zip(&continued)
            .for_each(|(is, was)| was.iter().for_each(|&was| heirs[was] = Some(is)));
        Ok(Some(Self { labels, old, continued, heirs }))
    }

    /// The present name of a variable of a saved node, unless that is gone.
    pub fn local(&self, code: &Code, saved: &str) -> Option<String> {
        let (node, name) = (self.node_of(saved)?, saved.rsplit_once('/')?.1);
        Some(format!("{}/{name}", code.layout.nodes[self.heirs[node]?].label))
    }

    /// The saved node that a label starts with.
    fn node_of(&self, label: &str) -> Option<usize> {
        label.split_once(' ')?.0.parse().ok().filter(|&node| node < self.labels.len())
    }

    /// Finds each present node's sections, and notes the branches that are gone.
    pub fn sections(
        &self,
        code: &Code,
        rows: &Rows,
        from: Section<'a>,
        fit: &mut Fit,
    ) -> Result<(Vec<Sections<'a>>, LooseEnds), SnapshotError> {
        let mut saved = vec![None; self.labels.len()];
        for section in from.section(NODES)?.sections() {
            let node = self
                .node_of(section.name())
                .ok_or_else(|| section.malformed("it is no node of the tree"))?;
            saved[node] = Some(section);
        }
        let own = |was: &Option<usize>| was.and_then(|was| saved[was]);
        let mut sections = Vec::from_iter(self.continued.iter().map(own).map(Sections::both));
        let flagged = |node: usize, name| match saved[node].and_then(|it| it.find_field(name)) {
            Some(field) => Ok(Vec::from_iter(field.bits(rows.alive_mask())?)),
            None => Ok::<_, SnapshotError>(vec![0; rows.alive_mask().len()]),
        };
        // Each branch that is gone, with those who were in it or were about to be.
        let mut gone = Vec::new();
        if self.heirs.first() == Some(&None) {
            gone.push((0, flagged(0, RUNNING)?));
        }
        for (step, was) in code.steps.iter().zip(&self.continued) {
            let Some(was) = *was else { continue };
            for (position, child) in children(&self.old, was).enumerate() {
                if let Some(now) = code.child(step, position).filter(|_| !may_rearrange(step)) {
                    sections[now.index as usize].parents = saved[child];
                }
                if self.heirs[child].is_none() {
                    let mut agents = flagged(child, RUNNING)?;
                    if may_rearrange(step) {
                        let next = flagged(child, CURRENT)?.into_iter().zip(flagged(was, RUNNING)?);
                        agents.iter_mut().zip(next).for_each(|(agents, (a, b))| *agents |= a & b);
                    }
                    gone.push((child, agents));
                }
            }
        }
        let mut displaced = Vec::new();
        for (node, agents) in gone {
            let agents = Vec::from_iter(set_bits(&agents).filter_map(|row| rows.handle(row)));
            let (kind, name) = self.labels[node];
            displaced.extend(&agents);
            let outcome = if agents.is_empty() { Outcome::Dropped } else { Outcome::Restarted };
            let adjustment =
                fit.note(("node", if name.is_empty() { kind } else { name }), outcome, agents);
            adjustment.detail = format!("it was node {node}, a `{kind}`");
        }
        let new_nodes =
            code.user_steps.iter().copied().filter(|&node| self.continued[node as usize].is_none());
        Ok((sections, LooseEnds { displaced, new_nodes: new_nodes.collect() }))
    }
}

/// What a node means, and how many children it has.
type Shape = (u64, usize);

/// `None` unless the nodes make one tree within the limit of depth.
fn sketch<'t>(nodes: impl Iterator<Item = ((&'t str, &'t str), Shape)>) -> Option<Vec<Sketch>> {
    let hash = |text: &str| StateHasher::new().bytes(text.as_bytes()).finish();
    // The nodes that are open, each with the children that it still lacks.
    let (mut sketch, mut open) = (Vec::<Sketch>::new(), Vec::<(usize, usize)>::new());
    for ((kind, name), (description, count)) in nodes {
        if open.is_empty() && !sketch.is_empty() || open.len() > MAX_DEPTH {
            return None;
        }
        open.last_mut().into_iter().for_each(|(_, lacking)| *lacking -= 1);
        open.push((sketch.len(), count));
        sketch.push(Sketch {
            kind: hash(kind),
            description,
            name: (!name.is_empty()).then(|| hash(name)),
            end: 0,
        });
        while let Some((node, _)) = open.pop_if(|(_, lacking)| *lacking == 0) {
            sketch[node].end = sketch.len();
        }
    }
    open.is_empty().then_some(sketch)
}

/// Format 1 has only each node's type and fingerprint, in which the number of its children is mixed.
fn guess_shapes<'t>(code: &Code, nodes: impl Iterator<Item = (u64, &'t str)>) -> Vec<Shape> {
    const MOST_CHILDREN_TRIED: usize = 64;
    let shape = |node: usize| (code.meanings[node], code.steps[node].children.len());
    let by_print: BTreeMap<_, _> = code.fingerprints.iter().zip(0..).collect();
    let by_type: BTreeMap<_, _> = code.info.iter().map(|node| &*node.kind).zip(0..).collect();
    let guess = |(print, kind): (u64, &str)| {
        if let Some(&same) = by_print.get(&print) {
            return shape(same);
        }
        match (0..=MOST_CHILDREN_TRIED).find(|&count| of_bare_node(kind, Some(count)) == print) {
            Some(count) => (of_bare_node(kind, None), count),
            None => {
                let usual = || Builtin::find(kind).map_or(0, |builtin| builtin.children.0);
                (print, by_type.get(kind).map_or_else(usual, |&alike| shape(alike).1))
            }
        }
    };
    nodes.map(guess).collect()
}

fn check_tree(code: &Code, from: Section<'_>) -> Result<(), SnapshotError> {
    let saved = from.field("fingerprints")?.column::<u64, 1>()?;
    let same = saved.iter().zip(&code.fingerprints).take_while(|([a], b)| a == *b).count();
    if same == saved.len() && same == code.fingerprints.len() {
        return Ok(());
    }
    let describe = |kind: Option<&str>, name: Option<&str>| match (kind, name) {
        (None, _) => "not there".to_owned(),
        (Some(kind), None | Some("")) => format!("`{kind}`"),
        (Some(kind), Some(name)) => format!("`{kind}` named `{name}`"),
    };
    let (kind, name) = (from.field("types")?, from.field("names")?);
    let was = describe(kind.texts()?.nth(same), name.texts()?.nth(same));
    let node = code.info.get(same);
    let mut is = describe(node.map(|node| &*node.kind), node.map(|node| &*node.name));
    if is == was {
        is += " with other attributes or children";
    }
    let place = node.and_then(|node| node.location.as_ref());
    let place = place.map_or(String::new(), |place| format!(" ({place})"));
    Err(from.other_assets(format!("node {same} was {was}, and is now {is}{place}")))
}
