//! Several kinds in one world: ids, teams, queries, parts and patches.

use std::ffi::CStr;

use crate::support::*;

/// A kind with `f32` variables whose values are their places in the list.
fn add(world: PhxWorld, name: &CStr, model: PhxModel, variables: &[&CStr]) -> PhxKind {
    let variable = |(name, at): (&&CStr, u8)| def!(phx_default_variable_def, name: name.as_ptr(), initial: real(at.into()));
    let variables = Vec::from_iter(variables.iter().zip(0..).map(variable));
    let def = PhxKindDef {
        name: name.as_ptr(),
        variables: variables.as_ptr(),
        variable_count: variables.len(),
        ..kind_def(model)
    };
    get!(phx_world_add_kind(world, &def))
}

fn copy(Arm { model, slide, .. }: Arm, name: &CStr) -> PhxClip {
    get!(phx_model_copy_clip(model, name.as_ptr(), model, slide))
}

#[test]
fn an_id_of_another_model_or_kind_means_the_same_name_or_is_stale() {
    let (world, first, second) = (world(), arm(), arm());
    let [wave, bow, ..] =
        [(first, c"wave"), (first, c"bow"), (second, c"die"), (second, c"sit"), (second, c"wave")]
            .map(|(arm, name)| copy(arm, name));
    let [step, hit]: [PhxEventId; 2] = [c"step", c"hit"]
        .map(|name| get!(phx_model_add_event(first.model, wave, 0.1, name.as_ptr())));
    let own: PhxEventId = get!(phx_model_add_event(second.model, wave, 0.1, c"hit".as_ptr()));
    let (knights, wolves) = (
        add(world, c"knight", first.model, &[c"hp", c"rank"]),
        add(world, c"wolf", second.model, &[c"speed", c"hp"]),
    );
    let wolf = spawn(world, wolves, 0.0);

    gives!(PHX_STALE_ID, phx_character_play(world, wolf, &def!(phx_default_play_def, clip: bow)));
    play(world, wolf, wave);
    ok!(phx_world_step(world));
    let events = list!(PhxClipEvent, phx_world_clip_events(world), size_of::<PhxClipEvent>());
    assert!(events[0].clip == wave && events[0].event == hit && own == hit && hit != step);
    for clip in [wave, PhxClip { id: 4 }] {
        let info = info!(PhxClipInfo, phx_model_clip_info(second.model, clip));
        assert_eq!((&*text(info.name), info.clip, info.number), ("wave", wave, 4));
    }

    let [hp, rank] =
        [c"hp", c"rank"].map(|name| get!(phx_kind_find_variable(world, knights, name.as_ptr())));
    let value: PhxValue = get!(phx_variable_get(world, hp, wolf));
    assert_eq!(value.real, 1.0);
    ok!(phx_variable_set(world, hp, wolf, &real(9.0)));
    gives!(PHX_STALE_ID, phx_variable_set(world, rank, wolf, &real(9.0)));
    let own =
        [c"speed", c"hp"].map(|name| get!(phx_kind_find_variable(world, wolves, name.as_ptr())));
    let values: [PhxValue; 2] = own.map(|variable| get!(phx_variable_get(world, variable, wolf)));
    assert_eq!(values.map(|value| value.real), [0.0, 9.0]);
}

#[test]
fn queries_go_by_team_and_pass_over_corpses() {
    let (world, kind, own) = stage(&kind_def(arm().model));
    let [ally, corpse, foe] = [1, 2, 3].map(|team| {
        let it = spawn(world, kind, team.into());
        ok!(phx_character_set_team(world, it, team));
        it
    });
    ok!(phx_world_set_relation(world, 0, 1, PHX_RELATION_ALLIED));
    gives!(PHX_BAD_ARGUMENT, phx_world_set_relation(world, 0, 1, 3));
    ok!(phx_character_set_noticeable(world, corpse, 0));
    let (relation, noticeable): (PhxRelation, PhxBool) =
        (get!(phx_world_relation(world, 1, 0)), get!(phx_character_is_noticeable(world, corpse)));
    assert_eq!((relation, noticeable), (PHX_RELATION_ALLIED, 0));
    let all = def!(phx_default_query_def, except: own, kind: kind);
    for (def, want) in [
        (all, vec![ally, foe]),
        (PhxQueryDef { radius: 2.5, unnoticeable: 1, ..all }, vec![ally, corpse]),
        (PhxQueryDef { teams: PHX_TEAMS_ALLIED, ..all }, vec![ally]),
        (PhxQueryDef { teams: PHX_TEAMS_HOSTILE, ..all }, vec![foe]),
        (PhxQueryDef { teams: PHX_TEAMS_SAME, team: 3, ..all }, vec![foe]),
        (PhxQueryDef { teams: PHX_TEAMS_NEUTRAL, ..all }, vec![]),
    ] {
        let found = list!(PhxNearby, phx_world_within(world, &def), size_of::<PhxNearby>());
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.character)), want);
        assert_eq!(
            info!(PhxNearby, phx_world_nearest(world, &def)).character,
            want.first().copied().unwrap_or_default()
        );
    }
}

#[test]
fn a_batch_of_rays_rewinds_and_stops_at_obstacles() {
    let model = arm().model;
    let ball: PhxHitBox = get!(phx_model_add_hit_box(
        model,
        &def!(phx_default_hit_box_def, joint: BASE, radius: 0.5)
    ));
    let (world, _, it) = stage(&kind_def(model));
    ok!(phx_world_step(world));
    ok!(phx_character_set_root(world, it, &at(5.0, 0.0, 0.0)));
    ok!(phx_world_step(world));
    ok!(phx_world_set_obstacles(
        world,
        &PhxAabb { min: vec3(2.0, 0.0, -1.0), max: vec3(3.0, 2.0, 1.0) },
        1
    ));
    let steps = info!(PhxWorldInfo, phx_world_info(world)).history_len as u32;
    let rays = [0, steps].map(|ago| def!(phx_default_ray_def, origin: vec3(-3.0, 1.0, 0.0), direction: vec3(1.0, 0.0, 0.0), steps_ago: ago));
    let mut hits = [PhxCharacterHit::default(); 2];
    ok!(phx_world_cast_rays(
        world,
        rays.as_ptr(),
        2,
        hits.as_mut_ptr(),
        size_of::<PhxCharacterHit>()
    ));
    assert_eq!(
        hits.map(|hit| (hit.character, hit.hit_box, hit.distance)),
        [Default::default(), (it, ball, 2.5)]
    );
}

#[test]
fn parts_follow_the_skins_in_a_palette_while_they_are_worn() {
    let (name, rest) = (c"body".as_ptr(), moved(0.0, 2.0, 0.0));
    let part = def!(phx_default_part_def, name: c"hat".as_ptr());
    let def = def!(phx_default_skeleton_def, joint_count: 1, names: &name, parents: &-1, rest_pose: &rest, parts: &part, part_count: 1);
    let model: PhxModel = get!(phx_model_create(&raw const def));
    let hat: PhxPart = get!(phx_model_find_part(model, c"hat".as_ptr()));
    let parts = list!(PhxPartInfo, phx_model_parts(model), size_of::<PhxPartInfo>());
    assert_eq!((&*text(parts[0].name), parts[0].part), ("hat", hat));
    let (world, _, it) =
        stage(&PhxKindDef { matrices: PHX_MATRICES_SKINS_AND_PARTS, ..kind_def(model) });
    for worn in [1, 0] {
        ok!(phx_character_wear(world, it, hat, worn));
        let (wears, mut floats): (PhxBool, _) =
            (get!(phx_character_wears(world, it, hat)), [0.0; 24]);
        ok!(phx_world_draw(world, &PhxPalettes { floats: floats.as_mut_ptr(), capacity: 24 }, 1));
        assert_eq!((wears, floats[0], floats[12]), (worn, 1.0, worn.into()));
    }
}

#[test]
fn a_live_kind_takes_new_clips_and_can_be_removed() {
    let Arm { model, slide, grip } = arm();
    let (world, kind, it) = stage(&kind_def(model));
    let wave: PhxClip = get!(phx_kind_copy_clip(world, kind, c"wave".as_ptr(), model, slide));
    let event: PhxEventId = get!(phx_kind_add_event(world, kind, wave, 0.1, c"hello".as_ptr()));
    ok!(phx_kind_reload_tree(world, kind, tree("<PlayClip clip='wave'/>")));
    ok!(phx_world_step(world));
    assert_eq!(
        list!(PhxClipEvent, phx_world_clip_events(world), size_of::<PhxClipEvent>())[0].event,
        event
    );
    assert_at(get!(phx_character_socket(world, it, grip)), [0.0, 3.0, 0.25]);
    let still =
        get!(phx_model_add_clip(model, &def!(phx_default_clip_def, name: c"still".as_ptr())));
    ok!(phx_kind_replace_clip(world, kind, wave, model, still));
    assert_at(get!(phx_character_socket(world, it, grip)), [0.0, 3.0, 0.0]);

    ok!(phx_world_remove_kind(world, kind));
    gives!(PHX_STALE_ID, phx_world_remove_kind(world, kind));
    gives!(PHX_STALE_ID, phx_kind_reload_tree(world, kind, tree("<AlwaysSuccess/>")));
    gives!(PHX_STALE_ID, phx_character_despawn(world, it));
    ok!(phx_world_draw(world, &PhxPalettes::default(), 1));
}

#[test]
fn a_load_reports_what_a_patch_has_dropped_and_translates_characters() {
    let (model, old, new) = (arm().model, world(), world());
    let [rat, knight] = [c"rat", c"knight"].map(|name| spawn(old, add(old, name, model, &[]), 4.0));
    let bytes = list!(u8, phx_world_save(old));
    add(new, c"knight", model, &[]);
    gives!(PHX_BAD_DATA, phx_world_load(new, bytes.as_ptr().cast(), 99));
    ok!(phx_world_load(new, bytes.as_ptr().cast(), bytes.len()));
    let report = list!(PhxAdjustment, phx_world_load_report(new), size_of::<PhxAdjustment>());
    let [
        PhxAdjustment {
            message: words, what, name, outcome, characters, character_count: 1, ..
        },
    ] = report[..]
    else {
        panic!("{report:?}")
    };
    assert_eq!(
        (&*text(what), &*text(name), outcome, unsafe { *characters }),
        ("kind", "rat", PHX_OUTCOME_DROPPED, rat)
    );
    assert!(text(words).contains("was dropped"));
    let [gone, knight]: [PhxCharacter; 2] =
        [rat, knight].map(|saved| get!(phx_world_loaded_character(new, saved)));
    assert_eq!(gone, PhxCharacter::default());
    assert_at(get!(phx_character_root(new, knight)), [4.0, 0.0, 0.0]);
}
