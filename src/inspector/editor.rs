//! The page on a file, with no world behind it.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;

use super::server::Server;
use super::workspace::{Reload, Running, TreeHost, Workspace, file_error};
use super::{InspectorError, InspectorOptions, TreeSource};
use crate::behavior::{NodeModel, Review, TreeSet, VariableDef};
use crate::formats::{read_document, replace_file};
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
        let path = path.as_ref();
        let is_new = match read_document(path) {
            Ok(bytes) => bytes.trim_ascii().is_empty(),
            Err(error) => error.kind() == ErrorKind::NotFound,
        };
        if is_new {
            replace_file(path, NEW_FILE)
                .map_err(|cause| file_error(path, format_args!("cannot create it: {cause}")))?;
        }
        let workspace = Workspace::open(TreeSource::File(path.to_owned()), Box::new(NoWorld))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Server::start(options, vec![(name, workspace)], None).map(Self)
    }

    /// The page's address. Whoever knows it can change the files.
    pub fn url(&self) -> &str {
        self.0.url()
    }
}

struct NoWorld;

impl TreeHost for NoWorld {
    fn models(&self) -> Vec<NodeModel> {
        AnimationNode::models().collect()
    }

    fn variables(&self) -> Vec<VariableDef> {
        Vec::new()
    }

    fn constants(&self) -> Vec<String> {
        Vec::new()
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

    fn running(&self) -> Option<Running> {
        None
    }

    fn reload(&self, _: TreeSet) -> Reload {
        Reload::Refused
    }
}
