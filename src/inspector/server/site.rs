//! Who may ask, and what each address answers.

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use constant_time_eq::constant_time_eq;
use serde::Deserialize;

use super::http::{Head, Response};
use super::{Calls, Refusal, assets, browser, from_json, to_json};
use crate::inspector::workspace::{Draft, Workspace, check_expression};

pub struct Site {
    port: u16,
    /// 128 random bits, in hexadecimal.
    token: String,
    workspaces: Vec<(String, Workspace)>,
    other: Option<Calls>,
    /// The word of the link that the browser was started with, and when. It works once, and only
    /// until the page is first asked for.
    launch: Mutex<Option<(String, Instant)>>,
}

/// How long the browser has to follow its link.
const LAUNCH_PATIENCE: Duration = Duration::from_secs(120);

/// What a request has been admitted to.
pub enum Admission {
    /// The path after the token.
    Path(String),
    /// Learning the token.
    Launch,
}

/// The bodies of `open`, `versions` and `expression`.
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

    /// The user has the printed address if this fails.
    pub fn open_in_browser(&self) {
        let Ok(word) = random_word() else { return };
        let link = format!("http://127.0.0.1:{}/once/{word}", self.port);
        *self.launch() = Some((word, Instant::now()));
        if browser::open(&link).is_err() {
            *self.launch() = None;
        }
    }

    fn launch(&self) -> MutexGuard<'_, Option<(String, Instant)>> {
        self.launch.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Has a running world take up the files that have changed on disk.
    pub fn follow_disk(&self) {
        self.workspaces.iter().for_each(|(_, workspace)| _ = workspace.follow_disk());
    }

    /// Admits a request that is from the page or from its user.
    pub fn admit(&self, head: &Head) -> Result<Admission, Refusal> {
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
                Ok(Admission::Path(rest.to_owned()))
            }
            Some(("once", given)) => {
                let fits = |(word, at): &mut (String, Instant)| {
                    constant_time_eq(given.as_bytes(), word.as_bytes())
                        && at.elapsed() < LAUNCH_PATIENCE
                        && head.method == "GET"
                };
                let spent = "this link works only once; use the address that phalanx printed";
                self.launch()
                    .take_if(fits)
                    .map(|_| Admission::Launch)
                    .ok_or(Refusal::new(403, spent))
            }
            _ => Err(Refusal::new(
                403,
                "use the whole address that phalanx printed, with its last `/`",
            )),
        }
    }

    pub fn answer(&self, method: &str, to: &Admission, body: &[u8]) -> Result<Response, Refusal> {
        let Admission::Path(path) = to else { return Ok(Response::redirect(self.url())) };
        match (method, path.strip_prefix("api/")) {
            ("POST", Some(call)) => self.call(call, body).map(Response::json),
            ("GET" | "HEAD", None) => {
                *self.launch() = None;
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
                to_json(&workspace.opened(kinds, self.other.is_some()))
            }
            ("versions", _) => {
                to_json(&self.workspace(from_json::<Question>(body)?.kind)?.follow_disk())
            }
            ("uses", _) => draft().and_then(|(workspace, draft)| to_json(&workspace.uses(draft)?)),
            ("align", _) => {
                draft().and_then(|(workspace, draft)| to_json(&workspace.align(draft)?))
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
