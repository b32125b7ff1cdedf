<behavior name="first&#10;second" agenttype="Npc" version="5">
  <node class="Noop" id="0" />
</behavior>
