#include "server/world/rules/place_index.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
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
  build(range.low(), 1 - axis);
  build(range.high(), 1 - axis);
  fit_box(range);
}

void PlaceIndex::fit_box(Range range) {
  Node& node = nodes_[range.root()];
  node.low = node.open ? node.entry.position : glm::vec2(INFINITY);
  node.high = node.open ? node.entry.position : glm::vec2(-INFINITY);
  for (const Range child : {range.low(), range.high()}) {
    if (child.empty()) continue;
    node.low = glm::min(node.low, nodes_[child.root()].low);
    node.high = glm::max(node.high, nodes_[child.root()].high);
  }
}

// What was learned stays true when a place closes, but not when one opens.
void PlaceIndex::refit_down_to(Range range, std::uint32_t node) {
  if (node != range.root()) refit_down_to(node < range.root() ? range.low() : range.high(), node);
  if (nodes_[node].open) nodes_[range.root()].learned_gap = 0;
  fit_box(range);
}

PlaceIndex::Range PlaceIndex::tree_of(std::uint32_t component) const {
  const auto tree =
      std::ranges::lower_bound(trees_, component, {}, &std::pair<std::uint32_t, Range>::first);
  return tree != trees_.end() && tree->first == component ? tree->second : Range{0, 0};
}

std::optional<proto::PlaceId> PlaceIndex::nearest_open_learning(glm::vec2 from,
                                                                std::uint32_t component) {
  Search search{.from = from, .learners = nodes_.data()};
  const std::optional<proto::PlaceId> place = run(search, component);
  work_ += search.visits;
  return place;
}

std::optional<proto::PlaceId> PlaceIndex::next_open(glm::vec2 from, std::uint32_t component,
                                                    proto::PlaceId after) const {
  const glm::vec2 offset = from - nodes_[node_of(after)].entry.position;
  Search search{.from = from, .after = {offset.x * offset.x + offset.y * offset.y, after}};
  return run(search, component);
}

std::optional<proto::PlaceId> PlaceIndex::run(Search& search, std::uint32_t component) const {
  const glm::vec2 from = search.from;
  if (const Range own = tree_of(component); !own.empty()) {
    visit(own, squared_gap(own, from), search);
  } else {
    for (const auto& [other, range] : trees_) visit(range, squared_gap(range, from), search);
  }
  return search.best.second == UINT32_MAX ? std::nullopt : std::optional(search.best.second);
}

[[gnu::always_inline]] inline float PlaceIndex::squared_gap(Range range, glm::vec2 from) const {
  if (range.empty()) return INFINITY;
  const Node& node = nodes_[range.root()];
  const glm::vec2 gap = glm::max(glm::max(node.low - from, from - node.high), 0.0F);
  return std::max(gap.x * gap.x + gap.y * gap.y, node.learned_from == from ? node.learned_gap : 0);
}

float PlaceIndex::visit(Range range, float gap, Search& search) const {
  if (gap > search.best.first || gap == INFINITY) return gap;
  ++search.visits;
  float least = INFINITY;
  if (const Node& node = nodes_[range.root()]; node.open) {
    const glm::vec2 offset = search.from - node.entry.position;
    least = offset.x * offset.x + offset.y * offset.y;
    const std::pair rank(least, node.entry.place);
    if (rank < search.best && rank > search.after) search.best = rank;
  }
  std::pair near(range.low(), squared_gap(range.low(), search.from));
  std::pair far(range.high(), squared_gap(range.high(), search.from));
  if (far.second < near.second) std::swap(near, far);
  least = std::min(least, visit(near.first, near.second, search));
  least = std::min(least, visit(far.first, far.second, search));
  if (search.learners != nullptr) {
    search.learners[range.root()].learned_from = search.from;
    search.learners[range.root()].learned_gap = least;
  }
  return least;
}

std::uint32_t PlaceIndex::node_of(proto::PlaceId place) const {
  return std::ranges::lower_bound(node_of_place_, std::pair(place, 0U))->second;
}

void PlaceIndex::set_open(proto::PlaceId place, bool open) {
  const std::uint32_t target = node_of(place);
  if (std::exchange(nodes_[target].open, open) == open) return;
  refit_down_to(tree_of(nodes_[target].entry.component), target);
}

}  // namespace townsfolk::world
