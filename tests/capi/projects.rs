//! Character files, scenarios and state machines.

use std::ffi::{CStr, CString};

use crate::support::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/project-1");

#[test]
fn a_scenario_from_the_hosts_archive_plays_as_in_rust() {
    unsafe extern "C-unwind" fn read(
        user: *mut c_void,
        path: *const c_char,
        bytes: *mut *const c_void,
        size: *mut usize,
    ) -> PhxBool {
        let (lent, path) =
            unsafe { (&mut *user.cast::<Vec<u8>>(), CStr::from_ptr(path).to_str().unwrap()) };
        *lent = std::fs::read(path.replace("pak", FOLDER)).unwrap_or_default();
        unsafe { (*bytes, *size) = (lent.as_ptr().cast(), lent.len()) };
        (!lent.is_empty()).into()
    }
    let usual = def!(phx_default_world_def);
    let (world, mut lent): (PhxWorld, Vec<u8>) =
        (get!(phx_world_create(&raw const usual)), Vec::new());
    let def = def!(phx_default_file_def, path: c"pak/yard.toml".as_ptr(), reader: Some(read), user: (&raw mut lent).cast());
    gives!(
        PHX_BAD_DATA,
        phx_world_add_file(
            world,
            &PhxFileDef { path: c"pak/none.toml".as_ptr(), ..def },
            &mut PhxKind::default()
        )
    );
    let first: PhxKind = get!(phx_world_add_file(world, &def));
    assert_eq!(
        [first, get!(phx_world_add_file(world, &def))],
        [get!(phx_world_find_kind(world, c"red".as_ptr())); 2]
    );
    gives!(PHX_NOT_FOUND, phx_world_find_kind(world, c"rde".as_ptr(), &mut PhxKind::default()));

    let mut twin =
        phalanx::project::Project::load(format!("{FOLDER}/yard.toml")).unwrap().world().unwrap();
    ok!(phx_world_simulate(world));
    let entered = list!(PhxStateEvent, phx_world_state_events(world), size_of::<PhxStateEvent>());
    assert_eq!((entered.len(), &*text(entered[0].state), entered[0].entered), (12, "going", 1));
    assert_eq!(
        text(get!(phx_character_state(world, entered[0].character, c"upper".as_ptr()))),
        "rest"
    );
    gives!(
        PHX_NOT_FOUND,
        phx_character_state(
            world,
            entered[0].character,
            c"extra".as_ptr(),
            &mut PhxText::default()
        )
    );
    while list!(PhxCharacter, phx_world_despawned(world)).is_empty() {
        ok!(phx_world_simulate(world));
    }
    while twin.events().despawned().is_empty() {
        twin.simulate(&phalanx::Executor::serial()).unwrap();
    }
    assert_eq!(twin.state_hash(), get!(phx_world_state_hash(world)));
}

#[test]
fn a_character_file_has_the_hosts_nodes_and_is_reloaded() {
    unsafe extern "C-unwind" fn rise(block: *mut PhxBlock) {
        unsafe { (*(*block).roots).rows[1][3] += 1.0 };
    }
    let (folder, world) = (tempfile::tempdir().unwrap(), world());
    let write = |name, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let tree = |node| {
        write(
            "a.xml",
            &format!("<root BTCPP_format='4'><BehaviorTree ID='A'>{node}</BehaviorTree></root>"),
        )
    };
    let fixtures = std::path::absolute(FOLDER).unwrap().display().to_string();
    write("a.toml", &format!("model = '{fixtures}/walker.glb'\ntree = 'a.xml'"));
    tree("<AlwaysSuccess/>");
    let [path, allowed] = [folder.path().join("a.toml").to_str().unwrap(), &fixtures]
        .map(|it| CString::new(it).unwrap());
    let node = def!(phx_default_node_def, name: c"Rise".as_ptr(), callback: Some(rise));
    let def = def!(phx_default_file_def, path: path.as_ptr(), nodes: &node, node_count: 1);
    gives!(PHX_BAD_DATA, phx_world_add_file(world, &def, &mut PhxKind::default()));
    assert!(message().contains("a.toml:1: error"));
    let kind =
        get!(phx_world_add_file(world, &PhxFileDef { allowed_folder: allowed.as_ptr(), ..def }));
    let (it, reload) =
        (spawn(world, kind, 0.0), || -> PhxBool { get!(phx_world_reload_files(world)) });

    tree("<Sink/>");
    gives!(PHX_BAD_DATA, phx_world_reload_files(world, &mut 0));
    assert_eq!(reload(), 0);
    tree("<Rise/>");
    assert_eq!(reload(), 1);
    ok!(phx_world_step(world));
    assert_at(get!(phx_character_root(world, it)), [0.0, 1.0, 0.0]);
}
