#include "server/sim/modules/creatures/bodies.h"

#include <algorithm>
#include <bit>
#include <glm/common.hpp>
#include <numeric>

#include "aoi/prefetch.h"
#include "server/sim/modules/creatures/soundness.h"

namespace townsfolk::sim::fauna {
namespace {

constexpr std::uint32_t kSnapshotPadding = 16;
// About as many as fit in a run at their spacing. It bounds the cost of a heap.
constexpr std::uint32_t kRunBodiesMax = 64;

constexpr std::size_t kSortAhead = 24;

}  // namespace

void Body::serialize(StateStream& stream) {
  stream.fields(position, tick, velocity_m_s, speed_m_s, point, reach_m, facing, slot, id,
                anchor.position_cm, anchor.tick, anchor.velocity_mm_per_tick, anchor.heading,
                polygon, species, habitat, aim);
  const unsigned flags = stream.value<std::uint8_t>(
      (lonely ? 1 : 0) | (led ? 2 : 0) | (courts ? 4 : 0) | (female ? 8 : 0) | (anchored ? 16 : 0) |
      (held ? 32 : 0) | (expresses ? 64 : 0));
  if (!stream.reading()) return;
  lonely = (flags & 1) != 0;
  led = (flags & 2) != 0;
  courts = (flags & 4) != 0;
  female = (flags & 8) != 0;
  anchored = (flags & 16) != 0;
  held = (flags & 32) != 0;
  expresses = (flags & 64) != 0;
  stream.require(is_sound_point(position) && is_sound_point(point) &&
                     is_sound_point(glm::vec3(anchor.position_cm) * 0.01F) && anchor.heading < 128,
                 "a body's position");
  stream.require(is_sound_velocity(velocity_m_s) && is_sound_velocity({speed_m_s, reach_m, 0}) &&
                     speed_m_s >= 0 && is_sound({facing, 0}, 2) && aim <= Aim::kGone,
                 "a body's motion");
}

Bodies::Bodies(const world::LifeRules& rules) {
  for (const world::Species& kind : rules.species) {
    world::Volume box = rules.habitats[kind.range.front()].volume;
    for (const world::HabitatId habitat : kind.range) {
      box.low = glm::min(box.low, rules.habitats[habitat].volume.low);
      box.high = glm::max(box.high, rules.habitats[habitat].volume.high);
    }
    const glm::vec3 cell_m = kFeltSpacings * kind.spacing_m * glm::vec3(1, 2, 2);
    const glm::uvec3 cells(box.size() / cell_m + 3.0F);
    grids_.push_back({box.low - cell_m, 1.0F / cell_m, cells.x | 1, (cells.x | 1) * (cells.y | 1)});
  }
}

void Bodies::add(const Body& body) {
  if (body.slot >= index_of_.size()) index_of_.resize(body.slot + 1);
  index_of_[body.slot] = bodies_.size();
  bodies_.push_back(body);
  ++grids_[body.species].bodies;
}

std::uint32_t Bodies::size_grids() {
  std::uint32_t buckets = 0;
  for (Grid& grid : grids_) {
    grid.first_bucket = buckets;
    grid.mask = std::bit_ceil(std::max(2 * grid.bodies, 256U)) - 1;
    buckets += grid.mask + 1;
  }
  return buckets;
}

void Bodies::skip(proto::Tick ticks) {
  snapshot_.tick += ticks;
  for (Body& body : bodies_) {
    body.tick += static_cast<std::uint32_t>(ticks);
    body.anchor.tick += static_cast<std::uint32_t>(ticks);
  }
}

void Bodies::sort(proto::Tick now) {
  // Those who have gone take one more bucket, at the end.
  const std::uint32_t gone = size_grids();
  first_index_.assign(gone + 3, 0);
  buckets_.resize(bodies_.size());
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    aoi::prefetch(&bodies_[std::min(i + kSortAhead, bodies_.size() - 1)]);
    const Body& body = bodies_[i];
    buckets_[i] =
        body.aim == Aim::kGone ? gone : grids_[body.species].shared_bucket(body.position_at(now));
    ++first_index_[buckets_[i] + 2];
  }
  std::partial_sum(first_index_.begin(), first_index_.end(), first_index_.begin());

  const std::uint32_t count = first_index_[gone + 1];
  bodies_.swap(unsorted_);
  bodies_.resize(count);
  beats_.resize(count);
  Snapshot& seen = snapshot_;
  seen.tick = now;
  seen.size = count;
  for (auto* column :
       {&seen.x, &seen.y, &seen.z, &seen.velocity_x, &seen.velocity_y, &seen.velocity_z}) {
    column->resize(count + kSnapshotPadding);
  }
  for (std::size_t from = 0; from < unsorted_.size(); ++from) {
    aoi::prefetch(&unsorted_[std::min(from + kSortAhead, unsorted_.size() - 1)]);
    if (buckets_[from] == gone) continue;
    const Body& body = unsorted_[from];
    const std::uint32_t i = first_index_[buckets_[from] + 1]++;
    aoi::prefetch<aoi::Fetch::kToWrite>(&bodies_[std::min<std::size_t>(i + kSortAhead, count - 1)]);
    const glm::vec3 position = body.position_at(now);
    bodies_[i] = body;
    seen.x[i] = position.x;
    seen.y[i] = position.y;
    seen.z[i] = position.z;
    seen.velocity_x[i] = body.velocity_m_s.x;
    seen.velocity_y[i] = body.velocity_m_s.y;
    seen.velocity_z[i] = body.velocity_m_s.z;
    index_of_[body.slot] = i;
    beats_[i] = body.id % kBeatTicks;
  }
  for (Grid& grid : grids_) {
    grid.bodies = first_index_[grid.first_bucket + grid.mask + 1] - first_index_[grid.first_bucket];
  }
  for (std::vector<std::uint32_t>& beat : choosers_) beat.clear();
  for (std::uint32_t i = 0; i < count; ++i) choosers_[beats_[i]].push_back(i);
}

void Bodies::prefetch(std::uint32_t index) const {
  // A body's neighbours lie up to a layer of rows further on, in too many runs for the processor
  // to foresee.
  constexpr std::uint32_t kLayerBodies = 2048;
  aoi::prefetch(&bodies_[index].position);
  aoi::prefetch(&bodies_[index].anchor);
  aoi::prefetch(&bodies_[index].aim);
  const Snapshot& seen = snapshot_;
  const std::uint32_t ahead = std::min(index + kLayerBodies, seen.size);
  for (const auto* column :
       {&seen.x, &seen.y, &seen.z, &seen.velocity_x, &seen.velocity_y, &seen.velocity_z}) {
    aoi::prefetch<aoi::Fetch::kToReadLater>(&(*column)[ahead]);
  }
}

std::array<Bodies::Run, 4> Bodies::around(world::SpeciesId species, std::uint32_t index) const {
  const Grid& grid = grids_[species];
  const glm::vec3 position(snapshot_.x[index], snapshot_.y[index], snapshot_.z[index]);
  const glm::ivec3 corner((position - grid.origin) * grid.cells_per_m - glm::vec3(1, 0.5F, 0.5F));
  const std::uint32_t* first = &first_index_[grid.first_bucket];
  aoi::prefetch<aoi::Fetch::kToReadLater>(&first[grid.bucket(corner + glm::ivec3(0, 0, 3))]);
  std::array<Run, 4> runs;
  for (int row = 0; row < 4; ++row) {
    const std::uint32_t bucket = grid.bucket(corner + glm::ivec3(0, row & 1, row >> 1));
    Run run{first[bucket], first[std::min(bucket + 3, grid.mask + 1)]};
    if (run.end - run.begin > kRunBodiesMax) [[unlikely]] {
      constexpr std::uint32_t kHalf = kRunBodiesMax / 2;
      const bool own = index >= run.begin && index < run.end;
      const std::uint32_t middle = own ? std::clamp(index, run.begin + kHalf, run.end - kHalf)
                                       : std::midpoint(run.begin, run.end);
      run = {middle - kHalf, middle + kHalf};
    }
    runs[row] = run;
  }
  return runs;
}

glm::vec3 Bodies::seen_at(Slot slot, proto::Tick now) const {
  const Snapshot& seen = snapshot_;
  const std::uint32_t i = index_of_[slot];
  // One who is newer than the snapshot does not move before the next.
  if (i >= seen.size) return bodies_[i].position;
  return glm::vec3(seen.x[i], seen.y[i], seen.z[i]) +
         glm::vec3(seen.velocity_x[i], seen.velocity_y[i], seen.velocity_z[i]) *
             (static_cast<float>(now - seen.tick) * kTickS);
}

void Bodies::serialize(StateStream& stream, const world::LifeRules& rules, std::size_t slots,
                       proto::Tick now) {
  Snapshot& seen = snapshot_;
  stream.fields(bodies_, seen.tick, seen.size);
  stream.require(seen.size <= bodies_.size() && seen.tick <= now && seen.tick >= now - kBeatTicks,
                 "the bodies' snapshot");
  for (auto* column :
       {&seen.x, &seen.y, &seen.z, &seen.velocity_x, &seen.velocity_y, &seen.velocity_z}) {
    if (stream.reading()) column->assign(seen.size + kSnapshotPadding, 0);
    stream.raw_bytes(std::as_writable_bytes(std::span(*column).first(seen.size)));
  }
  for (std::size_t species = 0; species < grids_.size(); ++species) {
    std::uint32_t& mask = grids_[species].mask;
    stream.fields(mask);
    // Besides the living, a sort counts those who have gone in the ticks of one beat.
    const std::uint32_t buckets_max = 4 * (2 * kBeatTicks + 1) * rules.species[species].cap + 256;
    stream.require(mask < buckets_max && std::has_single_bit(mask + 1), "the bodies' grid");
  }
  if (!stream.reading()) return;
  for (const Body& body : bodies_) {
    stream.require(body.slot < slots && body.species < rules.species.size() &&
                       body.habitat < rules.habitats.size() &&
                       static_cast<std::uint32_t>(now) - body.tick <= 4 * kBeatTicks,
                   "a body");
  }
  for (std::uint32_t i = 0; i < seen.size; ++i) {
    stream.require(
        is_sound_point({seen.x[i], seen.y[i], seen.z[i]}) &&
            is_sound_velocity({seen.velocity_x[i], seen.velocity_y[i], seen.velocity_z[i]}),
        "the bodies' snapshot");
  }
  index_saved_bodies(slots);
}

// As the last sort left the indexes, and those who were added since.
void Bodies::index_saved_bodies(std::size_t slots) {
  std::uint32_t buckets = 0;
  for (Grid& grid : grids_) {
    grid.first_bucket = buckets;
    grid.bodies = 0;
    buckets += grid.mask + 1;
  }
  first_index_.assign(buckets + 1, 0);
  index_of_.assign(slots, 0);
  for (std::vector<std::uint32_t>& beat : choosers_) beat.clear();
  for (std::uint32_t i = 0; i < bodies_.size(); ++i) {
    const Body& body = bodies_[i];
    Grid& grid = grids_[body.species];
    ++grid.bodies;
    if (body.aim != Aim::kGone) index_of_[body.slot] = i;
    if (i >= snapshot_.size) continue;
    ++first_index_[grid.shared_bucket({snapshot_.x[i], snapshot_.y[i], snapshot_.z[i]}) + 1];
    choosers_.at(body.id % kBeatTicks).push_back(i);
  }
  std::partial_sum(first_index_.begin(), first_index_.end(), first_index_.begin());
}

}  // namespace townsfolk::sim::fauna
