//! The page on a file, with no world behind it.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;

use super::server::Server;
use super::workspace::{TreeHost, Workspace, file_error};
use super::{InspectorError, InspectorOptions, TreeSource};
use crate::behavior::{NodeModel, Review, TreeSet};
use crate::formats::{read_document, replace_file};
#[cfg(feature = "project")]
use crate::project::{Project, ProjectOptions};
use crate::world::AnimationNode;

const NEW_FILE: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main"/>
</root>
"#;

/// Serves the tree editor for one file and its includes, until it is dropped.
#[derive(Debug)]
pub struct Editor(Server);

impl Editor {
    /// Starts it. A file that is missing or blank gets one tree with no nodes.
    ///
    /// # Errors
    /// The file cannot be read, or the port cannot be served.
    pub fn open(
        path: impl AsRef<Path>,
        options: &InspectorOptions,
    ) -> Result<Self, InspectorError> {
        let name = path.as_ref().file_name().unwrap_or_default().to_string_lossy().into_owned();
        Server::start(options, vec![(name, workspace(path.as_ref(), Box::new(NoWorld))?)], None)
            .map(Self)
    }

    /// Starts it on the tree of a character file, or on those of a scenario's kinds. It offers and checks the clips, states and
    /// variables that each kind has now.
    ///
    /// # Errors
    /// The files have errors other than in their trees, they name no tree on disk, or the port cannot be served.
    #[cfg(feature = "project")]
    pub fn open_project(
        path: impl AsRef<Path>,
        project: &ProjectOptions,
        options: &InspectorOptions,
    ) -> Result<Self, InspectorError> {
        let (mut without_trees, mut workspaces) = (project.clone(), Vec::new());
        without_trees.reads_trees = false;
        for kind in Project::load_with(&path, &without_trees)?.kinds() {
            let (Some(tree), (registry, board)) = (kind.tree_path(), kind.vocabulary()) else {
                continue;
            };
            workspaces.push((
                kind.name().to_owned(),
                workspace(tree, Box::new(Declared { registry, board }))?,
            ));
        }
        if workspaces.is_empty() {
            return Err(file_error(
                path.as_ref(),
                "it has no tree to edit; give its character file `tree = \"NAME.xml\"`",
            )
            .into());
        }
        Server::start(options, workspaces, None).map(Self)
    }

    /// The page's address. Whoever knows it can change the files.
    pub fn url(&self) -> &str {
        self.0.url()
    }
}

fn workspace(path: &Path, host: Box<dyn TreeHost>) -> Result<Workspace, InspectorError> {
    let is_new = match read_document(path) {
        Ok(bytes) => bytes.trim_ascii().is_empty(),
        Err(error) => error.kind() == ErrorKind::NotFound,
    };
    if is_new {
        replace_file(path, NEW_FILE)
            .map_err(|cause| file_error(path, format_args!("cannot create it: {cause}")))?;
    }
    Ok(Workspace::open(TreeSource::File(path.to_owned()), host)?)
}

/// A kind of a character file, which is in no world.
#[cfg(feature = "project")]
struct Declared {
    registry: crate::behavior::Registry<AnimationNode>,
    board: crate::blackboard::Blackboard,
}

#[cfg(feature = "project")]
impl TreeHost for Declared {
    fn models(&self) -> Vec<NodeModel> {
        NoWorld.models()
    }

    fn variables(&self) -> Vec<crate::behavior::VariableDef> {
        super::workspace::host_variables(&self.board)
    }

    fn offers(&self) -> super::workspace::Offers {
        self.registry.offers.clone()
    }

    fn review(&self, trees: &TreeSet) -> Review {
        Review::of(|found| {
            AnimationNode::check_with(trees, &self.registry, &mut self.board.clone(), found)
        })
    }
}

struct NoWorld;

impl TreeHost for NoWorld {
    fn models(&self) -> Vec<NodeModel> {
        AnimationNode::models().collect()
    }

    fn review(&self, trees: &TreeSet) -> Review {
        let declared = AnimationNode::declared_in(trees);
        let mut review = declared.review();
        // The animation nodes bind no port by name.
        let ours =
            BTreeSet::from_iter(declared.models()[trees.models().len()..].iter().map(|it| &*it.id));
        let nodes = trees.trees().flat_map(|(_, root)| root.as_ref().descendants());
        let places =
            nodes.filter(|node| ours.contains(node.id())).filter_map(|node| node.location());
        let places = BTreeSet::from_iter(places);
        review.bindings.retain(|binding| !places.contains(&binding.location));
        review
    }
}
