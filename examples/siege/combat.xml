<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4">
  <!-- One blow or arrow at `victim`. The state machine plays it, and the clip's event says when it lands. -->
  <BehaviorTree ID="Strike">
    <Parallel success_count="1">
      <Face target="{place}" keep="true"/>
      <Sequence>
        <Script code="attack = true"/>
        <WaitForAnimationEvent event="hit"/>
        <AddTo character="{victim}" variable="hp" value="-damage * random(0.6, 1.4)"/>
        <SetOn character="{victim}" variable="hurt" value="1"/>
        <WaitForState layer="upper" state="rest"/>
        <Wait seconds="0.2" max_seconds="0.7"/>
      </Sequence>
    </Parallel>
  </BehaviorTree>
  <BehaviorTree ID="Melee">
    <ReactiveFallback>
      <ReactiveSequence>
        <ScriptCondition code="enemy_distance &lt; reach + 0.3"/>
        <SubTree ID="Strike" victim="{enemy}" place="{enemy_position}" _autoremap="true"/>
      </ReactiveSequence>
      <MoveTo character="{enemy}" within="reach - 0.3"/>
    </ReactiveFallback>
  </BehaviorTree>
  <!-- Nobody sees a corpse or is stopped by one. -->
  <BehaviorTree ID="Die">
    <Sequence>
      <SetNoticeable value="false"/>
      <SetBody solid="false"/>
      <Stop/>
      <Wait seconds="25" max_seconds="35"/>
      <Despawn/>
    </Sequence>
  </BehaviorTree>
</root>
