//! A small crowd with every kind of definition, and random things to do to it.

use std::sync::Arc;

use phalanx::animation::*;
use phalanx::math::{Affine, Quat, Transform, Vec2, Vec3};
use phalanx::snapshot::{Persist, Snapshot, SnapshotError};
use phalanx::spatial::Ray;
use phalanx::{Executor, Handle, StateHasher};

pub const JOINTS: usize = 5;
pub const HISTORY: usize = 3;

/// A column of joints, given from the top down, so that no index but one is its source's.
pub fn skeleton_of(bone: f32) -> Arc<Skeleton> {
    let mut def = SkeletonDef::new();
    for source in 0..JOINTS {
        let parent = (source + 1 < JOINTS).then_some(source + 1);
        let joint =
            JointDef::new(format!("j{source}"), parent, Transform::from_xyz(0.0, bone, 0.0));
        def.add_joint(joint.with_morph_weights([0.0]));
    }
    def.skin_all_joints();
    def.add_part(Part::new(
        "hat",
        0,
        phalanx::math::Aabb::around(Vec3::zero(), Vec3::broadcast(0.1)),
    ));
    Arc::new(Skeleton::new(def).unwrap())
}

pub fn sway(name: &str, angle: f32) -> ClipDef {
    let (mut def, times) = (ClipDef::new(name), [0.0, 0.4, 1.0]);
    for joint in 1..JOINTS {
        let turns = [0.0, angle, -angle].map(Quat::from_rotation_x);
        def.add_track(Track::rotation(joint, &times, &turns));
    }
    let places = times.map(|time| Vec3::new(0.0, 0.4, time * angle));
    def.add_track(Track::translation(0, &times, &places));
    def
}

/// What to build a crowd from. Each field changes one definition.
#[derive(Clone)]
pub struct Cast {
    pub bone: f32,
    pub bake: BakeOptions,
    /// Whether one more definition of each kind comes before the others.
    pub extras: bool,
    pub walk: f32,
    pub height: bool,
    pub run_speed: f32,
    pub mark: f32,
    pub mask: f32,
    pub limit: f32,
    pub socket: usize,
    pub radius: f32,
    pub kept: usize,
    pub layer: &'static str,
}

impl Default for Cast {
    fn default() -> Self {
        Self {
            bone: 0.4,
            bake: BakeOptions::default(),
            extras: false,
            walk: 0.3,
            height: false,
            run_speed: 2.0,
            mark: 0.25,
            mask: 1.0,
            limit: 0.5,
            socket: 4,
            radius: 0.3,
            kept: 2,
            layer: "upper",
        }
    }
}

impl Cast {
    pub fn crowd(&self) -> Crowd {
        let skeleton = skeleton_of(self.bone);
        let mut crowd = Crowd::new(skeleton.clone());
        crowd.set_history(HISTORY).unwrap();
        if self.extras {
            add_extras(&mut crowd);
        }
        let bake = |name, angle| Clip::bake(&skeleton, &sway(name, angle), &self.bake).unwrap();
        let root = RootMotionOptions::new(0).with_height(self.height);
        let run = bake("run", 0.6).extract_root_motion(&skeleton, &root, &self.bake).unwrap();
        let (nod, mut pose) = (bake("nod", 0.2), skeleton.rest_pose().to_vec());
        nod.sample(0.3, &mut pose).unwrap();
        let nod = nod.additive(&skeleton, &pose, &self.bake).unwrap();
        let retarget = Retarget::by_name(&skeleton, &skeleton).unwrap();
        let nameless = retarget.clip(&bake("", 0.1), &self.bake).unwrap();
        let clips = [bake("walk", self.walk), run, nod, nameless, bake("", 0.5), bake("", 0.5)];
        let [walk, run, nod, ..] = clips.map(|clip| crowd.add_clip(clip).unwrap());
        let line = BlendSpaceDef::line("move", "speed", [(0.0, walk), (self.run_speed, run)]);
        let corners = [(Vec2::zero(), walk), (Vec2::unit_x(), run), (Vec2::unit_y(), nod)];
        for space in [line, BlendSpaceDef::plane("strafe", ["speed", "side"], corners)] {
            crowd.add_blend_space(&space).unwrap();
        }
        crowd.add_event(walk, self.mark, "step").unwrap();
        crowd.add_event(run, 0.5, "step").unwrap();
        crowd.add_event(nod, 0.0, "handles").unwrap();
        let mask = JointMask::NONE.with_branch(2, self.mask);
        crowd.add_layer(&LayerDef::overriding(self.layer).with_mask(mask)).unwrap();
        crowd.add_layer(&LayerDef::additive("flinch")).unwrap();
        crowd.add_ik(&IkDef::two_bone("arm", [1, 2, 3], Vec3::unit_z())).unwrap();
        crowd.add_ik(&IkDef::look_at("look", [(4, self.limit)], Vec3::unit_z())).unwrap();
        crowd.add_socket("hat", self.socket, Affine::IDENTITY).unwrap();
        crowd.add_hit_box(HitBox::sphere(1, Vec3::zero(), self.radius)).unwrap();
        crowd.add_hit_box(HitBox::capsule(3, Vec3::zero(), Vec3::unit_y(), 0.4)).unwrap();
        crowd.add_joint_set(&JointMask::NONE.with_joint(self.kept, 1.0)).unwrap();
        crowd
    }
}

/// One of each kind, none of which changes a pose or is hit.
pub fn add_extras(crowd: &mut Crowd) {
    let clip = Clip::bake(crowd.skeleton(), &sway("", 0.05), &BakeOptions::default()).unwrap();
    let clip = crowd.add_clip(clip).unwrap();
    crowd.add_blend_space(&BlendSpaceDef::line("extra", "extra", [(0.0, clip)])).unwrap();
    crowd.add_event(clip, 0.5, "extra").unwrap();
    crowd.add_layer(&LayerDef::additive("extra")).unwrap();
    crowd.add_ik(&IkDef::leg("extra", [0, 1, 2], Vec3::unit_z())).unwrap();
    crowd.add_socket("extra", 0, Affine::IDENTITY).unwrap();
    crowd.add_hit_box(HitBox::sphere(1, Vec3::zero(), 0.01)).unwrap();
    crowd.add_joint_set(&JointMask::NONE).unwrap();
}

pub fn save(crowd: &Crowd) -> Vec<u8> {
    let mut bytes = Vec::new();
    Snapshot::write(&mut bytes, |out| crowd.save(out));
    bytes
}

pub fn restore(crowd: &mut Crowd, bytes: &[u8]) -> Result<(), SnapshotError> {
    let from = Snapshot::open(bytes)?.root();
    let checked = crowd.check(from);
    assert_eq!(checked, crowd.restore(from));
    checked
}

pub fn state_hash(crowd: &Crowd) -> u64 {
    Snapshot::open(&save(crowd)).unwrap().state_hash()
}

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }

    pub fn unit(&mut self) -> f32 {
        self.below(101) as f32 / 100.0
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn place(&mut self) -> Vec3 {
        Vec3::new(self.unit() * 4.0, self.unit(), self.unit())
    }

    fn player(&mut self, crowd: &Crowd) -> Player {
        let clip = ClipId::from_index(crowd.find_clip("walk").unwrap().index() + self.below(8));
        let wrap = self.pick(&[Wrap::Loop, Wrap::Clamp, Wrap::PingPong]);
        Player::new(clip, wrap).at(self.unit()).with_speed(self.unit() * 4.0 - 1.0)
    }

    pub fn spawn(&mut self, crowd: &mut Crowd) -> Handle {
        crowd.spawn(Transform::from_translation(self.place()), self.player(crowd)).unwrap()
    }

    /// Does the same with or without [`Cast::extras`].
    pub fn steer(&mut self, crowd: &mut Crowd, who: Handle) {
        let layer = crowd.find_layer(self.pick(&["base", "upper", "flinch"])).unwrap();
        let chain = crowd.find_ik(self.pick(&["arm", "look"])).unwrap();
        let parameter = crowd.find_parameter(self.pick(&["speed", "side"])).unwrap();
        let sets = [0, 1 + usize::from(crowd.find_ik("extra") == Ok(IkId::from_index(0)))];
        let detail = Detail::every(self.below(4) as u8);
        let detail = detail.with_joints(JointSetId::from_index(self.pick(&sets)));
        let (player, place, unit) = (self.player(crowd), self.place(), self.unit());
        let mut character = crowd.character(who).unwrap();
        match self.below(15) {
            0..=4 => character.cross_fade(layer, player, unit * 2.0).unwrap(),
            5 => character.fade_out(layer, unit).unwrap(),
            6 => _ = character.set_layer_weight(layer, unit, 0.5),
            7 => character.set_parameter(parameter, unit * 2.0).unwrap(),
            8 => character.set_goal(chain, Goal::at(place).with_fade(unit)).unwrap(),
            9 => character.set_goal(chain, Goal::at(place).with_pole(self.place())).unwrap(),
            10 => {
                let world = Transform::from_translation(place);
                crowd.override_joint(who, self.below(JOINTS), world, unit * 1.5 - 0.5).unwrap();
            }
            11 => {
                let mode = self.pick(&[RootMotion::Apply, RootMotion::Report]);
                crowd.set_root_motion(who, mode).unwrap();
            }
            12 | 13 => crowd.set_detail(who, detail).unwrap(),
            _ if unit < 0.5 => crowd.despawn(who).unwrap(),
            _ => _ = self.spawn(crowd),
        }
    }

    /// Random steps, and a hash of all that could be seen after each.
    pub fn play(&mut self, crowd: &mut Crowd, steps: usize, executor: &Executor) -> u64 {
        let mut hasher = StateHasher::new();
        for _ in 0..steps {
            for who in crowd.rows().handles().collect::<Vec<_>>() {
                self.steer(crowd, who);
            }
            let options = PaletteOptions::default();
            let mut palettes = vec![0.0; crowd.palette_len(&options).unwrap()];
            crowd.advance(0.1, executor).unwrap();
            if self.below(3) > 0 {
                crowd.write_palettes(&options, &mut palettes, executor).unwrap();
            }
            crowd.record();
            for event in crowd.events() {
                hasher.bytes(crowd.event_name(event.event).unwrap().as_bytes());
                hasher.integer(event.character.to_bits()).floats(&[event.time, event.weight]);
            }
            hasher.floats(&palettes).integer(looks(crowd, executor));
        }
        hasher.finish()
    }
}

/// A crowd that much has happened to.
pub fn busy(count: usize, seed: u64) -> Crowd {
    let (mut crowd, mut dice) = (Cast::default().crowd(), Dice(seed));
    (0..count).for_each(|_| _ = dice.spawn(&mut crowd));
    dice.play(&mut crowd, 15, &Executor::serial());
    crowd
}

/// A hash of every character's matrices, socket, motion and counters, and of some rays' hits.
pub fn looks(crowd: &mut Crowd, executor: &Executor) -> u64 {
    let (options, mut hasher) = (PaletteOptions::default(), StateHasher::new());
    let mut palettes = vec![0.0; crowd.palette_len(&options).unwrap()];
    crowd.rewrite_palettes(&options, &mut palettes, executor).unwrap();
    let mut worlds = vec![Affine::IDENTITY; crowd.rows().row_count()];
    let hat = crowd.find_socket("hat").unwrap();
    crowd.write_sockets(hat, Pose::Drawn, &mut worlds, executor).unwrap();
    hasher.floats(&palettes).floats(bytemuck::cast_slice(&worlds));
    let (step, arm) = (crowd.find_event("step").unwrap(), crowd.find_ik("arm").unwrap());
    for who in crowd.rows().handles().collect::<Vec<_>>() {
        let Motion { translation, turn } = crowd.root_motion(who).unwrap();
        hasher.integer(who.to_bits()).floats(translation.as_slice()).floats(&[turn]);
        let character = crowd.character(who).unwrap();
        hasher.integer(character.event_count(step).unwrap().into());
        hasher.integer(character.goal_revision(arm).unwrap().into());
        hasher.integer(character.layer_revision(LayerId::BASE).unwrap().into());
    }
    for steps_ago in 0..=crowd.history_len() {
        let ray = Ray::new(Vec3::new(-9.0, 1.5, 0.5), Vec3::unit_x());
        if let Some(hit) = crowd.cast_ray_back(&ray, steps_ago, Handle::NONE).unwrap() {
            hasher.integer(hit.character.to_bits()).floats(&[hit.distance]);
        }
    }
    hasher.finish()
}
