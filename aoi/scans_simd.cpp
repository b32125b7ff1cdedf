#include <bit>

#include "aoi/scans.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aoi/scans_simd.cpp"
#include <hwy/foreach_target.h>

#include "aoi/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace townsfolk::aoi::HWY_NAMESPACE {
namespace {

using Floats = hn::Rebind<float, Ints>;
using FloatVector = hn::Vec<Floats>;

HWY_INLINE hn::Mask<Floats> within(FloatVector value, float min, float max) {
  return hn::And(hn::Ge(value, hn::Set(Floats(), min)), hn::Le(value, hn::Set(Floats(), max)));
}

// The vector form of to_key_length(). Highway's scalar NearestInt rounds halves away from zero, but
// its other targets round to even.
HWY_INLINE IntVector key_lengths(FloatVector metres) {
  const FloatVector units = hn::Mul(metres, hn::Set(Floats(), kUnitsPerM));
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(Ints(), static_cast<Key>(std::lrint(hn::GetLane(units))) * (1 << kKindBits));
#else
  return hn::ShiftLeft<kKindBits>(hn::NearestInt(units));
#endif
}

// Sentinels run backwards from node -1, so a vector of observers is stored reversed.
HWY_INLINE void store_sentinels(IntVector centre, IntVector reach, Key* last_low) {
  const Ints ints;
  hn::StoreInterleaved2(hn::Reverse(ints, hn::Sub(centre, reach)),
                        hn::Reverse(ints, hn::Add(centre, reach)), ints, last_low);
}

// Accumulates whether a vector of nodes changed, and whether by more than a slide.
struct Differences {
  IntVector bits;
  IntVector longest_move;
  IntVector band_bits;
};

HWY_INLINE void add_move(Differences& differences, IntVector was, IntVector now) {
  differences.bits = hn::Or(differences.bits, hn::Xor(was, now));
  differences.longest_move = hn::Max(differences.longest_move, hn::Abs(hn::Sub(was, now)));
}

HWY_INLINE void add_band_edge(Differences& differences, IntVector was, IntVector now) {
  differences.band_bits = hn::Or(differences.band_bits, hn::Xor(was, now));
}

HWY_INLINE void report(const Differences& differences, IntVector stride, std::size_t first_bit,
                       BlockChanges& changes) {
  const Ints ints;
  const auto displaced = hn::Or(hn::Gt(differences.longest_move, stride),
                                hn::Gt(differences.band_bits, hn::Set(ints, kBandWidth - 1)));
  changes.moved |= std::uint64_t{lane_bits(hn::Gt(differences.bits, hn::Zero(ints)))} << first_bit;
  changes.displaced |= std::uint64_t{lane_bits(displaced)} << first_bit;
}

HWY_INLINE BlockChanges compare_entities(const KeyTable& table, Node block) {
  const Ints ints;
  BlockChanges changes{};
  for (std::size_t at = 0; at < KeyTable::kBlockNodes; at += hn::Lanes(ints)) {
    Differences differences{hn::Zero(ints), hn::Zero(ints), hn::Zero(ints)};
    for (const Axis axis : kAxes) {
      add_move(differences, hn::LoadU(ints, table.was()[axis] + block + at),
               hn::LoadU(ints, table.now()[axis] + block + at));
    }
    differences.band_bits = differences.bits;
    report(differences, hn::Set(ints, kEntityStride), at, changes);
  }
  return changes;
}

// The vector form of observer_stride().
HWY_INLINE IntVector strides(IntVector low, IntVector high) {
  return hn::Max(hn::Set(Ints(), kEntityStride),
                 hn::ShiftRight<kObserverStrideShift>(hn::Sub(high, low)));
}

HWY_INLINE BlockChanges compare_observers(const KeyTable& table, Node block) {
  const Ints ints;
  BlockChanges changes{};
  for (std::size_t at = 0; at < KeyTable::kBlockNodes / 2; at += hn::Lanes(ints)) {
    Differences differences{hn::Zero(ints), hn::Zero(ints), hn::Zero(ints)};
    IntVector stride = hn::Zero(ints);
    for (const Axis axis : kAxes) {
      IntVector was_low, was_high, now_low, now_high;
      hn::LoadInterleaved2(ints, table.was()[axis] + block + 2 * at, was_low, was_high);
      hn::LoadInterleaved2(ints, table.now()[axis] + block + 2 * at, now_low, now_high);
      add_move(differences, was_low, now_low);
      add_move(differences, was_high, now_high);
      stride = strides(was_low, was_high);
      const IntVector was_padding = hn::Add(stride, hn::Set(ints, kEntityStride));
      const IntVector now_padding =
          hn::Add(strides(now_low, now_high), hn::Set(ints, kEntityStride));
      add_band_edge(differences, hn::Sub(was_low, was_padding), hn::Sub(now_low, now_padding));
      add_band_edge(differences, hn::Add(was_high, was_padding), hn::Add(now_high, now_padding));
    }
    report(differences, stride, at, changes);
  }
  return changes;
}

}  // namespace

std::size_t write_key_vectors(const Placements& given, const Bounds& given_bounds,
                              const std::array<Key, 2>& entity_origin, const Keys& given_keys) {
  // The arguments are copied, so that the stores below cannot alias them.
  const Placements placements = given;
  const Bounds bounds = given_bounds;
  const Keys keys = given_keys;
  const Ints ints;
  const Floats floats;
  const std::size_t width = hn::Lanes(ints);
  const IntVector origin_x = hn::Set(ints, entity_origin[kX]);
  const IntVector origin_z = hn::Set(ints, entity_origin[kZ]);
  std::size_t done = 0;
  for (; done + width <= placements.count; done += width) {
    const FloatVector x = hn::LoadU(floats, placements.x + done);
    const FloatVector z = hn::LoadU(floats, placements.z + done);
    const auto inside =
        hn::And(within(x, bounds.min_x, bounds.max_x), within(z, bounds.min_z, bounds.max_z));
    if (!hn::AllTrue(floats, inside)) break;
    const IntVector key_x = hn::Add(key_lengths(x), origin_x);
    const IntVector key_z = hn::Add(key_lengths(z), origin_z);
    const std::size_t index = placements.first + done;
    if (placements.range_m == nullptr) {
      hn::StoreU(key_x, ints, keys[kX] + index);
      hn::StoreU(key_z, ints, keys[kZ] + index);
      continue;
    }
    const FloatVector range_m = hn::LoadU(floats, placements.range_m + done);
    if (!hn::AllTrue(floats, within(range_m, 0, kMaxRangeM))) break;
    const IntVector reach = hn::Add(key_lengths(range_m), hn::Set(ints, kEntityKind));
    const Node last_low = low_sentinel(index + width - 1);
    store_sentinels(key_x, reach, keys[kX] + last_low);
    store_sentinels(key_z, reach, keys[kZ] + last_low);
  }
  return done;
}

void compare_block_vectors(const KeyTable& table, std::span<const Node> blocks,
                           BlockChanges* changes) {
  for (const Node block : blocks) {
    *changes++ = block < 0 ? compare_observers(table, block) : compare_entities(table, block);
  }
}

void find_low_sentinels(std::span<const Node> nodes, Buffer<Node>& lows) {
  const Ints ints;
  // The test of is_low_sentinel(): the sign bit is set and the lowest bit is clear.
  const IntVector sign = hn::SignBit(ints);
  const IntVector tested = hn::Or(sign, hn::Set(ints, 1));
  Node* out = lows.restart(nodes.size());
  // Low sentinels are sparse, so a bit mask is faster than CompressStore.
  constexpr std::size_t kWordBits = 64;
  std::size_t at = 0;
  for (; at + kWordBits <= nodes.size(); at += kWordBits) {
    std::uint64_t bits = 0;
    for (std::size_t lane = 0; lane < kWordBits; lane += hn::Lanes(ints)) {
      const IntVector node = hn::LoadU(ints, nodes.data() + at + lane);
      bits |= std::uint64_t{lane_bits(hn::Eq(hn::And(node, tested), sign))} << lane;
    }
    for (; bits != 0; bits &= bits - 1) *out++ = nodes[at + std::countr_zero(bits)];
  }
  for (const Node node : nodes.subspan(at)) {
    if (is_low_sentinel(node)) *out++ = node;
  }
  lows.end_at(out);
}

}  // namespace townsfolk::aoi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace townsfolk::aoi {

HWY_EXPORT(write_key_vectors);
HWY_EXPORT(compare_block_vectors);
HWY_EXPORT(find_low_sentinels);

std::size_t write_keys(const Placements& placements, const Bounds& bounds,
                       const std::array<Key, 2>& entity_origin, const Keys& keys) {
  return HWY_DYNAMIC_DISPATCH(write_key_vectors)(placements, bounds, entity_origin, keys);
}

void compare_blocks(const KeyTable& table, std::span<const Node> blocks, BlockChanges* changes) {
  HWY_DYNAMIC_DISPATCH(compare_block_vectors)(table, blocks, changes);
}

void collect_low_sentinels(std::span<const Node> nodes, Buffer<Node>& lows) {
  HWY_DYNAMIC_DISPATCH(find_low_sentinels)(nodes, lows);
}

}  // namespace townsfolk::aoi
#endif
