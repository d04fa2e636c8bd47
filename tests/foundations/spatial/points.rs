//! Queries among points give what testing every pair does.

use phalanx::Executor;
use phalanx::math::{Aabb, Random, Vec3};
use phalanx::spatial::{Bvh, Neighbors, PointIndex, Points, Ray, Search, Sight, Sightings};

use crate::common::same_everywhere;
use crate::spatial::boxes::entry;
use crate::spatial::crowds::{crowds, dot, has, is_finite, mask, on_lattice, within};

struct Case {
    name: String,
    positions: Vec<Vec3>,
    teams: Vec<u16>,
    alive: Vec<u64>,
    askers: Vec<u64>,
    index: PointIndex,
    /// For each asker, the others with the squares of their distances, nearest first.
    others: Vec<Vec<(f32, u32)>>,
}

fn cases() -> impl Iterator<Item = Case> {
    let mut random = Random::new(7);
    // One index serves all, so that anything left from an earlier build shows.
    let mut index = PointIndex::new();
    [800, 0, 1, 17, 160].into_iter().flat_map(crowds).map(move |(name, positions)| {
        let count = positions.len();
        let teams: Vec<_> = (0..count).map(|_| [0, 0, 1, u16::MAX][random.below(4)]).collect();
        let alive = mask(&mut random, count, 0.9);
        let askers = mask(&mut random, count, 16.0 / count as f32);
        let points = Points::new(&positions).with_teams(&teams).with_alive(&alive);
        let reported = index.rebuild(points, &Executor::rayon()).unwrap();
        let bad = (0..count).filter(|&at| has(&alive, at) && !is_finite(positions[at]));
        assert!(bad.eq(reported.iter().map(|&at| at as usize)), "{name}");

        let others_of = |asker: usize| {
            let mut others = Vec::new();
            if has(&askers, asker) && has(&alive, asker) {
                for other in (0..count).filter(|&other| other != asker && has(&alive, other)) {
                    let offset = positions[other] - positions[asker];
                    others.push((dot(offset, offset), other as u32));
                }
            }
            others.retain(|(squared, _)| squared.is_finite());
            others.sort_by(|a, b| a.partial_cmp(b).unwrap());
            others
        };
        let (name, others) = (format!("{count} {name}"), (0..count).map(others_of).collect());
        Case { name, positions, teams, alive, askers, index: index.clone(), others }
    })
}

impl Case {
    fn in_range(&self, asker: usize, radius: f32) -> impl Iterator<Item = (f32, u32)> {
        self.others[asker].iter().copied().take_while(move |other| other.0 <= radius * radius)
    }

    fn lists(&self, count: usize, radius: f32) -> Vec<Vec<u32>> {
        let list = |asker| self.in_range(asker, radius).take(count).map(|other| other.1).collect();
        (0..self.positions.len()).map(list).collect()
    }
}

fn lists(neighbours: &Neighbors) -> Vec<Vec<u32>> {
    neighbours.iter().map(<[u32]>::to_vec).collect()
}

#[test]
fn neighbours_are_those_within_the_radius_in_order_of_index() {
    for case in cases() {
        let radii = [0.0, 2.0, f32::INFINITY];
        let found = same_everywhere(|executor| {
            let mut out = Neighbors::new();
            radii.map(|radius| {
                let search = Search::within(radius).with_askers(&case.askers);
                case.index.neighbors(search, &mut out, executor).unwrap();
                lists(&out)
            })
        });
        for (radius, found) in radii.into_iter().zip(found) {
            let mut expected = case.lists(usize::MAX, radius);
            expected.iter_mut().for_each(|list| list.sort_unstable());
            assert!(found == expected, "{} within {radius}", case.name);
        }
    }
}

#[test]
fn the_nearest_come_first_and_ties_break_by_index() {
    for case in cases() {
        let queries = [(0, 5.0), (1, f32::INFINITY), (8, 2.0), (33, 1e13), (usize::MAX, 1.0)];
        let found = same_everywhere(|executor| {
            let mut out = Neighbors::new();
            queries.map(|(count, radius)| {
                let search = Search::within(radius).with_askers(&case.askers);
                case.index.nearest(count, search, &mut out, executor).unwrap();
                lists(&out)
            })
        });
        for ((count, radius), found) in queries.into_iter().zip(found) {
            assert!(found == case.lists(count, radius), "{count} within {radius} of {}", case.name);
        }
    }
}

#[test]
fn the_nearest_enemy_is_in_range_in_the_cone_and_in_sight() {
    const UNTOUCHED: Option<u32> = Some(12_345);
    let mut random = Random::new(3);
    let wall = |_| Aabb::around(on_lattice(&mut random, 8.0), Vec3::new(0.25, 1.5, 1.5));
    let walls: Vec<_> = (0..24).map(wall).collect();
    let mut bvh = Bvh::new();
    bvh.rebuild(&walls, None, &Executor::serial()).unwrap();
    let mut sightings = 0;
    for case in cases() {
        let count = case.positions.len();
        let facings: Vec<_> = (0..count).map(|_| within(&mut random, 3.0)).collect();
        let views = [(f32::INFINITY, 0.4, false), (4.0, 2.0, true), (1e13, 4.5, false)];
        let found = same_everywhere(|executor| {
            views.map(|(range, angle, walled)| {
                let sight = Sight::within(range).with_cone(&facings, angle);
                let sight = if walled { sight.with_obstacles(&bvh) } else { sight };
                let (mut enemies, mut distances) = (vec![UNTOUCHED; count], vec![0.0; count]);
                let out = Sightings::default().with_indices(&mut enemies);
                let out = out.with_distances(&mut distances);
                case.index.nearest_enemies(sight.with_askers(&case.askers), out, executor).unwrap();
                (enemies, distances)
            })
        });
        for ((range, angle, walled), (enemies, distances)) in views.into_iter().zip(found) {
            for asker in 0..count {
                let (eye, facing) = (case.positions[asker], facings[asker].normalized());
                let enemy = case.in_range(asker, range).find(|&(squared, other)| {
                    let place = case.positions[other as usize];
                    let blocks = |wall| entry(&Ray::between(eye, place), wall).is_some();
                    case.teams[other as usize] != case.teams[asker]
                        && dot(place - eye, facing) >= libm::cosf(angle / 2.0) * squared.sqrt()
                        && !(walled && walls.iter().any(blocks))
                });
                let expected = match enemy {
                    _ if !has(&case.askers, asker) => (UNTOUCHED, 0.0),
                    Some((squared, other)) => (Some(other), squared.sqrt()),
                    None => (None, f32::INFINITY),
                };
                assert_eq!((enemies[asker], distances[asker]), expected, "{} {angle}", case.name);
                sightings += usize::from(enemy.is_some() && has(&case.alive, asker));
            }
        }
    }
    assert!(sightings > 300, "{sightings}");
}

/// Whole groups behind a wall are passed over, which must hide nobody who is in sight.
#[test]
fn dense_armies_see_round_the_ends_of_walls_and_through_gaps() {
    for seed in 0..6 {
        let random = &mut Random::new(seed);
        // On a lattice, many lines of sight graze an edge exactly.
        let mut coordinate = |most: f32| {
            if seed % 2 == 0 { random.real(-most, most).round() } else { random.real(-most, most) }
        };
        let positions = Vec::from_iter(
            (0..300).map(|_| Vec3::new(coordinate(12.0), coordinate(1.0), coordinate(12.0))),
        );
        let teams = Vec::from_iter(positions.iter().map(|at| u16::from(at.x > 0.0)));
        let wall =
            |from: f32, to: f32| Aabb::new(Vec3::new(0.0, -3.0, from), Vec3::new(0.5, 3.0, to));
        let walls = [
            [wall(-99.0, 0.0), wall(0.0, 99.0)],
            [wall(-99.0, 1.0), wall(2.0, 99.0)],
            [wall(-9.0, 2.0), wall(1.0, 8.0)],
        ][seed as usize / 2];
        let (mut index, mut bvh) = (PointIndex::new(), Bvh::new());
        index.rebuild(Points::new(&positions).with_teams(&teams), &Executor::serial()).unwrap();
        bvh.rebuild(&walls, None, &Executor::serial()).unwrap();
        let found = same_everywhere(|executor| {
            let mut enemies = vec![None; positions.len()];
            let out = Sightings::default().with_indices(&mut enemies);
            index.nearest_enemies(Sight::within(20.0).with_obstacles(&bvh), out, executor).unwrap();
            enemies
        });
        for (asker, &eye) in positions.iter().enumerate() {
            let squared = |other: &usize| dot(positions[*other] - eye, positions[*other] - eye);
            let is_clear = |other: &usize| {
                walls
                    .iter()
                    .all(|wall| entry(&Ray::between(eye, positions[*other]), wall).is_none())
            };
            let seen = (0..positions.len()).filter(|other| {
                teams[*other] != teams[asker] && squared(other) <= 400.0 && is_clear(other)
            });
            let nearest = seen.min_by(|a, b| squared(a).total_cmp(&squared(b)));
            assert_eq!(found[asker], nearest.map(|it| it as u32), "seed {seed}, asker {asker}");
        }
    }
}
