//! What is wrong with a tree is told all at once, with places and nearest names.

use phalanx::behavior::{Node, Severity};

use super::*;

#[test]
fn all_errors_come_at_once_with_their_lines() {
    let root = "<Sequence>
        <Inverter/>
        <Script code='x := (1'/>
        <SubTree ID='Patrl'/>
        <Wrok/>
        <Repeat><Work/></Repeat>
        <Work ticks='many'/>
        <SubTree ID='Patrol'/>
        </Sequence>\n";
    let set = file(root, &subtree("Patrol", "<SubTree ID='Patrol'/>"));
    let error = Tree::compile(&set, &registry(), &mut Blackboard::new()).err().unwrap();
    let wanted = [
        (2, "it takes one child, but has 0"),
        (3, "x := (1"),
        (4, "no tree `Patrl`; did you mean `Patrol`?"),
        (5, "registered; did you mean `Work`?"),
        (6, "`num_cycles` is missing"),
        (7, "takes u32 or a {variable}, which `many` is not"),
        (10, "Patrol -> Patrol"),
    ];
    assert_eq!(error.diagnostics().len(), wanted.len(), "{error}");
    for (found, (line, cause)) in error.diagnostics().iter().zip(wanted) {
        let at = found.location().unwrap();
        assert_eq!(at.line(), line, "{found}");
        assert_has(&found.to_string(), &format!("{}:{line}: error: ", at.file()));
        assert_has(found.message(), cause);
    }
}

#[test]
fn each_mistake_names_its_cause() {
    for (root, cause) in [
        ("<Sequence/>", "one child or more, but has 0"),
        ("<Work><Work/></Work>", "no children, but has 1"),
        ("<IfThenElse><Work/></IfThenElse>", "2 or 3 children, but has 1"),
        ("<Switch2 variable='1' case_1='1' case_2='2'><Work/></Switch2>", "3 children, but has 1"),
        ("<Parallel success_count='2'><Work/></Parallel>", "has only 1"),
        ("<Sequence _abort='upper'><Work/></Sequence>", "self, lower, both or none"),
        ("<RunOnce then_skip='maybe'><Work/></RunOnce>", "true or false, not `maybe`"),
        ("<Work _skipIf='1 +'/>", "in `_skipIf`"),
        ("<Work _post='speed := 1' _while='sped'/>", "did you mean `speed`?"),
        ("<Script code=\"x := 1; x := vec2(1, 2)\"/>", "in `code`"),
        ("<Work ticks='{x}' _post=\"x := 'a'\"/>", "is of type u32, but `x` is of type string"),
    ] {
        assert_has(&errors(&file(root, "")), cause);
    }
}

#[test]
fn every_unknown_variable_of_a_script_is_named_but_not_its_target() {
    let found = errors(&file("<Script code='copy := left ? right : right'/>", ""));
    assert_eq!(found.lines().count(), 2, "{found}");
    assert_has(&found, "`left` is not known");
    assert_has(&found, "`right` is not known");
}

#[test]
fn a_cycle_lists_its_members() {
    let rest = subtree("A", "<SubTree ID='B'/>") + &subtree("B", "<SubTree ID='A'/>");
    assert_has(&errors(&file("<SubTree ID='A'/>", &rest)), "A -> B -> A");
}

#[test]
fn the_main_tree_is_the_named_one_or_the_only_one_that_is_not_called() {
    let mut set = TreeSet::new();
    assert_has(&errors(&set), "there is no tree");
    set.add_tree("Part", Node::new("Work"));
    set.add_tree("Whole", Node::subtree("Part"));
    let tree = Tree::compile(&set, &registry(), &mut Blackboard::new()).unwrap();
    assert_eq!(tree.nodes().len(), 2);
    set.add_tree("Other", Node::new("Work"));
    assert_has(&errors(&set), "several trees");
    set.set_main("Whol");
    assert_has(&errors(&set), "did you mean `Whole`?");
    set.add_tree("Other", Node::new("Work"));
    assert_has(&errors(&set), "already a tree `Other`");
}

#[test]
fn a_failure_adds_nothing_to_the_blackboard() {
    let mut board = Blackboard::new();
    let (hp, agent) = (board.add("hp", 7u8).unwrap(), board.spawn());
    let root = "<Sequence><Script code='x := hp'/><Work/><Missing/></Sequence>";
    let set = file(root, &declared("name='y' type='f32' default='1'"));
    assert!(Tree::compile(&set, &registry(), &mut board).is_err());
    assert_eq!((board.variables().len(), board.get(hp, agent)), (1, Ok(&7)));
    board.add("x", text("free")).unwrap();
}

#[test]
fn checking_only_warns_of_what_a_host_may_supply() {
    let set = file("<Sequence><Fly/><ScriptCondition code='hp > 1'/></Sequence>", "");
    let severities: Vec<_> = set.check().iter().map(|found| found.severity()).collect();
    assert_eq!(severities, [Severity::Warning; 2]);
    assert_eq!(errors(&set).lines().count(), 2);
}

#[test]
fn an_unknown_attribute_is_a_warning() {
    let run = Run::new("<Sequence colour='red'><Work tick='1'/></Sequence>", "");
    let warnings: Vec<_> =
        run.agents.tree().warnings().iter().map(|found| found.message()).collect();
    assert_eq!(
        warnings,
        [
            "`Sequence`: it has no port `colour`",
            "`Work`: it has no port `tick`; did you mean `ticks`?"
        ]
    );
}

#[test]
fn a_node_built_in_code_is_named_by_its_path() {
    let tree = Node::sequence([Node::new("Work"), Node::new("Work").with("ticks", -1)]);
    assert_has(&errors(&tree.into()), "`Work#2`: port `ticks`");
}
