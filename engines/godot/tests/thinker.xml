<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <IsEast of="5"/>
      <Double value="{hp}"/>
      <Emit event="doubled" value="{hp}"/>
    </Sequence>
  </BehaviorTree>
</root>
