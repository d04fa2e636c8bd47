//! Random edits, against a plain list of nodes that recomputes everything.

use std::collections::BTreeSet;

use phalanx::Executor;
use phalanx::math::{Affine, Quat, Random, Transform, Vec3};
use phalanx::scene::{Keep, Local, Scene, SceneNode};
use proptest::prelude::*;

use crate::common::{same_everywhere, seeded};

fn vector(random: &mut Random, low: f32, high: f32) -> Vec3 {
    Vec3::new(random.real(low, high), random.real(low, high), random.real(low, high))
}

fn local(random: &mut Random) -> Local {
    let rotation = Quat::from_axis_angle(vector(random, -1.0, 1.0), random.real(-3.0, 3.0));
    let transform = Transform {
        translation: vector(random, -1.0, 1.0),
        rotation,
        scale: vector(random, 0.9, 1.1),
    };
    if random.chance(0.1) {
        (transform.to_affine() * transform.to_affine()).into()
    } else {
        transform.into()
    }
}

fn bits(matrix: Affine) -> [u32; 12] {
    bytemuck::cast(matrix)
}

#[derive(Clone)]
struct Plain {
    node: SceneNode,
    parent: Option<SceneNode>,
    local: Local,
    touched: bool,
}

/// In the order in which nodes got their parents.
#[derive(Default)]
struct Oracle(Vec<Plain>);

impl Oracle {
    fn lineage(&self, node: SceneNode) -> Vec<&Plain> {
        let find = |node| self.0.iter().find(|plain| plain.node == node);
        std::iter::successors(find(node), |plain| find(plain.parent?)).collect()
    }

    fn world(&self, node: SceneNode) -> Affine {
        self.lineage(node)
            .iter()
            .rev()
            .map(|plain| plain.local.to_affine())
            .reduce(|a, b| a * b)
            .unwrap()
    }

    fn is_below(&self, node: SceneNode, top: SceneNode) -> bool {
        self.lineage(node).iter().any(|plain| plain.node == top)
    }

    fn depth_first(&self, parent: Option<SceneNode>) -> Vec<SceneNode> {
        let children = self.0.iter().filter(|plain| plain.parent == parent);
        children
            .flat_map(|child| [vec![child.node], self.depth_first(Some(child.node))].concat())
            .collect()
    }

    fn edit(&mut self, scene: &mut Scene, random: &mut Random) {
        let mut pick = || self.0.get(random.below(self.0.len() + 2)).map(|plain| plain.node);
        let (subject, parent, local) = (pick(), pick(), local(random));
        let position = |node| self.0.iter().position(|plain| plain.node == node).unwrap();
        match (subject, random.below(20)) {
            (Some(top), 0) => {
                scene.remove(top).unwrap();
                self.0 = self
                    .0
                    .iter()
                    .filter(|plain| !self.is_below(plain.node, top))
                    .cloned()
                    .collect();
            }
            (Some(node), 1..6) => {
                let cycle = parent.is_some_and(|parent| self.is_below(parent, node));
                assert_eq!(scene.reparent(node, parent, Keep::Local).is_err(), cycle);
                if !cycle {
                    let plain = self.0.remove(position(node));
                    self.0.push(Plain { parent, touched: true, ..plain });
                }
            }
            (Some(node), 6..11) => {
                scene.set_local(node, local).unwrap();
                let at = position(node);
                (self.0[at].local, self.0[at].touched) = (local, true);
            }
            _ => self.0.push(Plain {
                node: scene.add(parent, local).unwrap(),
                parent,
                local,
                touched: true,
            }),
        }
    }

    fn check_worlds(&self, scene: &Scene) {
        for Plain { node, .. } in &self.0 {
            assert_eq!(bits(scene.world(*node).unwrap()), bits(self.world(*node)));
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn random_edits_give_the_oracles_matrices_order_and_changes(seed: u64) {
        let (mut scene, mut oracle, random) = (Scene::new(), Oracle::default(), &mut Random::new(seed));
        for _ in 0..40 {
            for _ in 0..[1, 2, 25][random.below(3)] {
                oracle.edit(&mut scene, random);
            }
            oracle.check_worlds(&scene);
scene.update(&Executor::serial());
            let changed = scene.changed().to_vec();
            oracle.check_worlds(&scene);

            let moved = oracle.0.iter().filter(|plain| oracle.lineage(plain.node).iter().any(|above| above.touched));
            let mut unlisted: BTreeSet<_> = moved.map(|plain| plain.node).collect();
            for node in changed {
                prop_assert!(unlisted.remove(&node));
                prop_assert!(scene.parent(node).unwrap().is_none_or(|parent| !unlisted.contains(&parent)));
            }
            prop_assert!(unlisted.is_empty());
            prop_assert_eq!(scene.traverse(None).unwrap().collect::<Vec<_>>(), oracle.depth_first(None));
            oracle.0.iter_mut().for_each(|plain| plain.touched = false);
        }
    }
}

#[test]
fn a_large_scene_has_the_same_bits_on_every_backend_and_thread_count() {
    let (mut scene, mut nodes, random) = (Scene::new(), Vec::new(), &mut Random::new(3));
    for count in 0..20_000 {
        // Mostly a recent node, and now and then one in any earlier run of slots.
        let reach = if random.chance(0.002) { count + 1 } else { 12 };
        let back = random.below(reach);
        let parent =
            count.checked_sub(1 + back).filter(|_| random.chance(0.97)).map(|at| nodes[at]);
        nodes.push(scene.add(parent, local(random)).unwrap());
    }
    same_everywhere(|executor| {
        let (mut scene, random) = (scene.clone(), &mut Random::new(4));
        [0, 3, 1_500].map(|moves| {
            (0..moves).for_each(|_| {
                scene.set_local(nodes[random.below(nodes.len())], local(random)).unwrap()
            });
            let fresh: Vec<_> =
                nodes.iter().step_by(37).map(|&node| bits(scene.world(node).unwrap())).collect();
            scene.update(executor);
            let changed = scene.changed().to_vec();
            let worlds: Vec<_> =
                nodes.iter().map(|&node| bits(scene.world(node).unwrap())).collect();
            assert!(worlds.iter().step_by(37).eq(&fresh));
            (changed, worlds)
        })
    });
}

#[test]
fn regular_scenes_that_all_move_match_plain_products() {
    const COUNT: usize = 960;
    let shapes: [fn(usize) -> Option<usize>; 3] = [
        |node| (node % 320 != 0).then_some(node / 320 * 320),
        |node| (node % 15 != 0).then(|| node - 1),
        |node| (node % 15 != 0).then(|| node / 15 * 15 + (node % 15 - 1) / 2),
    ];
    for parent in shapes {
        same_everywhere(|executor| {
            let (mut scene, mut nodes, random) = (Scene::new(), Vec::new(), &mut Random::new(5));
            for node in 0..COUNT {
                let above = parent(node).map(|at| nodes[at]);
                nodes.push(scene.add(above, Transform::IDENTITY).unwrap());
            }
            for frame in 0..4 {
                let mut worlds: Vec<Affine> = Vec::new();
                for (at, &node) in nodes.iter().enumerate() {
                    let mut local = Transform::from_translation(vector(random, -1.0, 1.0))
                        .with_rotation(Quat::from_rotation_y(random.real(-3.0, 3.0)));
                    scene.set_local(node, local).unwrap();
                    if frame == 1 && random.chance(0.02) {
                        local.scale = vector(random, 0.5, 2.0);
                        scene.set_scale(node, local.scale).unwrap();
                    }
                    let local = local.to_affine();
                    worlds.push(parent(at).map_or(local, |above| worlds[above] * local));
                }
                scene.update(executor);
                for (&node, &world) in nodes.iter().zip(&worlds) {
                    assert_eq!(bits(scene.world(node).unwrap()), bits(world));
                }
                let mut changed = scene.changed().to_vec();
                changed.sort_by_key(|node| node.index());
                assert_eq!(changed, nodes);
                if frame == 2 {
                    // As many nodes as before, but another one among them.
                    scene.remove(nodes[COUNT - 1]).unwrap();
                    let above = parent(COUNT - 1).map(|at| nodes[at]);
                    nodes[COUNT - 1] = scene.add(above, Transform::IDENTITY).unwrap();
                }
            }
            scene.changed().to_vec()
        });
    }
}
