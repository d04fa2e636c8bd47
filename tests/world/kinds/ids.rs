//! An id or a key means its name in every kind, or is refused.

use phalanx::blackboard::BlackboardError;

use super::*;

#[test]
fn a_key_reaches_the_variable_of_its_name_and_type_or_none() {
    let ghost = Breed { name: "ghost", variables: &["name='hp' type='i32' default='1'"], ..KNIGHT };
    let (mut world, kinds) = world_of([KNIGHT, WOLF, ghost]);
    let [_, wolf, ghost] = kinds.map(|kind| spawn(&mut world, kind, 0, 0.0));
    let knights = world.kind(kinds[0]).unwrap().blackboard();
    let [hp, speed] = ["hp", "speed"].map(|name| knights.key::<f32>(name).unwrap());
    world.set(hp, wolf, 0.0).unwrap();
    let wolves = world.kind(wolf).unwrap().blackboard();
    assert_eq!([wolves.column(hp), wolves.column(wolves.key("speed").unwrap())], [[0.0], [7.0]]);
    for key in [hp, speed] {
        assert!(matches!(world.set(key, ghost, 0.0), Err(BlackboardError::ForeignKey)));
        assert!(world.get(key, ghost).is_err());
    }
    assert_eq!(get::<i32>(&world, ghost, "hp"), 1);
}

#[test]
fn a_clip_and_an_event_serve_each_kind_that_has_their_name() {
    let (mut world, kinds) = world_of([KNIGHT, WOLF]);
    let [knight, wolf] = kinds.map(|kind| spawn(&mut world, kind, 0, 0.0));
    play(&mut world, knight, "blow");
    play(&mut world, wolf, "walk");
    steps(&mut world, 2);
    assert_slid(&world, wolf, 3.0);
    for (event, who) in [("blow", knight), ("walk", wolf)] {
        let event = world.find_event(event).unwrap();
        let alike = world.events().clips().iter().filter(|it| it.event == event);
        assert!(alike.map(|it| it.character).eq([who]));
    }

    let salute = Player::looping(world.find_clip("salute").unwrap());
    let refused = world.character(wolf).unwrap().cross_fade(LayerId::BASE, salute, 0.1);
    assert!(matches!(refused, Err(CrowdError::ForeignId { .. })));
    assert!(world.spawn(kinds[1], 0, Affine::IDENTITY, salute).is_err());
    assert!(world.find_clip("howl").is_ok() && world.find_clip("fly").is_err());
}

#[test]
fn so_do_layers_parameters_chains_sockets_and_parts() {
    let [first, mut second] = [["a", "b"], ["b", "c"]].map(|names| {
        let mut def = SkeletonDef::new();
        def.add_joint(JointDef::new("body", None, Transform::IDENTITY));
        let point = phalanx::math::Aabb::new(Vec3::zero(), Vec3::zero());
        names.into_iter().for_each(|name| _ = def.add_part(Part::new(name, 0, point)));
        let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
        let clip = crowd.add_clip(slide(&crowd, "", 0.0, 1.0)).unwrap();
        for (name, x) in names.into_iter().zip([1.0, 2.0]) {
            crowd.add_layer(&LayerDef::overriding(name)).unwrap();
            crowd.add_blend_space(&BlendSpaceDef::line(name, name, [(0.0, clip)])).unwrap();
            crowd.add_ik(&IkDef::look_at(name, [(0, 1.0)], Vec3::unit_z())).unwrap();
            crowd.add_socket(name, 0, Transform::from_xyz(x, 0.0, 0.0)).unwrap();
        }
        crowd
    });
    let who = second.spawn(Affine::IDENTITY, Playback::REST).unwrap();
    for (name, is_there) in [("a", false), ("b", true)] {
        let socket = second.socket(first.find_socket(name).unwrap(), who);
        assert_eq!(socket.ok().map(|it| it.translation().x), is_there.then_some(1.0));
        let mut it = second.character(who).unwrap();
        let results = [
            it.set_layer_weight(first.find_layer(name).unwrap(), 0.5, 0.0),
            it.set_parameter(first.find_parameter(name).unwrap(), 0.5),
            it.set_goal(first.find_ik(name).unwrap(), Goal::at(Vec3::one()).with_weight(0.5)),
            it.wear(first.find_part(name).unwrap(), false),
        ];
        assert_eq!(results.map(|result| result.is_ok()), [is_there; 4]);
    }
    let it = second.character(who).unwrap();
    assert_eq!(it.layer_weight(LayerId::from_index(1)), Ok(0.5));
    assert_eq!(it.parameter(ParameterId::from_index(0)), Ok(0.5));
    assert_eq!(it.goal(IkId::from_index(0)).unwrap().weight(), 0.5);
    assert_eq!([0, 1].map(|part| it.wears(PartId::from_index(part)).unwrap()), [false, true]);
}
