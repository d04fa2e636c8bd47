//! The commands that read files of trees.

use crate::saved;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};

const SENTRY: &str = include_str!("../fixtures/sentry.xml");

struct Outcome {
    code: i32,
    out: String,
    err: String,
    /// The file afterwards.
    file: String,
}

/// Runs `phalanx tree ... a.xml`.
fn tree(arguments: &str, xml: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.xml");
    fs::write(&path, xml).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_phalanx"));
    command.current_dir(&folder).arg("tree").args(arguments.split(' ')).arg("a.xml");
    let done = command.output().unwrap();
    let texts = [done.stdout, done.stderr, fs::read(path).unwrap()];
    let [out, err, file] = texts.map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { code: done.status.code().unwrap(), out, err, file }
}

fn with_root(node: &str) -> String {
    format!("<root BTCPP_format='4'><BehaviorTree ID='T'>\n{node}</BehaviorTree></root>")
}

impl Outcome {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

#[test]
fn check_counts_the_nodes_of_each_tree() {
    let checked = tree("check --json", SENTRY);
    assert_eq!((checked.code, &*checked.err), (0, ""));
    let trees = json!([{"id": "Sentry", "nodes": 5}, {"id": "Round", "nodes": 2}]);
    assert_eq!(checked.json()["trees"], trees);
    assert!(tree("check", SENTRY).out.starts_with("a.xml: 2 trees, no errors, 0 warnings\n"));
}

#[test]
fn check_exits_with_1_and_still_prints_its_json() {
    let checked = tree("check --json", &with_root("<Action/>"));
    let message = "`Action` needs the attribute `ID`";
    assert_eq!(checked.code, 1);
    assert_eq!(checked.err, format!("a.xml:2: error: {message}\nerror: found 1 error\n"));
    assert_eq!(checked.json()["trees"], json!([{"id": "T", "nodes": 1}]));
    let found = json!([{"severity": "error", "file": "a.xml", "line": 2, "message": message}]);
    assert_eq!(checked.json()["diagnostics"], found);
}

#[test]
fn check_reports_faults_of_the_file_and_of_its_trees_together() {
    let nodes =
        "<Sequence>\n<Inverter/>\n<Script code='x := := 1'/>\n<SubTree ID='Lost'/></Sequence>";
    for (more, errors) in [("", 3), ("<AlwaysSuccess/>", 4)] {
        let checked = tree("check --json", &with_root(&format!("{nodes}{more}")));
        assert_eq!(
            (checked.code, &checked.json()["errors"]),
            (1, &json!(errors)),
            "{}",
            checked.err
        );
        assert!((3..=5).all(|line| checked.err.contains(&format!("a.xml:{line}: error: "))));
        assert!(checked.err.lines().any(|line| line.trim_matches([' ', '|']).starts_with('^')));
    }
}

#[test]
fn check_only_warns_of_unknown_nodes_and_attributes() {
    let checked = tree("check --json", &with_root("<Inverter odd='1'><Odd/></Inverter>"));
    assert_eq!((checked.code, &checked.json()["warnings"]), (0, &json!(2)), "{}", checked.err);
}

#[test]
fn check_counts_the_children_of_an_unknown_node_whose_element_gives_its_kind() {
    for (node, cause) in [
        ("<Action ID='X'><A/></Action>", "no children, but has 1"),
        ("<Condition ID='X'><A/></Condition>", "no children, but has 1"),
        ("<Decorator ID='X'><A/><A/></Decorator>", "one child, but has 2"),
        ("<Decorator ID='Inverter'/>", "one child, but has 0"),
        ("<Control ID='X'/>", "one child or more, but has 0"),
    ] {
        let checked = tree("check --json", &with_root(node));
        assert_eq!((checked.code, &checked.json()["errors"]), (1, &json!(1)), "{node}");
        assert!(checked.err.contains(cause), "{}", checked.err);
    }
    let sound = "<Control ID='X'><Decorator ID='Y'><Action ID='Z'/></Decorator></Control>";
    assert_eq!(tree("check", &with_root(sound)).code, 0);
}

#[test]
fn check_finds_a_wrong_call_among_variables_of_unknown_type() {
    for (code, cause) in [("dist(a, b) > 3", "no function `dist`"), ("abs(a, b)", "1 argument")] {
        let checked = tree("check", &with_root(&format!("<ScriptCondition code='{code}'/>")));
        assert!(checked.code == 1 && checked.err.contains(cause), "{}", checked.err);
    }
    assert_eq!(tree("check", &with_root("<ScriptCondition code='distance(a, b) > 3'/>")).code, 0);
}

#[test]
fn check_only_warns_where_the_type_of_a_variable_was_a_guess() {
    let after_setting = |code: &str| {
        let set = "<SetBlackboard output_key='n' value='1'/>";
        with_root(&format!("<Sequence>{set}<ScriptCondition code='{code}'/></Sequence>"))
    };
    for code in ["n", "n + 1 > 3", "m := n; !m"] {
        let xml = after_setting(code);
        let checked = tree("check", &xml);
        assert!(checked.code == 0 && checked.err.contains("taken as a string"), "{}", checked.err);
        assert_eq!((tree("trace", &xml).code, tree("trace --set n=0", &xml).code), (1, 0));
    }
    assert_eq!(tree("check", &after_setting("m := \"a\"; !m")).code, 1);
}

#[test]
fn check_only_warns_of_a_name_that_may_be_a_constant_of_the_hosts() {
    let called = "<BehaviorTree ID='S'><Script code='mode = 1'/></BehaviorTree></root>";
    for (value, code) in [("IDLE", 0), ("1 m", 1)] {
        let set = format!("<SetBlackboard output_key='mode' value='{value}' _post='mode = 1'/>");
        let call = with_root(&format!("<SubTree ID='S' mode='{value}'/>"));
        for xml in [with_root(&set), call.replace("</root>", called)] {
            let checked = tree("check", &xml);
            assert!(checked.code == code && checked.err.contains(value), "{}", checked.err);
            assert_eq!(tree("trace", &xml).code, 1);
        }
    }
}

#[test]
fn fmt_prints_or_replaces_and_needs_no_includes() {
    let untidy = "<root><include path='lost'/><Odd a='x && y'/></root>";
    let tidy = "<root>\n  <include path='lost'/>\n  <Odd a='x &amp;&amp; y'/>\n</root>\n";
    let printed = tree("fmt", untidy);
    assert_eq!((printed.code, &*printed.out, &*printed.file), (0, tidy, untidy));
    let written = tree("fmt --write", untidy);
    assert_eq!((written.code, &*written.out, &*written.file), (0, "", tidy));
    assert_eq!(tree("fmt --json", SENTRY).json(), json!({"changed": false, "xml": SENTRY}));
}

#[test]
fn fmt_leaves_a_broken_file_alone() {
    let written = tree("fmt --write", "<root>\n<a>");
    assert_eq!((written.code, &*written.file), (1, "<root>\n<a>"));
    assert!(written.err.starts_with("a.xml:2: error: `a` is never closed\n"));
}

#[test]
fn show_draws_an_outline() {
    let outline = r#"Sentry (main)
└─ Fallback  name="Wächter"
   ├─ Sequence  _abort="both"
   │  ├─ ScriptCondition  code="alarm && hp > 30"
   │  └─ Shout  words=""Halt!""
   └─ SubTree  ID="Round"  goal="{post}"  laps="2"

Round
└─ Repeat  num_cycles="{laps}"
   └─ WalkTo  goal="{goal}"
"#;
    assert_eq!(tree("show", SENTRY).out, outline);
    let leaf = json!({"id": "WalkTo", "parent": 0, "attributes": {"goal": "{goal}"}});
    assert_eq!(tree("show --tree Round --json", SENTRY).json()["trees"][0]["nodes"][1], leaf);
    assert_eq!(tree("show --tree Lost", SENTRY).code, 1);
}

#[test]
fn show_keeps_text_as_text() {
    let xml = with_root("<S><A v='\"]\\N<b>&amp;lt;\n\u{9B}'/></S>");
    assert!(tree("show", &xml).out.ends_with("└─ A  v=\"\"]\\N<b>&lt; \\u{9b}\"\n"));
    let dot = tree("show --format dot", &xml).out;
    assert!(dot.contains(r#"[label="A\lv=\"\"]\\N<b>&amp;lt; \\u{9b}\"\l","#), "{dot}");
    assert!(dot.contains("t0n0 -> t0n1;"));
    let mermaid = tree("show --format mermaid", &xml).out;
    assert!(
        mermaid.contains(r#"t0n0 -->|1| t0n1("A<br>v#61;#34;#34;#93;#92;N#60;b#62;#38;lt#59; "#)
    );
}

#[test]
fn however_and_wherever_a_file_and_its_include_are_saved_each_command_prints_the_same() {
    let main = "<root BTCPP_format='4'>\n  <include path='ещё часть.XML'/>\n  <BehaviorTree ID='T'>\n    \
        <SubTree ID='Часть' _autoremap='true'/>\n  </BehaviorTree>\n</root>\n";
    let part = with_root("  <Script code=\"a := 1;\n  b := 'щит'\"/>\n").replace("'T'", "'Часть'");
    let mut results = saved::forms().into_iter().map(|save| {
        let folder = saved::folder();
        let path = folder.path().join("страж 1.XML");
        fs::write(&path, save(main)).unwrap();
        fs::write(folder.path().join("ещё часть.XML"), save(&part)).unwrap();
        let run = |arguments: &str| -> Value {
            let mut command = Command::new(env!("CARGO_BIN_EXE_phalanx"));
            let done =
                command.args(arguments.split(' ')).arg(&path).arg("--json").output().unwrap();
            assert_eq!(String::from_utf8_lossy(&done.stderr), "");
            serde_json::from_slice(&done.stdout).unwrap()
        };
        run("tree fmt --write");
        [run("tree check")["trees"].take(), run("tree trace --ticks 1")]
    });
    let clean = results.next().unwrap();
    assert_eq!(clean[1]["ticks"][0]["blackboard"]["b"], "щит");
    results.for_each(|result| assert_eq!(result, clean));
}

#[test]
fn trace_refuses_more_agents_than_memory_holds() {
    let wide = with_root(&format!("<Sequence>{}</Sequence>", "<A/>".repeat(100)));
    let outcome = tree("trace --agents 10000000", &wide);
    assert!(outcome.code == 1 && outcome.err.contains("GiB; the limit is 8"), "{}", outcome.err);
}
