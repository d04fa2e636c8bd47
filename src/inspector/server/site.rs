//! Who may ask, and what each address answers.

use std::io;
use std::sync::{Mutex, PoisonError};

use constant_time_eq::constant_time_eq;
use serde::Deserialize;

use super::browser::Launch;
use super::http::{Head, Response};
use super::{Calls, Refusal, assets, from_json, to_json};
use crate::inspector::workspace::{Draft, Workspace, check_expression};

pub struct Site {
    port: u16,
    /// 128 random bits, in hexadecimal.
    token: String,
    workspaces: Vec<(String, Workspace)>,
    other: Option<Calls>,
    /// Until the page is first asked for.
    launch: Mutex<Option<Launch>>,
}

/// The bodies of `open` and `expression`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    kind: usize,
    code: String,
}

impl Site {
    pub fn new(
        port: u16,
        workspaces: Vec<(String, Workspace)>,
        other: Option<Calls>,
    ) -> io::Result<Self> {
        Ok(Self { port, token: random_word()?, workspaces, other, launch: Mutex::new(None) })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    pub fn open_in_browser(&self) {
        self.set_launch(random_word().and_then(|name| Launch::start(&name, &self.url())).ok());
    }

    fn set_launch(&self, launch: Option<Launch>) {
        *self.launch.lock().unwrap_or_else(PoisonError::into_inner) = launch;
    }

    /// The path after the token, if the request is from the page or from its user.
    pub fn admit(&self, head: &Head) -> Result<String, Refusal> {
        let is_own = |host: &&str| {
            let (name, port) = host.split_once(':').unwrap_or((host, "80"));
            matches!(name, "127.0.0.1" | "localhost") && port == self.port.to_string()
        };
        let Some(host) = head.host.as_deref().filter(is_own) else {
            return Err(Refusal::new(403, "the request is for another host"));
        };
        if head.origin.as_ref().is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
            return Err(Refusal::new(403, "the request is from another site"));
        }
        let path = head.target.split('?').next().and_then(|path| path.strip_prefix('/'));
        match path.and_then(|path| path.split_once('/')) {
            Some((token, rest)) if constant_time_eq(token.as_bytes(), self.token.as_bytes()) => {
                Ok(rest.to_owned())
            }
            _ => Err(Refusal::new(
                403,
                "use the whole address that phalanx printed, with its last `/`",
            )),
        }
    }

    pub fn answer(&self, method: &str, path: &str, body: &[u8]) -> Result<Response, Refusal> {
        match (method, path.strip_prefix("api/")) {
            ("POST", Some(call)) => self.call(call, body).map(Response::json),
            ("GET" | "HEAD", None) => {
                self.set_launch(None);
                assets::find(path).ok_or_else(|| Refusal::not_found("the page has no such file"))
            }
            _ => Err(Refusal::new(405, "files take GET, and calls take POST")),
        }
    }

    fn call(&self, name: &str, body: &[u8]) -> Result<Vec<u8>, Refusal> {
        let draft = || {
            let draft: Draft = from_json(body)?;
            Ok::<_, Refusal>((self.workspace(draft.kind)?, draft))
        };
        match (name, &self.other) {
            ("open", _) => {
                let workspace = self.workspace(from_json::<Question>(body)?.kind)?;
                let kinds = self.workspaces.iter().map(|(name, _)| name.clone()).collect();
                to_json(&workspace.opened(kinds, self.other.is_some())?)
            }
            ("expression", _) => to_json(&check_expression(&from_json::<Question>(body)?.code)),
            ("check", _) => {
                draft().and_then(|(workspace, draft)| to_json(&workspace.check(draft)?))
            }
            ("rename", _) => {
                draft().and_then(|(workspace, draft)| to_json(&workspace.rename(draft)?))
            }
            ("save", _) => draft().and_then(|(workspace, draft)| to_json(&workspace.save(draft)?)),
            ("text", _) => draft().and_then(|(workspace, draft)| to_json(&workspace.text(draft)?)),
            (_, Some(other)) => other(name, body),
            (_, None) => Err(Refusal::not_found("there is no such call")),
        }
    }

    fn workspace(&self, kind: usize) -> Result<&Workspace, Refusal> {
        let found = self.workspaces.get(kind).map(|(_, workspace)| workspace);
        found.ok_or_else(|| Refusal::not_found(format_args!("there is no kind {kind}")))
    }
}

fn random_word() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| io::Error::other(cause.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
