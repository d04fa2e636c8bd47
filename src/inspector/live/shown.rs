//! One kind that the page may look at, on the host's thread.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::command::{Action, Agent};
use super::frame::{
    CrowdMap, Frame, Hit, Interest, Listed, MOST_LISTED, NodeCounts, Stop, Watched,
};
use super::host::{Posted, Shape};
use super::trail::Trail;
use super::{Refusable, values};
use crate::Handle;
use crate::behavior::{Breakpoint, Registry, Reset, TreeSet, Who, alignment};
use crate::world::{Kind, KindId, World, WorldNode};

/// The most agents whose ticks are kept: those that were last watched, on any page.
const MOST_TRAILS: usize = 4;
const MOST_BREAKPOINTS: usize = 256;

pub(super) struct Shown<N> {
    pub id: KindId,
    shape: Arc<Shape<N>>,
    posted: Arc<Posted<N>>,
    is_posted: bool,
    next_registry: Option<Arc<Registry<N>>>,
    breakpoints: Vec<Breakpoint>,
    /// The agents that have stopped the world, by the node of their breakpoint.
    pub hits: BTreeMap<usize, Vec<Handle>>,
    /// For the next node that a reload brings.
    next_id: u64,
    /// The latest to be watched is last.
    trails: Vec<Trail>,
    /// The agents that the page has paused, and the host had not.
    held: Vec<Handle>,
    /// Those that are paused again once they have thought.
    stepping: Vec<Handle>,
}

impl<N> Shown<N> {
    pub fn new(id: KindId, kind: &Kind<N>, registry: Arc<Registry<N>>) -> Self {
        let next_id = kind.agents().tree().nodes().len() as u64;
        let shape = Arc::new(Shape::new(kind, registry, 0, (0..next_id).collect()));
        Self {
            id,
            posted: Posted::new(shape.clone()),
            is_posted: true,
            next_registry: None,
            shape,
            breakpoints: Vec::new(),
            hits: BTreeMap::new(),
            next_id,
            trails: Vec::new(),
            held: Vec::new(),
            stepping: Vec::new(),
        }
    }

    /// The next [`Shown::follow`] posts it.
    pub fn set_registry(&mut self, registry: Arc<Registry<N>>) {
        self.next_registry = Some(registry);
    }

    pub fn posted(&self) -> Arc<Posted<N>> {
        self.posted.clone()
    }

    /// Keeps up with a new tree or new variables, whether the page or the host brought them.
    pub fn follow<X>(&mut self, world: &World<N, X>) {
        if let Some(kind) = world
            .kind(self.id)
            .ok()
            .filter(|kind| self.next_registry.is_some() || !self.shape.fits(kind))
        {
            let old = self.shape.clone();
            let origins = alignment::origins(old.tree.sketch(), kind.agents().tree().sketch());
            let mut fresh = self.next_id..;
            let ids =
                origins.iter().filter_map(|it| it.map(|it| old.ids[it]).or_else(|| fresh.next()));
            let registry = self.next_registry.take().unwrap_or_else(|| old.registry.clone());
            let new = Shape::new(kind, registry, old.revision + 1, ids.collect());
            let heirs = BTreeMap::from_iter(origins.iter().zip(0..).map(|(&old, new)| (old, new)));
            self.breakpoints.retain_mut(|Breakpoint { node, .. }| {
                heirs.get(&Some(*node)).map(|&heir| *node = heir).is_some()
            });
            let names = BTreeMap::from_iter(old.variables.iter().map(|it| &it.name).zip(0..));
            let variables =
                Vec::from_iter(new.variables.iter().map(|it| names.get(&it.name).copied()));
            self.trails.iter_mut().for_each(|trail| trail.translate(&origins, &variables));
            (self.shape, self.next_id, self.is_posted) = (Arc::new(new), fresh.start, false);
            self.hits.clear();
        }
        self.is_posted = self.is_posted || self.posted.try_set(&self.shape);
    }

    /// Probes the next step.
    pub fn arm<X>(&mut self, world: &mut World<N, X>) {
        if let Ok(kind) = world.kind_mut(self.id) {
            self.breakpoints.retain(|it| it.agent.is_none_or(|agent| kind.rows().contains(agent)));
            kind.agents_mut().probe().breakpoints.clone_from(&self.breakpoints);
        }
    }

    /// What is of the whole world is left for the caller.
    pub fn look(&mut self, interest: &Interest, kind: &mut Kind<N>, step: u64) -> Frame {
        let inside = kind.agents().running_counts();
        let ends = kind.agents_mut().probe().ends.iter();
        let (successes, failures) =
            ends.map(|&[successes, failures]| (successes, failures)).unzip();
        let nodes = NodeCounts { inside, successes, failures };
        let stop = |&Breakpoint { node, agent }| Stop { node, agent: agent.map(Agent) };
        let firsts = self.hits.iter().map(|(&node, agents)| (node, agents[0]));
        let first = firsts.min_by_key(|(_, agent)| agent.row());
        let watched =
            interest.agent.and_then(|agent| self.watch(agent, kind, step, interest.since));
        let (watched, departed) = match watched {
            Some(gone) if !kind.rows().contains(gone.agent.0) => (None, Some(gone)),
            watched => (watched, None),
        };
        Frame {
            kind: interest.kind,
            revision: self.shape.revision,
            step,
            paused: false,
            population: kind.rows().alive_count(),
            breakpoints: self.breakpoints.iter().map(stop).collect(),
            stopped_at: first.map(|(node, agent)| Stop { node, agent: Some(Agent(agent)) }),
            hits: Vec::new(),
            held: 0,
            listed: interest.listed.and_then(|node| Listed::new(kind, node, &nodes)),
            nodes,
            map: interest.map.then(|| CrowdMap::new(kind)),
            watched,
            departed,
            has_level: false,
            level: None,
            journey: None,
            notice: None,
        }
    }

    /// `kind` is its index among those that are shown.
    pub fn listed_hits(&self, kind: usize) -> impl Iterator<Item = Hit> {
        self.hits.iter().map(move |(&node, agents)| Hit {
            kind,
            revision: self.shape.revision,
            node,
            count: agents.len(),
            agents: agents.iter().take(MOST_LISTED).copied().map(Agent).collect(),
        })
    }

    /// How many living agents the page has paused.
    pub fn held_count<X>(&self, world: &World<N, X>) -> usize {
        let is_alive = |agent| world.kind(self.id).is_ok_and(|kind| kind.rows().contains(agent));
        self.held.iter().filter(|&&agent| is_alive(agent)).count()
    }

    fn watch(
        &mut self,
        agent: Agent,
        kind: &mut Kind<N>,
        step: u64,
        since: i64,
    ) -> Option<Watched> {
        let is_alive = kind.agents().rows().contains(agent.0);
        let mut trail = match self.trails.iter().position(|trail| trail.agent == agent.0) {
            Some(known) => self.trails.remove(known),
            None => is_alive.then(|| Trail::new(agent.0))?,
        };
        let edits = is_alive.then(|| trail.edits(kind, &self.shape.variables, step)).flatten();
        let mut ticks = trail.since(since);
        ticks.extend(edits);
        if self.trails.len() == MOST_TRAILS {
            self.trails.remove(0);
        }
        self.trails.push(trail);
        Some(Watched {
            agent,
            label: format!("{:?}", agent.0),
            paused: kind.agents().is_paused(agent.0).unwrap_or(false)
                || self.stepping.contains(&agent.0),
            variables: self.shape.variables.clone(),
            ticks,
        })
    }

    /// Returns whether a breakpoint was met.
    pub fn after_step<X>(&mut self, world: &mut World<N, X>) -> bool
    where
        N: WorldNode<X>,
    {
        let step = world.step_count();
        let Ok(kind) = world.kind_mut(self.id) else { return false };
        self.trails.iter_mut().for_each(|trail| trail.record(kind, &self.shape.variables, step));
        let hits = std::mem::take(&mut kind.agents_mut().probe().hits);
        let is_hit = !hits.is_empty();
        if is_hit {
            self.hits = hits;
        }
        self.stepping.retain(|&agent| {
            let Ok((agents, columns, context)) = world.tree_mut(self.id) else { return false };
            let is_due =
                agents.rows().contains(agent) && agents.ticked(agent.row()).next().is_none();
            if !is_due {
                // It may be gone.
                let _ = agents.pause(agent, columns, context);
            }
            is_due
        });
        is_hit
    }

    /// Undoes all that watching has set up.
    pub fn let_go<X>(&mut self, world: &mut World<N, X>)
    where
        N: WorldNode<X>,
    {
        if let Ok(kind) = world.kind_mut(self.id) {
            kind.agents_mut().stop_probing();
        }
        self.release(world);
        (self.breakpoints, self.trails, self.stepping, self.hits) = Default::default();
    }

    /// Resumes the agents that the page has paused.
    pub fn release<X>(&mut self, world: &mut World<N, X>)
    where
        N: WorldNode<X>,
    {
        if let Ok((agents, columns, context)) = world.tree_mut(self.id) {
            self.held.retain(|&agent| agents.rows().contains(agent));
            // Only a population that the host has broken refuses, and its next step will say so.
            let _ = agents.resume(&self.held, columns, context);
        }
        self.stepping.retain(|agent| !self.held.contains(agent));
        self.held.clear();
    }

    pub fn reload<X>(&mut self, trees: &TreeSet, world: &mut World<N, X>) -> Refusable
    where
        N: WorldNode<X>,
    {
        let (agents, columns, context) = world.tree_mut(self.id)?;
        agents.reload(trees, &self.shape.registry, columns, context)?;
        self.follow(world);
        Ok(())
    }

    pub fn obey<X>(&mut self, action: Action, world: &mut World<N, X>) -> Refusable
    where
        N: WorldNode<X>,
    {
        let (agents, columns, context) = world.tree_mut(self.id)?;
        match action {
            Action::Pause { agent: Some(Agent(agent)) } => {
                let is_ours = !agents.is_paused(agent)? || self.held.contains(&agent);
                agents.pause(agent, columns, context)?;
                self.hold(agent, is_ours, false);
            }
            Action::Resume { agent: Some(Agent(agent)) } => {
                agents.resume(agent, columns, context)?;
                self.hold(agent, false, false);
            }
            Action::Step { agent: Some(Agent(agent)) } => {
                let is_ours = !agents.is_paused(agent)? || self.held.contains(&agent);
                agents.resume(agent, columns, context)?;
                self.hold(agent, is_ours, true);
            }
            Action::Pause { .. } | Action::Resume { .. } | Action::Step { .. } => {
                unreachable!("these are for the whole world")
            }
            Action::Reset { agent } => {
                let who = agent.map_or(Who::All, |agent| Who::One(agent.0));
                agents.reset(who, Reset::Tree, columns, context)?;
            }
            Action::Set { agent, variable, value } => {
                self.set(agent.0, &variable, &value, world)?
            }
            Action::Break { node, revision, agent, on } => {
                let agent = agent.map(|agent| agent.0);
                agent.filter(|_| on).map(|agent| agents.rows().row(agent)).transpose()?;
                self.set_breakpoint(Breakpoint { node, agent }, revision, on)?;
            }
            Action::ClearCounts => agents.probe().ends.fill([0; 2]),
        }
        Ok(())
    }

    fn hold(&mut self, agent: Handle, held: bool, stepping: bool) {
        for (agents, member) in [(&mut self.held, held), (&mut self.stepping, stepping)] {
            agents.retain(|&other| other != agent);
            agents.extend(member.then_some(agent));
        }
    }

    fn set<X>(&self, agent: Handle, name: &str, text: &str, world: &mut World<N, X>) -> Refusable {
        let board = world.kind(self.id)?.blackboard();
        let variable = board.find(name)?;
        let living = world.kinds().iter().flat_map(|kind| kind.rows().handles());
        let value =
            values::parse(text, board.ty(variable), self.shape.registry.constants(), living)
                .map_err(|cause| format!("`{name}` keeps its value: {cause}"))?;
        Ok(world.kind_mut(self.id)?.blackboard_mut().set_value(variable, agent, value)?)
    }

    fn set_breakpoint(&mut self, breakpoint: Breakpoint, revision: u64, on: bool) -> Refusable {
        if revision != self.shape.revision || breakpoint.node >= self.shape.tree.nodes().len() {
            return Err("that node is not in the tree that runs now".into());
        }
        self.breakpoints.retain(|&other| other != breakpoint);
        if on && self.breakpoints.len() == MOST_BREAKPOINTS {
            return Err(format!("a tree may have {MOST_BREAKPOINTS} breakpoints").into());
        }
        self.breakpoints.extend(on.then_some(breakpoint));
        Ok(())
    }
}
