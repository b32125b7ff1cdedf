#pragma once

#include <algorithm>
#include <atomic>
#include <glm/vec3.hpp>
#include <mutex>
#include <span>
#include <vector>

#include "server/sim/town/town.h"

namespace townsfolk::sim {

// Who is within some distance of a point, for trees that ask. Unlike an observer, which follows
// one range from tick to tick, a tree may ask about any distance and then sleep for an hour. So
// this is a grid, built by the first question of a tick: a town in which nobody asks pays nothing.
class Neighbours {
 public:
  Neighbours(const Town& town, bool of_players) : town_(town), of_players_(of_players) {}

  // Calls `visit` with the id of each, or kNoNpc for one of another district.
  // Several threads may ask at once.
  template <typename Visit>
  void for_each_within(glm::vec3 centre, float radius_m, const Visit& visit) {
    if (built_at_.load(std::memory_order_acquire) != town_.tick) build();
    const glm::ivec2 low = cell_of(centre - radius_m);
    const glm::ivec2 high = cell_of(centre + radius_m);
    for (int row = low.y; row <= high.y; ++row) {
      const std::uint32_t first = starts_[row * cells_.x + low.x];
      const std::uint32_t last = starts_[row * cells_.x + high.x + 1];
      for (const Body& body : std::span(bodies_).subspan(first, last - first)) {
        if (nav::distance_between(body.position, centre) <= radius_m) visit(body.id);
      }
    }
  }

  // Things have changed since the tick's first question.
  void forget() { built_at_ = -1; }

 private:
  struct Body {
    glm::vec3 position;
    std::uint32_t id;
  };

  void build();
  std::vector<Body> gather() const;
  glm::ivec2 cell_of(glm::vec3 position) const;

  const Town& town_;
  bool of_players_;
  std::mutex building_;
  std::atomic<proto::Tick> built_at_ = -1;
  glm::vec2 corner_{};
  float cell_m_ = 1;
  glm::ivec2 cells_{};
  std::vector<std::uint32_t> starts_;
  std::vector<Body> bodies_;  // By cell, row after row.
};

}  // namespace townsfolk::sim
