#include "server/sim/modules/creatures/neighbours.h"

namespace townsfolk::sim::creatures {

Neighbours::Neighbours(const world::LifeRules& rules, SpatialIndex& spatial) : rules_(rules) {
  for (const world::Species& kind : rules.species) {
    for (Layer*& each : layers_.emplace_back()) {
      each = &spatial.add_layer(EntityKind::kCreature, kind.reach_m);
    }
  }
}

void Neighbours::rebuild(const Bodies& bodies, proto::Tick now) {
  for (const Body& body : bodies.all()) {
    if (body.aim == Aim::kGone) continue;
    const Spot spot{body.position_at(now), body.slot, body.id};
    layer(body.species, Among::kAll).add(spot);
    if (!body.courts) continue;
    layer(body.species, body.female ? Among::kCourtingFemales : Among::kCourtingMales).add(spot);
  }
  for (const auto& of_species : layers_) {
    for (Layer* each : of_species) each->rebuild();
  }
}

}  // namespace townsfolk::sim::creatures
