//! Kinds and whole games from files: character files, scenarios, and both baked.
//!
#![cfg_attr(feature = "gltf", doc = include_str!("../../docs/character-files.md"))]
#![cfg_attr(feature = "gltf", doc = include_str!("../../docs/scenarios.md"))]

mod add;
mod baked;
mod build;
mod character;
#[cfg_attr(not(models), allow(dead_code, reason = "only importers read some keys"))]
mod decl;
mod document;
mod error;
mod files;
mod formation;
#[cfg(models)]
mod import;
mod load;
mod options;
mod scenario;
mod watch;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::add::Added;
pub use self::character::DeclaredKind;
pub use self::error::ProjectError;
pub use self::options::ProjectOptions;
use self::scenario::Scenario;
pub use self::watch::ProjectWatcher;
use crate::behavior::Diagnostic;
use crate::behavior::describe::Diagnostics;
use crate::navigation::Level;

/// A character file or a scenario, with all that it names. It may come from sources or from a baked file.
#[derive(Clone, Debug)]
pub struct Project {
    /// The name of its first file.
    first: String,
    #[cfg_attr(not(models), allow(dead_code, reason = "only a renderer asks for it"))]
    folder: PathBuf,
    /// The folder that messages put its files in.
    shown: PathBuf,
    /// Its TOML and XML files.
    texts: BTreeMap<String, Vec<u8>>,
    kinds: Vec<DeclaredKind>,
    scenario: Option<Arc<Scenario>>,
    options: ProjectOptions,
    warnings: Vec<Diagnostic>,
}

impl Project {
    /// Loads a character file, a scenario or a baked file, which it tells apart by their content.
    ///
    /// # Errors
    /// A file cannot be read, has a wrong key, value or name, or is past a limit. What is wrong only with the nodes of a tree or
    /// the transitions of a machine shows when it is [added](Project::add_to) or [checked](Project::check).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ProjectError> {
        Self::load_with(path, &ProjectOptions::default())
    }

    /// The same with options.
    ///
    /// # Errors
    /// As for [`Project::load`].
    pub fn load_with(
        path: impl AsRef<Path>,
        options: &ProjectOptions,
    ) -> Result<Self, ProjectError> {
        ProjectWatcher::new(path.as_ref(), options).load()
    }

    /// Reads a file's bytes, and touches no file system.
    ///
    /// `resolve` is asked for each other file: by its path joined to the folder of `name`, with `/` between its parts and `.` and
    /// `..` resolved. A baked file needs no other.
    ///
    /// # Errors
    /// As for [`Project::load`].
    pub fn from_bytes(
        name: &str,
        bytes: impl AsRef<[u8]>,
        options: &ProjectOptions,
        mut resolve: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self, ProjectError> {
        let name = crate::formats::tidy(name);
        load::load(
            (name.as_ref(), bytes.as_ref()),
            files::Source::Host(&mut resolve),
            options,
            &mut BTreeMap::new(),
        )
    }

    /// Its kinds, in the order of the scenario. A character file has one.
    pub fn kinds(&self) -> &[DeclaredKind] {
        &self.kinds
    }

    /// Whether it is a scenario, and not a character file.
    pub fn is_scenario(&self) -> bool {
        self.scenario.is_some()
    }

    /// The names of a scenario's teams, by their numbers.
    pub fn teams(&self) -> impl Iterator<Item = &str> {
        self.scenario.iter().flat_map(|it| it.decl.teams.names())
    }

    /// How many characters [`Project::populate`] spawns.
    pub fn population(&self) -> u64 {
        self.scenario.as_ref().map_or(add::SAMPLE.into(), |it| it.population())
    }

    /// A scenario's level, without its obstacles and links.
    pub fn level(&self) -> Option<&Level> {
        self.scenario.as_ref()?.level.as_ref()
    }

    /// The file of that level and the options that it was read with, for a renderer.
    #[cfg(models)]
    pub fn level_model(&self) -> Option<(PathBuf, crate::formats::LoadOptions)> {
        let level = self
            .scenario
            .as_ref()?
            .decl
            .level
            .as_ref()?
            .expand(|file| decl::LevelDecl { file, ..Default::default() });
        Some((
            self.folder.join(files::beside("", &level.file)),
            import::conversion(level.scale, level.turn),
        ))
    }

    /// All that is wrong with its trees, machines and blocks, as far as that shows without the host. A node that only the host
    /// knows is a warning.
    pub fn check(&self) -> Vec<Diagnostic> {
        let mut found = Diagnostics::default();
        self.review(&mut found);
        let mut all = [self.warnings.clone(), error::placed(found, &self.shown)].concat();
        all.sort();
        all
    }

    fn review(&self, found: &mut Diagnostics) {
        let _floats = crate::simd::StandardFloats::enter();
        let review = |kind: &DeclaredKind| {
            let mut parts = build::Parts::new(&kind.file, found);
            parts.review(&kind.file, found);
            (kind.file.trees.is_some() || kind.file.decl.tree.is_none()).then_some(parts.board)
        };
        let boards = Vec::from_iter(self.kinds.iter().map(review));
        let boards = Vec::from_iter(boards.iter().map(Option::as_ref));
        if let Some(scenario) = &self.scenario {
            scenario.plan(&self.kinds, Some(&boards), found);
            scenario.note_strays(found);
        }
    }
}

/// The JSON Schema of character files, with which an editor completes and checks their keys.
#[cfg(feature = "schema")]
pub fn character_schema() -> String {
    schema::<decl::CharacterDecl>()
}

/// The JSON Schema of scenarios.
#[cfg(feature = "schema")]
pub fn scenario_schema() -> String {
    schema::<decl::ScenarioDecl>()
}

/// In the draft that TOML editors know.
#[cfg(feature = "schema")]
fn schema<T: schemars::JsonSchema>() -> String {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<T>().as_value())
}
