#include "aoi/lists.h"

namespace townsfolk::aoi {

void List::replace_tail(std::size_t first, std::span<const Node> tail) {
  size_ = first + tail.size();
  const std::size_t needed = size_ + kListPadding;
  if (needed > storage_.size() || needed < storage_.size() / 4) {
    std::vector<Node> resized(needed + needed / 16);
    std::copy_n(storage_.begin(), first, resized.begin());
    storage_ = std::move(resized);
  }
  std::copy(tail.begin(), tail.end(), storage_.data() + first);
}

Lists::Lists(const std::array<Key, 2>& last_keys) {
  int count = 0;
  for (const Axis axis : kAxes) {
    ranges_[axis] = {count, count + ((last_keys[across(axis)] - kFirstKey) >> kBandShift)};
    count = ranges_[axis].last + 1;
  }
  lists_.resize(count);
}

ListRange Lists::lists_of(Axis axis, const Keys& keys, Node low) const {
  if (!keys.present(low)) return {};
  const Key padding = observer_padding(keys.width(low));
  const Key* edges = keys[across(axis)] + low;
  return {list_at(axis, edges[0] - padding), list_at(axis, edges[1] + padding)};
}

void Lists::collect_view(const Keys& keys, Node low, Buffer<Node>& entities) const {
  if (!keys.present(low)) return;
  collect_square(keys, keys[kX][low], keys[kZ][low], keys.width(low), entities);
}

void Lists::collect_square(const Keys& keys, Key low_x, Key low_z, Key width,
                           Buffer<Node>& entities) const {
  const Key* z = keys[kZ];
  const int last = list_at(kX, low_z + width);
  for (int list = list_at(kX, low_z); list <= last; ++list) {
    const auto nodes = between(lists_[list].nodes(), keys[kX], low_x, low_x + width);
    Node* out = entities.room(nodes.size());
    for (const Node node : nodes) {
      *out = node;
      out += static_cast<int>(within_width(z[node] - low_z, width)) & static_cast<int>(node >= 0);
    }
    entities.end_at(out);
  }
}

std::size_t Lists::memory_bytes() const {
  std::size_t bytes = heap_bytes(lists_);
  for (const List& list : lists_) bytes += list.memory_bytes();
  return bytes;
}

}  // namespace townsfolk::aoi
