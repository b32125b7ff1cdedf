#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/nav/route/frontier.h"
#include "server/nav/route/gates.h"

namespace townsfolk::nav {

// Next-hop tables. For each popular destination, they hold every gate's next gate on the way there.
class Tables {
 public:
  Tables(const Gates& gates, std::span<const Destination> destinations, std::size_t bytes_max);

  // Sets `path` to the gates from `from` to near `to`. It stops where the path to the table's
  // centre may differ from the path to the goal. Returns false if no table helps.
  bool approach(const GroundPoint& from, const GroundPoint& to, std::vector<std::uint32_t>& path,
                std::uint32_t& work) const;

  std::size_t count() const { return destinations_.size(); }
  std::size_t memory_bytes() const { return hops_.size() * sizeof(Hop); }

 private:
  struct Hop {
    float left_m = kUnreached;
    std::uint32_t next = kNoNode;
  };

  void fill(std::size_t table);
  std::optional<std::size_t> table_for(const GroundPoint& goal) const;
  Hop first_hop(const Hop* hops, const GroundPoint& from) const;

  const Gates& gates_;
  std::vector<Destination> destinations_;
  std::vector<Hop> hops_;  // Table by table.
};

}  // namespace townsfolk::nav
