//! `phalanx inspect`: what a model holds.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use phalanx::animation::{self, Deviation};
use phalanx::formats::Model;
use phalanx::math::Transform;
use serde::Serialize;

use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report, Table};

#[derive(clap::Args)]
pub struct Args {
    /// A glTF, VRM, FBX or BVH file
    file: PathBuf,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let options = context.loading.clone().with_bake(context.bake.clone().with_measured_error(true));
    let model = Model::load_with(&args.file, &options)?;
    output::print(&Contents::new(&model), context)
}

/// Nodes are in the file's order, and are referred to by their index in it.
#[derive(Serialize)]
struct Contents<'a> {
    nodes: Vec<Node<'a>>,
    skins: Vec<Skin<'a>>,
    clips: Vec<Clip<'a>>,
    all_clips: Cost,
    primitives: Vec<Primitive>,
    materials: &'a [String],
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
    #[serde(flatten)]
    cost: Cost,
}

/// What baked clips take, and what they lose.
#[derive(Clone, Copy, Serialize)]
struct Cost {
    bytes: u64,
    /// Of translation, rotation and scale as `f32` at 30 keys a second, for the joints of the first
    /// skin, or for all if there is none.
    plain_bytes: u64,
    /// `None` if it could not be measured.
    worst_error: Option<WorstError>,
}

#[derive(Clone, Copy, Serialize)]
struct WorstError {
    position: f32,
    basis: f32,
    morph_weight: f32,
}

impl Cost {
    const NONE: Self = Self {
        bytes: 0,
        plain_bytes: 0,
        worst_error: Some(WorstError { position: 0.0, basis: 0.0, morph_weight: 0.0 }),
    };

    fn of(clip: &animation::Clip, joints: usize) -> Self {
        // A duration that is a whole number of keys may have been rounded down.
        let keys = (f64::from(clip.duration()) * 30.0 + 1e-3).floor() + 1.0;
        let worst_error = clip.worst_error().map(|error| {
            let Deviation { position, basis, morph_weight, .. } = error;
            WorstError { position, basis, morph_weight }
        });
        let plain_bytes = (keys * (joints * size_of::<Transform>()) as f64) as u64;
        Self { bytes: clip.bytes() as u64, plain_bytes, worst_error }
    }

    fn and(self, other: Self) -> Self {
        Self {
            bytes: self.bytes + other.bytes,
            plain_bytes: self.plain_bytes.saturating_add(other.plain_bytes),
            worst_error: self.worst_error.zip(other.worst_error).map(|(a, b)| WorstError {
                position: a.position.max(b.position),
                basis: a.basis.max(b.basis),
                morph_weight: a.morph_weight.max(b.morph_weight),
            }),
        }
    }
}

#[derive(Serialize)]
struct Primitive {
    node: usize,
    primitive: usize,
    skin: Option<usize>,
    vertices: usize,
    triangles: usize,
    material: Option<usize>,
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
        let joints = skeleton.skins().first().map_or(skeleton.joint_count(), |s| s.joints().len());
        let clips = Vec::from_iter(model.clips().iter().map(|clip| Clip {
            name: clip.name(),
            start: clip.start(),
            end: clip.end(),
            cost: Cost::of(clip, joints),
        }));
        let primitives = model.primitives().iter().map(|primitive| Primitive {
            node: node_of(primitive.joint()),
            primitive: primitive.index(),
            skin: primitive.skin(),
            vertices: primitive.mesh().map_or(0, |mesh| mesh.vertex_count()),
            triangles: primitive.triangles().len(),
            material: primitive.material(),
            note: primitive.mesh().err().map(|reason| reason.to_string()),
        });
        Self {
            nodes: nodes.collect(),
            skins: skins.collect(),
            all_clips: clips.iter().map(|clip| clip.cost).fold(Cost::NONE, Cost::and),
            clips,
            primitives: primitives.collect(),
            materials: model.materials(),
        }
    }

    /// Each clip, and then their total.
    fn clip_table(&self) -> Table<8> {
        let mut table = Table::new([
            ">clip",
            ">start (s)",
            ">end (s)",
            ">bytes",
            ">plain",
            ">position error",
            ">basis error",
            "name",
        ]);
        let mut row = |[index, start, end]: [String; 3], cost: &Cost, name: &str| {
            let errors = cost.worst_error.map(|error| [error.position, error.basis]);
            let [position, basis] =
                [0, 1].map(|i| or_dash(errors.map(|e| format!("{:.1e}", e[i]))));
            let Cost { bytes, plain_bytes, .. } = cost;
            table.row([&index, &start, &end, bytes, plain_bytes, &position, &basis, &name]);
        };
        for (index, Clip { name, start, end, cost }) in self.clips.iter().enumerate() {
            row([index.to_string(), format!("{start:.3}"), format!("{end:.3}")], cost, name);
        }
        if self.clips.len() > 1 {
            row(["all", "", ""].map(String::from), &self.all_clips, "");
        }
        table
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
        let Self { nodes, skins, clips, primitives, .. } = self;
        let counts = [nodes.len(), skins.len(), clips.len(), primitives.len()];
        let [n, s, c, p] = counts;
        writeln!(out, "nodes: {n}, skins: {s}, clips: {c}, primitives: {p}")?;
        self.hierarchy().write(out)?;

        let mut table = Table::new([">skin", ">joints", "name"]);
        for (index, skin) in skins.iter().enumerate() {
            table.row([&index, &skin.joints.len(), &skin.name]);
        }
        table.write(out)?;

        self.clip_table().write(out)?;

        let mut table =
            Table::new([">node", ">primitive", ">skin", ">vertices", ">triangles", ">morphs", ""]);
        for Primitive { node, primitive, skin, vertices, triangles, note, .. } in primitives {
            let (morphs, note) = (nodes[*node].morph_targets, note.as_deref().unwrap_or_default());
            table.row([node, primitive, &or_dash(*skin), vertices, triangles, &morphs, &note]);
        }
        table.write(out)
    }
}

fn or_dash(value: Option<impl Display>) -> String {
    value.map_or("-".to_owned(), |value| value.to_string())
}
