#include "server/sim/district/luggage.h"

#include <algorithm>

#include "server/sim/carry.h"
#include "server/sim/errands.h"
#include "server/sim/population.h"
#include "server/sim/save_frame.h"

namespace townsfolk::sim {

Luggage::Luggage(const Core& core, const Faculties& faculties)
    : core_(core), faculties_(faculties), builds_(build_fingerprints(core.town.world)) {}

std::pair<PlaceId, bool> Luggage::carry(NpcId npc, proto::Tick packed_at,
                                        StateStream& stream) const {
  Town& town = core_.town;
  // Word of a new calendar reaches districts a tick or two apart.
  const std::int64_t zero_ms = town.calendar.at(0).ms;
  const std::int64_t their_zero_ms = stream.pass(zero_ms);
  const bool is_recent =
      (static_cast<double>(town.tick) - static_cast<double>(packed_at)) * town.game_s_per_tick <
      schedule::kSecondsPerDay;
  const bool same_calendar =
      is_recent && their_zero_ms >= zero_ms - kNudgeMaxMs && their_zero_ms <= zero_ms + kNudgeMaxMs;
  PlaceId seat = core_.seats.seat_of(npc);
  carry_place_or_none(town.world, seat, stream);
  town.crowd.carry_traveller(npc, stream);
  town.publisher.carry_traveller(npc, stream);
  town.stations.carry_state(npc, stream);
  town.decisions.carry_state(town.world, npc, stream);
  core_.agenda.carry_traveller(npc, same_calendar, stream);
  core_.minds.carry_traveller(npc, stream);
  core_.errands.carry_state(npc, stream);
  stream.require(!core_.errands.is_spectator(npc), "a step of an errand");
  for (const auto& faculty : faculties_) faculty->carry_traveller(npc, stream);
  stream.require(stream.unread_bytes() == 0, "the length of an NPC's state");
  return {seat, same_calendar};
}

Traveller Luggage::pack(NpcId npc) const {
  const Town& town = core_.town;
  StateStream out;
  carry(npc, town.tick, out);
  return {.id = town.roster.id_of(npc),
          .tick = town.tick,
          .entry = town.roster.group_of(npc).entry,
          .name = town.roster.name_of(npc),
          .position = town.position(npc).position,
          .build = builds_.back(),
          .state = {out.bytes().begin(), out.bytes().end()}};
}

bool Luggage::is_of_this_world(const Traveller& traveller) const {
  const world::World& world = core_.town.world;
  if (traveller.id < proto::kFirstPassingId) return world.is_living(traveller.id);
  return traveller.id != proto::kNoNpc && traveller.entry < world.people.size();
}

bool Luggage::unpack(const Traveller& traveller, PlaceId home) {
  Town& town = core_.town;
  const NpcId npc = town.roster.admit(traveller.id, traveller.entry, traveller.name, home);
  town.crowd.reassign(npc, traveller.id, town.roster.speed_m_s(npc));
  town.publisher.add_traveller(npc);
  town.decisions.clear(npc);
  if (const auto build = std::ranges::find(builds_, traveller.build); build != builds_.end()) {
    try {
      StateStream in(traveller.state, 1 + (build - builds_.begin()));
      const auto [seat, same_calendar] = carry(npc, traveller.tick, in);
      core_.errands.settle_in(npc, seat, same_calendar);
      return true;
    } catch (const DamagedState&) {
      discard(npc);
    }
  }
  core_.population.give_life(npc, town.nearest_ground(traveller.position));
  return false;
}

// What was half read may hold anything, so none of it is looked at.
void Luggage::discard(NpcId npc) {
  Town& town = core_.town;
  for (const auto& faculty : faculties_) faculty->remove(npc);
  core_.errands.discard(npc);
  town.crowd.set_present(npc, false);
  town.crowd.reassign(npc, town.roster.id_of(npc), town.roster.speed_m_s(npc));
  town.publisher.remove(npc);
  town.publisher.add_traveller(npc);
  town.decisions.clear(npc);
}

}  // namespace townsfolk::sim
