#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "server/nav/route/frontier.h"
#include "server/nav/route/gates.h"

namespace townsfolk::nav {

// An edge between two gates: one straight walk, or a shortcut that stands for two shorter arcs.
struct Arc {
  std::uint32_t to;
  float length_m;
  std::uint32_t via;  // The gate between a shortcut's halves, or kNoNode.
};

// Returns each gate's arcs to more important gates. Gates that stay uncontracted keep their arcs to
// each other in both directions. The ends of links always stay uncontracted.
std::vector<std::vector<Arc>> contract(const Gates& gates);

// A contraction hierarchy (Geisberger and others, 2008) over the gates. A search climbs from both
// ends, towards ever more important gates, and so visits few however far apart the ends are.
class Hierarchy {
 public:
  struct Scratch {
    std::array<Labels, 2> labels;
    std::array<Frontier, 2> frontiers;
    std::vector<std::uint32_t> pending;
  };

  explicit Hierarchy(const Gates& gates);

  // Sets `path` to the gates on the way, or returns false if there is none.
  bool search(const GroundPoint& from, const GroundPoint& to, Scratch& scratch,
              std::vector<std::uint32_t>& path, std::uint32_t& work) const;

  std::size_t memory_bytes() const;

 private:
  class UpwardSearch;

  std::span<const Arc> arcs_up(std::uint32_t gate) const {
    return {arcs_.data() + first_arc_[gate], arcs_.data() + first_arc_[gate + 1]};
  }
  std::uint32_t via(std::uint32_t from, std::uint32_t to) const;
  void unpack(std::uint32_t meeting, Scratch& scratch, std::vector<std::uint32_t>& path) const;

  const Gates& gates_;
  std::vector<std::uint32_t> first_arc_;
  std::vector<Arc> arcs_;
};

}  // namespace townsfolk::nav
