#pragma once

#include <cstdint>
#include <vector>

#include "server/nav/route/corridor.h"

namespace townsfolk::nav {

// A corridor over ground of several costs. The cheapest line through it is straight within one
// cost, and bends at each border between two, as light does by Snell's law.
class CostedCorridor {
 public:
  void restart(const Mesh& mesh, std::uint32_t polygon);
  // `near` is a first guess of the point at which the route crosses.
  void cross(Crossing crossing, std::uint32_t into, glm::vec2 near);
  std::uint32_t last_polygon() const { return corridor_.last_polygon(); }

  // Sets the route's corners, length and cost to those of the cheapest line through the corridor.
  void string_pull(const GroundPoint& from, const GroundPoint& to, Route& route);

 private:
  // A border or a link. It ends a section of the corridor that has one cost.
  struct Break {
    Crossing crossing;
    std::uint32_t index;  // Among the corridor's crossings.
    std::uint32_t into;
    float cost_before;
    // A border starts here, and the route crosses it `at_m` along it.
    glm::vec2 start{};
    glm::vec2 direction{};
    float width_m = 0;
    float at_m = 0;
    // The index of that point among the route's corners.
    std::uint32_t corner = 0;

    glm::vec2 point() const { return start + direction * at_m; }
  };

  void pull_sections(const GroundPoint& from, const GroundPoint& to, Route& route);
  float move_crossings(Route& route);

  const Mesh* mesh_ = nullptr;
  Corridor corridor_;
  std::vector<Break> breaks_;
};

}  // namespace townsfolk::nav
