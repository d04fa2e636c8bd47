//! Calls on many characters, and from many threads.

use std::sync::Barrier;

use crate::support::*;

#[test]
fn readers_run_beside_one_another_and_keep_a_writer_out() {
    unsafe extern "C-unwind" fn wait(
        user: *mut c_void,
        count: u32,
        job: PhxJobFn,
        context: *mut c_void,
    ) {
        if let Some(barrier) = unsafe { &mut *user.cast::<Option<&Barrier>>() }.take() {
            barrier.wait();
            barrier.wait();
        }
        (0..count).for_each(|index| unsafe { job.unwrap()(context, index) });
    }
    let (barrier, Arm { model, grip, .. }) = (Barrier::new(2), arm());
    let mut gate = Some(&barrier);
    let def = def!(phx_default_world_def, run_jobs: Some(wait), thread_count: 2, user: (&raw mut gate).cast());
    let world: PhxWorld = get!(phx_world_create(&raw const def));
    let kind = get!(phx_world_add_kind(world, &kind_def(model)));
    let all: Vec<_> = (0..20_000).map(|_| spawn(world, kind, 2.0)).collect();
    let it = all[19_999];
    std::thread::scope(|scope| {
        scope.spawn(|| {
            ok!(phx_kind_sockets(
                world,
                kind,
                grip,
                PHX_POSE_CURRENT,
                vec![at(0.0, 0.0, 0.0); 20_000].as_mut_ptr(),
                20_000
            ))
        });
        barrier.wait();
        let statuses = unsafe {
            [
                phx_character_root(world, it, &mut Default::default()),
                phx_character_socket(world, it, grip, &mut Default::default()),
                phx_character_layer_info(
                    world,
                    it,
                    PhxLayer::default(),
                    &mut Default::default(),
                    size_of::<PhxLayerInfo>(),
                ),
                phx_world_cast_ray(
                    world,
                    &def!(phx_default_ray_def),
                    &mut Default::default(),
                    size_of::<PhxCharacterHit>(),
                ),
                phx_world_nearest(
                    world,
                    &def!(phx_default_query_def),
                    &mut Default::default(),
                    size_of::<PhxNearby>(),
                ),
                phx_world_state_hash(world, &mut 0),
                phx_world_save(world, null_mut(), 0, &mut 0),
                phx_world_step(world),
            ]
        };
        barrier.wait();
        assert_eq!(statuses, [PHX_OK, PHX_OK, PHX_OK, PHX_OK, PHX_OK, PHX_OK, PHX_OK, PHX_BUSY]);
    });
}

#[test]
fn a_batch_is_done_whole_or_not_at_all() {
    let (world, kind, first) = stage(&kind_def(arm().model));
    let (roots, mut all) = ([at(1.0, 0.0, 0.0), at(2.0, 0.0, 0.0)], [PhxCharacter::default(); 2]);
    ok!(phx_world_spawn(
        world,
        &def!(phx_default_spawn_def, kind: kind),
        roots.as_ptr(),
        2,
        all.as_mut_ptr()
    ));
    assert_eq!(get!(phx_character_root(world, all[1])), roots[1]);

    let (mixed, palette) = ([first, PhxCharacter::default()], |it| -> i64 {
        ok!(phx_world_step(world));
        get!(phx_character_palette_offset(world, it))
    });
    gives!(PHX_STALE_ID, phx_world_set_details(world, mixed.as_ptr(), [0, 0].as_ptr(), null(), 2));
    ok!(phx_world_set_details(
        world,
        all.as_ptr(),
        [0, 1].as_ptr(),
        [PhxJointSet::default(); 2].as_ptr(),
        2
    ));
    assert_eq!([first, all[0], all[1]].map(palette), [0, -1, 24]);

    gives!(PHX_STALE_ID, phx_world_despawn(world, mixed.as_ptr(), 2));
    ok!(phx_world_despawn(world, [all[0], all[1], all[0]].as_ptr(), 3));
    assert_eq!(info!(PhxKindInfo, phx_kind_info(world, kind)).alive_count, 1);
}

#[test]
fn a_drawn_root_is_between_two_steps() {
    let (world, kind, it) = stage(&kind_def(arm().model));
    ok!(phx_world_interpolate(world));
    assert_eq!(get!(phx_world_steps_due(world, 0.375)), 1u32);
    ok!(phx_world_simulate(world));
    ok!(phx_character_set_root(world, it, &at(4.0, 0.0, 0.0)));
    ok!(phx_world_interpolate(world));
    let mut root = PhxAffine::default();
    ok!(phx_kind_drawn_roots(world, kind, &mut root, 1));
    assert_at(root, [2.0, 0.0, 0.0]);
}
