#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <optional>
#include <vector>

#include "proto/ids.h"

namespace townsfolk::world {

// Finds the nearest open place among many. It has a k-d tree for each mesh component. Every node
// counts the open places below it, so that a full district is skipped in one step.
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
  std::optional<proto::PlaceId> nearest_open(glm::vec2 from, std::uint32_t component) const;
  bool has_places_on(std::uint32_t component) const { return !tree_of(component).empty(); }
  // The place must be one of the entries.
  void set_open(proto::PlaceId place, bool open);

 private:
  struct Node {
    Entry entry;
    std::uint32_t open_below = 0;  // Includes this node.
    bool open = true;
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
  // Squared distance, then id.
  using Best = std::pair<float, proto::PlaceId>;

  Range tree_of(std::uint32_t component) const;
  void build(Range range, int axis);
  void search(Range range, int axis, glm::vec2 from, Best& best) const;

  std::vector<Node> nodes_;
  std::vector<std::pair<std::uint32_t, Range>> trees_;                   // Sorted by component.
  std::vector<std::pair<proto::PlaceId, std::uint32_t>> node_of_place_;  // Sorted by place.
};

}  // namespace townsfolk::world
