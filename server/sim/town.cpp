#include "server/sim/town.h"

namespace townsfolk::sim {

namespace {

nav::GroundPoint first_position(NpcId npc, const world::World& world, const Town* previous) {
  if (previous != nullptr && npc < previous->world.npc_count()) {
    return *world.mesh->nearest(previous->position(npc).position, 8 * nav::kLevelExtentMaxM);
  }
  if (world.homes[npc] != world::kNoPlace) return world.places[world.homes[npc]].ground;
  Random random(world.seed, npc, purpose("birthplace"));
  return world.mesh->random_point(random);
}

}  // namespace

Town::Town(const world::World& rules, bool record_happenings, const Town* previous)
    : world(rules),
      mesh(*rules.mesh),
      calendar(schedule::Moment::on(1, rules.clock.start_s), rules.clock.ticks_per_day),
      crowd(*rules.router, {.seed = rules.seed}),
      stations(rules),
      publisher(rules, crowd),
      decisions(rules.npc_count()),
      recording(record_happenings) {
  if (previous != nullptr) {
    tick = previous->tick;
    calendar.set(tick, previous->now());
    avatars = previous->avatars;
  }
  crowd.reserve(world.npc_count());
  for (NpcId npc = 0; npc < world.npc_count(); ++npc) {
    const bool living = world.is_living(npc);
    crowd.add(npc, first_position(npc, world, previous),
              living ? world.speed_m_s(npc) : world::kWalkingSpeedMS);
    if (!living) crowd.set_present(npc, false);
  }
}

void Town::decide(NpcId npc, Decision::Kind kind, PlaceId place, behaviour::TreeId activity) {
  const auto second = static_cast<std::uint32_t>(schedule::floor_divide(now().ms, 1000));
  decisions.add(npc, {second, place, activity, kind});
}

void Town::record(Happening happening) {
  if (!recording) return;
  happening.position = position(happening.npc).position;
  happenings.push_back(happening);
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
