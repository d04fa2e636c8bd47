//! A poisoned knight drinks an antidote, under an uneven frame rate.
//!
//! Run it with `cargo run --example timers`.

use std::error::Error;
use std::time::Duration;

use phalanx::timer::{TickClock, Wheel};

/// What happens when a timer fires.
#[derive(Clone, Copy)]
enum Event {
    Poison { damage: u32 },
    Antidote,
    ShieldFades,
    PotionReady,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut clock = TickClock::per_second(60)?;
    let second = clock.ticks_in(Duration::from_secs(1));
    let mut wheel = Wheel::new();
    let mut hp = 100;

    let poison = wheel.schedule_repeating(second, second, Event::Poison { damage: 8 });
    let shield = wheel.schedule(4 * second, Event::ShieldFades);
    wheel.schedule(clock.ticks_in(Duration::from_millis(3_500)), Event::Antidote);

    for frame in [16, 17, 33, 9, 120].map(Duration::from_millis).into_iter().cycle() {
        wheel.advance(clock.advance(frame), |wheel, fired| {
            print!("{:5.2} s: ", clock.duration_of(wheel.now()).as_secs_f32());
            match fired.payload {
                Event::Poison { damage } => {
                    hp -= damage;
                    println!("poison leaves {hp} hp");
                }
                Event::Antidote => {
                    let left = clock.duration_of(wheel.remaining(shield).unwrap_or(0));
                    println!("the antidote cures it, and renews a shield that had {left:?} left");
                    wheel.cancel(poison);
                    wheel.reschedule(shield, 4 * second);
                    wheel.schedule(10 * second, Event::PotionReady);
                }
                Event::ShieldFades => println!("the shield fades"),
                Event::PotionReady => println!("the next potion is ready"),
            }
        });
        if wheel.is_empty() {
            break;
        }
    }
    Ok(())
}
