#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "cognition/behaviour/runner.h"
#include "cognition/behaviour/tree_transfer.h"
#include "server/sim/activity/shows.h"
#include "server/sim/behaviour/actions.h"
#include "server/sim/entity/alarms.h"
#include "server/sim/entity/chunks.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim {

inline constexpr std::size_t kEventsHeardPerTickMax = 8;

// The running tree of each NPC. A tree is ticked only when its deadline or its signal comes.
class BehaviourTrees {
 public:
  using Warn = std::function<void(const std::string&)>;

  // `warn`, if set, hears of the first fault at each node.
  BehaviourTrees(Town& town, Shows& shows, const Modules& modules, int threads, Warn warn);

  // After a reload: takes over each attribute that still has its name and its kind. With
  // `only`, it takes just the attributes of those names.
  void inherit_attributes(const BehaviourTrees& previous,
                          const std::set<std::string>* only = nullptr);
  // For one who has just started the very tree that it was running: goes on from where that was.
  // False, with nothing changed, if it cannot.
  bool inherit_tree(NpcId npc, const BehaviourTrees& previous, NpcId former,
                    const behaviour::TreeTransfer& transfer);

  // One who is spawned has the attributes of birth.
  void add(NpcId npc);
  // For Program::read_attribute and write_attribute.
  std::byte* attributes_of(NpcId npc) { return attributes_.data() + npc * attribute_bytes_; }
  const std::byte* attributes_of(NpcId npc) const {
    return attributes_.data() + npc * attribute_bytes_;
  }

  // The tree first runs at the next think().
  void start(NpcId npc, const behaviour::Invocation& activity);
  // A tree that has just been started first runs at that tick instead.
  void postpone(NpcId npc, proto::Tick tick) { alarms_.set(npc, tick); }
  // Aborts the tree, if one runs.
  void stop(NpcId npc);
  // Forgets it, with no last word.
  void discard(NpcId npc);
  void end_walk(const nav::Arrival& arrival);
  // Its tree hears the event at the next think(), if it listens for any.
  void post(NpcId npc, behaviour::Symbol event, double value);
  // Posts an event from over a border to those in its reach.
  void hear(const RemoteEvent& remote_event);
  // Its tree, if one runs, looks again at the next think().
  void rouse(NpcId npc);
  // Ticks every tree that is due.
  void think();
  // Before commands between two ticks, so that trees see the town as it is then.
  void forget_neighbours();

  // A greeting is a second tree, whose bytes the caller keeps.
  behaviour::Outcome tick_greeting(NpcId npc, proto::AvatarId avatar, std::span<std::byte> state);

  // False once a fault has aborted its tree, and where none was started.
  bool has_tree(NpcId npc) const { return trees_[npc] != kNoTree; }
  // Logs a fault in a creature's tree, once for each text.
  void warn_of_creature_fault(const std::string& fault);
  // As indexes into Program::nodes(), each after its parent.
  std::vector<std::uint32_t> running_nodes(NpcId npc) const;
  std::uint64_t tick_count() const { return tick_count_; }
  std::uint64_t fault_count() const { return fault_count_; }
  // The shared state is read first.
  void serialize_shared(StateStream& stream);
  void serialize(NpcId npc, StateStream& stream);
  void carry_traveller(NpcId npc, StateStream& stream);

 private:
  static constexpr behaviour::TreeId kNoTree = UINT16_MAX;

  struct Worker {
    Worker(Town& town, Blackboard& blackboard)
        : actions(town, blackboard), runner(town.world.program, actions, town.world.seed) {}
    Actions actions;
    behaviour::Runner runner;
    std::vector<behaviour::Instance> instances;
  };
  // Each group's NPCs have room for the largest tree of their schedule and of any show.
  struct Shelf {
    std::size_t offset;
    std::size_t stride;
  };

  // Null where the tree does not fit its shelf.
  const std::byte* shelved_state(NpcId npc) const;
  const std::byte* state_of(NpcId npc) const;
  behaviour::Instance instance(NpcId npc);
  Worker& ready_worker();
  behaviour::Outcome tick(NpcId npc, behaviour::Runner& runner);
  void tick_chunk(std::span<const NpcId> npcs, std::vector<Effect>& effects,
                  std::span<behaviour::Outcome> outcomes);
  behaviour::TreeId tree_of(NpcId npc, proto::AvatarId greeted) const;
  void report_fault(NpcId npc, behaviour::TreeId tree, const behaviour::Outcome& outcome);
  void end_failed_activity(NpcId npc);
  void apply_own_effects();
  void make_room_for_tree(NpcId npc);
  void serialize_inbox(std::vector<Effect::Emit>& inbox, StateStream& stream) const;

  // minds_effects.cpp
  void post_within(glm::vec3 centre, const Effect::Emit& emit, NpcId but_for);
  void apply(const Effect& effect);
  void apply(const Effect& effect, const nav::Goal& goal);
  void apply(const Effect& effect, const Effect::Stroll& stroll);
  void apply(const Effect& effect, Effect::Stop stop);
  void apply(const Effect& effect, Effect::Face face);
  void apply(const Effect& effect, Effect::Play play);
  void apply(const Effect& effect, const Effect::Announce& announce);
  void apply(const Effect& effect, Effect::Log log);
  void apply(const Effect& effect, Effect::ClaimSlot claim);
  void apply(const Effect& effect, Effect::ReleaseSlot release);
  void apply(const Effect& effect, Effect::Emit emit);
  void apply(const Effect& effect, const Effect::WriteShared& write);
  void apply(const Effect& effect, const Effect::Perform& perform);

  Town& town_;
  Shows& shows_;
  Warn warn_;
  std::vector<Shelf> shelves_;
  base::HugeVector<std::byte> states_;
  absl::flat_hash_map<NpcId, std::vector<std::byte>> unshelved_states_;
  std::size_t attribute_bytes_;
  std::vector<std::byte> attributes_;
  std::vector<behaviour::TreeId> trees_;
  std::vector<std::uint8_t> awaited_signals_;
  Blackboard blackboard_;
  Alarms alarms_;
  // Events to be heard at the next think(), and those being heard.
  std::map<NpcId, std::vector<Effect::Emit>> posted_;
  std::map<NpcId, std::vector<Effect::Emit>> delivered_;
  std::set<std::uint32_t> nodes_warned_of_;
  std::set<std::string> creature_faults_warned_of_;
  std::uint64_t tick_count_ = 0;
  std::uint64_t fault_count_ = 0;

  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<NpcId> due_;
  std::vector<behaviour::Outcome> outcomes_;  // Of those due.
  Chunks<Effect> effects_;
  std::vector<Effect> own_effects_;  // Of calls made outside think().
};

}  // namespace townsfolk::sim
