//! Parsing a file into a scene in metres with Y up, whose nodes inherit as glTF's do.

use std::cell::Cell;

use ufbx::{
    AllocatorOpts, ErrorType, Exporter, LoadOpts, Progress, ProgressCb, ProgressResult, SceneRoot,
    SpaceConversion,
};

use crate::formats::budget::Budget;
use crate::formats::error::quoted;
use crate::formats::{LoadError, file};

/// The cost of a node grows with its depth in `ufbx`.
const MAX_DEPTH: u32 = 4096;

pub(super) fn load(bytes: &[u8], budget: &Budget) -> Result<SceneRoot, LoadError> {
    if bytes.starts_with(b"Kaydara FBX") {
        return parse(bytes, budget, |at| format!("near byte {at}"));
    }
    let text = file::text(bytes, budget)?;
    budget.spend::<u8>(text.len())?;
    // To `ufbx`, only a line feed ends a comment.
    let text = text.trim_start_matches(file::MARK).replace("\r\n", "\n").replace('\r', "\n");
    let line = |at: usize| 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count();
    let scene = parse(text.as_bytes(), budget, |at| format!("near line {}", line(at)))?;
    // Versions before 6 have no such section.
    let has_connections = scene.metadata.version < 6000
        || text.rsplit_once("Connections:").is_some_and(|it| it.1.contains('{'));
    if !(has_connections && closes_its_braces(&text)) {
        let cause = "the FBX file is cut short, in a section or before its `Connections`";
        return Err(LoadError::malformed(cause).at(format!("line {}", line(text.len()))));
    }
    Ok(scene)
}

/// `ufbx` takes the end of the text for any number of closing braces.
fn closes_its_braces(text: &str) -> bool {
    let (mut depth, mut skip_to) = (0_isize, None);
    for byte in text.bytes() {
        match (skip_to, byte) {
            (Some(end), _) => skip_to = skip_to.filter(|_| byte != end),
            (None, b'"') => skip_to = Some(b'"'),
            (None, b';') => skip_to = Some(b'\n'),
            (None, _) => depth += isize::from(byte == b'{') - isize::from(byte == b'}'),
        }
    }
    depth <= 0
}

/// `place` names a byte offset.
fn parse(
    bytes: &[u8],
    budget: &Budget,
    place: impl Fn(usize) -> String,
) -> Result<SceneRoot, LoadError> {
    // An error of `ufbx` has no place, but its progress tells how far it got.
    let read = Cell::new(0);
    let note = |progress: &Progress| {
        read.set(progress.bytes_read as usize);
        ProgressResult::Continue
    };
    let load = |options| {
        let options =
            LoadOpts { progress_cb: ProgressCb::Ref(&note), progress_interval_hint: 64, ..options };
        ufbx::load_memory(bytes, options)
            .map_err(|error| explain(&error, budget).at(place(read.get())))
    };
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

fn options<'a>(budget: &Budget) -> LoadOpts<'a> {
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
        ErrorType::TruncatedFile | ErrorType::EmptyFile => {
            LoadError::malformed("the FBX file is cut short")
        }
        ErrorType::Unknown if error.description == "Failed to load" => {
            LoadError::malformed("it breaks the rules of FBX")
        }
        _ => LoadError::malformed(format!("bad FBX: {}", quoted(&error.description))),
    }
}
