<behavior name="main" agenttype="Npc" version="5">
  <pars><par name="_$local_task_param_$_-1" type="int" value="0" /></pars>
  <node class="Noop" id="0" />
</behavior>
