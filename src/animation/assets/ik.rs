//! IK chains, and the goals that characters give them.

use super::blend::unit_weight;
use super::fingerprint::Fingerprint;
use super::{CrowdError, Skeleton};
use crate::heap::flat;
use crate::math::Vec3;

/// A chain of joints for [`Crowd::add_ik`](crate::animation::Crowd::add_ik). It does nothing to a character
/// until that has a [`Goal`] for it.
///
/// Each joint is a descendant of the one before; others may lie between. Directions are in model
/// space, with the skeleton at rest.
#[derive(Clone, Debug)]
pub struct IkDef {
    pub(crate) name: String,
    joints: Vec<usize>,
    /// For a look, each joint's, in 0..=π.
    limits: Vec<f32>,
    direction: Vec3,
    method: Method,
}

#[derive(Clone, Debug)]
pub(crate) enum Method {
    TwoBone {
        holds_end: bool,
    },
    LookAt {
        /// The sine and cosine of half of each joint's limit.
        limits: Vec<(f32, f32)>,
        /// In model space.
        up: Vec3,
    },
}

impl IkDef {
    /// Takes the last of three joints to the target, such as hip, knee and ankle. `bend` is the way
    /// that the middle one points when it bends: forwards for a knee, backwards for an elbow. While
    /// a goal has any weight, a limb that is nearly straight or bent the opposite way bends this way.
    pub fn two_bone(name: impl Into<String>, joints: [usize; 3], bend: Vec3) -> Self {
        let method = Method::TwoBone { holds_end: false };
        Self {
            name: name.into(),
            joints: joints.into(),
            limits: Vec::new(),
            direction: bend,
            method,
        }
    }

    /// As [`IkDef::two_bone`], but the last joint keeps the orientation that the animation gave it,
    /// as a foot on the ground should. Otherwise it turns with the limb, as a hand does.
    pub fn leg(name: impl Into<String>, joints: [usize; 3], bend: Vec3) -> Self {
        Self { method: Method::TwoBone { holds_end: true }, ..Self::two_bone(name, joints, bend) }
    }

    /// Points the last joint's `forward` at the target, such as with chest, neck and head. Each
    /// joint takes an equal share of the turn that is left, up to its limit in radians.
    ///
    /// The turn is about the model's up axis and then a pitch, so the head does not roll. Up is Y, or
    /// Z if `forward` lies along Y.
    pub fn look_at(
        name: impl Into<String>,
        joints_and_limits: impl IntoIterator<Item = (usize, f32)>,
        forward: Vec3,
    ) -> Self {
        let clamped = |limit: f32| if limit > 0.0 { limit.min(std::f32::consts::PI) } else { 0.0 };
        let link = |(joint, limit)| (joint, clamped(limit));
        let (joints, limits): (_, Vec<_>) = joints_and_limits.into_iter().map(link).unzip();
        let halves = limits.iter().map(|limit| libm::sincosf(limit * 0.5));
        let up =
            if forward.y.abs() > 0.9 * forward.mag() { Vec3::unit_z() } else { Vec3::unit_y() };
        let method = Method::LookAt { limits: halves.collect(), up };
        Self { name: name.into(), joints, limits, direction: forward, method }
    }

    /// Its joints are the skeleton's.
    pub(crate) fn fingerprint(&self, skeleton: &Skeleton) -> u64 {
        let mut print = Fingerprint::of(match self.method {
            Method::TwoBone { holds_end: false } => "two bone",
            Method::TwoBone { holds_end: true } => "leg",
            Method::LookAt { .. } => "look at",
        });
        print.floats(self.direction.as_slice()).floats(&self.limits);
        for &joint in &self.joints {
            print.joint(skeleton, joint);
        }
        print.finish()
    }
}

/// An [`IkDef`] that has been checked against its skeleton.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    /// From a root down to the last joint.
    pub lineage: Vec<usize>,
    /// Where the chain's own joints are in `lineage`.
    pub links: Vec<usize>,
    /// In the space of a limb's first joint, or of a look's last.
    pub direction: Vec3,
    pub method: Method,
}

impl Chain {
    pub fn new(def: IkDef, skeleton: &Skeleton) -> Result<Self, CrowdError> {
        let refuse = |cause: String| CrowdError::BadIk { name: def.name.clone(), cause };
        for &joint in &def.joints {
            CrowdError::check_index("joint", joint, skeleton.joint_count())?;
        }
        let last = *def.joints.last().ok_or_else(|| refuse("it has no joints".to_owned()))?;
        let mut lineage: Vec<_> = skeleton.lineage(last).collect();
        lineage.reverse();
        let mut links = vec![lineage.len() - 1];
        for pair in def.joints.windows(2).rev() {
            let [upper, lower] = [pair[0], pair[1]].map(|joint| &skeleton.names()[joint]);
            let found = lineage[..links[links.len() - 1]].binary_search(&pair[0]);
            links.push(found.map_err(|_| refuse(format!("`{lower}` is not below `{upper}`")))?);
        }
        links.reverse();

        let at_rest = |link: usize| skeleton.rest_product(lineage[..=link].iter().copied());
        let is_limb = matches!(def.method, Method::TwoBone { .. });
        let owner = at_rest(if is_limb { links[0] } else { lineage.len() - 1 });
        let local = owner.inverse().map(|inverse| inverse.transform_vector(def.direction));
        let direction = local.map(|local| local.normalized()).filter(|unit| unit.mag() > 0.5);
        let cause = "its direction is zero or not finite, or its joint has no size at rest";
        let direction = direction.ok_or_else(|| refuse(cause.to_owned()))?;
        if is_limb {
            let bone = at_rest(links[1]).translation() - owner.translation();
            if bone.cross(def.direction).mag() <= 1e-3 * bone.mag() * def.direction.mag() {
                return Err(refuse(
                    "its first bone has no length, or lies along `bend`".to_owned(),
                ));
            }
        }
        Ok(Self { lineage, links, direction, method: def.method })
    }

    /// The joints that it turns.
    pub fn joints(&self) -> impl Iterator<Item = usize> {
        self.links.iter().map(|&link| self.lineage[link])
    }

    pub fn heap_bytes(&self) -> usize {
        let limits = match &self.method {
            Method::TwoBone { .. } => 0,
            Method::LookAt { limits, .. } => flat(limits),
        };
        flat(&self.lineage) + flat(&self.links) + limits
    }
}

/// Where one character's IK chain should reach or look, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    pub(crate) target: Vec3,
    pub(crate) pole: Option<Vec3>,
    pub(crate) weight: f32,
    pub(crate) fade: f32,
}

impl Goal {
    /// A target, in full and at once.
    pub const fn at(target: Vec3) -> Self {
        Self { target, pole: None, weight: 1.0, fade: 0.0 }
    }

    /// The same with a point that a limb's middle joint bends towards. Without one, the limb stays
    /// as near as it can to the plane that the animation gave it.
    #[must_use]
    pub const fn with_pole(self, pole: Vec3) -> Self {
        Self { pole: Some(pole), ..self }
    }

    /// The same only part of the way from the animated pose, from 0 to 1.
    #[must_use]
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight: unit_weight(weight), ..self }
    }

    /// The same, but the chain's weight takes this long to get to the goal's.
    #[must_use]
    pub const fn with_fade(self, seconds: f32) -> Self {
        Self { fade: seconds, ..self }
    }

    /// The target.
    pub const fn target(&self) -> Vec3 {
        self.target
    }

    /// The pole, if there is one.
    pub const fn pole(&self) -> Option<Vec3> {
        self.pole
    }

    /// The weight.
    pub const fn weight(&self) -> f32 {
        self.weight
    }
}
