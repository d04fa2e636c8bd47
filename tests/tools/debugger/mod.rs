//! The debugger, through HTTP as its page uses it.

mod cli;
mod client;
mod control;
mod editing;
mod watching;

use phalanx::demo::{Humanoid, Skirmish, SkirmishNode, Soldier};
use phalanx::inspector::{Inspector, InspectorOptions, TreeSource};
use phalanx::world::WorldOptions;
use phalanx::{Executor, Handle};
use serde_json::{Value, json};

/// Its nodes are: 0 the root, 1 to 3 fleeing, and 4 `Patrol`.
const COWARD: &str = r#"<ReactiveFallback>
    <ReactiveSequence><ScriptCondition code="hp &lt;= 30"/><Flee/></ReactiveSequence>
    <Patrol/>
</ReactiveFallback>"#;

fn file_of(nodes: &str) -> String {
    format!(r#"<root BTCPP_format="4"><BehaviorTree ID="Main">{nodes}</BehaviorTree></root>"#)
}

fn quiet() -> InspectorOptions {
    InspectorOptions::default().with_browser(false).with_printed_url(false)
}

fn skirmish(xml: &str, soldiers: usize) -> Skirmish {
    static SOLDIER: std::sync::LazyLock<Soldier> =
        std::sync::LazyLock::new(|| (&Humanoid::new()).into());
    let mut skirmish =
        Skirmish::with_tree(&SOLDIER, WorldOptions::default(), &xml.parse().unwrap()).unwrap();
    skirmish.muster(soldiers, 1).unwrap();
    skirmish
}

fn id(agent: Handle) -> String {
    agent.to_bits().to_string()
}

/// A host that steps only when it is told to.
struct Host {
    skirmish: Skirmish,
    inspector: Inspector<SkirmishNode>,
    executor: Executor,
}

impl Host {
    fn new(xml: &str, soldiers: usize) -> Self {
        Self::with(skirmish(xml, soldiers), TreeSource::Text(xml.to_owned()))
    }

    fn with(skirmish: Skirmish, source: TreeSource) -> Self {
        let soldiers = (skirmish.kind(), source, skirmish.registry());
        let inspector = Inspector::open(skirmish.world(), [soldiers], &quiet()).unwrap();
        Self { skirmish, inspector, executor: Executor::serial() }
    }

    fn soldier(&self, row: usize) -> Handle {
        self.skirmish.soldiers().rows().handle(row).unwrap()
    }

    /// Returns how many of the frames had a step.
    fn frames(&mut self, frames: usize) -> usize {
        let frame = |_: &usize| {
            let is_due = self.inspector.sync(self.skirmish.world_mut());
            is_due && self.skirmish.simulate(&self.executor).is_ok()
        };
        (0..frames).filter(frame).count()
    }

    fn try_call(&mut self, name: &str, mut body: Value) -> (u16, Value) {
        body.as_object_mut().unwrap().entry("kind").or_insert(json!(0));
        let url = self.inspector.url().to_owned();
        let mut sync = || _ = self.inspector.sync(self.skirmish.world_mut());
        let answer = client::call(&url, name, &body, &mut sync);
        sync();
        answer
    }

    fn call(&mut self, name: &str, body: Value) -> Value {
        let (status, answer) = self.try_call(name, body);
        assert_eq!(status, 200, "{answer}");
        answer
    }

    fn command(&mut self, name: &str, agent: impl Into<Option<Handle>>) {
        self.call("command", json!({"name": name, "agent": agent.into().map(id)}));
    }

    fn set(&mut self, agent: Handle, variable: &str, value: &str) {
        let body = json!({"name": "set", "agent": id(agent), "variable": variable, "value": value});
        self.call("command", body);
    }

    fn break_at(&mut self, node: usize, agent: Option<Handle>, on: bool) {
        let revision = self.look(None)["revision"].clone();
        let agent = agent.map(id);
        let body =
            json!({"name": "break", "node": node, "revision": revision, "agent": agent, "on": on});
        self.call("command", body);
    }

    fn look(&mut self, agent: impl Into<Option<Handle>>) -> Value {
        let agent = agent.into().map(id);
        self.call("live", json!({"agent": agent, "listed": null, "map": false, "since": 0}))
    }

    fn present(&mut self, agent: Handle) -> Value {
        self.look(agent)["watched"]["ticks"].as_array().unwrap().last().unwrap().clone()
    }

    fn value(&mut self, agent: Handle, name: &str) -> Value {
        let watched = &self.look(agent)["watched"];
        let at = watched["variables"].as_array().unwrap().iter().position(|it| it["name"] == name);
        self.present(agent)["values"][at.unwrap()].clone()
    }
}
