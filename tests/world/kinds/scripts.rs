//! Scripts that read their own root, and others.

use phalanx::behavior::EventKind;
use phalanx::expr::FaultKind;
use phalanx::math::Quat;

use super::*;

#[test]
fn scripts_read_their_own_root_and_handle_and_their_enemy_s() {
    let nodes =
        "<Script code='here := position; me := self; way := normalize(enemy.position - position);
        faces := dot(facing, way); faced := dot(enemy.facing, way)'/>";
    let (mut world, [knights, wolves]) = world_of([Breed { nodes, ..KNIGHT }, WOLF]);
    let turned = Transform::from_xyz(1.0, 0.0, 0.0)
        .with_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    let knight =
        world.spawn(knights, 0, turned.with_scale(Vec3::broadcast(3.0)), Playback::REST).unwrap();
    spawn(&mut world, wolves, 1, 5.0);
    steps(&mut world, 1);
    assert_eq!(["here", "way"].map(|name| get::<Vec3>(&world, knight, name)), [Vec3::unit_x(); 2]);
    assert_eq!(get::<Handle>(&world, knight, "me"), knight);
    assert!(
        (get::<f64>(&world, knight, "faces") - 1.0).abs() < 1e-6
            && get::<f64>(&world, knight, "faced") == 0.0
    );
}

#[test]
fn another_s_variable_is_as_it_stood_when_the_tick_began() {
    let nodes = "<Script code='hp = enemy.hp'/>";
    let (mut world, [knights, wolves]) =
        world_of([KNIGHT, WOLF].map(|breed| Breed { nodes, ..breed }));
    let pair = [spawn(&mut world, knights, 0, 0.0), spawn(&mut world, wolves, 1, 1.0)];
    for swapped in [[30.0, 100.0], [100.0, 30.0]] {
        steps(&mut world, 1);
        assert_eq!(pair.map(|who| get::<f32>(&world, who, "hp")), swapped);
    }
}

#[test]
fn nobody_a_missing_variable_and_another_type_are_faults() {
    let talker = Breed { variables: &["name='hp' type='string' default='much'"], ..WOLF };
    for (code, team, kind) in [
        ("enemy.hp", 0, FaultKind::NotAlive),
        ("enemy.speed", 1, FaultKind::Unset),
        ("enemy.hp", 1, FaultKind::OtherType),
    ] {
        let nodes = &format!("<ScriptCondition code='{code} > 0'/>");
        let (mut world, [knights, wolves]) = world_of([Breed { nodes, ..KNIGHT }, talker]);
        spawn(&mut world, knights, 0, 0.0);
        spawn(&mut world, wolves, team, 1.0);
        world.simulate(&Executor::serial()).unwrap();
        let [StepError::Fault(event)] = world.events().errors() else { panic!("{code}") };
        assert!(
            matches!(&event.kind, EventKind::Fault(fault) if fault.kind() == kind),
            "{event:?}"
        );
    }
}

#[test]
fn a_variable_named_position_stays_the_user_s() {
    let own = Breed {
        variables: &["name='position' type='i32' default='4'"],
        nodes: "<Script code='rank := position'/>",
        ..KNIGHT
    };
    let (mut world, [knights]) = world_of([own]);
    let knight = spawn(&mut world, knights, 0, 9.0);
    steps(&mut world, 1);
    assert_eq!(get::<i64>(&world, knight, "rank"), 4);
}
