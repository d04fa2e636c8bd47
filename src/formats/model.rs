//! A skeleton with its clips and meshes, from a file of any supported format.

use std::io;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::UTF_8;

use super::budget::Budget;
use super::build::Builder;
use super::primitive::rigid_parts;
use super::{LoadError, LoadOptions, Primitive, file};
use crate::animation::{Clip, Crowd, CrowdError, Skeleton};
use crate::scene::{Local, Prefab};
use crate::simd::StandardFloats;

/// A glTF 2.0, VRM, FBX or BVH file, ready to play. The format is told from the content, not the suffix.
///
/// ```no_run
/// use phalanx::formats::Model;
///
/// let model = Model::load("Knight.glb")?;
/// let hand = model.skeleton().find("hand.r");
/// let walk = model.find_clip("Walking_A");
/// # Ok::<(), phalanx::formats::LoadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) skeleton: Arc<Skeleton>,
    pub(super) clips: Vec<Arc<Clip>>,
    pub(super) primitives: Vec<Primitive>,
    pub(super) materials: Vec<String>,
}

/// Binary FBX, and text with or without its opening comment.
const FBX_STARTS: [&str; 3] = ["Kaydara FBX", "; FBX", "FBXHeaderExtension"];

/// Where the buffers come from that a glTF file keeps in other files.
#[cfg_attr(not(feature = "gltf"), allow(dead_code, reason = "only glTF has buffers"))]
pub(super) enum External<'a> {
    /// The model's own file, and another folder that it may read from.
    Beside(&'a Path, Option<&'a Path>),
    Host(&'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>),
}

impl Model {
    /// Loads a file, and any buffers that it names, with default options.
    ///
    /// # Errors
    /// A file cannot be read, is malformed, requires what is not supported, or is past a limit.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// Loads a file, and any buffers that it names.
    ///
    /// Those are regular files at relative paths, within the model's folder or
    /// [one that is allowed](LoadOptions::with_allowed_folder). If the model is a symbolic link,
    /// its folder is that of its target.
    ///
    /// # Errors
    /// A file cannot be read, is malformed, requires what is not supported, or is past a limit.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let external = External::Beside(path, options.allowed_folder.as_deref());
        let budget = Budget::new(options);
        file::read(path, usize::MAX, &budget)
            .and_then(|bytes| read(&bytes, external, options, &budget))
            .map_err(|error| error.in_file(path))
    }

    /// Reads a file that needs no others, with default options.
    ///
    /// # Errors
    /// A file cannot be read, is malformed, requires what is not supported, or is past a limit.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        Self::from_bytes_with(bytes, &LoadOptions::default(), |_| {
            Err(io::Error::other("it is another file; supply it with `Model::from_bytes_with`"))
        })
    }

    /// Reads a file, and asks `buffers` for each other file that it needs, by its percent-decoded
    /// URI. The file system is not touched.
    ///
    /// # Errors
    /// A file cannot be read, is malformed, requires what is not supported, or is past a limit.
    pub fn from_bytes_with(
        bytes: &[u8],
        options: &LoadOptions,
        mut buffers: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self, LoadError> {
        let budget = Budget::new(options);
        budget.admit(bytes.len())?;
        read(bytes, External::Host(&mut buffers), options, &budget)
    }

    /// The hierarchy and skins. Every node of the file is a joint, whose source index is the
    /// node's.
    pub fn skeleton(&self) -> &Arc<Skeleton> {
        &self.skeleton
    }

    /// Its nodes at rest, for a scene, in the order of the skeleton's joints.
    pub fn prefab(&self) -> Prefab {
        let (skeleton, mut prefab) = (&self.skeleton, Prefab::new());
        for (joint, (name, rest)) in skeleton.names().iter().zip(skeleton.rest_pose()).enumerate() {
            let sheared = skeleton.shear(joint).map(|_| skeleton.local_matrix(joint, rest));
            let local = sheared.map_or((*rest).into(), Local::from);
            prefab.add(skeleton.parent(joint), name, local).expect("parents come first");
        }
        prefab
    }

    /// The clips, in the file's order and on its clock.
    pub fn clips(&self) -> &[Arc<Clip>] {
        &self.clips
    }

    /// The first clip of this name. [`Model::clips`] has any others.
    pub fn find_clip(&self, name: &str) -> Option<&Arc<Clip>> {
        self.clips.iter().find(|clip| clip.name() == name)
    }

    /// An empty crowd with its skeleton and all its clips.
    ///
    /// # Errors
    /// It has more clips than a crowd can.
    pub fn crowd(&self) -> Result<Crowd, CrowdError> {
        Crowd::with_clips(self.skeleton.clone(), &self.clips)
    }

    /// The parts of every mesh, node by node.
    pub fn primitives(&self) -> &[Primitive] {
        &self.primitives
    }

    /// The name of each material, which may be empty. [`Primitive::material`] is an index of these.
    pub fn materials(&self) -> &[String] {
        &self.materials
    }
}

fn read(
    bytes: &[u8],
    external: External<'_>,
    options: &LoadOptions,
    budget: &Budget,
) -> Result<Model, LoadError> {
    let _floats = StandardFloats::enter();
    let mut model = read_format(bytes, external, Builder::new(options, budget)?)?;
    let mut parts = rigid_parts(&model.skeleton, &mut model.primitives);
    // A level with more objects than that is no character, and needs none.
    if parts.len() > Skeleton::MAX_PARTS {
        parts.clear();
        model.primitives.iter_mut().for_each(|primitive| primitive.part = None);
    }
    let skeleton = Arc::get_mut(&mut model.skeleton).expect("clips hold a copy of their own");
    skeleton.set_parts(parts).map_err(LoadError::malformed)?;
    Ok(model)
}

fn read_format(
    bytes: &[u8],
    #[cfg_attr(not(feature = "gltf"), allow(unused_variables))] external: External<'_>,
    builder: Builder<'_>,
) -> Result<Model, LoadError> {
    #[cfg(feature = "gltf")]
    if bytes.starts_with(b"glTF") || opens_with(bytes, "{") {
        return super::gltf::read(bytes, external, builder);
    }
    #[cfg(feature = "bvh")]
    if opens_with(bytes, "HIERARCHY") {
        return super::bvh::read(bytes, &builder);
    }
    #[cfg(feature = "fbx")]
    if FBX_STARTS.iter().any(|start| opens_with(bytes, start)) {
        return super::fbx::read(bytes, &builder);
    }
    Err(unreadable(bytes))
}

/// Says what a file is, when it is nothing that can be read.
fn unreadable(bytes: &[u8]) -> LoadError {
    const NO_GLTF: &str = "it is glTF, which needs the feature `gltf`";
    const NO_FBX: &str = "it is FBX, which needs the feature `fbx`";
    const KNOWN: [(&str, &str); 9] = [
        ("glTF", NO_GLTF),
        ("{", NO_GLTF),
        ("HIERARCHY", "it is BVH, which needs the feature `bvh`"),
        ("version https://git-lfs", "it is a Git LFS pointer; fetch the file with `git lfs pull`"),
        (FBX_STARTS[0], NO_FBX),
        (FBX_STARTS[1], NO_FBX),
        (FBX_STARTS[2], NO_FBX),
        ("BLENDER", "it is a Blender project; export it as glTF"),
        ("PK\x03\x04", "it is a zip archive; unpack it"),
    ];
    if bytes.is_empty() {
        return LoadError::malformed("the file is empty");
    }
    let known = KNOWN.iter().find(|(start, _)| opens_with(bytes, start));
    let other = "it is neither glTF, which starts with `glTF` or `{`, nor BVH, with `HIERARCHY`, \
                 nor FBX; if it is text, save it as UTF-8";
    LoadError::unsupported(known.map_or(other, |(_, cause)| cause))
}

/// Whether a file's first word is this one, in any letter case.
pub(super) fn opens_with(bytes: &[u8], word: &str) -> bool {
    const ENOUGH: usize = 64 << 10;
    let start = UTF_8.decode(&bytes[..bytes.len().min(ENOUGH)]).0;
    let start = start.trim_start_matches(file::MARK).trim_start();
    start.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}
