<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4" main_tree_to_execute="Soldier">
  <BehaviorTree ID="Soldier">
    <ReactiveFallback>
      <ReactiveSequence name="flee">
        <ScriptCondition code="sees_enemy &amp;&amp; hp &lt;= 30"/>
        <Script code="activity = Flee"/>
        <RunFrom target="{enemy_position}" speed="2.6"/>
      </ReactiveSequence>
      <ReactiveSequence name="attack">
        <ScriptCondition code="enemy_distance &lt; 1.7"/>
        <Script code="activity = Attack"/>
        <Parallel success_count="1">
          <Face target="{enemy_position}"/>
          <KeepRunningUntilFailure>
            <ForceSuccess>
              <Cooldown seconds="0.5">
                <Sequence>
                  <!-- The clip's event `hit` does the damage. -->
                  <PlayClip clip="attack" layer="arms" fade="0.12" speed="0.9 + 0.4 * haste" wait="true"/>
                  <FadeOut layer="arms"/>
                </Sequence>
              </Cooldown>
            </ForceSuccess>
          </KeepRunningUntilFailure>
        </Parallel>
      </ReactiveSequence>
      <ReactiveSequence name="close in">
        <ScriptCondition code="sees_enemy"/>
        <Script code="activity = Chase"/>
        <Parallel success_count="1">
          <MoveTo target="{enemy_position}" speed="3.4" within="1"/>
          <LookAtTarget chain="head" target="enemy_position + vec3(0, 1.6, 0)"/>
        </Parallel>
      </ReactiveSequence>
      <Sequence name="patrol">
        <Script code="activity = Patrol; pace = 1 + 0.6 * haste"/>
        <Script code="waypoint = post + vec3(random(-6, 6), 0, random(-6, 6))"/>
        <MoveTo target="{waypoint}" speed="{pace}" within="0.8"/>
        <Parallel success_count="1">
          <Face target="{waypoint}"/>
          <Wait seconds="0.5" max_seconds="2"/>
        </Parallel>
      </Sequence>
    </ReactiveFallback>
  </BehaviorTree>
</root>
