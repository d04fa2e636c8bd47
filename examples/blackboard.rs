//! Variables of agents, of teams and of everyone.
//!
//! Run it with `cargo run --example blackboard`.

use std::error::Error;

use bytemuck::{Pod, Zeroable};
use phalanx::Handle;
use phalanx::blackboard::{Blackboard, Scope, Stamp, Text, VariableOptions};

/// Any plain data can be a variable.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Pack {
    arrows: u16,
    potions: u16,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut board = Blackboard::new();
    let hp = board.add("hp", 100.0f32)?;
    let [ann, bo, cy] = [(); 3].map(|()| board.spawn());
    board.set_team(cy, 1)?;

    // The host works on whole columns.
    for (hp, damage) in board.column_mut(hp).iter_mut().zip([10.0, 0.0, 75.0]) {
        *hp -= damage;
    }
    println!("hp: {:?}", board.column(hp));

    // Variables can be added at any time.
    let pack = board.add("pack", Pack { arrows: 20, potions: 1 })?;
    println!("Bo's pack: {:?}", board.get(pack, bo)?);

    let of_team = VariableOptions::default().with_scope(Scope::Team);
    let order = board.add_with("order", Text::new("hold")?, of_team)?;
    board.set(order, ann, Text::new("charge")?)?;
    println!("Bo is told to {}, and Cy to {}", board.get(order, bo)?, board.get(order, cy)?);

    let target =
        board.add_with("target", Handle::NONE, VariableOptions::default().unset().tracked())?;
    let mut seen = Stamp::default();
    println!("Ann has a target: {}", board.is_set(target, ann)?);
    board.set(target, ann, cy)?;
    for _ in 0..2 {
        println!("It is news: {}", board.written_since(target, ann, &mut seen)?);
    }

    println!("{}", board.key::<Handle>("taget").unwrap_err());
    Ok(())
}
