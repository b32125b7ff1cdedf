#pragma once

#include <absl/container/btree_map.h>
#include <absl/status/statusor.h>

#include <memory>
#include <string>

#include "server/sim/director/checks.h"
#include "server/sim/faculty.h"

namespace townsfolk::v1 {
class SetSchedule;
}

namespace townsfolk::sim {

// The schedules that the game has given to single NPCs.
class GivenSchedules {
 public:
  GivenSchedules(const Core& core, PlaceNames& names) : core_(core), names_(names) {}
  // One that names something which the new world lacks is dropped.
  void inherit(const GivenSchedules& previous);

  absl::Status obey(const v1::SetSchedule& order);
  void forget(NpcId npc) { orders_.erase(npc); }

  void carry_state(StateStream& stream);
  void carry_traveller(NpcId npc, StateStream& stream);

 private:
  using Schedule = std::shared_ptr<const world::Schedule>;

  absl::StatusOr<Schedule> named_schedule(const std::string& name) const;
  absl::StatusOr<Schedule> schedule_of_rows(const v1::SetSchedule& order) const;

  void check_order(NpcId npc, const StateStream& stream) const;

  const Core& core_;
  PlaceNames& names_;
  // Each order as it is on the wire. It holds names, which outlast a reload as numbers would not.
  absl::btree_map<NpcId, std::string> orders_;
};

}  // namespace townsfolk::sim
