#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "aoi/buffer.h"
#include "aoi/keys.h"

namespace townsfolk::aoi {

// A set of entities and observers; an observer is stored as its low sentinel. The cost of clear()
// depends only on the number of members.
class NodeSet {
 public:
  bool empty() const { return members_.empty(); }
  std::span<const Node> members() const { return members_; }

  bool contains(Node node) const {
    const std::uint32_t bit = bit_of(node);
    return bit / 64 < words_.size() && ((words_[bit / 64] >> (bit % 64)) & 1) != 0;
  }
  bool contains_either(std::uint32_t observer, std::uint32_t entity) const {
    return contains(low_sentinel(observer)) || contains(static_cast<Node>(entity));
  }
  void insert(Node node) {
    if (contains(node)) return;
    const std::uint32_t bit = bit_of(node);
    if (bit / 64 >= words_.size()) words_.resize(bit / 64 + 1);
    words_[bit / 64] |= std::uint64_t{1} << (bit % 64);
    members_.push_back(node);
  }
  void clear() {
    for (const Node node : members_) words_[bit_of(node) / 64] = 0;
    members_.recycle();
  }

  std::size_t memory_bytes() const { return total_heap_bytes(words_, members_); }

 private:
  // Entities take the even bits and low sentinels the odd ones.
  static std::uint32_t bit_of(Node node) { return node < 0 ? ~node : 2 * node; }

  std::vector<std::uint64_t> words_;
  Buffer<Node> members_;
};

}  // namespace townsfolk::aoi
