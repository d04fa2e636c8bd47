//! Parsing a file into a scene in metres with Y up, whose nodes inherit as glTF's do.

use ufbx::{AllocatorOpts, ErrorType, Exporter, LoadOpts, SceneRoot, SpaceConversion};

use crate::formats::budget::Budget;
use crate::formats::error::quoted;
use crate::formats::{LoadError, file};

/// `ufbx` recurses no deeper than this, and its cost grows with the square of it.
const MAX_DEPTH: u32 = 4096;

pub(super) fn load(bytes: &[u8], budget: &Budget) -> Result<SceneRoot, LoadError> {
    if bytes.starts_with(b"Kaydara FBX") {
        return parse(bytes, budget);
    }
    let text = file::text(bytes, budget)?;
    let text = text.trim_start_matches(file::MARK).trim_start();
    // To `ufbx`, only a line feed ends a comment.
    parse(text.replace('\r', "\n").as_bytes(), budget)
}

fn parse(bytes: &[u8], budget: &Budget) -> Result<SceneRoot, LoadError> {
    let load = |options| ufbx::load_memory(bytes, options).map_err(|error| explain(&error, budget));
    // Blender scales its roots by 100 to make centimetres, and other writers' lengths are in their
    // unit. Undoing each in its own way leaves the joints unscaled.
    let writer = load(LoadOpts { ignore_all_content: true, ..options(budget) })?.metadata.exporter;
    let space_conversion = match writer {
        Exporter::BlenderBinary => SpaceConversion::AdjustTransforms,
        _ => SpaceConversion::ModifyGeometry,
    };
    let scene = load(LoadOpts { space_conversion, ..options(budget) })?;
    budget.spend::<u8>(scene.metadata.result_memory_used)?;
    Ok(scene)
}

fn options(budget: &Budget) -> LoadOpts<'static> {
    LoadOpts {
        temp_allocator: allocator(budget),
        result_allocator: allocator(budget),
        file_format: ufbx::FileFormat::Fbx,
        ignore_embedded: true,
        node_depth_limit: MAX_DEPTH,
        index_error_handling: ufbx::IndexErrorHandling::Clamp,
        clean_skin_weights: true,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        geometry_transform_helper_name: "(geometry)".into(),
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        scale_helper_name: "(scale)".into(),
        ..LoadOpts::default()
    }
}

/// May take all that is left. To `ufbx`, a limit of 0 is none.
pub(super) fn allocator(budget: &Budget) -> AllocatorOpts {
    AllocatorOpts { memory_limit: budget.left().max(1), ..AllocatorOpts::default() }
}

pub(super) fn explain(error: &ufbx::Error, budget: &Budget) -> LoadError {
    match error.type_ {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => budget
            .refusal(format_args!("it needs more than the {} bytes that are left", budget.left())),
        ErrorType::NodeDepthLimit => {
            LoadError::too_large(format!("its nodes are deeper than the limit of {MAX_DEPTH}"))
        }
        ErrorType::UnsupportedVersion => LoadError::unsupported("its version of FBX is not read"),
        ErrorType::TruncatedFile => LoadError::malformed("the file is cut short"),
        _ => LoadError::malformed(format!("bad FBX: {}", quoted(&error.description))),
    }
}
