<behavior name="first&#x1F600;&#233;second" agenttype="Npc" version="5">

  <node class="Noop" id="0" />
</behavior>
