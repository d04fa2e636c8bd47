//! Which changes to definitions a snapshot survives.

use phalanx::animation::*;
use phalanx::math::{Quat, Transform, Vec3};
use phalanx::snapshot::{Snapshot, SnapshotError};
use phalanx::{Executor, StateHasher};

use crate::persist::cast::*;

#[test]
fn definitions_may_be_added_before_or_after_the_others() {
    let (mut first, executor) = (busy(20, 1), Executor::serial());
    let (bytes, seen) = (save(&first), looks(&mut first, &executor));
    let later = Dice(2).play(&mut first, 6, &executor);
    let mut appended = busy(5, 3);
    add_extras(&mut appended);
    for mut crowd in [Cast { extras: true, ..Cast::default() }.crowd(), appended] {
        let extra = crowd.find_layer("extra").unwrap();
        let who = Dice(0).spawn(&mut crowd);
        crowd.character(who).unwrap().set_layer_weight(extra, 0.5, 0.0).unwrap();
        restore(&mut crowd, &bytes).unwrap();
        for who in crowd.rows().handles().collect::<Vec<_>>() {
            assert_eq!(crowd.character(who).unwrap().layer_weight(extra), Ok(1.0));
        }
        assert_eq!(looks(&mut crowd, &executor), seen);
        assert_eq!(Dice(2).play(&mut crowd, 6, &executor), later);

        let refused = restore(&mut first, &save(&crowd)).unwrap_err();
        assert!(matches!(refused, SnapshotError::OtherAssets { .. }), "{refused}");
    }
}

#[test]
fn another_bake_keeps_a_snapshot_valid() {
    let bytes = save(&busy(10, 1));
    let bake = BakeOptions::default().with_position_tolerance(0.05).with_basis_tolerance(0.05);
    let mut crowd = Cast { bake, ..Cast::default() }.crowd();
    restore(&mut crowd, &bytes).unwrap();
    assert!(save(&crowd) == bytes);
}

#[test]
fn a_changed_definition_is_refused_by_name() {
    let (bytes, cast) = (save(&busy(5, 1)), Cast::default);
    for (changed, expected) in [
        (Cast { bone: 0.5, ..cast() }, "the skeleton is different"),
        (Cast { walk: 0.31, ..cast() }, "clip `walk` is different"),
        (Cast { height: true, ..cast() }, "clip `run` is different"),
        (Cast { run_speed: 3.0, ..cast() }, "clip `move` is different"),
        (Cast { mark: 0.3, ..cast() }, "clip `walk` has no mark `step` at 0.25 s"),
        (Cast { mask: 0.5, ..cast() }, "layer `upper` is different"),
        (Cast { layer: "arms", ..cast() }, "layer `upper` is missing"),
        (Cast { limit: 0.6, ..cast() }, "IK chain `look` is different"),
        (Cast { socket: 3, ..cast() }, "socket `hat` is different"),
        (Cast { radius: 0.2, ..cast() }, "hit box 0 is missing or different"),
        (Cast { kept: 3, ..cast() }, "joint set 1 is missing or different"),
    ] {
        let mut crowd = changed.crowd();
        Dice(0).spawn(&mut crowd);
        let before = save(&crowd);
        match restore(&mut crowd, &bytes) {
            Err(SnapshotError::OtherAssets { cause, .. }) => assert_eq!(cause, expected),
            other => panic!("{other:?}, and not {expected}"),
        }
        assert!(save(&crowd) == before);
    }
}

fn fingerprints(crowd: &Crowd, kind: &str) -> Vec<u64> {
    let bytes = save(crowd);
    let definitions = Snapshot::open(&bytes).unwrap().root().section("definitions").unwrap();
    let field = definitions.section(kind).unwrap().field("fingerprints").unwrap();
    field.column().unwrap().iter().map(|[print]| print).collect()
}

#[test]
fn a_clip_s_fingerprint_is_the_documented_one_however_its_tracks_are_given() {
    let mut expected = StateHasher::new();
    expected.integer(4).bytes(b"clip");
    expected.integer(0).integer(0).integer(0).integer(1).floats(&[0.0]);
    expected.integer(4).floats(&[0.0, 0.0, 0.0, 1.0]);
    expected.integer(3).integer(1).integer(1).integer(1).floats(&[2.0]);
    expected.integer(3).floats(&[0.0, 1.0, 0.0]);

    let turn = Track::rotation(4, &[0.0], &[Quat::IDENTITY]);
    let turn = turn.with_interpolation(Interpolation::Step);
    let shift = |x| Track::translation(1, &[2.0], &[Vec3::new(x, 1.0, 0.0)]);
    let mut crowd = Crowd::new(skeleton_of(0.4));
    for tracks in [
        vec![turn.clone(), shift(0.0)],
        vec![shift(5.0), shift(-0.0), Track::scale(2, &[], &[]), turn],
    ] {
        let mut def = ClipDef::new("any");
        tracks.into_iter().for_each(|track| def.add_track(track));
        let clip = Clip::bake(crowd.skeleton(), &def, &BakeOptions::default());
        crowd.add_clip(clip.unwrap()).unwrap();
    }
    assert_eq!(fingerprints(&crowd, "clips"), [expected.finish(); 2]);
}

/// If this fails, snapshots that users have kept no longer open.
#[test]
fn fingerprints_and_fields_never_change() {
    let bytes = save(&Cast::default().crowd());
    assert_eq!(StateHasher::new().bytes(&bytes).finish(), 15515570731654172038);
}

#[test]
fn overridden_joints_are_stored_by_source_index() {
    let mut crowd = Cast::default().crowd();
    let who = Dice(0).spawn(&mut crowd);
    crowd.override_joint(who, 1, Transform::IDENTITY, 1.0).unwrap();
    let bytes = save(&crowd);
    let overrides = Snapshot::open(&bytes).unwrap().root().section("overrides").unwrap();
    assert_eq!(overrides.value::<u32>("joint"), Ok(3));
}
