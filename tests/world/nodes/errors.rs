//! Trees that are refused, and agents that fault.

use phalanx::behavior::{Node, Tree};
use phalanx::controller::{ControllerDef, MachineDef, StateDef};

use super::*;

fn compile(trees: &TreeSet) -> Result<Tree<AnimationNode>, String> {
    let machines =
        ControllerDef::default().with_machine(MachineDef::new("base", [StateDef::empty("calm")]));
    let registry = AnimationNode::registry_with(&crowd(), &machines);
    Tree::compile(trees, &registry, &mut board()).map_err(|error| error.to_string())
}

#[test]
fn what_is_wrong_is_named_with_its_line() {
    let cases: [(&str, &[&str]); 16] = [
        ("<WaitForState state='clam'/>", &["no state `clam`", "`calm`"]),
        ("<IsInState layer='upper' state='calm'/>", &["has no state machine"]),
        ("<SetOn variable='speed'/>", &["give one of"]),
        ("<PlayClip clip='wakl'/>", &["no clip named `wakl`", "`walk`"]),
        ("<PlayClip/>", &["`clip` is missing"]),
        ("<PlayClip clip='walk' wrap='clmap'/>", &["`wrap` takes", "`clamp`"]),
        ("<PlayClip clip='walk' wait='maybe'/>", &["true or false"]),
        ("<FadeOut layer='uper'/>", &["no layer named `uper`", "`upper`"]),
        ("<SetBlendParameter parameter='pase' value='1'/>", &["`pace`"]),
        ("<SetBlendParameter parameter='pace'/>", &["`value` is missing"]),
        ("<SetBlendParameter parameter='pace' value='sped * 2'/>", &["in `value`", "`speed`"]),
        ("<SetBlendParameter parameter='pace' value='speed *'/>", &["in `value`"]),
        ("<SetLayerWeight layer='base' value='1'/>", &["base layer has no weight"]),
        ("<WaitForAnimationEvent event='stpe'/>", &["`step`"]),
        ("<LookAtTarget chain='gase' target='{enemy}'/>", &["`gaze`"]),
        ("<LookAtTarget chain='gaze' target='speed'/>", &["in `target`", "vec3"]),
    ];
    for (node, parts) in cases {
        let error = compile(&trees(node)).err().unwrap_or_else(|| panic!("{node} compiled"));
        for part in parts.iter().chain(&["test.xml:2"]) {
            assert!(error.contains(part), "{node}: {error}");
        }
    }
}

#[test]
fn the_models_have_the_ports_that_the_nodes_read() {
    for model in AnimationNode::models() {
        let value = |port: &str| match port {
            "clip" => "walk",
            "layer" => "upper",
            "parameter" => "pace",
            "event" => "step",
            "chain" => "gaze",
            "part" => "hat",
            "state" => "calm",
            "variable" => "speed",
            "target" | "offset" => "{enemy}",
            "leader" => "{leader}",
            _ => "1",
        };
        let node = |with_defaults: bool| {
            model.ports.iter().fold(Node::new(&model.id), |node, port| match &port.default {
                None => node.with(&port.name, value(&port.name)),
                Some(_)
                    if port.name == "target" || (model.id == "SetOn" && port.name == "value") =>
                {
                    node.with(&port.name, value(&port.name))
                }
                Some(default) if with_defaults => node.with(&port.name, default),
                Some(_) => node,
            })
        };
        for with_defaults in [false, true] {
            assert_eq!(compile(&node(with_defaults).into()).unwrap().warnings(), []);
        }
    }
}

#[test]
fn a_fault_fails_the_node_and_fades_out_its_clip() {
    let mut actor =
        Actor::new("<PlayClip clip='punch' wait='true' speed='3 / speed' fade_out='0'/>");
    assert_eq!(actor.frames(1), "R");
    actor.set("speed", 0.0f32);
    assert_eq!(actor.frames(1), "F");
    assert_eq!(actor.base(), "idle@0.25*1");
    let [fault] = &actor.events()[..] else { panic!("{:?}", actor.events()) };
    assert!(
        ["test.xml:2", "division by zero", "3 / speed"].iter().all(|part| fault.contains(part))
    );
}

#[test]
fn a_value_that_is_not_finite_is_a_fault() {
    let nodes = [
        "<SetBlendParameter parameter='pace' value='{speed}'/>",
        "<SetLayerWeight layer='upper' value='{speed}'/>",
        "<PlayClip clip='walk' speed='{speed}'/>",
        "<LookAtTarget chain='gaze' target='enemy * speed'/>",
    ];
    for node in nodes {
        for speed in [f32::NAN, f32::INFINITY] {
            let mut actor = Actor::new(node);
            actor.set("speed", speed);
            assert_eq!((actor.frames(1).as_str(), actor.events().len()), ("F", 1), "{node}");
        }
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_command_line_checks_the_nodes_without_a_crowd() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("animation_nodes.xml");
    let xml = "<root BTCPP_format='4'><BehaviorTree ID='Main'><Sequence>
        <PlayClip clip='any' wait='true'/><CrossFade clip='any' faed='1'/><PlayClpi/>
        <FadeOut><AlwaysSuccess/></FadeOut>
      </Sequence></BehaviorTree></root>";
    std::fs::write(&path, xml).unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_phalanx"));
    let output = command.args(["tree", "check"]).arg(&path).output().unwrap();
    let [out, messages] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(out.contains("no errors, 3 warnings"), "{out}{messages}");
    assert!(messages.contains("`fade`") && messages.contains("`PlayClip`"), "{messages}");
}
