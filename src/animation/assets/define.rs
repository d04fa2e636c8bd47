//! Adding definitions to a set of assets. A call that fails changes nothing.

use std::sync::Arc;

use super::blend_space::{BlendSpace, ShortLine, WHOLE_LINE};
use super::clip::Channels;
use super::extent::Extent;
use super::ik::Chain;
use super::layer::Layer;
use super::motion::RootPath;
use super::set::{Assets, Playable};
use super::swing::Swing;
use super::{
    BlendSpaceDef, Clip, ClipId, CrowdError, EventId, HitBox, HitBoxId, IkDef, IkId, JointMask,
    JointSetId, LayerDef, LayerId, Skeleton, SocketId, evenness, fingerprint,
};
use crate::math::Affine;
use crate::rows::set_bits;

impl Playable {
    fn of_clip(clip: Arc<Clip>, skeleton: &Skeleton) -> Self {
        let extent = Extent { start: clip.start(), end: clip.end() };
        let lap =
            clip.root_path.as_ref().map(|path| path.at(extent.start).until(path.at(extent.end)));
        let speed =
            lap.map(|lap| lap.distance() / extent.duration()).filter(|speed| speed.is_finite());
        let steady = |path: &RootPath| path.steady_velocity(extent.start, extent.end);
        let velocity = clip.root_path.as_ref().and_then(steady);
        let (swing, unevenness) = (Swing::of_clip(&clip), evenness::of_clip(&clip, skeleton));
        Self {
            clip,
            extent,
            space: None,
            short_line: Some(ShortLine::EMPTY),
            whole_line: Some(0),
            def: None,
            events: Vec::new(),
            speed: speed.unwrap_or(0.0),
            grip: [0.0; 2],
            is_locomotion: false,
            is_driven: false,
            velocity,
            swing,
            unevenness,
        }
    }
}

impl Assets {
    /// `clip` plays on the skeleton.
    pub fn add_clip(&mut self, clip: Arc<Clip>) -> Result<ClipId, CrowdError> {
        let id = self.clip_names.push(clip.name())?;
        self.fingerprints.clips.push(clip.fingerprint);
        self.has_root_motion |= clip.root_path.is_some();
        self.clips.push(Playable::of_clip(clip, &self.skeleton));
        self.most_uneven_clip =
            self.most_uneven(self.most_uneven_clip.into_iter().chain([id.index()]));
        Ok(id)
    }

    /// `clip` plays on the skeleton. Events keep their phase.
    pub fn replace_clip(&mut self, id: ClipId, clip: Arc<Clip>) -> Result<usize, CrowdError> {
        let index = self.plain_clip(id)?;
        self.fingerprints.clips[index] = clip.fingerprint;
        self.has_root_motion |= clip.root_path.is_some();
        let (old, mut new) = (&mut self.clips[index], Playable::of_clip(clip, &self.skeleton));
        new.events = std::mem::take(&mut old.events);
        if (old.extent.start, old.extent.end) != (new.extent.start, new.extent.end) {
            for (time, _) in &mut new.events {
                *time = new.extent.at_phase(old.extent.phase_of(*time));
            }
        }
        *old = new;
        for space in 0..self.clips.len() {
            if self.clips[space].members().any(|member| member.index() == index) {
                self.summarize_blend_space(space);
            }
        }
        self.most_uneven_clip = self.most_uneven(0..self.clips.len());
        self.revision += 1;
        Ok(index)
    }

    fn most_uneven(&self, clips: impl Iterator<Item = usize>) -> Option<usize> {
        let of = |&clip: &usize| self.clips[clip].unevenness.0;
        let uneven =
            clips.filter(|it| self.clips[*it].space.is_none() && of(it) > evenness::ROUNDING);
        uneven.max_by(|a, b| of(a).total_cmp(&of(b)))
    }

    pub fn add_blend_space(&mut self, def: &BlendSpaceDef) -> Result<ClipId, CrowdError> {
        def.check()?;
        let mut def = def.clone();
        for (_, clip) in &mut def.clips {
            *clip = self.clip_names.id(self.plain_clip(*clip)?);
        }
        self.clip_names.check_room(1)?;
        self.parameter_names.check_room(def.parameters.len())?;
        let (joints, morphs) = <(Channels, Channels)>::default();
        let still = Clip::new(&self.skeleton, def.name.clone(), (0.0, 0.0), joints, morphs);
        let id = self.add_clip(still.into())?;
        self.lay_out(id.index(), def)?;
        Ok(id)
    }

    /// Makes a playable the blend space of a definition that has been checked.
    pub(super) fn lay_out(&mut self, index: usize, def: BlendSpaceDef) -> Result<(), CrowdError> {
        let parameters = def.parameters.iter().map(|name| self.parameter_names.find_or_push(name));
        let parameters = parameters.collect::<Result<Vec<_>, _>>()?;
        let playable = &mut self.clips[index];
        playable.extent = Extent { start: 0.0, end: 1.0 };
        playable.short_line =
            ShortLine::of(playable.space.insert(BlendSpace::new(&def, &parameters)));
        playable.whole_line = playable
            .short_line
            .filter(|_| def.clips.len() <= WHOLE_LINE)
            .map(|line| line.parameter);
        playable.def = Some(Box::new(def));
        self.summarize_blend_space(index);
        self.connect_movement();
        Ok(())
    }

    /// Works out what a blend space takes from its clips.
    fn summarize_blend_space(&mut self, index: usize) {
        let Some(def) = &self.clips[index].def else { return };
        self.fingerprints.clips[index] = fingerprint::of_blend_space(self, def);
        let members = self.clips[index].members().map(|clip| &self.clips[clip.index()].swing);
        self.clips[index].swing = Swing::of_blend(&self.skeleton, &Vec::from_iter(members));
        let worst = self.most_uneven(self.clips[index].members().map(ClipId::index));
        self.clips[index].unevenness = worst.map_or((0.0, 0), |clip| self.clips[clip].unevenness);
    }

    pub fn add_event(
        &mut self,
        clip: ClipId,
        time: f32,
        name: &str,
    ) -> Result<EventId, CrowdError> {
        let index = self.plain_clip(clip)?;
        let Extent { start, end } = self.clips[index].extent;
        if !(start..=end).contains(&time) {
            let (name, clip) = (name.to_owned(), self.clip_names.all()[index].clone());
            return Err(CrowdError::EventOutsideClip { name, time, clip, start, end });
        }
        let (id, events) = (self.event_names.find_or_push(name)?, &mut self.clips[index].events);
        events.insert(events.partition_point(|&(other, _)| other <= time), (time, id));
        self.refresh_locomotions();
        Ok(id)
    }

    pub fn add_layer(&mut self, def: &LayerDef) -> Result<LayerId, CrowdError> {
        let mask = def.mask.weights(&self.skeleton)?;
        let id = self.layer_names.push_unique(&def.name)?;
        self.fingerprints.layers.push(fingerprint::of_layer(
            &self.skeleton,
            u64::from(def.additive) + 2 * u64::from(def.in_model_space),
            &mask,
        ));
        self.layers.push(Layer {
            additive: def.additive,
            in_model_space: def.in_model_space,
            mask,
        });
        self.revision += 1;
        Ok(id)
    }

    pub fn add_ik(&mut self, def: &IkDef) -> Result<IkId, CrowdError> {
        let chain = Chain::new(def.clone(), &self.skeleton)?;
        let id = self.chain_names.push_unique(&def.name)?;
        self.fingerprints.chains.push(def.fingerprint(&self.skeleton));
        self.chains.push(chain);
        self.revision += 1;
        Ok(id)
    }

    pub fn add_socket(
        &mut self,
        name: &str,
        joint: usize,
        offset: Affine,
    ) -> Result<SocketId, CrowdError> {
        CrowdError::check_index("joint", joint, self.skeleton.joint_count())?;
        CrowdError::check_finite("offset", offset.rows().as_flattened())?;
        let id = self.socket_names.push_unique(name)?;
        self.fingerprints.sockets.push(fingerprint::of_socket(&self.skeleton, joint, &offset));
        self.sockets.push((joint, offset));
        Ok(id)
    }

    pub fn add_hit_box(&mut self, hit_box: HitBox) -> Result<HitBoxId, CrowdError> {
        CrowdError::check_index("joint", hit_box.joint(), self.skeleton.joint_count())?;
        CrowdError::check_finite("hit box's place", bytemuck::cast_slice(&hit_box.ends()))?;
        CrowdError::check_size("hit box's radius", hit_box.radius())?;
        let print = fingerprint::of_hit_box(&self.skeleton, &hit_box);
        let name = format!("{} {print:x}", self.skeleton.names()[hit_box.joint()]);
        let id = self.hit_box_names.push(&name)?;
        self.fingerprints.hit_boxes.push(print);
        self.hit_boxes.push(hit_box);
        self.revision += 1;
        Ok(id)
    }

    pub fn add_joint_set(&mut self, mask: &JointMask) -> Result<JointSetId, CrowdError> {
        let skeleton = &self.skeleton;
        let mut kept = vec![0; skeleton.joint_count().div_ceil(64)];
        for (joint, weight) in mask.weights(skeleton)?.into_iter().enumerate() {
            if weight > 0.0 || skeleton.parent(joint).is_none() {
                skeleton.add_lineage(&mut kept, joint);
            }
        }
        let mut names = fingerprint::Fingerprint::of("joint names");
        set_bits(&kept).for_each(|joint| _ = names.text(&skeleton.names()[joint]));
        let id = self.joint_set_names.push(&format!("{:x}", names.finish()))?;
        self.fingerprints.joint_sets.push(fingerprint::of_joint_set(skeleton, &kept));
        self.joint_sets.push(kept);
        Ok(id)
    }
}
