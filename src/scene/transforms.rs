//! Reading and writing nodes' transforms.

use super::slots::{Form, Locals, padded};
use super::{Local, Scene, SceneError, SceneNode};
use crate::LengthError;
use crate::math::{Affine, Quat, Transform, Vec2, Vec3};

/// The calls that take slices check all of their nodes before they change any. Setting the rotation
/// or the scale of a node whose local transform is a matrix makes it [`Local::to_transform`] first.
impl Scene {
    /// A node's transform relative to its parent.
    ///
    /// # Errors
    /// It is not in the scene.
    pub fn local(&self, node: SceneNode) -> Result<Local, SceneError> {
        Ok(self.slots.locals.get(self.slot(node)?))
    }

    /// A node's transform in the world: what the next update will give it. While anything awaits an
    /// update, this costs in proportion to the node's depth.
    ///
    /// # Errors
    /// It is not in the scene.
    #[inline]
    pub fn world(&self, node: SceneNode) -> Result<Affine, SceneError> {
        let slot = self.slot(node)?;
        Ok(if self.slots.dirty_count == 0 {
            self.slots.worlds[slot]
        } else {
            self.fresh_world(node.index())
        })
    }

    fn fresh_world(&self, index: usize) -> Affine {
        /// So many ancestors need no allocation.
        const NEAR: usize = 32;
        let slots = &self.slots;
        let lineage = || self.links.lineage(index).map(|index| slots.of(index));
        let stale = lineage()
            .zip(1..)
            .filter(|&(slot, _)| slots.is_dirty(slot))
            .last()
            .map_or(0, |(_, count)| count);
        let (mut near, mut far) = ([0; NEAR], vec![0; if stale > NEAR { stale } else { 0 }]);
        let chain = near.get_mut(..stale).unwrap_or(&mut far);
        chain.iter_mut().zip(lineage()).for_each(|(link, slot)| *link = slot);
        let above = lineage().nth(stale).map(|slot| slots.worlds[slot]);
        let locals = chain.iter().rev().map(|&slot| slots.locals.get(slot).to_affine());
        above
            .into_iter()
            .chain(locals)
            .reduce(|parent, local| parent * local)
            .expect("it has a node")
    }

    /// Replaces a node's transform.
    ///
    /// # Errors
    /// It is not in the scene.
    pub fn set_local(
        &mut self,
        node: SceneNode,
        local: impl Into<Local>,
    ) -> Result<(), SceneError> {
        self.set_locals(&[node], &[local.into()])
    }

    /// Moves a node relative to its parent.
    ///
    /// # Errors
    /// It is not in the scene.
    pub fn set_translation(
        &mut self,
        node: SceneNode,
        translation: Vec3,
    ) -> Result<(), SceneError> {
        self.set_translations(&[node], &[translation])
    }

    /// Turns a node relative to its parent.
    ///
    /// # Errors
    /// It is not in the scene.
    pub fn set_rotation(&mut self, node: SceneNode, rotation: Quat) -> Result<(), SceneError> {
        self.set_rotations(&[node], &[rotation])
    }

    /// Scales a node.
    ///
    /// # Errors
    /// It is not in the scene.
    pub fn set_scale(&mut self, node: SceneNode, scale: Vec3) -> Result<(), SceneError> {
        self.set_scales(&[node], &[scale])
    }

    /// Replaces the transforms of some nodes, with [`Transform`]s, [`Affine`]s or [`Local`]s.
    ///
    /// # Errors
    /// A node is not in the scene, or the two lengths differ. Nothing is then changed.
    pub fn set_locals<T: Into<Local> + Copy>(
        &mut self,
        nodes: &[SceneNode],
        locals: &[T],
    ) -> Result<(), SceneError> {
        self.set_each(nodes, "locals", locals, |locals, slot, local| locals.set(slot, local.into()))
    }

    /// Moves some nodes.
    ///
    /// # Errors
    /// A node is not in the scene, or the two lengths differ. Nothing is then changed.
    pub fn set_translations(
        &mut self,
        nodes: &[SceneNode],
        translations: &[Vec3],
    ) -> Result<(), SceneError> {
        self.set_each(nodes, "translations", translations, |locals, slot, translation| {
            if !locals.is_matrix(slot) {
                return locals.translations[slot] = padded(translation);
            }
            let mut matrix = Affine::from_rows(locals.rows(slot));
            matrix.set_translation(translation);
            locals.set(slot, matrix.into());
        })
    }

    /// Turns some nodes.
    ///
    /// # Errors
    /// A node is not in the scene, or the two lengths differ. Nothing is then changed.
    pub fn set_rotations(
        &mut self,
        nodes: &[SceneNode],
        rotations: &[Quat],
    ) -> Result<(), SceneError> {
        self.set_each(nodes, "rotations", rotations, |locals, slot, rotation| {
            in_parts(locals, slot).rotations[slot] = rotation.to_array()
        })
    }

    /// Scales some nodes.
    ///
    /// # Errors
    /// A node is not in the scene, or the two lengths differ. Nothing is then changed.
    pub fn set_scales(&mut self, nodes: &[SceneNode], scales: &[Vec3]) -> Result<(), SceneError> {
        self.set_each(nodes, "scales", scales, |locals, slot, scale| {
            in_parts(locals, slot).scales[slot] = padded(scale);
            locals.forms[slot] = Form::with_scale(scale);
        })
    }

    #[inline]
    fn set_each<T: Copy>(
        &mut self,
        nodes: &[SceneNode],
        name: &'static str,
        values: &[T],
        set: impl Fn(&mut Locals, usize, T),
    ) -> Result<(), SceneError> {
        LengthError::exactly(name, nodes.len(), values.len())?;
        nodes.iter().try_for_each(|&node| self.index(node).map(drop))?;
        for (node, &value) in nodes.iter().zip(values) {
            let slot = self.slots.of(node.index());
            set(&mut self.slots.locals, slot, value);
            self.slots.set_dirty(slot, true);
        }
        Ok(())
    }

    /// For 2D: sets a node's x, y and anticlockwise angle in radians. Its z and its scale stay.
    ///
    /// # Errors
    /// It is not in the scene.
    pub fn set_2d(
        &mut self,
        node: SceneNode,
        x: f32,
        y: f32,
        angle: f32,
    ) -> Result<(), SceneError> {
        let old = self.local(node)?.to_transform();
        let mut new = Transform::from_2d(x, y, angle).with_scale(old.scale);
        new.translation.z = old.translation.z;
        self.set_local(node, new)
    }

    /// For 2D: a node's position in the world, and the angle of its X axis.
    ///
    /// # Errors
    /// It is not in the scene.
    pub fn world_2d(&self, node: SceneNode) -> Result<(Vec2, f32), SceneError> {
        let [x, _, _, translation] = self.world(node)?.columns();
        Ok((translation.xy(), libm::atan2f(x.y, x.x)))
    }
}

/// Makes sure that a slot holds a rotation, a translation and a scale.
#[inline]
fn in_parts(locals: &mut Locals, slot: usize) -> &mut Locals {
    if locals.is_matrix(slot) {
        locals.set(slot, locals.get(slot).to_transform().into());
    }
    locals
}
