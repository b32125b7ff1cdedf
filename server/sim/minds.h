#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cognition/behaviour/runner.h"
#include "server/sim/actions.h"
#include "server/sim/alarms.h"
#include "server/sim/chunks.h"
#include "server/sim/town.h"

namespace townsfolk::sim {

// The running tree of each NPC. A tree is ticked only when its deadline or its signal comes.
class Minds {
 public:
  Minds(Town& town, int threads);

  // The tree first runs at the next think().
  void start(NpcId npc, const behaviour::Invocation& activity);
  // Aborts the tree, if one runs.
  void stop(NpcId npc);
  void end_walk(const nav::Arrival& arrival);
  // Ticks every tree that is due.
  void think();

  // A greeting is a second tree, whose bytes the caller keeps.
  behaviour::Outcome tick_greeting(NpcId npc, proto::AvatarId avatar, std::span<std::byte> state);

  // As indexes into Program::nodes(), each after its parent.
  std::vector<std::uint32_t> running_nodes(NpcId npc) const;
  void write_state(NpcId npc, StateWriter& out) const;

 private:
  static constexpr behaviour::TreeId kNoTree = UINT16_MAX;

  struct Worker {
    Worker(Town& town, std::vector<behaviour::Status>& walks)
        : actions(town, walks), runner(town.world.program, actions, town.world.seed) {}
    Actions actions;
    behaviour::Runner runner;
  };
  // Each group's NPCs have room for the largest tree that they can be given.
  struct Shelf {
    std::size_t offset;
    std::size_t stride;
  };

  std::size_t state_offset(NpcId npc) const;
  behaviour::Instance instance(NpcId npc);
  Worker& ready_worker();
  void apply_own_effects();

  Town& town_;
  std::vector<Shelf> shelves_;
  std::vector<std::byte> states_;
  std::size_t attribute_bytes_;
  std::vector<std::byte> attributes_;
  std::vector<behaviour::TreeId> trees_;
  std::vector<std::uint8_t> awaited_signals_;
  std::vector<behaviour::Status> walks_;
  Alarms alarms_;

  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<NpcId> due_;
  std::vector<behaviour::Outcome> outcomes_;  // Of those due.
  Chunks<Effect> effects_;
  std::vector<Effect> own_effects_;  // Of calls made outside think().
};

}  // namespace townsfolk::sim
