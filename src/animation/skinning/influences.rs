//! Cleaning the joints and weights that files hold.

use super::{MeshDef, MeshError};
use crate::animation::assets::Skeleton;

/// Gives each vertex distinct joints, heaviest first, with weights that sum to 1, followed by
/// joint 0 at weight 0. Returns how many matrices a palette needs.
pub(super) fn normalize(def: &mut MeshDef) -> Result<usize, MeshError> {
    let per_vertex = def.influences_per_vertex;
    if def.weights.is_empty() {
        return Ok(0);
    }
    let joint_count = count_joints(def)?;
    // In `f64`, so that no sum overflows.
    let mut used: Vec<(u32, f64)> = Vec::new();
    let vertices = def.joints.chunks_mut(per_vertex).zip(def.weights.chunks_mut(per_vertex));
    for (joints, weights) in vertices {
        let given = joints.iter().zip(&*weights).map(|(&joint, &weight)| (joint, weight.into()));
        used.clear();
        used.extend(given.filter(|&(_, weight)| weight > 0.0));
        if used.is_empty() {
            used.push((if (joints[0] as usize) < joint_count { joints[0] } else { 0 }, 1.0));
        }
        used.sort_by_key(|&(joint, _)| joint);
        used.dedup_by(|(joint, weight), (kept_joint, kept_weight)| {
            let repeated = joint == kept_joint;
            if repeated {
                *kept_weight += *weight;
            }
            repeated
        });
        used.sort_by(|(_, a), (_, b)| b.total_cmp(a));

        let sum: f64 = used.iter().map(|(_, weight)| weight).sum();
        for slot in 0..per_vertex {
            let (joint, weight) = used.get(slot).copied().unwrap_or_default();
            (joints[slot], weights[slot]) = (joint, (weight / sum) as f32);
        }
    }
    Ok(joint_count)
}

/// One more than the highest joint that has weight, and at least 1.
fn count_joints(def: &MeshDef) -> Result<usize, MeshError> {
    let limit = Skeleton::MAX_JOINTS;
    let mut highest = 0;
    for (index, (&joint, &weight)) in def.joints.iter().zip(&def.weights).enumerate() {
        let vertex = index / def.influences_per_vertex;
        if !weight.is_finite() {
            return Err(MeshError::NotFinite { vertex, what: "weight" });
        }
        if weight > 0.0 {
            if joint as usize >= limit {
                return Err(MeshError::UnknownJoint { vertex, joint, limit });
            }
            highest = highest.max(joint as usize);
        }
    }
    Ok(highest + 1)
}
