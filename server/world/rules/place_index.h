#pragma once

#include <cmath>
#include <cstdint>
#include <glm/vec2.hpp>
#include <optional>
#include <vector>

#include "proto/ids.h"

namespace townsfolk::world {

// Finds the nearest open place among many. It has a k-d tree for each mesh component. Every node
// has the bounding box of the open places below it, so that full ones are skipped in one step.
class PlaceIndex {
 public:
  struct Entry {
    proto::PlaceId place;
    std::uint32_t component;
    glm::vec2 position;
  };

  PlaceIndex() = default;
  // All places start open.
  explicit PlaceIndex(std::vector<Entry> entries);

  // Measures in a straight line; ties go to the lower id. Places in other components count only if
  // this one has no places at all, since a one-way link may still lead to them.
  std::optional<proto::PlaceId> nearest_open(glm::vec2 from, std::uint32_t component) const {
    Search search{from};
    return run(search, component);
  }
  // Gives the open place that comes next after one of the entries, in the same order.
  std::optional<proto::PlaceId> next_open(glm::vec2 from, std::uint32_t component,
                                          proto::PlaceId after) const;
  // As nearest_open(), and it remembers the distances that it learns. When a crowd fills places
  // outwards from one door, the open ones form a ring, which a search must otherwise go all round.
  std::optional<proto::PlaceId> nearest_open_learning(glm::vec2 from, std::uint32_t component);
  // The nodes that those searches have visited.
  std::uint64_t work() const { return work_; }
  bool has_places_on(std::uint32_t component) const { return !tree_of(component).empty(); }
  // For these two, the place must be one of the entries.
  bool is_open(proto::PlaceId place) const { return nodes_[node_of(place)].open; }
  void set_open(proto::PlaceId place, bool open);

 private:
  struct Node {
    Entry entry;
    bool open = true;
    // The box includes this node. It is empty if `low` is above `high`.
    glm::vec2 low{};
    glm::vec2 high{};
    // No open place in the subtree has a squared distance from this point below `learned_gap`.
    glm::vec2 learned_from{};
    float learned_gap = 0;
  };
  // A subtree: its root is in the middle.
  struct Range {
    std::uint32_t begin;
    std::uint32_t end;

    bool empty() const { return begin == end; }
    std::uint32_t root() const { return begin + (end - begin) / 2; }
    Range low() const { return {begin, root()}; }
    Range high() const { return {root() + 1, end}; }
  };
  struct Search {
    glm::vec2 from;
    // Squared distance, then id.
    std::pair<float, proto::PlaceId> best{INFINITY, UINT32_MAX};
    // Only places that come after this count.
    std::pair<float, proto::PlaceId> after{-1, 0};
    // The index's own nodes if the search may write what it learns, or else null.
    Node* learners = nullptr;
    std::uint32_t visits = 0;
  };

  std::uint32_t node_of(proto::PlaceId place) const;
  Range tree_of(std::uint32_t component) const;
  void build(Range range, int axis);
  void fit_box(Range range);
  void refit_down_to(Range range, std::uint32_t node);
  std::optional<proto::PlaceId> run(Search& search, std::uint32_t component) const;
  // A lower bound of the squared distance to the subtree's open places. Infinite if it has none.
  float squared_gap(Range range, glm::vec2 from) const;
  // Takes that bound, and gives it back as raised by what the visit has found.
  float visit(Range range, float gap, Search& search) const;

  std::vector<Node> nodes_;
  std::vector<std::pair<std::uint32_t, Range>> trees_;                   // Sorted by component.
  std::vector<std::pair<proto::PlaceId, std::uint32_t>> node_of_place_;  // Sorted by place.
  std::uint64_t work_ = 0;
};

}  // namespace townsfolk::world
