#pragma once

#include <cstdint>
#include <vector>

#include "server/nav/route/costed_corridor.h"
#include "server/nav/route/frontier.h"

namespace townsfolk::nav {

// A* search for the cheapest route, over points that it puts on the portals as it reaches them.
// Their spacing follows the distance between the two ends, so it is as accurate for a short route
// as for a long one. It needs no precomputation, and over many polygons it is slow.
class CostSearch {
 public:
  // Sets the corridor to a path that costs less than about `cost_max`. Returns false if there is
  // none, or once `work` exceeds `work_max`.
  bool run(const Mesh& mesh, const GroundPoint& from, const GroundPoint& to, float cost_max,
           std::uint32_t work_max, CostedCorridor& corridor, std::uint32_t& work);

 private:
  // A point at which a path leaves a polygon.
  struct Exit {
    glm::vec2 point;
    // A lower bound of the cost from here to the goal.
    float left;
    Crossing crossing;
    std::uint32_t into;
    float cost = kUnreached;
    std::uint32_t parent = kNoNode;
    bool is_closed = false;
  };
  struct Range {
    std::uint32_t first;
    std::uint32_t end;
  };

  Range exits_of(std::uint32_t polygon);
  void add_portal(Crossing crossing, std::uint32_t into);
  void add_exit(glm::vec2 point, Crossing crossing, std::uint32_t into);
  void expand(const Exit& entry, std::uint32_t index, std::uint32_t& work);

  const Mesh* mesh_ = nullptr;
  GroundPoint start_;
  GroundPoint goal_;
  // Points are dense within this disc round the two ends.
  glm::vec2 centre_{};
  float radius_m_ = 0;
  // The cost of the best path to the goal so far, and its last exit.
  float best_ = 0;
  std::uint32_t last_ = kNoNode;
  std::vector<Exit> exits_;
  std::vector<Range> ranges_;
  // For each polygon that was reached, `parent` is an index into `ranges_`.
  Labels reached_;
  Frontier frontier_;
  std::vector<std::uint32_t> way_back_;
};

}  // namespace townsfolk::nav
