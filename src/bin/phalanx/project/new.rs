//! `phalanx new`: a character file to start from.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use phalanx::demo::guess_spine;
use phalanx::formats::{Model, replace_file};
use phalanx::math::Aabb;
use phalanx::project::{Project, ProjectOptions};
use serde::Serialize;

use crate::failure::{Failure, about};
use crate::options::{Context, ModelFlags};
use crate::output::{self, Report, printable};

/// Each name that a clip may get, with the words that its own has, the likeliest first.
const ROLES: [(&str, &[&str]); 6] = [
    ("idle", &["idle", "stand", "survey"]),
    ("walk", &["walk"]),
    ("run", &["run", "jog", "sprint", "gallop"]),
    ("attack", &["melee_attack", "sword_attack", "attack", "punch", "slash", "bite"]),
    ("flinch", &["hit", "flinch", "hurt"]),
    ("die", &["death", "die", "dying"]),
];
/// A character that is larger is taken to be in centimetres, or if that makes it tiny, to be of a person's height.
const MOST_METRES: f32 = 20.0;

#[derive(clap::Args)]
pub struct Args {
    /// A glTF, VRM, FBX or BVH file
    model: PathBuf,
}

#[derive(Serialize)]
struct Written {
    file: String,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let file = args.model.with_extension("toml");
    if file.symlink_metadata().is_ok() {
        return Err(about(&file, "it is there already"));
    }
    let name = args
        .model
        .file_name()
        .and_then(|it| it.to_str())
        .ok_or_else(|| about(&args.model, "its name is not Unicode"))?;
    let starter = Starter { name, model: context.load(&args.model)?, flags: context.flags };
    // Clips that were guessed wrongly may make no blend.
    let text = Some(starter.text(true))
        .filter(|text| loads(&file, text))
        .unwrap_or_else(|| starter.text(false));
    replace_file(&file, text).map_err(|cause| about(&file, cause))?;
    output::print(&Written { file: file.display().to_string() }, context)
}

fn loads(file: &Path, text: &str) -> bool {
    Project::from_bytes(&file.to_string_lossy(), text, &ProjectOptions::default(), |path| {
        std::fs::read(path)
    })
    .is_ok()
}

/// A TOML string. JSON's escapes are TOML's, but for one character.
fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}

struct Starter<'a> {
    name: &'a str,
    model: Model,
    flags: ModelFlags,
}

impl Starter<'_> {
    fn text(&self, blends: bool) -> String {
        let clips = self.guess_clips();
        let has = |role: &str| clips.iter().any(|it| it.0 == role);
        let gaits =
            Vec::from_iter(["idle", "walk", "run"].into_iter().filter(|it| has(it)).map(string));
        let moves = blends && (has("walk") || has("run"));
        let gaits =
            if gaits.is_empty() { r#""idle", "walk", "run""#.to_owned() } else { gaits.join(", ") };
        let locomotion = format!(
            "# A blend by speed named `move`, whose feet grip the ground.\n{}",
            only_if(moves, format!("locomotion = [{gaits}]"))
        );
        let rest = if moves { Some("move") } else { has("idle").then_some("idle") };
        let sections = [
            self.opening(),
            locomotion,
            self.clips(&clips),
            self.machines(rest, &has),
            self.rig(),
            OTHERS.to_owned(),
        ];
        sections.join("\n\n") + "\n"
    }

    /// Each role that some clip has. The shortest name is the plainest variant.
    fn guess_clips(&self) -> Vec<(&'static str, &str)> {
        let all = || self.model.clips().iter().filter(|it| it.duration() > 0.0).map(|it| it.name());
        let is_unique =
            |name: &&str| self.model.clips().iter().filter(|it| it.name() == *name).count() == 1;
        let starts_a_word = |name: &str, word: &str| {
            let lower = name.to_ascii_lowercase();
            lower.match_indices(word).any(|(at, _)| {
                !name[..at].ends_with(char::is_alphabetic)
                    || name[at..].starts_with(char::is_uppercase)
            })
        };
        let find = |word: &&str| {
            all().filter(|it| starts_a_word(it, word)).min_by_key(|it| it.len()).filter(is_unique)
        };
        ROLES
            .iter()
            .filter_map(|&(role, words)| Some((role, words.iter().find_map(find)?)))
            .collect()
    }

    fn opening(&self) -> String {
        let (skeleton, ModelFlags { scale, turn, tolerance, .. }) =
            (self.model.skeleton(), self.flags);
        let rest = skeleton.rest_model_pose();
        // Cameras and lights are nodes too, but in no skin and no chain.
        let mut joints =
            Vec::from_iter(skeleton.skins().iter().flat_map(|it| it.joints()).copied());
        if joints.is_empty() {
            let bones = (0..rest.len()).filter_map(|joint| Some([joint, skeleton.parent(joint)?]));
            joints.extend(bones.flatten());
        }
        let bounds = Aabb::from_points(joints.iter().map(|&joint| rest[joint].translation()));
        let size = (bounds.max - bounds.min).component_max().max(0.0) / scale.unwrap_or(1.0);
        let person = (180.0 / size).round() / 100.0;
        let scale =
            scale.or((size > MOST_METRES).then_some(if size < 50.0 { person } else { 0.01 }));
        let line = |key: &str, value: Option<f32>, example: f32| {
            only_if(value.is_some(), format!("{key} = {:?}", value.unwrap_or(example)))
        };
        [
            "# A kind of character. `phalanx check` checks this file, and `phalanx run --inspect` shows a hundred of it.".to_owned(),
            format!("model = {}", string(self.name)),
            format!("# Its joints span {size:.2} of its units. It should be in metres, and face +Z.\n{}", line("scale", scale, 1.0)),
            line("turn", turn, 180.0),
            format!("# How far a clip may be off. More gives smaller clips.\n{}", line("tolerance", tolerance, 0.001)),
            "# What it does. `phalanx edit` on this file starts that one.\n# tree = \"tree.xml\"".to_owned(),
        ]
        .join("\n")
    }

    fn clips(&self, guessed: &[(&str, &str)]) -> String {
        const MOST_LISTED: usize = 200;
        let mut lines = vec![
            "# Only those that are listed. Without this table it has all the model's.".to_owned(),
            only_if(!guessed.is_empty(), "[clips]".to_owned()),
        ];
        lines.extend(guessed.iter().map(|(role, name)| format!("{role} = {}", string(name))));
        lines.push(
            r#"# wave = { file = "wave.fbx", start = 0.5, end = 2, retarget = true }"#.to_owned(),
        );
        let others =
            self.model.clips().iter().filter(|clip| guessed.iter().all(|it| it.1 != clip.name()));
        lines.extend(
            others
                .take(MOST_LISTED)
                .map(|it| format!("# {0} = {0}  # {1:.2} s", string(it.name()), it.duration())),
        );
        lines.join("\n")
    }

    /// `rest` is what the base layer loops.
    fn machines(&self, rest: Option<&str>, has: &dyn Fn(&str) -> bool) -> String {
        let base = format!(
            "[machines.base]\nstates.alive = \"{}\"\nstates.dead = {{ clip = \"die\", wrap = \"once\" }}\n\
             transitions = [{{ to = \"dead\", when = \"hp <= 0\", interrupts = true }}]",
            rest.unwrap_or("idle")
        );
        let spine = guess_spine(self.model.skeleton());
        let name = |&joint: &usize| &*self.model.skeleton().names()[joint];
        let chest = spine
            .iter()
            .map(name)
            .skip(1)
            .find(|it| !["hip", "pelvis"].iter().any(|low| it.to_lowercase().contains(low)));
        let chest = chest.or(spine.first().map(name)).unwrap_or("spine");
        let is_named = self.model.skeleton().find(chest).is_some_and(|it| spine.contains(&it));
        let upper = format!(
            "[layers]\nupper = {{ mask = {}, mode = \"model_space\" }}\n\n[machines.upper]\nstates.rest = {{}}\n\
             states.attack = {{ clip = \"attack\", wrap = \"once\" }}\ntransitions = [\n  \
             {{ to = \"attack\", on = \"attack\", fade = 0.1 }},\n  {{ from = \"attack\", to = \"rest\", after = 0.9 }},\n]",
            string(chest)
        );
        format!(
            "[variables]\nhp = 100\n\n# How it looks, by its variables. It starts in the first state.\n{}\n\n\
             # It strikes over any walk when the variable `attack` is set.\n{}",
            only_if(rest.is_some() && has("die"), base),
            only_if(has("attack") && is_named, upper)
        )
    }

    fn rig(&self) -> String {
        const MOST_LISTED: usize = 64;
        let skeleton = self.model.skeleton();
        let named = |word: &str| {
            skeleton
                .names()
                .iter()
                .find(|it| it.to_lowercase().contains(word))
                .map_or(string(word), |it| string(it))
        };
        let mut lines = vec![format!(
            "[sockets]\nhand = {}\n\n[[hit_boxes]]\njoint = {}\nradius = 0.15",
            named("hand"),
            named("head")
        )];
        if !skeleton.parts().is_empty() {
            lines.push("\n[parts]  # It starts without those that are false.".to_owned());
            lines.extend(
                skeleton
                    .parts()
                    .iter()
                    .take(MOST_LISTED)
                    .map(|it| format!("{} = true", string(it.name()))),
            );
        }
        only_if(false, lines.join("\n"))
    }
}

const OTHERS: &str = "\
# [events]
# hit = { attack = 0.4 }

# [perception]
# range = 12
# interval = 8

# [movement]
# radius = 0.4
# speed = 1.4";

/// The lines, or else the same as a comment.
fn only_if(is_wanted: bool, text: String) -> String {
    let comment = |line: &str| if line.is_empty() { String::new() } else { format!("# {line}") };
    if is_wanted { text } else { Vec::from_iter(text.lines().map(comment)).join("\n") }
}

impl Report for Written {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", printable(&self.file))
    }
}
