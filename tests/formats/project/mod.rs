//! Character files, scenarios and baked files.

mod baked;
mod corpus;
mod errors;
mod files;
mod keys;
mod reload;
mod siege;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use phalanx::project::{Project, ProjectError, ProjectOptions};
use phalanx::world::World;
use phalanx::{Executor, Handle};

/// A project's files, in memory.
#[derive(Clone)]
struct Files(BTreeMap<String, Vec<u8>>);

impl Files {
    /// Those of some folders of the repository, by their paths from the first.
    fn of(root: &str, folders: &[&str]) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(root);
        let paths = folders
            .iter()
            .flat_map(|it| root.join(it).read_dir().unwrap())
            .map(|it| it.unwrap().path());
        let name =
            |path: &Path| path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        Self(
            paths
                .filter(|it| it.is_file())
                .map(|it| (name(&it), std::fs::read(it).unwrap()))
                .collect(),
        )
    }

    /// They have every key.
    fn yard() -> Self {
        Self::of("tests/fixtures/project-1", &[""])
    }

    fn text(&self, name: &str) -> &str {
        str::from_utf8(&self.0[name]).unwrap()
    }

    fn with(mut self, name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.0.insert(name.to_owned(), bytes.into());
        self
    }

    #[track_caller]
    fn edit(self, name: &str, old: &str, new: &str) -> Self {
        assert!(self.text(name).contains(old), "{name} lacks `{old}`");
        let text = self.text(name).replacen(old, new, 1);
        self.with(name, text)
    }

    fn load(&self, first: &str) -> Result<Project, ProjectError> {
        let read = |name: &str| self.0.get(name).cloned().ok_or(io::ErrorKind::NotFound.into());
        Project::from_bytes(first, &self.0[first], &ProjectOptions::default(), read)
    }

    fn world(&self, first: &str) -> World {
        self.load(first).unwrap().world().unwrap()
    }

    /// The lines of the error that loading or adding gives.
    #[track_caller]
    fn errors(&self, first: &str) -> Vec<String> {
        let error =
            self.load(first).and_then(|it| it.world().map(drop)).expect_err("it is refused");
        error.diagnostics().iter().map(ToString::to_string).collect()
    }

    fn write(&self, folder: &Path) {
        for (name, bytes) in &self.0 {
            std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
            std::fs::write(folder.join(name), bytes).unwrap();
        }
    }
}

fn open_baked(bytes: &[u8]) -> Result<Project, ProjectError> {
    Project::from_bytes("game.phx", bytes, &ProjectOptions::default(), |name| {
        panic!("it asked for {name}")
    })
}

/// Returns the hash.
fn run(world: &mut World, steps: u32) -> u64 {
    for _ in 0..steps {
        world.simulate(&Executor::serial()).unwrap();
        assert_eq!(
            Vec::from_iter(world.events().errors().iter().map(|it| world.explain(it))),
            [""; 0]
        );
    }
    world.state_hash()
}

fn saved(world: &World) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.save(&mut bytes);
    bytes
}

fn all(world: &World, kind: &str) -> Vec<Handle> {
    world.kind(world.find_kind(kind).unwrap()).unwrap().rows().handles().collect()
}
