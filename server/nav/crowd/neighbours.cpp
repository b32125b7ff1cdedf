#include "server/nav/crowd/neighbours.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "aoi/prefetch.h"

namespace townsfolk::nav {
namespace {

constexpr std::uint32_t kLanesMax = 64;
// 1.5 times the number of bodies that fit in a range without touching. It bounds the cost of a
// heap.
constexpr std::uint32_t kRunMax = 160;
constexpr float kPlayerSpeedMaxMS = 10;

Neighbours::Slots cut_short(Neighbours::Slots run, std::uint32_t self) {
  if (run.end - run.begin <= kRunMax) [[likely]]
    return run;
  const std::uint32_t middle = std::clamp(self, run.begin + kRunMax / 2, run.end - kRunMax / 2);
  return {middle - kRunMax / 2, middle + kRunMax / 2};
}

}  // namespace

void Neighbours::reset(const Bounds& bounds, int first_row) {
  // The origin is one cell to the west, so that no agent looks at a negative column.
  origin_ = xz(bounds.low) + glm::vec2(-1, first_row) * kCellM;
  first_row_ = first_row;
  entries_.clear();
  has_sizes = false;
  extra_radius_max_m = 0;
}

void Neighbours::add(const Agents& agents, std::span<const SeenAgent> seen) {
  constexpr std::size_t kFetchAhead = 32;
  for (const SeenAgent soon : seen.first(std::min(kFetchAhead, seen.size()))) {
    aoi::prefetch(&agents.bodies[soon.agent]);
  }
  for (std::size_t index = 0; index < seen.size(); ++index) {
    aoi::prefetch(&agents.bodies[seen[std::min(index + kFetchAhead, seen.size() - 1)].agent]);
    const Body& body = agents.bodies[seen[index].agent];
    Entry& entry = entries_.emplace_back();
    entry.position = agents.coordinates(body);
    entry.intent = body.intent();
    entry.row = agents.watch_map.cell_at(entry.position).row - first_row_;
    entry.other.velocity = body.velocity;
    entry.other.agent = seen[index].agent;
    entry.other.mode = body.mode;
    entry.other.chooses = (seen[index].steers & unsigned{body.mode != Mode::kCrossing}) != 0;
  }
  if (agents.extra_radii_cm.empty()) return;
  for (Entry& entry : std::span(entries_).last(seen.size())) {
    entry.other.extra_radius_cm = agents.extra_radii_cm[entry.other.agent];
    has_sizes |= entry.other.extra_radius_cm != 0;
  }
}

void Neighbours::add(const Agents& agents, const Player& player) {
  const glm::vec2 offset = xz(player.position) - origin_;
  // Written so that a NaN is outside.
  const bool inside = offset.y >= 0 && offset.y < Stripes::kRowsSeen * kCellM && offset.x >= 0 &&
                      player.position.x < agents.bounds.high.x + kCellM;
  if (!inside) return;
  glm::vec2 velocity = xz(player.velocity_m_s);
  if (!(xz_length(velocity) <= kPlayerSpeedMaxMS)) velocity = {};
  glm::vec3 position = player.position;
  if (agents.is_flat) position.y = agents.bounds.low.y;
  const int row = static_cast<int>(offset.y / kCellM);
  entries_.push_back(
      {position, velocity, {velocity, kNotAnAgent, Mode::kWalking, false, 0}, row, 0});
}

std::uint32_t Neighbours::bucket_of(int row, float at_x) const {
  return (row * row_buckets_ + static_cast<int>(at_x - origin_.x)) & (bucket_count_ - 1);
}

void Neighbours::sort() {
  const auto count = static_cast<std::uint32_t>(entries_.size());
  bucket_count_ = std::bit_ceil(std::max(3 * count, 512U));
  row_buckets_ = bucket_count_ / Stripes::kRowsSeen;
  first_slot_.assign(bucket_count_ + 2, 0);
  for (Entry& entry : entries_) {
    entry.bucket = bucket_of(entry.row, entry.position.x);
    ++first_slot_[entry.bucket + 2];
  }
  std::partial_sum(first_slot_.begin(), first_slot_.end(), first_slot_.begin());

  for (std::vector<float>* column : {&x, &y, &z, &intent_x, &intent_z}) {
    if (column->size() < count + kLanesMax) column->resize(count + kLanesMax);
  }
  others.resize(count);
  for (const Entry& entry : entries_) {
    const std::uint32_t slot = first_slot_[entry.bucket + 1]++;
    x[slot] = entry.position.x;
    y[slot] = entry.position.y;
    z[slot] = entry.position.z;
    intent_x[slot] = entry.intent.x;
    intent_z[slot] = entry.intent.y;
    others[slot] = entry.other;
  }
  choosers.resize(count);
  std::size_t chooser_count = 0;
  for (std::uint32_t slot = 0; slot < count; ++slot) {
    choosers[chooser_count] = slot;
    chooser_count += others[slot].chooses;
  }
  choosers.resize(chooser_count);
  if (has_sizes) list_sizes();
}

void Neighbours::list_sizes() {
  extra_radius_m.assign(others.size() + kLanesMax, 0);
  std::ranges::transform(others, extra_radius_m.begin(), &Other::extra_radius_m);
  extra_radius_max_m = std::ranges::max(extra_radius_m);
}

std::array<Neighbours::Slots, 6> Neighbours::within(glm::vec2 point, float reach_m,
                                                    std::uint32_t self) const {
  const auto row_at = [&](float at_z) {
    return std::clamp(static_cast<int>((at_z - origin_.y) / kCellM), 0, Stripes::kRowsSeen - 1);
  };
  const std::uint32_t buckets = static_cast<std::uint32_t>(2 * reach_m) + 2;
  std::array<Slots, 6> runs{};
  std::size_t count = 0;
  for (int row = row_at(point.y - reach_m); row <= row_at(point.y + reach_m); ++row) {
    const std::uint32_t begin = bucket_of(row, point.x - reach_m);
    const std::uint32_t end = std::min(begin + buckets, bucket_count_);
    runs.at(count++) = cut_short({first_slot_[begin], first_slot_[end]}, self);
    runs.at(count++) = cut_short({0, first_slot_[begin + buckets - end]}, self);
  }
  return runs;
}

std::array<Neighbours::Slots, 4> Neighbours::around(glm::vec2 point, std::uint32_t self) const {
  constexpr auto kBuckets = static_cast<std::uint32_t>(kCellM) + 1;
  const int first_row = static_cast<int>((point.y - origin_.y) * (1 / kCellM) - 0.5F);
  std::array<Slots, 4> runs{};
  for (int row = 0; row < 2; ++row) {
    const std::uint32_t begin = bucket_of(first_row + row, point.x - kCellM / 2);
    const std::uint32_t end = std::min(begin + kBuckets, bucket_count_);
    runs[row] = cut_short({first_slot_[begin], first_slot_[end]}, self);
    if (begin + kBuckets > end) [[unlikely]] {
      runs[row + 2] = cut_short({0, first_slot_[begin + kBuckets - end]}, self);
    }
  }
  return runs;
}

}  // namespace townsfolk::nav
