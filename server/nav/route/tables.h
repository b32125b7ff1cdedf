#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/nav/route/frontier.h"
#include "server/nav/route/gates.h"

namespace townsfolk::nav {

// Next-hop tables. For each popular destination, they hold every gate's next gate on the way there.
// On a level with costs, no search can finish such a route quickly. There each gate of a popular
// destination's polygons has a table, and a route takes the best of those. On a small level
// every gate has one.
class Tables {
 public:
  Tables(const Gates& gates, std::span<const Destination> destinations, std::size_t bytes_max);

  // Sets `path` to the gates from `from` to near `to`. It stops where the path to the table's
  // centre may differ from the path to the goal. Returns false if no table helps.
  bool approach(const GroundPoint& from, const GroundPoint& to, std::vector<std::uint32_t>& path,
                std::uint32_t& work) const;

  // Sets `path` to all gates of the way, on a level with costs. Returns false if no table helps.
  bool lead(const GroundPoint& from, const GroundPoint& to, std::vector<std::uint32_t>& path,
            std::uint32_t& work) const;

  std::size_t count() const { return destinations_.size() + table_gates_.size(); }
  std::size_t memory_bytes() const { return hops_.size() * sizeof(Hop); }

 private:
  struct Hop {
    float left_m = kUnreached;
    std::uint32_t next = kNoNode;
  };

  struct Steps;

  void choose_gates(std::size_t tables_max);
  void fill(std::size_t table, const Steps& steps);
  std::optional<std::size_t> table_for(const GroundPoint& goal) const;
  Hop first_hop(const Hop* hops, const GroundPoint& from) const;

  const Gates& gates_;
  std::vector<Destination> destinations_;
  // With costs, these take the place of the destinations: each table's gate, and each gate's table.
  std::vector<std::uint32_t> table_gates_;
  std::vector<std::uint32_t> table_of_;
  std::vector<Hop> hops_;  // Table by table.
};

}  // namespace townsfolk::nav
