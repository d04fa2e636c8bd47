//! Snapshots of format 1, whose models were read otherwise when they were saved.

use phalanx::animation::{ClipId, Crowd, IkDef, Player};
use phalanx::formats::Model;
use phalanx::math::{Affine, Vec3};
use phalanx::snapshot::{Persist, Snapshot, SnapshotError};

use crate::models::samples::{BVH, Gltf};

/// A section for each of [`files`]. In each, a character is a quarter of a second into the clip,
/// with the joint of source index 1 overridden. The VRM's chain looked along -Z.
const FIXTURE: &[u8] = include_bytes!("../../fixtures/models-1.snapshot");

fn files() -> [(&'static str, Vec<u8>); 3] {
    [("bvh", BVH.into()), ("vrm", Gltf::vrm_0_arm().glb()), ("gltf", Gltf::glowing_arm().glb())]
}

fn crowd(file: &[u8]) -> Crowd {
    let model = Model::from_bytes(file).unwrap();
    let mut crowd = Crowd::new(model.skeleton().clone());
    let clip = crowd.add_clip(model.clips()[0].clone()).unwrap();
    crowd.add_event(clip, model.clips()[0].end() / 2.0, "half").unwrap();
    crowd.add_ik(&IkDef::look_at("look", [(1, 1.0)], Vec3::unit_z())).unwrap();
    crowd
}

#[test]
fn they_open_with_their_clips_and_joints() {
    for (name, file) in files() {
        let mut crowd = crowd(&file);
        crowd.restore(Snapshot::open(FIXTURE).unwrap().root().section(name).unwrap()).unwrap();
        let clip = ClipId::from_index(0);
        assert_eq!(crowd.playbacks(), [Player::looping(clip).at(0.25).into()]);
        let mut joints = vec![Affine::IDENTITY; crowd.skeleton().joint_count()];
        let who = crowd.rows().handles().next().unwrap();
        crowd.write_joints(who, &mut joints).unwrap();
        let overridden = joints[crowd.skeleton().joint_of_source(1).unwrap()];
        crate::models::assert_at(overridden.translation(), [7.0, 8.0, 9.0]);
    }
}

#[test]
fn another_skeleton_is_refused_and_so_are_other_keys_in_the_present_format() {
    let old = Snapshot::open(FIXTURE).unwrap().root().section("bvh").unwrap();
    let refused = crowd(BVH.replace("Arm", "Leg").as_bytes()).restore(old);
    assert!(matches!(refused, Err(SnapshotError::OtherAssets { .. })));

    let mut bytes = Vec::new();
    let new = Snapshot::write(&mut bytes, |out| crowd(BVH.as_bytes()).save(out));
    let refused = crowd(BVH.replace("9e+001", "80").as_bytes()).restore(new.root());
    assert!(matches!(refused, Err(SnapshotError::OtherAssets { .. })));
}
