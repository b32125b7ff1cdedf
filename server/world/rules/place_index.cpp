#include "server/world/rules/place_index.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace townsfolk::world {

PlaceIndex::PlaceIndex(std::vector<Entry> entries) {
  std::ranges::stable_sort(entries, {}, &Entry::component);
  for (const Entry& entry : entries) {
    const auto index = static_cast<std::uint32_t>(nodes_.size());
    if (trees_.empty() || trees_.back().first != entry.component) {
      trees_.emplace_back(entry.component, Range{index, index});
    }
    ++trees_.back().second.end;
    nodes_.push_back({entry});
  }
  for (const auto& [component, range] : trees_) build(range, 0);
  for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
    node_of_place_.emplace_back(nodes_[node].entry.place, node);
  }
  std::ranges::sort(node_of_place_);
}

void PlaceIndex::build(Range range, int axis) {
  if (range.empty()) return;
  std::nth_element(nodes_.begin() + range.begin, nodes_.begin() + range.root(),
                   nodes_.begin() + range.end, [axis](const Node& left, const Node& right) {
                     return left.entry.position[axis] < right.entry.position[axis];
                   });
  nodes_[range.root()].open_below = range.end - range.begin;
  build(range.low(), 1 - axis);
  build(range.high(), 1 - axis);
}

PlaceIndex::Range PlaceIndex::tree_of(std::uint32_t component) const {
  const auto tree =
      std::ranges::lower_bound(trees_, component, {}, &std::pair<std::uint32_t, Range>::first);
  return tree != trees_.end() && tree->first == component ? tree->second : Range{0, 0};
}

std::optional<proto::PlaceId> PlaceIndex::nearest_open(glm::vec2 from,
                                                       std::uint32_t component) const {
  constexpr Best kNone = {std::numeric_limits<float>::infinity(), UINT32_MAX};
  Best best = kNone;
  if (const Range own = tree_of(component); !own.empty()) {
    search(own, 0, from, best);
  } else {
    for (const auto& [other, range] : trees_) search(range, 0, from, best);
  }
  return best == kNone ? std::nullopt : std::optional(best.second);
}

void PlaceIndex::search(Range range, int axis, glm::vec2 from, Best& best) const {
  if (range.empty() || nodes_[range.root()].open_below == 0) return;
  const Node& node = nodes_[range.root()];
  const glm::vec2 offset = from - node.entry.position;
  if (node.open)
    best = std::min(best, {offset.x * offset.x + offset.y * offset.y, node.entry.place});
  const bool low_is_nearer = offset[axis] < 0;
  search(low_is_nearer ? range.low() : range.high(), 1 - axis, from, best);
  if (offset[axis] * offset[axis] <= best.first) {
    search(low_is_nearer ? range.high() : range.low(), 1 - axis, from, best);
  }
}

void PlaceIndex::set_open(proto::PlaceId place, bool open) {
  const std::uint32_t target =
      std::ranges::lower_bound(node_of_place_, std::pair(place, 0U))->second;
  if (std::exchange(nodes_[target].open, open) == open) return;
  for (Range range = tree_of(nodes_[target].entry.component);;
       range = target < range.root() ? range.low() : range.high()) {
    nodes_[range.root()].open_below += open ? 1 : -1;
    if (range.root() == target) return;
  }
}

}  // namespace townsfolk::world
