#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/nav/route/portal_graph.h"

namespace townsfolk::nav {

// Hub labels, made by pruned landmark labelling (Akiba and others, 2013). Each node lists a few
// hubs with its distance to them, and the best way between any two nodes passes a hub that both
// list. So a route needs no search, at the price of memory and preparation.
class HubLabels {
 public:
  // The best way from the start to each hub.
  using Scratch = std::vector<std::uint64_t>;

  HubLabels() = default;
  // `order` has all nodes, the most important first. The labels stay empty if they would take more
  // than `bytes_max`, or if the level has links, which lead only one way.
  HubLabels(const PortalGraph& graph, std::span<const std::uint32_t> order, std::size_t bytes_max);

  bool empty() const { return entries_.empty(); }
  // Sets `path` to the nodes on the way, or returns false if there is none.
  bool look_up(const GroundPoint& from, const GroundPoint& to, Scratch& scratch,
               std::vector<std::uint32_t>& path, std::uint32_t& work) const;

  std::size_t memory_bytes() const;

 private:
  class Builder;

  struct Entry {
    float distance_m;
    std::uint16_t hub;  // Its place in the order.
    std::uint16_t node;
  };

  const PortalGraph* graph_ = nullptr;
  std::vector<std::uint32_t> first_entry_;
  std::vector<Entry> entries_;
  // For each entry, that of the next node on the way to the same hub. At the hub it is kNoNode.
  std::vector<std::uint32_t> next_entry_;
};

}  // namespace townsfolk::nav
