//! NaN, infinity, zero and huge numbers in every call that takes a float.

use phalanx::animation::skinning::{Mesh, MeshDef, MorphTarget, VertexBuffers};
use phalanx::animation::*;
use phalanx::math::{Aabb, Affine, Quat, Random, Transform, Vec2, Vec3};
use phalanx::spatial::Ray;
use phalanx::{Executor, Handle};

use crate::common::{WILD, backends, bits};
use crate::playback::cast::{self, CHAINS, Cast, JOINTS, LAYERS, LINE};
use crate::playback::stage::{BASE, joints};

type Done = Result<(), CrowdError>;

const UPPER: LayerId = LayerId::from_index(1);

fn clip(index: usize) -> Player {
    Player::looping(ClipId::from_index(index))
}

fn reach(mut character: Character<'_>, goal: Goal) -> Done {
    (0..CHAINS).try_for_each(|chain| character.set_goal(IkId::from_index(chain), goal))
}

fn everywhere(mut character: Character<'_>, playback: impl Into<Playback> + Copy) -> Done {
    (0..LAYERS).try_for_each(|layer| character.play(LayerId::from_index(layer), playback))
}

/// With goals, which have to be brought into the root's space.
fn stand(mut character: Character<'_>, root: impl Into<Affine>) -> Done {
    character.set_root(root);
    reach(character, Goal::at(Vec3::one()))
}

fn scaled(scale: Vec3) -> Transform {
    Transform::IDENTITY.with_scale(scale)
}

/// Each of these is done to a character of its own.
const POISONS: &[fn(&mut Crowd, Handle, f32) -> Done] = &[
    |crowd, who, x| stand(crowd.character(who)?, scaled(Vec3::broadcast(x))),
    |crowd, who, x| stand(crowd.character(who)?, scaled(Vec3::new(1.0, x, 1.0))),
    |crowd, who, x| stand(crowd.character(who)?, Transform::from_xyz(x, 0.0, -x)),
    |crowd, who, x| {
        stand(crowd.character(who)?, Transform::IDENTITY.with_rotation(Quat::from([x; 4])))
    },
    |crowd, who, x| everywhere(crowd.character(who)?, clip(0).at(x)),
    |crowd, who, x| everywhere(crowd.character(who)?, clip(1).with_speed(x)),
    |crowd, who, x| everywhere(crowd.character(who)?, clip(LINE + 1).at(x).with_speed(x)),
    |crowd, who, x| {
        everywhere(crowd.character(who)?, Player::ping_pong(clip(2).clip()).with_speed(x))
    },
    |crowd, who, x| {
        everywhere(crowd.character(who)?, Player::clamped(clip(3).clip()).with_speed(x))
    },
    |crowd, who, x| everywhere(crowd.character(who)?, Playback::blend(clip(0), clip(LINE), x)),
    |crowd, who, x| crowd.character(who)?.cross_fade(BASE, clip(4), x),
    |crowd, who, x| crowd.character(who)?.fade_out(BASE, x),
    |crowd, who, x| crowd.character(who)?.seek(BASE, x),
    |crowd, who, x| crowd.character(who)?.set_speed(BASE, x),
    |crowd, who, x| {
        everywhere(crowd.character(who)?, clip(1))?;
        crowd.character(who)?.set_layer_weight(UPPER, x, 0.5)?;
        crowd.character(who)?.set_layer_weight(LayerId::from_index(2), 0.5, x)
    },
    |crowd, who, x| {
        everywhere(crowd.character(who)?, Playback::blend(clip(LINE), clip(LINE + 1), 0.5))?;
        (0..2)
            .try_for_each(|id| crowd.character(who)?.set_parameter(ParameterId::from_index(id), x))
    },
    |crowd, who, x| reach(crowd.character(who)?, Goal::at(Vec3::broadcast(x))),
    |crowd, who, x| {
        reach(crowd.character(who)?, Goal::at(Vec3::one()).with_pole(Vec3::broadcast(x)))
    },
    |crowd, who, x| reach(crowd.character(who)?, Goal::at(Vec3::one()).with_weight(x).with_fade(x)),
    |crowd, who, x| {
        reach(crowd.character(who)?, Goal::at(Vec3::one()))?;
        crowd.character(who)?.release_goal(IkId::from_index(0), x)
    },
    |crowd, who, x| crowd.override_joint(who, 1, scaled(Vec3::broadcast(x)), 0.5),
    |crowd, who, x| crowd.override_joint(who, 4, Transform::from_xyz(x, x, x), 1.0),
    |crowd, who, x| crowd.override_joint(who, 2, Affine::IDENTITY, x),
];

/// Every other one is poisoned, so each has lane neighbours at any width.
const ROWS: usize = 2 * POISONS.len();

fn is_victim(row: usize) -> bool {
    row.is_multiple_of(2)
}

fn crowd() -> Crowd {
    let mut crowd = Cast::new(&mut Random::new(5)).crowd;
    for joint in [0, 3, 8] {
        crowd.add_hit_box(HitBox::capsule(joint, Vec3::zero(), Vec3::unit_y() * 0.1, 0.3)).unwrap();
    }
    crowd.set_history(1).unwrap();
    crowd
}

fn spawn(crowd: &mut Crowd, part: usize) -> Handle {
    let random = &mut Random::new(part as u64);
    let character = crowd.spawn(cast::root(random), cast::player(random)).unwrap();
    cast::direct(random, crowd, character);
    crowd.set_detail(character, Detail::every([1, 1, 2][part % 3])).unwrap();
    character
}

fn rays() -> Vec<Ray> {
    let random = &mut Random::new(9);
    (0..16).map(|_| Ray::between(cast::vector(random, 4.0), cast::vector(random, 0.5))).collect()
}

/// Advances, and gives all that can be asked about each row, as floats.
fn step(crowd: &mut Crowd, dt: f32, executor: &Executor) -> Vec<Vec<f32>> {
    crowd.advance(dt, executor).unwrap();
    crowd.record();
    let matrices = joints(crowd, executor);
    let (mut sockets, mut bounds) = ([Affine::IDENTITY; ROWS], [Aabb::EMPTY; ROWS]);
    crowd.write_sockets(SocketId::from_index(8), Pose::Current, &mut sockets, executor).unwrap();
    crowd.write_bounds(Pose::Drawn, &mut bounds, executor).unwrap();
    let morphs = crowd.skeleton().rest_morph_weights().len();
    let mut weights = vec![0.0; ROWS * morphs];
    crowd.write_morph_weights(&mut weights).unwrap();
    let of_row = |row: usize| {
        let placed = [&matrices[row * JOINTS..][..JOINTS], &[sockets[row], crowd.roots()[row]]];
        let mut floats: Vec<f32> = bytemuck::cast_slice(&placed.concat()).to_vec();
        floats.extend(bounds[row].min.as_slice().iter().chain(bounds[row].max.as_slice()));
        floats.extend(&weights[row * morphs..][..morphs]);
        let events = crowd.events().iter().filter(|event| event.character.row() == row);
        floats.extend(events.flat_map(|event| [event.time, event.weight]));
        floats
    };
    (0..ROWS).map(of_row).collect()
}

#[test]
fn a_wild_character_touches_no_neighbour_and_no_successor() {
    let (mut start, rays) = (crowd(), rays());
    let characters: Vec<_> = (0..ROWS).map(|part| spawn(&mut start, part)).collect();
    let victims = || characters.iter().copied().filter(|character| is_victim(character.row()));
    // The clips are measured once, here.
    start.cast_ray(&rays[0]);

    let mut clean = start.clone();
    victims().for_each(|victim| clean.despawn(victim).unwrap());
    let hits = |crowd: &mut Crowd, executor: &Executor| {
        let mut hits = vec![None; rays.len()];
        crowd.cast_rays(&rays, &mut hits, executor).unwrap();
        hits.push(crowd.cast_ray_back(&rays[0], 1, Handle::NONE).unwrap());
        hits
    };
    let play = |crowd: &mut Crowd, executor: &Executor| {
        ([0.25, 0.5].map(|dt| step(crowd, dt, executor)), hits(crowd, executor))
    };
    let succeed =
        |crowd: &mut Crowd| (ROWS..ROWS + POISONS.len()).for_each(|part| _ = spawn(crowd, part));
    let (want, want_hits) = play(&mut clean, &Executor::serial());
    succeed(&mut clean);
    let want_later = play(&mut clean, &Executor::serial());
    assert!(want_later.0.iter().flatten().flatten().all(|float| float.is_finite()));
    assert!(want_hits.iter().flatten().count() > 8);

    for executor in backends() {
        for x in WILD {
            let (mut crowd, case) = (start.clone(), format!("{x:e} on {}", executor.backend()));
            for (victim, poison) in victims().zip(POISONS) {
                let done = poison(&mut crowd, victim, x);
                assert!(matches!(done, Ok(()) | Err(CrowdError::NotFinite { .. })), "{done:?}");
            }
            let (got, got_hits) = play(&mut crowd, &executor);
            for row in (0..ROWS).filter(|&row| !is_victim(row)) {
                let same =
                    got.iter().zip(&want).all(|(got, want)| bits(&got[row]) == bits(&want[row]));
                assert!(same, "row {row}, {case}");
            }
            for (got, want) in got_hits.iter().zip(&want_hits) {
                // A victim may stand in the way, but only at a real distance.
                let blocks =
                    |hit: CharacterHit| is_victim(hit.character.row()) && hit.distance.is_finite();
                assert!(got == want || got.is_some_and(blocks), "{got:?}, not {want:?}, {case}");
            }

            victims().for_each(|victim| crowd.despawn(victim).unwrap());
            succeed(&mut crowd);
            let (got, got_hits) = play(&mut crowd, &executor);
            for (row, (got, want)) in
                got.iter().flatten().zip(want_later.0.iter().flatten()).enumerate()
            {
                assert!(bits(got) == bits(want), "row {} afterwards, {case}", row % ROWS);
            }
            assert_eq!(got_hits, want_later.1, "{case}");
        }
    }
}

#[test]
fn a_huge_step_ends_at_once_and_one_that_is_not_finite_changes_nothing() {
    let mut start = crowd();
    (0..8).for_each(|part| _ = spawn(&mut start, part));
    for dt in WILD {
        let mut crowd = start.clone();
        match crowd.advance(dt, &Executor::serial()) {
            // Three marks in each of 258 legs, for three clips of each player.
            Ok(()) => assert!(crowd.events().len() <= 8 * LAYERS * Playback::MAX_PLAYERS * 9 * 258),
            Err(_) => assert_eq!(crowd.playbacks(), start.playbacks()),
        }
        assert_eq!(crowd.advance(dt, &Executor::serial()).is_ok(), dt.is_finite());
        let players = crowd.playbacks().iter().flat_map(Playback::players);
        assert!(players.map(Player::time).all(|time| (0.0..=2.0).contains(&time)), "{dt}");
    }
}

#[test]
fn a_wild_ray_spoils_no_other_in_its_batch() {
    let mut crowd = crowd();
    (0..8).for_each(|part| _ = spawn(&mut crowd, part));
    let sane = rays();
    let want: Vec<_> = sane.iter().map(|ray| crowd.cast_ray(ray)).collect();
    assert!(want.iter().any(Option::is_some));
    for executor in backends() {
        for x in WILD {
            let (all, along) = (Vec3::broadcast(x), Vec3::new(x, 0.0, 0.0));
            let wild = [
                Ray::new(along, -Vec3::unit_x()),
                Ray::new(Vec3::one(), all),
                Ray::between(all, -all),
                sane[0].with_length(x),
            ];
            // Few rays and many take different paths.
            for count in [2, sane.len()] {
                let (rays, mut hits) =
                    ([&wild[..], &sane[..count]].concat(), vec![None; 4 + count]);
                crowd.cast_rays(&rays, &mut hits, &executor).unwrap();
                assert_eq!(hits[4..], want[..count], "{x}");
                assert!(hits.iter().flatten().all(|hit| hit.distance.is_finite()), "{x}");
            }
        }
    }
}

/// All characters share these, so none may make a pose that is not finite.
#[test]
fn a_wild_definition_is_refused_or_harmless() {
    const DEFINITIONS: &[fn(&mut Crowd, f32) -> Done] = &[
        |crowd, x| crowd.add_event(clip(0).clip(), x, "wild").map(drop),
        |crowd, x| crowd.add_socket("wild", 1, scaled(Vec3::broadcast(x))).map(drop),
        |crowd, x| crowd.add_hit_box(HitBox::sphere(1, Vec3::zero(), x)).map(drop),
        |crowd, x| {
            crowd.add_hit_box(HitBox::capsule(1, Vec3::broadcast(x), Vec3::zero(), 0.1)).map(drop)
        },
        |crowd, x| crowd.set_bounds_margin(x),
        |crowd, x| crowd.set_idle(clip(1).at(x).with_speed(x)),
        |crowd, x| crowd.add_joint_set(&JointMask::NONE.with_branch(2, x)).map(drop),
        |crowd, x| {
            crowd
                .add_layer(&LayerDef::additive("wild").with_mask(JointMask::ALL.with_joint(1, x)))
                .map(drop)
        },
        |crowd, x| {
            crowd.add_ik(&IkDef::two_bone("wild", cast::LIMBS[0], Vec3::broadcast(x))).map(drop)
        },
        |crowd, x| {
            crowd.add_ik(&IkDef::look_at("wild", [(2, x), (3, 1.0)], Vec3::unit_z())).map(drop)
        },
        |crowd, x| crowd.add_ik(&IkDef::look_at("wild", [(3, 1.0)], Vec3::broadcast(x))).map(drop),
        |crowd, x| {
            let clips = [(x, clip(0).clip()), (1.0, clip(1).clip())];
            crowd.add_blend_space(&BlendSpaceDef::line("wild", "x", clips)).map(drop)
        },
        |crowd, x| {
            let points = [Vec2::broadcast(x), Vec2::unit_x(), Vec2::unit_y()];
            let clips = points.into_iter().zip((0..).map(ClipId::from_index));
            crowd.add_blend_space(&BlendSpaceDef::plane("wild", ["x", "y"], clips)).map(drop)
        },
    ];
    let (start, executor) = (crowd(), Executor::serial());
    for (index, define) in DEFINITIONS.iter().enumerate() {
        for x in WILD {
            let mut crowd = start.clone();
            if define(&mut crowd, x).is_err() {
                continue;
            }
            let playing = crowd.find_clip("wild").map_or(clip(0), Player::looping);
            let (layer, chain) = (crowd.find_layer("wild"), crowd.find_ik("wild"));
            let hero = crowd.spawn(Affine::IDENTITY, playing).unwrap();
            let mut hero = crowd.character(hero).unwrap();
            hero.fade_out(BASE, 1.0).unwrap();
            hero.play(layer.unwrap_or(UPPER), playing).unwrap();
            hero.set_goal(chain.unwrap_or(IkId::from_index(0)), Goal::at(Vec3::one())).unwrap();
            crowd.advance(0.25, &executor).unwrap();
            assert!(joints(&mut crowd, &executor).iter().all(Affine::is_finite), "{index}: {x}");
        }
    }
}

#[test]
fn a_clip_has_a_finite_pose_at_any_time() {
    let crowd = crowd();
    for clip in (0..LINE).map(|index| crowd.clip(ClipId::from_index(index)).unwrap()) {
        for x in WILD {
            let rest = crowd.skeleton().rest_pose();
            let (mut pose, mut weights) =
                (rest.to_vec(), crowd.skeleton().rest_morph_weights().to_vec());
            clip.sample(x, &mut pose).unwrap();
            clip.sample_morph_weights(x, &mut weights).unwrap();
            blend(&mut pose, rest, x).unwrap();
            let motion = clip.root_motion(0.0, x).to_transform();
            assert!(
                pose.iter().chain([&motion]).all(|&joint| Affine::from(joint).is_finite()),
                "{x}"
            );
            assert!(weights.iter().all(|weight| weight.is_finite()), "{x}");
        }
    }
}

#[test]
fn skinning_keeps_nothing_of_a_wild_palette_or_weight() {
    let places: Vec<_> = (0..20).map(|i| Vec3::new(i as f32, 1.0, 0.0)).collect();
    let def = MeshDef::new(places.clone())
        .with_normals(vec![Vec3::unit_y(); 20])
        .with_influences(2, [0, 1].repeat(20), vec![0.5; 40])
        .with_morph_target(MorphTarget::new().with_positions(vec![Vec3::one(); 20]));
    let mesh = Mesh::new(def).unwrap();
    let (mut positions, mut normals) = ([Vec3::zero(); 20], [Vec3::zero(); 20]);
    for executor in backends() {
        for x in WILD {
            for (scale, weight) in [(x, 0.0), (1.0, x), (1.0, 0.0)] {
                let palette = [Affine::IDENTITY, scaled(Vec3::broadcast(scale)).into()];
                let out = VertexBuffers::new(&mut positions).with_normals(&mut normals);
                mesh.skin(&palette, &[weight], out, &executor).unwrap();
            }
            assert_eq!((&positions[..], normals), (&places[..], [Vec3::unit_y(); 20]), "{x}");
        }
    }
}
