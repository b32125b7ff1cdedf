#pragma once

#include <absl/container/btree_map.h>
#include <absl/status/statusor.h>

#include <memory>
#include <string>

#include "server/sim/module/module.h"
#include "server/sim/module/order_checks.h"

namespace townsfolk::v1 {
class SetSchedule;
}

namespace townsfolk::sim {

// The schedules that the game has given to single NPCs.
class GivenSchedules {
 public:
  GivenSchedules(const Services& services, PlaceNames& names)
      : services_(services), names_(names) {}
  // One that names something which the new world lacks is dropped.
  void inherit(const GivenSchedules& previous);

  absl::Status handle(const v1::SetSchedule& order);
  void forget(NpcId npc) { orders_.erase(npc); }

  void serialize(StateStream& stream);
  void carry_traveller(NpcId npc, StateStream& stream);

 private:
  using Schedule = std::shared_ptr<const world::Schedule>;

  absl::StatusOr<Schedule> named_schedule(const std::string& name) const;
  absl::StatusOr<Schedule> schedule_of_rows(const v1::SetSchedule& order) const;

  void check_order(NpcId npc, const StateStream& stream) const;

  const Services& services_;
  PlaceNames& names_;
  // Each order as it is on the wire. It holds names, which outlast a reload as numbers would not.
  absl::btree_map<NpcId, std::string> orders_;
};

}  // namespace townsfolk::sim
