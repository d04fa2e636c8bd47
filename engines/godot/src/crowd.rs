//! The node of one kind of character.

use godot::classes::{ResourceLoader, Script};
use godot::prelude::*;
use phalanx::animation::Playback;
use phalanx::blackboard::Value;
use phalanx::math::Affine;
use phalanx::world::{Kind, KindId};

use crate::simulation::{AnyNode, Simulation};
use crate::world::PhalanxWorld;
use crate::{Result, convert, files, frame, or_error, rig};

/// All characters of one kind, drawn with one MultiMesh. It must be a child of a [PhalanxWorld].
///
/// A character is an integer. Its place is global, and it faces +Z.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct PhalanxCrowd {
    /// Its character file, whose characters go when no crowd names it any more. With none, it is the kind of the world's scenario that has this node's name.
    #[export(file = "*.toml,*.phx")]
    pub file: GString,
    /// The imported scene with its meshes and materials. With none, it is that of the file's model.
    #[export]
    scene: Option<Gd<PackedScene>>,
    /// Whether it casts shadows.
    #[export]
    #[init(val = true)]
    shadows: bool,
    /// The file that it last asked for, and of which world.
    source: Option<(GString, InstanceId, crate::simulation::Lease)>,
    view: Option<View>,
    base: Base<Node3D>,
}

struct View {
    /// It is `None` after an error.
    node: Option<Gd<Node>>,
    /// What it was made of: the revision of the files, and the scene.
    made_of: (u64, Option<Gd<PackedScene>>),
    table_revision: Option<u64>,
    texels: PackedByteArray,
}

#[godot_api]
impl PhalanxCrowd {
    /// Adds a character, and returns it, or 0 after an error. [param facing] is in radians, from Z towards X.
    #[func(gd_self)]
    fn spawn(
        this: Gd<Self>,
        position: Vector3,
        #[opt(default = 0.0)] facing: f32,
        #[opt(default = 0)] team: i64,
    ) -> i64 {
        Self::spawn_many(this, [position].into(), facing, team).get(0).unwrap_or(0)
    }

    /// Adds a character at each position, and returns them.
    #[func(gd_self)]
    fn spawn_many(
        this: Gd<Self>,
        positions: PackedVector3Array,
        #[opt(default = 0.0)] facing: f32,
        #[opt(default = 0)] team: i64,
    ) -> PackedInt64Array {
        Self::with(this, |simulation, kind| {
            let team = u16::try_from(team).map_err(|_| "a team is from 0 to 65,535")?;
            if !(facing.is_finite() && positions.as_slice().iter().all(|it| it.is_finite())) {
                return Err("a position or the facing is not finite".into());
            }
            let turn = phalanx::math::Quat::from_rotation_y(facing);
            let root = |it: Vector3| {
                Affine::from(
                    phalanx::math::Transform::from_translation(convert::vec3(it))
                        .with_rotation(turn),
                )
            };
            let spawned = positions
                .as_slice()
                .iter()
                .map(|&it| simulation.world.spawn(kind, team, root(it), Playback::REST));
            Ok(convert::ids(spawned.collect::<std::result::Result<Vec<_>, _>>()?))
        })
    }

    /// The living. The other arrays are in this order, until one spawns or despawns.
    #[func(gd_self)]
    fn get_characters(this: Gd<Self>) -> PackedInt64Array {
        Self::with(this, |simulation, kind| {
            Ok(convert::ids(simulation.world.kind(kind)?.rows().handles()))
        })
    }

    /// Where each one stands.
    #[func(gd_self)]
    fn get_positions(this: Gd<Self>) -> PackedVector3Array {
        Self::with(this, |simulation, kind| {
            let crowd = simulation.world.kind(kind)?.crowd();
            Ok(crowd
                .rows()
                .handles()
                .map(|it| convert::vector(crowd.roots()[it.row()].translation()))
                .collect())
        })
    }

    /// Each one's value of a variable, in a packed array where its type has one.
    #[func(gd_self)]
    fn get_variable(this: Gd<Self>, name: GString) -> Variant {
        Self::with(this, |simulation, kind| {
            let board = simulation.world.kind(kind)?.blackboard();
            let variable = board.find(&name.to_string())?;
            Ok(convert::packed(
                board.rows().handles().map(|it| board.value(variable, it).ok()),
                board.ty(variable),
            ))
        })
    }

    /// Writes an array with a value for each, or one value for all. If any does not fit, none is written.
    #[func(gd_self)]
    fn set_variable(this: Gd<Self>, name: GString, values: Variant) {
        Self::with(this, |simulation, kind| {
            let board = simulation.world.kind_mut(kind)?.blackboard_mut();
            let (variable, all) =
                (board.find(&name.to_string())?, Vec::from_iter(board.rows().handles()));
            let values: Vec<Value> = match convert::list(&values, board.ty(variable))? {
                Some(list) if list.len() == all.len() => list,
                Some(list) => {
                    return Err(format!(
                        "there are {} values for {} characters",
                        list.len(),
                        all.len()
                    )
                    .into());
                }
                None => vec![convert::value(&values, board.ty(variable))?; all.len()],
            };
            let mut trial = phalanx::blackboard::Blackboard::new();
            let (tried, agent) = (
                trial.add_dynamic(
                    &name.to_string(),
                    board.ty(variable),
                    None,
                    Default::default(),
                )?,
                trial.spawn(),
            );
            values.iter().try_for_each(|value| trial.set_value(tried, agent, value.clone()))?;
            Ok(all
                .into_iter()
                .zip(values)
                .try_for_each(|(it, value)| board.set_value(variable, it, value))?)
        });
    }

    /// How many were drawn in the latest frame: with poses of their own as x, and from shared poses as y.
    #[func(gd_self)]
    fn get_drawn_counts(this: Gd<Self>) -> Vector2i {
        Self::with(this, |simulation, kind| {
            let levels = simulation.world.kind(kind)?.instances();
            let count = |shared| {
                levels
                    .iter()
                    .filter(|it| it.detail().is_shared() == shared)
                    .map(|it| it.records().len() as i32)
                    .sum()
            };
            Ok(Vector2i::new(count(false), count(true)))
        })
    }
}

impl PhalanxCrowd {
    fn with<T: Default>(
        mut this: Gd<Self>,
        work: impl FnOnce(&mut Simulation, KindId) -> Result<T>,
    ) -> T {
        let Some(world) = this.get_parent().and_then(|it| it.try_cast::<PhalanxWorld>().ok())
        else {
            return or_error(Err(format!(
                "the crowd `{}` is no child of a PhalanxWorld",
                this.get_name()
            )
            .into()));
        };
        PhalanxWorld::with(world.clone(), |simulation| {
            let kind = this.bind_mut().kind(world.instance_id(), simulation);
            work(
                simulation,
                kind.ok_or_else(|| {
                    format!(
                        "the crowd `{}` has no sound character file, and no kind has its name",
                        this.get_name()
                    )
                })?,
            )
        })
    }

    /// Adds its file to the world, if that lacks it.
    pub fn kind(&mut self, world: InstanceId, simulation: &mut Simulation) -> Option<KindId> {
        if self.source.take_if(|it| it.0 != self.file || it.1 != world).is_some() {
            simulation.remove_unused();
        }
        if self.file.is_empty() {
            return simulation.world.find_kind(&self.base().get_name().to_string());
        }
        if self.source.is_none() {
            self.source = Some((self.file.clone(), world, simulation.source(&self.file)));
        }
        simulation.world.find_kind(
            simulation.sources[self.source.as_ref()?.2.index]
                .project
                .as_ref()?
                .kinds()
                .first()?
                .name(),
        )
    }

    /// Hands the latest frame to its view, which it makes when the files or the scene have changed.
    pub fn show(
        &mut self,
        simulation: &Simulation,
        kind: Option<&Kind<AnyNode>>,
        team_colors: &PackedColorArray,
    ) {
        let made_of = (simulation.revision, self.scene.clone());
        if self.view.as_ref().is_none_or(|it| it.made_of != made_of) {
            self.view.take().and_then(|it| it.node).into_iter().for_each(Gd::free);
            let node = kind.and_then(|kind| or_error(self.make_view(simulation, kind).map(Some)));
            self.view =
                Some(View { node, made_of, table_revision: None, texels: PackedByteArray::new() });
        }
        let (Some(View { node: Some(node), table_revision, texels, .. }), Some(kind)) =
            (&mut self.view, kind)
        else {
            return;
        };
        if let Some(table) = kind
            .crowd()
            .shared_poses()
            .filter(|it| table_revision.replace(it.revision()) != Some(it.revision()))
        {
            let (matrices, mut bytes): (&[[f32; 4]], _) =
                (bytemuck::cast_slice(table.matrices()), PackedByteArray::new());
            frame::texels(&mut bytes, matrices.len())[..matrices.len()].copy_from_slice(matrices);
            node.call("set_table", vslice![bytes, table.stride() as i64]);
        }
        let (count, bounds) = frame::write(kind, texels);
        node.call(
            "set_frame",
            vslice![texels.clone(), count as i64, bounds, team_colors.clone(), self.shadows],
        );
    }

    fn make_view(&mut self, simulation: &Simulation, kind: &Kind<AnyNode>) -> Result<Gd<Node>> {
        const SCRIPT: &str = "res://addons/phalanx/crowd_view.gd";
        let (_, declared) = simulation
            .declared()
            .find(|it| it.1.name() == kind.name())
            .ok_or("its kind is gone")?;
        let load = |path: &str| {
            ResourceLoader::singleton()
                .exists(path)
                .then(|| ResourceLoader::singleton().load(path))
                .flatten()
        };
        let model = files::godot_path(declared.model_path());
        let scene = self.scene.clone().or_else(|| load(&model)?.try_cast().ok());
        let scene = scene.ok_or_else(|| {
            format!(
                "Godot has imported no scene from {model}; give the crowd `{}` one",
                self.base().get_name()
            )
        })?;
        let mut script = load(SCRIPT)
            .and_then(|it| it.try_cast::<Script>().ok())
            .ok_or(format!("{SCRIPT} is missing"))?;
        let view: Gd<Node> = script
            .call("new", vslice![scene, rig::describe(declared)?])
            .try_to()
            .map_err(|_| format!("{SCRIPT} does not run"))?;
        self.base_mut()
            .add_child_ex(&view)
            .internal(godot::classes::node::InternalMode::BACK)
            .done();
        Ok(view)
    }
}
