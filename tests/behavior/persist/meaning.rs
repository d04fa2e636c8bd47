//! A snapshot belongs to what a tree means, and not to how it is written.

use std::collections::VecDeque;

use phalanx::StateHasher;
use phalanx::snapshot::{Persist, Snapshot};

use crate::persist::{assert_same, refusal, root, save};
use crate::walk::probes::registry;
use crate::walk::rig::Rig;

const TREE: &str = "<Parallel><Wait seconds='2.5'/><SubTree ID='Job' goal='{x}' n='3'/>\
    <Script code=\"y = x+1; s := 'a b'\" _skipIf='x>1'/></Parallel>";
const JOB: &str = "<BehaviorTree ID='Job'><Sequence><Script code='own := n+goal'/>\
    <a says='RRRS'/></Sequence></BehaviorTree>";

fn edited(edits: &[(&str, &str)]) -> Rig {
    let [tree, rest] = [TREE, JOB]
        .map(|xml| edits.iter().fold(xml.to_owned(), |xml, (old, new)| xml.replace(old, new)));
    assert!(edits.is_empty() || tree != TREE || rest != JOB);
    Rig::with(&tree, &rest, 2)
}

fn running() -> Rig {
    let mut rig = edited(&[]);
    rig.statuses();
    rig
}

fn hash(rig: &Rig) -> u64 {
    Snapshot::open(&save(&rig.agents)).unwrap().state_hash()
}

#[test]
fn another_spelling_takes_the_snapshot() {
    let first = running();
    for edit in [
        ("<Wait ", "<!-- rest -->\n <Wait name='rest' _description='a nap' "),
        ("<SubTree ", "<SubTree name='work' _autoremap='False' "),
        ("<a ", "<Act name='other' "),
        ("Job", "Task"),
        ("goal='{x}' n='3'", "n='3' goal=' { x } '"),
        ("x+1; ", " x + 1 ;\n"),
        ("x>1", "x &gt; 1"),
        ("2.5", "2.50"),
        ("<Parallel>", "<Parallel failure_count='1' success_count='-1' _post=''>"),
        ("</BehaviorTree>", "</BehaviorTree><BehaviorTree ID='Spare'><a /></BehaviorTree>"),
    ] {
        let mut second = edited(&[edit]);
        second.agents.restore(root(&save(&first.agents))).unwrap();
        assert_eq!(hash(&first), hash(&second), "{edit:?}");
    }
}

#[test]
fn another_tree_is_refused_at_its_first_difference() {
    let bytes = save(&running().agents);
    let changed = "with other attributes or children";
    for (edit, cause) in [
        (("2.5", "2.6"), format!("node 1 was `Wait`, and is now `Wait` {changed}")),
        (("<Wait seconds", "<Sleep msec"), "node 1 was `Wait`, and is now `Sleep`".to_owned()),
        (("<Parallel>", "<Parallel failure_count='2'>"), "node 0 ".to_owned()),
        (("{x}", "{y}"), "node 2 was `SubTree` named `Job`".to_owned()),
        (("<a ", "<b /><a "), "node 3 was `Sequence`".to_owned()),
        (("n+goal", "n-goal"), "node 4 ".to_owned()),
        (("RRRS", "RRS"), "node 5 was `Act` named `a`".to_owned()),
        (("a b", "ab"), "node 6 ".to_owned()),
        (("x>1", "x>2"), "node 6 ".to_owned()),
    ] {
        let found = refusal(&mut edited(&[edit]).agents, &bytes);
        assert!(found.starts_with(&cause), "{found}");
    }
}

#[test]
fn the_fields_are_as_the_manual_says() {
    let bytes = save(&running().agents);
    let (top, nodes) = (root(&bytes), root(&bytes).section("nodes").unwrap());
    let wait = nodes.section("1 Wait").unwrap();
    assert_eq!(wait.column::<u64, 1>("deadline", 2).unwrap().get(1), [3_500_000_000]);
    let current = nodes.section("5 Act").unwrap().field("current").unwrap();
    assert_eq!(Vec::from_iter(current.bits(&[!0]).unwrap()), [0b11]);
    let locals = Vec::from_iter(top.section("locals").unwrap().sections().map(|own| own.name()));
    assert_eq!(locals, ["2 SubTree/n", "2 SubTree/own", "5 Act/#0"]);

    let mut hasher = StateHasher::new();
    hasher.integer(0);
    for text in ["Script", "_skipIf", "x > 1", "code", "y = x + 1 ; s := 'a b'"] {
        hasher.integer(text.len() as u64).bytes(text.as_bytes());
    }
    let fingerprints = top.section("tree").unwrap().column::<u64, 1>("fingerprints", 7).unwrap();
    assert_eq!(fingerprints.get(6), [hasher.finish()]);
}

#[test]
fn a_comparison_names_the_agent_and_the_field() {
    let [first, second] = [1.0, 2.0].map(|seconds| {
        let mut rig = Rig::with("<Inverter><Wait seconds='{x}'/></Inverter>", "", 3);
        rig.set(2, "x", 5.0);
        rig.set(1, "x", seconds);
        rig.statuses();
        rig.set(1, "x", 0.0);
        save(&rig.agents)
    });
    let [first, second] = [&first, &second].map(|bytes| Snapshot::open(bytes).unwrap());
    let difference = first.first_difference(&second).unwrap();
    assert_eq!(
        (difference.handle.unwrap().row(), &*difference.field),
        (1, "/nodes/1 Wait/deadline")
    );
}

#[test]
fn what_a_reload_leaves_behind_is_not_saved() {
    let (mut reloaded, tree) = (running(), "<Script code=\"s := 'new'\"/>");
    let xml =
        format!("<root BTCPP_format='4'><BehaviorTree ID='Main'>{tree}</BehaviorTree></root>");
    let calls = &mut vec![VecDeque::new(); 2][..];
    reloaded.agents.reload(&xml.parse().unwrap(), &registry(), calls, &()).unwrap();
    let (bytes, mut new) = (save(&reloaded.agents), Rig::of(tree));
    new.agents.restore(root(&bytes)).unwrap();
    assert_same(&bytes, &save(&new.agents));
}
