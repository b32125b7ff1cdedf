#include "server/sim/inspect/read_state.h"

namespace townsfolk::sim {
namespace {

// How far outside a place an NPC may stand while an activity with no place interrupts it there.
constexpr float kInterruptedNearM = 3;

bool is_near_station(Slot npc, const Town& town) {
  const PlaceId place = town.stations.place(npc);
  if (place == world::kNoPlace) return false;
  const float away_m =
      nav::distance_between(town.position(npc).position, town.world.places[place].ground.position);
  return away_m <= town.world.kind_of(place).radius_m + kInterruptedNearM;
}

bool has_reached_station(Slot npc, const Town& town, const Activities& activities) {
  const PlaceId place = town.stations.place(npc);
  const ActivityId top = activities.top(npc);
  // A tree may have taken the NPC indoors at another place.
  if (town.entities.indoors(npc))
    return is_near_station(npc, town) && town.world.kind_of(place).indoors;
  if (top == ActivityId::kSchedule ||
      activities.stacks().find(npc, top)->activity.place != world::kNoPlace) {
    return activities.step(npc) == Step::kActive;
  }
  // A talk or a hold keeps the place of the activity under it, wherever the NPC is.
  return is_near_station(npc, town);
}

}  // namespace

NpcState read_state(Slot npc, const Town& town, const Agenda& agenda,
                    const Activities& activities) {
  const ActivityStacks& stacks = activities.stacks();
  const bool is_due =
      !activities.has_arrived(npc) && !stacks.has_any(npc, &ActivityKind::replaces_day);
  NpcState state{.role = town.entities.role(npc),
                 .has_left_town =
                     town.entities.indoors(npc) && stacks.has_any(npc, &ActivityKind::leaves_town),
                 .place = town.stations.place(npc),
                 .is_at_place = has_reached_station(npc, town, activities),
                 .indoors = town.entities.indoors(npc),
                 .is_within_row = stacks.kind(stacks.top(npc)).is_call &&
                                  stacks.frames(npc).size() == 2 &&
                                  stacks.find(npc, ActivityId::kSchedule) != nullptr,
                 .row_activity = agenda.row(npc).activity.tree,
                 .late_s = is_due ? agenda.late_s(npc) : 0};
  if (const proto::NameId activity = town.entities.doing(npc).activity; activity != 0) {
    state.activity = activity - world::activity_id(0);
  }
  return state;
}

}  // namespace townsfolk::sim
