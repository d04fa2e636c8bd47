//! Character files and scenarios, from a project's folder or from a pack.

use std::io;
use std::path::{Path, PathBuf};

use godot::classes::{Engine, FileAccess, Os};
use godot::prelude::*;
use phalanx::animation::{Matrices, PaletteOptions, Placement, Space};
use phalanx::project::{Project, ProjectOptions, ProjectWatcher};

use crate::Result;

/// One that a world has.
pub struct Source {
    /// Godot's.
    pub path: String,
    /// The version that the world runs, once one has loaded and compiled.
    pub project: Option<Project>,
    /// Each node that names it has a clone. Its kinds go with the last of those.
    pub users: std::rc::Rc<()>,
    /// In the editor's builds, where the project is a folder.
    watcher: Option<ProjectWatcher>,
}

impl Source {
    pub fn new(path: &GString) -> Self {
        // The inspector stores a path as an id where the file has one.
        let ids =
            Engine::singleton().get_singleton("ResourceUID").filter(|_| path.begins_with("uid://"));
        let path = ids.map_or_else(
            || path.to_string(),
            |mut ids| {
                let id = ids.call("text_to_id", &[path.to_variant()]);
                ids.call("get_id_path", &[id]).to_string()
            },
        );
        let (folder, file) = (
            PathBuf::from(settings("globalize_path", "res://")),
            PathBuf::from(settings("globalize_path", &path)),
        );
        let is_on_disk =
            Os::singleton().has_feature("editor") && folder.is_absolute() && file.is_file();
        let watcher =
            is_on_disk.then(|| ProjectWatcher::new(file, &options().with_allowed_folder(folder)));
        Self { path, project: None, users: Default::default(), watcher }
    }

    pub fn is_used(&self) -> bool {
        std::rc::Rc::strong_count(&self.users) > 1
    }

    pub fn load(&mut self) -> Result<Project> {
        if let Some(watcher) = &mut self.watcher {
            return Ok(watcher.load()?);
        }
        let (scheme, rest) = self.path.split_once("://").unwrap_or(("res", &self.path));
        let bytes = read(&self.path).map_err(|cause| format!("{}: {cause}", self.path))?;
        let options = options().with_allowed_folder(format!("{scheme}:"));
        let project = Project::from_bytes(&format!("{scheme}:/{rest}"), bytes, &options, |path| {
            read(&godot_path(path.as_ref()))
        });
        Ok(project.map_err(|cause| {
            cause.to_string().replace(&format!("{scheme}:/"), &format!("{scheme}://"))
        })?)
    }

    /// Its new version, if any of its files has changed.
    pub fn poll(&mut self) -> Option<Result<Project>> {
        Some(self.watcher.as_mut()?.poll()?.map_err(Into::into))
    }
}

/// What the shader reads.
pub fn palettes() -> PaletteOptions {
    PaletteOptions::default()
        .with_matrices(Matrices::SkinsAndParts)
        .with_space(Space::Model)
        .with_placement(Placement::Packed)
}

fn options() -> ProjectOptions {
    ProjectOptions::default().with_palettes(palettes())
}

/// What Godot calls a file that a project names.
pub fn godot_path(path: &Path) -> String {
    let path = path.to_string_lossy().replace('\\', "/");
    match path.split_once(":/") {
        Some((scheme @ ("res" | "user"), rest)) => format!("{scheme}://{rest}"),
        _ => settings("localize_path", &path),
    }
}

fn read(path: &str) -> io::Result<Vec<u8>> {
    match FileAccess::file_exists(path) {
        true => Ok(FileAccess::get_file_as_bytes(path).to_vec()),
        false => Err(io::Error::new(io::ErrorKind::NotFound, "there is no such file")),
    }
}

fn settings(method: &str, path: &str) -> String {
    let settings = Engine::singleton().get_singleton("ProjectSettings");
    settings.map(|mut it| it.call(method, &[path.to_variant()]).to_string()).unwrap_or_default()
}
