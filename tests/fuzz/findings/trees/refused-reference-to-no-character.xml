<behavior name="first&#9223372036854775807;second" agenttype="Npc" version="5">

  <node class="Noop" id="0" />
</behavior>
