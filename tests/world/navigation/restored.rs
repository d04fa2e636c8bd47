//! What movers cache of the ground changes no bit of their steps.

use super::*;
use crate::common::effort;

#[test]
fn movers_who_are_restored_before_every_step_walk_the_same() {
    for seed in 0..effort(20) {
        let (mut random, executor, mut bytes) = (Random::new(seed), Executor::serial(), Vec::new());
        let level = match seed % 2 {
            0 => Level::from_tiles(12, &rubble(12, &mut random), &LevelOptions::default()).unwrap(),
            _ => Shapes::default()
                .floor([0.0, 12.0], [0.0, 12.0], 0.0)
                .block([7.0, 12.0], [0.0, 5.0], 0.2)
                .level(),
        };
        let mut twins = [(); 2].map(|()| Movers::new(Some(level.clone())));
        for round in 0..6 {
            let [from, to] = [(); 2].map(|()| at(random.real(0.0, 12.0), random.real(0.0, 12.0)));
            for movers in &mut twins {
                let (own, mut around) = (movers.level_mut().unwrap(), Random::new(round));
                match round {
                    1 => _ = own.add_link(Link::new(from, to)),
                    3 | 4 => _ = own.add_obstacle(Obstacle::cylinder(to, 1.0, 1.0)),
                    _ => {}
                }
                // They hold each other back, which makes steps of -0.
                for order in [Order::go_to(to); 12].into_iter().chain([Order::flee(to, 9.0)]) {
                    let place = from + at(around.real(-1.5, 1.5), around.real(-1.5, 1.5));
                    send(movers, place, Body::default().with_speed(9.0), order);
                }
            }
            for step in 0..12 {
                twins[1].save(&mut bytes);
                twins[1].restore(&bytes).unwrap();
                twins.iter_mut().for_each(|movers| movers.step(STEP, &executor).unwrap());
                assert_eq!(twins[0].state_hash(), twins[1].state_hash(), "{seed} {round} {step}");
            }
        }
    }
}
