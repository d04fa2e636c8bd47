//! NaN, infinity, zero and huge numbers in every call that takes a transform.

use phalanx::Executor;
use phalanx::math::{Affine, Quat, Transform, Vec3};
use phalanx::scene::{Keep, Scene, SceneError, SceneNode};

use crate::common::{WILD, backends, bits};

type Poison = fn(&mut Scene, SceneNode, f32) -> Result<(), SceneError>;

const POISONS: [Poison; 7] = [
    |scene, node, x| scene.set_translation(node, Vec3::broadcast(x)),
    |scene, node, x| scene.set_rotation(node, Quat::from([x; 4])),
    |scene, node, x| scene.set_scale(node, Vec3::new(1.0, x, 1.0)),
    |scene, node, x| scene.set_scales(&[node], &[Vec3::broadcast(x)]),
    |scene, node, x| scene.set_2d(node, x, x, x),
    |scene, node, x| scene.set_local(node, Affine::from_rows([[x; 4]; 3])),
    |scene, node, x| {
        scene.set_local(
            node,
            Affine::from_rows([[1.0, x, 0.0, 0.0], [0.0, 1.0, 0.0, x], [0.0, 0.0, x, 0.0]]),
        )?;
        scene.set_rotation(node, Quat::IDENTITY)?;
        let child = scene.add(None, Transform::IDENTITY)?;
        scene.reparent(child, node, Keep::World).or_else(|_| scene.remove(child).map(drop))
    },
];

/// A node and its child.
fn pair(scene: &mut Scene, root: SceneNode, number: usize) -> [SceneNode; 2] {
    let upper = scene.add(root, Transform::from_2d(number as f32, 1.0, 0.3)).unwrap();
    [upper, scene.add(upper, Transform::from_2d(0.5, -0.0, 0.0)).unwrap()]
}

#[test]
fn a_wild_node_touches_no_sibling_and_no_successor() {
    let run = |poison: Poison, x: f32, executor: &Executor| {
        let mut scene = Scene::new();
        let root = scene.add(None, Transform::from_2d(1.0, 2.0, 1.0)).unwrap();
        let mut pairs: Vec<_> = (0..20).map(|number| pair(&mut scene, root, number)).collect();
        scene.update(executor);
        let worlds = |scene: &mut Scene, pairs: &[[SceneNode; 2]]| {
            scene.set_translation(root, Vec3::one()).unwrap();
            scene.update(executor);
            let worlds: Vec<_> =
                pairs.iter().flatten().map(|&node| scene.world(node).unwrap()).collect();
            assert!(worlds.iter().all(Affine::is_finite));
            bits(bytemuck::cast_slice(&worlds))
        };
        let [victim, _] = pairs.remove(5);
        poison(&mut scene, victim, x).unwrap();
        let meanwhile = worlds(&mut scene, &pairs);
        scene.remove(victim).unwrap();
        pairs.push(pair(&mut scene, root, 20));
        (meanwhile, worlds(&mut scene, &pairs))
    };
    let want = run(|_, _, _| Ok(()), 1.0, &Executor::serial());
    for executor in backends() {
        for (index, poison) in POISONS.into_iter().enumerate() {
            for x in WILD {
                assert!(
                    run(poison, x, &executor) == want,
                    "{index}: {x:e} on {}",
                    executor.backend()
                );
            }
        }
    }
}
