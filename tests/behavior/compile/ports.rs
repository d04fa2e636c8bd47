//! The user's nodes: their names, ports and ids.

use phalanx::behavior::{Node, NodeId};

use super::*;

fn ticks_until_success(root: &str, board: Blackboard) -> usize {
    let mut nodes = Registry::new();
    nodes.constant("FEW", 4).action("Work", |ports| Work {
        tag: String::new(),
        ticks: ports.input("ticks", 2),
        done: ports.state(0),
    });
    let mut run = Run::with(&file(root, ""), &nodes, board);
    let succeeds = |_: &usize| {
        run.tick();
        run.agents.status(run.agent) == Ok(Some(Status::Success))
    };
    (1..20).find(succeeds).unwrap()
}

fn board_with<T: phalanx::blackboard::Data>(name: &str, value: T) -> Blackboard {
    let mut board = Blackboard::new();
    board.add(name, value).unwrap();
    board
}

#[test]
fn an_input_is_its_attribute_or_the_variable_of_its_name_or_its_default() {
    for (root, board, ticks) in [
        ("<Work/>", Blackboard::new(), 2),
        ("<Work/>", board_with("ticks", 5u32), 5),
        ("<Work ticks=''/>", board_with("ticks", 5u32), 5),
        ("<Work/>", board_with("ticks", text("no number")), 2),
        ("<Work ticks='3'/>", board_with("ticks", 5u32), 3),
        ("<Work ticks='FEW'/>", Blackboard::new(), 4),
        ("<Work ticks='{FEW}'/>", Blackboard::new(), 4),
        ("<Work ticks='{n}'/>", board_with("n", 6.0f32), 6),
        ("<Work ticks='{n}'/>", board_with("n", 6.5f32), 2),
        ("<Work ticks='{unset}'/>", Blackboard::new(), 2),
    ] {
        assert_eq!(ticks_until_success(root, board), ticks, "{root}");
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Cell {
    x: i32,
    y: i32,
}

/// Writes the cell to the right of its input.
struct Step {
    from: Input<Cell>,
    to: Output<Cell>,
}

impl UserNode for Step {
    fn tick(&self, block: &mut Block, (): &mut ()) -> Outcome {
        block.each(|block, agent| {
            let from = block.try_get(&self.from, agent);
            from.map(|from| block.set(&self.to, agent, Cell { x: from.x + 1, ..from })).is_some()
        })
    }
}

fn steps() -> Registry<Step> {
    let mut nodes = Registry::new();
    nodes.action("Step", |ports| Step { from: ports.required("from"), to: ports.output("to") });
    nodes.parser(|text| {
        let (x, y) = text.split_once(';')?;
        Some(Cell { x: x.parse().ok()?, y: y.parse().ok()? })
    });
    nodes
}

#[test]
fn a_type_of_the_users_is_read_from_text_copied_and_remapped() {
    let rest = subtree("Go", "<Step from='{start}' to='{end}'/>");
    for nodes in [
        "<Step from='1;7' to='{result}'/>",
        "<SubTree ID='Go' start='1;7' end='{result}'/>",
        "<SetBlackboard output_key='a' value='1;7'/><SubTree ID='Go' start='{a}' end='{result}'/>",
        "<Step from='1;7'/><SetBlackboard output_key='b' value='{to}'/><SetBlackboard output_key='result' value='{b}'/>",
        "<ForceSuccess><SetBlackboard output_key='result' value='{to}'/></ForceSuccess><Step from='1;7'/>",
    ] {
        let set = file(&format!("<Sequence>{nodes}</Sequence>"), &rest);
        let mut run = Run::with(&set, &steps(), Blackboard::new());
        run.tick();
        assert_eq!(run.tick(), [""; 0]);
        let board = run.agents.blackboard();
        assert_eq!(
            board.get(board.key("result").unwrap(), run.agent),
            Ok(&Cell { x: 2, y: 7 }),
            "{nodes}"
        );
    }
}

#[test]
fn copying_to_a_shared_variable_waits_and_copying_an_unset_one_fails() {
    use phalanx::blackboard::{Scope, VariableOptions};
    let (mut board, options) = (Blackboard::new(), VariableOptions::default());
    let own = board.add_with("own", Cell::default(), options.unset()).unwrap();
    let all = board.add_with("all", Cell::default(), options.with_scope(Scope::Global)).unwrap();
    let mut run =
        Run::with(&file("<SetBlackboard output_key='all' value='{own}'/>", ""), &steps(), board);
    let other = run.agents.spawn();
    run.agents.blackboard_mut().set(own, other, Cell { x: 3, y: 4 }).unwrap();
    assert_eq!(run.tick().len(), 1);
    assert_eq!(run.agents.status(run.agent), Ok(Some(Status::Failure)));
    assert_eq!(run.agents.blackboard().column(all), [Cell { x: 3, y: 4 }]);
}

#[test]
fn wrong_ports_are_errors() {
    let error = |root, nodes: &Registry<Step>| {
        Tree::compile(&file(root, ""), nodes, &mut board_with("n", 1)).err().unwrap().to_string()
    };
    assert_has(&error("<Step/>", &steps()), "port `from` is missing");
    assert_has(&error("<Step from='1'/>", &steps()), "which `1` is not");
    assert_has(&error("<Step from='{n}'/>", &steps()), "`n` is of type i32");
    assert_has(&error("<Step from='1;1' _post='n = to'/>", &steps()), "scripts cannot use");
    let mut bare = Registry::new();
    bare.action("Step", |ports| {
        ports.refuse("not today");
        Step { from: ports.required("from"), to: ports.output("to") }
    });
    assert_has(&error("<Step from='1;1'/>", &bare), "Registry::parser");
    assert_has(&error("<Step from='1;1'/>", &bare), "not today");
}

fn named(id: &str, tag: &'static str) -> Registry<Work> {
    let mut nodes = Registry::new();
    nodes.action(id, move |ports| Work {
        tag: tag.into(),
        ticks: ports.input("ticks", 1),
        done: ports.state(0),
    });
    nodes
}

#[test]
fn a_registered_or_declared_node_replaces_a_game_node_but_no_other() {
    let wait = file("<Wait wait_duration='5'/>", "");
    assert_eq!(Run::with(&wait, &named("Wait", "own"), Blackboard::new()).tick(), ["own 1"]);
    assert_eq!(wait.host_nodes()[0].id, "Wait");
    assert_eq!(file("<Wait seconds='5' colour='red'/>", "").host_nodes(), []);

    let model = "<TreeNodesModel><Action ID='Wait'/></TreeNodesModel>";
    assert_has(&errors(&file("<Wait seconds='1'/>", model)), "or registered");
    let sleep =
        Tree::compile(&file("<Sleep msec='1'/>", ""), &named("Sleep", ""), &mut Blackboard::new());
    assert_has(&sleep.err().unwrap().to_string(), "cannot be replaced");
}

#[test]
fn joined_registries_have_the_names_of_both_and_the_first_wins() {
    let (mut first, mut second) = (named("Work", "first"), named("Work", "second").join(steps()));
    first.constant("N", 1);
    second.constant("N", 2).constant("M", 30);
    let root = "<Sequence><Step from='1;2'/><Work/><Emit event='sum' value='N + M'/></Sequence>";
    let mut run = Run::with(&file(root, ""), &first.join(second), Blackboard::new());
    assert_eq!(run.tick(), ["first 1", "sum 31"]);
}

#[test]
fn ids_are_distinct_and_outlast_edits_of_other_nodes() {
    let ids = |root: Node| -> (Vec<NodeId>, NodeId) {
        let tree = Tree::compile(&root.into(), &registry(), &mut Blackboard::new()).unwrap();
        (tree.nodes().iter().map(|node| node.id).collect(), tree.find("dig").unwrap())
    };
    let (work, dig) = (Node::new("Work"), Node::new("Work").with("name", "dig"));
    let (mut all, before) = ids(Node::sequence([work.clone(), work.clone(), dig.clone()]));
    let (_, after) = ids(Node::selector([Node::inverter(dig.with("ticks", 3)), work]));
    assert_eq!(before, after);
    all.sort();
    all.dedup();
    assert_eq!(all.len(), 4);
}

#[test]
fn a_port_with_no_attribute_is_bound_only_to_what_is_declared() {
    let root = "<Sequence><Script code='ticks := 1'/><Work/><Emit event='done'/></Sequence>";
    let mut run = Run::new(root, "");
    assert_eq!(run.tick(), ["work 1"]);
    assert_has(&run.agents.tree().warnings()[0].to_string(), "write ticks=\"{ticks}\"");
    // What the old tree made is no more declared in a reload.
    run.reload(&root.replace("done", "over"), "").unwrap();
    assert_eq!(run.tick(), ["work 2"]);
    assert_eq!(Run::new(root, &declared("name='ticks' type='u32'")).tick(), ["work 1", "done"]);
}

fn greeting(ty: &str, value: &str) -> TreeSet {
    let model = format!("<SubTree ID='Greet'><input_port name='loud' type='{ty}'/></SubTree>");
    let greet = subtree("Greet", "<Emit event='heard' value='loud'/>");
    let call = format!("<SubTree ID='Greet' loud='{value}'/>");
    file(&call, &format!("{greet}<TreeNodesModel>{model}</TreeNodesModel>"))
}

#[test]
fn a_subtrees_port_has_its_declared_type_also_in_a_snapshot_from_before_it_had() {
    use phalanx::snapshot::{Persist, Snapshot};
    for (ty, value, want) in [
        ("bool", "true", "bool"),
        ("double", "3", "f64"),
        ("uint8_t", "3", "u8"),
        ("std::string", "3", "string"),
    ] {
        let mut run = Run::with(&greeting(ty, value), &registry(), Blackboard::new());
        let board = run.agents.blackboard();
        assert_eq!(board.ty(board.find("Greet/loud").unwrap()).name(), want);
        let mut bytes = Vec::new();
        let guessed = Run::with(&greeting("", value), &registry(), Blackboard::new());
        Snapshot::write(&mut bytes, |out| guessed.agents.save(out));
        let first = run.tick();
        if want != "string" {
            run.agents.restore(Snapshot::open(&bytes).unwrap().root()).unwrap();
        }
        assert_eq!(run.tick(), first);
    }
    assert_has(&errors(&greeting("int", "0.5")), "takes i32");
}

#[test]
fn a_key_in_braces_is_refused_in_version_4() {
    for node in ["<SetBlackboard output_key='{k}' value='1'/>", "<UnsetBlackboard key='{k}'/>"] {
        assert_has(&errors(&file(node, &declared("name='k' type='string'"))), "key=\"k\"");
    }
}

#[test]
fn text_that_spells_a_constant_equals_it() {
    let mut nodes = registry();
    nodes.constant("Chase", 1).constant("Rest", 2);
    let root = "<Sequence><SetBlackboard output_key='mode' value='Rest'/>
        <Switch2 variable='{mode}' case_1='Chase' case_2='Rest'><Work tag='a'/><Work ticks='1'/><Work/></Switch2>
        <ScriptCondition code=\"mode == Rest &amp;&amp; Chase != mode &amp;&amp; 'Chase' == Chase\"/>
        <Emit event='equal'/></Sequence>";
    assert_eq!(Run::with(&file(root, ""), &nodes, Blackboard::new()).tick(), ["work 1", "equal"]);
}

#[test]
fn a_tag_alone_makes_a_condition() {
    let set = file("<Sequence _abort='lower'><Condition ID='See'/><See/></Sequence>", "");
    assert_eq!(set.host_nodes()[0].kind, phalanx::behavior::NodeKind::Condition);
    assert!(set.check().iter().all(|found| !found.message().contains("abort")));
}
