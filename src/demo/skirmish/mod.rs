//! Two teams that patrol, fight, flee, heal, die and come back.
//!
//! The tree in `skirmish.xml` decides, and [`rules`] answers the events of each step. All that changes
//! is in the world, so a snapshot of that is a saved game.

mod cast;
mod drill;
mod rules;
mod steer;

use self::cast::Cast;
pub use self::cast::Soldier;
pub use self::drill::Drill;
use self::rules::Variables;
pub use self::steer::Steer;
use super::DemoError;
use crate::animation::{
    Camera, Crowd, Detail, DetailPolicy, Matrices, Movement, PaletteOptions, Placement, Pose,
};
use crate::behavior::{Agents, AgentsError, Registry, TreeSet};
use crate::blackboard::Blackboard;
use crate::math::Vec3;
use crate::scene::SceneNode;
use crate::world::{
    AnimationNode, Kind, KindDef, KindId, Perception, World, WorldError, WorldOptions,
};
use crate::{Executor, Handle, StateHasher};

/// The nodes of the soldiers' tree.
pub type SkirmishNode = crate::joined![Steer, Drill, AnimationNode];

/// What a soldier can be doing. The variable `activity` holds an index into these.
const ACTIVITIES: [&str; 4] = ["Patrol", "Chase", "Attack", "Flee"];

/// A running skirmish.
///
/// ```
/// use phalanx::demo::{Humanoid, Skirmish};
/// use phalanx::{Executor, world::WorldOptions};
///
/// let mut skirmish = Skirmish::new(&(&Humanoid::new()).into(), WorldOptions::default())?;
/// skirmish.muster(100, 1)?;
/// skirmish.step(&Executor::default())?;
/// assert_eq!(skirmish.soldiers().palettes().len(), 100 * 60 * 12);
/// # Ok::<(), phalanx::demo::DemoError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Skirmish {
    world: World<SkirmishNode>,
    kind: KindId,
    cast: Cast,
    variables: Variables,
    /// Soldiers in the rows below this are posed.
    visible: usize,
    /// If there is one, it chooses instead.
    policy: Option<DetailPolicy>,
    /// Working memory.
    idle_weapons: Vec<SceneNode>,
}

impl Skirmish {
    /// The soldiers' tree.
    pub const TREE: &str = include_str!("skirmish.xml");

    /// An empty field.
    ///
    /// # Errors
    /// The soldier has no joints or does not fit its clips, or the options are not valid.
    pub fn new(soldier: &Soldier, options: WorldOptions) -> Result<Self, DemoError> {
        Self::with_tree(soldier, options, &Self::TREE.parse().map_err(AgentsError::from)?)
    }

    /// The same with another tree, which may use the same nodes and variables.
    ///
    /// # Errors
    /// As for [`Skirmish::new`], or the tree does not compile.
    pub fn with_tree(
        soldier: &Soldier,
        options: WorldOptions,
        tree: &TreeSet,
    ) -> Result<Self, DemoError> {
        let (crowd, cast) = soldier.crowd()?;
        let mut board = Blackboard::new();
        Perception::add_variables(&mut board)?;
        let variables = Variables::add(&mut board)?;
        let agents = Agents::compile(tree, &registry(&crowd, cast, variables), board)?;

        let skinned = !crowd.skeleton().skins().is_empty();
        let palettes = PaletteOptions::default()
            .with_matrices(if skinned { Matrices::AllSkins } else { Matrices::Joints })
            .with_placement(Placement::Packed);
        let sight = Perception::within(6.0).with_eye_height(1.6).with_interval(8);
        let def = KindDef::new("soldier", crowd).with_agents(agents);
        let mut world = World::new(options, ())?;
        let kind = world.add_kind(def.with_perception(sight).with_palettes(palettes))?;
        Ok(Self {
            world,
            kind,
            cast,
            variables,
            visible: usize::MAX,
            policy: None,
            idle_weapons: Vec::new(),
        })
    }

    /// The nodes and constants that its tree may use.
    pub fn registry(&self) -> Registry<SkirmishNode> {
        registry(self.soldiers().crowd(), self.cast, self.variables)
    }

    /// One step of the game, with nothing drawn.
    ///
    /// # Errors
    /// The world's kind was removed, or was spawned in but not through the world.
    pub fn simulate(&mut self, executor: &Executor) -> Result<(), DemoError> {
        self.world.simulate(executor)?;
        self.apply_rules()
    }

    /// One step of the game, and then the poses and weapons of the visible.
    ///
    /// # Errors
    /// The world's kind was removed, or was spawned in but not through the world.
    pub fn step(&mut self, executor: &Executor) -> Result<(), DemoError> {
        self.simulate(executor)?;
        self.cull(executor)?;
        Ok(self.world.draw(executor)?)
    }

    /// Whether the soldiers keep apart, now and as they come back. By default they walk through each other.
    ///
    /// # Errors
    /// The world's kind was removed.
    pub fn set_avoidance(&mut self, avoids: bool) -> Result<(), DemoError> {
        let crowd = self.world.kind_mut(self.kind)?.crowd_mut();
        let body = crowd.movement().map(Movement::body).unwrap_or_default();
        Ok(crowd.set_movement(Movement::new(body.with_solid(avoids)))?)
    }

    /// Gives palettes to so many soldiers, the nearest to the middle of the field, and shared poses to all
    /// the others, from the next [`Skirmish::cull`] on.
    pub fn set_near(&mut self, count: usize) {
        let levels = DetailPolicy::new().with_level(f32::INFINITY, Detail::FULL);
        self.policy = Some(levels.with_level(f32::INFINITY, Detail::SHARED).with_budget(count));
    }

    /// After [`Skirmish::set_near`], picks each soldier's level and lists the instances. A step does that.
    ///
    /// # Errors
    /// The soldier's shared poses are too large.
    pub fn cull(&mut self, executor: &Executor) -> Result<(), DemoError> {
        let Some(policy) = &self.policy else { return Ok(()) };
        self.world.cull(&[Camera::all_around(Vec3::zero())], policy, executor)?;
        self.arm_the_near()
    }

    /// After a cull, gives a weapon's node to each soldier with a palette, and removes those that the last
    /// draw hid. The weapons of the others are in their shared poses.
    ///
    /// # Errors
    /// The world's kind was removed.
    pub fn arm_the_near(&mut self) -> Result<(), DemoError> {
        let (scene, mut idle) =
            (self.world.scene_mut(Pose::Drawn), std::mem::take(&mut self.idle_weapons));
        idle.extend(scene.roots().filter(|&weapon| scene.is_hidden(weapon) == Ok(true)));
        idle.drain(..).try_for_each(|weapon| scene.remove(weapon)).map_err(WorldError::from)?;
        self.idle_weapons = idle;
        for level in 0..self.soldiers().instances().len() {
            let own = &self.soldiers().instances()[level];
            for at in 0..if own.detail().interval() > 0 { own.characters().len() } else { 0 } {
                self.arm(self.soldiers().instances()[level].characters()[at])?;
            }
        }
        Ok(())
    }

    fn arm(&mut self, soldier: Handle) -> Result<(), DemoError> {
        if self.world.attachments(soldier, Pose::Drawn).next().is_none() {
            self.world.attach(soldier, self.cast.hand, Pose::Drawn)?;
        }
        Ok(())
    }

    /// Poses only the soldiers in the first rows, now and as they come back.
    ///
    /// # Errors
    /// The world's kind was removed, or was spawned in but not through the world.
    pub fn set_visible(&mut self, count: usize) -> Result<(), DemoError> {
        (self.visible, self.policy) = (count, None);
        let soldiers: Vec<_> = self.soldiers().rows().handles().collect();
        soldiers.into_iter().try_for_each(|soldier| self.show_or_hide(soldier))
    }

    fn show_or_hide(&mut self, soldier: Handle) -> Result<(), DemoError> {
        if self.policy.is_some() {
            return Ok(());
        }
        self.arm(soldier)?;
        let detail = if soldier.row() < self.visible { Detail::FULL } else { Detail::HIDDEN };
        Ok(self.world.set_detail(soldier, detail)?)
    }

    /// The world, such as to save it.
    pub fn world(&self) -> &World<SkirmishNode> {
        &self.world
    }

    /// The world, such as to restore it or to meddle.
    pub fn world_mut(&mut self) -> &mut World<SkirmishNode> {
        &mut self.world
    }

    /// The soldiers' kind, which is the world's only one.
    pub fn kind(&self) -> KindId {
        self.kind
    }

    /// The soldiers of both teams.
    pub fn soldiers(&self) -> &Kind<SkirmishNode> {
        &self.world.kinds()[self.kind.index()]
    }

    /// How many soldiers are doing each thing.
    pub fn census(&self) -> [(&'static str, usize); 4] {
        let (soldiers, mut counts) = (self.soldiers(), ACTIVITIES.map(|name| (name, 0)));
        let activities = soldiers.blackboard().column(self.variables.activity);
        for soldier in soldiers.rows().handles() {
            counts[usize::from(activities[soldier.row()]) % ACTIVITIES.len()].1 += 1;
        }
        counts
    }

    /// A hash of what was last drawn: the visible soldiers' matrices by row, then their weapons', and
    /// then the instances of shared poses.
    pub fn palette_hash(&self) -> u64 {
        let (soldiers, mut hasher) = (self.soldiers(), StateHasher::new());
        for range in soldiers.rows().handles().filter_map(|one| soldiers.palette_range(one)) {
            hasher.floats(soldiers.palettes().get(range).unwrap_or_default());
        }
        let scene = self.world.scene(Pose::Drawn);
        for weapon in scene.visible().filter_map(|weapon| scene.world(weapon).ok()) {
            hasher.floats(weapon.rows().as_flattened());
        }
        let shared = soldiers
            .instances()
            .iter()
            .filter(|it| self.policy.is_some() && it.detail().is_shared());
        for instance in shared.flat_map(|level| level.records()) {
            hasher
                .floats(instance.root.rows().as_flattened())
                .floats(&instance.words.map(|word| (word >> 8) as f32));
        }
        hasher.finish()
    }
}

fn registry(crowd: &Crowd, cast: Cast, variables: Variables) -> Registry<SkirmishNode> {
    let own = steer::registry().join(drill::registry(cast, variables));
    let mut nodes = own.join(AnimationNode::registry(crowd));
    for (number, name) in (0i64..).zip(ACTIVITIES) {
        nodes.constant(name, number);
    }
    nodes
}
