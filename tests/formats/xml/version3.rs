//! Old names and meanings.

use crate::xml::{load, sketch, sketches};

fn file(root_attributes: &str, node: &str) -> String {
    format!("<root {root_attributes}><BehaviorTree ID='T'>{node}</BehaviorTree></root>")
}

fn read(root_attributes: &str, node: &str) -> String {
    let files = load(&[("a.xml", &file(root_attributes, node))]).unwrap();
    sketch(files.trees().trees().next().unwrap().1.as_ref())
}

#[test]
fn version_3_is_translated() {
    let cases = [
        (
            "<SubTree ID='S' name='n' a='key' b='' c='1;2' d='true'/>",
            "SubTree[ID=S, name=n, a={key}, c=1;2, d=true]",
        ),
        ("<SubTree ID='S' a='key' __shared_blackboard='True'/>", "SubTree[ID=S, _autoremap=true]"),
        ("<SubTree ID='S' a='key' __shared_blackboard='false'/>", "SubTree[ID=S, a={key}]"),
        (
            "<SubTreePlus ID='S' a='text' b='${k}' __autoremap='1'/>",
            "SubTree[ID=S, a=text, b={k}, _autoremap=1]",
        ),
        ("<SubTree ID='S'><remap internal='a' external='k'/></SubTree>", "SubTree[ID=S, a={k}]"),
        (
            "<Action ID='Go' to='${k}' speed='=' name='${n}'/>",
            "Go[to={k}, speed={speed}, name=${n}]",
        ),
        ("<Decorator ID='RetryUntilSuccesful'><A/></Decorator>", "RetryUntilSuccessful(A)"),
        ("<FallbackStar><Condition ID='A'/></FallbackStar>", "Fallback(A)"),
        ("<Control ID='SequenceStar'/>", "SequenceStar"),
        ("<SequenceStar reset_on_failure='true'/>", "Sequence"),
        (
            "<Parallel success_threshold='2' failure_threshold='3'/>",
            "Parallel[success_count=2, failure_count=3]",
        ),
        ("<Parallel threshold='2'/>", "Parallel[success_count=2, failure_count=-1]"),
        ("<SetBlackboard output_key='{k}' value='{v}'/>", "SetBlackboard[output_key=k, value={v}]"),
    ];
    for (old, new) in cases {
        assert_eq!(read("", old), new);
        assert_eq!(read("BTCPP_format='3'", old), new);
    }
}

#[test]
fn version_4_keeps_its_constants() {
    let node = "<SubTree ID='S' a='key' b='${HOME}'/>";
    assert_eq!(read("BTCPP_format='4'", node), "SubTree[ID=S, a=key, b=${HOME}]");
}

#[test]
fn a_file_that_only_lacks_the_format_is_still_version_4() {
    for sign in ["<Script code='x:=1'/>", "<A _skipIf='x'/>", "<SubTree ID='S' b='{k}'/>"] {
        let sketch = read("", &format!("<Sequence><SubTree ID='S' a='key'/>{sign}</Sequence>"));
        assert!(sketch.contains("a=key"), "{sketch}");
    }
}

#[test]
fn a_file_with_no_sign_takes_the_version_of_its_includer_and_says_so() {
    let included = file("", "<SubTree ID='S' a='key'/>");
    for (format, meaning) in [(3, "{key}"), (4, "key")] {
        let first = format!("<root BTCPP_format='{format}'><include path='b.xml'/></root>");
        let files = load(&[("a.xml", &first), ("b.xml", &included)]).unwrap();
        assert_eq!(sketches(files.trees()), [format!("T: SubTree[ID=S, a={meaning}]")]);
        assert!(files.warnings()[0].message().contains(&format!("read as version {format}")));
    }
}

#[test]
fn a_declared_node_keeps_an_old_name_and_old_subtree_defaults_do_nothing() {
    let xml = "<root><BehaviorTree ID='T'><FallbackStar/></BehaviorTree><TreeNodesModel>
        <Control ID='FallbackStar'/>
        <SubTree ID='T'><input_port name='__shared_blackboard'/><input_port name='a' default='k'/></SubTree>
        </TreeNodesModel></root>";
    let set = load(&[("a.xml", xml)]).unwrap().into_trees();
    assert_eq!(sketches(&set), ["T: FallbackStar"]);
    let ports: Vec<_> =
        set.models()[1].ports.iter().map(|port| (&*port.name, &port.default)).collect();
    assert_eq!(ports, [("a", &None)]);
}

#[test]
fn the_pinned_file_opens_whole() {
    let files = load(&[("sentry-3.xml", include_str!("../../fixtures/sentry-3.xml"))]).unwrap();
    let trees = [
        "Sentry: SequenceStar(SubTree[ID=Round, goal={post}], Salute[to={officer}])",
        "Round: RetryUntilSuccessful[num_attempts=3](Go[to={goal}])",
    ];
    assert_eq!(sketches(files.trees()), trees);
}

#[test]
fn a_remap_cannot_name_a_sharing_switch() {
    for switch in ["__shared_blackboard", "__autoremap", "_autoremap"] {
        let node = format!("<SubTree ID='S'><remap internal='{switch}' external='k'/></SubTree>");
        assert_eq!(read("", &node), "SubTree[ID=S]");
        let files = load(&[("a.xml", &file("", &node))]).unwrap();
        assert!(files.warnings().iter().any(|it| it.message().contains("is no port")));
    }
}
