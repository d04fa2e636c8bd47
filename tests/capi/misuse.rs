//! Mistakes that a caller may make. The macros of `support` try null outputs and stale worlds on every call.

use std::mem::offset_of;

use crate::support::*;

#[test]
fn ids_that_name_nothing_are_stale() {
    let Arm { model, grip, .. } = arm();
    let (world, kind, gone) = stage(&kind_def(model));
    ok!(phx_character_despawn(world, gone));
    let heir = spawn(world, kind, 0.0);
    assert_eq!(heir.row, gone.row);
    for it in [gone, PhxCharacter::default(), PhxCharacter { row: u32::MAX, generation: u32::MAX }]
    {
        gives!(PHX_STALE_ID, phx_character_despawn(world, it));
        gives!(PHX_STALE_ID, phx_character_set_root(world, it, &at(0.0, 0.0, 0.0)));
        gives!(PHX_STALE_ID, phx_character_mount(world, heir, it, grip));
        gives!(PHX_STALE_ID, phx_character_palette_offset(world, it, &mut 0));
        gives!(PHX_STALE_ID, phx_kind_pause(world, kind, &it, 1));
    }
    for id in [0, 2, 257, 65_537, u32::MAX] {
        let play = def!(phx_default_play_def, clip: PhxClip { id });
        gives!(PHX_STALE_ID, phx_character_play(world, heir, &play));
        gives!(PHX_STALE_ID, phx_kind_characters(world, PhxKind { id }, null_mut(), 0, &mut 0));
        gives!(PHX_STALE_ID, phx_variable_type(world, PhxVariable { kind, id }, &mut 0));
        gives!(
            PHX_STALE_ID,
            phx_character_socket(world, heir, PhxSocket { id }, &mut PhxAffine::default())
        );
    }
    ok!(phx_world_destroy(world));
    for id in [world.id, 0, model.id, crate::support::world().id | 1 << 31] {
        gives!(PHX_STALE_ID, phx_world_destroy(PhxWorld { id }));
    }
}

#[test]
fn null_inputs_and_unknown_enum_values_are_refused() {
    let Arm { model, slide, .. } = arm();
    let (world, mut kind, it) = stage(&kind_def(model));
    gives!(PHX_BAD_POINTER, phx_character_play(world, it, null()));
    gives!(PHX_BAD_POINTER, phx_model_load(null(), &mut PhxModel::default()));
    gives!(PHX_BAD_POINTER, phx_world_restore(world, null(), 8));
    gives!(PHX_BAD_POINTER, phx_block_dt(null(), &mut 0.0));
    gives!(
        PHX_BAD_POINTER,
        phx_world_add_kind(world, &PhxKindDef { node_count: 1, ..kind_def(model) }, &mut kind)
    );
    gives!(PHX_BAD_ARGUMENT, phx_model_find_joint(model, c"\xFF".as_ptr(), &mut 0));
    gives!(PHX_BAD_ARGUMENT, phx_world_steps_due(world, f64::NAN, &mut 0));
    gives!(PHX_BAD_ARGUMENT, phx_world_run_stage(world, 10));
    assert_eq!(message(), "10 is no PhxStage");
    gives!(PHX_BAD_ARGUMENT, phx_scene_changed(world, 2, null_mut(), 0, &mut 0));
    gives!(
        PHX_BAD_ARGUMENT,
        phx_character_play(world, it, &def!(phx_default_play_def, clip: slide, wrap: 3))
    );
    gives!(
        PHX_BAD_ARGUMENT,
        phx_world_create(&def!(phx_default_world_def, backend: 4), &mut PhxWorld::default())
    );

    let good = PhxKindDef { name: c"other".as_ptr(), ..kind_def(model) };
    let variable = def!(phx_default_variable_def, name: c"x".as_ptr(), element: 18);
    for def in [
        PhxKindDef { layout: 4, ..good },
        PhxKindDef { matrices: 5, ..good },
        PhxKindDef { variables: &variable, variable_count: 1, ..good },
    ] {
        gives!(PHX_BAD_ARGUMENT, phx_world_add_kind(world, &def, &mut kind));
    }
    assert_eq!(info!(PhxWorldInfo, phx_world_info(world)).kind_count, 1);
}

#[test]
fn each_thread_has_its_own_message() {
    gives!(PHX_STALE_ID, phx_world_step(PhxWorld::default()));
    assert_eq!(std::thread::spawn(message).join().unwrap(), "");
    assert_eq!(message(), "the world is null");
}

/// A struct as a later header has it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Newer<T>(T, u64);

#[test]
fn definitions_may_be_older_or_newer() {
    let Arm { model, slide, .. } = arm();
    let (world, _, it) = stage(&kind_def(model));
    let mut older = PhxPlayDef { speed: 9.0, ..Default::default() };
    ok!(phx_default_play_def(&raw mut older, offset_of!(PhxPlayDef, speed)));
    assert_eq!(older.speed, 9.0);
    older.clip = slide;
    ok!(phx_character_play(world, it, &older));
    assert_eq!(info!(PhxLayerInfo, phx_character_layer_info(world, it, older.layer)).speed, 1.0);
    for size in [0, 13, 1 << 20] {
        gives!(PHX_BAD_ARGUMENT, phx_character_play(world, it, &PhxPlayDef { size, ..older }));
    }

    let mut newer = [Newer(PhxVariableDef::default(), 9); 2];
    for (def, name) in newer.iter_mut().zip([c"a", c"b"]) {
        ok!(phx_default_variable_def(
            (&raw mut *def).cast::<PhxVariableDef>(),
            size_of::<Newer<PhxVariableDef>>()
        ));
        def.0.name = name.as_ptr();
    }
    let def = |newer: &[Newer<PhxVariableDef>]| PhxKindDef {
        variables: newer.as_ptr().cast(),
        variable_count: 2,
        ..kind_def(model)
    };
    let (world, mut kind, _) = stage(&def(&newer));
    let _: PhxVariable = get!(phx_kind_find_variable(world, kind, c"b".as_ptr()));
    newer[1].1 = 1;
    gives!(PHX_UNSUPPORTED, phx_world_add_kind(world, &def(&newer), &mut kind));
}

#[test]
fn results_may_be_older_or_newer() {
    let world = world();
    for id in [1, 2] {
        let _: PhxTimer = get!(phx_timer_schedule(world, &def!(phx_default_timer_def, id: id)));
    }
    ok!(phx_world_step(world));
    let newer = list!(
        Newer<PhxTimerEvent>,
        phx_world_timer_events(world),
        size_of::<Newer<PhxTimerEvent>>()
    );
    assert_eq!((newer[0].0.id, newer[1].0.id), (1, 2));
    let mut older = [9u64; 3];
    ok!(phx_world_timer_events(world, older.as_mut_ptr().cast(), 8, 2, &mut 0));
    assert_eq!(older, [newer[0].0.timer.id, newer[1].0.timer.id, 9]);

    let mut info = Newer(PhxWorldInfo::default(), 9);
    ok!(phx_world_info(world, (&raw mut info).cast(), size_of::<Newer<PhxWorldInfo>>()));
    assert_eq!((info.0.step_count, info.1), (1, 0));
}
