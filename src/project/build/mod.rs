//! From a character file to a kind. A part that is refused is noted and left out, so that the rest is still checked.

mod crowd;
mod doubts;
mod machines;
mod variables;

pub(super) use self::machines::controller;
use super::character::{CharacterFile, DeclaredKind};
use super::decl::{At, PerceptionDecl};
use super::document::Notes;
use crate::animation::{Clip, Crowd, Cycle, DetailPolicy, PartId};
use crate::behavior::describe::Diagnostics;
use crate::behavior::{Agents, Node, Registry, TreeSet};
use crate::blackboard::Blackboard;
use crate::controller::{Controller, ControllerDef};
use crate::world::{AnimationNode, KindDef, Perception};

/// All of a kind but its tree.
pub(super) struct Parts {
    pub crowd: Crowd,
    pub cycles: Vec<Cycle>,
    pub board: Blackboard,
    controller: ControllerDef,
    perception: Option<Perception>,
    detail: Option<DetailPolicy>,
    unworn: Vec<PartId>,
}

impl Parts {
    pub fn new(file: &CharacterFile, found: &mut Diagnostics) -> Self {
        let (decl, notes) = (&file.decl, &mut file.lines.notes(found));
        let mut builder = crowd::Builder::new(decl, Crowd::new(file.rig.skeleton.clone()), notes);
        let cycles = builder.add_all(&file.rig);
        let (detail, unworn, mut crowd) = (builder.detail(), builder.unworn(), builder.crowd);
        let (controller, mut board) =
            (machines::checked(file, &mut crowd, notes), variables::board(decl, notes));
        let perception = decl.perception.as_ref().and_then(|it| {
            let table = it.expand(|range| PerceptionDecl {
                range,
                field_of_view: None,
                eye_height: None,
                interval: None,
            });
            notes.check(it.offset, Perception::add_variables(&mut board));
            perception(&it.with(table), notes)
        });
        notes.check(0, controller.add_variables(&mut board));
        Self { crowd, cycles, board, controller, perception, detail, unworn }
    }

    pub fn registry(&self) -> Registry<AnimationNode> {
        AnimationNode::registry_with(&self.crowd, &self.controller)
    }

    /// Notes what is wrong with its tree and its machines, as far as that shows without the host. Its blackboard gains the tree's variables.
    pub fn review(&mut self, file: &CharacterFile, found: &mut Diagnostics) {
        doubts::note(file, &self.crowd, &mut file.lines.notes(found));
        match (&file.trees, &file.decl.tree) {
            (Some(trees), _) => {
                AnimationNode::check_with(trees, &self.registry(), &mut self.board, found)
            }
            // Its variables are not known.
            (None, Some(_)) => return,
            (None, None) => {}
        }
        self.check_machines(file, self.board.clone(), found);
    }

    fn check_machines(&self, file: &CharacterFile, mut board: Blackboard, found: &mut Diagnostics) {
        let Err(error) = Controller::new(self.controller.clone(), &self.crowd, &mut board) else {
            return;
        };
        let places = controller(file).1;
        for mistake in error.mistakes() {
            file.lines.notes(found).refuse::<()>(places.of(mistake.place), &mistake.message);
        }
    }
}

fn perception(decl: &At<PerceptionDecl>, notes: &mut Notes<'_>) -> Option<Perception> {
    let (degrees, eye) = (decl.field_of_view.unwrap_or(360.0), decl.eye_height.unwrap_or(0.0));
    notes.require(decl.offset, decl.range >= 0.0, "perception's range must not be negative")?;
    notes.require(
        decl.offset,
        (0.0..=360.0).contains(&degrees),
        "a field of view is from 0 to 360 degrees",
    )?;
    notes.require(decl.offset, eye.is_finite(), "the eye height must be finite")?;
    let sight = Perception::within(decl.range).with_field_of_view(degrees.to_radians());
    Some(sight.with_eye_height(eye).with_interval(decl.interval.unwrap_or(1)))
}

/// The time on a clip's own clock, so many seconds after its start.
pub(super) fn time_in(clip: &Clip, what: &str, seconds: f32) -> Result<f32, String> {
    /// An end that was written to two decimals may lie this far beyond the real one.
    const ROUNDING: f32 = 0.005;
    match (0.0..=clip.duration() + ROUNDING).contains(&seconds) {
        true => Ok((clip.start() + seconds).min(clip.end())),
        false => {
            Err(format!("`{what}` is at {seconds} s, but the clip lasts {} s", clip.duration()))
        }
    }
}

impl DeclaredKind {
    /// With its blackboard, or nothing if its tree does not compile.
    pub(super) fn build<N: 'static>(
        &self,
        seed: u64,
        nodes: &impl Fn(Registry<AnimationNode>) -> Registry<N>,
        found: &mut Diagnostics,
    ) -> Option<(KindDef<N>, Blackboard)> {
        let (file, mut parts) = (&*self.file, Parts::new(&self.file, found));
        parts.board.set_seed(seed);
        let idle = TreeSet::from(Node::new("AlwaysSuccess"));
        let agents = match Agents::compile(
            self.trees().unwrap_or(&idle),
            &nodes(parts.registry()),
            parts.board.clone(),
        ) {
            Ok(agents) => agents,
            Err(crate::behavior::AgentsError::Tree(error)) => {
                found.extend(error.diagnostics().iter().cloned());
                // For the errors of its machines.
                AnimationNode::check_with(
                    self.trees()?,
                    &parts.registry(),
                    &mut parts.board,
                    &mut Diagnostics::default(),
                );
                parts.check_machines(file, parts.board.clone(), found);
                return None;
            }
            Err(cause) => return file.lines.notes(found).refuse(None, cause),
        };
        found.extend(agents.tree().warnings().iter().cloned());
        let board = agents.blackboard().clone();
        parts.check_machines(file, board.clone(), found);

        let Parts { crowd, controller, perception, detail, unworn, .. } = parts;
        let mut kind = KindDef::new(&self.name, crowd).with_agents(agents);
        kind = (controller != ControllerDef::default())
            .then_some(controller)
            .into_iter()
            .fold(kind, KindDef::with_controller);
        kind = perception.into_iter().fold(kind, KindDef::with_perception);
        kind = detail.into_iter().fold(kind, KindDef::with_detail);
        kind = unworn.into_iter().fold(kind, KindDef::without_part);
        Some((if file.decl.noticed == Some(false) { kind.unnoticed() } else { kind }, board))
    }

    /// What a tree editor knows of it: the animation nodes with its names, and the variables that its file declares.
    #[cfg(feature = "inspector")]
    pub(crate) fn vocabulary(&self) -> (Registry<AnimationNode>, Blackboard) {
        let parts = Parts::new(&self.file, &mut Diagnostics::default());
        (parts.registry(), parts.board)
    }
}
