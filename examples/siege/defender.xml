<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4" main_tree_to_execute="Defender">
  <include path="combat.xml"/>
  <BehaviorTree ID="Defender">
    <ReactiveFallback>
      <Sequence name="dead">
        <ScriptCondition code="hp &lt;= 0"/>
        <SubTree ID="Die"/>
      </Sequence>
      <ReactiveSequence name="fight">
        <ScriptCondition code="sees_enemy &amp;&amp; enemy_position.z &lt; -2"/>
        <SubTree ID="Melee" _autoremap="true"/>
      </ReactiveSequence>
      <Wait name="hold" seconds="1"/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
