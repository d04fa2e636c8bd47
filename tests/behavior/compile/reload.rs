//! Swapping a changed tree under living agents.

use super::*;

const A: &str = "<Work tag='a' ticks='1'/>";
const B: &str = "<Work tag='b'/>";
const C: &str = "<Work tag='c' ticks='1'/>";

fn sequence(children: &[&str]) -> String {
    format!("<Sequence>{}</Sequence>", children.concat())
}

#[test]
fn a_running_node_goes_on_when_its_siblings_are_inserted_removed_or_moved() {
    for (children, hooks) in [
        (&[A, B][..], &[][..]),
        (&[C, A, B], &["c Spawn"]),
        (&[B], &["a Despawn"]),
        (&[B, A], &[]),
        (&[C, B, C], &["a Despawn", "c Spawn", "c Spawn"]),
    ] {
        let mut run = Run::new(&sequence(&[A, B]), "");
        assert_eq!(run.tick(), ["a 1", "b 1"]);
        assert_eq!(run.reload(&sequence(children), "").unwrap(), hooks);
        assert_eq!(run.tick(), ["b 2"], "{children:?}");
    }
}

#[test]
fn like_siblings_are_told_apart_by_their_names_and_branches() {
    let (x, y) = ("<Work name='x' ticks='2'/>", "<Work name='y' ticks='2'/>");
    let mut run = Run::new(&sequence(&[x, y]), "");
    run.tick();
    run.tick();
    assert_eq!(run.reload(&sequence(&[y]), "").unwrap(), ["work Despawn"]);
    assert_eq!(run.tick(), ["work 2"]);

    let mut run = Run::new(&sequence(&[&sequence(&[A, B])]), "");
    run.tick();
    run.reload(&sequence(&[&sequence(&[C]), &sequence(&[C, B])]), "").unwrap();
    assert_eq!(run.tick(), ["b 2"]);
}

#[test]
fn only_agents_in_a_changed_node_are_halted_and_they_start_again() {
    let tree = |ticks| {
        format!(
            "<Sequence>{A}<Fallback><Work tag='x' ticks='{ticks}' _failureIf='calm'/>{B}</Fallback></Sequence>"
        )
    };
    let calm = declared("name='calm' type='bool' default='false'");
    let mut run = Run::new(&tree(8), &calm);
    let other = run.agents.spawn();
    let board = run.agents.blackboard_mut();
    board.set(board.key("calm").unwrap(), other, true).unwrap();
    run.tick();
    assert_eq!(run.reload(&tree(9), &calm).unwrap(), ["x Halt", "x Despawn", "x Spawn"]);
    assert_eq!(run.tick(), ["a 1", "x 1"]);
    run.agent = other;
    assert_eq!(run.said(), ["x Despawn", "x Spawn", "b 2"]);
}

#[test]
fn a_wait_keeps_its_deadline() {
    let wait = "<Wait seconds='0.2'/>";
    let mut run = Run::new(&sequence(&[wait, B]), "");
    run.tick();
    run.reload(&sequence(&["<Wait seconds='9'/>", wait, B]), "").unwrap();
    assert_eq!([run.tick(), run.tick()], [vec![], vec!["b 1"]]);
}

#[test]
fn a_subtree_keeps_its_variables_when_a_like_one_is_put_before_it() {
    let count = subtree("Count", "<Work tag='b' ticks='1' _post='n += 1; last := n'/>");
    let (first, second) = ("<SubTree ID='Count' n='100'/>", "<SubTree ID='Count' n='0'/>");
    let mut run = Run::new(&sequence(&[second]), &count);
    run.tick();
    run.reload(&sequence(&[first, second]), &count).unwrap();
    let values = ["Count/n", "Count/last", "Count#2/n", "Count#2/last"].map(|name| run.value(name));
    assert_eq!(values, [Some(100), None, Some(1), Some(1)].map(|value| value.map(Value::from)));
    run.agent = run.agents.spawn();
    assert_eq!([run.value("Count/n"), run.value("Count#2/n")], [Some(100.into()), Some(0.into())]);
}

#[test]
fn errors_leave_the_old_tree_and_its_variables() {
    let mut run = Run::new(&sequence(&["<Script code='x := 1'/>", B]), "");
    run.tick();
    let variables = run.agents.blackboard().variables().len();
    let error =
        run.reload(&sequence(&["<Script code='x := 0.5; y := 1'/><Wrok/>"]), "").unwrap_err();
    assert_has(&error.to_string(), "did you mean `Work`?");
    assert_eq!((run.ty("x"), run.agents.blackboard().variables().len()), ("i64", variables));
    assert_eq!(run.tick(), ["b 2"]);
}

#[test]
fn an_inferred_type_follows_the_new_tree() {
    let script = |code| format!("<Script code=\"{code}\"/>");
    let mut run = Run::new(&script("x := 3"), "");
    run.tick();
    run.reload(&script("x += 0.75"), "").unwrap();
    assert_eq!(run.value("x"), Some(3.0.into()));
    run.tick();
    let key = run.agents.blackboard().key::<f64>("x").unwrap();
    run.reload(&script("y := x; x := 0.5"), "").unwrap();
    assert_eq!(run.agents.blackboard().get(key, run.agent), Ok(&3.75));
    run.reload(&script("y := x; x := 1"), "").unwrap();
    assert_eq!((run.ty("x"), run.value("x")), ("i64", Some(4.into())));
    run.tick();
    run.reload(&script("x := 'far'"), "").unwrap();
    assert_eq!((run.ty("x"), run.value("x"), run.value("y")), ("string", None, None));
}

#[test]
fn a_declaration_may_change() {
    const WRITES: &str = "<Script code='x := 3; y := 1'/>";
    let mut run = Run::new(WRITES, &declared("name='z' type='u8'"));
    run.tick();
    for (attributes, name, value) in [
        ("name='z' type='u8' default='4'", "z", Value::from(4)),
        ("name='z' type='u8' default='5'", "z", 4.into()),
        ("name='x' type='f32' default='9'", "x", 3.0.into()),
        ("name='y' type='i64' default='9' scope='team'", "y", 9.into()),
        ("name='y' type='i64' default='0'", "y", 9.into()),
    ] {
        run.reload(WRITES, &declared(attributes)).unwrap();
        assert_eq!(run.value(name), Some(value), "{attributes}");
    }
}

#[test]
fn the_hosts_variables_keep_their_type() {
    let mut board = Blackboard::new();
    board.add("x", 1).unwrap();
    let mut run = Run::with(&file(B, ""), &registry(), board);
    assert!(run.reload(B, &declared("name='x' type='f32'")).is_err());
}

#[test]
fn unnamed_branches_that_are_edited_and_swapped_keep_their_own_state() {
    let branch = |mode: u8, note: &str| {
        let test = format!("<ScriptCondition code='mode == {mode}'/>");
        sequence(&[&format!("<Script code='note := {note}'/>"), &test, "<Work ticks='9'/>"])
    };
    let mode = declared("name='mode' type='i32' default='1'");
    let mut run =
        Run::new(&format!("<Fallback>{}{}</Fallback>", branch(0, "1"), branch(1, "2")), &mode);
    run.tick();
    run.reload(&format!("<Fallback>{}{}</Fallback>", branch(1, "3"), branch(0, "4")), &mode)
        .unwrap();
    let nodes = Vec::from_iter(run.agents.tree().nodes().iter().map(|node| node.id));
    let statuses = [4, 8].map(|node| run.agents.node_status(run.agent, nodes[node]).unwrap());
    assert_eq!(statuses, [Some(Status::Running), None]);
    assert_eq!(run.tick(), ["work 2"]);
}

#[test]
fn children_that_swap_places_under_a_parallel_do_not_swap_their_state() {
    let (done, going) = (sequence(&[A]), sequence(&[B]));
    let mut run = Run::new(&format!("<Parallel>{done}{going}</Parallel>"), "");
    run.tick();
    run.reload(&format!("<Parallel>{going}{done}</Parallel>"), "").unwrap();
    assert_eq!(run.tick(), ["b 1", "a 1"]);
}
