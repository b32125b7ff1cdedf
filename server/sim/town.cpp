#include "server/sim/town.h"

namespace townsfolk::sim {

Town::Town(const world::World& rules, bool record_happenings, const Town* previous,
           bool to_be_restored)
    : world(rules),
      mesh(*rules.mesh),
      calendar(schedule::Moment::on(1, rules.clock.start_s), rules.clock.ticks_per_day),
      game_s_per_tick(rules.clock.game_s_per_real_s() / proto::kTicksPerSecond),
      roster(rules, previous != nullptr ? &previous->roster : nullptr),
      crowd(*rules.router, {.seed = rules.seed}),
      stations(rules, roster.slot_count()),
      publisher(rules, roster, crowd),
      decisions(roster.slot_count()),
      restoring(to_be_restored),
      recording(record_happenings) {
  if (previous != nullptr) {
    first_tick = tick = previous->tick;
    elapsed_before_s = previous->elapsed_game_s();
    calendar.set(tick, previous->now());
    avatars = previous->avatars;
    detail = previous->detail;
  }
  crowd.reserve(roster.slot_count());
  const nav::GroundPoint anywhere = birthplace(proto::kNoNpc);
  for (NpcId npc = 0; npc < roster.slot_count(); ++npc) {
    if (!roster.is_living(npc)) {
      crowd.set_present(crowd.add(npc, anywhere, world::kWalkingSpeedMS), false);
      continue;
    }
    const std::optional<NpcId> former = roster.former_slot(npc);
    const nav::GroundPoint ground =
        former ? *mesh.nearest(previous->position(*former).position, 8 * nav::kLevelExtentMaxM)
               : birthplace(npc);
    crowd.add(roster.id_of(npc), ground, roster.speed_m_s(npc));
  }
}

nav::GroundPoint Town::birthplace(NpcId npc) const {
  const bool living = roster.is_living(npc);
  if (living && roster.home(npc) != world::kNoPlace) return world.places[roster.home(npc)].ground;
  Random random(world.seed, living ? roster.id_of(npc) : npc, purpose("birthplace"));
  return mesh.random_point(random);
}

void Town::decide(NpcId npc, Decision::Kind kind, PlaceId place, behaviour::TreeId activity) {
  const auto second = static_cast<std::uint32_t>(schedule::floor_divide(now().ms, 1000));
  decisions.add(npc, {second, place, activity, kind});
}

void Town::record(Happening happening) {
  if (!recording) return;
  if (const NpcId npc = happening.npc; npc == proto::kNoNpc) {
    happening.position = world.places[happening.place].ground.position;
  } else {
    happening.npc = roster.id_of(npc);
    happening.position = position(npc).position;
    happening.role = roster.group_of(npc).role;
    happening.name = roster.name_of(npc);
  }
  happenings.push_back(std::move(happening));
}

void Town::note(NpcId npc, std::string_view event, std::vector<Note::Field> fields) {
  if (!recording) return;
  notes.push_back({event, roster.id_of(npc), roster.group_of(npc).role, position(npc).position,
                   std::move(fields)});
}

aoi::Bounds plan_bounds(const nav::Mesh& mesh) {
  const nav::Bounds& box = mesh.bounds();
  // A body on the very edge may round to just outside it.
  const auto wider = [](float metres, float by_m) {
    return std::clamp(metres + by_m, -nav::kLevelExtentMaxM, nav::kLevelExtentMaxM);
  };
  return {wider(box.low.x, -1), wider(box.low.z, -1), wider(box.high.x, 1), wider(box.high.z, 1)};
}

}  // namespace townsfolk::sim
