//! A designer's conditions and scripts, run for a whole population.
//!
//! Run it with `cargo run --example expressions`.

use std::error::Error;

use phalanx::Executor;
use phalanx::blackboard::Blackboard;
use phalanx::expr::syntax::Script;
use phalanx::expr::{Constants, Evaluator, Program};
use phalanx::math::Vec3;

fn main() -> Result<(), Box<dyn Error>> {
    let mut board = Blackboard::new();
    board.add("hp", 100.0f32)?;
    board.add("pos", Vec3::zero())?;
    let ammo = board.add("ammo", 30)?;
    let agents: Vec<_> = (0..10_000).map(|_| board.spawn()).collect();
    let (mut evaluator, executor) = (Evaluator::new(), Executor::default());

    let scatter = "hp = random(0, 100); pos = vec3(random(-50, 50), 0, random(-50, 50))";
    evaluator.run(&Program::compile(scatter, &mut board)?, &mut board, None, &executor)?;

    // A condition gives a mask, which can choose whom a script runs for.
    let constants = Constants::new().with("LOW_HP", 30).with("MEDIC", Vec3::new(10.0, 0.0, 0.0));
    let script = Script::parse("hp < LOW_HP && distance(pos, MEDIC) < 20")?;
    let needy = Program::compile_with(&script, &mut board, &constants)?;
    let mut mask = vec![0; board.rows().alive_mask().len()];
    evaluator.test(&needy, &mut board, None, &mut mask, &executor)?;
    println!(
        "{} agents are hurt and near the medic",
        mask.iter().map(|m| m.count_ones()).sum::<u32>()
    );
    let heal = Program::compile("hp = min(hp + 50, 100)", &mut board)?;
    evaluator.run(&heal, &mut board, Some(&mask), &executor)?;

    let report = Program::compile("'the first agent has ' .. ammo .. ' rounds'", &mut board)?;
    println!("{}", evaluator.eval(&report, &mut board, agents[0])?);

    // A fault stops the script for one agent alone.
    board.set(ammo, agents[7], 0)?;
    let thrift = Program::compile("hp_per_round := hp / ammo", &mut board)?;
    evaluator.run(&thrift, &mut board, None, &executor)?;
    for fault in evaluator.faults() {
        println!("\nrow {}: {}", fault.row, thrift.explain(fault));
    }

    println!("\n{}", Program::compile("hp < 30 && amo > 0", &mut board).unwrap_err());
    Ok(())
}
