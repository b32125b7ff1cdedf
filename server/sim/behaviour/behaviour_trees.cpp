#include "server/sim/behaviour/behaviour_trees.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cognition/behaviour/attribute_transfer.h"
#include "server/sim/town/serialize.h"

namespace townsfolk::sim {

BehaviourTrees::BehaviourTrees(Town& town, Shows& shows, const Modules& modules, int threads,
                               Warn warn)
    : town_(town),
      shows_(shows),
      warn_(std::move(warn)),
      attribute_bytes_(town.world.program.initial_attributes().size()),
      trees_(town.roster.slot_count(), kNoTree),
      awaited_signals_(town.roster.slot_count()),
      blackboard_(town, modules),
      alarms_(town.roster.slot_count()) {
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
  for (const NpcId npc : town.roster.living()) add(npc);
  for (int i = 0; i < threads; ++i) workers_.push_back(std::make_unique<Worker>(town, blackboard_));
  shows.runs_template = [this](NpcId npc) {
    // No tree runs indoors.
    if (!has_tree(npc)) return town_.replicator.indoors(npc);
    return !behaviour::has_ended(town_.world.program, trees_[npc], state_of(npc));
  };
}

void BehaviourTrees::add(NpcId npc) {
  std::ranges::copy(town_.world.program.initial_attributes(), attributes_of(npc));
  blackboard_.walks[npc] = behaviour::Status::kSuccess;
}

void BehaviourTrees::inherit_attributes(const BehaviourTrees& previous,
                                        const std::set<std::string>* only) {
  const behaviour::Program& old = previous.town_.world.program;
  const behaviour::Program& program = town_.world.program;
  const behaviour::AttributeTransfer transfer(old, program, only);
  if (transfer.empty()) return;
  for (const NpcId npc : town_.roster.living()) {
    if (const auto former = previous.town_.roster.slot_of(town_.roster.id_of(npc))) {
      transfer.copy(previous.attributes_of(*former), attributes_of(npc));
    }
  }
  const std::span<const std::byte> initial = program.initial_attributes();
  for (const auto& [old_owner, bytes] : previous.blackboard_.attributes) {
    const std::optional<behaviour::Symbol> owner = program.find_text(old.texts()[old_owner]);
    if (!owner) continue;
    std::vector<std::byte>& held = blackboard_.attributes[*owner];
    if (held.empty()) held.assign(initial.begin(), initial.end());
    transfer.copy(bytes.data(), held.data());
  }
}

bool BehaviourTrees::inherit_tree(NpcId npc, const BehaviourTrees& previous, NpcId former,
                                  const behaviour::TreeTransfer& transfer) {
  if (trees_[npc] == kNoTree || previous.trees_[former] == kNoTree) {
    return trees_[npc] == previous.trees_[former];
  }
  // The slot that it claimed may be gone.
  if (previous.blackboard_.claims[former] != Claim::kNone) return false;
  const auto state = transfer.translate(previous.trees_[former], previous.state_of(former));
  if (!state) return false;
  std::ranges::copy(*state, instance(npc).state);
  awaited_signals_[npc] = previous.awaited_signals_[former];
  blackboard_.walks[npc] = previous.blackboard_.walks[former];
  alarms_.set(npc, previous.alarms_.due(former));
  return true;
}

void BehaviourTrees::forget_neighbours() {
  blackboard_.npcs.forget();
  blackboard_.players.forget();
}

const std::byte* BehaviourTrees::shelved_state(NpcId npc) const {
  if (npc >= town_.world.npc_count()) return nullptr;
  const world::Group& group = town_.world.group_of(npc);
  const Shelf& shelf = shelves_[&group - town_.world.groups.data()];
  if (town_.world.program.state_bytes(trees_[npc]) > shelf.stride) return nullptr;
  return states_.data() + shelf.offset + (npc - group.first) * shelf.stride;
}

const std::byte* BehaviourTrees::state_of(NpcId npc) const {
  const std::byte* shelved = shelved_state(npc);
  return shelved != nullptr ? shelved : unshelved_states_.at(npc).data();
}

behaviour::Instance BehaviourTrees::instance(NpcId npc) {
  return {trees_[npc], const_cast<std::byte*>(state_of(npc)), attributes_of(npc), npc};
}

BehaviourTrees::Worker& BehaviourTrees::ready_worker() {
  Worker& worker = *workers_[worker_index()];
  worker.runner.set_time(town_.tick);
  return worker;
}

void BehaviourTrees::apply_own_effects() {
  // A module that performs one of these may stop another tree, which has effects of its own.
  for (const Effect& effect : std::exchange(own_effects_, {})) apply(effect);
}

void BehaviourTrees::make_room_for_tree(NpcId npc) {
  if (shelved_state(npc) == nullptr) {
    unshelved_states_[npc].resize(town_.world.program.state_bytes(trees_[npc]));
  }
}

void BehaviourTrees::start(NpcId npc, const behaviour::Invocation& activity) {
  trees_[npc] = activity.tree;
  make_room_for_tree(npc);
  town_.world.program.start(activity, instance(npc).state);
  alarms_.set(npc, town_.tick);
}

void BehaviourTrees::stop(NpcId npc) {
  if (trees_[npc] == kNoTree) return;
  Worker& worker = ready_worker();
  worker.actions.act_for(npc, own_effects_);
  worker.runner.abort(instance(npc));
  apply_own_effects();
  shows_.unclaim(npc);
  discard(npc);
}

void BehaviourTrees::discard(NpcId npc) {
  blackboard_.claims[npc] = Claim::kNone;
  if (!unshelved_states_.empty()) unshelved_states_.erase(npc);
  posted_.erase(npc);
  trees_[npc] = kNoTree;
  awaited_signals_[npc] = 0;
  alarms_.set(npc, Alarms::kOff);
}

void BehaviourTrees::end_walk(const nav::Arrival& arrival) {
  const NpcId npc = arrival.agent;
  blackboard_.walks[npc] =
      arrival.reached ? behaviour::Status::kSuccess : behaviour::Status::kFailure;
  if ((awaited_signals_[npc] & behaviour::kArrival) != 0) alarms_.set(npc, town_.tick);
}

void BehaviourTrees::post(NpcId npc, behaviour::Symbol event, double value) {
  if ((awaited_signals_[npc] & behaviour::kEvent) == 0) return;
  std::vector<Effect::Emit>& inbox = posted_[npc];
  if (inbox.size() < kEventsHeardPerTickMax) inbox.push_back({event, 0, value});
  alarms_.set(npc, town_.tick);
}

void BehaviourTrees::rouse(NpcId npc) {
  if (trees_[npc] != kNoTree) alarms_.set(npc, town_.tick);
}

// A tree that hears an event runs at once, and that counts as its tick.
behaviour::Outcome BehaviourTrees::tick(NpcId npc, behaviour::Runner& runner) {
  const behaviour::Instance running = instance(npc);
  const auto inbox = delivered_.find(npc);
  if (inbox == delivered_.end()) return runner.tick(running);
  std::optional<behaviour::Outcome> outcome;
  for (const Effect::Emit& letter : inbox->second) {
    const behaviour::Value value = behaviour::Value::of_real(letter.value);
    if (runner.hear(running, letter.event, {&value, 1})) outcome = runner.tick(running);
    if (outcome && outcome->fault != behaviour::Fault::kNone) break;
  }
  return outcome ? *outcome : runner.tick(running);
}

behaviour::TreeId BehaviourTrees::tree_of(NpcId npc, proto::AvatarId greeted) const {
  return greeted == proto::kNoAvatar ? trees_[npc] : town_.world.greeting.activity.tree;
}

void BehaviourTrees::report_fault(NpcId npc, behaviour::TreeId tree,
                                  const behaviour::Outcome& outcome) {
  ++fault_count_;
  town_.record({.kind = TraceEvent::Kind::kTreeFailed,
                .npc = npc,
                .place = town_.stations.place(npc),
                .activity = tree,
                .subject = outcome.fault_node,
                .fault = outcome.fault});
  if (!warn_ || !nodes_warned_of_.insert(outcome.fault_node).second) return;
  const behaviour::NodeInfo& node = town_.world.program.nodes()[outcome.fault_node];
  warn_(fmt::format("{}:{}:{}: warning: the template {} failed for NPC {}: {}", node.file,
                    node.line, node.column, world::quote(town_.world.templates[tree]),
                    town_.roster.id_of(npc), describe(outcome.fault)));
}

// The runner has aborted the tree already. The NPC has no activity until it is given another.
void BehaviourTrees::end_failed_activity(NpcId npc) {
  const behaviour::TreeId tree = trees_[npc];
  const PlaceId place = town_.stations.place(npc);
  shows_.unclaim(npc);
  discard(npc);
  town_.replicator.set_activity(npc, 0, town_.tick);
  town_.record({TraceEvent::Kind::kActivityEnded, npc, place, tree});
  town_.decide(npc, Decision::Kind::kTreeFailed, place, tree);
}

void BehaviourTrees::warn_of_creature_fault(const std::string& fault) {
  if (warn_ && creature_faults_warned_of_.insert(fault).second) {
    warn_("a creature's template failed at " + fault);
  }
}

void BehaviourTrees::tick_chunk(std::span<const NpcId> npcs, std::vector<Effect>& effects,
                                std::span<behaviour::Outcome> outcomes) {
  Worker& worker = ready_worker();
  worker.actions.act_for(npcs.front(), effects);
  if (delivered_.lower_bound(npcs.front()) == delivered_.upper_bound(npcs.back())) {
    worker.instances.clear();
    for (const NpcId npc : npcs) worker.instances.push_back(instance(npc));
    worker.runner.tick_all(worker.instances, outcomes);
    return;
  }
  for (std::size_t i = 0; i < npcs.size(); ++i) {
    worker.actions.select(npcs[i]);
    outcomes[i] = tick(npcs[i], worker.runner);
  }
}

void BehaviourTrees::think() {
  constexpr std::size_t kChunkNpcs = 128;
  alarms_.take_due(town_.tick, due_);
  outcomes_.resize(due_.size());
  delivered_ = std::exchange(posted_, {});
  tick_count_ += due_.size();
  effects_.run<NpcId>(due_, kChunkNpcs, [&](std::span<const NpcId> chunk, auto& effects) {
    tick_chunk(chunk, effects,
               std::span(outcomes_).subspan(chunk.data() - due_.data(), chunk.size()));
  });
  for (std::size_t i = 0; i < due_.size(); ++i) {
    alarms_.set(due_[i], outcomes_[i].wake_tick);
    awaited_signals_[due_[i]] = outcomes_[i].signals;
  }
  effects_.for_each_result([&](const Effect& effect) { apply(effect); });
  for (std::size_t i = 0; i < due_.size(); ++i) {
    if (outcomes_[i].fault == behaviour::Fault::kNone || trees_[due_[i]] == kNoTree) continue;
    report_fault(due_[i], trees_[due_[i]], outcomes_[i]);
    end_failed_activity(due_[i]);
  }
}

behaviour::Outcome BehaviourTrees::tick_greeting(NpcId npc, proto::AvatarId avatar,
                                                 std::span<std::byte> state) {
  const behaviour::Instance greeting{town_.world.greeting.activity.tree, state.data(),
                                     attributes_of(npc), npc};
  Worker& worker = ready_worker();
  worker.actions.act_for(npc, own_effects_, avatar);
  const behaviour::Outcome outcome = worker.runner.tick(greeting);
  apply_own_effects();
  if (outcome.fault != behaviour::Fault::kNone) report_fault(npc, greeting.tree, outcome);
  return outcome;
}

std::vector<std::uint32_t> BehaviourTrees::running_nodes(NpcId npc) const {
  if (trees_[npc] == kNoTree) return {};
  return behaviour::running_nodes(town_.world.program, trees_[npc], state_of(npc));
}

void BehaviourTrees::serialize_inbox(std::vector<Effect::Emit>& inbox, StateStream& stream) const {
  inbox.resize(stream.item_count(inbox.size()));
  for (Effect::Emit& letter : inbox) {
    serialize_symbol(town_.world, letter.event, stream);
    stream.finite_fields(letter.value);
  }
}

void BehaviourTrees::serialize_shared(StateStream& stream) {
  if (stream.reading()) {
    std::ranges::fill(trees_, kNoTree);
    unshelved_states_.clear();
    alarms_.clear();
  }
  serialize_entries(posted_, stream, [&](NpcId& npc, std::vector<Effect::Emit>& inbox) {
    serialize_slot(town_, npc, stream);
    serialize_inbox(inbox, stream);
  });
  serialize_entries(blackboard_.attributes, stream, [&](behaviour::Symbol& owner, auto& bytes) {
    serialize_symbol(town_.world, owner, stream);
    bytes.resize(attribute_bytes_);
    serialize_attributes(town_, bytes.data(), stream);
  });
}

void BehaviourTrees::serialize(NpcId npc, StateStream& stream) {
  using behaviour::Status;
  stream.field_within(blackboard_.walks[npc], Status::kSuccess, Status::kRunning, "a walk's end");
  stream.field_within(blackboard_.claims[npc], Claim::kNone, Claim::kRefused, "a claim");
  serialize_attributes(town_, attributes_of(npc), stream);
  if (!stream.value(trees_[npc] != kNoTree)) {
    if (stream.reading()) awaited_signals_[npc] = 0;
    return;
  }
  serialize_tree(town_.world, trees_[npc], stream);
  if (stream.reading()) make_room_for_tree(npc);
  serialize_tree_state(town_.world, trees_[npc], instance(npc).state, stream);
  stream.fields(awaited_signals_[npc]);
  alarms_.serialize(npc, stream);
}

void BehaviourTrees::carry_traveller(NpcId npc, StateStream& stream) {
  serialize(npc, stream);
  if (stream.value(posted_.contains(npc))) serialize_inbox(posted_[npc], stream);
}

}  // namespace townsfolk::sim
