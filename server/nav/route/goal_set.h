#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/nav/route/frontier.h"
#include "server/nav/route/portal_graph.h"

namespace townsfolk::nav {

// Finds which of many goals is the nearest on foot. It measures walks through the points of the
// portal graph, so of two goals that are about as near it may give either. Any thread may ask.
class GoalSet {
 public:
  struct Goal {
    GroundPoint point;
    std::uint32_t id = 0;
  };

  // The graph must outlive it.
  GoalSet(const PortalGraph& graph, std::vector<Goal> goals);

  // Notes the nearest goal of each node. No search is then needed while that goal is accepted.
  void fill_table();
  std::size_t table_bytes() const { return graph_->count() * sizeof(Nearest); }

  // Gives nothing if it finds no accepted goal before it has visited `work_max` nodes and goals.
  std::optional<std::uint32_t> nearest(const GroundPoint& from,
                                       absl::FunctionRef<bool(std::uint32_t)> accepts,
                                       std::uint32_t work_max) const;

 private:
  struct Nearest {
    float distance_m = kUnreached;
    std::uint32_t id = kNoNode;

    auto operator<=>(const Nearest&) const = default;
  };

  std::span<const Goal> goals_in(std::uint32_t polygon) const;
  Nearest look_up(const GroundPoint& from) const;
  Nearest search(const GroundPoint& from, absl::FunctionRef<bool(std::uint32_t)> accepts,
                 std::uint32_t work_max) const;

  const PortalGraph* graph_;
  // Sorted by polygon.
  std::vector<Goal> goals_;
  // By node, or empty.
  std::vector<Nearest> table_;
};

}  // namespace townsfolk::nav
