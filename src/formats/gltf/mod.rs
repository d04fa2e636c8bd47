//! glTF 2.0, as `.gltf`, `.glb`, `.vrm` or `.vrma`.

mod accessors;
mod animations;
mod buffers;
mod document;
mod extensions;
mod glb;
mod json;
mod meshes;
mod meshopt;
mod nodes;
mod views;
mod vrm;

use super::build::Builder;
use super::model::External;
use super::{LoadError, Model};
use accessors::Accessors;
use document::Document;
use views::Views;

pub(super) fn read(
    bytes: &[u8],
    external: External<'_>,
    mut builder: Builder,
) -> Result<Model, LoadError> {
    let budget = builder.budget;
    let (json, binary) = glb::split(bytes)?;
    let document = Document::parse(json, budget)?;
    builder.conversion.turn = builder.conversion.turn * document.extensions.turn();
    let buffers = buffers::load(&document, binary, external, budget)?;
    let views = Views::new(&document, &buffers, budget)?;
    let accessors = Accessors::new(&document, &views, budget)?;
    let skeleton = nodes::skeleton(&document, &accessors, &builder)?;
    let primitives = meshes::primitives(&document, &skeleton, &accessors, &builder)?;
    let clips = animations::clips(&document, &skeleton, &accessors, &builder)?;
    let materials = document.materials.iter().map(|it| it.name.clone().unwrap_or_default());
    Ok(Model { skeleton, clips, primitives, materials: materials.collect() })
}

/// The item that an index in the file refers to.
fn item<'a, T>(array: &str, items: &'a [T], index: usize) -> Result<&'a T, LoadError> {
    items.get(index).ok_or_else(|| {
        LoadError::malformed(format!("there is no {array}[{index}]; there are {}", items.len()))
    })
}

/// Reads each item of an array, and names the item in any error.
fn each<'a, T, U>(
    array: &str,
    items: &'a [T],
    mut read: impl FnMut(usize, &'a T) -> Result<U, LoadError>,
) -> Result<Vec<U>, LoadError> {
    let read = |(index, item)| read(index, item).map_err(|e| e.at(format!("{array}[{index}]")));
    items.iter().enumerate().map(read).collect()
}

/// `length` bytes from `offset`, out of `available`.
fn span(
    offset: usize,
    length: usize,
    available: usize,
) -> Result<std::ops::Range<usize>, LoadError> {
    match offset.checked_add(length) {
        Some(end) if end <= available => Ok(offset..end),
        _ => Err(LoadError::malformed(format!(
            "it needs {length} bytes from offset {offset}, but there are only {available}"
        ))),
    }
}
