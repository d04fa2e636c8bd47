//! Version 3 of the format: telling it from version 4, and saying the same in that one's terms.
//!
//! Its old names mean nothing else in version 4, so they are translated in any file. The version
//! decides what `${key}`, a subtree's `port="key"` and a few such spellings mean, and how a few
//! nodes run.

use super::Findings;
use crate::behavior::describe::COMMON_ATTRIBUTES;
use crate::formats::Element;
use crate::formats::error::quoted;

/// With the value 3, it makes one node of a later file run as in version 3.
pub const NODE_VERSION: &str = "_version";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Three,
    Four,
}

impl Version {
    /// What the file declares; or else what its nodes give away; or else that of the file that
    /// includes it; or else 3.
    pub fn of(root: Element, includer: Option<Self>, findings: &mut Findings) -> Self {
        if let Some(format) = root.attribute("BTCPP_format") {
            return match format.trim().split('.').next() {
                Some("3") => Self::Three,
                Some("4") => Self::Four,
                _ => {
                    let format = quoted(&format);
                    findings.warning(root, format!("`BTCPP_format` is {format}, and read as 4"));
                    Self::Four
                }
            };
        }
        let trees = || root.children().filter(|child| child.name() == "BehaviorTree");
        let nodes = || trees().flat_map(Element::descendants);
        let version = if nodes().any(is_only_in_3) {
            Self::Three
        } else if nodes().any(is_only_in_4) || root.children().any(|c| c.name() == "Blackboard") {
            Self::Four
        } else {
            includer.unwrap_or(Self::Three)
        };
        let doubtful = nodes().filter(|node| node.name() == "SubTree").find_map(|node| {
            let mut ports = node.attributes().filter(|(name, _)| is_port(name));
            Some((node, quoted(&ports.find(|(_, value)| is_bare_key(value))?.1)))
        });
        if let Some((node, value)) = doubtful {
            let (number, meaning, other) = match version {
                Self::Three => (3, "names a variable", 4),
                Self::Four => (4, "is a constant", 3),
            };
            let message = format!(
                "the file is read as version {number}, in which {value} {meaning}; if it is \
                 version {other}, give `root` BTCPP_format=\"{other}\""
            );
            findings.warning(node, message);
        }
        version
    }
}

/// The attributes by which a subtree shares its caller's variables. They are no ports.
pub fn is_sharing_switch(name: &str) -> bool {
    matches!(name, "__shared_blackboard" | "__autoremap" | "_autoremap")
}

fn is_only_in_3(node: Element) -> bool {
    matches!(node.name(), "SubTreePlus" | "remap" | "RetryUntilSuccesful" | "FallbackStar")
        || node.attributes().any(|(name, value)| {
            matches!(name, "__shared_blackboard" | "__autoremap")
                || node.name() == "Parallel" && name.ends_with("threshold")
                || value.strip_prefix('$').and_then(in_braces).is_some()
        })
}

/// Names such as `Sleep` and `RunOnce` prove nothing: users of version 3 wrote their own.
fn is_only_in_4(node: Element) -> bool {
    matches!(
        node.name(),
        "SequenceWithMemory" | "ScriptCondition" | "AsyncSequence" | "AsyncFallback"
    ) || node.attributes().any(|(name, value)| match (node.name(), name) {
        ("Script", "code") | ("Precondition", "if") | (_, "_autoremap") => true,
        ("Parallel", "success_count" | "failure_count") => true,
        ("SubTree", _) if in_braces(&value).is_some() => true,
        _ => name.starts_with('_') && name != "_description" && COMMON_ATTRIBUTES.contains(&name),
    })
}

fn is_port(attribute: &str) -> bool {
    !attribute.starts_with('_') && !matches!(attribute, "ID" | "name")
}

fn in_braces(value: &str) -> Option<&str> {
    value.strip_prefix('{')?.strip_suffix('}').filter(|key| !key.is_empty())
}

/// Whether a subtree's attribute could be meant as a variable, as `3.5` or `1;2;3` could not.
fn is_bare_key(value: &str) -> bool {
    value.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && value.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '/' | ':'))
        && !["true", "false"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

fn is_true(value: &str) -> bool {
    value.trim() == "1" || value.trim().eq_ignore_ascii_case("true")
}

/// A node's type and attributes, on their way to version 4. No two attributes have one name.
pub struct Draft {
    pub id: String,
    pub attributes: Vec<(String, String)>,
}

impl Draft {
    /// `replaced` says that the files declare a node of their own under this name.
    pub fn translate(&mut self, version: Version, replaced: bool) {
        let is_subtree = matches!(&*self.id, "SubTree" | "SubTreePlus");
        for (name, value) in self.attributes.iter_mut().filter(|(name, _)| is_port(name)) {
            if value == "=" && !is_subtree {
                *value = format!("{{{name}}}");
            } else if version == Version::Three
                && value.strip_prefix('$').and_then(in_braces).is_some()
            {
                value.remove(0);
            }
        }
        match &*self.id {
            "SubTree" => self.subtree(version),
            "SubTreePlus" => self.subtree(Version::Four),
            "Parallel" => self.parallel(),
            "SetBlackboard" | "UnsetBlackboard" if version == Version::Three => {
                let is_key = |name: &str| matches!(name, "output_key" | "key");
                if let Some((_, key)) = self.attributes.iter_mut().find(|it| is_key(&it.0)) {
                    *key = in_braces(key).unwrap_or(key).to_owned();
                }
            }
            _ if replaced => {}
            "ParallelNode" => self.parallel(),
            "RetryUntilSuccesful" => self.id = "RetryUntilSuccessful".into(),
            "FallbackStar" => self.id = "Fallback".into(),
            "SequenceStar" => {
                let resets = self.take("reset_on_failure").is_some_and(|reset| is_true(&reset));
                self.id = if resets { "Sequence" } else { "SequenceStar" }.into();
            }
            _ => {}
        }
    }

    /// Whether it is of version 3, and runs otherwise there. Takes [`NODE_VERSION`] away.
    pub fn runs_as_version_3(&mut self, version: Version) -> bool {
        let differs = matches!(
            self.id.trim_end_matches(['2', '3', '4', '5', '6']),
            "Repeat"
                | "RetryUntilSuccessful"
                | "SequenceStar"
                | "Parallel"
                | "Switch"
                | "BlackboardCheckString"
        );
        differs && self.take(NODE_VERSION).map_or(version == Version::Three, |it| it.trim() == "3")
    }

    fn subtree(&mut self, version: Version) {
        self.id = "SubTree".into();
        self.rename("__autoremap", "_autoremap");
        let shared = self.take("__shared_blackboard").is_some_and(|shared| is_true(&shared));
        if shared {
            self.take("_autoremap");
            self.attributes.push(("_autoremap".into(), "true".into()));
        }
        if version == Version::Three {
            // With one blackboard for both there is nothing to remap.
            self.attributes
                .retain(|(name, value)| !(is_port(name) && (shared || value.is_empty())));
            for (name, value) in &mut self.attributes {
                if is_port(name) && is_bare_key(value) {
                    *value = format!("{{{value}}}");
                }
            }
        }
    }

    fn parallel(&mut self) {
        self.id = "Parallel".into();
        self.rename("success_threshold", "success_count");
        self.rename("failure_threshold", "failure_count");
        // With a single threshold, it failed only once that was out of reach.
        if self.rename("threshold", "success_count") && self.position("failure_count").is_none() {
            self.attributes.push(("failure_count".into(), "-1".into()));
        }
    }

    fn position(&self, attribute: &str) -> Option<usize> {
        self.attributes.iter().position(|(name, _)| name == attribute)
    }

    pub fn take(&mut self, attribute: &str) -> Option<String> {
        self.position(attribute).map(|index| self.attributes.remove(index).1)
    }

    /// If both are there, the old one stays, to be reported as unknown.
    fn rename(&mut self, old: &str, new: &str) -> bool {
        let index = self.position(old).filter(|_| self.position(new).is_none());
        index.map(|index| self.attributes[index].0 = new.to_owned()).is_some()
    }
}
