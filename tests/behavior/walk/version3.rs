//! The nodes that run otherwise in version 3.

use phalanx::behavior::TreeSet;
use phalanx::formats::Document;

use crate::walk::rig::{Command, Rig};

/// The trees go through a file of version 4, which must not change them.
fn old(root: &str) -> Rig {
    let xml =
        format!("<root BTCPP_format='3'><BehaviorTree ID='Main'>{root}</BehaviorTree></root>");
    let trees: TreeSet =
        xml.replace("<a ", "<Act name='a' ").replace("<b ", "<Act name='b' ").parse().unwrap();
    let trees = Document::from_trees(&trees).unwrap().to_string().parse().unwrap();
    let mut rig = Rig::new(&trees, Default::default());
    rig.apply(&Command::Spawn);
    rig
}

#[test]
fn repeats_and_sequences_never_yield() {
    old("<Repeat num_cycles='3'><a says='S'/></Repeat>").expect(&["a:S a:S a:S S"]);
    old("<RetryUntilSuccessful num_attempts='-1'><a says='FFRS'/></RetryUntilSuccessful>")
        .expect(&["a:F a:F a:R R", "a:S S"]);
    old("<SequenceStar><a says='S'/><b says='FS'/></SequenceStar>").expect(&["a:S b:F F", "b:S S"]);
}

#[test]
fn a_halted_sequence_star_starts_again() {
    let mut rig = old("<SequenceStar><a says='S'/><b says='R'/></SequenceStar>");
    rig.expect(&["a:S b:R R"]);
    rig.apply(&Command::Halt(vec![rig.agent(0)], 0));
    rig.expect(&["b:Halt a:S b:R R"]);
}

#[test]
fn repeats_whose_child_never_runs_end_their_tick() {
    for count in ["-1", "1000000"] {
        let open = format!("<Repeat num_cycles='{count}'>").repeat(4);
        old(&format!("{open}<AlwaysSuccess/>{}", "</Repeat>".repeat(4))).expect(&["R"]);
    }
    old("<Repeat num_cycles='5000'><AlwaysSuccess/></Repeat>").expect(&["S"]);
}

#[test]
fn a_switch_compares_text() {
    let root = "<Sequence><SetBlackboard output_key='{v}' value='1.0'/>
        <Switch2 variable='{v}' case_1='1' case_2='1.0'><a says='S'/><b says='S'/><AlwaysFailure/></Switch2>
        </Sequence>";
    old(root).expect(&["b:S S"]);
    Rig::of(&root.replace("output_key='{v}'", "output_key='v'")).expect(&["a:S S"]);
}

#[test]
fn a_parallel_counts_its_finished_children_in_their_turn() {
    old("<Parallel success_threshold='2'><a says='RS'/><b says='R'/><AlwaysSuccess/></Parallel>")
        .expect(&["a:R b:R R", "a:S b:R b:Halt S"]);
}
