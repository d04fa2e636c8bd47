//! `open`, `check`, `expression`, `save` and `text`.

use std::fs;

use serde_json::{Value, json};

use crate::editor::client::{Project, element, set};

const MAIN: &str = r#"<root BTCPP_format="4" main_tree_to_execute="Main">
  <include path="b.xml"/>
  <BehaviorTree ID="Main">
    <!-- Walk about. -->
    <SubTree ID="Part"/>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="Wait"><input_port name="turns" type="int">How long &amp; why</input_port></Action>
  </TreeNodesModel>
</root>
"#;
const PART: &str = r#"<root><BehaviorTree ID="Part"><Sleep msec='5'/></BehaviorTree></root>"#;

fn two_files() -> Project {
    Project::new(&[("a.xml", MAIN), ("b.xml", PART)])
}

/// Each error's file and element.
fn errors(reply: &Value) -> Value {
    let errors =
        reply["problems"].as_array().unwrap().iter().filter(|found| found["severity"] == "error");
    errors.map(|found| json!([found["file"], found["element"]])).collect()
}

#[test]
fn open_gives_the_files_and_a_model_of_every_node() {
    let mut opened = two_files().client.call("open", &json!({ "kind": 0 }));
    assert_eq!([&opened["files"][0]["name"], &opened["files"][1]["name"]], ["a.xml", "b.xml"]);
    assert_eq!(element(&mut opened, 0, 3)["comment"], "Walk about.");
    let models = opened["models"].as_array().unwrap();
    let model = |id: &str| models.iter().find(|model| model["id"] == id).unwrap();
    let ours =
        phalanx::behavior::NodeModel::builtins().chain(phalanx::world::AnimationNode::models());
    for id in ours.map(|model| model.id).filter(|id| id != "SubTree" && id != "Wait") {
        assert_ne!(model(&id)["description"], "", "{id}");
    }
    assert_eq!(model("Wait")["origin"], "file");
    assert_eq!(model("Wait")["ports"][0]["description"], "How long & why");
    assert_eq!(model("Script")["ports"][0]["form"], "expression");
    assert_eq!(model("SetBlackboard")["ports"][1]["form"], "name");
    assert_eq!(model("Sleep")["ports"][0]["computed"], true);
    assert_eq!(model("PlayClip")["origin"], "animation");
    assert_eq!(
        model("PlayClip")["ports"][2]["choices"],
        json!(["loop", "clamp", "hold", "ping_pong"])
    );
}

#[test]
fn problems_are_on_their_elements_even_on_one_line_of_a_half_built_file() {
    let main = r#"<root BTCPP_format="4"><include path="b.xml"/><include path="gone.xml"/><Blackboard><Variable name="a" type="f32"/><Variable name="b" type="f33"/><Variable name="c" type="i8" default="300"/></Blackboard><BehaviorTree ID="Empty"/><BehaviorTree ID="Main"><Sequence><Script code="a = 1&#10;"/><Script code="a = "/><Inverter/><SubTree/></Sequence></BehaviorTree></root>"#;
    let old = r#"<root><BehaviorTree ID="Old"><FallbackStar><AlwaysSuccess/><Decorator ID="RetryUntilSuccesful" num_attempts="2"/></FallbackStar></BehaviorTree></root>"#;
    let project = Project::new(&[("a.xml", main), ("b.xml", old)]);
    let checked = project.client.call("check", &project.client.draft());
    let expected = json!([[0, 2], [0, 5], [0, 6], [0, 7], [0, 11], [0, 12], [0, 13], [1, 4]]);
    assert_eq!(errors(&checked), expected, "{checked:#}");
}

#[test]
fn a_blank_file_is_a_new_one() {
    assert!(Project::of(" \n").read("a.xml").contains(r#"<BehaviorTree ID="Main"/>"#));
}

#[test]
fn an_expression_error_spans_utf16_units() {
    let project = two_files();
    let error =
        |code: &str| project.client.call("expression", &json!({ "code": code }))["error"].take();
    assert_eq!([error("hp < 3"), error("{hp}")], [Value::Null, Value::Null]);
    let found = error("'😀é' == && b");
    assert_eq!([&found["start"], &found["end"]], [9, 11]);
}

#[test]
fn a_save_writes_only_the_files_that_were_edited() {
    let project = two_files();
    let modified = |name| fs::metadata(project.path(name)).unwrap().modified().unwrap();
    let long_ago = std::time::SystemTime::UNIX_EPOCH;
    fs::File::options()
        .write(true)
        .open(project.path("a.xml"))
        .unwrap()
        .set_modified(long_ago)
        .unwrap();
    let mut draft = project.client.draft();
    for msec in ["6", "7 +"] {
        set(element(&mut draft, 1, 2), "msec", msec);
        let expected = PART.replace('5', msec);
        draft["file"] = 1.into();
        assert_eq!(
            project.client.call("text", &draft),
            json!({ "name": "b.xml", "text": expected })
        );
        let mut saved = project.client.call("save", &draft);
        assert_eq!(project.read("b.xml"), expected);
        assert_eq!(errors(&saved), if msec == "6" { json!([]) } else { json!([[1, 2]]) });
        // The page asks again if it misses the answer.
        assert_eq!(project.client.call("save", &draft), saved);
        draft["files"] = saved["files"].take();
    }
    assert_eq!((modified("a.xml"), project.file_count()), (long_ago, 2));
}

#[test]
fn a_file_that_changed_on_disk_stops_the_whole_save() {
    let project = two_files();
    let mut draft = project.client.draft();
    set(element(&mut draft, 0, 3), "name", "mine");
    set(element(&mut draft, 1, 2), "msec", "6");
    let theirs = PART.replace('5', "9");
    fs::write(project.path("b.xml"), &theirs).unwrap();
    project.client.post("save", &draft).assert_refused(409, "b.xml has changed on disk");
    // Nor does another page's look at the new file make the old draft fit.
    let mut fresh = project.client.draft();
    project.client.post("save", &draft).assert_refused(409, "b.xml has changed on disk");
    assert_eq!([project.read("a.xml"), project.read("b.xml")], [MAIN, &theirs]);
    assert_eq!(project.file_count(), 2);
    assert!(project.client.call("text", &draft)["text"].as_str().unwrap().contains("mine"));
    set(element(&mut fresh, 1, 2), "name", "both");
    project.client.call("save", &fresh);
    assert!(project.read("b.xml").contains(r#"msec='9' name="both""#));
}

#[test]
fn a_file_that_cannot_be_written_stops_the_whole_save() {
    let project = two_files();
    let mut draft = project.client.draft();
    set(element(&mut draft, 0, 3), "name", "mine");
    set(element(&mut draft, 1, 2), "name", "\u{7}");
    project.client.post("save", &draft).assert_refused(400, "U+0007");
    assert_eq!(errors(&project.client.call("check", &draft)), json!([[1, 2]]));
    set(element(&mut draft, 1, 2), "name", "sound");
    let mut permissions = fs::metadata(project.path("b.xml")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path("b.xml"), permissions).unwrap();
    project.client.post("save", &draft).assert_refused(422, "read-only");
    assert_eq!([project.read("a.xml"), project.read("b.xml")], [MAIN, PART]);
    assert_eq!(project.file_count(), 2);
}

#[test]
fn a_draft_that_brings_its_base_is_saved_beside_a_file_that_changed() {
    let project = two_files();
    let mut draft = project.client.draft();
    set(element(&mut draft, 0, 3), "name", "mine");
    let (version, bytes) =
        (draft["files"][0]["version"].clone(), draft["files"][0]["bytes"].clone());
    draft["bases"] = json!({ version.as_str().unwrap(): bytes });
    for round in 0..10 {
        fs::write(project.path("a.xml"), format!("{MAIN}<!-- {round} -->")).unwrap();
        project.client.call("versions", &json!({}));
    }
    fs::write(project.path("b.xml"), "<root>half written").unwrap();
    project.client.post("save", &draft).assert_refused(409, "a.xml has changed");
    draft["overwrite"] = true.into();
    draft["files"][1]["pristine"] = true.into();
    assert_eq!(project.client.call("save", &draft)["untouched"], json!([1]));
    assert_eq!(project.read("a.xml"), MAIN.replace("\"Part\"", "\"Part\" name=\"mine\""));
    assert_eq!(project.read("b.xml"), "<root>half written");
}

#[test]
fn an_edit_that_would_change_a_files_version_declares_it_and_spares_its_includes() {
    let main = r#"<root><include path="b.xml"/><BehaviorTree ID="Main"><Sleep msec="1" _skipIf="a"/></BehaviorTree></root>"#;
    let project = Project::new(&[("a.xml", main), ("b.xml", PART)]);
    let mut draft = project.client.draft();
    element(&mut draft, 0, 3)["attributes"].as_array_mut().unwrap().pop();
    project.client.call("save", &draft);
    let declared =
        main.replace("<root>", "<root BTCPP_format=\"4\">").replace(" _skipIf=\"a\"", "");
    assert_eq!([project.read("a.xml"), project.read("b.xml")], [&declared, PART]);
}
