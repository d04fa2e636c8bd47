//! Loading models and trees

use std::ffi::CString;
use std::io;
use std::sync::Arc;

use super::*;
use crate::animation::{BakeOptions, CrowdError};
use crate::formats::{LoadOptions, Model, TreeFiles};

/// Finds a file that another names, on the calling thread. It returns false if there is none. The bytes
/// stay yours, and must last until the next call of this function or the end of the load.
pub type PhxReadFn = Option<
    unsafe extern "C-unwind" fn(
        user: *mut c_void,
        path: *const c_char,
        bytes: *mut *const c_void,
        size: *mut usize,
    ) -> PhxBool,
>;

/// Whether each float of a key gets only the bits that the tolerances need, which is smaller and a little slower.
pub type PhxPacking = u32;
/// If any tolerance is looser than its default.
pub const PHX_PACKING_AUTO: PhxPacking = 0;
pub const PHX_PACKING_NEVER: PhxPacking = 1;
pub const PHX_PACKING_ALWAYS: PhxPacking = 2;

/// How far a baked clip may stray from its source. Looser tolerances give smaller clips, and 0 stands for the default.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxBakeDef {
    pub size: usize,
    /// Of a joint's place. The default is 0.1 mm for every 2 m of the model.
    pub position_tolerance: f32,
    /// Of a joint's axes, as a part of their length. The default suits `position_tolerance`.
    pub basis_tolerance: f32,
    pub morph_tolerance: f32,
    pub packing: PhxPacking,
    /// Of one clip's keys while it is baked. The default is 1 GiB.
    pub max_bytes: usize,
}

def!(PhxBakeDef);

/// Fills in the defaults of a `PhxBakeDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_bake_def(def: *mut PhxBakeDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxLoadDef {
    pub size: usize,
    /// Multiplies every length: 0.01 turns centimetres into metres. By default 1.
    pub scale: f32,
    /// A rotation of the whole model, as xyzw. By default none.
    pub turn: [f32; 4],
    /// The most bytes of the files and all that is made from them, or 0 to go by their size.
    pub max_bytes: usize,
    /// Null, or a folder below which the model may read buffers as it may below its own.
    pub allowed_folder: *const c_char,
    /// For its clips, or null.
    pub bake: *const PhxBakeDef,
}
def!(PhxLoadDef, scale: 1.0, turn: [0.0, 0.0, 0.0, 1.0]);

/// Fills in the defaults of a `PhxLoadDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_load_def(def: *mut PhxLoadDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// Loads glTF, GLB, VRM, FBX or BVH, with all its clips. Bounds will hold its meshes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_load(path: *const c_char, model: *mut PhxModel) -> PhxStatus {
    answer(model, || keep(Model::load(string(path, "path")?)?))
}

/// The same with options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_load_with(
    path: *const c_char,
    def: *const PhxLoadDef,
    model: *mut PhxModel,
) -> PhxStatus {
    answer(model, || keep(Model::load_with(string(path, "path")?, &load_options(def)?)?))
}

/// Loads a model from `size` bytes. `reader`, which may be null, is asked for the buffers that they name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_from_bytes(
    bytes: *const c_void,
    size: usize,
    reader: PhxReadFn,
    user: *mut c_void,
    model: *mut PhxModel,
) -> PhxStatus {
    phx_model_from_bytes_with(
        bytes,
        size,
        &PhxLoadDef { size: size_of::<PhxLoadDef>(), ..Def::defaults() },
        reader,
        user,
        model,
    )
}

/// The same with options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_from_bytes_with(
    bytes: *const c_void,
    size: usize,
    def: *const PhxLoadDef,
    reader: PhxReadFn,
    user: *mut c_void,
    model: *mut PhxModel,
) -> PhxStatus {
    answer(model, || {
        let (bytes, options) = (array(bytes.cast(), size, "bytes")?, load_options(def)?);
        keep(Model::from_bytes_with(bytes, &options, |path| ask(reader, user, path))?)
    })
}

/// Loads a file of trees in BehaviorTree.CPP's XML, and those that it includes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_tree_load(path: *const c_char, tree: *mut PhxTree) -> PhxStatus {
    answer(tree, || {
        let path = string(path, "path")?;
        // The engine may change its folder before it inspects.
        let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
        Ok(keep_trees(TreeFiles::load(path)?, Origin::File(whole)))
    })
}

/// The same from `size` bytes. `name` stands for the file in messages, and includes are relative to it.
/// `reader`, which may be null, is asked for those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_tree_from_bytes(
    name: *const c_char,
    bytes: *const c_void,
    size: usize,
    reader: PhxReadFn,
    user: *mut c_void,
    tree: *mut PhxTree,
) -> PhxStatus {
    answer(tree, || {
        let (name, bytes) = (string(name, "name")?, array(bytes.cast::<u8>(), size, "bytes")?);
        let files = TreeFiles::from_bytes(name, bytes, |path| ask(reader, user, path))?;
        let origin = match files.documents() {
            [only] => Origin::Text(only.to_string()),
            _ => Origin::Several,
        };
        Ok(keep_trees(files, origin))
    })
}

/// Kinds that were made with it are not affected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_tree_destroy(tree: PhxTree) -> PhxStatus {
    call(|| TREES.remove(tree.id).map(drop))
}

pub(super) unsafe fn load_options(def: *const PhxLoadDef) -> Result<LoadOptions> {
    let def = read_def(def, "def")?;
    let mut options = LoadOptions::default().with_scale(def.scale).with_turn(def.turn.into());
    if !def.bake.is_null() {
        options = options.with_bake(bake_options(def.bake)?);
    }
    if def.max_bytes > 0 {
        options = options.with_max_bytes(def.max_bytes);
    }
    if !def.allowed_folder.is_null() {
        options = options.with_allowed_folder(string(def.allowed_folder, "allowed_folder")?);
    }
    Ok(options)
}

pub(super) unsafe fn bake_options(def: *const PhxBakeDef) -> Result<BakeOptions> {
    let def = read_def(def, "bake")?;
    let setters: [(f32, fn(_, _) -> _); 3] = [
        (def.position_tolerance, BakeOptions::with_tolerance),
        (def.basis_tolerance, BakeOptions::with_basis_tolerance),
        (def.morph_tolerance, BakeOptions::with_morph_tolerance),
    ];
    if setters.iter().any(|it| !(0.0..f32::INFINITY).contains(&it.0)) {
        return Err(Error::argument("a tolerance is negative or not finite"));
    }
    let options = setters
        .into_iter()
        .filter(|it| it.0 > 0.0)
        .fold(BakeOptions::default(), |options, (value, set)| set(options, value));
    let options = choose(def.packing, "PhxPacking", &[None, Some(false), Some(true)])?
        .into_iter()
        .fold(options, BakeOptions::with_packed_keys);
    Ok(if def.max_bytes > 0 { options.with_max_bytes(def.max_bytes) } else { options })
}

fn keep(model: Model) -> Result<PhxModel> {
    let mut crowd = model.crowd()?;
    model.primitives().iter().try_for_each(|primitive| {
        match (primitive.mesh(), primitive.skin()) {
            (Ok(mesh), Some(skin)) => crowd.enclose_mesh(mesh, skin),
            _ => Ok::<_, CrowdError>(()),
        }
    })?;
    Ok(PhxModel::insert(crowd, Some(model)))
}

fn keep_trees(files: TreeFiles, origin: Origin) -> PhxTree {
    PhxTree { id: TREES.insert(Arc::new(LoadedTree { trees: files.into_trees(), origin })) }
}

pub(super) unsafe fn ask(reader: PhxReadFn, user: *mut c_void, path: &str) -> io::Result<Vec<u8>> {
    let (path, mut bytes, mut size) = (CString::new(path)?, std::ptr::null(), 0);
    if reader.is_none_or(|reader| reader(user, path.as_ptr(), &mut bytes, &mut size) == 0) {
        return Err(io::ErrorKind::NotFound.into());
    }
    let bytes = array(bytes.cast(), size, "bytes");
    bytes.map(<[u8]>::to_vec).map_err(|_| io::Error::other("the reader gave no bytes"))
}
