//! Cameras, instances and shared poses.

use crate::support::*;

fn instances(world: PhxWorld, kind: PhxKind, level: usize) -> Vec<(PhxCharacter, PhxInstance)> {
    let info = info!(PhxInstancesInfo, phx_kind_instances(world, kind, level));
    (0..info.count).map(|at| unsafe { (*info.characters.add(at), *info.records.add(at)) }).collect()
}

#[test]
fn a_cull_lists_the_near_with_palettes_and_the_far_with_shared_poses() {
    let Arm { model, slide, grip } = arm();
    let (world, kind, near) = stage(&kind_def(model));
    let [far, _beside] = [0.5, 50.0].map(|x| spawn(world, kind, x));
    play(world, far, slide);
    ok!(phx_world_simulate(world));
    gives!(PHX_NOT_FOUND, phx_kind_shared_socket(world, kind, grip, &mut 0));

    let tiny = def!(phx_default_sharing_def, max_bytes: 10);
    gives!(PHX_BAD_ARGUMENT, phx_kind_bake_shared_poses(world, kind, &tiny));
    let identity = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0];
    let camera = def!(phx_default_camera_def, view_projection: identity.as_ptr());
    let levels =
        [def!(phx_default_detail_level_def), def!(phx_default_detail_level_def, shared: 1)];
    let policy = def!(phx_default_policy_def, levels: levels.as_ptr(), level_count: 2, budget: 1);
    ok!(phx_world_cull(world, &camera, 1, &policy));
    ok!(phx_kind_bake_shared_poses(world, kind, &def!(phx_default_sharing_def, rate: 8.0)));
    ok!(phx_world_cull(world, &camera, 1, &policy));

    let (own, shared) = (instances(world, kind, 0), instances(world, kind, 1));
    assert!(own.len() == 1 && own[0].0 == near && shared.len() == 1 && shared[0].0 == far);
    assert_at(shared[0].1.root, [0.5, 0.0, 0.0]);
    let table = info!(PhxSharedPosesInfo, phx_kind_shared_poses(world, kind));
    let socket: usize = get!(phx_kind_shared_socket(world, kind, grip));
    assert_eq!((table.stride, table.revision, socket), (2, 2, 1));
    let frame = ((shared[0].1.words[0] & 0xff_ffff) as usize + 128) / 256;
    assert!(frame < table.frame_count);
    assert_at(unsafe { *table.matrices.add(frame * table.stride + socket) }, [0.0, 3.0, 0.25]);

    let (mut info, size) = (PhxInstancesInfo::default(), size_of::<PhxInstancesInfo>());
    gives!(PHX_BAD_ARGUMENT, phx_kind_instances(world, kind, 2, &mut info, size));
    let blind = def!(phx_default_camera_def, no_eye: 1);
    gives!(PHX_BAD_POINTER, phx_world_cull(world, &blind, 1, &policy));
    gives!(
        PHX_BAD_ARGUMENT,
        phx_world_cull(world, &PhxCameraDef { zoom: 0.0, ..camera }, 1, &policy)
    );
}

#[test]
fn a_new_buffer_gets_those_who_skip_frames_in_32_bytes_each() {
    let (world, _, it) =
        stage(&PhxKindDef { layout: PHX_LAYOUT_SIMILARITY, ..kind_def(arm().model) });
    ok!(phx_character_set_detail(world, it, 100, PhxJointSet::default()));
    let draw = |age| {
        let mut floats = [9.0; 8];
        let buffer = PhxPalettes { floats: floats.as_mut_ptr(), capacity: 8 };
        ok!(phx_world_draw_aged(world, age, &buffer, 1));
        ok!(phx_world_simulate(world));
        floats
    };
    let posed = [0.0, 0.0, 0.0, 1.0, 0.0, 3.0, 0.0, 1.0];
    assert_eq!([2, 2, 2, 0].map(draw), [posed, posed, [9.0; 8], posed]);
}
