//! Loading FBX, levels, character files, scenarios and baked files.

use phalanx::Executor;
use phalanx::formats::Model;
use phalanx::math::Vec3;
use phalanx::navigation::{Level, LevelOptions, NavError};
use phalanx::project::{Project, ProjectError, ProjectOptions};

use crate::{Growth, Refusal, Work, each, refusal, work};

pub const GROWTHS: &[Growth] = &[
    ("FBX: nodes", 2000, |n| {
        let text = fbx(n, |_| 0);
        work(move || Model::from_bytes(text.as_bytes()).unwrap())
    }),
    ("Levels: rows of a map", 256, |n| {
        let text = map(256, n);
        work(move || Level::from_map(&text, &LevelOptions::default()).unwrap().prepare(0.4))
    }),
    ("Levels: triangles", 2000, |n| {
        let corners = squares(n / 2, 1.0, |at| [at % 32, 0, at / 32]);
        work(move || level(&corners).unwrap().prepare(0.4))
    }),
    ("Character files: variables", 1000, |n| loading(variables(n))),
    ("Character files: states", 100, |n| loading(states(n))),
    ("Character files: clips", 50, |n| loading(clips(n))),
    ("Character files: mistakes", 200, |n| {
        let text = MODEL.to_owned() + &each(n, |at| format!("sockets.s{at} = 'hed'\n"));
        work(move || project(text.as_bytes()).unwrap_err())
    }),
    ("Scenarios: blocks", 1000, |n| loading(blocks(n, 1))),
    ("Baked files: clips", 50, |n| loading(project(clips(n).as_bytes()).unwrap().bake())),
];

pub const REFUSALS: &[Refusal] = &[
    ("FBX: 100,000 nested nodes", || {
        let text = fbx(100_000, |at| at);
        refusal(move || Model::from_bytes(text.as_bytes()))
    }),
    ("Levels: a map that declares 1e9 rows", || {
        let text = map(9, 9).replace("height 9", "height 1000000000");
        refusal(move || Level::from_map(&text, &LevelOptions::default()))
    }),
    ("Levels: a floor of 1,000 km", || {
        let corners = squares(1, 1e6, |_| [0; 3]);
        refusal(move || level(&corners))
    }),
    ("Levels: 100,000 floors of 200 m", || {
        let corners = squares(100_000, 200.0, |_| [0; 3]);
        refusal(move || level(&corners))
    }),
    ("Levels: 100 floors over each other", || {
        let corners = squares(100, 50.0, |at| [0, 3 * at, 0]);
        refusal(move || level(&corners))
    }),
    ("Character files: over 4 MiB", || refusing("#".repeat(5 << 20))),
    ("Character files: 150,000 variables", || refusing(variables(150_000))),
    ("Character files: 1,000,000 open brackets", || {
        refusing(format!("a = {}", "[".repeat(1_000_000)))
    }),
    ("Character files: 1,025 states", || refusing(states(1025))),
    ("Scenarios: 1e9 characters", || refusing(blocks(1000, 1_000_000))),
    ("Baked files: declares 2^60 bytes", || {
        let mut bytes = project(MODEL.as_bytes()).unwrap().bake();
        bytes[12..20].copy_from_slice(&(1u64 << 60).to_le_bytes());
        refusing(bytes)
    }),
];

const MODEL: &str = "model = 'it.glb'\n";

/// Nodes are numbered from 1, and 0 is the root.
fn fbx(count: usize, parent: fn(usize) -> usize) -> String {
    let nodes = each(count, |at| format!("Model: {}, \"Model::n{at}\", \"Null\" {{\n}}\n", at + 1));
    let links = each(count, |at| format!("C: \"OO\",{},{}\n", at + 1, parent(at)));
    format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nObjects: {{\n{nodes}}}\nConnections: {{\n{links}}}\n"
    )
}

/// With scattered pillars.
fn map(width: usize, height: usize) -> String {
    let tile = |x: usize, z: usize| if (7 * x + 13 * z).is_multiple_of(31) { "@" } else { "." };
    let rows = each(height, |z| each(width, |x| tile(x, z).into()) + "\n");
    format!("height {height}\nwidth {width}\nmap\n{rows}")
}

/// Six corners for each.
fn squares(count: usize, side: f32, place: fn(usize) -> [usize; 3]) -> Vec<Vec3> {
    let corners = [(0.0, 0.0), (side, 0.0), (0.0, side), (side, 0.0), (side, side), (0.0, side)];
    let square =
        |at| corners.map(|(x, z)| Vec3::from(place(at).map(|it| it as f32)) + Vec3::new(x, 0.0, z));
    (0..count).flat_map(square).collect()
}

fn level(corners: &[Vec3]) -> Result<Level, NavError> {
    let triangles =
        Vec::from_iter((0..corners.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]));
    Level::from_triangles(corners, &triangles, &LevelOptions::default(), &Executor::serial())
}

fn variables(count: usize) -> String {
    format!("{MODEL}[variables]\n{}", each(count, |at| format!("v{at} = 1\n")))
}

fn clips(count: usize) -> String {
    format!(
        "{MODEL}[clips]\n{}",
        each(count, |at| format!("c{at} = {{ from = 'Wave', end = 1.{at} }}\n"))
    )
}

fn states(count: usize) -> String {
    let states = each(count, |at| format!("states.s{at} = 'Idle'\n"));
    let transitions = each(count, |at| format!("{{ to = 's{at}', when = 'hp == {at}' }},"));
    format!("{MODEL}variables.hp = 1\n[machines.base]\n{states}transitions = [{transitions}]")
}

fn blocks(count: usize, size: usize) -> String {
    let block = |at| format!("[[spawn]]\nkind = 'it'\ncount = {size}\nat = [{at}, 0, 0]\n");
    format!("kinds.it = 'it.toml'\n{}", each(count, block))
}

fn project(bytes: &[u8]) -> Result<Project, ProjectError> {
    let options = ProjectOptions::default().with_executor(&Executor::serial());
    let project = Project::from_bytes("first.toml", bytes, &options, |name| {
        let model = include_bytes!("../../tests/fixtures/project-1/walker.glb");
        Ok(if name == "it.toml" { MODEL.into() } else { model.to_vec() })
    })?;
    project.world().map(|_| project)
}

fn loading(bytes: impl AsRef<[u8]> + 'static) -> Work {
    work(move || project(bytes.as_ref()).unwrap())
}

fn refusing(bytes: impl AsRef<[u8]> + 'static) -> Work<String> {
    refusal(move || project(bytes.as_ref()))
}
