//! Recognises a humanoid whose names say nothing. It must stand upright at rest.

use super::body::{Body, Limb};
use crate::animation::assets::Skeleton;
use crate::math::{Affine, Vec3};

/// Two legs that go down from one fork, and two arms and a head on a fork above it. The toes tell
/// the front; without any, that is +Z.
pub(super) fn limbs_and_head(skeleton: &Skeleton) -> Option<Body> {
    let tree = Tree::new(skeleton);
    let is_fork = |&joint: &usize| tree.children[joint].len() >= 3;
    let has_limbs = |&joint: &usize| {
        tree.children[joint].iter().filter(|&&child| tree.depths[child] >= 3).count() >= 3
    };
    let hips = (0..skeleton.joint_count()).find(has_limbs)?;
    let mut branches = tree.longest_branches(hips);
    branches.sort_by(|a, b| tree.tip(a).y.total_cmp(&tree.tip(b).y));
    let [mut legs @ .., trunk] = branches;
    let chest = trunk.into_iter().find(is_fork)?;
    let mut branches = tree.longest_branches(chest);
    let off_axis = |chain: &[usize]| level(tree.tip(chain) - tree.places[chest]).mag();
    branches.sort_by(|a, b| off_axis(a).total_cmp(&off_axis(b)));
    let [neck, mut arms @ ..] = branches;
    let height = |joint: usize| tree.places[joint].y;
    let trunk = tree.places[chest] - tree.places[hips];
    if tree.tip(&legs[1]).y >= height(hips) || trunk.y <= level(trunk).mag() {
        return None;
    }

    let mut forward = Vec3::unit_z() * f32::MIN_POSITIVE.sqrt();
    for leg in &legs {
        forward += level(tree.tip(leg) - tree.places[leg[tree.upper_bone(leg)? + 2]]);
    }
    let leftness = |chain: &[usize]| tree.tip(chain).dot(Vec3::unit_y().cross(forward));
    legs.sort_by(|a, b| leftness(b).total_cmp(&leftness(a)));
    arms.sort_by(|a, b| leftness(b).total_cmp(&leftness(a)));
    let limb = |chain: &[usize], at: usize| Limb {
        upper: Some(chain[at]),
        lower: Some(chain[at + 1]),
        end: Some(chain[at + 2]),
    };
    let mut body = Body { head: neck.get(1).or(neck.first()).copied(), ..Body::default() };
    for side in 0..2 {
        let (arm, leg) = (&arms[side], &legs[side]);
        let (shoulder, hip) = (tree.upper_bone(arm)?, tree.upper_bone(leg)?);
        (body.arms[side], body.legs[side]) = (limb(arm, shoulder), limb(leg, hip));
        body.collars[side] = arm[..shoulder].first().copied();
        body.toes[side] = leg.get(hip + 3).copied();
    }
    Some(body)
}

fn level(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, 0.0, vector.z)
}

struct Tree {
    places: Vec<Vec3>,
    /// The deepest first.
    children: Vec<Vec<usize>>,
    /// The most joints from each down to a leaf, itself included.
    depths: Vec<usize>,
}

impl Tree {
    fn new(skeleton: &Skeleton) -> Self {
        let count = skeleton.joint_count();
        let (mut children, mut depths) = (vec![Vec::new(); count], vec![1; count]);
        for joint in (0..count).rev() {
            children[joint].sort_by_key(|&child| (std::cmp::Reverse(depths[child]), child));
            if let Some(parent) = skeleton.parent(joint) {
                children[parent].push(joint);
                depths[parent] = depths[parent].max(depths[joint] + 1);
            }
        }
        let places = skeleton.rest_model_pose().iter().map(Affine::translation).collect();
        Self { places, children, depths }
    }

    /// From each of a fork's three deepest children to the deepest leaf below it.
    fn longest_branches(&self, fork: usize) -> [Vec<usize>; 3] {
        let next = |&joint: &usize| self.children[joint].first().copied();
        [0, 1, 2].map(|at| std::iter::successors(Some(self.children[fork][at]), next).collect())
    }

    fn tip(&self, chain: &[usize]) -> Vec3 {
        self.places[chain[chain.len() - 1]]
    }

    /// Where in a chain its two longest neighbouring bones start.
    fn upper_bone(&self, chain: &[usize]) -> Option<usize> {
        let bone = |at: usize| (self.places[chain[at + 1]] - self.places[chain[at]]).mag();
        let size = |at: usize| bone(at) * bone(at + 1);
        (0..chain.len().saturating_sub(2)).max_by(|&a, &b| size(a).total_cmp(&size(b)))
    }
}
