//! Artists' characters, from the folder that `PHALANX_CORPUS` names. `.ci/run` runs these if there is a corpus.

use phalanx::animation::Playback;
use phalanx::math::{Transform, Vec3};
use phalanx::navigation::Order;
use phalanx::world::WorldOptions;

use super::*;

const BEHAVIOR: &str = r#"
[variables]
hp = 100

[machines.base]
states.alive = "move"
states.dead = { clip = "die", wrap = "once" }
transitions = [{ to = "dead", when = "hp <= 0" }]

[machines.upper]
states.rest = {}
states.attack = { clip = "attack", wrap = "once" }
transitions = [{ to = "attack", on = "attack" }, { from = "attack", to = "rest", after = 0.9 }]
"#;

const KNIGHT: &str = r#"model = "gltf/Knight.glb"
locomotion = ["idle", "walk", "run"]
events.hit = { attack = 0.5 }
layers.upper = { mask = "spine", mode = "model_space" }
sockets = { hand = "hand.r", head = "head", foot = "foot.l" }

[clips]
idle = "Idle"
walk = "Walking_A"
run = "Running_A"
attack = "1H_Melee_Attack_Chop"
die = "Death_A"
"#;

const ARNAUD: &str = r#"model = "fbx/arnaud.fbx"
locomotion = ["idle", "walk"]
events.hit = { attack = 0.5 }
layers.upper = { mask = "Spine1", mode = "model_space" }
sockets = { hand = "RightHand", head = "Head", foot = "LeftFoot" }

[clips]
walk = { file = "fbx/walk.fbx" }
idle = { file = "gltf/Knight.glb", from = "Idle", retarget = true }
attack = { file = "gltf/Knight.glb", from = "1H_Melee_Attack_Chop", retarget = true }
die = { file = "gltf/Knight.glb", from = "Death_A", retarget = true }
"#;

fn load(text: &str) -> Project {
    let corpus = std::env::var_os("PHALANX_CORPUS").expect("it names the corpus");
    Project::from_bytes("hero.toml", text, &ProjectOptions::default(), |name| {
        std::fs::read(Path::new(&corpus).join(name))
    })
    .unwrap()
}

#[test]
#[ignore = "it needs the corpus"]
fn the_knight_and_arnaud_walk_attack_and_die_from_short_files() {
    for text in [KNIGHT, ARNAUD].map(|it| it.to_owned() + BEHAVIOR) {
        assert!(text.lines().count() <= 40);
        let mut world: World = World::new(WorldOptions::default(), ()).unwrap();
        let kind = load(&text).add_to(&mut world, |nodes| nodes).unwrap().kinds[0];
        let hero = world.spawn(kind, 0, Transform::IDENTITY, Playback::REST).unwrap();
        let at = |world: &World, name| {
            world.socket(world.find_socket(name).unwrap(), hero).unwrap().translation()
                - world.position(hero).unwrap()
        };
        // How far a socket goes along an axis in a second, and the blows.
        let watch = |world: &mut World, name, axis: usize| {
            let (mut low, mut high, mut hits) = (f32::MAX, f32::MIN, 0);
            for _ in 0..60 {
                run(world, 1);
                (low, high) = (low.min(at(world, name)[axis]), high.max(at(world, name)[axis]));
                hits += world.events().clips().len();
            }
            (high - low, hits)
        };
        world.order(hero, Order::go_to(Vec3::unit_z() * 50.0)).unwrap();
        run(&mut world, 30);
        let (stride, swing, height) =
            (watch(&mut world, "foot", 2).0, watch(&mut world, "hand", 1), at(&world, "head").y);
        assert!(
            stride > 0.3 && swing.1 == 0 && world.position(hero).unwrap().z > 3.0,
            "{stride} {swing:?}"
        );

        world.set(world.key("attack").unwrap(), hero, true).unwrap();
        let chop = watch(&mut world, "hand", 1);
        assert!(chop.0 > 2.0 * swing.0 && chop.1 == 1, "{chop:?} {swing:?}");

        world.order(hero, Order::STOP).unwrap();
        world.set(world.key("hp").unwrap(), hero, 0f32).unwrap();
        run(&mut world, 120);
        assert!(world.state(hero, "base") == Some("dead") && at(&world, "head").y < 0.5 * height);
    }
}

#[test]
#[ignore = "it needs the corpus"]
fn the_animation_library_bakes_smaller_than_in_ozz_animation() {
    let bytes =
        load("model = 'gltf/AnimationLibrary_Godot_Standard.gltf'\ntolerance = 0.001").bake().len();
    assert!(bytes < 342_000, "{bytes}");
}

#[test]
#[ignore = "it needs the corpus"]
fn a_retargeted_clip_keeps_its_course_and_takes_all_of_the_hips_along() {
    let end_of = |model: &str, clip: &str, joints: &[&str]| {
        let project =
            load(&format!("model = 'fbx/{model}.fbx'\nclips.it = {{ {clip}, retarget = true }}"));
        let (skeleton, clip) = (project.kinds()[0].skeleton(), &project.kinds()[0].clips()[0]);
        let mut pose = skeleton.rest_pose().to_vec();
        let mut model = vec![phalanx::math::Affine::IDENTITY; pose.len()];
        clip.sample(clip.end(), &mut pose).unwrap();
        skeleton.local_to_model(&pose, &mut model).unwrap();
        Vec::from_iter(joints.iter().map(|it| model[skeleton.find(it).unwrap()].translation()))
    };
    // Its rest pose is in mid-stride.
    let hips = end_of("maya_kenney_character_7700_binary", "file = 'fbx/walk.fbx'", &["Hips"])[0];
    assert!(hips.z > 1.0 && hips.x.abs() < 0.1, "{hips:?}");
    let joints = ["Hips", "Pelvis", "LeftFoot", "RightFoot"];
    let corpse = end_of("arnaud", "file = 'gltf/Knight.glb', from = 'Death_A'", &joints);
    assert!(corpse[0].y < 0.5 && (corpse[0] - corpse[1]).mag() < 0.01, "{corpse:?}");
    assert!(corpse[2..].iter().all(|foot| (0.03..0.12).contains(&foot.y)), "{corpse:?}");
}
