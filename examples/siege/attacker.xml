<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4" main_tree_to_execute="Attacker">
  <include path="combat.xml"/>
  <BehaviorTree ID="Attacker">
    <ReactiveFallback>
      <Sequence name="dead">
        <ScriptCondition code="hp &lt;= 0"/>
        <SubTree ID="Die"/>
      </Sequence>
      <ReactiveSequence name="fight">
        <ScriptCondition code="sees_enemy &amp;&amp; (position.z &lt; -2.5 || position.y &gt; 2)"/>
        <SubTree ID="Melee" _autoremap="true"/>
      </ReactiveSequence>
      <ReactiveSequence name="batter the gate">
        <ScriptCondition code="!breached &amp;&amp; abs(position.x) &lt; 2.5 &amp;&amp; position.z &lt; 1.2 + reach"/>
        <Script code="door := vec3(position.x, 0, 0)"/>
        <SubTree ID="Strike" victim="{gate}" place="{door}" _autoremap="true"/>
      </ReactiveSequence>
      <ReactiveSequence name="follow the leader">
        <ScriptCondition code="alive(leader) &amp;&amp; leader.hp &gt; 0 &amp;&amp; position.z &gt; 7"/>
        <KeepSlot leader="{leader}" offset="{slot}"/>
      </ReactiveSequence>
      <ReactiveSequence name="storm the yard">
        <ScriptCondition code="breached"/>
        <MoveTo target="0;0;-20" within="4"/>
      </ReactiveSequence>
      <MoveTo name="march on the gate" target="0;0;2.2" speed="{march}"/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
