<?xml version="1.0" encoding="utf-8"?>
<!--Written in the format of the behaviac editor's export. An apprentice who finds a place at the
    forge works the bellows, and fetches water when the smith calls. Any other sweeps.-->
<behavior name="apprentice" agenttype="Townsfolk" version="5">
  <pars>
    <par name="hurry" type="float" value="1.5" />
  </pars>
  <node class="IfElse" id="0">
    <node class="Action" id="1">
      <property Method="Self.Townsfolk::claim_slot()" />
      <property ResultOption="BT_INVALID" />
    </node>
    <node class="DecoratorLoop" id="2">
      <property Count="const int -1" />
      <property DecorateWhenChildEnds="true" />
      <node class="Sequence" id="3">
        <node class="Action" id="4">
          <property Method="Self.Townsfolk::go(&quot;post&quot;,1)" />
          <property ResultOption="BT_SUCCESS" />
        </node>
        <node class="Action" id="5">
          <property Method="Self.Townsfolk::play(&quot;bellows&quot;)" />
          <property ResultOption="BT_SUCCESS" />
        </node>
        <node class="Action" id="6">
          <property Method="Self.Townsfolk::Sparks(3)" />
          <property ResultOption="BT_SUCCESS" />
        </node>
        <node class="Action" id="7">
          <property Method="Self.Townsfolk::receive(&quot;water_wanted&quot;)" />
          <property ResultOption="BT_INVALID" />
        </node>
        <node class="Action" id="8">
          <property Method="Self.Townsfolk::Shout(&quot;Coming!&quot;)" />
          <property ResultOption="BT_SUCCESS" />
        </node>
        <node class="Action" id="9">
          <property Method="Self.Townsfolk::play(&quot;carry&quot;)" />
          <property ResultOption="BT_SUCCESS" />
        </node>
        <node class="Action" id="10">
          <property Method="Self.Townsfolk::go(&quot;well&quot;,float Self.Townsfolk::hurry)" />
          <property ResultOption="BT_INVALID" />
        </node>
        <node class="Wait" id="11">
          <property Time="const float 3000" />
        </node>
      </node>
    </node>
    <node class="Sequence" id="12">
      <node class="Action" id="13">
        <property Method="Self.Townsfolk::play(&quot;sweep&quot;)" />
        <property ResultOption="BT_SUCCESS" />
      </node>
      <node class="Action" id="14">
        <property Method="Self.Townsfolk::rest()" />
        <property ResultOption="BT_INVALID" />
      </node>
    </node>
  </node>
</behavior>
