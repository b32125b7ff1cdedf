#include "aoi/slider.h"

#include <algorithm>
#include <array>
#include <vector>

#include "aoi/lists.h"
#include "aoi/prefetch.h"
#include "aoi/radix_sort.h"

namespace townsfolk::aoi {
namespace {

// No slide can pass both sentinels of a view this wide.
constexpr Key kUncrossableWidth = 4 * kEntityStride;
// How many crossings ahead the keys are prefetched. They lie far apart in memory.
constexpr std::size_t kLookAhead = 24;

struct Candidate {
  Node low;
  Node entity;
  // 1 if the entity is now on the inner side of the sentinel, and otherwise 0.
  std::uint32_t inwards;
};

Candidate candidate_of(Crossing crossing) {
  const Node sentinel = std::min(crossing.left, crossing.right);
  return {sentinel & ~1, crossing.left ^ crossing.right ^ sentinel,
          static_cast<std::uint32_t>(sentinel ^ (crossing.left >> 31)) & 1};
}

}  // namespace

SplitKeys Slider::slide(const KeyTable& table, Axis axis, std::span<Node> nodes,
                        Buffer<Record>& records) {
  if (!sort_.run(nodes, table.now()[axis])) full_sort(table, axis, nodes);
  record_crossings(table, axis, records);
  return sort_.keys;
}

// Two nodes can swap only if the ranges that they sweep overlap, so each run of overlapping sweeps
// is sorted separately.
void Slider::slide_sweeps(const KeyTable& table, Axis axis, std::span<Node> nodes,
                          std::span<const Edit> edits, Buffer<Record>& records) {
  for (auto edit = edits.begin(); edit != edits.end();) {
    if (!edit->sweeps()) {
      ++edit;
      continue;
    }
    const Key low = edit->key;
    Key high = low;
    for (; edit != edits.end() && edit->key <= high; ++edit) {
      if (edit->sweeps()) high = std::max(high, edit->other);
    }
    const std::span<Node> stretch = between(nodes, table.was()[axis], low, high);
    if (stretch.size() > 1) slide(table, axis, stretch, records);
    nodes = nodes.subspan(stretch.data() + stretch.size() - nodes.data());
  }
}

// A full sort, for a crowd that scatters from one spot. It sees no swaps, so for each sentinel it
// tests which entities within one slide have changed sides.
void Slider::full_sort(const KeyTable& table, Axis axis, std::span<Node> nodes) {
  const Key* was = table.was()[axis];
  const Key* now = table.now()[axis];
  Buffer<std::uint64_t> ranked;
  Buffer<std::uint64_t> spare;
  for (const Node node : nodes) {
    ranked.push_back(static_cast<std::uint64_t>(now[node]) << 32 |
                     static_cast<std::uint32_t>(node));
  }
  const auto key_of = [](std::uint64_t item) { return static_cast<std::uint32_t>(item >> 32); };
  radix_sort(ranked, spare, std::bit_width(key_of(std::ranges::max(ranked))), key_of);
  std::vector<Node> entities;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    nodes[index] = static_cast<Node>(ranked[index]);
    sort_.keys[index] = static_cast<Key>(key_of(ranked[index]));
    if (nodes[index] >= 0) entities.push_back(nodes[index]);
  }
  sort_.crossings.clear();
  for (const Node sentinel : nodes) {
    if (sentinel >= 0) continue;
    const auto [low, high] = std::minmax(was[sentinel], now[sentinel]);
    for (const Node entity :
         between(std::span(entities), now, low - kEntityStride, high + kEntityStride)) {
      const bool below = now[entity] < now[sentinel];
      if (below == (was[entity] < was[sentinel])) continue;
      sort_.crossings.push_back(below ? Crossing{entity, sentinel} : Crossing{sentinel, entity});
    }
  }
}

// A crossing inwards is an enter if the pair overlaps on the other axis now, and a crossing
// outwards is a leave if it did before.
void Slider::record_crossings(const KeyTable& table, Axis axis, Buffer<Record>& records) const {
  const std::array<const Key*, 2> across_keys = {table.was()[across(axis)],
                                                 table.now()[across(axis)]};
  const std::span<const Crossing> crossings = sort_.crossings;
  Record* out = records.room(crossings.size());
  for (std::size_t index = 0; index < crossings.size(); ++index) {
    const Candidate coming =
        candidate_of(crossings[std::min(index + kLookAhead, crossings.size() - 1)]);
    prefetch(across_keys[coming.inwards] + coming.low);
    prefetch(across_keys[coming.inwards] + coming.entity);

    const auto [low, entity, inwards] = candidate_of(crossings[index]);
    const Key* keys = across_keys[inwards];
    const Key width = keys[low + 1] - keys[low];
    if (width < kUncrossableWidth) [[unlikely]] {
      if (!(inwards != 0 ? table.now() : table.was()).spans(axis, low, entity)) continue;
    }
    *out = make_record(observer_of(low), entity, false) | inwards;
    out += within_width(keys[entity] - keys[low], width) ? 1 : 0;
  }
  records.end_at(out);
}

}  // namespace townsfolk::aoi
