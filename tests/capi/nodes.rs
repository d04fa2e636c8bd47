//! The engine's own nodes.

use std::sync::{Barrier, Mutex};

use crate::support::*;

type Callback<'a> = &'a (dyn Fn(&mut PhxBlock) + Sync);

/// A world whose tree is `xml`, in which `Mine` calls a closure with a port `step` and an output `sum`.
fn stage_with(
    arm: Arm,
    xml: &str,
    hooks: u32,
    callback: &Callback,
) -> (PhxWorld, PhxKind, PhxCharacter) {
    unsafe extern "C-unwind" fn forward(block: *mut PhxBlock) {
        unsafe { (*(*block).user.cast::<Callback>())(&mut *block) }
    }
    let ports = [
        def!(phx_default_port_def, name: c"step".as_ptr(), initial: real(1.0)),
        def!(phx_default_port_def, name: c"sum".as_ptr(), direction: PHX_DIRECTION_OUTPUT),
    ];
    let (user, events) = ((&raw const *callback).cast_mut().cast(), [c"done".as_ptr()]);
    let node = def!(phx_default_node_def, name: c"Mine".as_ptr(), callback: Some(forward), user: user,
        ports: ports.as_ptr(), port_count: 2, events: events.as_ptr(), event_count: 1, hooks: hooks, uses: PHX_USES_QUERIES);
    stage(&PhxKindDef { tree: tree(xml), nodes: &node, node_count: 1, ..kind_def(arm.model) })
}

#[test]
fn a_node_is_called_once_a_block_and_steers_its_agents() {
    let (arm, calls) = (arm(), Mutex::new(Vec::new()));
    let tick: Callback = &|block| {
        calls.lock().unwrap().push((block.first_row, block.mask));
        let mut characters = [PhxCharacter::default(); PHX_BLOCK];
        let [mut seconds, mut random] = [[-1.0; PHX_BLOCK]; 2];
        let lent = &raw const *block;
        ok!(phx_block_characters(lent, characters.as_mut_ptr()));
        ok!(phx_block_dt(lent, seconds.as_mut_ptr()));
        ok!(phx_block_random(lent, random.as_mut_ptr()));
        assert!(seconds[0] == 0.25 && (0.0..1.0).contains(&random[0]) && random[0] != random[1]);
        ok!(phx_block_emit(lent, 2, 0, &real(3.0)));
        gives!(PHX_BAD_ARGUMENT, phx_block_emit(lent, 2, 1, null()));

        play(block.world, characters[1], arm.slide);
        let outsider = PhxCharacter { row: characters[1].row ^ 64, ..characters[1] };
        gives!(PHX_STALE_ID, phx_character_set_root(block.world, outsider, &at(0.0, 0.0, 0.0)));
        unsafe {
            let [step, sum] = [0, 1].map(|port| (*block.ports.add(port)).cast::<f32>());
            *sum.add(1) += *step.add(1);
            *block.written.add(1) = 2;
            (*block.roots.add(1)).rows[1][3] = 8.0;
        }
        (block.success, block.running) = (1, 2);
    };
    let (world, kind, _) = stage_with(arm, r#"<Mine step="2.5"/>"#, 0, &tick);
    let last = (1..67).map(|_| spawn(world, kind, 0.0)).collect::<Vec<_>>().split_off(63);
    ok!(phx_world_step(world));

    assert_eq!(*calls.lock().unwrap(), [(0, u64::MAX), (64, 7)]);
    let root = PhxTreeNode::default();
    let answers: Vec<u32> =
        last.iter().map(|&it| get!(phx_character_answer(world, it, root))).collect();
    assert_eq!(answers, [PHX_ANSWER_SUCCESS, PHX_ANSWER_RUNNING, PHX_ANSWER_FAILURE]);
    assert_at(get!(phx_character_socket(world, last[1], arm.grip)), [0.0, 11.0, 0.25]);
    let sum = get!(phx_kind_find_variable(world, kind, c"sum".as_ptr()));
    let [unset, written]: [PhxValue; 2] =
        [0, 1].map(|i| get!(phx_variable_get(world, sum, last[i])));
    assert_eq!((unset.tag, written.real), (PHX_TYPE_NONE, 2.5));
    let events = list!(PhxTreeEvent, phx_world_tree_events(world), size_of::<PhxTreeEvent>());
    assert_eq!((events.len(), events[1].character), (2, last[1]));
    assert_eq!((&*text(events[1].name), events[1].value.real), ("done", 3.0));
    gives!(PHX_STALE_ID, phx_block_emit(&PhxBlock::default(), 1, 0, null()));
}

#[test]
fn a_node_hears_of_the_hooks_that_it_asks_for() {
    let heard = Mutex::new(Vec::new());
    let listen: Callback = &|block| {
        heard.lock().unwrap().push(block.hook + block.signal_id + block.signal_data as u32);
        block.running = block.mask;
    };
    let take = || std::mem::take(&mut *heard.lock().unwrap());
    let hooks = 0x3FF & !(1 << PHX_HOOK_END);
    let (world, kind, it) = stage_with(arm(), "<Mine/>", hooks, &listen);
    ok!(phx_character_set_think_interval(world, it, 1));
    ok!(phx_world_simulate(world));
    assert_eq!(take(), [PHX_HOOK_SPAWN, PHX_HOOK_START, PHX_HOOK_TICK]);
    ok!(phx_kind_pause(world, kind, null(), PHX_EVERYONE));
    ok!(phx_world_simulate(world));
    ok!(phx_kind_resume(world, kind, &it, 1));
    ok!(phx_character_post(world, it, 100, 20));
    ok!(phx_world_simulate(world));
    assert_eq!(take(), [PHX_HOOK_PAUSE, PHX_HOOK_RESUME, PHX_HOOK_SIGNAL + 120, PHX_HOOK_TICK]);
    let node = get!(phx_kind_find_node(world, kind, c"Mine".as_ptr()));
    ok!(phx_kind_halt(world, kind, &it, 1, node));
    ok!(phx_kind_reset(world, kind, &it, 1, 1));
    gives!(PHX_BAD_DATA, phx_kind_reload_tree(world, kind, tree("<Mien/>")));
    ok!(phx_kind_reload_tree(world, kind, tree(r#"<PlayClip clip="slide"/>"#)));
    assert_eq!(take(), [PHX_HOOK_HALT, PHX_HOOK_RESET, PHX_HOOK_DESPAWN]);
}

#[test]
fn a_busy_world_refuses_calls_while_others_run() {
    let (barrier, own) = (Barrier::new(2), Mutex::new(PhxWorld::default()));
    let statuses = Mutex::new(Vec::new());
    let note = |status| statuses.lock().unwrap().push(status);
    let wait: Callback = &|block| {
        note(unsafe { phx_world_destroy(*own.lock().unwrap()) });
        note(unsafe { phx_world_step(block.world) });
        (0..2).for_each(|_| _ = barrier.wait());
    };
    let ((busy, ..), other) = (stage_with(arm(), "<Mine/>", 0, &wait), world());
    *own.lock().unwrap() = busy;
    std::thread::scope(|scope| {
        scope.spawn(|| ok!(phx_world_step(busy)));
        barrier.wait();
        [busy, other].into_iter().for_each(|world| note(unsafe { phx_world_step(world) }));
        barrier.wait();
    });
    assert_eq!(*statuses.lock().unwrap(), [PHX_BUSY, PHX_BUSY, PHX_BUSY, PHX_OK]);
    ok!(phx_world_destroy(busy));
}

#[test]
fn a_panic_is_contained_and_ends_only_its_world() {
    let fail: Callback = &|_| panic!("on purpose");
    let (broken, ..) = stage_with(arm(), "<Mine/>", 0, &fail);
    gives!(PHX_PANIC, phx_world_step(broken));
    assert_eq!(message(), "panic: on purpose");
    gives!(PHX_PANIC, phx_world_state_hash(broken, &mut 0));
    ok!(phx_world_destroy(broken));
    ok!(phx_world_step(world()));
}

#[test]
fn a_block_always_has_64_roots_which_agree_with_the_steering_calls() {
    let tick: Callback = &|block| {
        let mut characters = [PhxCharacter::default(); PHX_BLOCK];
        ok!(phx_block_characters(&raw const *block, characters.as_mut_ptr()));
        (0..PHX_BLOCK).for_each(|agent| unsafe { (*block.roots.add(agent)).rows[1][3] += 1.0 });
        let mut root: PhxAffine = get!(phx_character_root(block.world, characters[0]));
        root.rows[2][3] = root.rows[1][3];
        ok!(phx_character_set_root(block.world, characters[0], &root));
        unsafe { (*block.roots).rows[2][3] += 10.0 };
    };
    let (world, kind, first) = stage_with(arm(), "<Mine/>", 0, &tick);
    let all = Vec::from_iter([first].into_iter().chain((1..69).map(|_| spawn(world, kind, 0.0))));
    let bytes = list!(u8, phx_world_save(world));
    for _ in 0..2 {
        ok!(phx_world_simulate(world));
        for (row, z) in [(0, 11.0), (63, 0.0), (64, 11.0), (68, 0.0)] {
            assert_at(get!(phx_character_root(world, all[row])), [0.0, 1.0, z]);
        }
        ok!(phx_world_restore(world, bytes.as_ptr().cast(), bytes.len()));
    }
}

#[test]
fn a_node_asks_who_is_near() {
    let found = Mutex::new(Vec::new());
    let tick: Callback = &|block| {
        let mut teams = [9; PHX_BLOCK];
        ok!(phx_block_teams(&raw const *block, teams.as_mut_ptr()));
        let def = def!(phx_default_query_def, teams: PHX_TEAMS_HOSTILE, team: teams[0]);
        let mut all = list!(PhxNearby, phx_world_within(block.world, &def), size_of::<PhxNearby>());
        all.push(info!(PhxNearby, phx_world_nearest(block.world, &def)));
        found.lock().unwrap().extend(all.iter().map(|it| (it.character, it.distance)));
    };
    let (world, kind, _) = stage_with(arm(), "<Mine/>", 0, &tick);
    let foe = spawn(world, kind, 3.0);
    ok!(phx_character_set_team(world, foe, 1));
    ok!(phx_world_simulate(world));
    assert_eq!(*found.lock().unwrap(), [(foe, 3.0); 2]);
}
