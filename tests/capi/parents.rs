//! The engine's decorators and composites, and nodes that ask for poses.

use std::sync::Mutex;

use crate::support::*;

fn number(world: PhxWorld, kind: PhxKind, name: &std::ffi::CStr, it: PhxCharacter) -> f64 {
    let value: PhxValue =
        get!(phx_variable_get(world, get!(phx_kind_find_variable(world, kind, name.as_ptr())), it));
    value.real
}

#[test]
fn a_composite_runs_and_halts_children_and_shares_variables_with_them() {
    /// Counts up, and runs its first child while the count is under 25, and then its second.
    unsafe extern "C-unwind" fn switch(block: *mut PhxBlock) {
        let (PhxBlock { mask, ports, child_count, .. }, mut answers) =
            (unsafe { *block }, PhxAnswers::default());
        let count = unsafe { *ports }.cast::<f32>();
        let child = unsafe {
            *count += 1.0;
            usize::from(*count >= 25.0)
        };
        assert_eq!(child_count, 2);
        gives!(PHX_BAD_ARGUMENT, phx_block_tick_child(block, 2, mask, &mut answers));
        if child == 1 {
            assert_eq!(get!(phx_block_child_running(block, 0)), 1u64);
            ok!(phx_block_halt_child(block, 0, mask));
        }
        ok!(phx_block_tick_child(block, child, mask, &mut answers));
        unsafe { ((*block).success, (*block).running) = (answers.success, answers.running) };
    }
    unsafe extern "C-unwind" fn forever(block: *mut PhxBlock) {
        ok!(phx_block_tick_child(block, 0, !0, &mut PhxAnswers::default()));
        unsafe { (*block).running = !0 };
    }
    let port = def!(phx_default_port_def, name: c"count".as_ptr(), direction: PHX_DIRECTION_OUTPUT);
    let nodes = [
        def!(phx_default_node_def, name: c"Later".as_ptr(), callback: Some(switch), children: PHX_CHILDREN_SOME, ports: &port, port_count: 1),
        def!(phx_default_node_def, name: c"Forever".as_ptr(), callback: Some(forever), children: PHX_CHILDREN_ONE),
    ];
    let tree = tree(
        "<Later><Forever _onHalted='count += 100'><Script code='count += 10'/></Forever><Script code='count *= 2'/></Later>",
    );
    let count = def!(phx_default_variable_def, name: c"count".as_ptr());
    let (world, kind, it) = stage(&PhxKindDef {
        tree,
        nodes: nodes.as_ptr(),
        node_count: 2,
        variables: &count,
        variable_count: 1,
        ..kind_def(arm().model)
    });
    let counts = [(); 4].map(|()| {
        ok!(phx_world_simulate(world));
        number(world, kind, c"count", it)
    });
    assert_eq!(counts, [11.0, 22.0, 33.0, 268.0]);
    assert_eq!(get!(phx_character_answer(world, it, PhxTreeNode::default())), PHX_ANSWER_SUCCESS);
}

#[test]
fn a_node_sees_sockets_and_casts_rays_as_things_were_before_the_trees() {
    struct Seen(PhxSocket, Mutex<Vec<(f32, u32, f32)>>);
    unsafe extern "C-unwind" fn look(block: *mut PhxBlock) {
        let (PhxBlock { world, user, roots, .. }, mut all) =
            (unsafe { *block }, [PhxCharacter::default(); PHX_BLOCK]);
        let Seen(grip, seen) = unsafe { &*user.cast() };
        unsafe { (*roots).rows[0][3] += 1.0 };
        let ray = def!(phx_default_ray_def, origin: vec3(10.0, 3.0, 0.0), direction: vec3(-1.0, 0.0, 0.0));
        let (mut socket, mut hit) = (PhxAffine::default(), PhxCharacterHit::default());
        gives!(PHX_OK, phx_block_characters(block, all.as_mut_ptr()));
        gives!(PHX_OK, phx_character_socket(world, all[0], *grip, &mut socket));
        gives!(PHX_OK, phx_world_cast_ray(world, &ray, &mut hit, size_of_val(&hit)));
        gives!(
            PHX_BAD_ARGUMENT,
            phx_world_cast_ray(
                world,
                &PhxRayDef { steps_ago: 1, ..ray },
                &mut hit,
                size_of_val(&hit)
            )
        );
        seen.lock().unwrap().push((
            socket.rows[0][3],
            hit.character.generation.min(1),
            hit.distance,
        ));
    }
    let Arm { model, grip, .. } = arm();
    let _: PhxHitBox = get!(phx_model_add_hit_box(
        model,
        &def!(phx_default_hit_box_def, joint: HAND, radius: 0.5)
    ));
    let seen = Seen(grip, Mutex::default());
    let node = def!(phx_default_node_def, name: c"Look".as_ptr(), callback: Some(look), uses: PHX_USES_POSES, user: (&raw const seen).cast_mut().cast());
    let (world, ..) = stage(&PhxKindDef {
        tree: tree("<Look/>"),
        nodes: &node,
        node_count: 1,
        ..kind_def(model)
    });
    (0..2).for_each(|_| ok!(phx_world_simulate(world)));
    ok!(phx_world_set_obstacles(
        world,
        &PhxAabb { min: vec3(6.0, 0.0, -1.0), max: vec3(7.0, 5.0, 1.0) },
        1
    ));
    (0..2).for_each(|_| ok!(phx_world_simulate(world)));
    assert_eq!(
        *seen.1.lock().unwrap(),
        [(0.0, 1, 9.5), (1.0, 1, 8.5), (2.0, 0, 0.0), (3.0, 0, 0.0)]
    );
}
