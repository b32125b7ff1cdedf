#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "aoi/buffer.h"
#include "aoi/key_table.h"
#include "aoi/keys.h"

namespace townsfolk::aoi {

// The most nodes that one vector instruction handles.
inline constexpr std::size_t kMaxLanes = 16;
// The number of valid nodes after a list's last node, so that vector loops need no scalar tail.
inline constexpr std::size_t kListPadding = 2 * kMaxLanes;

// Returns the index of the first of `count` sorted keys that is not below `key`. The search is
// branch-free, so the processor can overlap successive searches.
template <typename KeyAt>
std::size_t first_not_below(Key key, std::size_t count, KeyAt key_at) {
  if (count == 0) return 0;
  std::size_t first = 0;
  while (count > 1) {
    const std::size_t half = count / 2;
    first += half & -static_cast<std::size_t>(key_at(first + half - 1) < key);
    count -= half;
  }
  return first + (key_at(first) < key ? 1 : 0);
}

// The nodes from `low` to `high`, both included, of a list that is sorted by `keys`.
template <typename Nodes>
Nodes between(Nodes nodes, const Key* keys, Key low, Key high) {
  const auto key_at = [&](std::size_t index) { return keys[nodes[index]]; };
  const std::size_t first = first_not_below(low, nodes.size(), key_at);
  const std::size_t last = first_not_below(high + 1, nodes.size(), key_at);
  return nodes.subspan(first, last - first);
}

// One band's nodes, sorted along one axis.
class List {
 public:
  std::span<Node> nodes() { return {storage_.data(), size_}; }
  std::span<const Node> nodes() const { return {storage_.data(), size_}; }
  // Replaces the nodes from index `first` on.
  void replace_tail(std::size_t first, std::span<const Node> tail);

  std::size_t memory_bytes() const { return heap_bytes(storage_); }

 private:
  std::vector<Node> storage_;
  std::size_t size_ = 0;
};

// A range of list indices, both ends included. The default is empty.
struct ListRange {
  int first = 0;
  int last = -1;

  bool contains(int list) const { return list >= first && list <= last; }
};

// All the lists: one sorted along x for each band of z, then one sorted along z for each band of x.
class Lists {
 public:
  // `last_keys` are the keys of the bounds' high edges.
  explicit Lists(const std::array<Key, 2>& last_keys);

  int size() const { return static_cast<int>(lists_.size()); }
  List& operator[](int list) { return lists_[list]; }
  const List& operator[](int list) const { return lists_[list]; }
  Axis axis_of(int list) const { return list <= ranges_[kX].last ? kX : kZ; }

  // The list along `axis` whose band holds, or is nearest to, this key of the other axis.
  int list_at(Axis axis, Key across_key) const {
    const ListRange& range = ranges_[axis];
    return std::clamp(range.first + ((across_key - kFirstKey) >> kBandShift), range.first,
                      range.last);
  }
  // The lists along `axis` that hold an observer's sentinels.
  ListRange lists_of(Axis axis, const Keys& keys, Node low) const;

  // Appends the entities in an observer's square. The lists must be sorted by `keys`.
  void collect_view(const Keys& keys, Node low, Buffer<Node>& entities) const;
  void collect_square(const Keys& keys, Key low_x, Key low_z, Key width,
                      Buffer<Node>& entities) const;

  std::size_t memory_bytes() const;

 private:
  std::array<ListRange, 2> ranges_;
  std::vector<List> lists_;
};

}  // namespace townsfolk::aoi
