<behavior name="main" agenttype="Npc" version="5">
  <node class="Noop" id="0">
    <attachment class="Precondition" id="1">
      <property Opl="int Self.Npc::count" />
      <property Opr2="const int 0" />
    </attachment>
  </node>
</behavior>
