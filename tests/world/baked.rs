//! A baked file of version 1 opens, and plays with the same bits on every machine.

use phalanx::project::{Project, ProjectOptions};
use phalanx::{Executor, StateHasher};

const YARD: [u64; 2] = [0xf0b4_05d3_5fd6_a1a0, 0x12f8_a238_9f1f_b25d];

#[test]
fn the_baked_yard_has_its_pinned_hashes() {
    let (bytes, executor) = (include_bytes!("../fixtures/yard-1.phx"), Executor::serial());
    let options = ProjectOptions::default().with_executor(&executor);
    let project =
        Project::from_bytes("yard-1.phx", bytes, &options, |name| panic!("it asked for {name}"))
            .unwrap();
    assert!(project.bake() == bytes);
    let (mut world, mut palettes) = (project.world().unwrap(), StateHasher::new());
    for _ in 0..240 {
        world.step(&executor).unwrap();
        for kind in world.kinds() {
            kind.rows().handles().for_each(|it| {
                _ = palettes.floats(&kind.palettes()[kind.palette_range(it).unwrap()])
            });
        }
    }
    let found = [world.state_hash(), palettes.finish()];
    assert!(found == YARD, "YARD is {found:#018x?}");
}
