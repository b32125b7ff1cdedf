#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <vector>

#include "server/nav/level/mesh.h"

namespace townsfolk::nav {

Bounds box_of(const Triangle& triangle);
Bounds box_around(const Bounds& a, const Bounds& b);

// A bounding volume hierarchy. It finds the boxes that a segment passes through.
class BoxTree {
 public:
  explicit BoxTree(const std::vector<Bounds>& boxes);

  // Calls `accept` with the index of each box within `margin` of the segment, and of some boxes
  // near those, until it returns true. Returns whether it did.
  bool find_along(glm::vec3 from, glm::vec3 to, glm::vec3 margin,
                  absl::FunctionRef<bool(std::uint32_t)> accept) const;

 private:
  // Nodes are in depth-first order. Only a leaf has items.
  struct Node {
    Bounds box;
    std::uint32_t after_subtree = 0;
    std::uint32_t first_item = 0;
    std::uint32_t item_count = 0;
  };

  void add_node(const std::vector<Bounds>& boxes, std::uint32_t first, std::uint32_t count);

  std::vector<Node> nodes_;
  std::vector<std::uint32_t> items_;
};

}  // namespace townsfolk::nav
