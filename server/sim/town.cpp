#include "server/sim/town.h"

namespace townsfolk::sim {

Town::Town(const world::World& rules, bool record_happenings)
    : world(rules),
      mesh(*rules.mesh),
      calendar(schedule::Moment::on(1, rules.clock.start_s), rules.clock.ticks_per_day),
      crowd(*rules.router, {.seed = rules.seed}),
      stations(rules),
      publisher(rules, crowd),
      recording(record_happenings) {
  crowd.reserve(world.npc_count());
  for (NpcId npc = 0; npc < world.npc_count(); ++npc) {
    Random random(world.seed, npc, purpose("birthplace"));
    const PlaceId home = world.homes[npc];
    crowd.add(npc, home == world::kNoPlace ? mesh.random_point(random) : world.places[home].ground,
              world.speed_m_s(npc));
  }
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
