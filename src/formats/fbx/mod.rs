//! FBX, binary or text, through `ufbx`.

mod meshes;
mod nodes;
mod numbers;
mod scene;
mod shapes;
mod takes;

use super::build::Builder;
use super::{LoadError, Model};

pub(super) fn read(bytes: &[u8], builder: &Builder) -> Result<Model, LoadError> {
    let scene = scene::load(bytes, builder.budget)?;
    let (skeleton, skins) = nodes::skeleton(&scene, builder)?;
    let primitives = meshes::primitives(&scene, &skeleton, &skins, builder)?;
    let clips = takes::clips(&scene, &skeleton, builder)?;
    let materials = scene.materials.iter().map(|it| it.element.name.to_string()).collect();
    Ok(Model { skeleton, clips, primitives, materials })
}
