#pragma once

#include <cstdint>
#include <vector>

#include "server/nav/route/corridor.h"
#include "server/nav/route/frontier.h"

namespace townsfolk::nav {

enum class Search : std::uint8_t { kFound, kNoWay, kOutOfWork };

// A* search over polygon edges. It needs no precomputation, so it suits a mesh that was just cut.
// Over a long distance it costs far more than the hierarchy.
class PortalSearch {
 public:
  // Sets the corridor to a path shorter than about `limit_m`. Gives up once `work` exceeds
  // `work_max`.
  Search run(const Mesh& mesh, const GroundPoint& from, const GroundPoint& to, float limit_m,
             std::uint32_t work_max, Corridor& corridor, std::uint32_t& work);

 private:
  struct Visit {
    Crossing crossing;
    std::uint32_t into;
    // The point where the path crosses the portal. `walked_m` is its length up to there.
    glm::vec2 point;
    float walked_m;
    std::uint32_t parent;
  };

  std::uint32_t label_of(Crossing crossing) const;
  void offer(const Visit& visit);
  void expand(std::uint32_t index);
  void build_corridor(std::uint32_t last, Corridor& corridor);

  const Mesh* mesh_ = nullptr;
  GroundPoint goal_;
  float limit_m_ = 0;
  std::vector<Visit> visits_;
  // The best visit of each edge, and then of each link. A distance of -1 marks it as closed.
  Labels labels_;
  Frontier frontier_;
  std::vector<std::uint32_t> way_back_;
};

}  // namespace townsfolk::nav
