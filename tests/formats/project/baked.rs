//! Baked files.

use super::*;

const HEADER: usize = 28;

#[test]
fn a_baked_project_plays_and_draws_as_its_sources_do_and_shares_their_snapshots() {
    for (files, first) in [
        (Files::yard(), "yard.toml"),
        (Files::yard().edit("walker.toml", "tolerance = 0.001", ""), "walker.toml"),
    ] {
        let sources = files.load(first).unwrap();
        let baked = open_baked(&sources.bake()).unwrap();
        assert!(baked.bake() == sources.bake() && baked.check().is_empty());
        let [mut one, mut other] = [sources, baked].map(|it| it.world().unwrap());
        run(&mut one, 40);
        other.restore(&saved(&one)).unwrap();
        let [one, other] = [one, other].map(|mut world| {
            run(&mut world, 40);
            world.draw(&Executor::serial()).unwrap();
            (saved(&world), crate::common::bits(world.kinds()[0].palettes()))
        });
        assert!(one == other);
    }
}

#[test]
fn damage_is_refused_with_its_cause() {
    let bytes = Files::yard().load("yard.toml").unwrap().bake();
    let refusal = |bytes: &[u8]| open_baked(bytes).unwrap_err().to_string();
    let changed = |at: usize| {
        let mut bytes = bytes.clone();
        bytes[at] ^= 2;
        refusal(&bytes)
    };
    (1..bytes.len()).for_each(|length| {
        assert!(refusal(&bytes[..length]).starts_with("game.phx: error: it is cut short"))
    });
    (20..bytes.len()).step_by(7).for_each(|at| assert!(changed(at).contains("checksum")));
    assert!(
        changed(8).contains("version 3, and this release reads 1")
            && changed(0).contains("no baked file")
    );
    assert!(refusal(&[&bytes[..], b"\n"].concat()).contains("1 bytes after its end"));
    assert!(refusal(&[&bytes[..6], &bytes[7..]].concat()).contains("as if it were text"));
}

#[test]
fn whatever_is_behind_a_true_checksum_is_refused_or_plays() {
    let (bytes, mut random, mut played) =
        (Files::yard().load("yard.toml").unwrap().bake(), phalanx::math::Random::new(1), 0);
    for _ in 0..crate::common::effort(600) {
        let mut bytes = bytes.clone();
        let at = HEADER + random.below(bytes.len() - HEADER);
        bytes[at] = [0, 0x7f, 0xff, random.bits() as u8][random.below(4)];
        let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[HEADER..]);
        bytes[HEADER - 8..HEADER].copy_from_slice(&checksum.to_le_bytes());
        if let Ok(mut world) = open_baked(&bytes).and_then(|it| it.world()) {
            world.step(&Executor::serial()).unwrap();
            played += 1;
        }
    }
    assert!(played > 10);
}

#[test]
fn a_level_of_tiles_that_is_not_flat_is_refused() {
    let mut bytes = Files::yard().load("yard.toml").unwrap().bake();
    // It is the rise of the last run of cells.
    *bytes.last_mut().unwrap() = 2;
    let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[28..]);
    bytes[20..28].copy_from_slice(&checksum.to_le_bytes());
    let refusal = Files::yard().with("a.phx", bytes).load("a.phx").unwrap_err();
    assert!(refusal.to_string().contains("floors"), "{refusal}");
}
