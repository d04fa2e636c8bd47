//! Renaming a variable.

use serde_json::Value;

use crate::editor::client::{Project, element, set};

fn request(project: &Project, from: &str, to: &str) -> Value {
    let mut draft = project.client.draft();
    (draft["from"], draft["to"]) = (from.into(), to.into());
    draft
}

/// In the file, `§` is `hp` and must become `life`, and `«old|new»` is any other change.
#[track_caller]
fn assert_renames(marked: &str) {
    let version = |side: usize| {
        let marked = marked.replace('§', "«hp|life»");
        let parts = marked.split(['«', '»']).enumerate();
        parts
            .map(|(i, part)| if i % 2 == 0 { part } else { part.split('|').nth(side).unwrap() })
            .collect::<String>()
    };
    let project = Project::of(&version(0));
    let mut draft = request(&project, "hp", "life");
    for change in project.client.call("rename", &draft)["changes"].as_array().unwrap() {
        let [file, place] =
            ["file", "element"].map(|field| change[field].as_u64().unwrap() as usize);
        let [name, value] = ["attribute", "value"].map(|field| change[field].as_str().unwrap());
        set(element(&mut draft, file, place), name, value);
    }
    project.client.call("save", &draft);
    assert_eq!(project.read("a.xml"), version(1));
}

#[test]
fn every_form_of_use_is_renamed_and_no_lookalike() {
    assert_renames(
        r#"<root BTCPP_format="4">
  <Blackboard><Variable name="§" type="f32"/><Variable name="hp2" type="string" default="hp"/></Blackboard>
  <BehaviorTree ID="hp">
    <UtilitySelector name="hp" _description="{hp}" _skipIf="§ == 0">
      <Script code="§+=@§ * hp2; s := 'hp' .. §; v.hp; hp(§)" _score="§"/>
      <Wait seconds="§ / 2" max_seconds="{ § }"/>
      <SetBlackboard value="hp" output_key="§"/>
      <SetBlackboard value="{@§}" output_key="{§}"/>
      <LoopInt queue="hp" value="§"><Log message="hp" value="§"/></LoopInt>
      <PlayClip clip="hp" speed="§"/>
      <Unknown a="{§}" b="hp" hp="{«=|life»}"/>
      <Heal amount="§ + 1" word="hp" result="§"«| hp="{life}"»/>
    </UtilitySelector>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="Heal">
      <input_port name="amount" type="f32"/><input_port name="word" type="string"/>
      <input_port name="hp"/><output_port name="result"/>
    </Action>
  </TreeNodesModel>
</root>"#,
    );
}

#[test]
fn subtrees_keep_their_own_variables() {
    assert_renames(
        r#"<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <SubTree ID="Own" _while="§"/>
      <SubTree ID="Port" hp="{«=|life»}" word="hp"/>
      <SubTree ID="Port" hp="1"/>
      <SubTree ID="Shares" _autoremap="true"/>
      <SubTree ID="Shadowed" _autoremap="true" hp="3"/>
      <SubTree ID="Sometimes" _autoremap="true"«| hp="{life}"»/>
      <SubTree ID="Sometimes" hp="{other}"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Own"><Script code="hp := @§"/></BehaviorTree>
  <BehaviorTree ID="Port"><Script code="hp := 1"/></BehaviorTree>
  <BehaviorTree ID="Shares"><SubTree ID="Deeper" _autoremap="1" _post="§ := 1"/></BehaviorTree>
  <BehaviorTree ID="Deeper"><Script code="§ := 1"/></BehaviorTree>
  <BehaviorTree ID="Shadowed"><Script code="hp := 1"/></BehaviorTree>
  <BehaviorTree ID="Sometimes"><SubTree ID="Below" _autoremap="true"/></BehaviorTree>
  <BehaviorTree ID="Below"><Script code="hp := 1"/></BehaviorTree>
  <TreeNodesModel><SubTree ID="Port"><input_port name="word" default="{§}"/></SubTree></TreeNodesModel>
</root>"#,
    );
}

#[test]
fn version_3_keeps_its_spellings() {
    assert_renames(
        r#"<root BTCPP_format="3" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Parallel success_threshold="{§}">
      <Action ID="Say" text="${§}" hp="«=|{life}»"/>
      <SubTree ID="Port" inner="§"/>
      <SubTree ID="Port"><remap internal="a" external="b"/><remap internal="hp" external="§"/></SubTree>
      <SubTree ID="Shares" __shared_blackboard="true"/>
    </Parallel>
  </BehaviorTree>
  <BehaviorTree ID="Port"><Say text="{hp}"/></BehaviorTree>
  <BehaviorTree ID="Shares"><SetBlackboard output_key="{§}" value="1"/></BehaviorTree>
</root>"#,
    );
}

#[test]
fn a_name_that_is_taken_or_not_valid_is_refused() {
    let project = Project::of(
        r#"<root BTCPP_format="4">
  <Blackboard><Variable name="hp" type="f32"/><Variable name="idle" type="f32"/></Blackboard>
  <BehaviorTree ID="Main"><Script code="loose := hp" _post="x := 3 % lost"/></BehaviorTree>
</root>"#,
    );
    let rename = |from, to| project.client.post("rename", request(&project, from, to));
    for to in ["", "2x", "a b", " a", "true", "@a", "a.x", "(a)", "a;"] {
        rename("hp", to).assert_refused(400, "is not a name");
    }
    let long = "x".repeat(129);
    rename("hp", &long).assert_refused(400, "longer than the limit of 128 bytes");
    rename("hp", "idle").assert_refused(400, "is taken");
    rename("hp", "loose").assert_refused(400, "is taken");
    rename("lost", "found").assert_refused(400, "has an error");
    assert_eq!(rename("idle", "loose").json()["changes"].as_array().unwrap().len(), 1);
    assert_eq!(rename("hp", "größe").json()["changes"].as_array().unwrap().len(), 2);
}
