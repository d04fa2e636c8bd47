//! The calls that a game can make, from lines of text.

use std::error::Error;
use std::fmt::Debug;
use std::str::SplitWhitespace;

use phalanx::animation::*;
use phalanx::behavior::{NodeId, Reset, Signal, TreeSet};
use phalanx::blackboard::{Text, Value};
use phalanx::math::{Aabb, Affine, Quat, Transform, Vec3};
use phalanx::scene::{Keep, SceneNode};
use phalanx::spatial::{Bvh, Ray};
use phalanx::timer::TimerHandle;
use phalanx::world::{KindId, Query, Relation, Shot, Stage, TimerDef};
use phalanx::{Executor, Handle, StateHasher};

use super::movement;
use super::stage::{self, Arena};

/// Each call with its arguments: `f` is a float, `i` a choice among few, `n` one among more.
/// Characters, timers and nodes are numbered in the order they were made, and stay when they die.
pub const CALLS: &[(&str, &str)] = &[
    ("step", ""),
    ("simulate", "n"),
    ("draw", ""),
    ("stage", "n"),
    ("hop", ""),
    ("save", ""),
    ("restore", ""),
    ("spawn", "iinifffffff"),
    ("muster", "in"),
    ("despawn", "n"),
    ("mount", "nni"),
    ("dismount", "n"),
    ("schedule", "nnn"),
    ("cancel", "n"),
    ("ray", "inffffff"),
    ("attach", "nii"),
    ("hang", "infffff"),
    ("unhang", "in"),
    ("reparent", "inni"),
    ("hide", "ini"),
    ("root", "nfffff"),
    ("matrix", "nffffffffffff"),
    ("play", "niniff"),
    ("blend", "niniffnifff"),
    ("fade", "ninifff"),
    ("fade_out", "nif"),
    ("seek", "nif"),
    ("speed", "nif"),
    ("weight", "niff"),
    ("parameter", "nif"),
    ("goal", "nifffffifff"),
    ("release", "nif"),
    ("override", "nnffffff"),
    ("unoverride", "n"),
    ("travel", "ni"),
    ("detail", "nii"),
    ("advance", "nf"),
    ("interpolate", "nf"),
    ("snap", "n"),
    ("look", "ni"),
    ("team", "ni"),
    ("set", "nnnfff"),
    ("unset", "nn"),
    ("interval", "nn"),
    ("signal", "nn"),
    ("pause", "n"),
    ("resume", "n"),
    ("halt", "nn"),
    ("reset", "ni"),
    ("reload", "i"),
    ("load", "i"),
    ("relation", "iii"),
    ("notice", "ni"),
    ("wear", "nii"),
    ("query", "nnffff"),
    ("wall", "ffffff"),
    ("volley", "nffffff"),
    ("add_kind", "i"),
    ("remove_kind", "i"),
    ("add_clip", "if"),
    ("replace_clip", "inf"),
    ("cull", "nfffff"),
    ("share", "n"),
    ("order", "nnnffff"),
    ("face", "nifff"),
    ("body", "nifffff"),
    ("route", "n"),
    ("level", "ni"),
    ("build", "nnffffff"),
    ("unbuild", "nn"),
];

/// The calls that change what a snapshot leaves out.
pub const REDEFINING: [&str; 7] =
    ["level", "reload", "wall", "add_kind", "remove_kind", "add_clip", "replace_clip"];

/// Enough for a second block of agents.
const MOST_SPAWNS: usize = 100;

/// What a call gave, as text in which all NaNs look alike; or why it was refused.
pub type Answer = Result<String, Box<dyn Error>>;

pub fn told<E: Error + 'static>(result: Result<impl Debug, E>) -> Answer {
    Ok(format!("{:?}", result?))
}

/// A world, and all that it has ever handed out.
pub struct Game<'a> {
    pub world: Arena,
    /// A snapshot leaves out what trees have emitted since the latest step, as when they are halted.
    pub may_lack_tree_events: bool,
    trees: &'a [TreeSet],
    executor: Executor,
    characters: Vec<Handle>,
    timers: Vec<TimerHandle>,
    nodes: Vec<SceneNode>,
    saved: Vec<u8>,
}

impl<'a> Game<'a> {
    pub fn new(world: Arena, trees: &'a [TreeSet], executor: Executor) -> Self {
        let characters = world.kinds().iter().flat_map(|kind| kind.rows().handles()).collect();
        let scenes = [Pose::Current, Pose::Drawn].map(|pose| world.scene(pose));
        let nodes = scenes.iter().flat_map(|scene| scene.traverse(None).unwrap()).collect();
        Self {
            world,
            may_lack_tree_events: false,
            trees,
            executor,
            characters,
            timers: Vec::new(),
            nodes,
            saved: Vec::new(),
        }
    }

    /// Makes one change, so that a refusal must leave all as it was. No input may stop a step.
    pub fn call(&mut self, line: &str) -> Answer {
        let mut words = line.split_whitespace();
        let (name, args) = (words.next().unwrap_or_default(), &mut Arguments(words));
        let (world, executor) = (&mut self.world, &self.executor);
        match name {
            "step" => {
                world.step(executor).unwrap();
                Ok(format!("{} {}", picture(world), self.events()))
            }
            "simulate" => {
                (0..=args.index() % 4).for_each(|_| world.simulate(executor).unwrap());
                Ok(self.events())
            }
            "draw" => {
                world.draw(executor).unwrap();
                Ok(picture(world).to_string())
            }
            "stage" => {
                world.run_stage(args.among(Stage::ALL), executor).unwrap();
                Ok(String::new())
            }
            "save" => {
                world.save(&mut self.saved);
                Ok(String::new())
            }
            "restore" => told(world.restore(&self.saved)),
            "spawn" => {
                let (kind, team, player) = (args.kind(), args.index() as u16, args.player());
                self.spawn(kind, team, args.place(), player)
            }
            "muster" => {
                let (kind, count) = (args.kind(), args.index().min(MOST_SPAWNS));
                let spawn = |index: usize| {
                    let place = Transform::from_xyz(index as f32, 0.0, 0.0);
                    let player = Player::looping(ClipId::from_index(index % 8));
                    self.spawn(kind, index as u16 % 2, place, player).ok()
                };
                Ok((0..count).filter_map(spawn).collect())
            }
            "cancel" => {
                let timer = args.made(&self.timers, TimerHandle::from_bits);
                Ok(format!("{:?} {}", world.remaining(timer), world.cancel(timer)))
            }
            "ray" => {
                let (ago, shooter) = (args.index(), args.made(&self.characters, Handle::from_bits));
                told(world.cast_ray(&Ray::new(args.vector(), args.vector()), ago, shooter))
            }
            "reload" => {
                let trees = &self.trees[args.index() % self.trees.len()];
                let (agents, characters, context) = world.tree_mut(KindId::from_index(0))?;
                told(agents.reload(trees, &stage::registry(trees), characters, context))
            }
            "load" => {
                let saved = [&self.saved, &stage::OTHER_GAME][args.index() % 2];
                told(world.load(saved))
            }
            "relation" => {
                let relations = [Relation::Hostile, Relation::Neutral, Relation::Allied];
                told(world.set_relation(
                    args.index() as u16,
                    args.index() as u16,
                    args.among(&relations),
                ))
            }
            "query" => {
                let (who, choice) = (args.made(&self.characters, Handle::from_bits), args.index());
                let (all, team) = (
                    Query::within(args.vector(), 3.0 * args.float()).except(who),
                    choice as u16 % 2,
                );
                let queries = [
                    all.with_unnoticeable(),
                    all.of_team(team),
                    all.enemies_of(team),
                    all.allies_of(team),
                    all.of_kind(who.into()),
                ];
                let (query, mut first, mut again) = (&queries[choice % 5], Vec::new(), Vec::new());
                world.within(query, &mut first);
                // So many make the world build its index.
                (0..16).for_each(|_| assert_eq!(world.nearest(query), first.first().copied()));
                world.within(query, &mut again);
                assert_eq!(first, again);
                Ok(format!("{first:?}"))
            }
            "wall" => {
                let mut walls = Bvh::new();
                walls.rebuild(&[Aabb::around(args.vector(), args.vector())], None, executor)?;
                world.set_obstacles(Some(walls));
                Ok(String::new())
            }
            "volley" => {
                let (shooter, from, way) =
                    (args.made(&self.characters, Handle::from_bits), args.vector(), args.vector());
                let aim = |at: usize| {
                    (
                        Ray::new(from + Vec3::unit_x() * at as f32, way),
                        at % (world.history_len() + 1),
                    )
                };
                let (aims, mut hits) = (std::array::from_fn::<_, 15, _>(aim), [None; 15]);
                let shots =
                    aims.map(|(ray, ago)| Shot::new(ray).with_steps_ago(ago).with_shooter(shooter));
                world.cast_rays(&shots, &mut hits, executor).unwrap();
                let alone = aims.map(|(ray, ago)| world.cast_ray(&ray, ago, shooter).unwrap());
                assert_eq!(format!("{hits:?}"), format!("{alone:?}"));
                Ok(format!("{hits:?}"))
            }
            "cull" => {
                // Hysteresis would remember what a snapshot leaves out.
                let policy = DetailPolicy::new().with_budget(args.index()).with_hysteresis(0.0);
                let policy = (policy.with_level(args.float(), Detail::FULL))
                    .with_level(5.0 * args.float(), Detail::every(2))
                    .with_level(f32::INFINITY, Detail::SHARED);
                world.cull(&[Camera::all_around(args.vector())], &policy, executor)?;
                Ok(instances(world))
            }
            "add_kind" => told(world.add_kind(stage::kind(args.index()))),
            "remove_kind" => told(world.remove_kind(args.kind())),
            "add_clip" | "replace_clip" => {
                let crowd = world.kind_mut(args.kind())?.crowd_mut();
                let old = (name == "replace_clip").then(|| ClipId::from_index(args.index()));
                let clip = stage::clip(crowd.skeleton(), args.float())?;
                match old {
                    Some(old) => told(crowd.replace_clip(old, clip)),
                    None => told(crowd.add_clip(clip)),
                }
            }
            "hang" | "unhang" | "reparent" | "hide" => self.call_scene(name, args),
            _ if movement::CALLS.contains(&name) => {
                movement::call(name, world, &self.characters, args)
            }
            _ => {
                let who = args.made(&self.characters, Handle::from_bits);
                self.call_character(name, who, args)
            }
        }
    }

    fn events(&mut self) -> String {
        let events = self.world.events();
        if std::mem::take(&mut self.may_lack_tree_events) {
            return format!("{:?} {:?} {:?}", events.timers(), events.clips(), events.moves());
        }
        format!("{events:?}")
    }

    fn spawn(&mut self, kind: KindId, team: u16, place: Transform, player: Player) -> Answer {
        if self.characters.len() >= MOST_SPAWNS {
            return Err("there are enough".into());
        }
        told(self.world.spawn(kind, team, place, player).inspect(|&new| self.characters.push(new)))
    }

    fn call_scene(&mut self, name: &str, args: &mut Arguments) -> Answer {
        let scene = self.world.scene_mut(args.pose());
        let node = args.made(&self.nodes, SceneNode::from_bits);
        match name {
            "hang" => {
                told(scene.add_named(node, "a", args.place()).inspect(|&new| self.nodes.push(new)))
            }
            "unhang" => told(scene.remove(node)),
            "hide" => told(scene.set_hidden(node, args.index() > 0)),
            _ => {
                let parent =
                    Some(args.made(&self.nodes, SceneNode::from_bits)).filter(|&p| p != node);
                told(scene.reparent(node, parent, args.among(&[Keep::Local, Keep::World])))
            }
        }
    }

    fn call_character(&mut self, name: &str, who: Handle, args: &mut Arguments) -> Answer {
        let world = &mut self.world;
        match name {
            "despawn" => told(world.despawn(who)),
            "mount" => {
                let mount = args.made(&self.characters, Handle::from_bits);
                told(world.mount(who, mount, SocketId::from_index(args.index())))
            }
            "share" => told(world.set_detail(who, Detail::SHARED)),
            "dismount" => Ok(world.dismount(who).to_string()),
            "schedule" => {
                let timer = TimerDef::after(args.number() as u64, 1).with_owner(who);
                let period = args.number() as u64;
                let timer = if period % 2 == 1 { timer.repeating(period / 2) } else { timer };
                told(world.schedule(timer).inspect(|&new| self.timers.push(new)))
            }
            "attach" => {
                let anchor = world.attach(who, SocketId::from_index(args.index()), args.pose());
                told(anchor.inspect(|&new| self.nodes.push(new)))
            }
            "override" | "unoverride" | "travel" | "detail" | "advance" | "interpolate"
            | "snap" | "look" => {
                call_crowd(name, world.kind_mut(who)?.crowd_mut(), who, args, &self.executor)
            }
            "team" | "set" | "unset" => {
                let board = world.kind_mut(who)?.blackboard_mut();
                let index = args.index();
                let variable = board.variables().nth(index).ok_or("there is no such variable");
                match name {
                    "team" => told(board.set_team(who, index as u16)),
                    "unset" => told(board.unset(variable?, who)),
                    _ => told(board.set_value(variable?, who, args.value(&self.characters))),
                }
            }
            "interval" | "signal" | "pause" | "resume" | "halt" | "reset" => {
                let (agents, characters, context) = world.tree_mut(who)?;
                let (index, nodes) = (args.index(), agents.tree().nodes());
                let node = nodes.get(index).map_or(NodeId::from_bits(index as u64), |node| node.id);
                let what = [Reset::Tree, Reset::TreeAndBlackboard, Reset::Branch(node)];
                match name {
                    "interval" => told(agents.set_interval(who, index)),
                    "signal" => {
                        told(agents.post(who, Signal::Custom { id: 0, data: index as u64 }))
                    }
                    "pause" => told(agents.pause(who, characters, context)),
                    "resume" => told(agents.resume(who, characters, context)),
                    "halt" => told(agents.halt(who, node, characters, context)),
                    _ => told(agents.reset(who, what[index % what.len()], characters, context)),
                }
            }
            _ => steer(name, &mut world.character(who)?, args),
        }
    }
}

fn call_crowd(
    name: &str,
    crowd: &mut Crowd,
    who: Handle,
    args: &mut Arguments,
    executor: &Executor,
) -> Answer {
    match name {
        "override" => told(crowd.override_joint(who, args.index(), args.place(), args.float())),
        "unoverride" => told(crowd.clear_overrides(who)),
        "travel" => {
            told(crowd.set_root_motion(who, args.among(&[RootMotion::Apply, RootMotion::Report])))
        }
        "detail" => {
            let detail = Detail::every(args.index() as u8);
            told(crowd.set_detail(who, detail.with_joints(JointSetId::from_index(args.index()))))
        }
        "interpolate" => told(crowd.interpolate(args.float(), executor)),
        "snap" => told(crowd.snap(who)),
        "advance" => told(crowd.advance(args.float(), executor).map(|()| crowd.events().len())),
        _ => {
            let mut bounds = vec![Aabb::EMPTY; crowd.rows().row_count()];
            crowd.write_bounds(args.pose(), &mut bounds, executor).unwrap();
            let mut weights = crowd.skeleton().rest_morph_weights().repeat(bounds.len());
            crowd.write_morph_weights(&mut weights).unwrap();
            let socket = crowd.socket(SocketId::from_index(0), who)?;
            told(crowd.root_motion(who).map(|motion| (motion, socket, bounds[who.row()])))
        }
    }
}

fn steer(name: &str, character: &mut Character<'_>, args: &mut Arguments) -> Answer {
    match name {
        "root" => character.set_root(args.place()),
        "notice" => character.set_noticeable(args.index() > 0),
        "wear" => character.wear(PartId::from_index(args.index()), args.index() > 0)?,
        "matrix" => {
            character.set_root(Affine::from_rows([(); 3].map(|()| [(); 4].map(|()| args.float()))))
        }
        "play" => character.play(args.layer(), args.player())?,
        "blend" => character
            .play(args.layer(), Playback::blend(args.player(), args.player(), args.float()))?,
        "fade" => character.cross_fade(args.layer(), args.player(), args.float())?,
        "fade_out" => character.fade_out(args.layer(), args.float())?,
        "seek" => character.seek(args.layer(), args.float())?,
        "speed" => character.set_speed(args.layer(), args.float())?,
        "weight" => character.set_layer_weight(args.layer(), args.float(), args.float())?,
        "parameter" => {
            character.set_parameter(ParameterId::from_index(args.index()), args.float())?
        }
        "goal" => character.set_goal(IkId::from_index(args.index()), args.goal())?,
        "release" => character.release_goal(IkId::from_index(args.index()), args.float())?,
        _ => return Err("there is no such call".into()),
    }
    Ok(String::new())
}

/// What a cull has listed. Every shared instance must lie within its table.
fn instances(world: &Arena) -> String {
    let mut text = String::new();
    for kind in world.kinds().iter().filter(|kind| !kind.is_removed()) {
        for level in kind.instances() {
            let table = kind.crowd().shared_poses().filter(|_| level.detail().is_shared());
            for (who, record) in level.characters().iter().zip(level.records()) {
                let first =
                    table.map(|table| table.blend(record, 0).expect("its frames are there"));
                text += &format!("{who:?} {:?} {first:?}", record.root);
            }
        }
    }
    text
}

/// A hash of all that is shown.
fn picture(world: &Arena) -> u64 {
    let mut hasher = StateHasher::new();
    for kind in world.kinds() {
        let ranges = kind.rows().handles().filter_map(|one| kind.palette_range(one));
        ranges.for_each(|range| _ = hasher.floats(&kind.palettes()[range]));
    }
    for scene in [Pose::Current, Pose::Drawn].map(|pose| world.scene(pose)) {
        for node in scene.visible() {
            hasher.floats(scene.world(node).unwrap().rows().as_flattened());
        }
    }
    hasher.finish()
}

/// The numbers after a call's name. One that is missing or is no number is 0.
pub struct Arguments<'a>(SplitWhitespace<'a>);

impl Arguments<'_> {
    fn number(&mut self) -> f64 {
        self.0.next().and_then(|word| word.parse().ok()).unwrap_or(0.0)
    }

    pub fn float(&mut self) -> f32 {
        self.number() as f32
    }

    pub fn index(&mut self) -> usize {
        self.number() as usize
    }

    fn among<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.index() % options.len()]
    }

    /// One that the world has handed out; or, for a number past 999, one with these bits, and for
    /// one below 0, the null one.
    pub fn made<T: Copy>(&mut self, made: &[T], from_bits: fn(u64) -> T) -> T {
        match self.number() {
            number @ 0.0..1000.0 if !made.is_empty() => made[number as usize % made.len()],
            bits => from_bits(bits as u64),
        }
    }

    fn kind(&mut self) -> KindId {
        KindId::from_index(self.index() as u8)
    }

    fn layer(&mut self) -> LayerId {
        LayerId::from_index(self.index())
    }

    fn pose(&mut self) -> Pose {
        self.among(&[Pose::Current, Pose::Drawn])
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.float(), self.float(), self.float())
    }

    /// A position, a turn and a scale.
    fn place(&mut self) -> Transform {
        let place = Transform::from_translation(self.vector());
        let turned = place.with_rotation(Quat::from_rotation_y(self.float()));
        turned.with_scale(Vec3::broadcast(self.float()))
    }

    /// A clip, a wrap, a time and a speed.
    fn player(&mut self) -> Player {
        let clip = ClipId::from_index(self.index());
        let player = Player::new(clip, self.among(&[Wrap::Loop, Wrap::Clamp, Wrap::PingPong]));
        player.at(self.float()).with_speed(self.float())
    }

    /// A target, a weight, a fade, whether there is a pole, and that.
    fn goal(&mut self) -> Goal {
        let goal = Goal::at(self.vector()).with_weight(self.float()).with_fade(self.float());
        if self.index() > 0 { goal.with_pole(self.vector()) } else { goal }
    }

    /// A type, and its content.
    fn value(&mut self, characters: &[Handle]) -> Value {
        match self.index() {
            0 => Value::Bool(self.index() > 0),
            1 | 2 => Value::Integer(self.number() as i64),
            3 | 4 => Value::Vec3(self.vector()),
            5 => Value::Handle(self.made(characters, Handle::from_bits)),
            6 => Value::Text(Text::new(self.0.next().unwrap_or_default()).unwrap_or_default()),
            _ => Value::Real(self.number()),
        }
    }
}
