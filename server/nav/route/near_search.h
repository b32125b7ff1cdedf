#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "server/nav/route/corridor.h"
#include "server/nav/route/frontier.h"

namespace townsfolk::nav {

// An any-angle search based on Polyanya (Cui, Harabor and Grastien, 2017). It finds the exact
// shortest walk in the xz plane. Over a short distance the portal graph can be far from that, and
// only there is this search fast. It uses no links.
class NearSearch {
 public:
  // Extends a corridor that ends at `from`. Returns false, with the corridor unchanged, if it finds
  // no walk shorter than `limit_m` within `views_max` steps.
  bool extend(const Mesh& mesh, glm::vec2 from, const GroundPoint& to, float limit_m, int views_max,
              Corridor& corridor, std::uint32_t& work);

 private:
  // The last turn of a walk, and the distance to it.
  struct Root {
    glm::vec2 point;
    float distance_m;
  };

  // The part of a portal that can be seen from a root.
  struct View {
    Root root;
    glm::vec2 right;
    glm::vec2 left;
    Crossing crossing;
    std::uint32_t polygon;  // The polygon that the crossing leaves.
    std::uint32_t parent;
  };

  void look_around(Root root, std::uint32_t polygon, std::uint32_t parent);
  void look_through(std::uint32_t index);
  template <typename Visit>
  void for_each_way_on(std::uint32_t polygon, std::uint32_t parent, Visit&& visit) const;
  std::optional<Root> turn_at(const Root& root, glm::vec2 corner);
  void add(const View& view);

  const MeshData* mesh_ = nullptr;
  GroundPoint goal_;
  float limit_m_ = 0;
  std::vector<View> views_;
  Frontier frontier_;
  // A cache of the shortest paths to recent corners. A miss only costs time.
  std::array<Root, 128> turns_{};
  std::vector<std::uint32_t> way_back_;
};

}  // namespace townsfolk::nav
