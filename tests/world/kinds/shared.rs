//! Variables and claims that span kinds.

use super::*;

const SHARED: &[&str] = &[
    "name='gold' type='i32' scope='global' default='0'",
    "name='kills' type='i32' scope='team' default='0'",
    "name='turns' type='i32' default='0'",
];

fn sharing(nodes: &str) -> [Breed<'_>; 2] {
    [KNIGHT, WOLF].map(|breed| Breed { variables: SHARED, nodes, ..breed })
}

#[test]
fn writes_of_trees_and_of_the_host_reach_every_kind() {
    let (mut world, [knights, wolves]) =
        world_of(sharing("<Script code='gold += 1; kills += 10'/>"));
    let [knight, ally, foe] = [(knights, 0), (wolves, 0), (wolves, 5)]
        .map(|(kind, team)| spawn(&mut world, kind, team, 0.0));
    steps(&mut world, 2);
    assert_eq!([knight, ally, foe].map(|who| get::<i32>(&world, who, "gold")), [6; 3]);
    assert_eq!([knight, ally, foe].map(|who| get::<i32>(&world, who, "kills")), [40, 40, 20]);

    set(&mut world, foe, "gold", 50);
    assert_eq!(get::<i32>(&world, knight, "gold"), 50);
    let gold = world.key::<i32>("gold").unwrap();
    world.kind_mut(knights).unwrap().blackboard_mut().column_mut(gold)[0] = 70;
    assert_eq!(get::<i32>(&world, foe, "gold"), 70);
    world.set_team(knight, 5).unwrap();
    assert_eq!(get::<i32>(&world, knight, "kills"), 20);
}

#[test]
fn a_kind_that_comes_later_takes_the_values_unless_its_type_differs() {
    let [knight, wolf] = sharing("<AlwaysSuccess/>");
    let (mut world, [knights]) = world_of([knight]);
    let knight = spawn(&mut world, knights, 2, 0.0);
    set(&mut world, knight, "kills", 4);
    let other = Breed {
        name: "other",
        variables: &["name='kills' type='f32' scope='team' default='1'"],
        ..wolf
    };
    let [wolves, others] = [wolf, other].map(|breed| world.add_kind(breed.def()).unwrap());
    let [wolf, other] = [wolves, others].map(|kind| spawn(&mut world, kind, 2, 0.0));
    assert_eq!((get::<i32>(&world, wolf, "kills"), get::<f32>(&world, other, "kills")), (4, 1.0));
}

#[test]
fn claimants_of_all_kinds_take_turns_and_never_exceed_the_limit() {
    let work = "<Sequence><Script code='turns += 1'/><Wait seconds='0.5' name='work'/></Sequence>";
    let claim = format!("<Claim limit='2' resource='ladder'>{work}</Claim>");
    // The second form comes to the claim only now and then.
    for nodes in [claim.clone(), format!("<Fallback>{claim}<Wait seconds='0.75'/></Fallback>")] {
        let (mut world, kinds) = world_of(sharing(&nodes));
        let all = Vec::from_iter((0..9).map(|at| spawn(&mut world, kinds[at % 2], 0, 0.0)));
        for _ in 0..200 {
            steps(&mut world, 1);
            let works = |&&who: &&Handle| {
                let agents = world.kind(who).unwrap().agents();
                agents.node_status(who, agents.tree().find("work").unwrap()).unwrap()
                    == Some(phalanx::behavior::Status::Running)
            };
            assert!(all.iter().filter(works).count() <= 2);
        }
        let turns = Vec::from_iter(all.iter().map(|&who| get::<i32>(&world, who, "turns")));
        let (least, most) = (turns.iter().min().unwrap(), turns.iter().max().unwrap());
        assert!(*least >= 5 && most - least <= least / 3, "{turns:?}");
    }
}

#[test]
fn a_save_of_format_1_keeps_the_first_kind_s_value_and_reports_the_other() {
    let (mut world, kinds) = world_of(sharing("<Script code='gold += 1; kills += 1'/>"));
    world.restore(include_bytes!("../../fixtures/kinds-1.snapshot")).unwrap();
    let first_of = |kind| world.kind(kind).unwrap().rows().handles().next().unwrap();
    assert_eq!(kinds.map(|kind| get::<i32>(&world, first_of(kind), "gold")), [3, 3]);
    assert_eq!(
        world.load_report().to_string(),
        "wolf: value of variable `gold` was dropped: it was 6\n\
         wolf: value of variable `kills` was dropped: it was 6 for team 0\n"
    );
}
