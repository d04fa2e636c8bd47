//! A world under the editor and debugger.

use crate::support::*;

#[cfg(not(feature = "inspector"))]
#[test]
fn a_library_without_the_inspector_says_so() {
    gives!(PHX_UNSUPPORTED, phx_world_inspect(world(), null(), null_mut()));
}

#[cfg(feature = "inspector")]
#[test]
fn a_paused_world_takes_no_steps_and_repeats_no_events() {
    use serde_json::{Value, json};

    let def = def!(phx_default_inspector_def, no_browser: 1, quiet: 1);
    gives!(PHX_BAD_ARGUMENT, phx_world_inspect(world(), &def, null_mut()));
    let kind = PhxKindDef { tree: tree(r#"<Emit event="hello"/>"#), ..kind_def(arm().model) };
    let (world, mut url) = (stage(&kind).0, null());
    gives!(
        PHX_BAD_ARGUMENT,
        phx_world_inspect(world, &PhxInspectorDef { port: 65_536, ..def }, &mut url)
    );
    ok!(phx_world_inspect(world, &def, &mut url));
    gives!(PHX_BAD_ARGUMENT, phx_world_inspect(world, &def, null_mut()));
    let url = unsafe { std::ffi::CStr::from_ptr(url) }.to_str().unwrap();
    let call = |name, body: Value| crate::client::call(url, name, &body, || ()).1;
    let state = || {
        let info = info!(PhxWorldInfo, phx_world_info(world));
        let events = list!(PhxTreeEvent, phx_world_tree_events(world), size_of::<PhxTreeEvent>());
        (info.step_count, info.paused, events.len())
    };
    assert_eq!(call("open", json!({"kind": 0}))["kinds"], json!(["arm"]));

    ok!(phx_world_step(world));
    assert_eq!(state(), (1, 0, 1));
    call("command", json!({"kind": 0, "name": "pause", "agent": null}));
    ok!(phx_world_step(world));
    ok!(phx_world_simulate(world));
    for stage in PHX_STAGE_TIMERS..=PHX_STAGE_DRAWN_SOCKETS {
        ok!(phx_world_run_stage(world, stage));
    }
    assert_eq!(state(), (1, 1, 0));
    call("command", json!({"kind": 0, "name": "step", "agent": null}));
    ok!(phx_world_simulate(world));
    assert_eq!(state(), (2, 0, 1));
    ok!(phx_world_simulate(world));
    assert_eq!(state(), (2, 1, 0));
    ok!(phx_world_stop_inspecting(world));
    ok!(phx_world_step(world));
    assert_eq!(state(), (3, 0, 1));
    ok!(phx_world_destroy(world));
}
