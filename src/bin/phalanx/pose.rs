//! `phalanx pose`: one character's matrices, from the crowd kernel.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use phalanx::animation::skinning::VertexBuffers;
use phalanx::animation::{
    Clip, Crowd, Matrices, PaletteOptions, Playback, Player, Retarget, Skeleton,
};
use phalanx::formats::Model;
use phalanx::math::{Affine, Vec3};
use serde::Serialize;

use crate::clips;
use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report, Table};

/// Nodes can share a mesh, so a small file can place any number of vertices.
const MAX_VERTICES: usize = 1 << 24;

#[derive(clap::Args)]
pub struct Args {
    /// A glTF, VRM, FBX or BVH file
    file: PathBuf,
    /// The clip's index or name [default: the rest pose]
    #[arg(long)]
    clip: Option<String>,
    /// Take the clip from this file of the same rig
    #[arg(long, value_name = "FILE", requires = "clip")]
    clips_from: Option<PathBuf>,
    /// Convert the clip, for a file of another rig
    #[arg(long, requires = "clips_from")]
    retarget: bool,
    /// Seconds on the file's clock; a clip holds its first and last pose [default: 0]
    #[arg(long, requires = "clip", allow_hyphen_values = true, value_parser = seconds)]
    time: Option<f32>,
    /// Also print every vertex, morphed and skinned
    #[arg(long)]
    vertices: bool,
}

fn seconds(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|time: &f32| time.is_finite()).ok_or("expected a number of seconds")
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let model = context.load(&args.file)?;
    let chosen = args.clip.as_ref().map(|choice| choose(choice, &model, args, context));
    let (clip, playable) = chosen.transpose()?.unzip();
    let time = args.time.unwrap_or(0.0);
    let posed = Posed::new(&model, playable, time, context)?;
    let vertices = args.vertices.then(|| posed.vertices(&model, args, context)).transpose()?;

    let skeleton = &**model.skeleton();
    let nodes = || skeleton.source_indices().iter().copied().enumerate();
    let columns = |skin: &Vec<Affine>| skin.iter().map(Affine::to_columns_4x4).collect();
    let weights = nodes().map(|(joint, node)| (node, &posed.weights[skeleton.morph_range(joint)]));
    let pose = Pose {
        skeleton,
        clip,
        time,
        nodes: nodes().map(|(joint, node)| (node, posed.joints[joint].to_columns_4x4())).collect(),
        skins: posed.skins.iter().map(columns).collect(),
        weights: weights.filter(|(_, weights)| !weights.is_empty()).collect(),
        vertices,
    };
    output::print(&pose, context)
}

/// The clip's index in its file, and the clip for the model's skeleton.
fn choose(
    choice: &str,
    model: &Model,
    args: &Args,
    context: &Context,
) -> Result<(usize, Clip), Failure> {
    let other = args.clips_from.as_ref().map(|file| context.load(file)).transpose()?;
    let (source, file) =
        (other.as_ref().unwrap_or(model), args.clips_from.as_ref().unwrap_or(&args.file));
    let index = clips::choose(source.clips(), file, choice)?;
    let (clip, skeleton) = (&source.clips()[index], model.skeleton());
    let converted = match args.retarget {
        true => Retarget::by_name(source.skeleton(), skeleton)
            .and_then(|it| it.clip(clip, &context.bake)),
        false => clip.for_skeleton(skeleton),
    };
    let advice = if args.retarget { "" } else { " Here that is `--retarget`." };
    let refuse = |cause| Failure::input(format!("{}: {cause}{advice}", file.display()));
    Ok((index, converted.map_err(refuse)?))
}

/// What a crowd of one writes.
struct Posed {
    joints: Vec<Affine>,
    skins: Vec<Vec<Affine>>,
    weights: Vec<f32>,
}

impl Posed {
    fn new(
        model: &Model,
        clip: Option<Clip>,
        time: f32,
        context: &Context,
    ) -> Result<Self, Failure> {
        let skeleton = model.skeleton();
        let mut crowd = Crowd::new(skeleton.clone());
        let clip = clip.map(|clip| crowd.add_clip(clip)).transpose()?;
        let playback = clip.map(|clip| Playback::single(Player::clamped(clip).at(time)));
        crowd.spawn(Affine::IDENTITY, playback.unwrap_or(Playback::REST))?;

        let mut write = |matrices| -> Result<Vec<Affine>, Failure> {
            let options = PaletteOptions::default().with_matrices(matrices);
            let mut floats = vec![0.0; crowd.palette_len(&options)?];
            crowd.write_palettes(&options, &mut floats, &context.executor)?;
            Ok(bytemuck::cast_slice(&floats).to_vec())
        };
        let joints = write(Matrices::Joints)?;
        let mut palettes = write(Matrices::AllSkins)?.into_iter();
        let skins = skeleton.skins().iter();
        let skins = skins.map(|s| palettes.by_ref().take(s.joints().len()).collect()).collect();
        let mut weights = skeleton.rest_morph_weights().to_vec();
        crowd.write_morph_weights(&mut weights)?;
        Ok(Self { joints, skins, weights })
    }

    fn vertices(
        &self,
        model: &Model,
        args: &Args,
        context: &Context,
    ) -> Result<Vec<Vertices>, Failure> {
        let (skeleton, file) = (model.skeleton(), args.file.display());
        let meshes = || model.primitives().iter().filter_map(|p| Some((p, p.mesh().ok()?)));
        let count = meshes().fold(0_usize, |sum, (_, m)| sum.saturating_add(m.vertex_count()));
        if count > MAX_VERTICES {
            let cause = format!("it places {count} vertices, and the limit is {MAX_VERTICES}");
            return Err(Failure::input(format!("{file}: {cause}")));
        }
        let mut missing = model.primitives().iter().filter_map(|primitive| primitive.mesh().err());
        if let Some(reason) = missing.next() {
            let (some, all) = (missing.count() + 1, model.primitives().len());
            output::message(format!("{file}: {some} of {all} primitives are left out: {reason}"));
        }
        let skinned = meshes().map(|(primitive, mesh)| {
            let joint = primitive.joint();
            let palette = primitive.skin().map_or(&self.joints[joint..=joint], |s| &self.skins[s]);
            let weights = &self.weights[skeleton.morph_range(joint)];
            let mut positions = vec![Vec3::zero(); mesh.vertex_count()];
            mesh.skin(palette, weights, VertexBuffers::new(&mut positions), &context.executor)?;
            Ok(Vertices {
                node: skeleton.source_indices()[joint],
                primitive: primitive.index(),
                positions: positions.into_iter().map(Into::into).collect(),
            })
        });
        skinned.collect()
    }
}

/// Matrices are column-major and in world space. Maps are keyed by the file's node index.
#[derive(Serialize)]
struct Pose<'a> {
    #[serde(skip)]
    skeleton: &'a Skeleton,
    clip: Option<usize>,
    time: f32,
    nodes: BTreeMap<usize, [f32; 16]>,
    skins: Vec<Vec<[f32; 16]>>,
    weights: BTreeMap<usize, &'a [f32]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vertices: Option<Vec<Vertices>>,
}

#[derive(Serialize)]
struct Vertices {
    node: usize,
    primitive: usize,
    positions: Vec<[f32; 3]>,
}

impl Report for Pose<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        match self.clip {
            Some(clip) => writeln!(out, "clip {clip} at {} s, in world space", self.time)?,
            None => writeln!(out, "the rest pose, in world space")?,
        }
        let skeleton = self.skeleton;
        let name = |node| skeleton.joint_of_source(node).map_or("", |j| &skeleton.names()[j]);
        let axes = |matrix: &[f32; 16]| [0, 4, 8, 12].map(|at| numbers(&matrix[at..at + 3]));

        let mut table = Table::new([">node", "name", ">x axis", ">y axis", ">z axis", ">position"]);
        for (node, matrix) in &self.nodes {
            let [x, y, z, position] = axes(matrix);
            table.row([node, &name(*node), &x, &y, &z, &position]);
        }
        table.write(out)?;

        let mut table =
            Table::new([">skin", ">node", ">x axis", ">y axis", ">z axis", ">translation"]);
        for (index, (skin, palette)) in skeleton.skins().iter().zip(&self.skins).enumerate() {
            for (&joint, matrix) in skin.joints().iter().zip(palette) {
                let [x, y, z, translation] = axes(matrix);
                table.row([&index, &skeleton.source_indices()[joint], &x, &y, &z, &translation]);
            }
        }
        table.write(out)?;

        let mut table = Table::new([">node", "name", "morph weights"]);
        for (node, weights) in &self.weights {
            table.row([node, &name(*node), &numbers(weights)]);
        }
        table.write(out)?;

        for Vertices { node, primitive, positions } in self.vertices.iter().flatten() {
            writeln!(out, "\nvertices of node {node}, primitive {primitive}")?;
            for (index, position) in positions.iter().enumerate() {
                writeln!(out, "{index:7} {}", numbers(position))?;
            }
        }
        Ok(())
    }
}

fn numbers(values: &[f32]) -> String {
    let number = |value: &f32| format!("{value:7.4}").replace("-0.0000", " 0.0000");
    values.iter().map(number).collect::<Vec<_>>().join(" ")
}
