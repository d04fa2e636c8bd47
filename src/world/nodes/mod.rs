//! Nodes with which trees drive animation and movement.

mod catalog;
mod effect;
mod event;
mod look;
mod memory;
mod play;
mod port;
mod set;
mod settings;
mod stance;
mod state;
mod travel;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::catalog::{CATALOG, FALLBACKS};
use self::effect::Act;
use self::event::WaitForEvent;
use self::look::LookAt;
use self::play::{FadeOut, Play};
use self::set::{SetLayerWeight, SetNoticeable, SetParameter, WearPart};
use self::settings::Settings;
use self::stance::{Face, IsOnLink, SetBody, Stop};
use self::state::InState;
use self::travel::Travel;
use super::HasCharacters;
use crate::animation::{Crowd, CrowdError};
use crate::behavior::{
    Block, Diagnostic, Hook, NodeModel, Outcome, Ports, Registry, Severity, Status, TreeSet,
    UserNode,
};
use crate::controller::ControllerDef;
use crate::expr::FaultKind;
use crate::lanes::{Group, Width};
use crate::rows::Bits;

/// A node that steers the character in its agent's row. The [module](super) lists those that animate, and
/// [`navigation`](crate::navigation) those that move.
///
/// It runs with any context, and any columns that [have characters](HasCharacters).
#[derive(Clone, Debug)]
pub struct AnimationNode(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Play(Play),
    FadeOut(FadeOut),
    SetParameter(SetParameter),
    SetLayerWeight(SetLayerWeight),
    SetNoticeable(SetNoticeable),
    WearPart(WearPart),
    WaitForEvent(WaitForEvent),
    LookAt(LookAt),
    Travel(Box<Travel>),
    Face(Face),
    Stop(Stop),
    SetBody(SetBody),
    IsOnLink(IsOnLink),
    InState(InState),
    Act(Act),
}

impl AnimationNode {
    /// All of these nodes, for trees that may use the names which `crowd` has now.
    /// [`Registry::join`] puts them together with yours.
    pub fn registry(crowd: &Crowd) -> Registry<Self> {
        Self::registry_with(crowd, &ControllerDef::default())
    }

    /// The same for trees that may also name the states of some machines.
    pub fn registry_with(crowd: &Crowd, controller: &ControllerDef) -> Registry<Self> {
        let (names, mut registry) =
            (Arc::new((crowd.names(), controller.clone())), Registry::new());
        let states = controller.machines.iter().flat_map(|it| &it.states).map(|it| it.name.clone());
        registry.offers.extend(names.0.by_port().map(|(port, names)| (port, names.to_vec())));
        registry.offers.insert("state", BTreeSet::from_iter(states).into_iter().collect());
        for entry in CATALOG.iter().chain(FALLBACKS) {
            let names = Arc::clone(&names);
            let build = move |ports: &mut Ports<'_, '_>| {
                Self((entry.build)(&mut Settings { ports, names: &names.0, controller: &names.1 }))
            };
            if entry.is_condition() {
                registry.condition(entry.id, build);
            } else {
                registry.action(entry.id, build);
            }
        }
        FALLBACKS.iter().for_each(|entry| registry.make_fallback(entry.id));
        registry
    }

    /// Their names and ports, for an editor or for [`TreeSet::add_model`](crate::behavior::TreeSet::add_model).
    pub fn models() -> impl Iterator<Item = NodeModel> {
        CATALOG.iter().chain(FALLBACKS).map(catalog::Entry::model)
    }

    /// [`TreeSet::check`] with these nodes declared, but for those whose name the trees use for
    /// something else: they declare that, give it children, or give one that many hosts have, such as `MoveTo`, ports that do not fit it.
    pub fn check(trees: &TreeSet) -> Vec<Diagnostic> {
        Self::declared_in(trees).check()
    }

    /// Checks the main tree against a kind's names and variables. A node that the trees declare with other ports is the host's.
    #[cfg(feature = "project")]
    pub(crate) fn check_with(
        trees: &TreeSet,
        registry: &Registry<Self>,
        board: &mut crate::blackboard::Blackboard,
        found: &mut crate::behavior::describe::Diagnostics,
    ) {
        let (mut registry, ours) = (registry.clone(), Vec::from_iter(Self::models()));
        for declared in trees.models() {
            let has_all = |own: &NodeModel| {
                declared.ports.iter().all(|port| own.ports.iter().any(|it| it.name == port.name))
            };
            if !ours.iter().any(|own| own.id == declared.id && has_all(own)) {
                registry.remove(&declared.id);
            }
        }
        trees.check_with(&registry, board, found);
    }

    /// Whether it is one whose name many a host has for a node of its own.
    pub(crate) fn gives_way(id: &str) -> bool {
        FALLBACKS.iter().any(|entry| entry.id == id)
    }

    pub(crate) fn declared_in(trees: &TreeSet) -> TreeSet {
        let nodes = trees.trees().flat_map(|(_, root)| root.as_ref().descendants());
        let parents = nodes.filter(|node| node.children().next().is_some()).map(|node| node.id());
        let declared = trees.models().iter().map(|model| &*model.id);
        let taken: BTreeSet<_> = parents.chain(declared).collect();
        let used: BTreeSet<_> = trees
            .trees()
            .flat_map(|(_, root)| root.as_ref().descendants())
            .map(|node| node.id())
            .collect();
        let errors = |trees: &TreeSet| {
            trees.check().iter().filter(|it| it.severity() == Severity::Error).count()
        };
        let mut trees = trees.clone();
        for model in Self::models().filter(|model| !taken.contains(&*model.id)) {
            let may_be_other = used.contains(&*model.id) && Self::gives_way(&model.id);
            let before = may_be_other.then(|| trees.clone());
            trees.add_model(model);
            trees = before.filter(|before| errors(before) < errors(&trees)).unwrap_or(trees);
        }
        trees
    }
}

impl<'a, C: HasCharacters<'a>, X> UserNode<C, X> for AnimationNode {
    fn tick(&self, block: &mut Block<'_, X>, columns: &mut C) -> Outcome {
        let characters = columns.characters();
        match &self.0 {
            Kind::Play(node) => node.tick(block, characters),
            Kind::FadeOut(node) => node.tick(block, characters),
            Kind::SetParameter(node) => node.tick(block, characters),
            Kind::SetLayerWeight(node) => node.tick(block, characters),
            Kind::SetNoticeable(node) => node.tick(block, characters),
            Kind::WearPart(node) => node.tick(block, characters),
            Kind::WaitForEvent(node) => node.tick(block, characters),
            Kind::LookAt(node) => node.tick(block, characters),
            Kind::Travel(node) => node.tick(block, characters),
            Kind::Face(node) => node.tick(block, characters),
            Kind::Stop(node) => node.tick(block, characters),
            Kind::SetBody(node) => node.tick(block, characters),
            Kind::IsOnLink(node) => node.tick(block, characters),
            Kind::InState(node) => node.tick(block),
            Kind::Act(node) => node.tick(block),
        }
    }

    #[inline(always)]
    fn on(&self, hook: Hook, block: &mut Block<'_, X>, columns: &mut C) {
        let characters = columns.characters();
        let cut_short = matches!(hook, Hook::End(None | Some(Status::Failure)));
        match (&self.0, hook) {
            (Kind::Play(node), Hook::Start) => node.start(block),
            (Kind::WaitForEvent(node), Hook::Start) => node.start(block, characters),
            (Kind::Play(node), Hook::Abandon) => node.undo(block, characters),
            (Kind::Play(node), _) if cut_short && node.owns_clip() => node.undo(block, characters),
            (Kind::LookAt(node), _) if cut_short => node.undo(block, characters),
            (Kind::Travel(node), Hook::Start) => node.start(block, characters),
            (Kind::Travel(_), Hook::End(_) | Hook::Pause) => travel::stop_own(block, characters),
            (Kind::Face(_), Hook::End(_) | Hook::Pause) => Face::end(block, characters),
            _ => {}
        }
    }
}

/// Why a node fails for an agent.
enum Trouble {
    /// An expression gave no value, which has been reported.
    NoValue,
    /// The crowd refused a number, or is not the one that the tree was compiled for.
    Refused(CrowdError),
}

impl From<CrowdError> for Trouble {
    fn from(error: CrowdError) -> Self {
        Self::Refused(error)
    }
}

/// As [`Block::each`], for work that may go wrong.
#[inline(always)]
fn try_each<'b, X>(
    block: &mut Block<'b, X>,
    mut tick: impl FnMut(&mut Block<'b, X>, usize) -> Result<Status, Trouble>,
) -> Outcome {
    block.each(|block, agent| {
        tick(block, agent).unwrap_or_else(|trouble| {
            if let Trouble::Refused(CrowdError::NotFinite { .. }) = trouble {
                block.fault(agent, FaultKind::DoesNotFit);
            }
            Status::Failure
        })
    })
}

/// The answers of a node that has written in lanes. Of those that had values, any that were left out had
/// one that is not finite.
#[inline(always)]
fn answers<W: Width, X>(
    block: &mut Block<'_, X>,
    had_values: Group<W>,
    written: Result<Group<W>, CrowdError>,
    status: Status,
) -> Outcome {
    let Ok(written) = written else { return Outcome::FAILURE };
    Bits(had_values.mask() & !written.mask())
        .for_each(|agent| block.fault(agent, FaultKind::DoesNotFit));
    Outcome::new(status, written.mask())
}

/// An agent's value of an expression, which has to be finite.
#[inline(always)]
fn finite(value: Option<f32>) -> Result<f32, Trouble> {
    let value = value.ok_or(Trouble::NoValue)?;
    if value.is_finite() { Ok(value) } else { Err(CrowdError::NotFinite { what: "value" }.into()) }
}
