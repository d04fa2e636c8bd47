//! The calls `tree`, `live` and `command`, on the server's threads.

use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::command::Command;
use super::frame::{Frame, Interest};
use super::host::{Posted, Shape};
use crate::behavior::{Tree, TreeSet};
use crate::inspector::server::{Refusal, from_json, to_json};

/// How long `live` waits for the host's next sync, before it gives no frame.
const LONGEST_WAIT: Duration = Duration::from_secs(4);

/// The kind that it names is one that is shown.
pub(super) enum Request {
    Look(Interest, SyncSender<Frame>),
    Command(Command),
    Reload(usize, TreeSet),
}

pub(super) struct Calls<N> {
    pub kinds: Vec<Arc<Posted<N>>>,
    pub requests: SyncSender<Request>,
}

#[derive(Deserialize)]
struct Which {
    kind: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct LiveTree<'a> {
    revision: u64,
    nodes: Vec<LiveNode<'a>>,
    joint_parents: Vec<Option<usize>>,
}

#[derive(Serialize)]
struct LiveNode<'a> {
    id: u64,
    #[serde(rename = "type")]
    kind: &'a str,
    name: &'a str,
    parent: Option<usize>,
    tree: &'a str,
    position: usize,
    call: Option<usize>,
}

impl<N> Calls<N> {
    pub fn answer(&self, name: &str, body: &[u8]) -> Result<Vec<u8>, Refusal> {
        match name {
            "tree" => {
                let Shape { revision, tree, ids, skeleton, .. } =
                    &*self.kind(from_json::<Which>(body)?.kind)?.get();
                let joints = 0..skeleton.joint_count();
                let joint_parents = joints.map(|joint| skeleton.parent(joint)).collect();
                to_json(&LiveTree {
                    revision: *revision,
                    nodes: nodes_of(tree, ids),
                    joint_parents,
                })
            }
            "live" => {
                let (interest, (reply, frame)) = (from_json::<Interest>(body)?, sync_channel(1));
                self.kind(interest.kind)?;
                let asked = self.requests.try_send(Request::Look(interest, reply));
                to_json(&asked.ok().and_then(|()| frame.recv_timeout(LONGEST_WAIT).ok()))
            }
            "command" => {
                let command = from_json::<Command>(body)?;
                self.kind(command.kind)?;
                let sent = self.requests.try_send(Request::Command(command));
                sent.map_err(|_| Refusal::new(429, "the host is not taking commands"))?;
                Ok(b"{}".to_vec())
            }
            _ => Err(Refusal::not_found("there is no such call")),
        }
    }

    fn kind(&self, kind: usize) -> Result<&Arc<Posted<N>>, Refusal> {
        self.kinds.get(kind).ok_or_else(|| Refusal::bad_request(format!("there is no kind {kind}")))
    }
}

fn nodes_of<'a, N>(tree: &'a Tree<N>, node_ids: &[u64]) -> Vec<LiveNode<'a>> {
    let mut ids = tree.tree_ids().iter().map(String::as_str);
    // The id of the main tree, and then that of each node's callee, with its nodes so far.
    let mut called = vec![(ids.next().unwrap_or_default(), 0)];
    let mut nodes: Vec<LiveNode<'_>> = Vec::new();
    for (node, &id) in tree.nodes().iter().zip(node_ids) {
        let parent = node.parent.and_then(|parent| tree.index_of(parent));
        let call = parent.and_then(|parent| match nodes[parent].kind {
            "SubTree" => Some(parent),
            _ => nodes[parent].call,
        });
        let (within, count) = &mut called[call.map_or(0, |call| call + 1)];
        let (kind, name) = (&*node.kind, &*node.name);
        nodes.push(LiveNode { id, kind, name, parent, tree: within, position: *count, call });
        *count += 1;
        called.push(((kind == "SubTree").then(|| ids.next()).flatten().unwrap_or_default(), 0));
    }
    nodes
}
