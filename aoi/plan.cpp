#include "aoi/plan.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "aoi/radix_sort.h"

namespace townsfolk::aoi {
namespace {

// An edit is found by binary search, which costs as much as sliding this many nodes of a list.
constexpr std::size_t kNodesPerEdit = 48;
// The sweeps of a typical observer: two sentinels in two or three bands on each axis.
constexpr std::size_t kSweepsPerObserver = 10;
constexpr std::size_t kManyObservers = 256;

Key longest_move(const KeyTable& table, Node node) {
  return std::max(std::abs(table.now()[kX][node] - table.was()[kX][node]),
                  std::abs(table.now()[kZ][node] - table.was()[kZ][node]));
}

Key widest_view_now(const KeyTable& table) {
  Key widest = 0;
  for (Node low = -2 * static_cast<Node>(table.observer_capacity()); low < 0; low += 2) {
    widest = std::max(widest, table.now().width(low));
  }
  return widest;
}

}  // namespace

Plan::Plan(const Lists& lists, Key last_key)
    : lists_(lists),
      list_bits_(std::bit_width(static_cast<std::uint32_t>(lists.size() - 1))),
      key_bits_(std::bit_width(static_cast<std::uint32_t>(last_key + kFirstKey))) {}

template <typename Visit>
void Plan::for_each_node(std::uint64_t BlockChanges::* which, Visit visit) const {
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    const Node block = blocks_[index];
    const int spacing = block < 0 ? 2 : 1;
    for (std::uint64_t bits = changes_[index].*which; bits != 0; bits &= bits - 1) {
      visit(block + spacing * std::countr_zero(bits));
    }
  }
}

void Plan::make(KeyTable& table, const NodeSet& removed) {
  edits_.recycle();
  spare_edits_.recycle();
  jumping_observers_.recycle();
  jumpers_.clear();

  table.take_touched_blocks(blocks_);
  compare_blocks(table, blocks_, changes_.restart(blocks_.size()));
  for (const Node node : removed.members()) jump(table, node);
  for_each_node(&BlockChanges::displaced, [&](Node node) {
    if (removed.contains(node)) return;
    node < 0 ? displace_observer(table, node) : displace_entity(table, node);
  });
  if (jumpers_.members().size() > jumping_observers_.size()) widest_view_ = widest_view_now(table);
  order_jumping_observers(table.now());
  choose_slides(table);
  group_edits_by_list();
}

void Plan::add(int list, Edit::Kind kind, Key key, Key other, Node node) {
  edits_.push_back({static_cast<std::uint16_t>(list), kind, key, other, node});
}

void Plan::add_sentinels(int list, Edit::Kind kind, const Key* keys, Node low) {
  add(list, kind, keys[low], 0, low);
  add(list, kind, keys[low + 1], 0, low + 1);
  kind == Edit::Kind::kInsert ? sentinel_count_ += 2 : sentinel_count_ -= 2;
}

void Plan::jump(const KeyTable& table, Node node) {
  jumpers_.insert(node);
  if (node < 0) jumping_observers_.push_back(node);
  for (const bool arrives : {false, true}) {
    const Keys& keys = arrives ? table.now() : table.was();
    if (!keys.present(node)) continue;
    const Edit::Kind kind = arrives ? Edit::Kind::kInsert : Edit::Kind::kRemove;
    if (node >= 0) {
      const Key x = keys[kX][node];
      const Key z = keys[kZ][node];
      add(lists_.list_at(kX, z), arrives ? Edit::Kind::kArrive : Edit::Kind::kDepart, x, z, node);
      add(lists_.list_at(kZ, x), kind, z, x, node);
      arrives ? entity_node_count_ += 2 : entity_node_count_ -= 2;
      continue;
    }
    for (const Axis axis : kAxes) {
      const ListRange range = lists_.lists_of(axis, keys, node);
      for (int list = range.first; list <= range.last; ++list) {
        add_sentinels(list, kind, keys[axis], node);
      }
    }
  }
}

// A node that changes bands slides in its old list first, so both of its edits use its new key.
void Plan::displace_entity(const KeyTable& table, Node entity) {
  if (longest_move(table, entity) > kEntityStride) return jump(table, entity);
  for (const Axis axis : kAxes) {
    const int from = lists_.list_at(axis, table.was()[across(axis)][entity]);
    const int to = lists_.list_at(axis, table.now()[across(axis)][entity]);
    if (from == to) continue;
    add(from, Edit::Kind::kRemove, table.now()[axis][entity], 0, entity);
    add(to, Edit::Kind::kInsert, table.now()[axis][entity], 0, entity);
  }
}

void Plan::displace_observer(const KeyTable& table, Node low) {
  const Key move = std::max(longest_move(table, low), longest_move(table, low + 1));
  if (move > observer_stride(table.was().width(low))) return jump(table, low);
  for (const Axis axis : kAxes) {
    const ListRange from = lists_.lists_of(axis, table.was(), low);
    const ListRange to = lists_.lists_of(axis, table.now(), low);
    for (int list = std::min(from.first, to.first); list <= std::max(from.last, to.last); ++list) {
      if (from.contains(list) == to.contains(list)) continue;
      add_sentinels(list, to.contains(list) ? Edit::Kind::kInsert : Edit::Kind::kRemove,
                    table.now()[axis], low);
    }
  }
}

// When many observers appear at once, sorts them by position, so that each finds its neighbour's
// nodes in the cache.
void Plan::order_jumping_observers(const Keys& now) {
  if (jumping_observers_.size() < kManyObservers) return;
  Buffer<Node> spare;
  radix_sort(jumping_observers_, spare, 2 * list_bits_, [&](Node low) {
    return lists_.list_at(kX, now[kZ][low]) << list_bits_ | lists_.list_at(kZ, now[kX][low]);
  });
}

void Plan::sweep(const KeyTable& table, Node node) {
  for (const Axis axis : kAxes) {
    const auto add_sweep = [&](int list, Node mover) {
      const auto [low, high] = std::minmax(table.was()[axis][mover], table.now()[axis][mover]);
      if (low != high) add(list, Edit::Kind::kSweep, low, high, mover);
    };
    if (node >= 0) {
      add_sweep(lists_.list_at(axis, table.was()[across(axis)][node]), node);
      continue;
    }
    const ListRange range = lists_.lists_of(axis, table.was(), node);
    for (int list = range.first; list <= range.last; ++list) {
      add_sweep(list, node);
      add_sweep(list, node + 1);
    }
  }
}

void Plan::choose_slides(const KeyTable& table) {
  const std::size_t affordable_sweeps = (entity_node_count_ + sentinel_count_) / kNodesPerEdit;
  std::size_t sweeps = 0;
  for (std::size_t index = 0; index < blocks_.size() && sweeps <= affordable_sweeps; ++index) {
    sweeps += std::popcount(changes_[index].moved) * (blocks_[index] < 0 ? kSweepsPerObserver : 2);
  }
  slides_whole_lists_ = sweeps > affordable_sweeps;
  if (slides_whole_lists_) return;
  for_each_node(&BlockChanges::moved, [&](Node node) {
    if (!jumpers_.contains(node)) sweep(table, node);
  });
}

void Plan::group_edits_by_list() {
  radix_sort(edits_, spare_edits_, list_bits_ + key_bits_, [bits = key_bits_](const Edit& edit) {
    return std::uint64_t{edit.list} << bits | static_cast<std::uint32_t>(edit.key);
  });
  tasks_.clear();
  const Edit* next = edits_.begin();
  const Edit* const end = edits_.end();
  for (int list = 0; list < lists_.size(); ++list) {
    if (!slides_whole_lists_) {
      if (next == end) return;
      list = next->list;
    }
    const Edit* first = next;
    while (next != end && next->list == list) ++next;
    if (first != next || !lists_[list].nodes().empty()) tasks_.push_back({list, {first, next}});
  }
}

void Plan::hold_jumpers(const KeyTable& table) {
  held_.recycle();
  const auto hold = [&](Node node) {
    held_.push_back({node, {table.now()[kX][node], table.now()[kZ][node]}});
    for (const Axis axis : kAxes) table.now()[axis][node] = table.was()[axis][node];
  };
  for (const Node node : jumpers_.members()) {
    hold(node);
    if (node < 0) hold(node + 1);
  }
}

void Plan::release_jumpers(const KeyTable& table) const {
  for (const HeldKeys& held : held_) {
    for (const Axis axis : kAxes) table.now()[axis][held.node] = held.keys[axis];
  }
}

std::size_t Plan::work() const {
  return edits_.size() * kNodesPerEdit +
         (slides_whole_lists_ ? entity_node_count_ + sentinel_count_ : 0);
}

std::size_t Plan::memory_bytes() const {
  return jumpers_.memory_bytes() + total_heap_bytes(blocks_, changes_, edits_, spare_edits_, tasks_,
                                                    jumping_observers_, held_);
}

}  // namespace townsfolk::aoi
