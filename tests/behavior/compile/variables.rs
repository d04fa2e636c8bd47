//! Declared and inferred variables, and those of subtrees.

use phalanx::blackboard::Scope;

use super::*;

#[test]
fn an_undeclared_variable_starts_unset_with_the_type_of_its_writes_and_ports() {
    for (nodes, ty) in [
        ("<Script code='x := 1'/>", "i64"),
        ("<Script code='x := 1'/><Script code='x := 0.5'/>", "f64"),
        ("<Script code='x := 1 > 2'/>", "bool"),
        ("<Script code='x := y'/><Script code='y := vec3(1, 2, 3)'/>", "vec3"),
        ("<Work ticks='{x}'/>", "u32"),
        ("<SetBlackboard output_key='x' value='2'/>", "string"),
        ("<SetBlackboard output_key='x' value='2'/><Work ticks='{x}'/>", "u32"),
        ("<LoopDouble queue='1;2' value='{x}'><Work/></LoopDouble>", "f64"),
    ] {
        let run = Run::new(&format!("<Sequence>{nodes}</Sequence>"), "");
        assert_eq!((run.ty("x"), run.value("x")), (ty, None), "{nodes}");
    }
}

#[test]
fn the_hosts_type_wins() {
    let mut board = Blackboard::new();
    board.add("x", 0u8).unwrap();
    let mut run = Run::with(&file("<Script code='x := 2.0'/>", ""), &registry(), board);
    run.tick();
    assert_eq!((run.ty("x"), run.value("x")), ("u8", Some(2.into())));
}

#[test]
fn declared_variables_have_their_defaults_and_scopes() {
    for (word, scope, after) in
        [("agent", Scope::Agent, 11), ("team", Scope::Team, 12), ("global", Scope::Global, 13)]
    {
        let variable = declared(&format!("name='n' type='i32' default='10' scope='{word}'"));
        let mut run = Run::new("<Script code='n += 1'/>", &variable);
        let (_, stranger) = (run.agents.spawn(), run.agents.spawn());
        run.agents.blackboard_mut().set_team(stranger, 1).unwrap();
        run.tick();
        let board = run.agents.blackboard();
        assert_eq!(
            (board.scope(board.find("n").unwrap()), run.value("n")),
            (scope, Some(after.into()))
        );
    }
    assert_eq!(Run::new("<Work/>", &declared("name='n' type='f32'")).value("n"), None);
}

#[test]
fn a_declaration_must_agree_with_the_host_and_its_default_must_fit() {
    assert_has(
        &errors(&file("<Work/>", &declared("name='n' type='u8' default='300'"))),
        "`300` is no u8",
    );
    let (set, mut board) = (file("<Work/>", &declared("name='n' type='u8'")), Blackboard::new());
    board.add("n", 0.0f32).unwrap();
    let error = Tree::compile(&set, &registry(), &mut board).err().unwrap();
    assert_has(&error.to_string(), "already a variable of type f32");
}

#[test]
fn a_subtrees_port_is_its_attribute_or_else_its_default() {
    let rest = subtree("Say", "<Emit event='said' value='x'/>")
        + "<TreeNodesModel><SubTree ID='Say'><input_port name='x' default='5'/></SubTree></TreeNodesModel>";
    let root = "<Sequence><Script code='x := 1; y := 2'/><SubTree ID='Say'/><SubTree ID='Say' x='hi'/>
        <SubTree ID='Say' x='{y}'/><SubTree ID='Say' x='{=}'/><SubTree ID='Say' _autoremap='true'/></Sequence>";
    assert_eq!(Run::new(root, &rest).tick(), ["said 5", "said hi", "said 2", "said 1", "said 1"]);
}

#[test]
fn each_place_of_a_subtree_has_its_own_variables() {
    let root = "<Sequence><SubTree ID='Add' n='1'/><SubTree ID='Add' n='10'/></Sequence>";
    let mut run = Run::new(root, &subtree("Add", "<Script code='n += 1; @last := n'/>"));
    run.tick();
    let values = ["Add/n", "Add#2/n", "last"].map(|name| run.value(name).unwrap());
    assert_eq!(values, [2, 11, 11].map(Value::from));
}
