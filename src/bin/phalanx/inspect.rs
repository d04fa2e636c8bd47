//! `phalanx inspect`: what a model holds.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use phalanx::formats::Model;
use serde::Serialize;

use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report, Table};

#[derive(clap::Args)]
pub struct Args {
    /// A .gltf, .glb, .vrm or .bvh file
    file: PathBuf,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let model = Model::load(&args.file)?;
    output::print(&Contents::new(&model), context)
}

/// Nodes are in the file's order, and are referred to by their index in it.
#[derive(Serialize)]
struct Contents<'a> {
    nodes: Vec<Node<'a>>,
    skins: Vec<Skin<'a>>,
    clips: Vec<Clip<'a>>,
    primitives: Vec<Primitive>,
}

#[derive(Serialize)]
struct Node<'a> {
    name: &'a str,
    parent: Option<usize>,
    morph_targets: usize,
}

#[derive(Serialize)]
struct Skin<'a> {
    name: &'a str,
    joints: Vec<usize>,
}

#[derive(Serialize)]
struct Clip<'a> {
    name: &'a str,
    start: f32,
    end: f32,
}

#[derive(Serialize)]
struct Primitive {
    node: usize,
    primitive: usize,
    skin: Option<usize>,
    vertices: usize,
    triangles: usize,
    /// Why it has no vertices.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl<'a> Contents<'a> {
    fn new(model: &'a Model) -> Self {
        let skeleton = model.skeleton();
        let node_of = |joint: usize| skeleton.source_indices()[joint];
        let joints = (0..).map_while(|node| skeleton.joint_of_source(node));
        let nodes = joints.map(|joint| Node {
            name: &skeleton.names()[joint],
            parent: skeleton.parent(joint).map(node_of),
            morph_targets: skeleton.morph_range(joint).len(),
        });
        let skins = skeleton.skins().iter().map(|skin| Skin {
            name: skin.name(),
            joints: skin.joints().iter().copied().map(node_of).collect(),
        });
        let clips = model.clips().iter();
        let clips = clips.map(|c| Clip { name: c.name(), start: c.start(), end: c.end() });
        let primitives = model.primitives().iter().map(|primitive| Primitive {
            node: node_of(primitive.joint()),
            primitive: primitive.index(),
            skin: primitive.skin(),
            vertices: primitive.mesh().map_or(0, |mesh| mesh.vertex_count()),
            triangles: primitive.triangles().len(),
            note: primitive.mesh().err().map(|reason| reason.to_string()),
        });
        Self {
            nodes: nodes.collect(),
            skins: skins.collect(),
            clips: clips.collect(),
            primitives: primitives.collect(),
        }
    }

    /// Each node under its parent.
    fn hierarchy(&self) -> Table<3> {
        /// Deeper nodes show their depth as a number, which keeps the output linear in size.
        const MAX_INDENT: usize = 24;
        let mut children = vec![Vec::new(); self.nodes.len()];
        let mut pending = Vec::new();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            match node.parent {
                Some(parent) => children[parent].push(index),
                None => pending.push((index, 0)),
            }
        }
        let mut table = Table::new([">node", ">parent", "name"]);
        while let Some((index, depth)) = pending.pop() {
            let Node { name, parent, .. } = self.nodes[index];
            let indent = "  ".repeat(depth.min(MAX_INDENT));
            let deeper = if depth > MAX_INDENT { format!("({depth}) ") } else { String::new() };
            let name = if name.is_empty() { "-" } else { name };
            table.row([&index, &or_dash(parent), &format_args!("{indent}{deeper}{name}")]);
            pending.extend(children[index].iter().map(|&child| (child, depth + 1)));
        }
        table
    }
}

impl Report for Contents<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { nodes, skins, clips, primitives } = self;
        let counts = [nodes.len(), skins.len(), clips.len(), primitives.len()];
        let [n, s, c, p] = counts;
        writeln!(out, "nodes: {n}, skins: {s}, clips: {c}, primitives: {p}")?;
        self.hierarchy().write(out)?;

        let mut table = Table::new([">skin", ">joints", "name"]);
        for (index, skin) in skins.iter().enumerate() {
            table.row([&index, &skin.joints.len(), &skin.name]);
        }
        table.write(out)?;

        let mut table = Table::new([">clip", ">start (s)", ">end (s)", "name"]);
        for (index, Clip { name, start, end }) in clips.iter().enumerate() {
            table.row([&index, &format_args!("{start:.3}"), &format_args!("{end:.3}"), name]);
        }
        table.write(out)?;

        let mut table =
            Table::new([">node", ">primitive", ">skin", ">vertices", ">triangles", ">morphs", ""]);
        for Primitive { node, primitive, skin, vertices, triangles, note } in primitives {
            let (morphs, note) = (nodes[*node].morph_targets, note.as_deref().unwrap_or_default());
            table.row([node, primitive, &or_dash(*skin), vertices, triangles, &morphs, &note]);
        }
        table.write(out)
    }
}

fn or_dash(index: Option<usize>) -> impl Display {
    index.map_or("-".to_owned(), |index| index.to_string())
}
