<root BTCPP_format="4" main_tree_to_execute="Soldier">
  <Blackboard>
    <Variable name="x" type="f32" default="0.3"/>
    <Variable name="n" type="i32" default="2"/>
    <Variable name="spot" type="vec3"/>
    <Variable name="mood" type="string" default="1;2;3"/>
    <Variable name="fights" type="i32" scope="team" default="0"/>
    <Variable name="heat" type="f64" scope="global" default="0"/>
  </Blackboard>
  <BehaviorTree ID="Soldier">
    <Parallel success_count="-1" failure_count="-1">
      <Fallback>
        <Sequence _abort="both">
          <ScriptCondition code="sees_enemy"/>
          <Claim limit="{n}" per="{enemy}" resource="foe">
            <Cooldown seconds="{x}">
              <SequenceWithMemory>
                <Script code="fights += 1; heat += x; spot := alive(enemy) &amp;&amp; enemy.x > 0 ? enemy.position : normalize(position + facing)"/>
                <PlayClip clip="run" layer="upper" fade="{x}" speed="x * 9" wait="true"/>
                <Emit event="swung" value="x"/>
              </SequenceWithMemory>
            </Cooldown>
          </Claim>
        </Sequence>
        <Repeat num_cycles="3">
          <RandomSequence>
            <CrossFade clip="move" fade="{x}" _weight="x"/>
            <SetBlendParameter parameter="speed" value="x + random()"/>
            <Timeout msec="300"><MoveTo target="spot * 5" speed="x * 9" within="{x}"/></Timeout>
            <Timeout msec="200"><KeepSlot leader="{enemy}" offset="{spot}"/></Timeout>
            <Timeout msec="200"><Wander radius="x * 9" pause="{x}"/></Timeout>
            <Timeout msec="100"><Sequence><SetBody radius="{x}"/><Face target="{spot}"/><Flee target="{spot}"/></Sequence></Timeout>
            <SetNoticeable value="n != 3"/>
            <WearPart part="hat" value="sees_enemy"/>
            <Wait seconds="0.1" max_seconds="{x}" _onHalted="n += 1"/>
            <Timeout msec="x * 1000"><WaitForAnimationEvent event="step"/></Timeout>
          </RandomSequence>
        </Repeat>
      </Fallback>
      <RoundRobin>
        <UtilitySelector reactive="true">
          <Timeout msec="200" _score="x"><LookAtTarget chain="look" target="{spot}" weight="{x}"/></Timeout>
          <Delay delay_msec="n * 50" _score="0.2"><SetLayerWeight layer="flinch" value="{x}"/></Delay>
        </UtilitySelector>
        <SubTree ID="Chores" amount="{x}" list="{mood}"/>
      </RoundRobin>
      <RetryUntilSuccessful num_attempts="{n}">
        <TryCatch catch_on_halt="true">
          <Chance probability="{x}"><Brood><Fidget in="{x}"/><Fidget/></Brood></Chance>
          <RunOnce><WaitValueUpdate entry="n"><Log message="{mood}"/></WaitValueUpdate></RunOnce>
        </TryCatch>
      </RetryUntilSuccessful>
    </Parallel>
  </BehaviorTree>
  <BehaviorTree ID="Chores">
    <LoopInt queue="{list}" value="{item}">
      <Switch2 variable="{item}" case_1="1" case_2="2">
        <Fidget in="{amount}" out="{sum}"/>
        <ParallelAll><Sleep msec="100"/><FadeOut layer="upper"/></ParallelAll>
        <IfThenElse><Fidget/><Sleep msec="100"/></IfThenElse>
      </Switch2>
    </LoopInt>
  </BehaviorTree>
</root>
