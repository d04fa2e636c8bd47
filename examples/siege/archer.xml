<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4" main_tree_to_execute="Archer">
  <include path="combat.xml"/>
  <BehaviorTree ID="Archer">
    <ReactiveFallback>
      <Sequence name="dead">
        <ScriptCondition code="hp &lt;= 0"/>
        <SubTree ID="Die"/>
      </Sequence>
      <ReactiveSequence name="shoot">
        <ScriptCondition code="sees_enemy"/>
        <SubTree ID="Strike" victim="{enemy}" place="{enemy_position}" _autoremap="true"/>
      </ReactiveSequence>
      <Wait name="watch" seconds="1"/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
