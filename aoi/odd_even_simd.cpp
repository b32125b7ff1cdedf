#include <algorithm>
#include <bit>
#include <limits>
#include <memory>
#include <utility>

#include "aoi/odd_even.h"
#include "aoi/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aoi/odd_even_simd.cpp"
#include <hwy/foreach_target.h>

#include "aoi/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace townsfolk::aoi::HWY_NAMESPACE {
namespace {

// The mean number of visits to a node above which a full sort is cheaper.
constexpr std::size_t kVisitBudget = 64;

// Lists up to this length use insertion sort, because vector passes cost too much to set up.
constexpr std::size_t kShortList = 16;
constexpr std::size_t kPrefetchPairs = 48;

// Uses plain loads, because gather instructions are slower on most processors.
HWY_NOINLINE void gather_keys(std::span<const Node> nodes, const Key* table, OddEvenSort& sort) {
  constexpr std::size_t kCacheLine = 64;
  const std::size_t pairs = nodes.size() / 2;
  const std::size_t half = (pairs / kMaxLanes + 2) * kMaxLanes;
  void* memory = sort.columns.restart(4 * half + kCacheLine);
  std::size_t space = (4 * half + kCacheLine) * sizeof(Key);
  Key* const evens =
      static_cast<Key*>(std::align(kCacheLine, 4 * half * sizeof(Key), memory, space));
  Key* const odds = evens + half;
  sort.keys = {evens, half};
  std::size_t pair = 0;
#pragma GCC unroll 4
  for (; pair + kPrefetchPairs < pairs; ++pair) {
    prefetch(table + nodes[2 * (pair + kPrefetchPairs)]);
    prefetch(table + nodes[2 * (pair + kPrefetchPairs) + 1]);
    evens[pair] = table[nodes[2 * pair]];
    odds[pair] = table[nodes[2 * pair + 1]];
  }
  for (; pair < pairs; ++pair) {
    evens[pair] = table[nodes[2 * pair]];
    odds[pair] = table[nodes[2 * pair + 1]];
  }
  std::fill_n(evens + pairs, kMaxLanes + 1, std::numeric_limits<Key>::max());
  std::fill_n(odds + pairs, kMaxLanes + 1, std::numeric_limits<Key>::max());
  if (nodes.size() % 2 != 0) evens[pairs] = table[nodes.back()];
}

void insertion_sort(std::span<Node> nodes, OddEvenSort& sort) {
  const SplitKeys keys = sort.keys;
  for (std::size_t next = 1; next < nodes.size(); ++next) {
    for (std::size_t at = next; at > 0 && keys[at - 1] > keys[at]; --at) {
      std::swap(keys[at - 1], keys[at]);
      std::swap(nodes[at - 1], nodes[at]);
      if ((nodes[at - 1] ^ nodes[at]) < 0) sort.crossings.push_back({nodes[at - 1], nodes[at]});
    }
  }
}

// The pairs that a pass orders: left[i] with right[i]. Each node is `to_node` after its key.
struct Pairs {
  Key* left;
  Key* right;
  std::size_t to_node;
};

template <bool kEven>
Pairs pairs_of(const SplitKeys& keys) {
  Key* odds = keys.evens + keys.half;
  return {kEven ? keys.evens : odds, kEven ? odds : keys.evens + 1, 2 * keys.half};
}

// Orders one vector of pairs, marks its crossings, and returns the lanes that swapped.
HWY_INLINE std::uint32_t order_pairs(const Pairs& pairs, std::size_t offset, IntVector left_node,
                                     IntVector right_node, std::uint64_t*& marks) {
  const Ints ints;
  const IntVector left = hn::LoadU(ints, pairs.left + offset);
  const IntVector right = hn::LoadU(ints, pairs.right + offset);
  const auto swapped = hn::Gt(left, right);
  const IntVector difference = hn::IfThenElseZero(swapped, hn::Xor(left_node, right_node));
  hn::StoreU(hn::Min(left, right), ints, pairs.left + offset);
  hn::StoreU(hn::Max(left, right), ints, pairs.right + offset);
  hn::StoreU(hn::Xor(left_node, difference), ints, pairs.left + pairs.to_node + offset);
  hn::StoreU(hn::Xor(right_node, difference), ints, pairs.right + pairs.to_node + offset);
  const std::uint32_t crossing_lanes = lane_bits(hn::Lt(difference, hn::Zero(ints)));
  *marks = offset << 32 | crossing_lanes;
  marks += crossing_lanes != 0 ? 1 : 0;
  return lane_bits(swapped);
}

// Takes one crossing from each mark, and keeps the mark for another round if it has more.
HWY_NOINLINE void read_crossings(const Pairs& pairs, std::uint64_t* marks, std::uint64_t* end,
                                 Buffer<Crossing>& crossings) {
  const Node* left = pairs.left + pairs.to_node;
  const Node* right = pairs.right + pairs.to_node;
  Crossing* out = crossings.room((end - marks) * hn::Lanes(Ints()));
  while (marks != end) {
    std::uint64_t* kept = marks;
    for (const std::uint64_t mark : std::span(marks, end)) {
      const std::size_t pair = (mark >> 32) + std::countr_zero(mark);
      *out++ = {left[pair], right[pair]};
      *kept = mark & (mark - 1);
      kept += static_cast<std::uint32_t>(*kept) != 0 ? 1 : 0;
    }
    end = kept;
  }
  crossings.end_at(out);
}

// The first even pass, which also splits the nodes. The first odd pass must visit every vector too.
HWY_NOINLINE void first_pass(std::span<const Node> nodes, OddEvenSort& sort) {
  const Ints ints;
  const Pairs pairs = pairs_of<true>(sort.keys);
  const std::size_t most_vectors = sort.keys.half / hn::Lanes(ints) + 1;
  std::uint64_t* marks = sort.marks.restart(most_vectors);
  std::uint32_t* next = sort.offsets.restart(most_vectors);
  sort.next_offsets.restart(most_vectors);
  for (std::size_t offset = 0; 2 * offset < nodes.size(); offset += hn::Lanes(ints)) {
    IntVector left_node, right_node;
    hn::LoadInterleaved2(ints, nodes.data() + 2 * offset, left_node, right_node);
    order_pairs(pairs, offset, left_node, right_node, marks);
    *next++ = offset;
  }
  sort.offsets.end_at(next);
  read_crossings(pairs, sort.marks.begin(), marks, sort.crossings);
}

// Runs one pass over the vectors at sort.offsets. It then replaces the offsets with those of the
// next pass's vectors that share a node with a swapped pair.
template <bool kEven>
HWY_NOINLINE void pass(OddEvenSort& sort) {
  const Ints ints;
  const auto width = static_cast<std::uint32_t>(hn::Lanes(ints));
  const Pairs pairs = pairs_of<kEven>(sort.keys);
  std::uint64_t* marks = sort.marks.begin();
  std::uint32_t* next = sort.next_offsets.begin();
  // There is no odd vector before the first even one, so count it as queued.
  std::uint32_t queued = -width;
  for (const std::uint32_t offset : sort.offsets) {
    const std::uint32_t swapped =
        order_pairs(pairs, offset, hn::LoadU(ints, pairs.left + pairs.to_node + offset),
                    hn::LoadU(ints, pairs.right + pairs.to_node + offset), marks);
    const std::uint32_t before = kEven ? offset - width : offset;
    const std::uint32_t disturbs_before = kEven ? swapped & 1 : std::min(swapped, 1U);
    const std::uint32_t disturbs_after = kEven ? std::min(swapped, 1U) : swapped >> (width - 1);
    *next = before;
    next += disturbs_before & static_cast<std::uint32_t>(before != queued);
    *next = before + width;
    next += disturbs_after;
    queued = before + width * disturbs_after;
  }
  sort.next_offsets.end_at(next);
  std::swap(sort.offsets, sort.next_offsets);
  read_crossings(pairs, sort.marks.begin(), marks, sort.crossings);
}

HWY_NOINLINE void join_nodes(const SplitKeys& keys, std::span<Node> nodes) {
  const Ints ints;
  const Node* evens = keys.evens + 2 * keys.half;
  const Node* odds = evens + keys.half;
  for (std::size_t offset = 0; 2 * offset < nodes.size(); offset += hn::Lanes(ints)) {
    hn::StoreInterleaved2(hn::LoadU(ints, evens + offset), hn::LoadU(ints, odds + offset), ints,
                          nodes.data() + 2 * offset);
  }
}

}  // namespace

bool restore_order(std::span<Node> nodes, const Key* table, OddEvenSort& sort) {
  sort.crossings.clear();
  gather_keys(nodes, table, sort);
  if (nodes.size() <= kShortList) {
    insertion_sort(nodes, sort);
    return true;
  }
  first_pass(nodes, sort);
  const std::size_t budget = kVisitBudget * sort.offsets.size();
  for (std::size_t visits = 0; !sort.offsets.empty();) {
    visits += 2 * sort.offsets.size();
    if (visits > budget) return false;
    pass<false>(sort);
    pass<true>(sort);
  }
  join_nodes(sort.keys, nodes);
  return true;
}

}  // namespace townsfolk::aoi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace townsfolk::aoi {

HWY_EXPORT(restore_order);

bool OddEvenSort::run(std::span<Node> nodes, const Key* table) {
  return HWY_DYNAMIC_DISPATCH(restore_order)(nodes, table, *this);
}

}  // namespace townsfolk::aoi
#endif
