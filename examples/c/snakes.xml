<root BTCPP_format="4">
  <BehaviorTree ID="Snake">
    <Sequence>
      <CrossFade clip="slither" fade="0.2"/>
      <Crawl speed="1.5" stamina="{stamina}"/>
      <CrossFade clip="coil" fade="0.2"/>
      <Wait seconds="0.2" max_seconds="1"/>
      <Script code="stamina := 2"/>
    </Sequence>
  </BehaviorTree>
</root>
