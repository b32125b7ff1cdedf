#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

namespace townsfolk::nav {

inline constexpr float kUnreached = std::numeric_limits<float>::infinity();
inline constexpr std::uint32_t kNoNode = UINT32_MAX;

// A priority queue of nodes by ascending cost, which is never negative. Ties go to the lower node
// number.
class Frontier {
 public:
  void clear() { heap_.clear(); }
  bool empty() const { return heap_.empty(); }
  float lowest_cost() const {
    return empty() ? kUnreached : std::bit_cast<float>(static_cast<std::uint32_t>(heap_[0] >> 32));
  }

  void push(float cost, std::uint32_t node) {
    heap_.push_back(std::uint64_t{std::bit_cast<std::uint32_t>(cost)} << 32 | node);
    std::push_heap(heap_.begin(), heap_.end(), std::greater{});
  }
  std::uint32_t pop() {
    const auto node = static_cast<std::uint32_t>(heap_.front());
    const std::uint64_t last = heap_.back();
    // Unlike std::pop_heap, this picks the lower child without a branch, which cannot be predicted.
    std::size_t hole = 0;
    for (std::size_t child = 1; child + 1 < heap_.size(); child = 2 * hole + 1) {
      child += heap_[child + 1] < heap_[child] ? 1 : 0;
      if (heap_[child] >= last) break;
      heap_[hole] = heap_[child];
      hole = child;
    }
    heap_[hole] = last;
    heap_.pop_back();
    return node;
  }

 private:
  std::vector<std::uint64_t> heap_;
};

// The best known path to each node. The cost of restart() depends only on the nodes that the last
// search touched.
class Labels {
 public:
  struct Label {
    float distance_m = kUnreached;
    std::uint32_t parent = kNoNode;
  };

  void restart(std::size_t node_count) {
    for (const std::uint32_t node : touched_) labels_[node] = {};
    touched_.clear();
    if (labels_.size() < node_count) labels_.resize(node_count);
  }

  const Label& operator[](std::uint32_t node) const { return labels_[node]; }

  bool improve(std::uint32_t node, float distance_m, std::uint32_t parent) {
    Label& label = labels_[node];
    if (distance_m >= label.distance_m) return false;
    if (label.distance_m == kUnreached) touched_.push_back(node);
    label = {distance_m, parent};
    return true;
  }

 private:
  std::vector<Label> labels_;
  std::vector<std::uint32_t> touched_;
};

}  // namespace townsfolk::nav
