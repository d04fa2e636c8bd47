//! A game's mix of features, for `phalanx bench crowd --mix`.

use phalanx::Handle;
use phalanx::animation::{
    BakeOptions, BlendSpaceDef, ClipId, Crowd, CrowdError, Goal, IkDef, JointMask, LayerDef,
    LayerId, Player, RootMotionOptions,
};
use phalanx::demo::guess_spine;
use phalanx::math::{Random, Vec3};

use super::crowd::{FRAME, place};
use crate::character::Character;
use crate::failure::Failure;

/// How long a cross-fade lasts.
const FADE_FRAMES: usize = 15;

/// All move in a blend space with root motion and footsteps. At any time a tenth are fading, a
/// fifth have an additive upper-body layer, and a tenth look at something, each picked at random.
pub struct Mix {
    pub crowd: Crowd,
    locomotion: ClipId,
    /// Shuffled. They take turns to start a fade.
    characters: Vec<Handle>,
    frame: usize,
    random: Random,
}

impl Mix {
    /// `gaits` are the indices of the blend space's clips, and `gesture` that of the layer's.
    pub fn new(
        character: &Character,
        gaits: &[usize],
        gesture: usize,
        count: usize,
        bake: &BakeOptions,
    ) -> Result<Self, Failure> {
        let skeleton = &character.skeleton;
        let spine = guess_spine(skeleton);
        let (hips, head) = (spine[0], spine[spine.len() - 1]);
        let mut crowd = Crowd::new(skeleton.clone());

        let mut line = Vec::new();
        for (at, &gait) in gaits.iter().enumerate() {
            let options = RootMotionOptions::new(hips);
            let clip = character.clips[gait].extract_root_motion(skeleton, &options, bake)?;
            let steps = [0.25, 0.75].map(|phase| clip.start() + clip.duration() * phase);
            let clip = crowd.add_clip(clip)?;
            steps.iter().try_for_each(|&time| crowd.add_event(clip, time, "step").map(drop))?;
            line.push((at as f32, clip));
        }
        let locomotion = crowd.add_blend_space(&BlendSpaceDef::line("move", "speed", line))?;
        let speed = crowd.find_parameter("speed")?;

        let gesture = &character.clips[gesture];
        let mut first_frame = skeleton.rest_pose().to_vec();
        gesture.sample(gesture.start(), &mut first_frame)?;
        let gesture = crowd.add_clip(gesture.additive(skeleton, &first_frame, bake)?)?;
        let upper_body = JointMask::NONE.with_branch(*spine.get(1).unwrap_or(&head), 1.0);
        let layer = crowd.add_layer(&LayerDef::additive("gesture").with_mask(upper_body))?;
        let neck = spine[spine.len().saturating_sub(3)..].iter().map(|&joint| (joint, 0.7));
        let look = crowd.add_ik(&IkDef::look_at("look", neck, Vec3::unit_z()))?;

        let mut random = Random::new(1);
        let mut characters = Vec::new();
        for _ in 0..count {
            let handle = crowd.spawn(place(&mut random), player(locomotion, &mut random))?;
            let mut one = crowd.character(handle)?;
            one.set_parameter(speed, random.real(0.02, gaits.len() as f32 - 1.02))?;
            if random.chance(0.2) {
                one.play(layer, player(gesture, &mut random))?;
                one.set_layer_weight(layer, random.real(0.5, 1.0), 0.0)?;
            }
            if random.chance(0.1) {
                one.set_goal(look, Goal::at(place(&mut random).translation))?;
            }
            characters.push(handle);
        }
        characters.sort_by_cached_key(|_| random.bits());
        let mut mix = Self { crowd, locomotion, characters, frame: 0, random };
        for _ in 0..FADE_FRAMES {
            mix.start_fades()?;
            mix.crowd.advance(FRAME, &phalanx::Executor::serial())?;
        }
        Ok(mix)
    }

    /// Call this each frame. Fades lead to another phase of the blend space, so they blend four clips.
    pub fn start_fades(&mut self) -> Result<(), CrowdError> {
        let round = 10 * FADE_FRAMES;
        for &character in self.characters.iter().skip(self.frame % round).step_by(round) {
            let next = player(self.locomotion, &mut self.random);
            // Half a frame more, as the frame in which a fade ends is posed without it.
            let seconds = (FADE_FRAMES as f32 + 0.5) * FRAME;
            self.crowd.character(character)?.cross_fade(LayerId::BASE, next, seconds)?;
        }
        self.frame += 1;
        Ok(())
    }
}

fn player(clip: ClipId, random: &mut Random) -> Player {
    Player::looping(clip).at(random.real(0.0, 1.0)).with_speed(random.real(0.8, 1.2))
}
