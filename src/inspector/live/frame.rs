//! What the host copies for the page. The server's threads turn it into text.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize, Serializer};

use super::command::Agent;
use super::trail::Tick;
use crate::Handle;
use crate::blackboard::Variable;
use crate::math::{Aabb, Vec3};
use crate::navigation::Level;
use crate::world::{Kind, World};

/// The most agents in a node's list, and on the map.
pub(super) const MOST_LISTED: usize = 200;
const MOST_MAPPED: usize = 20_000;
/// A level with more pieces of wall shows an even sample of them.
const MOST_WALLS: usize = 200_000;

#[derive(Deserialize)]
pub(super) struct Interest {
    pub kind: usize,
    pub agent: Option<Agent>,
    pub listed: Option<usize>,
    #[serde(default)]
    pub map: bool,
    /// Signed, so that a page can ask for step 0 too.
    #[serde(default)]
    pub since: i64,
    /// The content of the level that the page has.
    #[serde(default)]
    pub level: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Frame {
    pub kind: usize,
    pub revision: u64,
    pub step: u64,
    pub paused: bool,
    pub population: usize,
    pub nodes: NodeCounts,
    pub breakpoints: Vec<Stop>,
    pub stopped_at: Option<Stop>,
    /// Those of every kind.
    pub hits: Vec<Hit>,
    /// How many agents of any kind the page has paused.
    pub held: usize,
    pub listed: Option<Listed>,
    pub map: Option<CrowdMap>,
    pub has_level: bool,
    /// It is sent only if the page has another.
    pub level: Option<LevelMap>,
    pub journey: Option<Journey>,
    pub watched: Option<Watched>,
    pub departed: Option<Watched>,
    pub notice: Option<String>,
}

#[derive(Serialize)]
pub(super) struct NodeCounts {
    pub inside: Vec<u64>,
    pub successes: Vec<u64>,
    pub failures: Vec<u64>,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Stop {
    pub node: usize,
    pub agent: Option<Agent>,
}

/// The agents that have met a breakpoint at one node.
#[derive(Clone, Serialize)]
pub(super) struct Hit {
    pub kind: usize,
    pub revision: u64,
    pub node: usize,
    pub count: usize,
    pub agents: Vec<Agent>,
}

#[derive(Serialize)]
pub(super) struct Listed {
    node: usize,
    count: u64,
    agents: Vec<Agent>,
}

impl Listed {
    pub fn new<N>(kind: &Kind<N>, node: usize, counts: &NodeCounts) -> Option<Self> {
        let count = *counts.inside.get(node)?;
        let agents = kind.agents().running_in(node).take(MOST_LISTED).map(Agent).collect();
        Some(Self { node, count, agents })
    }
}

#[derive(Serialize)]
pub(super) struct CrowdMap {
    handles: Column<8>,
    places: Column<4>,
    actions: Column<2>,
}

/// Little-endian numbers of some width.
struct Column<const BYTES: usize>(Vec<[u8; BYTES]>);

impl<const BYTES: usize> Serialize for Column<BYTES> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&STANDARD.encode(self.0.as_flattened()))
    }
}

impl CrowdMap {
    pub fn new<N>(kind: &Kind<N>) -> Self {
        let (rows, roots) = (kind.rows(), kind.crowd().roots());
        let leaves = kind.agents().running_leaves();
        let count = rows.row_count().min(MOST_MAPPED);
        let (mut handles, mut places, mut actions) =
            (Vec::with_capacity(count), Vec::with_capacity(2 * count), Vec::with_capacity(count));
        // The sample is of rows, so that it stays the same while agents come and go.
        let stride = rows.row_count() as f64 / count as f64;
        for agent in (0..count).filter_map(|index| rows.handle((index as f64 * stride) as usize)) {
            let place = roots[agent.row()].translation();
            handles.push(agent.to_bits().to_le_bytes());
            places.extend([place.x, place.z].map(f32::to_le_bytes));
            actions.push(leaves.get(agent.row()).unwrap_or(&u16::MAX).to_le_bytes());
        }
        Self { handles: Column(handles), places: Column(places), actions: Column(actions) }
    }
}

#[derive(Serialize)]
pub(super) struct LevelMap {
    content: String,
    bounds: [f32; 4],
    walls: Column<4>,
    links: Column<4>,
}

impl LevelMap {
    /// It is `None` if the page has it already.
    pub fn new(level: &Level, known: Option<&str>) -> Option<Self> {
        fn segments(ends: impl Iterator<Item = [Vec3; 2]>) -> Column<4> {
            Column(ends.flat_map(|[a, b]| [a.x, a.z, b.x, b.z].map(f32::to_le_bytes)).collect())
        }
        let content = Some(level.content_hash().to_string()).filter(|own| Some(&**own) != known)?;
        let (Aabb { min, max }, walls) = (level.bounds(), level.walls());
        let stride = walls.len().div_ceil(MOST_WALLS).max(1);
        Some(Self {
            content,
            bounds: [min.x, min.z, max.x, max.z],
            walls: segments(walls.into_iter().step_by(stride)),
            links: segments(level.links().map(|(_, link)| link.ends())),
        })
    }
}

/// How the watched agent is getting on with its order. Places are X and Z.
#[derive(Serialize)]
pub(super) struct Journey {
    status: &'static str,
    goal: Option<[f32; 2]>,
    route: Vec<[f32; 2]>,
}

impl Journey {
    pub fn new<N, X>(world: &World<N, X>, agent: Handle) -> Option<Self> {
        let (mover, flat) = (world.mover(agent).ok()?, |point: Vec3| [point.x, point.z]);
        // On open ground the way is straight.
        let straight = mover.goal().filter(|_| world.level().is_none());
        let route = [world.position(agent).ok()?]
            .into_iter()
            .chain(world.route(agent).ok()?)
            .chain(straight);
        Some(Self {
            status: mover.status().name(),
            goal: mover.goal().map(flat),
            route: route.map(flat).collect(),
        })
    }
}

#[derive(Serialize)]
pub(super) struct Watched {
    pub agent: Agent,
    pub label: String,
    pub paused: bool,
    #[serde(serialize_with = "shared")]
    pub variables: Arc<[ShownVariable]>,
    #[serde(serialize_with = "each_shared")]
    pub ticks: Vec<Arc<Tick>>,
}

#[derive(Serialize)]
pub(super) struct ShownVariable {
    #[serde(skip)]
    pub variable: Variable,
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub scope: &'static str,
    pub editable: bool,
}

fn shared<S: Serializer>(variables: &[ShownVariable], to: S) -> Result<S::Ok, S::Error> {
    variables.serialize(to)
}

fn each_shared<S: Serializer>(ticks: &[Arc<Tick>], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(ticks.iter().map(Arc::as_ref))
}
