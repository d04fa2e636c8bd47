//! Skeletons
//!
//! A joint is always named by your own index: its place in `PhxSkeletonDef`, or its node in a file.

use std::sync::Arc;

use bytemuck::cast_slice;

use super::*;
use crate::animation::{Crowd, JointDef, Part, Skeleton, SkeletonDef, SkinDef};
use crate::math::Affine;

/// The joints behind the matrices of a palette.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxSkinDef {
    pub size: usize,
    pub joint_count: usize,
    /// `joint_count` joints, in the palette's order.
    pub joints: *const u32,
    /// `joint_count` matrices, or null to bind it in the rest pose.
    pub inverse_binds: *const PhxAffine,
}
def!(PhxSkinDef);

/// Fills in the defaults of a `PhxSkinDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_skin_def(def: *mut PhxSkinDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// Something rigid that moves with one joint, such as a helmet or a sword.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxPartDef {
    pub size: usize,
    pub name: *const c_char,
    pub joint: u32,
    /// A box that holds it, in the joint's space.
    pub bounds: PhxAabb,
}
def!(PhxPartDef);

/// Fills in the defaults of a `PhxPartDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_part_def(def: *mut PhxPartDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxSkeletonDef {
    pub size: usize,
    pub joint_count: usize,
    /// `joint_count` names.
    pub names: *const *const c_char,
    /// `joint_count` joints, earlier or later ones; -1 for a root.
    pub parents: *const i32,
    /// `joint_count` transforms, each relative to its parent.
    pub rest_pose: *const PhxTransform,
    /// `skin_count` skins. With none, there is one over all joints, bound in the rest pose.
    pub skins: *const PhxSkinDef,
    pub skin_count: usize,
    /// `part_count` rigid parts.
    pub parts: *const PhxPartDef,
    pub part_count: usize,
    /// Null, or for each joint how many morph weights it has. They are 0 at rest.
    pub morph_weight_counts: *const u16,
}
def!(PhxSkeletonDef);

/// Fills in the defaults of a `PhxSkeletonDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_skeleton_def(
    def: *mut PhxSkeletonDef,
    size: usize,
) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxJointInfo {
    /// It lasts as long as the model.
    pub name: PhxText,
    /// -1 for a root.
    pub parent: i32,
    /// Its place in a palette of `PHX_MATRICES_JOINTS`, in which parents come first.
    pub place: u32,
    pub rest: PhxTransform,
    /// Where its morph weights lie among the model's.
    pub first_morph_weight: usize,
    pub morph_weight_count: usize,
}

/// One matrix of a skin's palette.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxSkinJoint {
    pub joint: u32,
    pub inverse_bind: PhxAffine,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxPartInfo {
    /// It lasts as long as the model.
    pub name: PhxText,
    pub part: PhxPart,
    pub joint: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxModelInfo {
    pub joint_count: usize,
    pub skin_count: usize,
    /// With the blend spaces.
    pub clip_count: usize,
    /// With the base layer.
    pub layer_count: usize,
    pub parameter_count: usize,
    pub event_count: usize,
    pub ik_count: usize,
    pub socket_count: usize,
    pub part_count: usize,
    pub hit_box_count: usize,
    /// Of all joints.
    pub morph_weight_count: usize,
    pub mesh_count: usize,
}

/// Makes a model, with no clips yet, from your own arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_create(
    def: *const PhxSkeletonDef,
    model: *mut PhxModel,
) -> PhxStatus {
    answer(model, || {
        let (def, mut skeleton) = (read_def(def, "def")?, SkeletonDef::new());
        let names = array(def.names, def.joint_count, "names")?;
        let parents = array(def.parents, def.joint_count, "parents")?;
        let rest_pose = array(def.rest_pose, def.joint_count, "rest_pose")?;
        let morphs = array(
            def.morph_weight_counts,
            if def.morph_weight_counts.is_null() { 0 } else { def.joint_count },
            "morph_weight_counts",
        )?;
        if morphs.iter().map(|&it| u64::from(it)).sum::<u64>() > Skeleton::MAX_JOINTS as u64 {
            return Err(Error::argument("there are too many morph weights"));
        }
        for (joint, ((&name, &parent), &rest)) in
            names.iter().zip(parents).zip(rest_pose).enumerate()
        {
            let parent = (parent != -1).then_some(parent as u32 as usize);
            skeleton.add_joint(
                JointDef::new(string(name, "a joint's name")?, parent, cast(rest))
                    .with_morph_weights(vec![0.0; morphs.get(joint).map_or(0, |&it| it.into())]),
            );
        }
        for def in read_defs(def.skins, def.skin_count, "skins")? {
            let joints = array(def.joints, def.joint_count, "a skin's joints")?;
            let mut skin = SkinDef::new("", joints.iter().map(|&joint| joint as usize));
            if !def.inverse_binds.is_null() {
                let binds = array(def.inverse_binds, def.joint_count, "inverse_binds")?;
                skin = skin.with_inverse_binds(cast_slice::<_, Affine>(binds));
            }
            skeleton.add_skin(skin);
        }
        if def.skin_count == 0 {
            skeleton.skin_all_joints();
        }
        for def in read_defs(def.parts, def.part_count, "parts")? {
            skeleton.add_part(Part::new(
                string(def.name, "a part's name")?,
                def.joint as usize,
                cast(def.bounds),
            ));
        }
        Ok(PhxModel::insert(Crowd::new(Skeleton::new(skeleton)?), None))
    })
}

/// Kinds that were made with it are not affected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_destroy(model: PhxModel) -> PhxStatus {
    call(|| MODELS.remove(model.id).map(drop))
}

/// Counts what a model holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_info(
    model: PhxModel,
    info: *mut PhxModelInfo,
    size: usize,
) -> PhxStatus {
    answer_sized(info, size, || {
        model.with_record(|ModelRecord { crowd, file, .. }| {
            let [clip_count, layer_count, parameter_count, event_count, ik_count, part_count] =
                crowd.names().by_port().map(|it| it.1.len());
            Ok(PhxModelInfo {
                joint_count: crowd.skeleton().joint_count(),
                skin_count: crowd.skeleton().skins().len(),
                clip_count,
                layer_count,
                parameter_count,
                event_count,
                ik_count,
                socket_count: crowd.socket_names().len(),
                part_count,
                hit_box_count: crowd.hit_boxes().len(),
                morph_weight_count: crowd.skeleton().rest_morph_weights().len(),
                mesh_count: file.as_ref().map_or(0, |it| it.primitives().len()),
            })
        })
    })
}

/// A joint's name, parent and rest pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_joint_info(
    model: PhxModel,
    joint: u32,
    info: *mut PhxJointInfo,
    size: usize,
) -> PhxStatus {
    answer_sized(info, size, || {
        let skeleton = model.skeleton()?;
        let place = place_of(&skeleton, joint)?;
        Ok(PhxJointInfo {
            name: skeleton.names()[place].as_str().into(),
            parent: skeleton.parent(place).map_or(-1, |parent| joint_at(&skeleton, parent) as i32),
            place: place as u32,
            rest: cast(skeleton.rest_pose()[place]),
            first_morph_weight: skeleton.morph_range(place).start,
            morph_weight_count: skeleton.morph_range(place).len(),
        })
    })
}

/// The first joint with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_find_joint(
    model: PhxModel,
    name: *const c_char,
    joint: *mut u32,
) -> PhxStatus {
    answer(joint, || {
        let (skeleton, name) = (model.skeleton()?, string(name, "name")?);
        let missing = || Error::new(PHX_NOT_FOUND, format_args!("there is no joint `{name}`"));
        Ok(joint_at(&skeleton, skeleton.find(name).ok_or_else(missing)?))
    })
}

/// Lists a skin's joints, in the order of its palette.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_skin_joints(
    model: PhxModel,
    skin: u32,
    joints: *mut PhxSkinJoint,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        let skeleton = model.skeleton()?;
        let missing = || Error::argument(format_args!("there is no skin {skin}"));
        let skin = skeleton.skins().get(skin as usize).ok_or_else(missing)?;
        let items = skin.joints().iter().zip(skin.inverse_binds()).map(|(&place, &bind)| {
            PhxSkinJoint { joint: joint_at(&skeleton, place), inverse_bind: cast(bind) }
        });
        write_list(items, (joints, size, capacity), count)
    })
}

/// Lists the rigid parts, in the order of their matrices. A file has one for each mesh without a skin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_parts(
    model: PhxModel,
    parts: *mut PhxPartInfo,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        model.with(|crowd| {
            let skeleton = crowd.skeleton();
            let items = skeleton.parts().iter().zip(crowd.parts()).map(|(part, id)| PhxPartInfo {
                name: part.name().into(),
                part: id.into(),
                joint: joint_at(skeleton, part.joint()),
            });
            write_list(items, (parts, size, capacity), count)
        })
    })
}

/// The first rigid part with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_find_part(
    model: PhxModel,
    name: *const c_char,
    part: *mut PhxPart,
) -> PhxStatus {
    answer(part, || model.with(|crowd| Ok(crowd.find_part(string(name, "name")?)?.into())))
}

impl PhxModel {
    pub(super) fn skeleton(self) -> Result<Arc<Skeleton>> {
        self.with(|crowd| Ok(crowd.skeleton().clone()))
    }
}

/// Where the skeleton has sorted one of the engine's joints to.
pub(super) fn place_of(skeleton: &Skeleton, joint: u32) -> Result<usize> {
    let missing = || Error::argument(format_args!("there is no joint {joint}"));
    skeleton.joint_of_source(joint as usize).ok_or_else(missing)
}

pub(super) fn joint_at(skeleton: &Skeleton, place: usize) -> u32 {
    skeleton.source_indices()[place] as u32
}
