#include "server/sim/spatial/neighbours.h"

#include <cmath>
#include <glm/common.hpp>
#include <numeric>

namespace townsfolk::sim {

std::vector<Neighbours::Body> Neighbours::gather() const {
  std::vector<Body> found;
  if (of_players_) {
    for (const auto& [id, avatar] : town_.avatars) {
      if (!avatar.spectator) found.push_back({avatar.position, id});
    }
    return found;
  }
  for (NpcId npc = 0; npc < town_.roster.slot_count(); ++npc) {
    if (!town_.replicator.indoors(npc)) found.push_back({town_.position(npc).position, npc});
  }
  for (const Ghost& ghost : town_.ghosts) found.push_back({ghost.position, proto::kNoNpc});
  return found;
}

glm::ivec2 Neighbours::cell_of(glm::vec3 position) const {
  return glm::ivec2(
      glm::clamp((nav::xz(position) - corner_) / cell_m_, glm::vec2(0), glm::vec2(cells_ - 1)));
}

void Neighbours::build() {
  constexpr float kCellMinM = 4;
  const std::lock_guard lock(building_);
  if (built_at_.load(std::memory_order_relaxed) == town_.tick) return;
  const std::vector<Body> found = gather();
  corner_ = nav::xz(town_.mesh.bounds().low);
  const glm::vec2 size_m = nav::xz(town_.mesh.bounds().high) - corner_;
  // About one body a cell, so that an empty landscape costs nothing to clear.
  cell_m_ =
      std::max(kCellMinM, std::sqrt(size_m.x * size_m.y / static_cast<float>(found.size() + 1)));
  cells_ = glm::ivec2(size_m / cell_m_) + 1;
  const auto index_of = [&](const Body& body) {
    const glm::ivec2 cell = cell_of(body.position);
    return cell.y * cells_.x + cell.x;
  };
  starts_.assign(cells_.x * cells_.y + 1, 0);
  for (const Body& body : found) ++starts_[index_of(body)];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  bodies_.resize(found.size());
  for (const Body& body : found) bodies_[--starts_[index_of(body)]] = body;
  built_at_.store(town_.tick, std::memory_order_release);
}

}  // namespace townsfolk::sim
