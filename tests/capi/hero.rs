//! Names, one pose in the engine's buffers, meshes and morph weights.

use std::ffi::CString;

use crate::support::*;

fn fixture(name: &str) -> CString {
    CString::new(format!("{}/tests/fixtures/project-1/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn all_that_a_file_declares_is_counted_and_found_by_name() {
    let (world, path) = (world(), fixture("yard.toml"));
    let kind = get!(phx_world_add_file(world, &def!(phx_default_file_def, path: path.as_ptr())));
    assert_eq!(get!(phx_world_find_team(world, c"friends".as_ptr())), 2u16);
    let model: PhxModel = get!(phx_kind_model(world, kind));
    let info = info!(PhxModelInfo, phx_model_info(model));
    assert_eq!(
        [
            info.layer_count,
            info.event_count,
            info.ik_count,
            info.socket_count,
            info.hit_box_count,
            info.mesh_count
        ],
        [3, 2, 3, 2, 2, 0]
    );
    assert_eq!(list!(u8, phx_model_names(model, PHX_NAMED_SOCKETS)), b"hand\0crown\0");

    let it = list!(PhxCharacter, phx_kind_characters(world, kind))[0];
    let (layer, chain) = (
        get!(phx_model_find_layer(model, c"extra".as_ptr())),
        get!(phx_model_find_ik(model, c"gaze".as_ptr())),
    );
    ok!(phx_character_set_layer_weight(world, it, layer, 0.25, 0.0));
    assert_eq!(info!(PhxLayerInfo, phx_character_layer_info(world, it, layer)).weight, 0.25);
    ok!(phx_character_release_goal(world, it, chain, 0.0));
    assert_ne!(get!(phx_model_find_event(model, c"hit".as_ptr())), PhxEventId::default());
    gives!(PHX_NOT_FOUND, phx_model_find_event(model, c"hot".as_ptr(), &mut PhxEventId::default()));

    let mut joints = vec![PhxAffine::default(); info.joint_count];
    ok!(phx_character_joints(world, it, joints.as_mut_ptr(), joints.len()));
    let hand: u32 = get!(phx_model_find_joint(model, c"right_hand".as_ptr()));
    let socket: PhxAffine =
        get!(phx_character_socket(world, it, get!(phx_model_find_socket(model, c"hand".as_ptr()))));
    assert_at(joints[hand as usize], socket.rows.map(|row| row[3]));
}

#[test]
fn a_pose_is_sampled_blended_and_multiplied_by_the_engines_indices() {
    let Arm { model, slide, .. } = arm();
    let late: PhxClip = get!(phx_model_add_trimmed_clip(model, c"late".as_ptr(), slide, 0.5, 1.0));
    let (other, pairs) = (arm().model, [HAND, HAND, ELBOW, ELBOW, BASE, BASE]);
    let copy =
        get!(phx_model_retarget_clip_with(other, c"copy".as_ptr(), model, late, pairs.as_ptr(), 3));
    let PhxClipInfo { start, end, .. } = info!(PhxClipInfo, phx_model_clip_info(other, copy));
    assert_eq!(end - start, 0.5);

    let ([mut pose, mut rest], mut matrices, mut palette) =
        ([[PhxTransform::default(); 3]; 2], [PhxAffine::default(); 3], PhxAffine::default());
    gives!(PHX_SHORT_BUFFER, phx_model_sample(other, copy, start, pose.as_mut_ptr(), 2));
    ok!(phx_model_sample(other, copy, start, pose.as_mut_ptr(), 3));
    ok!(phx_model_sample(other, PhxClip::default(), 0.0, rest.as_mut_ptr(), 3));
    ok!(phx_pose_blend(pose.as_mut_ptr(), rest.as_ptr(), 0.5, 3));
    pose[ELBOW as usize].translation.x = 2.0;
    ok!(phx_model_local_to_model(other, pose.as_ptr(), matrices.as_mut_ptr(), 3));
    assert_at(matrices[BASE as usize], [0.0, 1.0, 0.25]);
    ok!(phx_model_palette(other, 0, matrices.as_ptr(), 3, &mut palette, 1));
    assert_at(palette, [2.0, 3.0, 0.25]);
}

#[test]
fn looser_tolerances_give_smaller_clips() {
    let (path, loose) =
        (fixture("walker.glb"), def!(phx_default_bake_def, position_tolerance: 0.02));
    let sizes = [null(), &raw const loose].map(|bake| {
        let model: PhxModel =
            get!(phx_model_load_with(path.as_ptr(), &def!(phx_default_load_def, bake: bake)));
        let walk = get!(phx_model_find_clip(model, c"Walk".as_ptr()));
        ok!(phx_model_set_bake(model, &loose));
        let cut = get!(phx_model_add_trimmed_clip(model, c"cut".as_ptr(), walk, 0.0, 1.0));
        [walk, cut].map(|clip| info!(PhxClipInfo, phx_model_clip_info(model, clip)).bytes)
    });
    assert!(sizes[1][0] < sizes[0][0] && sizes[0][1] < sizes[0][0], "{sizes:?}");
    gives!(
        PHX_BAD_ARGUMENT,
        phx_model_set_bake(arm().model, &PhxBakeDef { basis_tolerance: -1.0, ..loose })
    );
}

#[test]
fn morph_weights_follow_a_clip() {
    let (name, rest) = (c"face".as_ptr(), moved(0.0, 0.0, 0.0));
    let def = def!(phx_default_skeleton_def, joint_count: 1, names: &name, parents: &-1, rest_pose: &rest, morph_weight_counts: &2);
    let model: PhxModel = get!(phx_model_create(&raw const def));
    let (times, values) = ([0.0, 1.0], [0.0, 1.0, 1.0, 0.0]);
    let track = def!(phx_default_track_def, property: PHX_PROPERTY_MORPH_WEIGHTS, key_count: 2, times: times.as_ptr(), values: values.as_ptr());
    let clip = get!(phx_model_add_clip(
        model,
        &def!(phx_default_clip_def, name: name, tracks: &track, track_count: 1)
    ));
    assert_eq!(info!(PhxJointInfo, phx_model_joint_info(model, 0)).morph_weight_count, 2);

    let ((world, kind, it), mut weights) = (stage(&kind_def(model)), [0.0; 4]);
    play(world, it, clip);
    ok!(phx_world_step(world));
    ok!(phx_kind_morph_weights(world, kind, weights.as_mut_ptr(), 2));
    ok!(phx_model_sample_morph_weights(model, clip, 0.5, weights[2..].as_mut_ptr(), 2));
    assert_eq!(weights, [0.25, 0.75, 0.5, 0.5]);
}

#[test]
fn a_files_mesh_is_read_morphed_and_skinned() {
    unsafe extern "C-unwind" fn read(
        _: *mut c_void,
        _: *const c_char,
        bytes: *mut *const c_void,
        size: *mut usize,
    ) -> PhxBool {
        static CORNERS: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
        unsafe { (*bytes, *size) = (CORNERS.as_ptr().cast(), 36) };
        1
    }
    let gltf = r#"{"asset":{"version":"2.0"},"nodes":[{"mesh":0}],"materials":[{"name":"tin"}],"buffers":[{"uri":"a","byteLength":36}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0},"targets":[{"POSITION":0}],"material":0}]}],
        "bufferViews":[{"buffer":0,"byteLength":36}],"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}]}"#;
    let model: PhxModel =
        get!(phx_model_from_bytes(gltf.as_ptr().cast(), gltf.len(), Some(read), null_mut()));
    let mesh = info!(PhxMeshInfo, phx_model_mesh_info(model, 0));
    assert_eq!(
        (
            mesh.vertex_count,
            mesh.triangle_count,
            mesh.skin,
            mesh.part,
            &*text(mesh.material),
            mesh.normals
        ),
        (3, 1, -1, 0, "tin", null())
    );
    let target = info!(PhxMorphTargetInfo, phx_model_morph_target_info(model, 0, 0));
    assert_eq!(
        unsafe { [*mesh.positions.add(1), *target.positions.add(2)] },
        [vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0)]
    );

    let (palette, mut out) = (at(0.0, 0.0, 5.0), [PhxVec3::default(); 3]);
    let def = def!(phx_default_skinning_def, palette: &palette, palette_count: 1, morph_weights: &0.5, morph_weight_count: 1, capacity: 3, positions: out.as_mut_ptr());
    gives!(PHX_BAD_ARGUMENT, phx_model_skin_mesh(model, 1, &def));
    ok!(phx_model_skin_mesh(model, 0, &def));
    assert_eq!(out[1], vec3(1.5, 0.0, 5.0));
}
