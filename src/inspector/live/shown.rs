//! One kind that the page may look at, on the host's thread.

use std::sync::Arc;

use super::command::{Action, Agent};
use super::frame::{CrowdMap, Frame, Interest, Listed, NodeCounts, Stop, Watched};
use super::host::{Posted, Shape};
use super::trail::Trail;
use super::{Refusable, values};
use crate::Handle;
use crate::behavior::{Breakpoint, Registry, Reset, TreeSet, Who};
use crate::world::{Kind, KindId, World, WorldNode};

/// The most agents whose ticks are kept: those that were last watched, on any page.
const MOST_TRAILS: usize = 4;
const MOST_BREAKPOINTS: usize = 256;

pub(super) struct Shown<N> {
    pub id: KindId,
    shape: Arc<Shape<N>>,
    posted: Arc<Posted<N>>,
    is_posted: bool,
    breakpoints: Vec<Breakpoint>,
    pub stopped_at: Option<Stop>,
    /// The latest to be watched is last.
    trails: Vec<Trail>,
    /// The agents that the page has paused, and the host had not.
    held: Vec<Handle>,
    /// Those that are paused again once they have thought.
    stepping: Vec<Handle>,
}

impl<N> Shown<N> {
    pub fn new(id: KindId, kind: &Kind<N>, registry: Arc<Registry<N>>) -> Self {
        let shape = Arc::new(Shape::new(kind, registry, 0));
        Self {
            id,
            posted: Posted::new(shape.clone()),
            is_posted: true,
            shape,
            breakpoints: Vec::new(),
            stopped_at: None,
            trails: Vec::new(),
            held: Vec::new(),
            stepping: Vec::new(),
        }
    }

    pub fn posted(&self) -> Arc<Posted<N>> {
        self.posted.clone()
    }

    /// Keeps up with a new tree or new variables, whether the page or the host brought them.
    pub fn follow<X>(&mut self, world: &World<N, X>) {
        if let Some(kind) = world.kind(self.id).ok().filter(|kind| !self.shape.fits(kind)) {
            let (old, new) = (self.shape.clone(), kind.agents().tree());
            self.breakpoints.retain_mut(|Breakpoint { node, .. }| {
                new.index_of(old.tree.nodes()[*node].id).map(|index| *node = index).is_some()
            });
            self.shape = Arc::new(Shape::new(kind, old.registry.clone(), old.revision + 1));
            (self.is_posted, self.stopped_at) = (false, None);
            self.trails.clear();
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

    /// The world's pause and the notice are left for the caller.
    pub fn look(&mut self, interest: &Interest, kind: &mut Kind<N>, step: u64) -> Frame {
        let inside = kind.agents().running_counts();
        let ends = kind.agents_mut().probe().ends.iter();
        let (successes, failures) =
            ends.map(|&[successes, failures]| (successes, failures)).unzip();
        let nodes = NodeCounts { inside, successes, failures };
        let stop = |&Breakpoint { node, agent }| Stop { node, agent: agent.map(Agent) };
        Frame {
            kind: interest.kind,
            revision: self.shape.revision,
            step,
            paused: false,
            population: kind.rows().alive_count(),
            breakpoints: self.breakpoints.iter().map(stop).collect(),
            stopped_at: self.stopped_at,
            listed: interest.listed.and_then(|node| Listed::new(kind, node, &nodes)),
            nodes,
            map: interest.map.then(|| CrowdMap::new(kind)),
            watched: interest.agent.and_then(|agent| self.watch(agent, kind, step, interest.since)),
            notice: None,
        }
    }

    fn watch(
        &mut self,
        agent: Agent,
        kind: &mut Kind<N>,
        step: u64,
        since: i64,
    ) -> Option<Watched> {
        let known = self.trails.iter().position(|trail| trail.agent == agent.0);
        let mut trail = known.map_or_else(|| Trail::new(agent.0), |at| self.trails.remove(at));
        if !trail.record(kind, &self.shape.variables, step) {
            return None;
        }
        let ticks = trail.since(since);
        if self.trails.len() == MOST_TRAILS {
            self.trails.remove(0);
        }
        self.trails.push(trail);
        Some(Watched {
            agent,
            label: format!("{:?}", agent.0),
            paused: kind.agents().is_paused(agent.0).ok()? || self.stepping.contains(&agent.0),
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
        self.trails.retain_mut(|trail| trail.record(kind, &self.shape.variables, step));
        let hit = std::mem::take(&mut kind.agents_mut().probe().hits)
            .pop_first()
            .map(|it| (it.0, it.1[0]));
        if let Some((node, agent)) = hit {
            self.stopped_at = Some(Stop { node, agent: Some(Agent(agent)) });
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
        hit.is_some()
    }

    /// Undoes all that watching has set up.
    pub fn let_go<X>(&mut self, world: &mut World<N, X>)
    where
        N: WorldNode<X>,
    {
        if let Ok((agents, columns, context)) = world.tree_mut(self.id) {
            agents.stop_probing();
            self.held.retain(|&agent| agents.rows().contains(agent));
            // Only a population that the host has broken refuses, and its next step will say so.
            let _ = agents.resume(&self.held, columns, context);
        }
        (self.breakpoints, self.trails, self.held, self.stepping, self.stopped_at) =
            Default::default();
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
