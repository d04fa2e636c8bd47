//! The version, the allocator and the profiler.

use std::ffi::CStr;
use std::sync::Mutex;

use crate::support::*;

#[test]
fn the_version_is_the_crates() {
    let version = phx_version();
    assert_eq!(
        format!("{}.{}.{}", version / 1_000_000, version / 1000 % 1000, version % 1000),
        env!("CARGO_PKG_VERSION")
    );
}

#[test]
fn a_rust_program_keeps_its_allocator() {
    unsafe extern "C" fn allocate(_: *mut c_void, _: usize, _: usize) -> *mut c_void {
        null_mut()
    }
    unsafe extern "C" fn free(_: *mut c_void, _: *mut c_void, _: usize, _: usize) {}
    gives!(PHX_BAD_POINTER, phx_set_allocator(Some(allocate), None, null_mut()));
    gives!(PHX_UNSUPPORTED, phx_set_allocator(Some(allocate), Some(free), null_mut()));
}

#[test]
fn stages_and_their_jobs_are_named_zones() {
    unsafe fn note(user: *mut c_void, sign: &str, name: *const c_char) {
        let (log, name) =
            unsafe { (&*user.cast::<Mutex<String>>(), CStr::from_ptr(name).to_str().unwrap()) };
        log.lock().unwrap().extend([sign, name]);
    }
    unsafe extern "C" fn zone(user: *mut c_void, name: *const c_char, begins: PhxBool) {
        unsafe { note(user, if begins == 0 { "-" } else { "+" }, name) }
    }
    unsafe extern "C-unwind" fn run(
        user: *mut c_void,
        _: u32,
        job: PhxJobFn,
        context: *mut c_void,
    ) {
        unsafe {
            note(user, "?", phx_job_name(context));
            (0..2).for_each(|index| job.unwrap()(context, index));
        }
    }
    let log = Mutex::new(String::new());
    let def = def!(phx_default_world_def, zone: Some(zone), run_jobs: Some(run), thread_count: 2, user: (&raw const log).cast_mut().cast());
    let world: PhxWorld = get!(phx_world_create(&raw const def));
    let kind = get!(phx_world_add_kind(world, &kind_def(arm().model)));
    let (roots, mut all) = (vec![at(0.0, 0.0, 0.0); 40_000], vec![PhxCharacter::default(); 40_000]);
    ok!(phx_world_spawn(
        world,
        &def!(phx_default_spawn_def, kind: kind),
        roots.as_ptr(),
        roots.len(),
        all.as_mut_ptr()
    ));
    ok!(phx_world_step(world));

    let log = log.lock().unwrap();
    let mut rest = &log[..];
    for name in phalanx::world::Stage::ALL.iter().map(|it| it.name()) {
        let jobs = format!("?{name}+{name}-{name}+{name}-{name}");
        rest = rest
            .strip_prefix(&format!("+{name}"))
            .unwrap()
            .trim_start_matches(&jobs)
            .strip_prefix(&format!("-{name}"))
            .expect(rest);
    }
    assert!(rest.is_empty() && log.contains("?poses"));
}
