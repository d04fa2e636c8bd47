//! A character file's clips, blends, layers and all else that is defined on its skeleton.

use super::time_in;
use crate::animation::{
    BakeOptions, BlendSpaceDef, ClipId, Crowd, Cycle, Detail, DetailPolicy, HitBox, IkDef,
    JointMask, LayerDef, LocomotionDef, Movement, PartId,
};
use crate::math::{Affine, Transform, Vec2, Vec3};
use crate::navigation::Body;
use crate::project::character::Rig;
use crate::project::decl::{
    At, BlendDecl, CharacterDecl, HitBoxDecl, IkDecl, LayerDecl, LayerMode, LocomotionDecl,
    MovementDecl, Named, Short, SocketDecl,
};
use crate::project::document::Notes;

pub(super) struct Builder<'a, 'n> {
    pub decl: &'a CharacterDecl,
    pub crowd: Crowd,
    pub notes: &'a mut Notes<'n>,
    /// In model space.
    rest: Vec<Affine>,
}

impl<'a, 'n> Builder<'a, 'n> {
    pub fn new(decl: &'a CharacterDecl, crowd: Crowd, notes: &'a mut Notes<'n>) -> Self {
        let rest = crowd.skeleton().rest_model_pose();
        Self { decl, crowd, notes, rest }
    }
}

impl CharacterDecl {
    /// The blend's name, and its table.
    pub(super) fn locomotion(&self) -> Option<(String, At<LocomotionDecl>)> {
        let own = self.locomotion.as_ref()?;
        let table = own.expand(|clips| LocomotionDecl { clips, ..Default::default() });
        Some((table.name.clone().unwrap_or("move".to_owned()), own.with(table)))
    }
}

impl Builder<'_, '_> {
    /// Returns the cycles of the locomotion blend.
    pub fn add_all(&mut self, rig: &Rig) -> Vec<Cycle> {
        let decl = self.decl;
        self.crowd.enclose_hulls(&rig.hulls);
        for clip in &rig.clips {
            let added = self.crowd.add_clip(clip.clone());
            self.notes.check(0, added);
        }
        let blends = decl.locomotion().map(|(name, it)| it.with(name));
        for name in blends.iter().chain(decl.blends.iter().map(|it| &it.0)) {
            if rig.clips.iter().any(|it| it.name() == name.value) {
                self.notes.refuse::<()>(
                    name.offset,
                    format_args!(
                        "the blend `{}` has the name of a clip; rename one of them",
                        name.value
                    ),
                );
            }
        }
        for (event, clips) in decl.events.iter() {
            clips.iter().for_each(|(clip, seconds)| {
                _ = self.event(
                    event,
                    clip,
                    if rig.failed.contains(clip) { &[0.0] } else { seconds },
                )
            });
        }
        let cycles = decl.locomotion().and_then(|(name, it)| {
            let is_whole = !it.clips.iter().any(|clip| rig.failed.contains(clip));
            is_whole
                .then(|| self.locomotion(&name, &it, &rig.cycles))
                .flatten()
                .or_else(|| self.stand_in(&name, it.parameter.as_deref().unwrap_or("speed")))
        });
        for (name, blend) in decl.blends.iter() {
            self.blend(name, blend).or_else(|| self.stand_in(name, blend.parameters.first()?));
        }
        decl.layers.iter().for_each(|(name, it)| self.layer(name, it));
        for (name, socket) in decl.sockets.iter() {
            self.socket(
                name,
                &socket.expand(|joint| SocketDecl {
                    joint,
                    offset: Default::default(),
                    turn: Default::default(),
                }),
            );
        }
        decl.hit_boxes.iter().for_each(|it| _ = self.hit_box(it));
        decl.ik.iter().for_each(|(name, it)| _ = self.chain(name, it));
        match decl.movement.as_ref().map(|it| (it.offset, &it.value)) {
            Some((_, Short::Plain(false))) => {}
            Some((offset, Short::Table(table))) => self.movement(offset, table),
            _ => self.movement(0, &MovementDecl::default()),
        }
        cycles.unwrap_or_default()
    }

    fn joint(&mut self, name: &At<impl AsRef<str>>) -> Option<usize> {
        self.notes.find("joint", name, self.crowd.skeleton().names().iter().map(String::as_str))
    }

    /// Notes each name that is wrong before it gives up.
    fn clips(&mut self, names: impl Iterator<Item = At<impl AsRef<str>>>) -> Option<Vec<ClipId>> {
        let find = |name: At<_>| {
            self.notes.check(name.offset, self.crowd.find_clip(AsRef::as_ref(&name.value)))
        };
        Vec::from_iter(names.map(find)).into_iter().collect()
    }

    /// Gives the name of a blend that was refused to another, so that its uses are no errors too.
    fn stand_in<T>(&mut self, name: &str, parameter: &str) -> Option<T> {
        _ = self.crowd.add_blend_space(&BlendSpaceDef::line(
            name,
            parameter,
            [(0.0, ClipId::from_index(0))],
        ));
        None
    }

    fn event(&mut self, event: &str, clip: &At<String>, seconds: &[f32]) -> Option<()> {
        let id = self.notes.check(clip.offset, self.crowd.find_clip(clip))?;
        for &second in seconds {
            let time = self.crowd.clip(id).map_or(Ok(second), |it| time_in(it, event, second));
            // It is added in any case, so that its uses are no errors too.
            let time =
                self.notes.check(clip.offset, time).or(self.crowd.clip(id).map(|it| it.start()))?;
            let added = self.crowd.add_event(id, time, event);
            self.notes.check(clip.offset, added)?;
        }
        Some(())
    }

    fn locomotion(
        &mut self,
        name: &str,
        decl: &At<LocomotionDecl>,
        known: &[Cycle],
    ) -> Option<Vec<Cycle>> {
        let mut given = |all: &Named<f32>| {
            let clips = self.clips(all.iter().map(|it| it.0.clone()))?;
            Some(Vec::from_iter(clips.into_iter().zip(all.iter().map(|it| it.1))))
        };
        let (speeds, phases) = (given(&decl.speeds), given(&decl.phases));
        let bake = self
            .decl
            .tolerance
            .into_iter()
            .fold(BakeOptions::default(), BakeOptions::with_tolerance);
        let mut def =
            LocomotionDef::new(name, self.clips(decl.clips.iter().map(|it| decl.with(it)))?)
                .with_bake(bake);
        def = decl.parameter.iter().fold(def, |def, it| def.with_parameter(it));
        def = speeds?.into_iter().fold(def, |def, (clip, it)| def.with_speed(clip, it));
        def = phases?.into_iter().fold(def, |def, (clip, it)| def.with_phase(clip, it));
        let added = self.crowd.add_cycles(&def, Some(known));
        let added =
            added.map_err(|cause| cause.to_string().replace("with `with_speed`", "in `speeds`"));
        self.notes.check(decl.offset, added).map(|it| it.1)
    }

    fn blend(
        &mut self,
        name: &At<String>,
        BlendDecl { parameters, clips }: &BlendDecl,
    ) -> Option<ClipId> {
        let ids = self.clips(clips.iter().map(|it| it.0.clone()));
        for (clip, place) in clips.iter() {
            self.notes.require(
                clip.offset,
                place.len() == parameters.len(),
                "a clip's place has a number for each parameter",
            )?;
        }
        let places = clips.iter().map(|it| &it.1).zip(ids?);
        let def = match &parameters[..] {
            [x] => BlendSpaceDef::line(name.as_str(), x, places.map(|(at, id)| (at[0], id))),
            [x, y] => BlendSpaceDef::plane(
                name.as_str(),
                [x, y],
                places.map(|(at, id)| (Vec2::new(at[0], at[1]), id)),
            ),
            _ => return self.notes.refuse(name.offset, "a blend has one parameter or two"),
        };
        let added = self.crowd.add_blend_space(&def);
        self.notes.check(name.offset, added)
    }

    fn layer(&mut self, name: &At<String>, decl: &LayerDecl) {
        let mut mask = if decl.mask.is_some() { JointMask::NONE } else { JointMask::ALL };
        let branches = decl.mask.iter().flat_map(|it| {
            it.expand(|all| Named(all.iter().map(|it| (name.with(it.clone()), 1.0)).collect())).0
        });
        for (joint, weight) in branches {
            self.notes.require(
                joint.offset,
                (0.0..=1.0).contains(&weight),
                "a weight is from 0 to 1",
            );
            mask =
                self.joint(&joint).into_iter().fold(mask, |mask, it| mask.with_branch(it, weight));
        }
        let def = match decl.mode {
            LayerMode::Override => LayerDef::overriding(name.as_str()),
            LayerMode::ModelSpace => LayerDef::model_space(name.as_str()),
            LayerMode::Additive => LayerDef::additive(name.as_str()),
        };
        let added = self.crowd.add_layer(&def.with_mask(mask));
        self.notes.check(name.offset, added);
    }

    /// A metre in a joint's own units. Exporters often leave a scale of 100 or 0.01 on a whole armature.
    fn metre_in(&self, joint: usize) -> f32 {
        let scale = self.rest[joint].columns()[..3].iter().map(|it| it.mag()).sum::<f32>() / 3.0;
        if scale.is_normal() && (scale - 1.0).abs() > 1e-3 { 1.0 / scale } else { 1.0 }
    }

    fn socket(&mut self, name: &At<String>, decl: &SocketDecl) -> Option<()> {
        let joint = self.joint(&name.with(&decl.joint))?;
        let metre = self.metre_in(joint);
        let offset = Transform::from_translation(decl.offset.0 * metre).with_rotation(decl.turn.0);
        let added = self.crowd.add_socket(name, joint, offset.with_scale([metre; 3].into()));
        self.notes.check(name.offset, added).map(drop)
    }

    fn hit_box(&mut self, decl: &At<HitBoxDecl>) -> Option<()> {
        let (joint, end) =
            (self.joint(&decl.joint), decl.to_joint.as_ref().map(|it| self.joint(it)));
        self.notes.require(
            decl.offset,
            decl.to.is_none() || end.is_none(),
            "a hit box has `to` or `to_joint`, and not both",
        )?;
        let (joint, metre) = (joint?, self.metre_in(joint?));
        let mut to = decl.to.unwrap_or(decl.from).0 * metre;
        if let Some(end) = end {
            let into = self.rest[joint].inverse().unwrap_or(Affine::IDENTITY);
            to = into.transform_point(self.rest[end?].translation());
        }
        let hit_box = HitBox::capsule(joint, decl.from.0 * metre, to, decl.radius * metre);
        let added = self.crowd.add_hit_box(hit_box);
        self.notes.check(decl.offset, added).map(drop)
    }

    fn chain(&mut self, name: &At<String>, decl: &IkDecl) -> Option<()> {
        let way = decl
            .direction
            .map_or(if decl.limb.is_some() { -Vec3::unit_z() } else { Vec3::unit_z() }, |it| it.0);
        let def = match (&decl.limb, &decl.leg, &decl.look) {
            (Some(joints), None, None) | (None, Some(joints), None) => {
                let joints: Option<Vec<_>> =
                    Vec::from_iter(joints.iter().map(|it| self.joint(it))).into_iter().collect();
                let joints = self.notes.check(
                    name.offset,
                    joints?.try_into().map_err(|_| "a limb has three joints"),
                )?;
                if decl.leg.is_some() {
                    IkDef::leg(name.as_str(), joints, way)
                } else {
                    IkDef::two_bone(name.as_str(), joints, way)
                }
            }
            (None, None, Some(joints)) => {
                let joints = Vec::from_iter(
                    joints
                        .iter()
                        .map(|(joint, limit)| Some((self.joint(joint)?, limit.to_radians()))),
                );
                IkDef::look_at(name.as_str(), joints.into_iter().collect::<Option<Vec<_>>>()?, way)
            }
            _ => {
                return self
                    .notes
                    .refuse(name.offset, "a chain has one of `limb`, `leg` and `look`");
            }
        };
        let added = self.crowd.add_ik(&def);
        self.notes.check(name.offset, added).map(drop)
    }

    fn movement(&mut self, offset: usize, decl: &MovementDecl) {
        let usual = Body::default();
        let body = usual
            .with_radius(decl.radius.unwrap_or(usual.radius()))
            .with_mass(decl.mass.unwrap_or(usual.mass()))
            .with_speed(decl.speed.unwrap_or(usual.speed()))
            .with_acceleration(decl.acceleration.unwrap_or(usual.acceleration()))
            .with_turn_rate(decl.turn_rate.unwrap_or(usual.turn_rate()))
            .with_solid(decl.solid.unwrap_or(true))
            .with_holding_ground(decl.hold_ground.unwrap_or(false));
        let mut movement = Movement::new(body);
        match decl.velocity_parameters.as_deref() {
            Some([left, ahead]) => movement = movement.with_velocity_parameters([left, ahead]),
            Some(_) => _ = self.notes.refuse::<()>(offset, "`velocity_parameters` has two names"),
            None => {}
        }
        let set = self.crowd.set_movement(movement);
        if self.notes.check(offset, set).is_none() {
            // So that its tree's nodes are no errors too.
            _ = self.crowd.set_movement(Movement::default());
        }
    }

    pub fn unworn(&mut self) -> Vec<PartId> {
        let find = |(name, is_worn): &(At<String>, bool)| {
            self.notes.check(name.offset, self.crowd.find_part(name)).filter(|_| !is_worn)
        };
        self.decl.parts.iter().filter_map(find).collect()
    }

    pub fn detail(&mut self) -> Option<DetailPolicy> {
        let mut policy = DetailPolicy::new();
        for level in &self.decl.detail {
            let is_own = level.every.is_some() || !level.without.is_empty();
            self.notes.require(
                level.offset,
                !(level.shared && is_own),
                "a shared level has neither `every` nor `without`",
            );
            let mut detail =
                if level.shared { Detail::SHARED } else { Detail::every(level.every.unwrap_or(1)) };
            if !level.without.is_empty() {
                let joints = Vec::from_iter(
                    level.without.iter().filter_map(|it| self.joint(&level.with(it))),
                );
                let added = self.crowd.add_joint_set(
                    &joints.into_iter().fold(JointMask::ALL, |mask, it| mask.with_branch(it, 0.0)),
                );
                detail = detail.with_joints(self.notes.check(level.offset, added)?);
            }
            policy = policy.with_level(level.distance.unwrap_or(f32::INFINITY), detail);
            self.notes.check(level.offset, policy.check())?;
        }
        (!self.decl.detail.is_empty()).then_some(policy)
    }
}
