//! Character files, scenarios and state machines

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use bytemuck::cast;

use super::files::ask;
use super::kinds::palettes_of;
use super::nodes::{EngineNode, register};
use super::pointers::{def, read_def, read_defs, string, write_defaults, write_list};
use super::status::{Error, Result, answer, call};
use super::tables::{KindRecord, LoadedTree, Origin, Record};
use super::*;
use crate::behavior::Registry;
use crate::project::{Project, ProjectError, ProjectOptions, ProjectWatcher};

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxFileDef {
    pub size: usize,
    /// A character file, a scenario or a baked file.
    pub path: *const c_char,
    /// If it is not null, it is asked for that file and for all that it names, and the disk is not read.
    pub reader: PhxReadFn,
    pub user: *mut c_void,
    /// Null, or a folder below which files may lie as they may below the first's.
    pub allowed_folder: *const c_char,
    /// `node_count` nodes, which all its trees can use.
    pub nodes: *const PhxNodeDef,
    pub node_count: usize,
    /// By default `PHX_MATRICES_SKINS_AND_PARTS`. It and the next four are as in `PhxKindDef`.
    pub matrices: PhxMatrices,
    pub skin: u32,
    pub layout: PhxLayout,
    pub model_space: PhxBool,
    pub packed: PhxBool,
    /// Whether a scenario spawns nobody, as before you load a saved game.
    pub no_spawn: PhxBool,
}

def!(PhxFileDef, matrices: PHX_MATRICES_SKINS_AND_PARTS);

/// Fills in the defaults of a `PhxFileDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_file_def(def: *mut PhxFileDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// A character has entered a state, or left it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxStateEvent {
    pub character: PhxCharacter,
    /// It lasts until the world's next step, or until its kind is reloaded.
    pub state: PhxText,
    pub layer: PhxLayer,
    /// It is false for a state that was left, which comes first.
    pub entered: PhxBool,
}

/// Adds the kind of a character file, or a scenario's kinds and level, and gives the first kind. A kind that the world has already is
/// replaced under its characters. A scenario whose kinds are all new also spawns. The message of a failure has all the errors, and
/// the world is then as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_add_file(
    world: PhxWorld,
    def: *const PhxFileDef,
    kind: *mut PhxKind,
) -> PhxStatus {
    answer(kind, || {
        let (record, def, mut nodes) =
            (&mut *world.lock()?, read_def(def, "def")?, Registry::new());
        read_defs(def.nodes, def.node_count, "nodes")?
            .iter()
            .try_for_each(|node| register(node, &mut nodes))?;
        let PhxFileDef { matrices, skin, layout, model_space, packed, .. } = def;
        let palettes = palettes_of(&PhxKindDef {
            matrices,
            skin,
            layout,
            model_space,
            packed,
            ..Default::default()
        })?;
        let mut options =
            ProjectOptions::default().with_palettes(palettes).with_executor(&record.executor);
        if !def.allowed_folder.is_null() {
            options = options.with_allowed_folder(string(def.allowed_folder, "allowed_folder")?);
        }
        let (path, read) =
            (string(def.path, "path")?, |path: &str| ask(def.reader, def.user, path));
        // The engine may change its folder before it reloads.
        let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let mut watcher = def.reader.is_none().then(|| ProjectWatcher::new(&whole, &options));
        let project = match &mut watcher {
            Some(watcher) => watcher.load()?,
            None => {
                let bytes = read(path)
                    .map_err(|cause| Error::new(PHX_BAD_DATA, format_args!("{path}: {cause}")))?;
                Project::from_bytes(path, bytes, &options, read)?
            }
        };
        let is_new = project.kinds().iter().all(|it| record.world.find_kind(it.name()).is_none());
        let earlier = record.files.iter().find(|it| it.path == whole).map(|it| it.project.clone());
        let first = record.add_project(&project, earlier.as_ref(), &nodes)?;
        if project.is_scenario() && is_new && def.no_spawn == 0 {
            project.populate(&mut record.world)?;
        }
        record.files.retain(|it| it.path != whole);
        record.files.push(AddedFile { path: whole, watcher, nodes, project });
        Ok(first)
    })
}

/// Takes up the changes to all that `phx_world_add_file` has read from the disk, and says whether there were any. Call it a few times a
/// second. A file with errors fails once, and its kinds go on as they were. With a reader of your own, add the file again instead.
/// A kind is then what its file says, without any clips or events that you have added to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_reload_files(
    world: PhxWorld,
    changed: *mut PhxBool,
) -> PhxStatus {
    answer(changed, || {
        let (record, mut has_changed) = (&mut *world.lock()?, false);
        let Record { files, world, .. } = record;
        // A kind that was removed is not to come back.
        files.retain(|file| {
            file.project.kinds().iter().all(|it| world.find_kind(it.name()).is_some())
        });
        for index in 0..record.files.len() {
            if let Some(project) = record.files[index].watcher.as_mut().and_then(|it| it.poll()) {
                let AddedFile { nodes, project: earlier, .. } = &record.files[index];
                let (project, earlier, nodes) = (project?, earlier.clone(), nodes.clone());
                record.add_project(&project, Some(&earlier), &nodes)?;
                record.files[index].project = project;
                has_changed = true;
            }
        }
        Ok(has_changed.into())
    })
}

/// The kind with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_find_kind(
    world: PhxWorld,
    name: *const c_char,
    kind: *mut PhxKind,
) -> PhxStatus {
    answer(kind, || {
        let (record, name) = (world.read()?, string(name, "name")?);
        let nearest =
            || crate::Suggestion::among(name, record.world.kinds().iter().map(|it| it.name()));
        let missing =
            || Error::new(PHX_NOT_FOUND, format_args!("there is no kind `{name}`{}", nearest()));
        record.world.find_kind(name).map(Into::into).ok_or_else(missing)
    })
}

/// The number of a team of the scenario that was added last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_find_team(
    world: PhxWorld,
    name: *const c_char,
    team: *mut u16,
) -> PhxStatus {
    answer(team, || {
        let name = string(name, "name")?;
        let found = world.read()?.teams.iter().position(|it| it == name);
        found
            .map(|it| it as u16)
            .ok_or_else(|| Error::new(PHX_NOT_FOUND, format_args!("there is no team `{name}`")))
    })
}

/// The state that the machine of a character's layer is in, such as of `base`. It is empty before the character's first step, and lasts
/// until its kind is reloaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_character_state(
    world: PhxWorld,
    character: PhxCharacter,
    layer: *const c_char,
    state: *mut PhxText,
) -> PhxStatus {
    answer(state, || {
        let (record, character, layer) = (world.read()?, character.get(), string(layer, "layer")?);
        record.world.root(character)?;
        let machine =
            record.world.kind(character)?.controller().and_then(|it| it.def().machine(layer));
        machine.ok_or_else(|| {
            Error::new(PHX_NOT_FOUND, format_args!("layer `{layer}` has no state machine"))
        })?;
        Ok(record.world.state(character, layer).unwrap_or_default().into())
    })
}

/// Lists those of the latest step, by kind and then by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_state_events(
    world: PhxWorld,
    events: *mut PhxStateEvent,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let world = &world.read()?.world;
        let items = world.events().states().iter().map(|event| {
            let name = world
                .kind(event.character)
                .ok()
                .and_then(|kind| kind.controller()?.state_name(event.state));
            PhxStateEvent {
                character: cast(event.character),
                state: name.unwrap_or_default().into(),
                layer: event.layer.into(),
                entered: event.entered.into(),
            }
        });
        write_list(items, (events, size, capacity), count)
    })
}

/// Lists those whom trees despawned in the latest step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_despawned(
    world: PhxWorld,
    characters: *mut PhxCharacter,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let record = world.read()?;
        let items = record.world.events().despawned().iter().map(|&it| cast(it));
        write_list(items, (characters, size_of::<PhxCharacter>(), capacity), count)
    })
}

pub(super) struct AddedFile {
    path: std::path::PathBuf,
    /// There is none for what the host has read.
    watcher: Option<ProjectWatcher>,
    nodes: Registry<EngineNode>,
    project: Project,
}

impl Record {
    /// Returns its first kind, or null if it has none.
    fn add_project(
        &mut self,
        project: &Project,
        earlier: Option<&Project>,
        nodes: &Registry<EngineNode>,
    ) -> Result<PhxKind> {
        let all = |own| nodes.clone().join(own);
        let ids = match earlier {
            Some(earlier) => project.replace_in(earlier, &mut self.world, all)?.kinds,
            None => project.add_to(&mut self.world, all)?.kinds,
        };
        self.kinds
            .iter_mut()
            .zip(self.world.kinds())
            .filter(|it| it.1.is_removed())
            .for_each(|it| *it.0 = None);
        if project.is_scenario() {
            self.teams = project.teams().map(str::to_owned).collect();
        }
        for (&id, kind) in ids.iter().zip(project.kinds()) {
            let origin =
                kind.tree_path().map_or(Origin::Several, |path| Origin::File(path.to_owned()));
            let own = KindRecord {
                nodes: nodes.clone(),
                tree: kind.trees().map(|it| Arc::new(LoadedTree { trees: it.clone(), origin })),
            };
            #[cfg(feature = "inspector")]
            if let Some(inspector) = self.inspector.as_mut().and_then(|it| it.0.get_mut().ok()) {
                inspector.set_registry(id, own.registry(self.world.kind(id)?));
            }
            crate::rows::put(&mut self.kinds, id.index(), Some(own));
        }
        Ok(ids.first().map(|&id| id.into()).unwrap_or_default())
    }
}

impl From<ProjectError> for Error {
    fn from(error: ProjectError) -> Self {
        Self::new(PHX_BAD_DATA, error)
    }
}
