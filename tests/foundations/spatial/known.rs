//! Values worked out by hand, and refusals.

use std::f32::consts::{FRAC_PI_2, TAU};

use phalanx::blackboard::Blackboard;
use phalanx::math::{Aabb, Frustum, Quat, Transform, Vec2, Vec3};
use phalanx::spatial::{
    Bvh, Neighbors, PointIndex, Points, Ray, Search, Sight, Sightings, SpatialError,
};
use phalanx::{Executor, Handle};
use ultraviolet::projection;

use crate::common::assert_close;

fn cubes(centers: &[[f32; 3]]) -> Bvh {
    let boxes: Vec<_> = centers.iter().map(|&at| Aabb::around(at.into(), Vec3::one())).collect();
    let mut bvh = Bvh::new();
    bvh.rebuild(&boxes, None, &Executor::serial()).unwrap();
    bvh
}

#[test]
fn sightings_in_2d_go_straight_into_blackboard_columns() {
    let mut board = Blackboard::new();
    let keys = (
        board.add("sees_enemy", true).unwrap(),
        board.add("enemy_distance", 0.0f32).unwrap(),
        board.add("target", Handle::NONE).unwrap(),
    );
    let handles = [(); 4].map(|()| board.spawn());
    let positions = [(0.0, 0.0), (1.0, 0.0), (3.0, 4.0), (-2.0, 0.0)].map(Vec2::from);
    let facings = [(1.0, 1.0), (f32::NAN, 0.0), (0.0, 0.0), (-1.0, 0.0)].map(Vec2::from);
    let (mut index, executor) = (PointIndex::new(), Executor::serial());
    index.rebuild(Points::new(&positions).with_teams(&[0, 0, 1, 1]), &executor).unwrap();

    let (seen, distances, targets) = board.columns_mut(keys);
    let out = Sightings::default().with_seen(seen).with_distances(distances);
    let sight = Sight::within(5.0).with_cone(&facings, FRAC_PI_2);
    index.nearest_enemies(sight, out.with_targets(targets, &handles), &executor).unwrap();
    assert_eq!(board.column(keys.0), [true, false, true, false]);
    assert_eq!(board.column(keys.1), [5.0, f32::INFINITY, 20f32.sqrt(), f32::INFINITY]);
    assert_eq!(board.column(keys.2), [handles[2], Handle::NONE, handles[1], Handle::NONE]);
}

#[test]
#[should_panic = "one column cannot be borrowed twice"]
fn a_column_is_not_lent_twice() {
    let mut board = Blackboard::new();
    let [a, b] = ["a", "b"].map(|name| board.add(name, 0.0f32).unwrap());
    board.columns_mut((a, b, a));
}

#[test]
fn without_teams_everyone_else_is_an_enemy_and_a_full_turn_sees_straight_behind() {
    let (mut index, executor) = (PointIndex::new(), Executor::serial());
    index.rebuild(Points::new(&[[0.0; 3], [0.0; 3], [0.3, 0.7, 0.1]]), &executor).unwrap();
    let (facings, mut enemies) = ([[0.3, 0.7, 0.1]; 3], [None; 3]);
    let out = Sightings::default().with_indices(&mut enemies);
    index.nearest_enemies(Sight::within(1.0).with_cone(&facings, TAU), out, &executor).unwrap();
    assert_eq!(enemies, [Some(1), Some(0), Some(0)]);
}

#[test]
fn bad_arguments_are_refused_by_name() {
    let (mut index, mut out, executor) = (PointIndex::new(), Neighbors::new(), Executor::serial());
    index.neighbors(Search::default(), &mut out, &executor).unwrap();
    let points = Points::new(&[[0.0; 3]; 3]);
    index.rebuild(points, &executor).unwrap();
    let mut seen = [false; 2];
    let short = Sightings::default().with_seen(&mut seen);
    let errors = [
        index.rebuild(points.with_teams(&[0]), &executor).map(drop),
        index.rebuild(points.with_alive(&[]), &executor).map(drop),
        index.neighbors(Search::within(-1.0), &mut out, &executor),
        index.nearest(1, Search::default().with_askers(&[]), &mut out, &executor),
        index.nearest_enemies(Sight::within(f32::NAN), Sightings::default(), &executor),
        index.nearest_enemies(Sight::within(1.0), short, &executor),
    ];
    let expected = [
        "`teams` has 1 elements, but 3 are needed",
        "`alive` has 0 elements, but 1 are needed",
        "`radius` is -1, but must be zero or more",
        "`askers` has 0 elements, but 1 are needed",
        "`range` is NaN, but must be zero or more",
        "`seen` has 2 elements, but 3 are needed",
    ];
    assert_eq!(errors.map(|result| result.unwrap_err().to_string()), expected);

    index.neighbors(Search::default().with_limit(6), &mut out, &executor).unwrap();
    assert_eq!(out.of(1), [0, 2]);
    let refused = index.neighbors(Search::default().with_limit(5), &mut out, &executor);
    assert!(matches!(refused, Err(SpatialError::TooManyNeighbors { limit: 5, .. })));
    assert_eq!(out.iter().len(), 0);
}

#[test]
fn rays_include_their_ends_and_the_faces_of_boxes() {
    let bvh = cubes(&[[0.0, 0.0, 0.0], [5.0, 0.0, 0.0], [5.0, 0.0, 0.0]]);
    let ahead = Ray::new(Vec3::zero(), Vec3::new(1e-30, 0.0, 0.0));
    let cases = [
        (ahead, Some((0, 0.0))),
        (ahead.ignoring(0), Some((1, 4.0))),
        (ahead.ignoring(0).with_length(4.0), Some((1, 4.0))),
        (ahead.ignoring(0).with_length(3.9), None),
        (ahead.with_length(-1.0), None),
        (Ray::new(Vec3::new(9.0, 1.0, -1.0), -Vec3::unit_x()), Some((1, 3.0))),
        (Ray::new(Vec3::zero(), Vec3::broadcast(f32::INFINITY)), None),
        (Ray::new(Vec3::broadcast(f32::NAN), Vec3::one()), None),
    ];
    let (rays, executor) = (cases.map(|case| case.0), Executor::serial());
    let (mut hits, mut blocked, mut found) = ([None; 8], [false; 8], Vec::new());
    bvh.nearest_hits(&rays, &mut hits, &executor).unwrap();
    bvh.any_hits(&rays, &mut blocked, &executor).unwrap();
    assert_eq!(hits.map(|hit| hit.map(|hit| (hit.index, hit.distance))), cases.map(|case| case.1));
    assert_eq!(blocked, cases.map(|case| case.1.is_some()));
    bvh.along_ray(&ahead.ignoring(1), &mut found, &executor);
    assert_eq!(found, [0, 2]);
    assert!(bvh.any_hits(&rays, &mut [], &executor).is_err());
}

#[test]
fn a_frustum_comes_from_any_usual_projection() {
    // Ahead, behind, to the side, above, beyond the far plane, and short of the near one.
    let ahead = |x, y, distance: f32| [x, y, -distance];
    let bvh = cubes(&[
        ahead(0.0, 0.0, 6.0),
        ahead(0.0, 0.0, -20.0),
        ahead(30.0, 0.0, 20.0),
        ahead(0.0, 30.0, 20.0),
        ahead(0.0, 0.0, 200.0),
        ahead(0.0, 0.0, 3.5),
    ]);
    let seen = |frustum| {
        let mut found = Vec::new();
        bvh.in_frustum(&frustum, &mut found, &Executor::serial());
        found
    };
    let plain = projection::perspective_wgpu_dx(FRAC_PI_2, 1.0, 5.0, 100.0);
    assert_eq!(seen(Frustum::from_view_projection(plain)), [0]);
    assert_eq!(seen(Frustum::from_view_projection(*plain.as_array())), [0]);
    let gl = projection::perspective_gl(FRAC_PI_2, 1.0, 5.0, 100.0);
    assert_eq!(seen(Frustum::from_view_projection_gl(gl)), [0]);
    let endless = projection::perspective_reversed_infinite_z_wgpu_dx_gl(FRAC_PI_2, 1.0, 5.0);
    assert_eq!(seen(Frustum::from_view_projection(endless)), [0, 4]);
}

#[test]
fn a_transformed_box_holds_its_corners() {
    let turn = Transform::from_xyz(10.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2));
    let moved = Aabb::new(Vec3::zero(), Vec3::new(1.0, 2.0, 3.0)).transformed(&turn.to_affine());
    assert_close(bytemuck::cast_slice(&[moved]), &[8.0, 0.0, 0.0, 10.0, 1.0, 3.0], 1e-5);
    assert!(Aabb::EMPTY.transformed(&turn.to_affine()).is_empty());
}
