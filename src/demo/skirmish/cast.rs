//! Making any model fit to be a soldier.

use std::sync::Arc;

use super::DemoError;
use crate::animation::{
    BakeOptions, BlendSpaceDef, Clip, ClipDef, ClipId, Crowd, EventId, IkDef, JointMask, LayerDef,
    LayerId, Movement, Skeleton, SocketId,
};
use crate::demo::{Humanoid, guess_clip, guess_spine};
use crate::math::{Transform, Vec3};
use crate::navigation::Body;

/// A skeleton with something to play for standing, walking, running and attacking.
#[derive(Clone, Debug)]
pub struct Soldier {
    skeleton: Arc<Skeleton>,
    clips: [Option<Arc<Clip>>; 4],
}

/// What the skirmish needs to know of the crowd that it made.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cast {
    pub locomotion: ClipId,
    pub attack: ClipId,
    pub arms: LayerId,
    pub hit: EventId,
    pub hand: SocketId,
}

impl From<&Humanoid> for Soldier {
    fn from(humanoid: &Humanoid) -> Self {
        let [walk, run] = humanoid.travelling_clips().map(Arc::new);
        let own = |name| humanoid.find_clip(name).cloned();
        Self {
            skeleton: humanoid.skeleton().clone(),
            clips: [own("idle"), Some(walk), Some(run), own("attack")],
        }
    }
}

impl Soldier {
    /// Any model that faces +Z and whose clips stay in place. Clips and joints are picked by name, or
    /// else by position.
    pub fn guess(skeleton: Arc<Skeleton>, clips: &[Arc<Clip>]) -> Self {
        let roles: [&[&str]; 4] = [
            &["idle"],
            &["walk"],
            &["run", "jog", "sprint"],
            &["attack", "punch", "melee", "shoot"],
        ];
        let pick = |role: usize| Some(clips[guess_clip(clips, roles[role], role)?].clone());
        Self { skeleton, clips: [0, 1, 2, 3].map(pick) }
    }

    pub(super) fn crowd(&self) -> Result<(Crowd, Cast), DemoError> {
        let skeleton = &self.skeleton;
        let mut crowd = Crowd::new(skeleton.clone());
        let mut add = |role: usize, name: &str| -> Result<ClipId, DemoError> {
            let clip = match &self.clips[role] {
                Some(clip) => Clip::clone(clip).with_name(name),
                None => Clip::bake(skeleton, &ClipDef::new(name), &BakeOptions::default())?,
            };
            Ok(crowd.add_clip(clip)?)
        };
        let [idle, walk, run, attack] =
            [add(0, "idle")?, add(1, "walk")?, add(2, "run")?, add(3, "attack")?];
        let gaits = [(0.0, idle), (Humanoid::WALK_SPEED, walk), (Humanoid::RUN_SPEED, run)];
        let locomotion = crowd.add_blend_space(&BlendSpaceDef::line("move", "speed", gaits))?;
        let blow = crowd.clip(attack).map_or(0.0, |clip| clip.start() + 0.43 * clip.duration());
        let hit = crowd.add_event(attack, blow, "hit")?;

        let spine = guess_spine(skeleton);
        let head = *spine.last().ok_or(DemoError::NoJoints)?;
        let upper_body = JointMask::NONE.with_branch(*spine.get(1).unwrap_or(&head), 1.0);
        let arms = crowd.add_layer(&LayerDef::overriding("arms").with_mask(upper_body))?;
        let neck = spine[spine.len().saturating_sub(2)..].iter().map(|&joint| (joint, 0.6));
        crowd.add_ik(&IkDef::look_at("head", neck, Vec3::unit_z()))?;
        let grip = Transform::from_xyz(0.0, -0.07, 0.0);
        let hand = crowd.add_socket("weapon", right_hand(skeleton).unwrap_or(head), grip)?;

        let body = Body::default()
            .with_speed(Humanoid::WALK_SPEED)
            .with_acceleration(8.0)
            .with_turn_rate(6.0);
        crowd.set_movement(Movement::new(body.with_solid(false)))?;
        Ok((crowd, Cast { locomotion, attack, arms, hit, hand }))
    }
}

fn right_hand(skeleton: &Skeleton) -> Option<usize> {
    skeleton
        .names()
        .iter()
        .map(|name| name.to_lowercase())
        .position(|name| name.contains("hand") && (name.contains("right") || name.ends_with('r')))
}
