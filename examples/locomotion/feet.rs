//! Fitting clips that were made for a flat floor to the ground that is there.

use phalanx::Handle;
use phalanx::animation::{Crowd, Goal, IkDef, IkId, SocketId};
use phalanx::math::{Affine, Quat, Vec3};

use crate::walker::joint;
use crate::{DT, Result, ground};

/// From hip to ankle with the knee nearly straight, in metres.
const REACH: f32 = 0.84;
/// How far the sole goes behind the ankle, and ahead of it.
const HEEL: f32 = 0.06;
const TOES: f32 = 0.17;
/// A foot that is this far above the ground no longer pulls the hips down.
const AIRBORNE: f32 = 0.06;
/// The most metres a second at which the hips are moved. A foot that cannot wait leaves the ground.
const CROUCH_SPEED: f32 = 0.7;

pub struct Feet {
    legs: [Leg; 2],
    /// The metres by which the hips are lowered.
    pub crouch: f32,
}

struct Leg {
    hip: SocketId,
    ankle: SocketId,
    /// Under the heel, the ball and the tip.
    sole: [SocketId; 3],
    /// Takes the ankle to its place.
    reach: IkId,
    /// Then tilts the foot to the slope.
    tilt: IkId,
}

impl Feet {
    pub fn new(crowd: &mut Crowd) -> Result<Self> {
        Ok(Self { legs: [Leg::new(crowd, "left")?, Leg::new(crowd, "right")?], crouch: 0.0 })
    }

    /// Stands a character on the ground, with its hips as low as its feet need.
    pub fn plant(&mut self, crowd: &mut Crowd, me: Handle) -> Result<()> {
        let place = crowd.root(me)?.translation();
        let floor = Vec3::new(place.x, ground(place.z), place.z);
        crowd.roots_mut()[me.row()].set_translation(floor);
        let mut needed = 0.0f32;
        for leg in &self.legs {
            needed = needed.max(leg.plant(crowd, me, floor.y)?);
        }
        self.crouch += (needed - self.crouch).clamp(-CROUCH_SPEED * DT, CROUCH_SPEED * DT);
        // Goals are in the world, so they stay where they are as the body sinks.
        crowd.roots_mut()[me.row()].set_translation(floor - Vec3::unit_y() * self.crouch);
        Ok(())
    }
}

impl Leg {
    fn new(crowd: &mut Crowd, side: &str) -> Result<Self> {
        let names = ["upper_leg", "lower_leg", "foot"].map(|part| format!("{side}_{part}"));
        let [hip, knee, ankle] = names.each_ref().map(|name| joint(crowd.skeleton(), name));
        let mut under = |part: &str, depth: f32, ahead: f32| {
            let name = format!("{side}_{part}");
            let offset = Affine::from_translation(Vec3::new(0.0, -depth, ahead));
            crowd.add_socket(&format!("under {name}"), joint(crowd.skeleton(), &name), offset)
        };
        Ok(Self {
            sole: [
                under("foot", 0.08, -HEEL)?,
                under("toes", 0.02, 0.0)?,
                under("toes_end", 0.02, 0.0)?,
            ],
            hip: crowd.add_socket(&names[0], hip, Affine::IDENTITY)?,
            ankle: crowd.add_socket(&names[2], ankle, Affine::IDENTITY)?,
            reach: crowd.add_ik(&IkDef::leg(&names[0], [hip, knee, ankle], Vec3::unit_z()))?,
            tilt: crowd.add_ik(&IkDef::look_at(&names[2], [(ankle, 0.6)], Vec3::unit_z()))?,
        })
    }

    /// Puts the foot as far above the ground as the clip has it above `floor`. Returns how far the
    /// hips must sink for the leg to reach.
    fn plant(&self, crowd: &mut Crowd, me: Handle, floor: f32) -> Result<f32> {
        // With no goals, the sockets give the pose as it was animated.
        crowd.character(me)?.release_goal(self.reach, 0.0)?;
        crowd.character(me)?.release_goal(self.tilt, 0.0)?;
        let hip = crowd.socket(self.hip, me)?.translation();
        let [_, _, forward, ankle] = crowd.socket(self.ankle, me)?.columns();
        let mut clearance = f32::MAX;
        for point in self.sole {
            clearance = clearance.min(crowd.socket(point, me)?.translation().y - floor);
        }
        // A blend of two gaits can dip below the floor.
        let height = ankle.y - floor - clearance.min(0.0);

        let (at_heel, at_toes) = (ground(ankle.z - HEEL), ground(ankle.z + TOES));
        let slope = (at_toes - at_heel) / (HEEL + TOES);
        let tilt = Quat::from_rotation_x(-libm::atanf(slope));
        let sole = Vec3::new(ankle.x, at_heel + slope * HEEL, ankle.z);
        let target = sole + tilt * Vec3::unit_y() * height;
        let mut character = crowd.character(me)?;
        character.set_goal(self.reach, Goal::at(target))?;
        character.set_goal(self.tilt, Goal::at(target + tilt * forward))?;

        let (span, reach) = (hip - target, REACH.max((hip - ankle).mag()));
        let most_height = (reach * reach - span.x * span.x - span.z * span.z).max(0.0).sqrt();
        Ok((span.y - most_height) * (1.0 - clearance / AIRBORNE).clamp(0.0, 1.0))
    }
}
