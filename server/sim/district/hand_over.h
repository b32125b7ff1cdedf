#pragma once

#include <optional>
#include <vector>

#include "server/sim/module/module.h"
#include "server/sim/town/border_messages.h"

namespace townsfolk::sim {

// Takes one NPC's share out of every module, and puts it into those of another town.
class HandOver {
 public:
  HandOver(const Services& services, const Modules& modules);

  // It changes nothing.
  Traveller pack(world::NpcId npc) const;
  // Whether that is somebody whom this world could have.
  bool is_of_this_world(const Traveller& traveller) const;
  // Needs that, and a slot for it. False if its state could not be read, so that it starts afresh.
  // `home` is as for Roster::admit.
  bool unpack(const Traveller& traveller, world::PlaceId home = world::kNoPlace);

 private:
  // Gives the seat that it held, and whether its row still fits this town's calendar.
  std::pair<world::PlaceId, bool> carry(world::NpcId npc, proto::Tick packed_at,
                                        StateStream& stream) const;
  void discard(world::NpcId npc);

  const Services& services_;
  const Modules& modules_;
  // As build_fingerprints() gives them.
  std::vector<std::uint64_t> builds_;
};

}  // namespace townsfolk::sim
