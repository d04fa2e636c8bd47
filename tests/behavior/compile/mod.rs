//! Compiling trees, and swapping them under living agents.

mod edits;
mod errors;
mod limits;
mod ports;
mod reload;
mod variables;

use std::time::Duration;

use phalanx::behavior::{
    Agents, AgentsError, Block, EventKind, Hook, Input, Outcome, Output, Registry, Status, Tree,
    TreeSet, UserNode,
};
use phalanx::blackboard::{Blackboard, Text, Value};
use phalanx::{Executor, Handle};

/// `<Work tag="a" ticks="3"/>` succeeds on its third tick, and with no `ticks` never. It emits
/// `a 1`, `a 2` and so on, and its hooks as `a Halt`.
#[derive(Clone)]
struct Work {
    tag: String,
    ticks: Input<u32>,
    done: Output<u32>,
}

impl Work {
    fn say(&self, block: &mut Block, agent: usize, what: impl std::fmt::Debug) {
        block.emit(agent, &text(&format!("{} {what:?}", self.tag)), None);
    }
}

impl UserNode for Work {
    fn tick(&self, block: &mut Block, (): &mut ()) -> Outcome {
        block.each(|block, agent| {
            let done = block.get(&self.done, agent) + 1;
            block.set(&self.done, agent, done);
            self.say(block, agent, done);
            if done < block.get(&self.ticks, agent) { Status::Running } else { Status::Success }
        })
    }

    fn on(&self, hook: Hook, block: &mut Block, (): &mut ()) {
        match hook {
            Hook::End(_) => block.set_all(&self.done, 0),
            Hook::Start => {}
            _ => block.agents().for_each(|agent| self.say(block, agent, hook)),
        }
    }
}

fn registry() -> Registry<Work> {
    let mut nodes = Registry::new();
    nodes.action("Work", |ports| Work {
        tag: ports.text("tag").unwrap_or("work").to_owned(),
        ticks: ports.input("ticks", u32::MAX),
        done: ports.state(0),
    });
    nodes
}

fn text(text: &str) -> Text {
    Text::new(text).unwrap()
}

/// A file whose main tree is `root`, which starts on line 1.
fn file(root: &str, rest: &str) -> TreeSet {
    let main = format!("<BehaviorTree ID='Main'>{root}</BehaviorTree>");
    format!("<root BTCPP_format='4' main_tree_to_execute='Main'>{main}{rest}</root>")
        .parse()
        .unwrap()
}

fn subtree(id: &str, root: &str) -> String {
    format!("<BehaviorTree ID='{id}'>{root}</BehaviorTree>")
}

fn declared(attributes: &str) -> String {
    format!("<Blackboard><Variable {attributes}/></Blackboard>")
}

#[track_caller]
fn errors(set: &TreeSet) -> String {
    Tree::compile(set, &registry(), &mut Blackboard::new()).err().expect("it compiles").to_string()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// A population, and its first agent.
struct Run<N = Work> {
    agents: Agents<N>,
    agent: Handle,
}

impl Run {
    fn new(root: &str, rest: &str) -> Self {
        Self::with(&file(root, rest), &registry(), Blackboard::new())
    }

    /// Returns the agent's events of the reload.
    fn reload(&mut self, root: &str, rest: &str) -> Result<Vec<String>, AgentsError> {
        let before = self.said().len();
        self.agents.reload(&file(root, rest), &registry(), (), &())?;
        Ok(self.said().split_off(before))
    }
}

impl<N: UserNode> Run<N> {
    fn with(set: &TreeSet, nodes: &Registry<N>, board: Blackboard) -> Self {
        let mut agents = Agents::compile(set, nodes, board).unwrap();
        let agent = agents.spawn();
        Self { agents, agent }
    }

    /// Returns the agent's events of the tick itself.
    fn tick(&mut self) -> Vec<String> {
        self.agents.tick(Duration::from_millis(100), (), &(), &Executor::serial()).unwrap();
        let of_calls =
            |said: &String| ["Spawn", "Despawn", "Halt"].iter().any(|hook| said.ends_with(hook));
        self.said().into_iter().skip_while(of_calls).collect()
    }

    fn said(&self) -> Vec<String> {
        let own = self.agents.events().iter().filter(|event| event.agent == self.agent);
        own.map(|event| match &event.kind {
            EventKind::Emit { event, value: None, .. } => event.to_string(),
            EventKind::Emit { event, value: Some(value), .. } => format!("{event} {value}"),
            _ => self.agents.tree().explain(event),
        })
        .collect()
    }

    fn value(&self, name: &str) -> Option<Value> {
        let board = self.agents.blackboard();
        board.value(board.find(name).unwrap(), self.agent).ok()
    }

    fn ty(&self, name: &str) -> &'static str {
        let board = self.agents.blackboard();
        board.ty(board.find(name).unwrap()).name()
    }
}
