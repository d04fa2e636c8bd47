<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4" main_tree_to_execute="Gate">
  <BehaviorTree ID="Gate">
    <RunOnce then_skip="false">
      <Sequence>
        <Obstruct size="5;3.8;0.5"/>
        <WaitForState state="fallen"/>
        <Wait seconds="0.8"/>
        <Obstruct size="0;0;0"/>
        <Script code="breached = true"/>
      </Sequence>
    </RunOnce>
  </BehaviorTree>
</root>
