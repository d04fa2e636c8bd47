<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4" main_tree_to_execute="Guard">
  <Blackboard>
    <Variable name="hp" type="f32" default="100"/>
    <Variable name="sees_enemy" type="bool" default="false"/>
    <!-- From 0 for a stroll to 1 for a brisk walk. -->
    <Variable name="haste" type="f32" default="0.5"/>
  </Blackboard>
  <BehaviorTree ID="Guard">
    <ReactiveFallback>
      <ReactiveSequence>
        <ScriptCondition code="sees_enemy &amp;&amp; hp &gt; 30"/>
        <Attack/>
      </ReactiveSequence>
      <ReactiveSequence>
        <ScriptCondition code="hp &lt;= 30"/>
        <Flee/>
      </ReactiveSequence>
      <Patrol/>
    </ReactiveFallback>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="Attack">
      <input_port name="haste" type="f32"/>
    </Action>
    <Action ID="Flee">
      <input_port name="haste" type="f32"/>
    </Action>
    <Action ID="Patrol">
      <input_port name="haste" type="f32"/>
    </Action>
  </TreeNodesModel>
</root>
