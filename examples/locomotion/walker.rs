//! The character: what its crowd is given, and what is done to it each frame.

use phalanx::animation::skinning::VertexBuffers;
use phalanx::animation::{
    BlendSpaceDef, ClipId, Crowd, Goal, IkDef, IkId, JointMask, LayerDef, LayerId, PaletteOptions,
    ParameterId, Player, Skeleton, SocketId,
};
use phalanx::demo::Humanoid;
use phalanx::math::{Affine, Vec3};
use phalanx::{Executor, Handle};

use crate::feet::Feet;
use crate::{DT, Result};

/// Metres a second, each second.
const ACCELERATION: f32 = 5.0;
/// The seconds that raising or lowering the pistol takes.
const DRAW_TIME: f32 = 0.35;

pub struct Walker {
    humanoid: Humanoid,
    crowd: Crowd,
    me: Handle,
    pace: ParameterId,
    aim: Aim,
    feet: Feet,
    speed: f32,
    aims: bool,
}

struct Aim {
    clip: ClipId,
    layer: LayerId,
    /// The back, the head and the arm, in the order in which they are solved.
    chains: [IkId; 3],
    /// In the palm. The barrel runs down its -Y, and its +Z is up.
    pistol: SocketId,
}

pub fn joint(skeleton: &Skeleton, name: &str) -> usize {
    skeleton.find(name).expect("the humanoid has this joint")
}

/// Adds the blend space `move`: idle, walk and run by `speed`, with root motion and footsteps.
fn add_gaits(crowd: &mut Crowd, humanoid: &Humanoid) -> Result<ClipId> {
    let mut gaits = vec![(
        0.0,
        crowd.add_clip(humanoid.find_clip("idle").expect("the humanoid has one").clone())?,
    )];
    let speeds = [Humanoid::WALK_SPEED, Humanoid::RUN_SPEED];
    for (speed, clip) in speeds.into_iter().zip(humanoid.travelling_clips()) {
        let half = clip.end() / 2.0;
        let clip = crowd.add_clip(clip)?;
        crowd.add_event(clip, 0.0, "left foot")?;
        crowd.add_event(clip, half, "right foot")?;
        gaits.push((speed, clip));
    }
    Ok(crowd.add_blend_space(&BlendSpaceDef::line("move", "speed", gaits))?)
}

fn add_aim(crowd: &mut Crowd, humanoid: &Humanoid) -> Result<Aim> {
    let joint = |name| joint(humanoid.skeleton(), name);
    // The legs and the left arm are left to the gait.
    let mask = JointMask::NONE
        .with_joint(joint("spine"), 0.5)
        .with_branch(joint("chest"), 1.0)
        .with_branch(joint("left_shoulder"), 0.0);
    let mut look = |name, limits: [(&'static str, f32); 2], forward| {
        crowd.add_ik(&IkDef::look_at(name, limits.map(|(at, most)| (joint(at), most)), forward))
    };
    // At rest the arms hang 0.6 radians out from the body.
    let along_arm = Vec3::new(-libm::sinf(0.6), -libm::cosf(0.6), 0.0);
    let chains = [
        look("back", [("spine", 0.07), ("chest", 0.07)], Vec3::unit_z())?,
        look("head", [("neck", 0.5), ("head", 0.6)], Vec3::unit_z())?,
        look("arm", [("right_upper_arm", 1.2), ("right_hand", 0.5)], along_arm)?,
    ];
    let palm = Affine::from_translation(Vec3::new(0.025, -0.08, 0.0));
    Ok(Aim {
        clip: crowd.add_clip(humanoid.aim_clip())?,
        layer: crowd.add_layer(&LayerDef::overriding("upper body").with_mask(mask))?,
        chains,
        pistol: crowd.add_socket("pistol", joint("right_hand"), palm)?,
    })
}

impl Walker {
    pub fn new() -> Result<Self> {
        let humanoid = Humanoid::new();
        let mut crowd = Crowd::new(humanoid.skeleton().clone());
        let moving = add_gaits(&mut crowd, &humanoid)?;
        let (aim, feet) = (add_aim(&mut crowd, &humanoid)?, Feet::new(&mut crowd)?);
        let me = crowd.spawn(Affine::IDENTITY, Player::looping(moving))?;
        let pace = crowd.find_parameter("speed")?;
        Ok(Self { humanoid, crowd, me, pace, aim, feet, speed: 0.0, aims: false })
    }

    /// One frame: steer, advance, and fit the pose to the ground.
    pub fn step(&mut self, speed: f32, target: Option<Vec3>) -> Result<()> {
        let mut character = self.crowd.character(self.me)?;
        self.speed += (speed - self.speed).clamp(-ACCELERATION * DT, ACCELERATION * DT);
        character.set_parameter(self.pace, self.speed)?;

        let Aim { clip, layer, chains, .. } = self.aim;
        match (self.aims, target) {
            (false, Some(_)) => character.cross_fade(layer, Player::looping(clip), DRAW_TIME)?,
            (true, None) => character.fade_out(layer, DRAW_TIME)?,
            _ => {}
        }
        self.aims = target.is_some();
        for chain in chains {
            match target {
                Some(target) => character.set_goal(chain, Goal::at(target).with_fade(DRAW_TIME))?,
                None => character.release_goal(chain, DRAW_TIME)?,
            }
        }

        // Root motion carries it forwards.
        self.crowd.advance(DT, &Executor::serial())?;
        self.feet.plant(&mut self.crowd, self.me)
    }

    /// The latest frame's. Between a walk and a run both report each, and only one is leading.
    pub fn footsteps(&self) -> impl Iterator<Item = &str> {
        let leading = self.crowd.events().iter().filter(|event| event.leading);
        leading.filter_map(|event| self.crowd.event_name(event.event))
    }

    pub fn pistol(&mut self) -> Result<Affine> {
        Ok(self.crowd.socket(self.aim.pistol, self.me)?)
    }

    /// The degrees between the pistol's barrel and the way to a target.
    pub fn aim_error(&mut self, target: Vec3) -> Result<f32> {
        let [_, backwards, _, place] = self.pistol()?.columns();
        let wanted = target - place;
        Ok(libm::atan2f(backwards.cross(wanted).mag(), -backwards.dot(wanted)).to_degrees())
    }

    /// Its skin, in the world.
    pub fn vertices(&mut self) -> Result<Vec<Vec3>> {
        let (mesh, executor) = (self.humanoid.mesh(), Executor::serial());
        let mut palette = vec![Affine::IDENTITY; self.humanoid.skeleton().joint_count()];
        let floats = bytemuck::cast_slice_mut(&mut palette);
        self.crowd.write_palettes(&PaletteOptions::default(), floats, &executor)?;
        let mut positions = vec![Vec3::zero(); mesh.vertex_count()];
        mesh.skin(&palette, &[], VertexBuffers::new(&mut positions), &executor)?;
        Ok(positions)
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        self.humanoid.triangles()
    }

    pub fn place(&self) -> Vec3 {
        self.crowd.roots()[self.me.row()].translation()
    }

    pub fn speed(&self) -> f32 {
        self.speed
    }

    pub fn aims(&self) -> bool {
        self.aims
    }

    /// The metres by which its hips are lowered, for its feet to reach.
    pub fn crouch(&self) -> f32 {
        self.feet.crouch
    }
}
