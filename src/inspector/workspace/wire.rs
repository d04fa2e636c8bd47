//! The editing calls' bodies, which `web/protocol.js` describes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::models::Model;
use crate::behavior::{Severity, VariableDef};
use crate::blackboard::Scope;
use crate::formats::{Document, Outline};

#[derive(Deserialize, Serialize)]
pub(crate) struct Element {
    pub key: Option<usize>,
    /// The base that its key refers to, if that is not its file's.
    #[serde(skip_serializing)]
    pub from: Option<String>,
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Self>,
    #[serde(skip_deserializing, skip_serializing_if = "String::is_empty")]
    pub comment: String,
    #[serde(skip_deserializing)]
    pub source: [String; 6],
}

impl Element {
    pub fn root_of(document: &Document) -> Self {
        // What the page writes from these is UTF-8, so any other encoding has to be declared anew.
        let plain = Document::from_bytes("", document.to_string());
        let mut sources = plain.as_ref().unwrap_or(document).fragments();
        Self::new(document.outline(), &mut document.comments(), &mut sources)
    }

    fn new(outline: Outline, comments: &mut [String], sources: &mut [[String; 6]]) -> Self {
        let Outline { key, name: tag, attributes, children, .. } = outline;
        let comment = key.map(|key| std::mem::take(&mut comments[key])).unwrap_or_default();
        let source = key.and_then(|key| sources.get_mut(key)).map(std::mem::take);
        let children = children.into_iter().map(|it| Self::new(it, comments, sources)).collect();
        let source = source.unwrap_or_default();
        Self { key, from: None, tag, attributes, children, comment, source }
    }
}

/// A file as the server has it.
#[derive(Serialize)]
pub struct TreeFile {
    pub id: usize,
    pub name: String,
    pub version: String,
    pub format: Option<u8>,
    /// In Base64.
    pub bytes: String,
    pub root: Element,
}

/// A file as the page has it.
#[derive(Deserialize)]
pub struct DraftFile {
    pub id: usize,
    pub version: String,
    pub base: Option<String>,
    pub format: Option<u8>,
    #[serde(default)]
    pub pristine: bool,
    pub root: Element,
}

#[derive(Deserialize)]
pub struct Draft {
    #[serde(default)]
    pub kind: usize,
    pub files: Vec<DraftFile>,
    /// For `save` and `text`: bytes in Base64, by their versions.
    #[serde(default)]
    pub bases: BTreeMap<String, String>,
    /// For `save`.
    #[serde(default)]
    pub overwrite: bool,
    /// For `text`.
    #[serde(default)]
    pub file: usize,
    /// For `rename` and `uses`.
    #[serde(default)]
    pub from: String,
    #[serde(default)]
    pub to: String,
    /// For `rename`, the subtree whose own variable it is.
    pub tree: Option<String>,
}

/// A file's id, and an element's place in it.
pub type Place = (usize, usize);

#[derive(Serialize)]
pub struct Versions {
    pub versions: Vec<String>,
    pub error: Option<String>,
}

#[derive(Serialize)]
pub struct Uses {
    pub uses: Vec<Place>,
}

#[derive(Serialize)]
pub struct Aligned {
    pub revision: u64,
    pub same: bool,
    pub elements: Vec<Option<Place>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    pub live: bool,
    pub identity: String,
    pub kinds: Vec<String>,
    pub on_disk: bool,
    pub files: Vec<TreeFile>,
    pub models: Vec<Model>,
    pub host_variables: Vec<Variable>,
    pub constants: Vec<String>,
    pub types: Vec<&'static str>,
    pub conditions: &'static [&'static str],
    pub aborts: &'static [&'static str],
}

#[derive(Serialize)]
pub struct Variable {
    name: String,
    r#type: &'static str,
    scope: &'static str,
}

impl From<VariableDef> for Variable {
    fn from(VariableDef { name, ty, scope, .. }: VariableDef) -> Self {
        let scope = match scope {
            Scope::Agent => "agent",
            Scope::Team => "team",
            Scope::Global => "global",
        };
        Self { name, r#type: ty.name(), scope }
    }
}

#[derive(Serialize)]
pub struct Checked {
    pub problems: Vec<Problem>,
    pub bindings: Vec<(Place, String)>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Problem {
    pub file: usize,
    pub element: Option<usize>,
    #[serde(serialize_with = "severity")]
    pub severity: Severity,
    pub message: String,
}

fn severity<S: serde::Serializer>(severity: &Severity, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(if *severity == Severity::Error { "error" } else { "warning" })
}

#[derive(Serialize)]
pub struct Parsed {
    pub error: Option<ExpressionError>,
}

#[derive(Serialize)]
pub struct ExpressionError {
    pub message: String,
    pub start: usize,
    pub end: usize,
}

#[derive(Serialize)]
pub struct Renamed {
    pub changes: Vec<Change>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Change {
    pub file: usize,
    pub element: usize,
    pub attribute: String,
    pub value: String,
}

#[derive(Serialize)]
pub struct Saved {
    pub files: Vec<TreeFile>,
    pub problems: Vec<Problem>,
    pub reloaded: bool,
    pub untouched: Vec<usize>,
}

#[derive(Serialize)]
pub struct Download {
    pub name: String,
    pub text: String,
}
