//! A blend by speed whose feet grip the ground.

use std::sync::Arc;

use super::set::Assets;
use super::{BakeOptions, BlendSpaceDef, Clip, ClipId, CrowdError};

/// Clips for [`Crowd::add_locomotion`](crate::animation::Crowd::add_locomotion), such as an idle, a walk and a run.
///
/// Each is a loop, in place or travelling, in any order and starting on any foot.
#[derive(Clone, Debug)]
pub struct LocomotionDef {
    pub(crate) name: String,
    pub(crate) parameter: String,
    pub(crate) clips: Vec<ClipId>,
    pub(crate) speeds: Vec<(ClipId, f32)>,
    pub(crate) phases: Vec<(ClipId, f32)>,
    pub(crate) bake: BakeOptions,
}

impl LocomotionDef {
    pub(super) const PARAMETER: &str = "speed";

    /// A blend over the parameter `speed`, in the model's units a second.
    pub fn new(name: impl Into<String>, clips: impl IntoIterator<Item = ClipId>) -> Self {
        Self {
            name: name.into(),
            parameter: Self::PARAMETER.to_owned(),
            clips: clips.into_iter().collect(),
            speeds: Vec::new(),
            phases: Vec::new(),
            bake: BakeOptions::default(),
        }
    }

    /// Another parameter.
    #[must_use]
    pub fn with_parameter(self, name: &str) -> Self {
        Self { parameter: name.to_owned(), ..self }
    }

    /// A clip's ground speed, in place of the [measured](super::Clip::gait) one. It is 0 for one that stands.
    #[must_use]
    pub fn with_speed(mut self, clip: ClipId, speed: f32) -> Self {
        self.speeds.push((clip, speed));
        self
    }

    /// The part of a clip, from 0 to 1, at which the left foot is in the middle of its stance, in place of the measured one.
    #[must_use]
    pub fn with_phase(mut self, clip: ClipId, phase: f32) -> Self {
        self.phases.push((clip, phase));
        self
    }

    /// How its copies of the clips are baked.
    #[must_use]
    pub fn with_bake(self, bake: BakeOptions) -> Self {
        Self { bake, ..self }
    }
}

/// A copy of a clip that stays in place, and is in step with the others of its blend.
#[derive(Clone, Debug)]
pub(crate) struct Cycle {
    pub clip: Arc<Clip>,
    pub source: ClipId,
    /// The part of the source at which it starts, and how often it plays that.
    pub phase: f32,
    pub laps: u32,
    pub speed: f32,
    /// See [`Playable::grip`](super::set::Playable::grip).
    pub grip: [f32; 2],
}

/// What a blend was made from, so that it follows its sources.
#[derive(Clone, Debug)]
pub(crate) struct Locomotion {
    pub def: LocomotionDef,
    pub space: usize,
    /// In the order of the definition's clips. Their indices come just before the blend space's.
    pub cycles: Vec<Cycle>,
}

impl Assets {
    /// `def` has this crowd's own ids, and the cycles' speeds differ.
    pub fn add_locomotion(
        &mut self,
        def: LocomotionDef,
        cycles: Vec<Cycle>,
    ) -> Result<ClipId, CrowdError> {
        self.clip_names.check_room(cycles.len() + 1)?;
        self.parameter_names.check_room(1)?;
        let ids = cycles
            .iter()
            .map(|it| self.add_clip(it.clip.clone()))
            .collect::<Result<Vec<_>, _>>()?;
        let id = self.add_blend_space(&line(&def, &cycles, &ids))?;
        self.clips[id.index()].is_locomotion = true;
        self.locomotions.push(Locomotion { def, space: id.index(), cycles });
        self.refresh_locomotions();
        Ok(id)
    }

    /// Gives one of them the cycles of its sources as they are now.
    pub fn replace_cycles(
        &mut self,
        locomotion: usize,
        cycles: Vec<Cycle>,
    ) -> Result<(), CrowdError> {
        let Locomotion { ref def, space, .. } = self.locomotions[locomotion];
        let ids = Vec::from_iter((space - cycles.len()..space).map(|it| self.clip_names.id(it)));
        self.lay_out(space, line(def, &cycles, &ids))?;
        for (&id, cycle) in ids.iter().zip(&cycles) {
            self.replace_clip(id, cycle.clip.clone())?;
        }
        self.locomotions[locomotion].cycles = cycles;
        self.refresh_locomotions();
        Ok(())
    }

    /// Gives every cycle its speed, and the events of its source.
    pub fn refresh_locomotions(&mut self) {
        for Locomotion { space, cycles, .. } in &self.locomotions {
            for (index, cycle) in (space - cycles.len()..).zip(cycles) {
                let (source, extent) =
                    (&self.clips[cycle.source.index()], self.clips[index].extent);
                let mut events = Vec::new();
                for (lap, &(time, event)) in
                    (0..cycle.laps).flat_map(|lap| source.events.iter().map(move |it| (lap, it)))
                {
                    let phase = source.extent.phase_of(time) - cycle.phase;
                    let phase = lap as f32 + if phase < 0.0 { phase + 1.0 } else { phase };
                    events.push((extent.at_phase(phase / cycle.laps as f32), event));
                }
                events.sort_by(|a, b| a.0.total_cmp(&b.0));
                let own = &mut self.clips[index];
                (own.events, own.speed, own.grip) = (events, cycle.speed, cycle.grip);
            }
        }
    }
}

/// Part of a walk would drag its feet. So the slowest that moves is played whole, and more slowly, down to a quarter of its
/// speed, and only below that does it fade into one that stands.
fn line(def: &LocomotionDef, cycles: &[Cycle], ids: &[ClipId]) -> BlendSpaceDef {
    let points = || cycles.iter().map(|it| it.speed).zip(ids.iter().copied());
    let slowest = points().filter(|it| it.0 > 0.0).min_by(|a, b| a.0.total_cmp(&b.0));
    let slowed =
        slowest.filter(|_| points().any(|it| it.0 == 0.0)).map(|(speed, id)| (0.25 * speed, id));
    BlendSpaceDef::line(&def.name, &def.parameter, points().chain(slowed))
}
