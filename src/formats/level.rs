//! Levels from files.

use std::path::Path;

use super::budget::Budget;
use super::model::opens_with;
use super::{LoadError, LoadOptions, Model, NoVertices, Primitive, file};
use crate::Executor;
use crate::navigation::{Level, LevelOptions, NavError};

/// The most triangles, counting those of a mesh once for each node that has it.
const MAX_TRIANGLES: usize = 1 << 25;

/// Loads a Moving AI map, or the [geometry](Model::level) of a model file. The format is told from the content.
///
/// # Errors
/// The file cannot be read, is malformed or is past a limit, or nothing in it is walkable.
pub fn load_level(
    path: impl AsRef<Path>,
    loading: &LoadOptions,
    options: &LevelOptions,
    executor: &Executor,
) -> Result<Level, LoadError> {
    /// Enough for any first word.
    const START: usize = 4096;
    let (path, budget) = (path.as_ref(), Budget::new(loading));
    let load = || match is_map(&file::read(path, START, &budget)?) {
        true => read_map(&file::read(path, usize::MAX, &budget)?, options, &budget),
        false => Model::load_with(path, loading)?.level(options, executor),
    };
    load().map_err(|error| error.in_file(path))
}

/// The same for a file in memory that needs no others.
///
/// # Errors
/// As for [`load_level`].
pub fn level_from_bytes(
    bytes: &[u8],
    loading: &LoadOptions,
    options: &LevelOptions,
    executor: &Executor,
) -> Result<Level, LoadError> {
    let no_others =
        |_: &str| Err(std::io::Error::other("it is another file; load the level by its path"));
    level_from_bytes_with(bytes, no_others, (loading, options), executor)
}

/// `buffers` is as for [`Model::from_bytes_with`].
pub(crate) fn level_from_bytes_with(
    bytes: &[u8],
    buffers: impl FnMut(&str) -> std::io::Result<Vec<u8>>,
    (loading, options): (&LoadOptions, &LevelOptions),
    executor: &Executor,
) -> Result<Level, LoadError> {
    if is_map(bytes) {
        let budget = Budget::new(loading);
        return budget.admit(bytes.len()).and_then(|()| read_map(bytes, options, &budget));
    }
    Model::from_bytes_with(bytes, loading, buffers)?.level(options, executor)
}

pub(crate) fn is_map(bytes: &[u8]) -> bool {
    ["type", "height", "width"].into_iter().any(|word| opens_with(bytes, word))
}

fn read_map(bytes: &[u8], options: &LevelOptions, budget: &Budget) -> Result<Level, LoadError> {
    Level::from_map(&file::text(bytes, budget)?, options).map_err(refusal)
}

fn refusal(error: NavError) -> LoadError {
    match error {
        NavError::BadMap { line, cause } => LoadError::malformed(cause).at(format!("line {line}")),
        NavError::TooLarge { .. } => LoadError::too_large(error),
        _ => LoadError::malformed(error),
    }
}

impl Model {
    /// A level from all its rigid meshes, where their nodes are at rest. Skinned ones are left out.
    ///
    /// # Errors
    /// A mesh cannot be read, or as for [`Level::from_triangles`].
    pub fn level(&self, options: &LevelOptions, executor: &Executor) -> Result<Level, LoadError> {
        let rigid = || {
            self.primitives.iter().filter(|it| it.skin().is_none() && !it.triangles().is_empty())
        };
        let is_packed =
            |it: &Primitive| it.skin().is_none() && it.mesh().err() == Some(NoVertices::Draco);
        if self.primitives.iter().any(is_packed) {
            return Err(LoadError::unsupported(NoVertices::Draco));
        }
        let count: u64 = rigid().map(|it| it.triangles().len() as u64).sum();
        NavError::check_limit("triangles", count, MAX_TRIANGLES as u64).map_err(refusal)?;

        let (nodes, mut positions, mut triangles) =
            (self.skeleton.rest_model_pose(), Vec::new(), Vec::new());
        for (primitive, mesh) in rigid().filter_map(|it| Some((it, it.mesh().ok()?))) {
            // Many primitives may share far more vertices than each uses.
            let corners = primitive.triangles().as_flattened();
            let (node, first) = (nodes[primitive.joint()], positions.len() as u32);
            if mesh.vertex_count() <= corners.len() {
                positions.extend(mesh.positions().iter().map(|&it| node.transform_point(it)));
                triangles
                    .extend(primitive.triangles().iter().map(|it| it.map(|corner| first + corner)));
            } else {
                positions.extend(
                    corners.iter().map(|&it| node.transform_point(mesh.positions()[it as usize])),
                );
                triangles.extend(
                    (first..positions.len() as u32).step_by(3).map(|it| [it, it + 1, it + 2]),
                );
            }
        }
        Level::from_triangles(&positions, &triangles, options, executor).map_err(refusal)
    }
}
