#include "server/nav/level/box_tree.h"

#include <glm/common.hpp>
#include <numeric>

namespace townsfolk::nav {
namespace {

constexpr std::uint32_t kLeafItemsMax = 4;

int longest_axis(glm::vec3 size) {
  if (size.x >= size.y && size.x >= size.z) return 0;
  return size.y > size.z ? 1 : 2;
}

}  // namespace

Bounds box_around(const Bounds& a, const Bounds& b) {
  return {glm::min(a.low, b.low), glm::max(a.high, b.high)};
}

Bounds box_of(const Triangle& triangle) {
  const auto [a, b, c] = triangle;
  return {glm::min(a, glm::min(b, c)), glm::max(a, glm::max(b, c))};
}

BoxTree::BoxTree(const std::vector<Bounds>& boxes) : items_(boxes.size()) {
  std::iota(items_.begin(), items_.end(), 0);
  if (!boxes.empty()) add_node(boxes, 0, boxes.size());
}

void BoxTree::add_node(const std::vector<Bounds>& boxes, std::uint32_t first, std::uint32_t count) {
  const std::span<std::uint32_t> items = std::span(items_).subspan(first, count);
  const auto middle = [&](std::uint32_t item) { return boxes[item].low + boxes[item].high; };
  Bounds box = boxes[items[0]];
  Bounds middles{middle(items[0]), middle(items[0])};
  for (const std::uint32_t item : items) {
    box = box_around(box, boxes[item]);
    middles = box_around(middles, {middle(item), middle(item)});
  }
  const std::size_t node = nodes_.size();
  nodes_.push_back({box, 0, first, count <= kLeafItemsMax ? count : 0});
  if (count > kLeafItemsMax) {
    const int axis = longest_axis(middles.high - middles.low);
    const std::uint32_t half = count / 2;
    std::ranges::nth_element(items, items.begin() + half, {}, [&](std::uint32_t item) {
      return std::pair(boxes[item].low[axis] + boxes[item].high[axis], item);
    });
    add_node(boxes, first, half);
    add_node(boxes, first + half, count - half);
  } else {
    // The order of a leaf must not depend on the standard library.
    std::ranges::sort(items);
  }
  nodes_[node].after_subtree = nodes_.size();
}

bool BoxTree::find_along(glm::vec3 from, glm::vec3 to, glm::vec3 margin,
                         absl::FunctionRef<bool(std::uint32_t)> accept) const {
  glm::vec3 inverse = to - from;
  for (const int axis : {0, 1, 2}) {
    inverse[axis] = std::abs(inverse[axis]) > 1e-9F ? 1 / inverse[axis] : 1e9F;
  }
  for (std::uint32_t at = 0; at < nodes_.size();) {
    const Node& node = nodes_[at];
    const glm::vec3 at_low = (node.box.low - margin - from) * inverse;
    const glm::vec3 at_high = (node.box.high + margin - from) * inverse;
    const glm::vec3 enter = glm::min(at_low, at_high);
    const glm::vec3 leave = glm::max(at_low, at_high);
    if (std::max({enter.x, enter.y, enter.z, 0.0F}) > std::min({leave.x, leave.y, leave.z, 1.0F})) {
      at = node.after_subtree;
      continue;
    }
    for (const std::uint32_t item : std::span(items_).subspan(node.first_item, node.item_count)) {
      if (accept(item)) return true;
    }
    ++at;
  }
  return false;
}

}  // namespace townsfolk::nav
