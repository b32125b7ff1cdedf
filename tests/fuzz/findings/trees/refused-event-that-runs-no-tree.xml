<behavior name="main" agenttype="Npc" version="5">
  <node class="Noop" id="0"><attachment class="Event" id="1" flag="event"><property Task="Self.Npc::alarm()" /><property TriggerMode="Return" /></attachment></node>
</behavior>
