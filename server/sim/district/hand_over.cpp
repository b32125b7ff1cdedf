#include "server/sim/district/hand_over.h"

#include <algorithm>

#include "server/sim/activity/activities.h"
#include "server/sim/module/population.h"
#include "server/sim/snapshot/save_frame.h"
#include "server/sim/town/serialize.h"

namespace townsfolk::sim {

HandOver::HandOver(const Services& services, const Modules& modules)
    : services_(services), modules_(modules), builds_(build_fingerprints(services.town.world)) {}

std::pair<PlaceId, bool> HandOver::carry(NpcId npc, proto::Tick packed_at,
                                         StateStream& stream) const {
  Town& town = services_.town;
  // Word of a new calendar reaches districts a tick or two apart.
  const std::int64_t zero_ms = town.calendar.at(0).ms;
  const std::int64_t their_zero_ms = stream.value(zero_ms);
  const bool is_recent =
      (static_cast<double>(town.tick) - static_cast<double>(packed_at)) * town.game_s_per_tick <
      schedule::kSecondsPerDay;
  const bool same_calendar =
      is_recent && their_zero_ms >= zero_ms - kNudgeMaxMs && their_zero_ms <= zero_ms + kNudgeMaxMs;
  PlaceId seat = services_.seats.seat_of(npc);
  serialize_place_or_none(town.world, seat, stream);
  town.crowd.carry_traveller(npc, stream);
  town.replicator.carry_traveller(npc, stream);
  town.stations.serialize(npc, stream);
  town.decisions.serialize(town.world, npc, stream);
  services_.agenda.carry_traveller(npc, same_calendar, stream);
  services_.trees.carry_traveller(npc, stream);
  services_.activities.serialize(npc, stream);
  stream.require(!services_.activities.is_spectator(npc), "a step of an errand");
  for (const auto& module : modules_) module->carry_traveller(npc, stream);
  stream.require(stream.unread_bytes() == 0, "the length of an NPC's state");
  return {seat, same_calendar};
}

Traveller HandOver::pack(NpcId npc) const {
  const Town& town = services_.town;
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

bool HandOver::is_of_this_world(const Traveller& traveller) const {
  const world::World& world = services_.town.world;
  if (traveller.id < proto::kFirstPassingId) return world.is_living(traveller.id);
  return traveller.id != proto::kNoNpc && traveller.entry < world.people.size();
}

bool HandOver::unpack(const Traveller& traveller, PlaceId home) {
  Town& town = services_.town;
  const NpcId npc = town.roster.admit(traveller.id, traveller.entry, traveller.name, home);
  town.crowd.reassign(npc, traveller.id, town.roster.speed_m_s(npc));
  town.replicator.add_traveller(npc);
  town.decisions.clear(npc);
  if (const auto build = std::ranges::find(builds_, traveller.build); build != builds_.end()) {
    try {
      StateStream in(traveller.state, 1 + (build - builds_.begin()));
      const auto [seat, same_calendar] = carry(npc, traveller.tick, in);
      services_.activities.settle_in(npc, seat, same_calendar);
      return true;
    } catch (const DamagedState&) {
      discard(npc);
    }
  }
  services_.population.give_life(npc, town.nearest_ground(traveller.position));
  return false;
}

// What was half read may hold anything, so none of it is looked at.
void HandOver::discard(NpcId npc) {
  Town& town = services_.town;
  for (const auto& module : modules_) module->remove(npc);
  services_.activities.discard(npc);
  town.crowd.set_present(npc, false);
  town.crowd.reassign(npc, town.roster.id_of(npc), town.roster.speed_m_s(npc));
  town.replicator.remove(npc);
  town.replicator.add_traveller(npc);
  town.decisions.clear(npc);
}

}  // namespace townsfolk::sim
