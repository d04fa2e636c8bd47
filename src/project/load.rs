//! Reading a file, and all that it names.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::baked::{Archive, StoredRig, is_baked};
use super::character::{CharacterFile, DeclaredKind, Rig};
use super::decl::{At, CharacterDecl, LevelDecl, ScenarioDecl};
use super::document::{self, Document, Lines};
use super::files::{Files, Source, Stamp, beside};
use super::scenario::{self, Scenario};
use super::{Project, ProjectError, ProjectOptions, build};
use crate::behavior::TreeSet;
use crate::behavior::describe::Diagnostics;
use crate::formats::{TreeFiles, quoted};
use crate::navigation::{Level, StoredLevel};
use crate::simd::StandardFloats;

const VERSION: u32 = 1;
const MAX_CHARACTER_VALUES: usize = 16_384;
const MAX_SCENARIO_VALUES: usize = 131_072;
const MAX_KINDS: usize = 256;

/// The first file has been read. What else is read from the disk goes into `seen`.
pub(super) fn load(
    (path, bytes): (&Path, &[u8]),
    source: Source<'_>,
    options: &ProjectOptions,
    seen: &mut BTreeMap<PathBuf, Stamp>,
) -> Result<Project, ProjectError> {
    let (_floats, folder) = (StandardFloats::enter(), path.parent().unwrap_or(path));
    let allowed = options.allowed_folder.as_deref();
    if is_baked(bytes) {
        let Archive { first, texts, rigs, level } =
            Archive::open(bytes).map_err(|cause| ProjectError::about(path, cause))?;
        let files = Files {
            source: Source::Baked(&texts),
            folder: folder.to_owned(),
            allowed,
            seen: BTreeMap::new(),
        };
        let mut loader =
            Loader::new(files, options, Some(Stored { rigs: rigs.into_iter().collect(), level }));
        let bytes =
            loader.files.read(first, 0).map_err(|cause| ProjectError::about(path, cause))?;
        return loader.finish(first, bytes, path);
    }
    // The match shortens the host's borrow to that of the options.
    let source = match source {
        Source::Host(supply) => Source::Host(supply),
        _ => Source::Disk,
    };
    let files = Files { source, folder: folder.to_owned(), allowed, seen: BTreeMap::new() };
    let mut loader = Loader::new(files, options, None);
    let project = loader.finish(
        &path.file_name().unwrap_or_default().to_string_lossy(),
        bytes.to_vec(),
        folder,
    );
    seen.append(&mut loader.files.seen);
    project
}

/// What a baked file has in place of models.
struct Stored<'a> {
    rigs: BTreeMap<&'a str, StoredRig<'a>>,
    level: Option<StoredLevel>,
}

struct Loader<'a> {
    files: Files<'a>,
    options: &'a ProjectOptions,
    stored: Option<Stored<'a>>,
    #[cfg(models)]
    models: super::import::Models,
    texts: BTreeMap<String, Vec<u8>>,
    found: Diagnostics,
}

impl<'a> Loader<'a> {
    fn new(files: Files<'a>, options: &'a ProjectOptions, stored: Option<Stored<'a>>) -> Self {
        let (texts, found) = Default::default();
        Self {
            files,
            options,
            stored,
            #[cfg(models)]
            models: Default::default(),
            texts,
            found,
        }
    }

    /// Messages name files as if they were in the folder `shown`.
    fn finish(
        &mut self,
        first: &str,
        bytes: Vec<u8>,
        shown: &Path,
    ) -> Result<Project, ProjectError> {
        let (kinds, scenario) = self.first(first, bytes).unwrap_or_default();
        let (first, texts, options) =
            (first.to_owned(), std::mem::take(&mut self.texts), self.options.clone());
        let mut project = Project {
            first,
            folder: self.files.folder.clone(),
            shown: shown.to_owned(),
            texts,
            kinds,
            scenario,
            options,
            warnings: Vec::new(),
        };
        if self.found.has_errors() {
            // The caller will get nothing to check.
            project.review(&mut self.found);
        }
        project.warnings = ProjectError::check(std::mem::take(&mut self.found), shown)?;
        Ok(project)
    }

    fn first(
        &mut self,
        name: &str,
        bytes: Vec<u8>,
    ) -> Option<(Vec<DeclaredKind>, Option<Arc<Scenario>>)> {
        let document = self.document(name, bytes)?;
        let table = document.parse(&mut self.found)?;
        let has = |key: &str| table.get_ref().contains_key(key);
        if has("model") || !ScenarioDecl::MARKS.into_iter().any(has) {
            let decl = document.read(table, MAX_CHARACTER_VALUES, &mut self.found)?;
            let file = self.character(&document.lines, decl)?;
            let stem =
                || Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
            return Some((
                vec![self.kind(file.decl.name.clone().unwrap_or_else(stem), file)],
                None,
            ));
        }

        let (decl, lines) = (
            document.read::<ScenarioDecl>(table, MAX_SCENARIO_VALUES, &mut self.found)?,
            &document.lines,
        );
        self.check_version(lines, &decl.version)?;
        if let Some((extra, _)) = decl.kinds.0.get(MAX_KINDS) {
            return lines.notes(&mut self.found).refuse(
                extra.offset,
                format_args!("there are more kinds than the limit of {MAX_KINDS}"),
            );
        }
        let (mut files, mut kinds) = (BTreeMap::new(), Vec::new());
        for (kind, path) in decl.kinds.iter() {
            let file = files
                .entry(beside(name, path))
                .or_insert_with_key(|name| self.named_character(lines, &kind.with(name)))
                .clone();
            kinds.extend(file.map(|file| self.kind(kind.value.clone(), file)));
        }
        let level = decl.level.as_ref().and_then(|it| {
            self.level(lines, &it.with(it.expand(|file| LevelDecl { file, ..Default::default() })))
        });
        let scenario = Scenario { lines: lines.clone(), decl, level };
        scenario.plan(&kinds, None, &mut self.found);
        Some((kinds, Some(scenario.into())))
    }

    fn document(&mut self, name: &str, bytes: Vec<u8>) -> Option<Document> {
        let document = Document::new(name, &bytes, &mut self.found);
        self.texts.insert(name.to_owned(), bytes);
        document
    }

    fn read(&mut self, by: &Lines, name: &At<&String>, most: usize) -> Option<Vec<u8>> {
        let bytes = self
            .files
            .read(name, most as u64)
            .map_err(|cause| format!("{}: {cause}", quoted(name)));
        by.notes(&mut self.found).check(name.offset, bytes)
    }

    fn check_version(&mut self, lines: &Lines, version: &Option<At<u32>>) -> Option<()> {
        let Some(other) = version.as_ref().filter(|it| it.value != VERSION) else {
            return Some(());
        };
        let cause =
            format!("the file is of version {}, and this release reads {VERSION}", other.value);
        lines.notes(&mut self.found).refuse(other.offset, cause)
    }

    fn kind(&self, name: String, file: Arc<CharacterFile>) -> DeclaredKind {
        let path = |path: &At<String>| self.files.folder.join(beside(file.lines.file(), path));
        let tree =
            file.decl.tree.as_ref().filter(|_| matches!(self.files.source, Source::Disk)).map(path);
        DeclaredKind {
            name,
            model: file.decl.model.as_ref().map(path).unwrap_or_default(),
            tree,
            file,
        }
    }

    fn named_character(&mut self, by: &Lines, name: &At<&String>) -> Option<Arc<CharacterFile>> {
        let is_model = [".glb", ".gltf", ".vrm", ".fbx", ".bvh"]
            .iter()
            .any(|it| name.to_lowercase().ends_with(it));
        by.notes(&mut self.found).require(
            name.offset,
            !is_model,
            "a kind is a character file; `phalanx new` writes one for a model",
        )?;
        let bytes = self.read(by, name, document::MAX_BYTES)?;
        if is_baked(&bytes) {
            return by
                .notes(&mut self.found)
                .refuse(name.offset, "a scenario names character files, and is baked with them");
        }
        let document = self.document(name, bytes)?;
        let decl = document.read(
            document.parse(&mut self.found)?,
            MAX_CHARACTER_VALUES,
            &mut self.found,
        )?;
        self.character(&document.lines, decl)
    }

    fn character(&mut self, lines: &Lines, decl: CharacterDecl) -> Option<Arc<CharacterFile>> {
        self.check_version(lines, &decl.version)?;
        let trees = decl
            .tree
            .as_ref()
            .filter(|_| self.options.reads_trees)
            .and_then(|path| self.trees(lines, path));
        let rig = self.rig(lines, &decl)?;
        let mut file = CharacterFile { lines: lines.clone(), decl, rig, trees };
        // A baked file was checked when it was made, and is again when it is added.
        if self.stored.is_none() {
            file.rig.cycles = build::Parts::new(&file, &mut self.found).cycles;
        }
        Some(file.into())
    }

    fn trees(&mut self, by: &Lines, path: &At<String>) -> Option<TreeSet> {
        let name = beside(by.file(), path);
        let bytes = self.read(by, &path.with(&name), TreeFiles::MAX_BYTES)?;
        let include = |name: &str| -> io::Result<_> {
            let bytes = self.files.read(name, TreeFiles::MAX_BYTES as u64)?;
            self.texts.insert(name.to_owned(), bytes.clone());
            Ok(bytes)
        };
        let files = TreeFiles::from_bytes(&name, &bytes, include);
        self.texts.insert(name, bytes);
        self.found.extend(
            files.as_ref().map_or_else(|it| it.diagnostics(), |it| it.warnings()).iter().cloned(),
        );
        Some(files.ok()?.into_trees())
    }

    fn rig(&mut self, lines: &Lines, decl: &CharacterDecl) -> Option<Rig> {
        let mut notes = lines.notes(&mut self.found);
        let Some(model) = &decl.model else {
            return notes.refuse(None, "the key `model` is missing");
        };
        if let Some(stored) = &mut self.stored {
            let rig = stored
                .rigs
                .remove(lines.file())
                .map_or(Err("it is missing".to_owned()), StoredRig::open);
            return notes
                .check(model.offset, rig.map_err(|cause| format!("the baked model: {cause}")));
        }
        #[cfg(models)]
        return self.models.rig((lines.file(), decl), &mut self.files, &mut notes);
        #[cfg(not(models))]
        notes.refuse(model.offset, NO_IMPORTER)
    }

    fn level(&mut self, lines: &Lines, decl: &At<LevelDecl>) -> Option<Level> {
        let (options, executor) = (scenario::level_options(decl), &self.options.executor);
        let level = match &self.stored {
            Some(Stored { level: Some(level), .. }) => {
                level.open(&options, executor).map_err(|cause| format!("the baked level: {cause}"))
            }
            Some(_) => Err("the baked level is missing".to_owned()),
            None if decl.file.is_empty() => Err("the key `file` is missing".to_owned()),
            #[cfg(models)]
            None => super::import::level((lines.file(), decl), &options, &mut self.files, executor),
            #[cfg(not(models))]
            None => Err(NO_IMPORTER.to_owned()),
        };
        lines.notes(&mut self.found).check(decl.offset, level)
    }
}

#[cfg(not(models))]
const NO_IMPORTER: &str =
    "this build reads only baked files; add the feature `gltf`, `fbx` or `bvh`";
