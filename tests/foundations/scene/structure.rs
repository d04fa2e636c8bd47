//! Names, traversal, visibility, prefabs, events and extreme shapes.

use std::ops::ControlFlow;

use phalanx::Executor;
use phalanx::math::{Transform, Vec3};
use phalanx::scene::{Keep, Prefab, Scene, SceneNode};

use crate::allocations::steady_allocations;

const STEP: Transform = Transform { translation: Vec3::new(1.0, 0.0, 0.0), ..Transform::IDENTITY };

/// A knight with a hand that holds a sword, and a hat; then a horse.
fn stable() -> (Scene, [SceneNode; 5]) {
    let mut prefab = Prefab::new();
    for (parent, name) in
        [(None, "knight"), (Some(0), "hand"), (Some(0), "hat"), (Some(1), "sword"), (None, "horse")]
    {
        prefab.add(parent, name, STEP).unwrap();
    }
    assert!(prefab.add(Some(5), "orphan", STEP).is_err());
    let mut scene = Scene::new();
    let nodes = scene.instantiate(&prefab, None).unwrap();
    (scene, nodes.try_into().unwrap())
}

fn names(scene: &Scene, nodes: impl Iterator<Item = SceneNode>) -> String {
    nodes.map(|node| scene.name(node).unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn nodes_are_found_by_name_and_by_path() {
    let (scene, [knight, hand, hat, sword, horse]) = stable();
    assert_eq!(
        [scene.find(None, "sword"), scene.find(knight, "hat"), scene.find(horse, "hat")],
        [Some(sword), Some(hat), None]
    );
    assert_eq!(scene.find_path(None, "knight/hand/sword"), Some(sword));
    assert_eq!(scene.find_path(sword, "../../hat"), Some(hat));
    assert_eq!([scene.find_path(None, "knight/sword"), scene.find_path(None, "..")], [None; 2]);
    assert_eq!((scene.parent(sword), scene.child_count(knight)), (Ok(Some(hand)), Ok(2)));
}

#[test]
fn a_traversal_is_depth_first_and_can_skip() {
    let (scene, [knight, hand, ..]) = stable();
    assert_eq!(names(&scene, scene.traverse(None).unwrap()), "knight hand sword hat horse");
    assert_eq!(names(&scene, scene.traverse(hand).unwrap()), "hand sword");
    let mut nodes = scene.traverse(knight).unwrap();
    assert_eq!(nodes.nth(1), Some(hand));
    nodes.skip_subtree();
    assert_eq!(names(&scene, nodes), "hat");
}

#[test]
fn visibility_is_inherited() {
    let (mut scene, [_, hand, _, sword, horse]) = stable();
    scene.set_hidden(hand, true).unwrap();
    assert_eq!(names(&scene, scene.visible()), "knight hat horse");
    assert_eq!((scene.is_visible(sword), scene.is_hidden(sword)), (Ok(false), Ok(false)));
    scene.reparent(sword, horse, Keep::Local).unwrap();
    assert_eq!(names(&scene, scene.visible()), "knight hat horse sword");
}

#[test]
fn a_subtree_can_be_copied_even_into_itself() {
    let (mut scene, [knight, hand, _, sword, _]) = stable();
    scene.set_hidden(hand, true).unwrap();
    let copy = scene.copy(knight, sword).unwrap();
    assert_eq!(names(&scene, scene.traverse(copy).unwrap()), "knight hand sword hat");
    let inner = scene.find(copy, "sword").unwrap();
    assert_eq!(scene.world(inner).unwrap().translation().x, 6.0);
    assert_eq!(scene.is_hidden(scene.parent(inner).unwrap().unwrap()), Ok(true));
}

#[test]
fn an_event_bubbles_until_it_is_stopped() {
    let (scene, [knight, hand, _, sword, _]) = stable();
    let mut seen = Vec::new();
    let mut bubble = |stop| {
        scene.bubble(sword, |node| {
            seen.push(node);
            if Some(node) == stop {
                ControlFlow::Break("caught")
            } else {
                ControlFlow::Continue(())
            }
        })
    };
    assert_eq!([bubble(Some(hand)), bubble(None)], [Ok(Some((hand, "caught"))), Ok(None)]);
    assert_eq!(seen, [sword, hand, sword, hand, knight]);
}

#[test]
fn a_very_deep_chain_and_a_very_wide_fan_work() {
    const COUNT: usize = 100_000;
    for deep in [true, false] {
        let mut scene = Scene::new();
        let top = scene.add(None, STEP).unwrap();
        let last =
            (1..COUNT).fold(top, |last, _| scene.add(if deep { last } else { top }, STEP).unwrap());
        let reach = if deep { COUNT as f32 } else { 2.0 };
        assert_eq!(scene.world(last).unwrap().translation().x, reach);
        scene.update(&Executor::rayon());
        assert_eq!(scene.changed().len(), COUNT);
        let copy = scene.copy(top, None).unwrap();
        scene.reparent(top, copy, Keep::Local).unwrap();
        scene.update(&Executor::rayon());
        assert_eq!(scene.changed().len(), 2 * COUNT);
        assert_eq!(scene.world(last).unwrap().translation().x, reach + 1.0);
        assert_eq!(scene.visible().count(), 2 * COUNT);
        scene.remove(copy).unwrap();
        scene.update(&Executor::rayon());
        assert!(scene.changed().is_empty() && scene.is_empty() && !scene.contains(last));
    }
}

#[test]
fn a_steady_frame_with_edits_allocates_nothing() {
    let (mut scene, [knight, _, _, sword, horse]) = stable();
    let mut frame = || {
        for _ in 0..20 {
            let spark = scene.add(sword, STEP).unwrap();
            scene.reparent(sword, horse, Keep::World).unwrap();
            scene.update(&Executor::rayon());
            scene.reparent(sword, knight, Keep::Local).unwrap();
            scene.remove(spark).unwrap();
        }
    };
    assert_eq!(steady_allocations(2, &mut frame), 0);
}

#[cfg(feature = "gltf")]
#[test]
fn a_files_nodes_can_be_instantiated_many_times() {
    let file = r#"{"asset": {"version": "2.0"}, "nodes": [
        {"name": "lid", "matrix": [1,0,0,0, 1,1,0,0, 0,0,1,0, 0,2,0,1]},
        {"name": "box", "children": [0], "scale": [3, 3, 3]}]}"#;
    let prefab = phalanx::formats::Model::from_bytes(file.as_bytes()).unwrap().prefab();
    let mut scene = Scene::new();
    for x in [0.0, 10.0] {
        let place = scene.add(None, Transform::from_xyz(x, 0.0, 0.0)).unwrap();
        scene.instantiate(&prefab, place).unwrap();
        let lid = scene.world(scene.find_path(place, "box/lid").unwrap()).unwrap();
        let corner = lid.transform_point(Vec3::unit_y());
        crate::common::assert_close(corner.as_slice(), &[x + 3.0, 9.0, 0.0], 1e-5);
    }
}
