#pragma once

#include <cstdint>
#include <vector>

#include "server/nav/route/corridor.h"
#include "server/nav/route/frontier.h"

namespace townsfolk::nav {

enum class Search : std::uint8_t { kFound, kNoWay, kOutOfWork };

// A* from portal to portal. It needs nothing prepared, and so suits a mesh that was only just cut,
// but over a long way it costs far more than the hierarchy.
class PortalSearch {
 public:
  // Sets the corridor to a way shorter than about `limit_m`. Gives up once `work` passes its limit.
  Search run(const Mesh& mesh, const GroundPoint& from, const GroundPoint& to, float limit_m,
             std::uint32_t work_max, Corridor& corridor, std::uint32_t& work);

 private:
  struct Visit {
    Crossing crossing;
    std::uint32_t into;
    // Where it crosses, and how far it has walked by then.
    glm::vec2 point;
    float walked_m;
    std::uint32_t parent;
  };

  std::uint32_t label_of(Crossing crossing) const;
  void offer(const Visit& visit);
  void look_on(std::uint32_t index);
  void lay_corridor(std::uint32_t last, Corridor& corridor);

  const Mesh* mesh_ = nullptr;
  GroundPoint goal_;
  float limit_m_ = 0;
  std::vector<Visit> visits_;
  // For each edge and then each link, its best visit. A distance of -1 closes it.
  Labels labels_;
  Frontier frontier_;
  std::vector<std::uint32_t> way_back_;
};

}  // namespace townsfolk::nav
