//! Levels, orders and locomotion.

use crate::support::*;

/// Eight tiles a side, with a wall along x = 4 that is open at z = 7.
fn set_yard(world: PhxWorld) {
    let costs: [u8; 64] = std::array::from_fn(|at| u8::from(at % 8 != 4 || at / 8 == 7));
    ok!(phx_level_from_tiles(world, &def!(phx_default_level_def), costs.as_ptr(), 8, 8));
}

const WEST: PhxVec3 = PhxVec3 { x: 1.5, y: 0.0, z: 1.5 };
const EAST: PhxVec3 = PhxVec3 { x: 6.5, y: 0.0, z: 1.5 };

fn is_reachable(world: PhxWorld) -> bool {
    let answer: PhxBool = get!(phx_level_is_reachable(world, WEST, EAST, 0.4));
    answer != 0
}

fn path(world: PhxWorld) -> Vec<PhxPathPoint> {
    list!(PhxPathPoint, phx_level_path(world, WEST, EAST, 0.4), size_of::<PhxPathPoint>())
}

#[test]
fn a_level_answers_queries_and_takes_obstacles_and_links() {
    let (world, mut point) = (world(), WEST);
    gives!(PHX_BAD_ARGUMENT, phx_level_nearest(world, WEST, 0.4, &mut point));
    set_yard(world);
    let clear: PhxBool = get!(phx_level_is_clear_line(world, WEST, EAST, 0.4));
    assert!(clear == 0 && is_reachable(world) && path(world).last().unwrap().distance > 12.0);
    let nearest: PhxVec3 = get!(phx_level_nearest(world, vec3(-1.0, 0.0, 2.0), 0.4));
    assert!((nearest.x - 0.4).abs() < 0.01 && nearest.z == 2.0);
    gives!(PHX_NOT_FOUND, phx_level_nearest(world, vec3(-9.0, 0.0, 2.0), 0.4, &mut point));
    let [first, again, other]: [PhxVec3; 3] =
        [1, 1, 2].map(|seed| get!(phx_level_random_point(world, WEST, 2.0, 0.4, seed)));
    assert!(first.x == again.x && first.x != other.x && first.x <= 3.5);
    assert!(list!(PhxVec3, phx_level_walls(world)).len() >= 16);

    let gate =
        def!(phx_default_obstacle_def, center: vec3(4.5, 1.0, 7.5), half_size: vec3(0.5, 1.0, 0.5));
    let gate: PhxObstacle = get!(phx_level_add_obstacle(world, &gate));
    assert!(!is_reachable(world) && path(world).is_empty());
    let ladder = def!(phx_default_link_def, from: vec3(3.5, 0.0, 1.5), to: vec3(5.5, 0.0, 1.5));
    let ladder: PhxLink = get!(phx_level_add_link(world, &ladder));
    assert_eq!(path(world)[1].link, ladder);
    ok!(phx_level_remove_link(world, ladder));
    ok!(phx_level_remove_obstacle(world, gate));
    gives!(PHX_STALE_ID, phx_level_remove_obstacle(world, gate));
    assert!(is_reachable(world));
    ok!(phx_level_remove(world));
    gives!(PHX_BAD_ARGUMENT, phx_level_remove_link(world, ladder));
}

#[test]
fn a_level_comes_from_triangles_bytes_or_a_file() {
    let (world, def) = (world(), def!(phx_default_level_def));
    let (corners, indices) =
        ([vec3(0.0, 0.0, 0.0), vec3(0.0, 0.0, 12.0), vec3(12.0, 0.0, 0.0)], [0, 1, 2]);
    gives!(
        PHX_BAD_ARGUMENT,
        phx_level_from_triangles(world, &def, corners.as_ptr(), 2, indices.as_ptr(), 1)
    );
    ok!(phx_level_from_triangles(world, &def, corners.as_ptr(), 3, indices.as_ptr(), 1));
    assert!(is_reachable(world));

    let map = "height 2\nwidth 7\nmap\n...@...\n...@...";
    ok!(phx_level_from_bytes(world, &def, map.as_ptr().cast(), map.len(), null()));
    assert!(!is_reachable(world));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, map.replace('@', ".")).unwrap();
    let path = std::ffi::CString::new(file.path().to_str().unwrap()).unwrap();
    ok!(phx_level_load(world, &def, path.as_ptr(), null()));
    assert!(is_reachable(world));
}

#[test]
fn a_character_follows_an_order_and_reports_its_arrival() {
    let Arm { model, slide, .. } = arm();
    let gait = info!(PhxGait, phx_model_clip_gait(model, slide));
    assert_eq!(gait.speed, 0.0, "an arm has no feet");
    let blend = def!(phx_default_locomotion_def, name: c"move".as_ptr(), clips: &slide, clip_count: 1, speeds: &1.5);
    let blend: PhxClip = get!(phx_model_add_locomotion(model, &blend));
    let body = def!(phx_default_body_def, speed: 2.0);
    ok!(phx_model_set_movement(model, &def!(phx_default_movement_def, body: &body)));
    let (world, _, walker) = stage(&kind_def(model));
    set_yard(world);
    play(world, walker, blend);

    let body = info!(PhxBodyDef, phx_character_body(world, walker));
    assert_eq!([body.speed, body.radius], [2.0, 0.4]);
    gives!(
        PHX_BAD_ARGUMENT,
        phx_character_set_body(world, walker, &PhxBodyDef { mass: 0.0, ..body })
    );
    ok!(phx_character_set_body(world, walker, &PhxBodyDef { radius: 0.3, ..body }));
    ok!(phx_character_face(world, walker, &EAST));
    ok!(phx_character_face(world, walker, null()));
    gives!(
        PHX_BAD_ARGUMENT,
        phx_character_order(world, walker, &def!(phx_default_order_def, order: 99))
    );
    ok!(phx_character_order(
        world,
        walker,
        &def!(phx_default_order_def, order: PHX_ORDER_GO_TO, vector: EAST)
    ));
    ok!(phx_world_step(world));
    let mover = info!(PhxMoverInfo, phx_character_mover(world, walker));
    assert!(mover.status == PHX_MOVE_MOVING && mover.goal.x == EAST.x && mover.velocity.z > 0.0);
    assert!(list!(PhxVec3, phx_character_route(world, walker)).iter().any(|point| point.z > 7.0));

    let mut events = Vec::new();
    for _ in 0..60 {
        ok!(phx_world_step(world));
        events.extend(list!(PhxMoveEvent, phx_world_move_events(world), size_of::<PhxMoveEvent>()));
    }
    assert!(
        events.len() == 1 && events[0].character == walker && events[0].status == PHX_MOVE_ARRIVED
    );
}
