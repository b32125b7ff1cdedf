#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "server/nav/route/frontier.h"
#include "server/nav/route/portal_graph.h"

namespace townsfolk::nav {

// An edge between two nodes: one straight walk, or a shortcut that stands for two shorter arcs.
struct Arc {
  std::uint32_t to;
  float length_m;
  std::uint32_t via;  // The node between a shortcut's halves, or kNoNode.
};

struct Contracted {
  // Each node's arcs to more important nodes. Nodes that stay uncontracted keep their arcs to each
  // other in both directions. The ends of links always stay uncontracted.
  std::vector<std::vector<Arc>> arcs;
  // All nodes, the most important first.
  std::vector<std::uint32_t> order;
};

Contracted contract(const PortalGraph& graph);

// A contraction hierarchy (Geisberger and others, 2008) over the nodes. A search climbs from both
// ends, towards ever more important nodes, and so visits few however far apart the ends are.
class Hierarchy {
 public:
  struct Scratch {
    std::array<Labels, 2> labels;
    std::array<Frontier, 2> frontiers;
    std::vector<std::uint32_t> pending;
  };

  Hierarchy(const PortalGraph& graph, const Contracted& contracted);

  // Sets `path` to the nodes on the way, or returns false if there is none.
  bool search(const GroundPoint& from, const GroundPoint& to, Scratch& scratch,
              std::vector<std::uint32_t>& path, std::uint32_t& work) const;

  std::size_t memory_bytes() const;

 private:
  class UpwardSearch;

  std::span<const Arc> arcs_up(std::uint32_t node) const {
    return {arcs_.data() + first_arc_[node], arcs_.data() + first_arc_[node + 1]};
  }
  std::uint32_t via(std::uint32_t from, std::uint32_t to) const;
  void unpack(std::uint32_t meeting, Scratch& scratch, std::vector<std::uint32_t>& path) const;

  const PortalGraph& graph_;
  std::vector<std::uint32_t> first_arc_;
  std::vector<Arc> arcs_;
};

}  // namespace townsfolk::nav
