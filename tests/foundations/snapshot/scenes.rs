//! Scenes in a snapshot, and the memory that they and the spatial indices hold.

use phalanx::math::{Aabb, Affine, Quat, Random, Transform, Vec3};
use phalanx::scene::{Keep, Local, Scene, SceneNode};
use phalanx::snapshot::{Persist, Snapshot};
use phalanx::spatial::{Bvh, PointIndex, Points};
use phalanx::{Executor, Handle};

use crate::allocations::{bytes_owned, steady_allocations};
use crate::common::same_everywhere;
use crate::snapshot::forge::{malformed_at, mutants, restore, saved, written};

const ROOT: u32 = u32::MAX;

fn vector(random: &mut Random, low: f32, high: f32) -> Vec3 {
    Vec3::new(random.real(low, high), random.real(low, high), random.real(low, high))
}

fn local(random: &mut Random) -> Local {
    let rotation = Quat::from_axis_angle(vector(random, -1.0, 1.0), random.real(-3.0, 3.0));
    let (translation, scale) = (vector(random, -1.0, 1.0), vector(random, 0.9, 1.1));
    let parts = Transform { translation, rotation, scale };
    if random.chance(0.1) { (parts.to_affine() * parts.to_affine()).into() } else { parts.into() }
}

/// Random edits, with an update after every so many. Some are refused, as stale or as cycles.
fn edit(scene: &mut Scene, seed: u64, steps: usize, update_every: usize) {
    let (mut random, mut nodes) =
        (Random::new(seed), Vec::from_iter(scene.traverse(None).unwrap()));
    for step in 1..=steps {
        let mut pick = || nodes.get(random.real(0.0, nodes.len() as f32 * 1.1) as usize).copied();
        let (node, other, local) = (pick().unwrap_or_default(), pick(), local(&mut random));
        match random.real(0.0, 14.0) as u32 {
            0 if scene.child_count(node).is_ok_and(|count| count < 2) => _ = scene.remove(node),
            1 => _ = scene.reparent(node, other, Keep::Local),
            2 => _ = scene.reparent(node, other, Keep::World),
            3 => _ = scene.set_local(node, local),
            4 => _ = scene.set_hidden(node, random.chance(0.7)),
            5 => _ = scene.set_name(node, ["", "sword", "épée"][step % 3]),
            _ => nodes.extend(scene.add(other, local)),
        }
        if step % update_every == 0 {
            scene.update(&Executor::serial());
        }
    }
}

fn edited(seed: u64, steps: usize) -> Scene {
    let mut scene = Scene::new();
    edit(&mut scene, seed, steps, 37 + steps / 10);
    scene
}

/// Enough nodes for threads to share.
pub fn large(seed: u64) -> Scene {
    let (mut scene, mut random) = (edited(seed, 300), Random::new(seed));
    let tops = Vec::from_iter(scene.traverse(None).unwrap());
    for &top in tops.iter().cycle().take(20_000) {
        scene.add(top, local(&mut random)).unwrap();
    }
    scene
}

/// All that can be asked of it.
pub fn seen(scene: &Scene) -> Vec<impl PartialEq + Send + use<>> {
    let about = |node| {
        let world: [u32; 12] = bytemuck::cast(scene.world(node).unwrap());
        let place = (node, scene.parent(node), scene.child_count(node), scene.index_count());
        (
            place,
            world,
            scene.local(node),
            scene.name(node).map(str::to_owned),
            scene.is_hidden(node),
        )
    };
    scene.traverse(None).unwrap().map(about).collect()
}

/// Rows 0, 1 and 3 are alive.
fn forged(parents: [u32; 3], order: &[u32], hidden: u64) -> Vec<u8> {
    let parts = [1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0_f32];
    let matrix = [1.0, 0.0, 0.0, 4.0, 0.0, 1.0, 0.0, 5.0, 0.0, 0.0, 1.0, 6.0];
    written(|out| {
        out.handles([0, 1, 3].map(|row| Handle::from_bits(1 << 32 | row)));
        out.column("free", [[1_u32]]);
        out.owned().column("parent", parents.map(|parent| [parent]));
        out.owned().column("local", [parts, matrix, parts]);
        out.owned().texts("name", ["", "hand", ""]);
        out.bits("matrix", [0b10]);
        out.bits("hidden", [hidden]);
        out.column("order", order.iter().map(|&row| [row]));
    })
}

#[test]
fn the_fields_are_the_documented_ones() {
    let (mut scene, parts) = (Scene::new(), Transform::from_xyz(1.0, 2.0, 3.0));
    let first = scene.add(None, parts).unwrap();
    let matrix = Affine::from_translation(Vec3::new(4.0, 5.0, 6.0));
    let hand = scene.add_named(None, "hand", matrix).unwrap();
    let gone = scene.add_named(hand, "gone", matrix).unwrap();
    let last = scene.add(hand, parts).unwrap();
    [gone, last].into_iter().for_each(|node| scene.set_hidden(node, true).unwrap());
    scene.remove(gone).unwrap();
    scene.reparent(first, hand, Keep::Local).unwrap();
    assert_eq!(saved(&scene), forged([1, ROOT, 1], &[1, 3, 0], 0b1000));
    assert_eq!((last.to_bits(), SceneNode::from_bits(1 << 32 | 3)), (1 << 32 | 3, last));
}

#[test]
fn the_bytes_do_not_depend_on_updates() {
    let bytes = [1, 50, usize::MAX].map(|update_every| {
        let mut scene = Scene::new();
        edit(&mut scene, 5, 900, update_every);
        saved(&scene)
    });
    assert!(bytes[0] == bytes[1] && bytes[0] == bytes[2]);
}

#[test]
fn a_restored_scene_continues_as_the_first_does() {
    for seed in 0..30 {
        let (mut first, mut second) =
            (edited(seed, seed as usize * 20), edited(99, seed as usize % 4 * 200));
        let bytes = saved(&first);
        restore(&mut second, &bytes).unwrap();
        assert!(saved(&second) == bytes && seen(&first) == seen(&second), "{seed}");
        let mut updated = second.clone();
        updated.update(&Executor::serial());
        assert_eq!(updated.changed().len(), first.len());
        [&mut first, &mut second].into_iter().for_each(|scene| edit(scene, 7, 200, 10));
        assert!(saved(&first) == saved(&second) && seen(&first) == seen(&second), "{seed}");
        second.restore_blank();
        edit(&mut second, 8, 100, 10);
        assert!(seen(&second) == seen(&edited(8, 100)), "{seed}");
    }
}

#[test]
fn a_large_scene_is_restored_over_one_that_threads_have_shared() {
    let (first, dirty) = (large(1), large(2));
    let (bytes, other) = (saved(&first), saved(&dirty));
    assert!(first.len().min(dirty.len()) > 8192);
    let restored = same_everywhere(|executor| {
        let mut scene = dirty.clone();
        for bytes in [&other, &bytes] {
            scene.restore(Snapshot::open(bytes).unwrap().root()).unwrap();
            scene.update(executor);
        }
        seen(&scene)
    });
    assert!(restored == seen(&first));
}

#[test]
fn impossible_scenes_are_refused() {
    let mut scene = edited(1, 50);
    for (place, parents, order, hidden) in [
        ("/order", [0, ROOT, ROOT], &[0, 1, 3][..], 0),
        ("/order", [1, 3, 0], &[0, 1, 3], 0),
        ("/order", [ROOT, ROOT, 2], &[0, 1, 3], 0),
        ("/order", [ROOT, ROOT, ROOT - 1], &[0, 1, 3], 0),
        ("/order", [ROOT; 3], &[0, 1, 1], 0),
        ("/order", [ROOT; 3], &[0, 1, 2], 0),
        ("/order", [ROOT; 3], &[0, 1, ROOT], 0),
        ("/order", [ROOT; 3], &[0, 1], 0),
        ("/hidden", [ROOT; 3], &[0, 1, 3], 0b100),
    ] {
        assert_eq!(malformed_at(restore(&mut scene, &forged(parents, order, hidden))), place);
    }
}

#[test]
fn whatever_is_accepted_can_be_edited_and_updated() {
    let (mut scene, mut accepted) = (Scene::new(), 0);
    for bytes in mutants(&forged([1, ROOT, 1], &[1, 3, 0], 0b1000)) {
        if restore(&mut scene, &bytes).is_ok() {
            scene.update(&Executor::serial());
            assert_eq!(scene.changed().len(), 3);
            edit(&mut scene, accepted, 20, 5);
            assert_eq!(seen(&scene).len(), scene.len());
            accepted += 1;
        }
    }
    assert!(accepted > 300, "{accepted}");
}

#[test]
fn rollback_keeps_the_buffers() {
    let mut scene = edited(1, 500);
    let bytes = saved(&scene);
    let root = Snapshot::open(&bytes).unwrap().root();
    let alone = steady_allocations(1, || scene.restore(root).unwrap());
    let with_steps = steady_allocations(1, || {
        scene.restore(root).unwrap();
        for _ in 0..3 {
            (0..100).for_each(|_| _ = scene.add(None, Transform::IDENTITY).unwrap());
            scene.update(&Executor::serial());
        }
    });
    assert_eq!(with_steps, alone);
}

#[test]
fn heap_bytes_are_all_that_is_held() {
    let (scene, executor, mut random) = (edited(1, 3000), Executor::serial(), Random::new(1));
    assert_eq!(scene.heap_bytes(), bytes_owned(scene));

    let mut points = Vec::from_iter((0..2000).map(|_| vector(&mut random, -9.0, 9.0)));
    points[3].x = f32::INFINITY;
    let (mut index, mut bvh) = (PointIndex::new(), Bvh::new());
    index.rebuild(Points::new(&points).with_teams(&[1; 2000]), &executor).unwrap();
    assert_eq!(index.heap_bytes(), bytes_owned(index));
    let boxes = Vec::from_iter(points.iter().map(|&point| Aabb::new(point, point)));
    bvh.rebuild(&boxes, None, &executor).unwrap();
    assert_eq!(bvh.heap_bytes(), bytes_owned(bvh));
}
