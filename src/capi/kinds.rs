//! Kinds of character

use super::*;
use crate::animation::{Clip, Layout, Matrices, PaletteOptions, Placement, Space};
use crate::behavior::{Agents, Node, Registry};
use crate::blackboard::{Blackboard, Scope, VariableOptions};
use crate::world::{KindDef, Perception};

pub type PhxScope = u32;
pub const PHX_SCOPE_AGENT: PhxScope = 0;
pub const PHX_SCOPE_TEAM: PhxScope = 1;
pub const PHX_SCOPE_GLOBAL: PhxScope = 2;

/// What a character's palette holds.
pub type PhxMatrices = u32;
/// `joint * inverse bind` for each joint of one skin.
pub const PHX_MATRICES_SKIN: PhxMatrices = 0;
/// The same for one skin after another.
pub const PHX_MATRICES_ALL_SKINS: PhxMatrices = 1;
/// Every joint's own matrix, at its `PhxJointInfo.place`.
pub const PHX_MATRICES_JOINTS: PhxMatrices = 2;
/// Nothing, as on a server.
pub const PHX_MATRICES_NONE: PhxMatrices = 3;
/// One skin after another, and then a matrix for each rigid part.
pub const PHX_MATRICES_SKINS_AND_PARTS: PhxMatrices = 4;

pub type PhxLayout = u32;
/// 12 floats, as in `PhxAffine`.
pub const PHX_LAYOUT_ROW_MAJOR_3X4: PhxLayout = 0;
/// Four columns of 3 floats.
pub const PHX_LAYOUT_COLUMN_MAJOR_3X4: PhxLayout = 1;
/// Four columns of 4 floats.
pub const PHX_LAYOUT_COLUMN_MAJOR_4X4: PhxLayout = 2;
/// 8 floats: a `PhxQuat`, a translation and one scale. A rig or a clip that scales unevenly is refused.
pub const PHX_LAYOUT_SIMILARITY: PhxLayout = 3;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxVariableDef {
    pub size: usize,
    pub name: *const c_char,
    /// By default `PHX_TYPE_F32`.
    pub element: PhxType,
    pub scope: PhxScope,
    /// With none, zero.
    pub initial: PhxValue,
}
def!(PhxVariableDef, element: PHX_TYPE_F32);

/// Fills in the defaults of a `PhxVariableDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_variable_def(
    def: *mut PhxVariableDef,
    size: usize,
) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxKindDef {
    pub size: usize,
    /// Snapshots know the kind by it.
    pub name: *const c_char,
    /// The kind takes it as it is now.
    pub model: PhxModel,
    /// It may be null. It can use your nodes and the animation and movement nodes.
    pub tree: PhxTree,
    /// `node_count` nodes.
    pub nodes: *const PhxNodeDef,
    pub node_count: usize,
    /// `variable_count` variables. The tree adds those that it needs besides.
    pub variables: *const PhxVariableDef,
    pub variable_count: usize,
    /// Of the characters' random numbers.
    pub seed: u64,
    pub matrices: PhxMatrices,
    /// For `PHX_MATRICES_SKIN`.
    pub skin: u32,
    pub layout: PhxLayout,
    /// Whether palettes leave out the character's root.
    pub model_space: PhxBool,
    /// Whether hidden characters take no room among the palettes. Otherwise those are by row.
    pub packed: PhxBool,
    /// Whether they are nobody's enemies, as mounts and bystanders are.
    pub unnoticed: PhxBool,
    /// If it is not 0, the nearest noticeable character of a hostile team within it is written to the variables
    /// `sees_enemy`, `enemy`, `enemy_distance` and `enemy_position`.
    pub sight_range: f32,
    /// From edge to edge, about the root's +Z. By default all around.
    pub field_of_view: f32,
    pub eye_height: f32,
    /// The steps from one look to the next. By default 1.
    pub sight_interval: u32,
}
def!(PhxKindDef, field_of_view: std::f32::consts::TAU, sight_interval: 1);

/// Fills in the defaults of a `PhxKindDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_kind_def(def: *mut PhxKindDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxKindInfo {
    /// The length of each column: rows in use and free ones. It grows as characters are spawned.
    pub row_count: usize,
    pub alive_count: usize,
    /// The floats of one character's palette.
    pub palette_stride: usize,
    /// The floats that a buffer for all their palettes needs now.
    pub palette_len: usize,
}

/// Adds one of up to 256 kinds, and compiles its tree. The message of a failure has all the tree's errors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_add_kind(
    world: PhxWorld,
    def: *const PhxKindDef,
    kind: *mut PhxKind,
) -> PhxStatus {
    answer(kind, || {
        let (mut record, def) = (world.lock()?, read_def(def, "def")?);
        let crowd = def.model.with(|crowd| Ok(crowd.clone()))?;
        let mut nodes = Registry::new();
        for node in read_defs(def.nodes, def.node_count, "nodes")? {
            register(&node, &mut nodes)?;
        }
        let tree = (def.tree.id != 0).then(|| TREES.get(def.tree.id)).transpose()?;
        let (own, idle) = (KindRecord { nodes, tree }, Node::new("AlwaysSuccess").into());
        let trees = own.tree.as_ref().map_or(&idle, |tree| &tree.trees);
        let registry = own.nodes.clone().join(crate::world::AnimationNode::registry(&crowd));
        let mut kind = KindDef::new(string(def.name, "name")?, crowd)
            .with_agents(Agents::compile(trees, &registry, board_of(&def)?)?)
            .with_palettes(palettes_of(&def)?);
        if def.sight_range != 0.0 {
            let sight = Perception::within(def.sight_range).with_field_of_view(def.field_of_view);
            kind = kind.with_perception(
                sight.with_eye_height(def.eye_height).with_interval(def.sight_interval),
            );
        }
        let id = record.world.add_kind(if def.unnoticed == 0 { kind } else { kind.unnoticed() })?;
        crate::rows::put(&mut record.kinds, id.index(), Some(own));
        Ok(id.into())
    })
}

/// Despawns its characters, and frees all that it holds. The other kinds keep their ids, and it keeps
/// its place among the buffers of `phx_world_draw`, where its own may be empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_remove_kind(world: PhxWorld, kind: PhxKind) -> PhxStatus {
    call(|| {
        let (mut record, kind) = (world.lock()?, kind.get()?);
        record.world.remove_kind(kind)?;
        record.kinds[kind.index()] = None;
        Ok(())
    })
}

/// As `phx_model_copy_clip`, for a kind that may be running. A tree that is reloaded can name the clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_copy_clip(
    world: PhxWorld,
    kind: PhxKind,
    name: *const c_char,
    from: PhxModel,
    source: PhxClip,
    clip: *mut PhxClip,
) -> PhxStatus {
    answer(clip, || {
        let copy = Clip::clone(&*from.clip(source)?).with_name(string(name, "name")?);
        Ok(world.lock()?.world.kind_mut(kind.get()?)?.crowd_mut().add_clip(copy)?.into())
    })
}

/// Puts a clip of a model of the same rig in the place of one of a kind's. Those who play it keep their
/// time, and its events their phase.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_replace_clip(
    world: PhxWorld,
    kind: PhxKind,
    clip: PhxClip,
    from: PhxModel,
    source: PhxClip,
) -> PhxStatus {
    call(|| {
        let (clip, new) = (clip.get()?, from.clip(source)?);
        Ok(world.lock()?.world.kind_mut(kind.get()?)?.crowd_mut().replace_clip(clip, new)?)
    })
}

/// As `phx_model_add_event`, for a kind that may be running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_add_event(
    world: PhxWorld,
    kind: PhxKind,
    clip: PhxClip,
    time: f32,
    name: *const c_char,
    event: *mut PhxEventId,
) -> PhxStatus {
    answer(event, || {
        let (clip, name, mut record) = (clip.get()?, string(name, "name")?, world.lock()?);
        Ok(record.world.kind_mut(kind.get()?)?.crowd_mut().add_event(clip, time, name)?.into())
    })
}

/// The sizes of a kind's columns and palettes, as they are now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_info(
    world: PhxWorld,
    kind: PhxKind,
    info: *mut PhxKindInfo,
    size: usize,
) -> PhxStatus {
    answer_sized(info, size, || {
        let record = world.read()?;
        let kind = record.world.kind(kind.get()?)?;
        let stride = kind.palette_options().map(|options| kind.crowd().palette_stride(options));
        Ok(PhxKindInfo {
            row_count: kind.rows().row_count(),
            alive_count: kind.rows().alive_count(),
            palette_stride: stride.transpose()?.unwrap_or(0),
            palette_len: kind.palette_len(),
        })
    })
}

/// Lists each row's character, which is null in a free row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_characters(
    world: PhxWorld,
    kind: PhxKind,
    characters: *mut PhxCharacter,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let record = world.read()?;
        let rows = record.world.kind(kind.get()?)?.rows();
        let items = (0..rows.row_count()).map(|row| cast(rows.handle(row).unwrap_or_default()));
        write_list(items, (characters, size_of::<PhxCharacter>(), capacity), count)
    })
}

/// Lends the column of root transforms, one for each row, to read or write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_roots(
    world: PhxWorld,
    kind: PhxKind,
    roots: *mut *mut PhxAffine,
    count: *mut usize,
) -> PhxStatus {
    answer(roots, || {
        let mut record = world.lock()?;
        lend_column(record.world.kind_mut(kind.get()?)?.crowd_mut().roots_mut(), count)
    })
}

/// Gives a column's length, and its start as the element that C knows.
pub(super) unsafe fn lend_column<T, C>(column: *mut [T], count: *mut usize) -> Result<*mut C> {
    check_pointer(count, "count")?;
    count.write(column.len());
    Ok(column.cast())
}

unsafe fn board_of(def: &PhxKindDef) -> Result<Blackboard> {
    let mut board = Blackboard::new();
    board.set_seed(def.seed);
    for def in read_defs(def.variables, def.variable_count, "variables")? {
        let scope = choose(def.scope, "PhxScope", &[Scope::Agent, Scope::Team, Scope::Global])?;
        let (name, options) = (string(def.name, "a variable's name")?, VariableOptions::default());
        let initial = def.initial.get()?;
        board.add_dynamic(
            name,
            type_of(def.element)?,
            initial.as_ref(),
            options.with_scope(scope),
        )?;
    }
    if def.sight_range != 0.0 {
        Perception::add_variables(&mut board)?;
    }
    Ok(board)
}

pub(super) fn palettes_of(def: &PhxKindDef) -> Result<Option<PaletteOptions>> {
    let skin = Matrices::Skin(def.skin as usize);
    let matrices = [
        Some(skin),
        Some(Matrices::AllSkins),
        Some(Matrices::Joints),
        None,
        Some(Matrices::SkinsAndParts),
    ];
    let layouts =
        [Layout::RowMajor3x4, Layout::ColumnMajor3x4, Layout::ColumnMajor4x4, Layout::Similarity];
    let options = PaletteOptions::default()
        .with_layout(choose(def.layout, "PhxLayout", &layouts)?)
        .with_space(if def.model_space == 0 { Space::World } else { Space::Model })
        .with_placement(if def.packed == 0 { Placement::ByRow } else { Placement::Packed });
    Ok(choose(def.matrices, "PhxMatrices", &matrices)?.map(|which| options.with_matrices(which)))
}
