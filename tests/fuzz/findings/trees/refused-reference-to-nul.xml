<behavior name="first&#0;second" agenttype="Npc" version="5">

  <node class="Noop" id="0" />
</behavior>
