//! From files to trees, and back.

use phalanx::behavior::*;
use phalanx::blackboard::{Scope, Type};
use phalanx::formats::Document;

use crate::xml::{SENTRY, load, sketches};

#[track_caller]
fn assert_is_sentry(set: &TreeSet) {
    let sentry = "Sentry: Fallback[name=Wächter](Sequence[_abort=both](\
        ScriptCondition[code=alarm && hp > 30], Shout[words=\"Halt!\"]), \
        SubTree[ID=Round, goal={post}, laps=2])";
    assert_eq!(sketches(set), [sentry, "Round: Repeat[num_cycles={laps}](WalkTo[goal={goal}])"]);
    assert_eq!(set.main(), Some("Sentry"));
    let variables = set.variables().iter().map(|v| (&*v.name, v.ty, v.scope, v.default.as_deref()));
    let expected = [
        ("hp", Type::F32, Scope::Agent, Some("100")),
        ("alarm", Type::Bool, Scope::Team, Some("false")),
        ("post", Type::Vec3, Scope::Global, None),
    ];
    assert_eq!(variables.collect::<Vec<_>>(), expected);
    let ports = set.models().iter().flat_map(|model| {
        model
            .ports
            .iter()
            .map(|p| (&*model.id, &*p.name, p.direction, &*p.ty, p.default.as_deref()))
    });
    let expected = [
        ("Shout", "words", Direction::Input, "std::string", Some("Hey")),
        ("WalkTo", "goal", Direction::Input, "", None),
        ("WalkTo", "steps", Direction::Output, "int", None),
    ];
    assert_eq!(ports.collect::<Vec<_>>(), expected);
}

#[test]
fn the_fixture_gives_its_trees_variables_models_and_lines() {
    let files = load(&[("sentry.xml", SENTRY)]).unwrap();
    assert_is_sentry(files.trees());
    assert_eq!(files.warnings(), []);
    let nodes = files.trees().trees().next().unwrap().1.as_ref().descendants();
    let lines: Vec<_> = nodes.map(|node| node.location().unwrap().line()).collect();
    assert_eq!(lines, [11, 12, 13, 14, 17]);
}

#[test]
fn written_trees_read_the_same() {
    let document = Document::from_trees(&SENTRY.parse().unwrap()).unwrap();
    assert_is_sentry(&document.to_string().parse().unwrap());
}

#[test]
fn a_tree_built_in_code_is_written_with_any_names_and_values() {
    let odd = ["two words", "ns::Node", "Action", "Other"].map(Node::new);
    let mut set = TreeSet::from(Node::sequence(odd).with("name", "<\"&'\t\r\n>"));
    set.add_tree("Other", Node::wait(1.5));
    let xml = Document::from_trees(&set).unwrap().to_string();
    assert!(
        xml.contains("\n  <BehaviorTree ID=\"Other\">\n    <Wait seconds=\"1.5\"/>\n"),
        "{xml}"
    );
    assert_eq!(sketches(&xml.parse().unwrap()), sketches(&set));
}

#[test]
fn what_no_file_can_hold_is_not_written() {
    let error = |node: Node| Document::from_trees(&node.into()).unwrap_err().to_string();
    assert_eq!(
        error(Node::new("A").with("a b", 1).with("c", '\0')),
        "error: `a b` cannot be an attribute's name in XML\n\
         error: `c` has the character U+0000, which XML cannot hold"
    );
    let deep = (0..MAX_DEPTH).fold(Node::new("A"), |node, _| Node::inverter(node));
    assert!(error(deep).contains("deeper than the limit of 128"));
    assert!(error(Node::new("SubTree")).contains("`SubTree` needs the attribute `ID`"));
}

#[test]
fn an_element_named_after_a_tree_calls_it_unless_it_is_a_node() {
    let set: TreeSet = "<root BTCPP_format='4'>
        <BehaviorTree><Sequence><Walk to='x'/><Run/><Action ID='Walk'/></Sequence></BehaviorTree>
        <BehaviorTree ID='Walk'><Walk/></BehaviorTree>
        <BehaviorTree ID='Run'><Sleep/></BehaviorTree>
        <TreeNodesModel><Action ID='Run'/></TreeNodesModel></root>"
        .parse()
        .unwrap();
    let first = "BehaviorTree_0: Sequence(SubTree[ID=Walk, to=x], Run, Walk)";
    assert_eq!(sketches(&set), [first, "Walk: Walk", "Run: Sleep"]);
}

#[test]
fn all_errors_and_warnings_come_at_once() {
    let xml = "<root BTCPP_format='4'>
        <BehaviorTree ID='Empty'/>
        <BehaviorTree ID='Two'><Action/><AlwaysSuccess/></BehaviorTree>
        <BehaviourTree/>
        <Blackboard><Variable name='a' type='f32' scope='world' defualt='1'/>
        <Variable type='F32'/></Blackboard>
        <include path='lost.xml'/></root>";
    let error = load(&[("a.xml", xml)]).unwrap_err();
    let expected = [
        "a.xml:2: error: the tree `Empty` needs exactly 1 child, and has 0",
        "a.xml:3: error: `Action` needs the attribute `ID`",
        "a.xml:3: error: the tree `Two` needs exactly 1 child, and has 2",
        "a.xml:4: warning: the element `BehaviourTree` is unknown here, and ignored; did you mean `BehaviorTree`?",
        "a.xml:5: error: `world` is not a scope; there are agent, team, global",
        "a.xml:5: warning: `Variable` has no attribute `defualt`; did you mean `default`?",
        "a.xml:6: error: `Variable` needs the attribute `name`",
        "a.xml:7: error: cannot include lost.xml: no such file",
    ];
    assert_eq!(error.diagnostics().iter().map(Diagnostic::to_string).collect::<Vec<_>>(), expected);
    let other = load(&[("a.xml", "<package/>")]).unwrap_err().to_string();
    assert_eq!(other, "a.xml:1: error: a file of trees starts with `root`, not `package`");
}
