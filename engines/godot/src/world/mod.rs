//! The node that steps and draws a world.

mod api;
mod drawing;
mod picking;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use godot::prelude::*;
use phalanx::Executor;

use crate::crowd::PhalanxCrowd;
use crate::script_node::Scripts;
use crate::simulation::Simulation;
use crate::{Result, level, or_error};

/// Thinks for, moves and poses the characters of the [PhalanxCrowd] nodes that are its children.
///
/// It starts with its first frame or call. Where a method takes [code]characters[/code], give one or an array.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct PhalanxWorld {
    /// A scenario to start with, or none. Each of its kinds gets a crowd, unless a child has its name.
    #[export(file = "*.toml,*.phx")]
    scenario: GString,
    /// Where they walk: a NavigationRegion3D, or any node with meshes. With none it is the scenario's level, or open ground.
    #[export]
    level: Option<Gd<Node3D>>,
    /// Whether it steps by itself. It draws in any case.
    #[export]
    #[init(val = true)]
    running: bool,
    /// The fixed rate of the simulation. It cannot change after the start.
    #[export]
    #[init(val = 60)]
    steps_per_second: i64,
    /// Whether it uses all cores. It changes no result.
    #[export]
    #[init(val = true)]
    threads: bool,
    /// Within this distance characters have poses of their own, with layers and IK. Beyond it they share poses.
    #[export]
    #[init(val = 40.0)]
    near_distance: f32,
    /// The most that have poses of their own.
    #[export]
    #[init(val = 1000)]
    near_count: i64,
    /// Those who are this far out of view are still drawn, for their shadows.
    #[export]
    #[init(val = 6.0)]
    shadow_margin: f32,
    /// Up to eight colours, by team, which multiply the materials' own.
    #[export]
    team_colors: PackedColorArray,
    /// Until the start.
    scripts: Scripts,
    simulation: Option<Rc<RefCell<Simulation>>>,
    taken: Taken,
    /// The revision of the files that its crowds were last made for.
    mustered: u64,
    base: Base<Node>,
}

/// The properties as the simulation has them.
#[derive(Default)]
struct Taken {
    scenario: GString,
    lease: Option<crate::simulation::Lease>,
    level: Option<InstanceId>,
    steps_per_second: i64,
    threads: bool,
}

#[godot_api]
impl INode for PhalanxWorld {
    fn ready(&mut self) {
        // After the scripts that move the camera.
        if self.base().get_process_priority() == 0 {
            self.base_mut().set_process_priority(100);
        }
    }

    #[func(gd_self)]
    fn process(this: Gd<Self>, delta: f64) {
        let is_running = this.bind().running;
        let steps = Self::with(this.clone(), |simulation| {
            simulation.follow_files();
            Ok(if is_running {
                simulation.world.steps_due(Duration::try_from_secs_f64(delta)?)
            } else {
                0
            })
        });
        Self::step(this.clone(), steps.into());
        if this.is_instance_valid() && this.is_inside_tree() {
            Self::draw(this, is_running);
        }
    }
}

impl PhalanxWorld {
    /// Works on its simulation, and reports a failure. The node is not bound meanwhile, so scripts may reach it.
    pub fn with<T: Default>(this: Gd<Self>, work: impl FnOnce(&mut Simulation) -> Result<T>) -> T {
        or_error(Self::started(this.clone()).and_then(|simulation| {
            let mut simulation = simulation
                .try_borrow_mut()
                .map_err(|_| "a tree node cannot call its world; use its batch and ports")?;
            this.clone().bind_mut().take_properties(&mut simulation);
            work(&mut simulation)
        }))
    }

    fn started(mut this: Gd<Self>) -> Result<Rc<RefCell<Simulation>>> {
        if let Some(simulation) = &this.bind().simulation {
            return Ok(simulation.clone());
        }
        let mut own = this.bind_mut();
        own.taken.steps_per_second = own.steps_per_second;
        let rate = own.steps_per_second.clamp(1, 1000) as u32;
        let mut simulation = Simulation::new(rate, std::mem::take(&mut own.scripts))?;
        own.take_properties(&mut simulation);
        let simulation = own.simulation.insert(Rc::new(RefCell::new(simulation))).clone();
        drop(own);
        // Kinds are numbered in the order of the scene, whichever is used first.
        for mut crowd in Self::crowds(&this) {
            crowd.bind_mut().kind(this.instance_id(), &mut simulation.borrow_mut());
        }
        Ok(simulation)
    }

    /// Takes up those that scripts have changed, and lets go of the files of crowds that are gone.
    fn take_properties(&mut self, simulation: &mut Simulation) {
        if self.taken.threads != self.threads {
            self.taken.threads = self.threads;
            simulation.executor = if self.threads { Executor::rayon() } else { Executor::serial() };
        }
        if self.steps_per_second != self.taken.steps_per_second {
            self.steps_per_second = self.taken.steps_per_second;
            godot_error!("phalanx: `steps_per_second` cannot change once the world has started");
        }
        if self.taken.scenario != self.scenario {
            (self.taken.scenario, self.taken.lease) = (self.scenario.clone(), None);
            self.taken.lease =
                (!self.scenario.is_empty()).then(|| simulation.source(&self.scenario));
            simulation.remove_unused();
            // The old scenario may have taken the level along.
            self.taken.level.take_if(|_| simulation.world.level().is_none());
        }
        let level = self.level.as_ref().map(Gd::instance_id_unchecked);
        if std::mem::replace(&mut self.taken.level, level) != level {
            match level {
                Some(_) => or_error(self.take_level(simulation)),
                None => _ = simulation.world.set_level(None),
            }
        }
        simulation.remove_unused();
    }

    fn take_level(&self, simulation: &mut Simulation) -> Result {
        if let Some(node) = self.level.as_ref().filter(|it| it.is_instance_valid()) {
            if !node.is_inside_tree() {
                return Err(
                    "the level is not in the scene tree; call `rebuild_level` once it is".into()
                );
            }
            let level = level::level_of(node, &simulation.executor)?;
            match simulation.world.level() {
                Some(_) => _ = simulation.world.replace_level(level)?,
                None => _ = simulation.world.set_level(Some(level)),
            }
        }
        Ok(())
    }

    fn crowds(this: &Gd<Self>) -> Vec<Gd<PhalanxCrowd>> {
        this.get_children().iter_shared().filter_map(|it| it.try_cast().ok()).collect()
    }

    /// Gives a crowd to each of the scenario's kinds that has none.
    fn muster(mut this: Gd<Self>) {
        let known = this.bind().mustered;
        let (revision, names) = Self::with(this.clone(), |simulation| {
            let scenarios = simulation
                .sources
                .iter()
                .flat_map(|it| &it.project)
                .filter(|it| it.is_scenario() && simulation.revision != known);
            Ok((
                simulation.revision,
                Vec::from_iter(
                    scenarios.flat_map(|it| it.kinds()).map(|it| StringName::from(it.name())),
                ),
            ))
        });
        this.bind_mut().mustered = revision;
        for name in names {
            if Self::crowds(&this).iter().all(|it| it.get_name() != name) {
                let mut crowd = PhalanxCrowd::new_alloc();
                crowd.set_name(&GString::from(&name));
                this.add_child(&crowd);
            }
        }
    }
}
