//! A baked file or a character file is refused with a cause, or twins play it and agree.

use std::io;

use libfuzzer_sys::Corpus;
use phalanx::Executor;
use phalanx::animation::{Camera, Detail, DetailPolicy};
use phalanx::math::Vec3;
use phalanx::project::{Project, ProjectOptions};

use crate::{refused, two_executors};

macro_rules! files {
    ($($name:literal),+) => {
        &[$(($name, include_bytes!(concat!("../../tests/fixtures/project-1/", $name)))),+]
    };
}

const FILES: &[(&str, &[u8])] =
    files!("walker.toml", "walker.glb", "walker.xml", "fight.xml", "yard.map");
const HEADER_BYTES: usize = 28;

/// A baked file, whose length and checksum are first made true.
pub fn baked(bytes: &[u8]) -> Corpus {
    let mut bytes = bytes.to_vec();
    if let Some((header, body)) = bytes.split_at_mut_checked(HEADER_BYTES) {
        let numbers = [body.len() as u64, xxhash_rust::xxh3::xxh3_64(body)];
        header[12..].copy_from_slice(numbers.map(u64::to_le_bytes).as_flattened());
    }
    text(&bytes)
}

/// A character file or a scenario, which may name the files of the fixture.
pub fn text(bytes: &[u8]) -> Corpus {
    let read = |name: &str| {
        FILES
            .iter()
            .find(|it| it.0 == name)
            .map(|it| it.1.to_vec())
            .ok_or(io::ErrorKind::NotFound.into())
    };
    let options = ProjectOptions::default().with_executor(&Executor::serial());
    let project = match Project::from_bytes("first.toml", bytes, &options, read) {
        Ok(project) if project.population() <= 200 => project,
        Ok(_) => return Corpus::Reject,
        Err(error) => return refused(error),
    };
    project.check();
    let baked = Project::from_bytes("baked", project.bake(), &options, |_| unreachable!())
        .expect("what was baked opens");
    let (Ok(first), Ok(second)) = (project.world(), baked.world()) else { return Corpus::Keep };
    let (mut twins, mut saved) = ([first, second], Vec::new());
    for _ in 0..2 {
        for (world, executor) in twins.iter_mut().zip(two_executors()) {
            (0..3).for_each(|_| world.step(&executor).expect("nothing stops a step"));
        }
        assert_eq!(twins[0].state_hash(), twins[1].state_hash());
        twins[0].save(&mut saved);
        twins[1].restore(&saved).expect("the snapshot of its sources fits");
        baked.add_to(&mut twins[1], |nodes| nodes).expect("it was added before");
    }
    let policy = DetailPolicy::new().with_level(3.0, Detail::FULL).with_level(99.0, Detail::SHARED);
    if twins[1].cull(&[Camera::all_around(Vec3::zero())], &policy, &Executor::serial()).is_ok() {
        twins[1].draw(&Executor::serial()).expect("nothing stops a draw");
    }
    Corpus::Keep
}
