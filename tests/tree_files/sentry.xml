<?xml version="1.0" encoding="UTF-8"?>
<!-- Every part of the format, in version 4. This file must always read the same. -->
<root BTCPP_format="4" main_tree_to_execute="Sentry">
    <Blackboard>
        <Variable name="hp" type="f32" default="100"/>
        <Variable name="alarm" type="bool" scope="team" default="false"/>
        <Variable name="post" type="vec3" scope="global"/>
    </Blackboard>

    <BehaviorTree ID="Sentry">
        <Fallback name='Wächter'>
            <Sequence _abort="both"> <!-- comes first -->
                <ScriptCondition code="alarm &amp;&amp; hp > 30"/>
                <Action ID="Shout"
                        words="&quot;Halt&#x21;&quot;"/>
            </Sequence>
            <SubTree ID="Round" goal="{post}" laps="2"/>
        </Fallback>
    </BehaviorTree>

    <BehaviorTree ID="Round">
        <Repeat num_cycles="{laps}">
            <WalkTo goal="{goal}"/>
        </Repeat>
    </BehaviorTree>

    <TreeNodesModel>
        <Action ID="Shout" editable="true">
            <input_port name="words" type="std::string" default="Hey">What is <b>said</b></input_port>
        </Action>
        <Action ID="WalkTo">
            <input_port name="goal"/>
            <output_port name="steps" type="int"/>
        </Action>
    </TreeNodesModel>
</root>
