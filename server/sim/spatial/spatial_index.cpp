#include "server/sim/spatial/spatial_index.h"

#include <algorithm>
#include <glm/geometric.hpp>

namespace townsfolk::sim {

SpatialIndex::SpatialIndex(Town& town) : town_(town), nearby_(town) {
  town.sections.add("spatial_layers").exact([this](StateStream& stream) {
    for (const auto& [layer, kind] : saved_layers_) serialize(*layer, kind, stream);
  });
}

void SpatialIndex::find_npcs(glm::vec3 centre, float radius_m, std::vector<Spot>& found) {
  found.clear();
  for (const auto& [position, agent] : town_.crowd.locate_near(nav::xz(centre), radius_m)) {
    if (glm::dot(position - centre, position - centre) <= radius_m * radius_m)
      found.push_back({position, Slot(agent), town_.roster.id_of(Slot(agent))});
  }
  std::ranges::sort(found, {}, &Spot::slot);
  if (town_.ghosts.empty()) return;
  current(Group::kGhosts).for_each_within(centre, radius_m, [&](const Spot& ghost) {
    found.push_back(ghost);
  });
}

const Layer& SpatialIndex::current(Group group) {
  auto& [layer, built_at] = groups_.at(static_cast<std::size_t>(group));
  if (built_at.load(std::memory_order_acquire) == town_.tick) return layer;
  const std::lock_guard lock(building_);
  if (built_at.load(std::memory_order_relaxed) != town_.tick) {
    list(group, layer);
    layer.rebuild();
    built_at.store(town_.tick, std::memory_order_release);
  }
  return layer;
}

void SpatialIndex::list(Group group, Layer& layer) const {
  const Entities& entities = town_.entities;
  switch (group) {
    case Group::kGhosts:
      for (const Ghost& ghost : town_.ghosts) layer.add({ghost.position, kNoSlot, ghost.id});
      return;
    case Group::kCreatures:
      for (const auto& [id, slot] : entities.creatures()) {
        layer.add({entities.position(slot), slot, id});
      }
      return;
    case Group::kPlayers:
      for (const auto& [id, avatar] : town_.avatars) {
        if (!avatar.spectator) layer.add({avatar.position, kNoSlot, id});
      }
      return;
  }
}

void SpatialIndex::invalidate() {
  for (GroupLayer& group : groups_) group.built_at = kNever;
}

Layer& SpatialIndex::add_layer(EntityKind kind, float cell_m) {
  return *saved_layers_.emplace_back(&add_unsaved_layer(cell_m), kind).first;
}

Layer& SpatialIndex::add_unsaved_layer(float cell_m) { return layers_.emplace_back(cell_m); }

void SpatialIndex::serialize(Layer& layer, EntityKind kind, StateStream& stream) const {
  constexpr float kFarthestM = 1e6F;
  const Entities& entities = town_.entities;
  const std::size_t count = stream.item_count(layer.items().size());
  for (std::size_t i = 0; i < count; ++i) {
    Spot spot = stream.reading() ? Spot() : layer.items()[i];
    stream.fields(spot.position, spot.slot, spot.id);
    if (!stream.reading()) continue;
    const bool fits = spot.slot.index() < entities.slot_count() && entities.kind(spot.slot) == kind;
    stream.require((fits || spot.slot == kNoSlot) && glm::length(spot.position) <= kFarthestM,
                   "a spot in the spatial index");
    layer.add(spot);
  }
  if (stream.reading()) layer.rebuild();
}

}  // namespace townsfolk::sim
