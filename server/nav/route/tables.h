#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/nav/route/frontier.h"
#include "server/nav/route/portal_graph.h"

namespace townsfolk::nav {

// Next-hop tables. For each popular destination, they hold every node's next node on the way there.
// On a level with costs, no search can finish such a route quickly. There each node of a popular
// destination's polygons has a table, and a route takes the best of those.
class Tables {
 public:
  Tables(const PortalGraph& graph, std::span<const Destination> destinations,
         std::size_t bytes_max);

  // Sets `path` to the nodes from `from` to near `to`. It stops where the path to the table's
  // centre may differ from the path to the goal. Returns false if no table helps.
  bool approach(const GroundPoint& from, const GroundPoint& to, std::vector<std::uint32_t>& path,
                std::uint32_t& work) const;

  // Sets `path` to all nodes of the way, on a level with costs. Returns false if no table helps.
  bool lead(const GroundPoint& from, const GroundPoint& to, std::vector<std::uint32_t>& path,
            std::uint32_t& work) const;

  std::size_t count() const { return destinations_.size() + table_nodes_.size(); }
  std::size_t memory_bytes() const { return hops_.size() * sizeof(Hop); }

 private:
  struct Hop {
    float left_m = kUnreached;
    std::uint32_t next = kNoNode;
  };

  void choose_nodes(std::size_t tables_max);
  void fill(std::size_t table, const Steps& steps);
  std::optional<std::size_t> table_for(const GroundPoint& goal) const;
  Hop first_hop(const Hop* hops, const GroundPoint& from) const;

  const PortalGraph& graph_;
  std::vector<Destination> destinations_;
  // With costs, these take the place of the destinations: each table's node, and each node's table.
  std::vector<std::uint32_t> table_nodes_;
  std::vector<std::uint32_t> table_of_;
  std::vector<Hop> hops_;  // Table by table.
};

}  // namespace townsfolk::nav
