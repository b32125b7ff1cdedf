#include "server/sim/modules/creatures/bodies.h"

#include <algorithm>
#include <bit>
#include <glm/common.hpp>
#include <numeric>

#include "aoi/prefetch.h"

namespace townsfolk::sim::creatures {
namespace {

constexpr std::uint32_t kMotionsPadding = 16;
// About as many bodies as fit in a run at their spacing. It limits the cost of a dense crowd.
constexpr std::uint32_t kRunBodiesMax = 64;

constexpr std::size_t kSortAhead = 24;

}  // namespace

Bodies::Bodies(const world::LifeRules& rules, Slot first_slot) : index_of_(first_slot) {
  for (const world::Species& kind : rules.species) {
    world::Volume box = rules.habitats[kind.range.front()].volume;
    for (const world::HabitatId habitat : kind.range) {
      box.low = glm::min(box.low, rules.habitats[habitat].volume.low);
      box.high = glm::max(box.high, rules.habitats[habitat].volume.high);
    }
    const glm::vec3 cell_m = kFlockingSpacings * kind.spacing_m * glm::vec3(1, 2, 2);
    const glm::uvec3 cells(box.size() / cell_m + 3.0F);
    grids_.push_back({box.low - cell_m, 1.0F / cell_m, cells.x | 1, (cells.x | 1) * (cells.y | 1)});
  }
}

void Bodies::add(const Body& body) {
  if (!index_of_.contains(body.slot)) index_of_.resize(index_of_.offset_of(body.slot) + 1);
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
  motions_.tick += ticks;
  for (Body& body : bodies_) body.tick += static_cast<std::uint32_t>(ticks);
}

void Bodies::sort(proto::Tick now) {
  // Removed bodies take one more bucket, at the end.
  const std::uint32_t gone = size_grids();
  std::uint32_t count = 0;
  buckets_.resize(bodies_.size());
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    aoi::prefetch(&bodies_[std::min(i + kSortAhead, bodies_.size() - 1)]);
    const Body& body = bodies_[i];
    buckets_[i] =
        body.aim == Aim::kGone ? gone : grids_[body.species].shared_bucket(body.position_at(now));
    count += buckets_[i] == gone ? 0 : 1;
  }

  bodies_.swap(unsorted_);
  bodies_.resize(count);
  beats_.resize(count);
  Motions& seen = motions_;
  seen.tick = now;
  seen.size = count;
  for (auto* column :
       {&seen.x, &seen.y, &seen.z, &seen.velocity_x, &seen.velocity_y, &seen.velocity_z}) {
    column->resize(count + kMotionsPadding);
  }
  order_.sort(buckets_, gone + 1, [&](std::size_t from, std::uint32_t i) {
    aoi::prefetch(&unsorted_[std::min(from + kSortAhead, unsorted_.size() - 1)]);
    if (i >= count) return;
    const Body& body = unsorted_[from];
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
  });
  for (Grid& grid : grids_) {
    grid.bodies = order_.start(grid.first_bucket + grid.mask + 1) - order_.start(grid.first_bucket);
  }
  for (std::vector<std::uint32_t>& beat : due_to_steer_) beat.clear();
  for (std::uint32_t i = 0; i < count; ++i) due_to_steer_[beats_[i]].push_back(i);
}

void Bodies::prefetch(std::uint32_t index) const {
  // A body's neighbours lie up to a layer of rows further on, in too many runs for the processor
  // to foresee.
  constexpr std::uint32_t kLayerBodies = 2048;
  aoi::prefetch(&bodies_[index].position);
  aoi::prefetch(&bodies_[index].aim);
  const Motions& seen = motions_;
  const std::uint32_t ahead = std::min(index + kLayerBodies, seen.size);
  for (const auto* column :
       {&seen.x, &seen.y, &seen.z, &seen.velocity_x, &seen.velocity_y, &seen.velocity_z}) {
    aoi::prefetch<aoi::Fetch::kToReadLater>(&(*column)[ahead]);
  }
}

std::array<Bodies::Run, 4> Bodies::around(world::SpeciesId species, std::uint32_t index) const {
  const Grid& grid = grids_[species];
  const glm::vec3 position(motions_.x[index], motions_.y[index], motions_.z[index]);
  const glm::ivec3 corner((position - grid.origin) * grid.cells_per_m - glm::vec3(1, 0.5F, 0.5F));
  const std::uint32_t* first = &order_.start(grid.first_bucket);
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
  const Motions& seen = motions_;
  const std::uint32_t i = index_of_[slot];
  // A body that was added after the last sort does not move before the next one.
  if (i >= seen.size) return bodies_[i].position;
  return glm::vec3(seen.x[i], seen.y[i], seen.z[i]) +
         glm::vec3(seen.velocity_x[i], seen.velocity_y[i], seen.velocity_z[i]) *
             (static_cast<float>(now - seen.tick) * kTickS);
}

void Bodies::serialize_bodies(StateStream& stream, proto::Tick now) {
  base::AlignedVector<Body> ordered;
  std::size_t living = 0;
  const std::size_t count = stream.item_count(bodies_.size());
  for (std::size_t i = 0; i < count; ++i) {
    Body body = stream.reading() ? Body{.aim = Aim::kGone} : bodies_[i];
    if (stream.value(body.aim == Aim::kGone)) {
      stream.fields(body.id);
      stream.field_below(body.species, grids_.size(), "a species");
    } else {
      const Slot slot = stream.value(body.slot);
      if (stream.reading()) {
        stream.require(index_of_.contains(slot) && of(slot).slot == slot, "a body's slot");
        body = of(slot);
        // A second entry for this slot is refused.
        of(slot).slot = kNoSlot;
        ++living;
      }
      stream.fields(body.position, body.tick);
      body.lonely = stream.value<bool>(body.lonely);
      body.follows_school = stream.value<bool>(body.follows_school);
      stream.require(is_valid_point(body.position) &&
                         static_cast<std::uint32_t>(now) - body.tick <= 4 * kBeatTicks,
                     "the start of a beat");
    }
    if (stream.reading()) ordered.push_back(body);
  }
  stream.require(living == bodies_.size(), "the number of bodies");
  if (stream.reading()) bodies_.swap(ordered);
}

void Bodies::serialize_order(StateStream& stream, const world::LifeRules& rules, proto::Tick now) {
  serialize_bodies(stream, now);
  Motions& seen = motions_;
  stream.fields(seen.tick, seen.size);
  stream.require(seen.size <= bodies_.size() && seen.tick <= now && seen.tick >= now - kBeatTicks,
                 "the bodies' motions");
  for (auto* column :
       {&seen.x, &seen.y, &seen.z, &seen.velocity_x, &seen.velocity_y, &seen.velocity_z}) {
    if (stream.reading()) column->assign(seen.size + kMotionsPadding, 0);
    stream.raw_bytes(std::as_writable_bytes(std::span(*column).first(seen.size)));
  }
  for (std::size_t species = 0; species < grids_.size(); ++species) {
    std::uint32_t& mask = grids_[species].mask;
    stream.fields(mask);
    // A sort counts the living bodies, and those that were removed during one beat.
    const std::uint32_t buckets_max = 4 * (2 * kBeatTicks + 1) * rules.species[species].cap + 256;
    stream.require(mask < buckets_max && std::has_single_bit(mask + 1), "the bodies' grid");
  }
  if (!stream.reading()) return;
  for (std::uint32_t i = 0; i < seen.size; ++i) {
    stream.require(
        is_valid_point({seen.x[i], seen.y[i], seen.z[i]}) &&
            is_within({seen.velocity_x[i], seen.velocity_y[i], seen.velocity_z[i]}, kSpeedMaxMS),
        "the bodies' motions");
  }
  rebuild_indexes();
}

// Builds the indexes as the last sort left them, plus the bodies that were added since.
void Bodies::rebuild_indexes() {
  std::uint32_t buckets = 0;
  for (Grid& grid : grids_) {
    grid.first_bucket = buckets;
    grid.bodies = 0;
    buckets += grid.mask + 1;
  }
  buckets_.clear();
  for (std::vector<std::uint32_t>& beat : due_to_steer_) beat.clear();
  for (std::uint32_t i = 0; i < bodies_.size(); ++i) {
    const Body& body = bodies_[i];
    Grid& grid = grids_[body.species];
    ++grid.bodies;
    if (body.aim != Aim::kGone) index_of_[body.slot] = i;
    if (i >= motions_.size) continue;
    buckets_.push_back(grid.shared_bucket({motions_.x[i], motions_.y[i], motions_.z[i]}));
    due_to_steer_.at(body.id % kBeatTicks).push_back(i);
  }
  // The bodies are in order already.
  order_.sort(buckets_, buckets, [](std::size_t /*from*/, std::uint32_t /*to*/) {});
}

}  // namespace townsfolk::sim::creatures
