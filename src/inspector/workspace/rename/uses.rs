//! The attributes that name a variable, and what they say once it is renamed.

use super::{Change, Refusal, Renaming, attribute, change};
use crate::behavior::describe::CONDITION_ATTRIBUTES;
use crate::behavior::{NodeRef, parse_bool, pointer};
use crate::expr::syntax::tokens;
use crate::formats::quoted;
use crate::inspector::workspace::models::{Form, Port};

/// The spellings that mean the variable in some tree.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// `name` and `@name`.
    Plain,
    /// `@name` alone.
    Rooted,
    /// `name` alone, which in a subtree is its own.
    Own,
}

/// What an attribute's text is, unless it is a `{variable}`.
enum Unbraced {
    Constant,
    Script,
    Name,
}

pub fn is_port(attribute: &str) -> bool {
    !attribute.starts_with('_') && !matches!(attribute, "ID" | "name")
}

impl<'a> Renaming<'a> {
    pub(super) fn in_tree(self, root: NodeRef<'_>, reach: Reach) -> Result<Vec<Change>, Refusal> {
        let mut changes = Vec::new();
        for node in root.descendants() {
            let Some((place, element)) = self.element_of(node) else { continue };
            let is_call = node.id() == "SubTree";
            for (name, written) in &element.attributes {
                // What a file of version 3 writes may differ from what it means.
                let meant = node.attribute(name).or((!is_call).then_some(written));
                let Some(meant) = meant else { continue };
                let value = self.rewrite(node, name, written, meant, reach)?;
                changes.extend(value.map(|value| change(place, name, value)));
            }
            let left_out = self.implied(node).filter(|(port, _)| {
                attribute(element, port).is_none() && node.attribute(port).is_none()
            });
            for (port, name) in left_out {
                changes.extend(
                    self.renamed(name, reach).map(|to| change(place, port, format!("{{{to}}}"))),
                );
            }
            let mut next = place.1 + 1;
            for child in element.children.iter().filter(|_| is_call) {
                let key = attribute(child, "external").filter(|_| child.name == "remap");
                let to = key.and_then(|key| self.renamed(key.trim(), reach));
                changes.extend(to.map(|to| change((place.0, next), "external", to)));
                next += child.descendants().count();
            }
        }
        Ok(changes)
    }

    /// The new spelling of a name, if it means the variable.
    fn renamed(self, name: &str, reach: Reach) -> Option<String> {
        match name.strip_prefix('@') {
            Some(rooted) => {
                (reach != Reach::Own && rooted == self.from).then(|| format!("@{}", self.to))
            }
            None => (reach != Reach::Rooted && name == self.from).then(|| self.to.to_owned()),
        }
    }

    fn rewrite(
        self,
        node: NodeRef<'_>,
        port: &str,
        written: &str,
        meant: &str,
        reach: Reach,
    ) -> Result<Option<String>, Refusal> {
        let Some(unbraced) = self.unbraced(node, port) else { return Ok(None) };
        let name = match (pointer(meant, port), unbraced) {
            (Some(name), _) => name,
            (None, Unbraced::Name) => meant.trim(),
            (None, Unbraced::Script) => return self.in_script(written, reach),
            (None, Unbraced::Constant) => return Ok(None),
        };
        Ok(self.respelt(written, name, reach))
    }

    /// An attribute's text that stands for `name`, once that is renamed.
    pub(super) fn respelt(self, written: &str, name: &str, reach: Reach) -> Option<String> {
        self.renamed(name, reach).map(|to| match written.split_once(name) {
            Some((before, after)) => [before, &to, after].concat(),
            // It is `{=}`.
            None => format!("{{{to}}}"),
        })
    }

    /// `None` if it is only ever text.
    fn unbraced(self, node: NodeRef<'_>, name: &str) -> Option<Unbraced> {
        if CONDITION_ATTRIBUTES.contains(&name) || matches!(name, "_score" | "_weight") {
            return Some(Unbraced::Script);
        }
        let model = self.models.get(node.id());
        let Some(port) = model.and_then(|model| model.ports.iter().find(|port| port.name == name))
        else {
            return is_port(name).then_some(Unbraced::Constant);
        };
        match port.form {
            Form::Expression => Some(Unbraced::Script),
            Form::Name => Some(Unbraced::Name),
            Form::Value if port.fixed => None,
            Form::Value if port.is_output() => Some(Unbraced::Name),
            // A host does not say which of its ports take expressions, but a name is no number.
            Form::Value if port.is_numeric() => Some(Unbraced::Script),
            Form::Value => Some(Unbraced::Constant),
        }
    }

    /// The ports that have a variable even if they are left out, each with its name.
    pub(super) fn implied(self, node: NodeRef<'_>) -> impl Iterator<Item = (&'a str, &'a str)> {
        let of_host = self.models.get(node.id()).filter(|model| !model.origin.is_ours());
        let by_name = of_host
            .into_iter()
            .flat_map(|model| &model.ports)
            .map(|Port { name, .. }| (&**name, &**name));
        let shares_all = node.attribute("_autoremap").and_then(parse_bool) == Some(true);
        let callee = node.attribute("ID").filter(|_| node.id() == "SubTree" && !shares_all);
        let of_callee = callee.and_then(|id| self.subtrees.get(id));
        let by_default = of_callee
            .into_iter()
            .flat_map(|model| &model.ports)
            .filter_map(|port| Some((&*port.name, pointer(port.default.as_ref()?, &port.name)?)));
        by_name.chain(by_default).filter(|(port, _)| is_port(port))
    }

    fn in_script(self, script: &str, reach: Reach) -> Result<Option<String>, Refusal> {
        let (mut out, mut copied, mut lexed) = (String::new(), 0, 0);
        let (mut tokens, mut previous) = (tokens(script).peekable(), "");
        while let Some(token) = tokens.next() {
            let start = token.as_ptr().addr() - script.as_ptr().addr();
            lexed = start + token.len();
            let is_field_or_function = previous == "." || tokens.peek() == Some(&"(");
            if let Some(to) = self.renamed(token, reach).filter(|_| !is_field_or_function) {
                out.extend([&script[copied..start], &to]);
                copied = lexed;
            }
            previous = token;
        }
        let mut unread =
            script[lexed..].split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '@'));
        if unread.any(|word| self.renamed(word, reach).is_some()) {
            let (script, name) = (quoted(script), quoted(self.from));
            return Err(Refusal::bad_request(format_args!(
                "{script} may use {name}, but has an error; mend that first"
            )));
        }
        Ok((copied > 0).then(|| out + &script[copied..]))
    }
}
