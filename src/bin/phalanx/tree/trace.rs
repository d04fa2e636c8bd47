//! `phalanx tree trace`: ticks a tree whose leaves follow scripts.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use phalanx::behavior::{
    Agents, Block, EventKind, Hook, NodeKind, Outcome, Output, Ports, Registry, Status, Tree,
    TreeSet, UserNode,
};
use phalanx::blackboard::{Blackboard, Text, Value, VariableOptions};
use phalanx::{Handle, Suggestion};
use serde::Serialize;

use crate::character::{check_memory, crowd_size};
use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report, Table};

#[derive(clap::Args)]
pub struct Args {
    /// A BehaviorTree.CPP file. A node of the host's that has children answers as its first does
    file: PathBuf,
    /// What each leaf answers, tick after tick and over again, such as '{"Walk":"RRS","Near":"FS"}'.
    /// The letters are Success, Failure, Running and sKipped. Leaves that are left out succeed
    #[arg(long, value_name = "JSON", default_value = "{}")]
    leaves: String,
    /// How many ticks
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    ticks: u32,
    /// How many agents. Each starts its leaves' scripts one letter further on than the one before
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = crowd_size())]
    agents: usize,
    /// The agent to report on, which starts at the first letters
    #[arg(long, value_name = "I", default_value_t = 0)]
    watch: usize,
    /// The simulated milliseconds of a tick
    #[arg(long, value_name = "MS", default_value_t = 100)]
    dt: u64,
    /// The tree to tick [default: the file's main tree]
    #[arg(long, value_name = "ID")]
    tree: Option<String>,
    /// Give every agent a variable that the host would: a number, true, false or any other text
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting)]
    set: Vec<(String, Value)>,
}

fn parse_setting(setting: &str) -> Result<(String, Value), String> {
    let (name, text) = setting.split_once('=').ok_or("expected NAME=VALUE")?;
    let unquoted = text.strip_prefix('\'').and_then(|text| text.strip_suffix('\''));
    let value = match (text.parse::<bool>(), text.parse::<f64>()) {
        (Ok(flag), _) => flag.into(),
        (_, Ok(number)) if number.is_finite() => number.into(),
        _ => Text::new(unquoted.unwrap_or(text)).map_err(|error| error.to_string())?.into(),
    };
    Ok((name.trim().trim_start_matches('@').to_owned(), value))
}

const LETTERS: [(char, Status); 4] = [
    ('S', Status::Success),
    ('F', Status::Failure),
    ('R', Status::Running),
    ('K', Status::Skipped),
];

fn letter(status: Status) -> char {
    LETTERS.iter().find(|(_, known)| *known == status).map_or('?', |(letter, _)| *letter)
}

/// A node that is not built in. One with children answers as its first does.
struct Scripted {
    id: String,
    script: Vec<Status>,
    ticks: Output<u32>,
}

impl Scripted {
    fn note(&self, block: &mut Block<'_, usize>, agent: usize, what: impl std::fmt::Display) {
        if block.row(agent) == *block.context() {
            block.emit(agent, &Text::new(&format!("{}:{what}", self.id)).unwrap_or_default(), None);
        }
    }
}

/// The context is the watched agent's row.
impl UserNode<(), usize> for Scripted {
    fn tick(&self, block: &mut Block<'_, usize>, (): &mut ()) -> Outcome {
        block.each(|block, agent| {
            let ticks = block.get(&self.ticks, agent);
            block.set(&self.ticks, agent, ticks.wrapping_add(1));
            let offset = block.row(agent) as i64 - *block.context() as i64;
            let status = self.script
                [(i64::from(ticks) + offset).rem_euclid(self.script.len() as i64) as usize];
            self.note(block, agent, letter(status));
            status
        })
    }

    fn on(&self, hook: Hook, block: &mut Block<'_, usize>, (): &mut ()) {
        if hook == Hook::Halt {
            block.agents().for_each(|agent| self.note(block, agent, "halt"));
        }
    }
}

#[derive(Serialize)]
struct Trace {
    ticks: Vec<Tick>,
}

#[derive(Serialize)]
struct Tick {
    status: char,
    events: Vec<String>,
    /// The root's variables that have a value.
    blackboard: BTreeMap<String, serde_json::Value>,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    if args.watch >= args.agents {
        return Err(Failure::usage(format!(
            "there is no agent {} among {}",
            args.watch, args.agents
        )));
    }
    let scripts = parse_scripts(&args.leaves)?;
    let mut trees = super::load(&args.file)?.into_trees();
    if let Some(id) = &args.tree {
        trees.set_main(id);
    }
    let mut board = Blackboard::new();
    let settings: BTreeMap<_, _> = args.set.iter().cloned().collect();
    for (name, value) in &settings {
        if trees.variables().iter().all(|declared| declared.name != *name) {
            board.add_dynamic(name, value.ty(), None, VariableOptions::default())?;
        }
    }
    let tree = Tree::compile(&trees, &registry(&trees, scripts), &mut board)
        .map_err(|error| super::failure(&error))?;
    super::print_diagnostics(tree.warnings());
    // No variable of a file is larger than a `vec4`.
    let bytes_each = tree.bytes_per_agent() + board.variables().len() * size_of::<[f32; 4]>();
    check_memory(format_args!("{} agents", args.agents), args.agents as u64 * bytes_each as u64)?;
    let mut agents = Agents::new(tree, board)?;
    let spawned: Vec<_> = (0..args.agents).map(|_| agents.spawn()).collect();
    let (watched, board) = (spawned[args.watch], agents.blackboard_mut());
    for (name, value) in &settings {
        let variable = board.find(name)?;
        spawned.iter().try_for_each(|&agent| board.set_value(variable, agent, value.clone()))?;
    }

    let mut ticks = Vec::new();
    for _ in 0..args.ticks {
        agents.tick(Duration::from_millis(args.dt), (), &args.watch, &context.executor)?;
        let events =
            agents.events().iter().filter(|event| event.agent == watched).map(|event| match &event
                .kind
            {
                EventKind::Emit { event, value: None, .. } => event.to_string(),
                EventKind::Emit { event, value: Some(value), .. } => format!("{event}:{value}"),
                _ => agents.tree().explain(event),
            });
        let status = agents.status(watched)?.map_or('?', letter);
        ticks.push(Tick {
            status,
            events: events.collect(),
            blackboard: root_values(agents.blackboard(), watched),
        });
    }
    output::print(&Trace { ticks }, context)
}

fn parse_scripts(json: &str) -> Result<BTreeMap<String, Vec<Status>>, Failure> {
    let scripts: BTreeMap<String, String> =
        serde_json::from_str(json).map_err(|error| Failure::usage(format!("--leaves: {error}")))?;
    let parse = |(id, letters): (String, String)| {
        let status = |letter: char| {
            Some(LETTERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&letter))?.1)
        };
        match letters.chars().map(status).collect::<Option<Vec<_>>>() {
            Some(script) if !script.is_empty() => Ok((id, script)),
            _ => Err(Failure::usage(format!(
                "--leaves: `{id}` needs one or more of the letters S, F, R and K, not `{letters}`"
            ))),
        }
    };
    scripts.into_iter().map(parse).collect()
}

/// Stands in for every node that the file uses and phalanx does not have.
fn registry(trees: &TreeSet, mut scripts: BTreeMap<String, Vec<Status>>) -> Registry<Scripted> {
    let hosts = trees.host_nodes();
    let mut registry = Registry::new();
    for model in &hosts {
        let (id, script) =
            (model.id.clone(), scripts.remove(&model.id).unwrap_or(vec![Status::Success]));
        let build = move |ports: &mut Ports| {
            ports.node().attributes().for_each(|(port, _)| _ = ports.text(port));
            Scripted { id: id.clone(), script: script.clone(), ticks: ports.state(0) }
        };
        match model.kind {
            NodeKind::Condition => registry.condition(&model.id, build),
            NodeKind::Action => registry.action(&model.id, build),
            _ => registry.composite(&model.id, build),
        };
    }
    for id in scripts.keys().filter(|id| trees.models().iter().all(|model| model.id != **id)) {
        let nearest = Suggestion::among(id, hosts.iter().map(|model| model.id.as_str()));
        output::message(format_args!("warning: --leaves: the file has no leaf `{id}`{nearest}"));
    }
    registry
}

fn root_values(board: &Blackboard, agent: Handle) -> BTreeMap<String, serde_json::Value> {
    let of_root = board.variables().filter(|&variable| !board.name(variable).contains('/'));
    let json = |value| match value {
        Value::Integer(integer) => integer.into(),
        number @ (Value::Bool(_) | Value::Real(_)) => number.as_real().into(),
        other => other.to_string().into(),
    };
    of_root
        .filter_map(|variable| {
            Some((board.name(variable).to_owned(), json(board.value(variable, agent).ok()?)))
        })
        .collect()
}

impl Report for Trace {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{} ticks", self.ticks.len())?;
        let mut table = Table::new([">tick", "root", "events", "changed variables"]);
        let mut before = &BTreeMap::<String, serde_json::Value>::new();
        for (number, tick) in self.ticks.iter().enumerate() {
            let changed =
                tick.blackboard.iter().filter(|(name, value)| before.get(*name) != Some(value));
            let changed: Vec<_> = changed.map(|(name, value)| format!("{name}={value}")).collect();
            let events: Vec<_> =
                tick.events.iter().filter_map(|event| event.lines().next()).collect();
            table.row([&(number + 1), &tick.status, &events.join("  "), &changed.join("  ")]);
            before = &tick.blackboard;
        }
        table.write(out)
    }
}
