//! Levels from tiles and maps, and their queries.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::*;
use crate::common::{WILD, effort};

/// The length of the shortest eight-way path to each tile that cuts no corner, in thousandths.
fn dijkstra(costs: &[u8], start: usize) -> Vec<Option<u32>> {
    let (side, mut lengths) = (costs.len().isqrt() as i32, vec![None; costs.len()]);
    let is_open = |x: i32, z: i32| {
        (0..side).contains(&x) && (0..side).contains(&z) && costs[(z * side + x) as usize] != 0
    };
    let mut queue = BinaryHeap::from([Reverse((0, start as i32))]);
    while let Some(Reverse((length, tile))) = queue.pop() {
        if *lengths[tile as usize].get_or_insert(length) < length {
            continue;
        }
        let (x, z) = (tile % side, tile / side);
        for (a, b) in (0..9).map(|it| (x + it % 3 - 1, z + it / 3 - 1)) {
            let next = b * side + a;
            if is_open(a, b) && is_open(a, z) && is_open(x, b) && lengths[next as usize].is_none() {
                queue.push(Reverse((length + if a != x && b != z { 1414 } else { 1000 }, next)));
            }
        }
        lengths[tile as usize] = Some(length.max(1) - 1);
    }
    lengths
}

#[test]
fn paths_are_there_when_a_plain_search_finds_them_and_are_short_and_clear() {
    let (mut found, mut refused, mut excess) = (0, 0, 0.0);
    for seed in 0..effort(40) {
        let (mut random, side) = (Random::new(seed), 70);
        let costs = rubble(side, &mut random);
        let level = Level::from_tiles(side, &costs, &LevelOptions::default()).unwrap();
        let open = Vec::from_iter((0..costs.len()).filter(|&tile| costs[tile] != 0));
        let middle = |tile: usize| at((tile % side) as f32 + 0.5, (tile / side) as f32 + 0.5);
        let start = open[random.below(open.len())];
        let lengths = dijkstra(&costs, start);
        for goal in (0..40).map(|_| open[random.below(open.len())]) {
            let (from, to) = (middle(start), middle(goal));
            let path = level.path(from, to, RADIUS);
            assert_eq!(path.is_some(), lengths[goal].is_some(), "{seed}: {from:?} {to:?}");
            assert_eq!(level.is_reachable(from, to, RADIUS), path.is_some());
            let Some((path, best)) = path.zip(lengths[goal]) else {
                refused += 1;
                continue;
            };
            assert!(path.length() <= 1.25e-3 * best as f32 + 1.0, "{} for {best}", path.length());
            assert_eq!([path.points()[0], *path.points().last().unwrap()], [from, to]);
            for pair in path.points().windows(2) {
                for point in (0..=50).map(|it| pair[0] + (pair[1] - pair[0]) * (it as f32 / 50.0)) {
                    assert!(clearance(&costs, point) > 0.25, "{seed}: {pair:?}");
                }
            }
            (found, excess) = (found + 1, excess + path.length() - 1e-3 * best as f32);
        }
    }
    assert!(found > 100 && refused > 0 && excess < 0.0, "{found} {refused} {excess}");
}

#[test]
fn a_path_goes_round_costly_ground_only_if_that_is_cheaper() {
    let length = |marsh: &str| {
        let level = drawn(&[".........", marsh, marsh, marsh, marsh]);
        level.path(at(0.5, 4.5), at(8.5, 4.5), RADIUS).unwrap().length()
    };
    assert!(length("..99999..") > 12.0);
    assert!(length("....2....") < 8.5);
}

#[test]
fn each_radius_takes_the_gaps_that_it_fits() {
    let level = square(24, |x, z| x != 12 || z == 3 || (18..21).contains(&z));
    let (from, to) = (at(4.0, 3.5), at(20.0, 3.5));
    let length = |radius| level.path(from, to, radius).map(|path| path.length().round());
    assert_eq!(length(0.4), Some(16.0));
    assert!(length(1.2).unwrap() > 33.0);
    assert_eq!(length(1.6), None);
    assert!(level.is_clear_line(from, to, 0.4) && !level.is_clear_line(from, to, 0.7));
}

#[test]
fn a_point_off_the_level_goes_to_the_nearest_within_the_snap_distance() {
    let options = LevelOptions::default().with_origin(Vec3::new(10.0, 3.0, 0.0)).with_cell(2.0);
    let level = Level::from_tiles(3, &[1; 9], &options).unwrap();
    assert_near(level.nearest(at(8.0, 3.0), RADIUS).unwrap(), Vec3::new(10.4, 3.0, 3.0), 0.01);
    assert_eq!(level.nearest(at(5.0, 3.0), RADIUS), None);
    assert_eq!(level.nearest(Vec3::new(12.0, 40.0, 3.0), RADIUS), None);
    let level = Level::from_tiles(3, &[1; 9], &options.with_snap(6.0)).unwrap();
    assert!(level.nearest(at(5.0, 3.0), RADIUS).is_some());
}

#[test]
fn random_points_follow_their_seed_and_cover_what_is_joined_evenly() {
    let level = square(40, |x, _| x != 30);
    let points = |seed, range| {
        let mut random = Random::new(seed);
        let point = |_| level.random_point(at(28.0, 20.0), range, RADIUS, &mut random).unwrap();
        Vec::from_iter((0..600).map(point))
    };
    let all = points(1, f32::INFINITY);
    assert!(all == points(1, f32::INFINITY) && all != points(2, f32::INFINITY));
    for third in [0.0..10.0, 10.0..20.0, 20.0..30.0] {
        let count = all.iter().filter(|point| third.contains(&point.x)).count();
        assert!((150..250).contains(&count), "{count}");
    }
    assert!(points(3, 5.0).iter().all(|&it| it.x < 29.61 && (it - at(28.0, 20.0)).mag() <= 5.0));
}

#[test]
fn wild_numbers_in_a_query_get_an_answer() {
    let (level, sound) = (two_doors(), at(3.0, 3.0));
    for wild in WILD {
        let is_near = wild.abs() < 1.0;
        assert_eq!(level.path(at(wild, 3.0), sound, RADIUS).is_some(), is_near);
        assert_eq!(level.is_reachable(sound, Vec3::new(3.0, wild, 3.0), RADIUS), is_near);
        assert!(!level.is_clear_line(sound, at(3.0, wild), RADIUS) || is_near);
        assert_eq!(level.nearest(sound, wild).is_some(), wild <= 1.0 || wild.is_nan());
        let point = level.random_point(sound, wild, RADIUS, &mut Random::new(1));
        assert!(point.is_none_or(|point| (0.0..40.0).contains(&point.x)));
    }
}

#[test]
fn a_map_has_its_letters_in_either_case() {
    let text = "type octile\nWIDTH 4\nheight 2\nmap\n.gS@\noTw.\n";
    let level = Level::from_map(text, &LevelOptions::default()).unwrap();
    assert_eq!(level.content_hash(), drawn(&["...#", "###."]).content_hash());
    // Tiles that share only a corner are not joined.
    assert!(!level.is_reachable(at(0.5, 0.5), at(3.5, 1.5), 0.1));
}

#[test]
fn a_bad_map_is_refused_with_its_line_and_cause() {
    for (text, words) in [
        ("", "line 1: the text ends before"),
        ("height 1\nmap\n.", "line 2: `width` and `height` must come"),
        ("height -1", "line 1: it needs a whole number"),
        ("height 1\nwidth 2\nmap\n.x", "line 4: column 2 is 'x'"),
        ("height 1\nwidth 2\nmap\n.", "line 4: the width is 2, but the row has 1"),
        ("height 2\nwidth 1\nmap\n.", "line 4: the height is 2, but it ends after 1"),
        ("height 1\nwidth 1\nmap\n.\n.", "line 5: the height is 1, but there are more"),
        ("height 1\nwidth 1\nmap\n@", "nothing in the level is walkable"),
        ("height 99999999999\nwidth 1\nmap\n.", "too large"),
        ("height 60000\nwidth 60000\nmap\n.", "too large"),
    ] {
        let error = Level::from_map(text, &LevelOptions::default()).unwrap_err().to_string();
        assert!(error.contains(words), "{text:?}: {error}");
    }
}

#[test]
fn bad_tiles_and_options_are_refused() {
    let options = LevelOptions::default();
    assert!(matches!(Level::from_tiles(2, &[1; 5], &options), Err(NavError::Length(_))));
    assert!(Level::from_tiles(0, &[], &options).is_err());
    for options in [
        options.with_cell(0.0),
        options.with_height(f32::NAN),
        options.with_slope(45.0),
        options.with_search_budget(0),
        options.with_origin(at(f32::INFINITY, 0.0)),
    ] {
        assert!(matches!(Level::from_tiles(1, &[1], &options), Err(NavError::BadValue { .. })));
    }
}

#[test]
fn a_path_from_anywhere_cuts_no_corner() {
    let mut random = Random::new(1);
    let level = Level::from_tiles(50, &rubble(50, &mut random), &LevelOptions::default()).unwrap();
    for round in 0..effort(5000) as usize {
        // Places on the lines between tiles lie between regions too.
        let mut any = || random.below(200) as f32 / 4.0;
        let (from, to, radius) = (at(any(), any()), at(any(), any()), [0.25, 0.4, 0.7][round % 3]);
        for leg in level.path(from, to, radius).unwrap_or_default().points().windows(2) {
            assert!(level.is_clear_line(leg[0], leg[1], 0.65 * radius), "{radius} {leg:?}");
        }
    }
}
