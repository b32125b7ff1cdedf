#include "server/sim/minds.h"

#include <algorithm>

namespace townsfolk::sim {

Minds::Minds(Town& town, int threads)
    : town_(town),
      attribute_bytes_(town.world.program.initial_attributes().size()),
      trees_(town.world.npc_count(), kNoTree),
      awaited_signals_(town.world.npc_count()),
      walks_(town.world.npc_count(), behaviour::Status::kSuccess),
      alarms_(town.world.npc_count()) {
  const behaviour::Program& program = town.world.program;
  std::size_t spectator_bytes = 0;
  for (const world::PlaceKind& kind : town.world.kinds) {
    if (!kind.event) continue;
    spectator_bytes = std::max(spectator_bytes, program.state_bytes(kind.event->invite.tree));
  }
  std::size_t total_bytes = 0;
  for (const world::Group& group : town.world.groups) {
    std::size_t stride = spectator_bytes;
    for (const world::Row& row : town.world.schedules[group.schedule].rows) {
      stride = std::max(stride, program.state_bytes(row.activity.tree));
    }
    shelves_.push_back({total_bytes, stride});
    total_bytes += stride * group.count;
  }
  states_.resize(total_bytes);
  attributes_.resize(attribute_bytes_ * trees_.size());
  for (const NpcId npc : town.world.living_npcs()) {
    std::ranges::copy(program.initial_attributes(), instance(npc).attributes);
  }
  for (int i = 0; i < threads; ++i) workers_.push_back(std::make_unique<Worker>(town, walks_));
}

std::size_t Minds::state_offset(NpcId npc) const {
  const world::Group& group = town_.world.group_of(npc);
  const Shelf& shelf = shelves_[&group - town_.world.groups.data()];
  return shelf.offset + (npc - group.first) * shelf.stride;
}

behaviour::Instance Minds::instance(NpcId npc) {
  return {trees_[npc], states_.data() + state_offset(npc),
          attributes_.data() + npc * attribute_bytes_, npc};
}

Minds::Worker& Minds::ready_worker() {
  Worker& worker = *workers_[worker_index()];
  worker.runner.set_time(town_.tick);
  return worker;
}

void Minds::apply_own_effects() {
  for (const Effect& effect : own_effects_) apply(town_, effect);
  own_effects_.clear();
}

void Minds::start(NpcId npc, const behaviour::Invocation& activity) {
  trees_[npc] = activity.tree;
  town_.world.program.start(activity, instance(npc).state);
  alarms_.set(npc, town_.tick);
}

void Minds::stop(NpcId npc) {
  if (trees_[npc] == kNoTree) return;
  Worker& worker = ready_worker();
  worker.actions.act_for(npc, own_effects_);
  worker.runner.abort(instance(npc));
  apply_own_effects();
  trees_[npc] = kNoTree;
  awaited_signals_[npc] = 0;
  alarms_.set(npc, Alarms::kOff);
}

void Minds::end_walk(const nav::Arrival& arrival) {
  const NpcId npc = arrival.agent;
  walks_[npc] = arrival.reached ? behaviour::Status::kSuccess : behaviour::Status::kFailure;
  if ((awaited_signals_[npc] & behaviour::kArrival) != 0) alarms_.set(npc, town_.tick);
}

void Minds::think() {
  constexpr std::size_t kChunkNpcs = 128;
  alarms_.take_due(town_.tick, due_);
  outcomes_.resize(due_.size());
  effects_.run<NpcId>(due_, kChunkNpcs, [&](std::span<const NpcId> chunk, auto& effects) {
    Worker& worker = ready_worker();
    for (const NpcId& npc : chunk) {
      worker.actions.act_for(npc, effects);
      outcomes_[&npc - due_.data()] = worker.runner.tick(instance(npc));
    }
  });
  for (std::size_t i = 0; i < due_.size(); ++i) {
    alarms_.set(due_[i], outcomes_[i].wake_tick);
    awaited_signals_[due_[i]] = outcomes_[i].signals;
  }
  effects_.for_each_result([&](const Effect& effect) { apply(town_, effect); });
}

behaviour::Outcome Minds::tick_greeting(NpcId npc, proto::AvatarId avatar,
                                        std::span<std::byte> state) {
  behaviour::Instance greeting = instance(npc);
  greeting.tree = town_.world.greeting.activity.tree;
  greeting.state = state.data();
  Worker& worker = ready_worker();
  worker.actions.act_for(npc, own_effects_, avatar);
  const behaviour::Outcome outcome = worker.runner.tick(greeting);
  apply_own_effects();
  return outcome;
}

std::vector<std::uint32_t> Minds::running_nodes(NpcId npc) const {
  if (trees_[npc] == kNoTree) return {};
  return behaviour::running_nodes(town_.world.program, trees_[npc],
                                  states_.data() + state_offset(npc));
}

void Minds::write_state(NpcId npc, StateWriter& out) const {
  out.put(trees_[npc], awaited_signals_[npc], walks_[npc], alarms_.due(npc));
  out.put_bytes(std::span(attributes_).subspan(npc * attribute_bytes_, attribute_bytes_));
  if (trees_[npc] == kNoTree) return;
  out.put_bytes(
      std::span(states_).subspan(state_offset(npc), town_.world.program.state_bytes(trees_[npc])));
}

}  // namespace townsfolk::sim
