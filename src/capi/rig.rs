//! Layers, IK chains, sockets and hit boxes

use super::*;
use crate::animation::{HitBox, IkDef, JointMask, LayerDef, Skeleton};
use crate::math::Affine;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxLayerDef {
    pub size: usize,
    pub name: *const c_char,
    /// Whether it adds its difference from the rest pose to the pose below, or else replaces that.
    pub additive: PhxBool,
    /// A weight for each of the model's joints, or null for 1 everywhere.
    pub weights: *const f32,
    pub weight_count: usize,
    /// Whether it replaces orientations in model space, so that an aim stays true over a walk. It is then not `additive`.
    pub model_space: PhxBool,
}
def!(PhxLayerDef);

/// Fills in the defaults of a `PhxLayerDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_layer_def(def: *mut PhxLayerDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

pub type PhxSolver = u32;
/// Takes the last of three joints to the target. It turns with the limb, as a hand does.
pub const PHX_SOLVER_TWO_BONE: PhxSolver = 0;
/// The same, but the last joint keeps its animated orientation.
pub const PHX_SOLVER_LEG: PhxSolver = 1;
/// Points the last joint at the target.
pub const PHX_SOLVER_LOOK_AT: PhxSolver = 2;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxIkDef {
    pub size: usize,
    pub name: *const c_char,
    pub solver: PhxSolver,
    /// The way that a limb's middle joint bends, or that a look's last joint faces. By default +Z.
    pub direction: PhxVec3,
    pub joint_count: usize,
    /// `joint_count` joints, ancestors first.
    pub joints: *const u32,
    /// For a look, the most that each of the `joint_count` joints may turn.
    pub limits: *const f32,
}
def!(PhxIkDef, direction: PhxVec3 { x: 0.0, y: 0.0, z: 1.0 });

/// Fills in the defaults of a `PhxIkDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_ik_def(def: *mut PhxIkDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// All within `radius` of a segment in a joint's space. With equal ends it is a sphere.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxHitBoxDef {
    pub size: usize,
    pub joint: u32,
    pub from: PhxVec3,
    pub to: PhxVec3,
    pub radius: f32,
}
def!(PhxHitBoxDef);

/// Fills in the defaults of a `PhxHitBoxDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_hit_box_def(def: *mut PhxHitBoxDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// Adds a layer above all the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_add_layer(
    model: PhxModel,
    def: *const PhxLayerDef,
    layer: *mut PhxLayer,
) -> PhxStatus {
    answer(layer, || {
        let def = read_def(def, "def")?;
        let name = string(def.name, "name")?;
        let mut layer = match (def.additive, def.model_space) {
            (0, 0) => LayerDef::overriding(name),
            (_, 0) => LayerDef::additive(name),
            (0, _) => LayerDef::model_space(name),
            _ => return Err(Error::argument("an additive layer is not in model space")),
        };
        if !def.weights.is_null() || def.weight_count > 0 {
            layer = layer.with_mask(mask_of(&*model.skeleton()?, def.weights, def.weight_count)?);
        }
        model.with(|crowd| Ok(crowd.add_layer(&layer)?.into()))
    })
}

/// Chains are solved in the order in which they were added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_add_ik(
    model: PhxModel,
    def: *const PhxIkDef,
    chain: *mut PhxIk,
) -> PhxStatus {
    answer(chain, || {
        let (def, skeleton) = (read_def(def, "def")?, model.skeleton()?);
        let (name, direction) = (string(def.name, "name")?, cast(def.direction));
        let joints = array(def.joints, def.joint_count, "joints")?.iter();
        let joints = joints.map(|&joint| place_of(&skeleton, joint)).collect::<Result<Vec<_>>>()?;
        let limb = || joints[..].try_into().map_err(|_| Error::argument("a limb has three joints"));
        let chain = match def.solver {
            PHX_SOLVER_TWO_BONE => IkDef::two_bone(name, limb()?, direction),
            PHX_SOLVER_LEG => IkDef::leg(name, limb()?, direction),
            PHX_SOLVER_LOOK_AT => {
                let limits = array(def.limits, joints.len(), "limits")?.iter().copied();
                IkDef::look_at(name, joints.into_iter().zip(limits), direction)
            }
            other => return Err(Error::argument(format_args!("{other} is no PhxSolver"))),
        };
        model.with(|crowd| Ok(crowd.add_ik(&chain)?.into()))
    })
}

/// `offset` is in the joint's space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_add_socket(
    model: PhxModel,
    name: *const c_char,
    joint: u32,
    offset: *const PhxAffine,
    socket: *mut PhxSocket,
) -> PhxStatus {
    answer(socket, || {
        let (name, offset) = (string(name, "name")?, cast::<_, Affine>(read(offset, "offset")?));
        model.with(|crowd| {
            Ok(crowd.add_socket(name, place_of(crowd.skeleton(), joint)?, offset)?.into())
        })
    })
}

/// Gives every character a solid that rays can hit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_add_hit_box(
    model: PhxModel,
    def: *const PhxHitBoxDef,
    hit_box: *mut PhxHitBox,
) -> PhxStatus {
    answer(hit_box, || {
        let def = read_def(def, "def")?;
        let joint = place_of(&*model.skeleton()?, def.joint)?;
        let shape = HitBox::capsule(joint, cast(def.from), cast(def.to), def.radius);
        model.with(|crowd| Ok(crowd.add_hit_box(shape)?.into()))
    })
}

/// Names the joints whose weight is above 0, and their ancestors. There is a weight for each joint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_add_joint_set(
    model: PhxModel,
    weights: *const f32,
    weight_count: usize,
    set: *mut PhxJointSet,
) -> PhxStatus {
    answer(set, || {
        let mask = mask_of(&*model.skeleton()?, weights, weight_count)?;
        model.with(|crowd| Ok(crowd.add_joint_set(&mask)?.into()))
    })
}

/// Widens all bounds by a distance in model space, such as how far the mesh reaches from the bones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_set_bounds_margin(model: PhxModel, margin: f32) -> PhxStatus {
    call(|| model.with(|crowd| Ok(crowd.set_bounds_margin(margin)?)))
}

unsafe fn mask_of(skeleton: &Skeleton, weights: *const f32, count: usize) -> Result<JointMask> {
    let weights = array(weights, count, "weights")?;
    check_room(count, skeleton.joint_count(), "weights")?;
    let joints = skeleton.source_indices().iter().enumerate();
    Ok(joints.fold(JointMask::NONE, |mask, (place, &joint)| mask.with_joint(place, weights[joint])))
}
