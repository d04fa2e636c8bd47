//! The stages of a step.

use std::sync::Arc;
use std::time::Duration;

use super::batches::Source;
use super::passes::{each_kind, each_kind_with};
use super::{Kind, World, WorldError};
use crate::animation::{Camera, Characters, DetailPolicy, Pose};
use crate::behavior::UserNode;
use crate::simd::StandardFloats;
use crate::{Executor, LengthError};

/// A part of a step. They are listed in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Begins a step: forgets the last one's events, counts this one, and fires timers.
    Timers,
    /// Those whose turn it is look for enemies.
    Perception,
    /// Trees tick, and then their effects on others are carried out.
    Trees,
    /// [State machines](crate::controller) take their transitions.
    States,
    /// Fades and clips move on, and root motion moves the roots.
    Playback,
    /// Those with [movement](crate::animation::Movement) follow their orders, and their root motion, past walls and each other.
    Movement,
    /// Riders are put on their mounts.
    Riders,
    /// Palettes are written, with IK. It only draws.
    Poses,
    /// Attachments go to their sockets, the simulated scene is updated, and history is recorded.
    Sockets,
    /// The same for drawn attachments and their scene. It only draws.
    DrawnSockets,
}

impl Stage {
    /// The stages of a step, in order.
    pub const ALL: &[Self] = &[
        Self::Timers,
        Self::Perception,
        Self::Trees,
        Self::States,
        Self::Playback,
        Self::Movement,
        Self::Riders,
        Self::Poses,
        Self::Sockets,
        Self::DrawnSockets,
    ];

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Timers => "timers",
            Self::Perception => "perception",
            Self::Trees => "trees",
            Self::States => "states",
            Self::Playback => "playback",
            Self::Movement => "movement",
            Self::Riders => "riders",
            Self::Poses => "poses",
            Self::Sockets => "sockets",
            Self::DrawnSockets => "drawn sockets",
        }
    }

    /// Whether it only draws. Such a stage may be left out or repeated without changing the game.
    pub fn only_draws(self) -> bool {
        matches!(self, Self::Poses | Self::DrawnSockets)
    }
}

/// Nodes that a [`World`] can tick: their columns are the characters of their kind.
pub trait WorldNode<X = ()>: for<'a> UserNode<Characters<'a>, X> {}

impl<N: for<'a> UserNode<Characters<'a>, X>, X> WorldNode<X> for N {}

/// Stepping. Once its buffers have grown, none of this allocates.
impl<N: WorldNode<X>, X: Sync> World<N, X> {
    /// Runs [every stage](Stage::ALL).
    ///
    /// # Errors
    /// A kind was spawned in but not through the world, or its blackboard was replaced. What goes wrong for
    /// one character is [an event](super::Events::errors).
    pub fn step(&mut self, executor: &Executor) -> Result<(), WorldError> {
        self.run_stages(Stage::ALL, Source::Palettes, executor)
    }

    /// A step without the stages that only draw: for a server, for catching up, or after a rollback.
    ///
    /// # Errors
    /// As for [`World::step`].
    pub fn simulate(&mut self, executor: &Executor) -> Result<(), WorldError> {
        self.simulate_stages(Stage::ALL, executor)
    }

    /// The first part of [`World::simulate`], up to and with a stage. Do your own work, such as physics,
    /// and then call [`World::simulate_after`].
    ///
    /// # Errors
    /// As for [`World::step`].
    pub fn simulate_through(&mut self, last: Stage, executor: &Executor) -> Result<(), WorldError> {
        self.simulate_stages(&Stage::ALL[..=last as usize], executor)
    }

    /// A middle part of [`World::simulate`]: what comes after one stage, up to and with a later one.
    ///
    /// # Errors
    /// As for [`World::step`].
    pub fn simulate_between(
        &mut self,
        after: Stage,
        last: Stage,
        executor: &Executor,
    ) -> Result<(), WorldError> {
        self.simulate_stages(
            Stage::ALL.get(after as usize + 1..=last as usize).unwrap_or_default(),
            executor,
        )
    }

    /// The rest of [`World::simulate`], after a stage.
    ///
    /// # Errors
    /// As for [`World::step`].
    pub fn simulate_after(&mut self, stage: Stage, executor: &Executor) -> Result<(), WorldError> {
        self.simulate_stages(&Stage::ALL[stage as usize + 1..], executor)
    }

    fn simulate_stages(&mut self, stages: &[Stage], executor: &Executor) -> Result<(), WorldError> {
        let mut stages = stages.iter().filter(|stage| !stage.only_draws());
        stages.try_for_each(|&stage| self.run_stage(stage, executor))
    }

    /// Until the next step, draws every kind at [the time](World::step_fraction) between the latest
    /// two, so that motion is smooth at any frame rate. Call it in every frame, before culling and
    /// drawing. See [`Crowd::interpolate`](crate::animation::Crowd::interpolate).
    ///
    /// # Errors
    /// As for [`World::step`].
    pub fn interpolate(&mut self, executor: &Executor) -> Result<(), WorldError> {
        let (fraction, kinds) = (self.step_fraction(), &mut self.kinds.settled_mut().all);
        Ok(each_kind(kinds, executor, |kind, executor| kind.crowd.interpolate(fraction, executor))?)
    }

    /// [`Crowd::cull`](crate::animation::Crowd::cull) for every kind that has palettes, with one budget for
    /// them all. Call it in every frame, after [`World::interpolate`] and before drawing. Each kind then has
    /// its [instances](Kind::instances).
    ///
    /// # Errors
    /// A camera or the policy is not valid, or a kind's shared poses cannot be baked. No level has then
    /// changed.
    pub fn cull(
        &mut self,
        cameras: &[Camera],
        policy: &DetailPolicy,
        executor: &Executor,
    ) -> Result<(), WorldError> {
        let kinds = &mut self.kinds.settled_mut().all;
        each_kind(kinds, executor, |kind, executor| {
            kind.detail.iter_mut().for_each(|own| own.budget = policy.budget);
            let policy = kind.detail.as_ref().unwrap_or(policy);
            kind.options
                .map_or(Ok(()), |options| kind.crowd.measure(cameras, policy, &options, executor))
        })?;
        let drawn = (0..=u8::MAX).zip(&*kinds).filter(|(_, kind)| kind.options.is_some());
        let bar = self.budget.bar(drawn.map(|(number, kind)| (number, &kind.crowd)), policy.budget);
        let mut numbers: [u8; 256] = std::array::from_fn(|number| number as u8);
        each_kind_with(kinds, &mut numbers, executor, |kind, &mut number, executor| {
            let policy = kind.detail.as_ref().unwrap_or(policy);
            kind.options
                .inspect(|options| kind.crowd.list(policy, options, (number, bar), executor));
            Ok(())
        })
    }

    /// The stages that only draw, with the palettes in each kind's own buffer.
    ///
    /// # Errors
    /// As for [`World::step`].
    pub fn draw(&mut self, executor: &Executor) -> Result<(), WorldError> {
        self.run_stages(&[Stage::Poses, Stage::DrawnSockets], Source::Palettes, executor)
    }

    /// As [`World::draw`], into a buffer of yours for each kind. Those that skip frames are left as
    /// they were, so give the same buffers each time. A removed kind's may be empty.
    ///
    /// # Errors
    /// As for [`World::step`], or the number of buffers is not that of the kinds, or one is
    /// [too short](Kind::palette_len).
    pub fn draw_into(
        &mut self,
        palettes: &mut [&mut [f32]],
        executor: &Executor,
    ) -> Result<(), WorldError> {
        self.draw_into_aged(1, palettes, executor)
    }

    /// As [`World::draw_into`], for buffers that were last drawn into `age` draws ago: 2 for each of two sets
    /// that take turns, and 0 for new ones. See
    /// [`Crowd::write_aged_palettes`](crate::animation::Crowd::write_aged_palettes).
    ///
    /// # Errors
    /// As for [`World::draw_into`].
    pub fn draw_into_aged(
        &mut self,
        age: usize,
        palettes: &mut [&mut [f32]],
        executor: &Executor,
    ) -> Result<(), WorldError> {
        LengthError::exactly("palettes", self.kinds.len(), palettes.len())?;
        for (kind, out) in self.kinds.iter().zip(&*palettes) {
            LengthError::at_least("palettes", kind.palette_len(), out.len())?;
        }
        self.timed(Stage::Poses, |world| {
            let pose = |kind: &mut Kind<N>, out: &mut &mut [f32], executor: &Executor| {
                kind.pose(Some((out, age)), Source::Palettes, executor)
            };
            Ok(each_kind_with(&mut world.kinds.settled_mut().all, palettes, executor, pose)?)
        })?;
        self.run_stages(&[Stage::DrawnSockets], Source::Palettes, executor)
    }

    /// Runs one stage.
    ///
    /// [`World::draw`] is quicker than its two stages, since it finds sockets while it poses.
    ///
    /// # Errors
    /// As for [`World::step`].
    pub fn run_stage(&mut self, stage: Stage, executor: &Executor) -> Result<(), WorldError> {
        self.run_stages(&[stage], Source::Pose(Pose::Drawn), executor)
    }

    /// Drawn sockets may come from the palettes only if the host cannot act in between.
    fn run_stages(
        &mut self,
        stages: &[Stage],
        drawn: Source,
        executor: &Executor,
    ) -> Result<(), WorldError> {
        stages.iter().try_for_each(|&stage| {
            self.timed(stage, |world| world.run_untimed(stage, drawn, executor))
        })
    }

    fn timed(
        &mut self,
        stage: Stage,
        work: impl FnOnce(&mut Self) -> Result<(), WorldError>,
    ) -> Result<(), WorldError> {
        self.check_rows()?;
        let now = |world: &Self| world.options.clock.as_ref().map_or(Duration::ZERO, |now| now());
        let start = now(self);
        self.options.mark(stage, true);
        let floats = StandardFloats::enter();
        let done = work(self);
        drop(floats);
        self.options.mark(stage, false);
        done?;
        self.times[stage as usize] = now(self).saturating_sub(start);
        Ok(())
    }

    fn run_untimed(
        &mut self,
        stage: Stage,
        drawn: Source,
        executor: &Executor,
    ) -> Result<(), WorldError> {
        if stage == Stage::Timers {
            self.forget_events();
        }
        let (step, settled) = (self.timers.wheel.now(), self.kinds.settled_mut());
        let (kinds, dt) = (&mut settled.all, 1.0 / self.options.steps_per_second as f32);
        match stage {
            Stage::Timers => self.fire_timers(),
            Stage::Perception if kinds.iter().all(|kind| kind.senses.is_none()) => {}
            Stage::Perception => {
                let for_queries = kinds.iter().any(|kind| kind.agents.tree().wants_index());
                let index = self.whereabouts.for_perception(
                    (kinds, &self.relations),
                    for_queries,
                    executor,
                );
                let errors = &mut Arc::make_mut(&mut self.events).errors;
                self.perception.run((kinds, &self.relations, index), step, errors, executor)?;
            }
            Stage::Trees => {
                // Whole nanoseconds that add up to the exact time.
                let [from, to] =
                    [step.saturating_sub(1), step].map(|at| self.clock.duration_of(at));
                let wants_index = kinds.iter().any(|kind| kind.agents.tree().wants_index());
                if kinds.iter().any(|kind| kind.agents.tree().wants_poses()) {
                    self.whereabouts.fresh(kinds, &self.relations, executor);
                    self.whereabouts
                        .poses_mut()
                        .into_iter()
                        .for_each(|it| it.freeze(kinds, self.perception.obstacles.take()));
                }
                let index =
                    wants_index.then(|| self.whereabouts.fresh(kinds, &self.relations, executor));
                let events = Arc::make_mut(&mut self.events);
                let ticked =
                    self.trees.run(settled, (to - from, &self.context, index), events, executor);
                if let Some(obstacles) =
                    self.whereabouts.poses_mut().and_then(|it| it.obstacles.take())
                {
                    self.perception.obstacles = Some(obstacles);
                }
                self.whereabouts.forget();
                ticked?;
                self.apply_effects()?;
            }
            Stage::States if kinds.iter().all(|kind| kind.controller.is_none()) => {}
            Stage::States => {
                each_kind(kinds, executor, |Kind { controller, crowd, agents, .. }, executor| {
                    controller.iter_mut().try_for_each(|controller| {
                        controller.follow(crowd, agents.blackboard_mut());
                        controller.step(crowd, agents.blackboard_mut(), executor)
                    })
                })?;
                let events = Arc::make_mut(&mut self.events);
                for (kind, controller) in
                    kinds.iter().filter_map(|it| Some((it, it.controller.as_ref()?)))
                {
                    events.states.extend_from_slice(controller.events());
                    events.errors.extend(controller.faults().iter().filter_map(|fault| {
                        Some(super::StepError::Machine {
                            character: kind.rows().handle(fault.row)?,
                            cause: fault.kind,
                        })
                    }));
                }
            }
            Stage::Playback => {
                self.whereabouts.forget();
                each_kind(kinds, executor, |kind, executor| {
                    kind.crowd.advance_in_world(dt, executor)
                })?;
                let clips = &mut Arc::make_mut(&mut self.events).clips;
                kinds.iter().for_each(|kind| clips.extend_from_slice(kind.crowd.events()));
            }
            Stage::Movement => {
                self.whereabouts.forget();
                let (riders, moves) =
                    (self.riders.seats.keys().copied(), &mut Arc::make_mut(&mut self.events).moves);
                super::movement::run(
                    &mut self.navigator,
                    (kinds, riders),
                    (step, dt),
                    moves,
                    executor,
                );
            }
            Stage::Riders => {
                self.whereabouts.forget();
                self.riders.update(kinds, executor)?;
            }
            Stage::Poses => {
                each_kind(kinds, executor, |kind, executor| kind.pose(None, drawn, executor))?
            }
            Stage::Sockets => {
                self.attachments[0].update(kinds, Source::Pose(Pose::Current), executor)?;
                kinds.iter_mut().for_each(|kind| kind.crowd.record());
            }
            Stage::DrawnSockets => self.attachments[1].update(kinds, drawn, executor)?,
        }
        Ok(())
    }
}

/// Time.
impl<N, X> World<N, X> {
    /// How many steps have begun.
    pub fn step_count(&self) -> u64 {
        self.timers.wheel.now()
    }

    /// The fewest steps that last at least this long.
    pub fn steps_in(&self, duration: Duration) -> u64 {
        self.clock.ticks_in(duration)
    }

    /// Adds a frame's real time, and says how many steps to simulate for it. What is left over is
    /// carried to the next frame, and is no part of a snapshot.
    pub fn steps_due(&mut self, elapsed: Duration) -> u32 {
        self.clock.advance(elapsed).min(self.options.max_steps_per_frame.into()) as u32
    }

    /// How far real time has come towards the next step, from 0 to below 1.
    pub fn step_fraction(&self) -> f32 {
        self.clock.fraction()
    }

    /// How long a stage took when it last ran, by [the host's clock](super::WorldOptions::with_clock).
    pub fn stage_time(&self, stage: Stage) -> Duration {
        self.times[stage as usize]
    }
}
