#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "aoi/odd_even.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aoi/odd_even_simd.cpp"
#include <hwy/foreach_target.h>

#include "aoi/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace townsfolk::aoi::HWY_NAMESPACE {
namespace {

// How often a node may be visited, on average, before sorting afresh would have been cheaper.
constexpr std::size_t kVisitBudget = 64;

// Plain loads: gather instructions are slower than these on many processors, and faster on few.
HWY_NOINLINE void gather_keys(std::span<const Node> nodes, const Key* table, Buffer<Key>& keys) {
  Key* out = keys.restart(nodes.size() + kMaxLanes);
#pragma GCC unroll 8
  for (const Node node : nodes) *out++ = table[node];
  keys.end_at(out);
  std::fill_n(out, kMaxLanes, std::numeric_limits<Key>::max());
}

#if HWY_TARGET == HWY_SCALAR

// With one lane, the same swaps are made fastest by an insertion sort.
bool swap_neighbours(std::span<Node> nodes, OddEvenSort& sort) {
  Key* keys = sort.keys.begin();
  std::size_t swaps = 0;
  for (std::size_t next = 1; next < nodes.size(); ++next) {
    for (std::size_t at = next; at > 0 && keys[at - 1] > keys[at]; --at, ++swaps) {
      std::swap(keys[at - 1], keys[at]);
      std::swap(nodes[at - 1], nodes[at]);
      if ((nodes[at - 1] ^ nodes[at]) < 0) sort.crossings.push_back({nodes[at - 1], nodes[at]});
    }
    if (swaps > kVisitBudget * nodes.size()) return false;
  }
  return true;
}

#else

struct Swaps {
  std::uint32_t lanes;
  std::uint32_t crossing_lanes;
};

// Orders lanes 0 and 1, lanes 2 and 3, and so on.
HWY_INLINE Swaps order_pairs(Key* keys, Node* nodes) {
  const Ints ints;
  const IntVector key = hn::LoadU(ints, keys);
  const IntVector node = hn::LoadU(ints, nodes);
  const IntVector partner = hn::Reverse2(ints, key);
  const auto swapped = hn::MaskFromVec(hn::DupEven(hn::VecFromMask(ints, hn::Gt(key, partner))));
  const IntVector difference = hn::IfThenElseZero(swapped, hn::Xor(node, hn::Reverse2(ints, node)));
  hn::StoreU(hn::OddEven(hn::Max(key, partner), hn::Min(key, partner)), ints, keys);
  hn::StoreU(hn::Xor(node, difference), ints, nodes);
  return {lane_bits(swapped), lane_bits(hn::Lt(difference, hn::Zero(ints))) & 0x5555};
}

// Takes one crossing from each entry, and queues the entry again if it has more.
void read_crossings(const Node* nodes, OddEvenSort::Marks* marks, OddEvenSort::Marks* end,
                    Buffer<Crossing>& crossings) {
  Crossing* out = crossings.room((end - marks) * hn::Lanes(Ints()) / 2);
  while (marks != end) {
    OddEvenSort::Marks* kept = marks;
    for (const auto [offset, lanes] : std::span(marks, end)) {
      const Node* pair = nodes + offset + std::countr_zero(lanes);
      *out++ = {pair[0], pair[1]};
      *kept = {offset, lanes & (lanes - 1)};
      kept += kept->lanes != 0 ? 1 : 0;
    }
    end = kept;
  }
  crossings.end_at(out);
}

// One pass over the vectors at sort.offsets, which it replaces with those that its swaps may have
// disturbed. Even passes begin at multiples of the width, and odd passes one node later.
template <bool kEven>
HWY_NOINLINE void pass(Node* nodes, OddEvenSort& sort) {
  const auto width = static_cast<std::uint32_t>(hn::Lanes(Ints()));
  Key* keys = sort.keys.begin();
  OddEvenSort::Marks* marks = sort.marks.begin();
  std::uint32_t* next = sort.next_offsets.begin();
  // There is no odd vector to the left of the first even one, so count it as queued.
  std::uint32_t queued = 1 - width;
  for (const std::uint32_t offset : sort.offsets) {
    const Swaps swaps = order_pairs(keys + offset, nodes + offset);
    *marks = {offset, swaps.crossing_lanes};
    marks += swaps.crossing_lanes != 0 ? 1 : 0;

    const std::uint32_t left = kEven ? offset + 1 - width : offset - 1;
    const bool disturbs_left = (kEven ? swaps.lanes & 1 : swaps.lanes) != 0;
    const bool disturbs_right = (kEven ? swaps.lanes : swaps.lanes >> (width - 1)) != 0;
    *next = left;
    next += static_cast<int>(disturbs_left) & static_cast<int>(left != queued);
    *next = left + width;
    next += disturbs_right ? 1 : 0;
    queued = left + width * disturbs_right;
  }
  sort.next_offsets.end_at(next);
  std::swap(sort.offsets, sort.next_offsets);
  read_crossings(nodes, sort.marks.begin(), marks, sort.crossings);
}

// The first even pass: every vector, and every odd one after it.
HWY_NOINLINE void first_pass(std::span<Node> nodes, OddEvenSort& sort) {
  const auto width = static_cast<std::uint32_t>(hn::Lanes(Ints()));
  const std::size_t most_vectors = nodes.size() / width + 3;
  Key* keys = sort.keys.begin();
  OddEvenSort::Marks* marks = sort.marks.restart(most_vectors);
  std::uint32_t* next = sort.offsets.restart(most_vectors);
  sort.next_offsets.restart(most_vectors);
  for (std::uint32_t offset = 0; offset < nodes.size(); offset += width) {
    const Swaps swaps = order_pairs(keys + offset, nodes.data() + offset);
    *marks = {offset, swaps.crossing_lanes};
    marks += swaps.crossing_lanes != 0 ? 1 : 0;
    *next++ = offset + 1;
  }
  sort.offsets.end_at(next);
  read_crossings(nodes.data(), sort.marks.begin(), marks, sort.crossings);
}

bool swap_neighbours(std::span<Node> nodes, OddEvenSort& sort) {
  first_pass(nodes, sort);
  const std::size_t budget = kVisitBudget * sort.offsets.size();
  for (std::size_t visits = 0; !sort.offsets.empty();) {
    visits += 2 * sort.offsets.size();
    if (visits > budget) return false;
    pass<false>(nodes.data(), sort);
    pass<true>(nodes.data(), sort);
  }
  return true;
}

#endif

}  // namespace

bool restore_order(std::span<Node> nodes, const Key* table, OddEvenSort& sort) {
  sort.crossings.clear();
  gather_keys(nodes, table, sort.keys);
  return swap_neighbours(nodes, sort);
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
