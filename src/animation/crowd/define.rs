//! Adding what all of a crowd's characters share, and finding it again by name.

use std::sync::Arc;

use super::{Crowd, CrowdError};
use crate::animation::blend_space::BlendSpace;
use crate::animation::ik::Chain;
use crate::animation::layer::Layer;
use crate::animation::library::Playable;
use crate::animation::sweep::Extent;
use crate::animation::{
    BakeOptions, BlendSpaceDef, Clip, ClipDef, ClipId, EventId, IkDef, IkId, LayerDef, LayerId,
    ParameterId, Player, fingerprint,
};

/// Definitions. They may be added at any time. Ids count up from 0 for each kind, to 65,534.
impl Crowd {
    /// Makes a clip playable. It may be of the same rig from another file, and is then
    /// [fitted by its joints' names](Clip::for_skeleton).
    ///
    /// # Errors
    ///
    /// [`CrowdError::ForeignClip`] lists the joints of a clip that is of another rig.
    pub fn add_clip(&mut self, clip: impl Into<Arc<Clip>>) -> Result<ClipId, CrowdError> {
        let mut clip = clip.into();
        if !clip.plays_on(self.skeleton()) {
            let name = clip.name().to_owned();
            let foreign = |cause| CrowdError::ForeignClip { name, cause: Box::new(cause) };
            clip = clip.for_skeleton(self.skeleton()).map_err(foreign)?.into();
        }
        self.add_playable(clip.fingerprint, clip, None)
    }

    /// Makes a blend of clips playable, as if it were one clip whose time is a phase from 0 to 1.
    pub fn add_blend_space(&mut self, def: &BlendSpaceDef) -> Result<ClipId, CrowdError> {
        def.check()?;
        def.clips.iter().try_for_each(|&(_, clip)| self.plain_clip(clip).map(drop))?;
        self.library.clip_names.check_room(1)?;
        let names = &mut self.library.parameter_names;
        names.check_room(def.parameters.len())?;
        let add = |name: &String| names.find_or_push(name).map(ParameterId::from_index);
        let parameters = def.parameters.iter().map(add).collect::<Result<Vec<_>, _>>()?;
        self.states.parameters.widen(names.all().len(), self.rows.row_count());
        let phase = Clip::bake(self.skeleton(), &ClipDef::new(&def.name), &BakeOptions::default());
        let phase = phase.expect("a clip with no tracks is valid");
        let print = fingerprint::of_blend_space(&self.library, def);
        let id = self.add_playable(print, phase.into(), Some(BlendSpace::new(def, &parameters)))?;
        self.library.clips[id.index()].members.extend(def.clips.iter().map(|&(_, clip)| clip));
        Ok(id)
    }

    fn add_playable(
        &mut self,
        fingerprint: u64,
        clip: Arc<Clip>,
        space: Option<BlendSpace>,
    ) -> Result<ClipId, CrowdError> {
        let id = ClipId::from_index(self.library.clip_names.push(clip.name())?);
        self.library.fingerprints.clips.push(fingerprint);
        self.travel.widen(usize::from(clip.root_path.is_some()), self.rows.row_count());
        let (start, end) = if space.is_some() { (0.0, 1.0) } else { (clip.start(), clip.end()) };
        let extent = Extent { start, end };
        self.library.clips.push(Playable {
            clip,
            extent,
            space,
            members: Vec::new(),
            events: Vec::new(),
        });
        Ok(id)
    }

    fn plain_clip(&self, id: ClipId) -> Result<&Playable, CrowdError> {
        let playable = &self.library.clips[self.library.clip_names.check(id.index())?];
        match playable.space {
            Some(_) => Err(CrowdError::NotAClip { name: playable.clip.name().to_owned() }),
            None => Ok(playable),
        }
    }

    /// Marks a time in a clip. Events of one name have one id, in whichever clips they are.
    pub fn add_event(
        &mut self,
        clip: ClipId,
        time: f32,
        name: &str,
    ) -> Result<EventId, CrowdError> {
        let playable = self.plain_clip(clip)?;
        let Extent { start, end } = playable.extent;
        if !(start..=end).contains(&time) {
            let (name, clip) = (name.to_owned(), playable.clip.name().to_owned());
            return Err(CrowdError::EventOutsideClip { name, time, clip, start, end });
        }
        let id = EventId::from_index(self.library.event_names.find_or_push(name)?);
        self.event_counts.widen(id.index() + 1, self.rows.row_count());
        let events = &mut self.library.clips[clip.index()].events;
        events.insert(events.partition_point(|&(other, _)| other <= time), (time, id));
        Ok(id)
    }

    /// Adds a layer above all the others. It starts empty, with a weight of 1.
    pub fn add_layer(&mut self, def: &LayerDef) -> Result<LayerId, CrowdError> {
        let mask = def.mask.weights(self.skeleton())?;
        let id = LayerId::from_index(self.library.layer_names.push_unique(&def.name)?);
        let print = fingerprint::of_layer(self.skeleton(), def.additive, &mask);
        self.library.fingerprints.layers.push(print);
        self.library.layers.push(Layer { additive: def.additive, mask });
        self.states.layers.widen(self.library.layers.len(), self.rows.row_count());
        self.poser.forget_plans();
        Ok(id)
    }

    /// Adds an IK chain. Chains are solved in the order in which they were added.
    pub fn add_ik(&mut self, def: &IkDef) -> Result<IkId, CrowdError> {
        let chain = Chain::new(def.clone(), self.skeleton())?;
        let id = IkId::from_index(self.library.chain_names.push_unique(&def.name)?);
        self.library.fingerprints.chains.push(def.fingerprint(&self.library.skeleton));
        self.library.chains.push(chain);
        self.states.goals.widen(self.library.chains.len(), self.rows.row_count());
        self.poser.forget_plans();
        Ok(id)
    }

    /// Chooses what a base layer plays once it is [faded out](super::Character::fade_out), in place
    /// of the rest pose.
    pub fn set_idle(&mut self, player: Player) -> Result<(), CrowdError> {
        self.library.clip_names.check(player.clip.index())?;
        self.library.idle = Some(player);
        Ok(())
    }

    /// The clip with this id. A blend space is none.
    pub fn clip(&self, id: ClipId) -> Option<&Arc<Clip>> {
        self.plain_clip(id).ok().map(|playable| &playable.clip)
    }

    /// The clip or blend space with this name.
    ///
    /// # Errors
    ///
    /// None has it, or several do.
    pub fn find_clip(&self, name: &str) -> Result<ClipId, CrowdError> {
        self.library.clip_names.find(name).map(ClipId::from_index)
    }

    /// The layer with this name. The lowest is `base`.
    pub fn find_layer(&self, name: &str) -> Result<LayerId, CrowdError> {
        self.library.layer_names.find(name).map(LayerId::from_index)
    }

    /// The parameter that blend spaces know by this name.
    pub fn find_parameter(&self, name: &str) -> Result<ParameterId, CrowdError> {
        self.library.parameter_names.find(name).map(ParameterId::from_index)
    }

    /// The events with this name.
    pub fn find_event(&self, name: &str) -> Result<EventId, CrowdError> {
        self.library.event_names.find(name).map(EventId::from_index)
    }

    /// The IK chain with this name.
    pub fn find_ik(&self, name: &str) -> Result<IkId, CrowdError> {
        self.library.chain_names.find(name).map(IkId::from_index)
    }

    /// The name of a kind of event.
    pub fn event_name(&self, id: EventId) -> Option<&str> {
        self.library.event_names.all().get(id.index()).map(String::as_str)
    }
}
