//! A generated character, so that nothing needs an asset to run.

mod body;
mod clips;
mod posture;
mod rig;

use std::sync::Arc;

use crate::animation::skinning::Mesh;
use crate::animation::{BakeOptions, Clip, ClipDef, ClipError, Crowd, RootMotionOptions, Skeleton};

/// A person of 60 joints, with clips and a skinned mesh, that has the same bits on every platform.
///
/// It is 1.8 m tall, stands on `y = 0` and faces +Z, so its left is +X.
///
/// ```
/// let humanoid = phalanx::demo::Humanoid::new();
/// assert!(humanoid.skeleton().find("left_hand").is_some());
/// assert!(humanoid.crowd().find_clip("walk").is_ok());
/// ```
#[derive(Clone, Debug)]
pub struct Humanoid {
    skeleton: Arc<Skeleton>,
    clips: Vec<Arc<Clip>>,
    mesh: Arc<Mesh>,
    triangles: Vec<[u32; 3]>,
}

impl Humanoid {
    /// The metres a second at which a character that plays `walk` must move for its feet to grip.
    pub const WALK_SPEED: f32 = clips::WALK.speed;
    /// The same for `run`.
    pub const RUN_SPEED: f32 = clips::RUN.speed;

    /// Generates the character.
    pub fn new() -> Self {
        Self::baked(&BakeOptions::default()).expect("the keys are valid")
    }

    /// The same, with its clips baked to other tolerances.
    ///
    /// # Errors
    /// The options are not valid, or their limit of size is too low.
    pub fn baked(options: &BakeOptions) -> Result<Self, ClipError> {
        let skeleton = rig::skeleton();
        let bake = |def| Clip::bake(&skeleton, def, options).map(Arc::new);
        let clips = clips::all(&skeleton).iter().map(bake).collect::<Result<_, _>>()?;
        let (mesh, triangles) = body::mesh(&skeleton);
        Ok(Self { clips, mesh: Arc::new(mesh), triangles, skeleton: Arc::new(skeleton) })
    }

    /// Its joints, with one skin over all of them.
    ///
    /// The names are those of VRM's humanoid in snake case, such as `hips`, `upper_chest` and
    /// `left_index_proximal`, with a `root` and each side's `lower_arm_twist` and `toes_end`.
    pub fn skeleton(&self) -> &Arc<Skeleton> {
        &self.skeleton
    }

    /// `idle`, `walk`, `run` and `attack`, in that order. All loop, and stay in place.
    pub fn clips(&self) -> &[Arc<Clip>] {
        &self.clips
    }

    /// The one of [`Humanoid::clips`] that has this name.
    pub fn find_clip(&self, name: &str) -> Option<&Arc<Clip>> {
        self.clips.iter().find(|clip| clip.name() == name)
    }

    /// An empty crowd with its skeleton and [clips](Humanoid::clips).
    pub fn crowd(&self) -> Crowd {
        Crowd::with_clips(self.skeleton.clone(), &self.clips).expect("the clips are its own")
    }

    /// Makes `walk` and `run` with root motion, at [`Self::WALK_SPEED`] and [`Self::RUN_SPEED`].
    /// The left foot lands at the start of each, and the right halfway through.
    pub fn travelling_clips(&self) -> [Clip; 2] {
        let root = RootMotionOptions::new(rig::joint(&self.skeleton, "root"));
        [("walk", clips::WALK), ("run", clips::RUN)].map(|(name, gait)| {
            bake(&self.skeleton, &gait.travelling(&self.skeleton, name))
                .extract_root_motion(&self.skeleton, &root, &BakeOptions::default())
                .expect("the clip is this skeleton's")
        })
    }

    /// Makes `aim`, a loop in which its right hand holds a pistol straight ahead.
    pub fn aim_clip(&self) -> Clip {
        bake(&self.skeleton, &clips::aiming(&self.skeleton))
    }

    /// About 1,500 vertices with normals, tangents and four influences each.
    pub fn mesh(&self) -> &Arc<Mesh> {
        &self.mesh
    }

    /// The mesh's triangles, as anticlockwise vertex indices.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }
}

fn bake(skeleton: &Skeleton, def: &ClipDef) -> Clip {
    Clip::bake(skeleton, def, &BakeOptions::default()).expect("the keys are valid")
}

impl Default for Humanoid {
    fn default() -> Self {
        Self::new()
    }
}
