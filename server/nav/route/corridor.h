#pragma once

#include <cstdint>
#include <vector>

#include "server/nav/route/router.h"

namespace townsfolk::nav {

// A step out of a polygon: across one of its edges, or by a link.
struct Crossing {
  static constexpr std::uint32_t kLink = UINT32_MAX;

  std::uint32_t start;  // The index of the edge in MeshData::edges, or of the link.
  std::uint32_t end;    // The index of the following edge, or kLink.

  bool is_link() const { return end == kLink; }
};

// The sequence of polygons that a route passes through.
class Corridor {
 public:
  void restart(std::uint32_t polygon) {
    polygons_.assign(1, polygon);
    crossings_.clear();
  }

  // Stepping straight back undoes the last crossing.
  void cross(Crossing crossing, std::uint32_t into) {
    if (!crossings_.empty() && polygons_.end()[-2] == into && !crossings_.back().is_link()) {
      polygons_.pop_back();
      crossings_.pop_back();
      return;
    }
    append(crossing, into);
  }
  void append(Crossing crossing, std::uint32_t into) {
    polygons_.push_back(into);
    crossings_.push_back(crossing);
  }

  std::uint32_t last_polygon() const { return polygons_.back(); }
  std::size_t size() const { return crossings_.size(); }

  // Sets the route's corners and length to those of the shortest line through the corridor.
  void string_pull(const Mesh& mesh, const GroundPoint& from, const GroundPoint& to,
                   Route& route) const;
  // Extends the route from its last corner, over the crossings from `first` up to `end`, to the
  // goal.
  void string_pull_section(const Mesh& mesh, std::size_t first, std::size_t end,
                           const GroundPoint& goal, Route& route) const;
  float widest_portal_m(const Mesh& mesh) const;

 private:
  // Crossing i leads from polygon i into polygon i + 1.
  std::vector<std::uint32_t> polygons_;
  std::vector<Crossing> crossings_;
};

}  // namespace townsfolk::nav
