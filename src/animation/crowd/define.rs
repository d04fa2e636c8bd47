//! Adding what all of a crowd's characters share, and finding it again by name.

use std::sync::Arc;

use super::Crowd;
use crate::LengthError;
use crate::animation::assets::set::{Assets, Idle};
use crate::animation::assets::{
    BlendSpaceDef, Clip, ClipId, CrowdError, EventId, HitBox, HitBoxId, IkDef, IkId, JointMask,
    JointSetId, LayerDef, LayerId, ParameterId, PartId, SocketId, evenness,
};
use crate::animation::playback::Player;
use crate::animation::skinning::Mesh;
use crate::math::Affine;
use crate::simd::StandardFloats;

/// Definitions. They may be added at any time. Indices count up from 0 for each sort, to 65,534.
impl Crowd {
    /// Changes the assets, which are copied first if a clone shares them.
    pub(super) fn define<T>(
        &mut self,
        change: impl FnOnce(&mut Assets) -> Result<T, CrowdError>,
    ) -> Result<T, CrowdError> {
        let _floats = StandardFloats::enter();
        let result = change(Arc::make_mut(&mut self.assets))?;
        self.bounds.fit(&self.assets);
        self.fit_columns();
        Ok(result)
    }

    fn fitted(&self, clip: Arc<Clip>) -> Result<Arc<Clip>, CrowdError> {
        if clip.plays_on(self.skeleton()) {
            return Ok(clip);
        }
        let name = clip.name().to_owned();
        let foreign = |cause| CrowdError::ForeignClip { name, cause: Box::new(cause) };
        Ok(clip.for_skeleton(self.skeleton()).map_err(foreign)?.into())
    }

    fn admitted(&self, clip: Arc<Clip>) -> Result<Arc<Clip>, CrowdError> {
        let clip = self.fitted(clip)?;
        match self.stays_even.then(|| evenness::of_clip(&clip, self.skeleton())) {
            Some((unevenness, joint)) if unevenness > evenness::INVISIBLE => {
                Err(CrowdError::UnevenScale {
                    culprit: format!("clip `{}`", clip.name()),
                    joint: self.skeleton().names()[joint].clone(),
                })
            }
            _ => Ok(clip),
        }
    }

    /// Makes a clip playable. It may be of the same rig from another file, and is then
    /// [fitted by its joints' names](Clip::for_skeleton).
    ///
    /// # Errors
    /// [`CrowdError::ForeignClip`] lists the joints of a clip that is of another rig. A kind with
    /// [`Layout::Similarity`](crate::animation::Layout::Similarity) refuses one that scales unevenly.
    pub fn add_clip(&mut self, clip: impl Into<Arc<Clip>>) -> Result<ClipId, CrowdError> {
        let clip = self.admitted(clip.into())?;
        self.define(|assets| assets.add_clip(clip))
    }

    /// Puts another clip under an id and its name, as when a file has been exported again. Those who
    /// play it keep their time, blend spaces take it up, and its events keep their phase.
    ///
    /// # Errors
    /// The crowd has no such clip, the id is a blend space's, or [`Crowd::add_clip`] or one of its
    /// [locomotion blends](Crowd::add_locomotion) would refuse the clip.
    pub fn replace_clip(
        &mut self,
        id: ClipId,
        clip: impl Into<Arc<Clip>>,
    ) -> Result<(), CrowdError> {
        let clip = self.admitted(clip.into())?;
        let (index, _floats, mut blends) =
            (self.assets.plain_clip(id)?, StandardFloats::enter(), Vec::new());
        for (number, own) in self.assets.locomotions.iter().enumerate() {
            if own.def.clips.iter().any(|source| source.index() == index) {
                blends.push((number, own.space, self.cycles(&own.def, Some((index, &clip)))?));
            }
        }
        self.define(|assets| assets.replace_clip(id, clip))?;
        self.bounds.forget_clip(index);
        for (number, space, cycles) in blends {
            let copies = space - cycles.len()..space;
            self.define(|assets| assets.replace_cycles(number, cycles))?;
            copies.for_each(|copy| self.bounds.forget_clip(copy));
        }
        Ok(())
    }

    /// Makes a blend of clips playable, as if it were one clip whose time is a phase from 0 to 1.
    ///
    /// # Errors
    /// It has no clips, too many, two in one place, or one that is no clip of this crowd's.
    pub fn add_blend_space(&mut self, def: &BlendSpaceDef) -> Result<ClipId, CrowdError> {
        self.define(|assets| assets.add_blend_space(def))
    }

    /// Marks a time in a clip. Events of one name have one id, in whichever clips they are.
    ///
    /// # Errors
    /// The crowd has no such clip, the id is a blend space's, or the time is outside the clip.
    pub fn add_event(
        &mut self,
        clip: ClipId,
        time: f32,
        name: &str,
    ) -> Result<EventId, CrowdError> {
        self.define(|assets| assets.add_event(clip, time, name))
    }

    /// Adds a layer above all the others. It starts empty, with a weight of 1.
    ///
    /// # Errors
    /// Another has its name, or its mask names a joint that the skeleton lacks.
    pub fn add_layer(&mut self, def: &LayerDef) -> Result<LayerId, CrowdError> {
        self.define(|assets| assets.add_layer(def))
    }

    /// Adds an IK chain. Chains are solved in the order in which they were added.
    ///
    /// # Errors
    /// Another has its name, its joints are not each below the last, or it has no direction.
    pub fn add_ik(&mut self, def: &IkDef) -> Result<IkId, CrowdError> {
        self.define(|assets| assets.add_ik(def))
    }

    /// Names a place on the skeleton: a joint, and an offset in that joint's space.
    ///
    /// # Errors
    /// Another has its name, there is no such joint, or the offset is not finite.
    pub fn add_socket(
        &mut self,
        name: &str,
        joint: usize,
        offset: impl Into<Affine>,
    ) -> Result<SocketId, CrowdError> {
        self.define(|assets| assets.add_socket(name, joint, offset.into()))
    }

    /// Gives every character a hit box.
    ///
    /// # Errors
    /// There is no such joint, its place is not finite, or its radius is negative or not finite.
    pub fn add_hit_box(&mut self, hit_box: HitBox) -> Result<HitBoxId, CrowdError> {
        let id = self.define(|assets| assets.add_hit_box(hit_box))?;
        self.bounds.add_hit_box(&hit_box);
        // The keys are read now, so that a ray which comes before any spawn or advance need not.
        self.bounds.reach(&self.assets);
        Ok(id)
    }

    /// Names the joints that have any weight in a mask, for
    /// [`Detail::with_joints`](crate::animation::Detail::with_joints). Their ancestors and the
    /// skeleton's roots are kept too.
    ///
    /// # Errors
    /// The mask names a joint that the skeleton lacks.
    pub fn add_joint_set(&mut self, mask: &JointMask) -> Result<JointSetId, CrowdError> {
        self.define(|assets| assets.add_joint_set(mask))
    }

    /// Chooses what a base layer plays once it is
    /// [faded out](crate::animation::Character::fade_out), in place of the rest pose.
    ///
    /// # Errors
    /// The crowd has no such clip.
    pub fn set_idle(&mut self, player: Player) -> Result<(), CrowdError> {
        let Player { clip, wrap, time, speed, .. } = player;
        let idle = Idle { clip: self.assets.clip_names.own(clip)?, wrap, time, speed };
        Arc::make_mut(&mut self.assets).idle = Some(idle);
        Ok(())
    }

    /// Widens all bounds by a distance in model space, such as how far the mesh reaches from the bones.
    ///
    /// # Errors
    /// It is negative or not finite.
    pub fn set_bounds_margin(&mut self, margin: f32) -> Result<(), CrowdError> {
        self.bounds.margin = CrowdError::check_size("margin", margin)?;
        Ok(())
    }

    /// Makes all bounds hold a mesh that one of the skeleton's skins deforms, at any morph weights
    /// from 0 to 1.
    ///
    /// # Errors
    /// There is no such skin, or it has fewer joints than the mesh.
    pub fn enclose_mesh(&mut self, mesh: &Mesh, skin: usize) -> Result<(), CrowdError> {
        let skins = self.assets.skeleton.skins();
        let skin = &skins[CrowdError::check_index("skin", skin, skins.len())?];
        LengthError::at_least("skin", mesh.joint_count().max(1), skin.joints().len())?;
        self.bounds.add_mesh(mesh, skin);
        Ok(())
    }

    /// For each joint, a box in its space around all that moves with it. With [`Crowd::write_joints`] they fit a character closely, as for picking.
    pub fn joint_bounds(&self) -> impl Iterator<Item = crate::math::Aabb> {
        self.bounds.hulls()
    }

    /// Makes all bounds hold such boxes.
    #[cfg(feature = "project")]
    pub(crate) fn enclose_hulls(&mut self, hulls: &[crate::math::Aabb]) {
        self.bounds.add_hulls(hulls);
    }

    /// Returns the clip, or `None` if `id` is a blend space or names nothing here.
    pub fn clip(&self, id: ClipId) -> Option<&Arc<Clip>> {
        Some(&self.assets.clips[self.assets.plain_clip(id).ok()?].clip)
    }

    /// The hit boxes, in the order of their ids.
    pub fn hit_boxes(&self) -> &[HitBox] {
        &self.assets.hit_boxes
    }

    /// The name of each clip and blend space, in the order of their ids.
    pub fn clip_names(&self) -> &[String] {
        self.assets.clip_names.all()
    }

    /// Each layer's name, from the base up.
    pub fn layer_names(&self) -> &[String] {
        self.assets.layer_names.all()
    }

    /// Each socket's name.
    pub fn socket_names(&self) -> &[String] {
        self.assets.socket_names.all()
    }

    /// The name of an event.
    pub fn event_name(&self, id: EventId) -> Option<&str> {
        let names = &self.assets.event_names;
        Some(&names.all()[names.index(id).ok()?])
    }

    /// The clip or blend space with this name.
    ///
    /// # Errors
    /// None has it, or several do.
    pub fn find_clip(&self, name: &str) -> Result<ClipId, CrowdError> {
        self.assets.clip_names.find_only(name)
    }

    /// The layer with this name. The lowest is `base`.
    ///
    /// # Errors
    /// None has it.
    pub fn find_layer(&self, name: &str) -> Result<LayerId, CrowdError> {
        self.assets.layer_names.find(name)
    }

    /// The parameter that blend spaces know by this name.
    ///
    /// # Errors
    /// None has it.
    pub fn find_parameter(&self, name: &str) -> Result<ParameterId, CrowdError> {
        self.assets.parameter_names.find(name)
    }

    /// The event with this name.
    ///
    /// # Errors
    /// None has it.
    pub fn find_event(&self, name: &str) -> Result<EventId, CrowdError> {
        self.assets.event_names.find(name)
    }

    /// The IK chain with this name.
    ///
    /// # Errors
    /// None has it.
    pub fn find_ik(&self, name: &str) -> Result<IkId, CrowdError> {
        self.assets.chain_names.find(name)
    }

    /// The socket with this name.
    ///
    /// # Errors
    /// None has it.
    pub fn find_socket(&self, name: &str) -> Result<SocketId, CrowdError> {
        self.assets.socket_names.find(name)
    }

    /// The first rigid part with this name.
    ///
    /// # Errors
    /// None has it.
    pub fn find_part(&self, name: &str) -> Result<PartId, CrowdError> {
        self.assets.part_names.find(name)
    }

    /// This crowd's own id for a socket.
    pub(crate) fn own_socket(&self, socket: SocketId) -> Result<SocketId, CrowdError> {
        self.assets.socket_names.own(socket)
    }
}

#[cfg(any(models, feature = "demo"))]
impl Crowd {
    pub(crate) fn with_clips(
        skeleton: Arc<crate::animation::assets::Skeleton>,
        clips: &[Arc<Clip>],
    ) -> Result<Self, CrowdError> {
        let mut crowd = Self::new(skeleton);
        clips.iter().try_for_each(|clip| crowd.add_clip(clip.clone()).map(drop))?;
        Ok(crowd)
    }
}
