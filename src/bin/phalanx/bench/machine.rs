//! `phalanx bench machine`.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use phalanx::animation::Playback;
use phalanx::blackboard::Blackboard;
use phalanx::controller::{Controller, ControllerDef, MachineDef, StateDef, TransitionDef};
use phalanx::math::{Affine, Random};
use serde::Serialize;

use super::population;
use crate::character::humanoid;
use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report};

/// Each character's variables change about this often.
const STEPS_BETWEEN_CHANGES: usize = 120;

#[derive(clap::Args)]
pub struct Args {
    /// How many characters
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = population())]
    characters: usize,
    /// How many steps to time, after 120 that are not timed
    #[arg(long, value_name = "N", default_value_t = 300)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    steps: u32,
}

#[derive(Serialize)]
struct Timing {
    characters: usize,
    steps: u32,
    states: usize,
    backend: &'static str,
    threads: usize,
    /// Those that are taken in a step.
    transitions_per_step: f64,
    ns_per_character: f64,
}

/// A soldier's base layer.
fn machine() -> MachineDef {
    let loops = [
        ("idle", "idle"),
        ("walk", "walk"),
        ("run", "run"),
        ("crouch", "idle"),
        ("sneak", "walk"),
        ("fall", "idle"),
        ("stunned", "idle"),
    ];
    let single =
        ["land", "attack", "combo", "flinch", "dead"].map(|name| StateDef::once(name, "attack"));
    let (between, any) = (TransitionDef::new, TransitionDef::from_any);
    let transitions = [
        any("dead").when("hp <= 0").with_priority(3).interrupting(),
        between("dead", "idle").when("hp > 0").with_priority(2),
        any("flinch").on("hurt").when("hp > 0").with_priority(1).interrupting(),
        any("attack").on("strike").when("hp > 0"),
        any("fall").when("!grounded && hp > 0"),
        between("fall", "land").when("grounded"),
        between("land", "idle").after(0.5),
        between("attack", "combo").when("pace > 3").after(0.7),
        between("attack", "idle").after(0.9),
        between("combo", "idle").after(0.9),
        between("flinch", "stunned").when("hp < 20").after(0.5),
        between("flinch", "idle").after(0.8),
        between("stunned", "idle").after(1.0),
        between("idle", "walk").when("pace > 0.2"),
        between("idle", "crouch").when("crouching"),
        between("walk", "idle").when("pace <= 0.2"),
        between("walk", "run").when("pace > 2.5").keeping_phase(),
        between("run", "walk").when("pace <= 2.5").keeping_phase(),
        between("crouch", "sneak").when("pace > 0.2"),
        between("crouch", "idle").when("!crouching"),
        between("sneak", "crouch").when("pace <= 0.2"),
        between("sneak", "walk").when("!crouching").keeping_phase(),
    ];
    let states = loops.map(|(name, clip)| StateDef::looping(name, clip)).into_iter().chain(single);
    transitions.into_iter().fold(MachineDef::new("base", states), MachineDef::with)
}

pub fn run(&Args { characters, steps }: &Args, context: &Context) -> Result<(), Failure> {
    let (model, mut board, machine) = (humanoid(context)?, Blackboard::new(), machine());
    let (mut crowd, states) = (model.crowd(), machine.states.len());
    let (hp, pace) = (board.add("hp", 100.0f32)?, board.add("pace", 0.0f32)?);
    let flags = [
        ("grounded", true, 0.95),
        ("crouching", false, 0.3),
        ("strike", false, 0.2),
        ("hurt", false, 0.1),
    ];
    let flags = flags.map(|(name, first, chance)| board.add(name, first).map(|key| (key, chance)));
    let flags = flags.into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut controller =
        Controller::new(ControllerDef::default().with_machine(machine), &crowd, &mut board)?;
    for _ in 0..characters {
        board.spawn();
        crowd.spawn(Affine::IDENTITY, Playback::REST)?;
    }

    let (mut random, mut time, mut taken) = (Random::new(1), Duration::ZERO, 0);
    for step in -(STEPS_BETWEEN_CHANGES as i64)..steps.into() {
        for _ in 0..characters.div_ceil(STEPS_BETWEEN_CHANGES) {
            let row = random.below(characters);
            (board.column_mut(hp)[row], board.column_mut(pace)[row]) =
                (random.real(-5.0, 100.0), random.real(-2.0, 4.0).max(0.0));
            flags
                .iter()
                .for_each(|&(key, chance)| board.column_mut(key)[row] = random.chance(chance));
        }
        let start = Instant::now();
        controller.step(&mut crowd, &mut board, &context.executor)?;
        if step >= 0 {
            (time, taken) = (time + start.elapsed(), taken + controller.events().len() / 2);
        }
        crowd.advance(1.0 / 60.0, &context.executor)?;
    }
    let timing = Timing {
        characters,
        steps,
        states,
        backend: context.executor.backend().name(),
        threads: context.executor.threads(),
        transitions_per_step: taken as f64 / f64::from(steps),
        ns_per_character: time.as_nanos() as f64 / f64::from(steps) / characters as f64,
    };
    output::print(&timing, context)
}

impl Report for Timing {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "{} characters with {} states, mean of {} steps\n",
            self.characters, self.states, self.steps
        )?;
        writeln!(out, "ns a character      {:.2}", self.ns_per_character)?;
        writeln!(out, "transitions a step  {:.0}", self.transitions_per_step)?;
        writeln!(out, "back end            {}", self.backend)?;
        writeln!(out, "threads             {}", self.threads)
    }
}
