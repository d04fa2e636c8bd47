//! Character files, scenarios and baked files as assets.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use phalanx::formats::Model;
use phalanx::project::{DeclaredKind, Project, ProjectError, ProjectOptions};

/// A character file, a scenario or a baked file, with all that it names. It is loaded again when any of those changes.
#[derive(Asset, TypePath, Debug)]
pub struct ProjectAsset {
    /// What the files declare, or their errors. Those do not fail the load, since Bevy would then not watch the files that are named.
    pub project: std::result::Result<Project, ProjectError>,
    /// A file that it needs could not be read, and so is not watched.
    pub(crate) lacks_file: bool,
    /// For each kind, its model's path and its meshes, or why they cannot be read. A server needs none.
    pub(crate) models: Vec<(AssetPath<'static>, std::result::Result<Arc<Model>, String>)>,
}

#[derive(Default, TypePath)]
pub struct ProjectLoader;

/// The folder that stands for the root of an asset source.
const ROOT: &str = "assets";

impl AssetLoader for ProjectLoader {
    type Asset = ProjectAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<ProjectAsset> {
        let (mut bytes, name) = (
            Vec::new(),
            Path::new(ROOT).join(context.path().path()).to_string_lossy().into_owned(),
        );
        reader.read_to_end(&mut bytes).await?;
        let options = ProjectOptions::default()
            .with_palettes(crate::drawing::palettes())
            .with_allowed_folder(ROOT);
        let mut files = Files { context, known: BTreeMap::new() };
        let project = files
            .settle(|read| Project::from_bytes(&name, &bytes, &options, |path| read(path.as_ref())))
            .await;
        let lacks_file = project.is_err() && files.known.values().any(|it| it.is_err());

        let (mut models, mut distinct) = (Vec::new(), BTreeMap::new());
        for kind in project.iter().flat_map(Project::kinds) {
            let key = format!("{:?}", (kind.model_path(), kind.model_transform()));
            if !distinct.contains_key(&key) {
                distinct.insert(key.clone(), files.settle(|read| read_model(kind, read)).await);
            }
            models.push((files.asset_path(kind.model_path()), distinct[&key].clone()));
        }
        Ok(ProjectAsset { project, lacks_file, models })
    }

    fn extensions(&self) -> &[&str] {
        &["toml", "phx"]
    }
}

type Read<'a> = &'a mut dyn FnMut(&Path) -> io::Result<Vec<u8>>;

fn read_model(kind: &DeclaredKind, read: Read<'_>) -> std::result::Result<Arc<Model>, String> {
    let bytes = read(kind.model_path()).map_err(|cause| cause.to_string())?;
    let model = Model::from_bytes_with(&bytes, &kind.model_options(), |uri| {
        read(&kind.model_path().with_file_name(uri))
    });
    model.map(Arc::new).map_err(|cause| cause.to_string())
}

struct Files<'a, 'b> {
    context: &'a mut LoadContext<'b>,
    known: BTreeMap<PathBuf, std::result::Result<Vec<u8>, String>>,
}

impl Files<'_, '_> {
    /// The library's readers cannot wait, so one runs again until it has asked for no file that is new.
    async fn settle<T>(&mut self, attempt: impl Fn(Read<'_>) -> T) -> T {
        loop {
            let mut missing = std::collections::BTreeSet::new();
            let result = attempt(&mut |path| {
                let found = self.known.get(path).cloned();
                missing.extend(found.is_none().then(|| path.to_owned()));
                found.unwrap_or(Err(String::new())).map_err(io::Error::other)
            });
            if missing.is_empty() {
                return result;
            }
            drop(result);
            for path in missing {
                let bytes = self.context.read_asset_bytes(self.asset_path(&path)).await;
                self.known.insert(path, bytes.map_err(|cause| cause.to_string()));
            }
        }
    }

    fn asset_path(&self, path: &Path) -> AssetPath<'static> {
        AssetPath::from_path_buf(path.strip_prefix(ROOT).unwrap_or(path).to_owned())
            .with_source(self.context.path().source().clone_owned())
    }
}
