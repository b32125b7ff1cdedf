#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/counting_sort.h"
#include "base/state_stream.h"
#include "server/nav/level/level.h"
#include "server/sim/modules/creatures/slot_vector.h"
#include "server/world/rules/life_rules.h"

namespace townsfolk::sim::creatures {

// A beat is the time between two choices of a body's velocity. The body moves straight in between.
inline constexpr int kBeatTicks = 4;
inline constexpr float kTickS = 1.0F / proto::kTicksPerSecond;
inline constexpr float kBeatS = kBeatTicks * kTickS;
// The distance within which bodies flock, in their species' spacings.
inline constexpr float kFlockingSpacings = 1.6F;

// Limits for loaded values. Each is far above any real value, and far below an overflow.
inline constexpr float kPositionMaxM = 1.25F * nav::kLevelExtentMaxM;
inline constexpr float kSpeedMaxMS = 2000;
inline constexpr double kTimeMaxS = 1e15;
inline constexpr double kMassMaxKg = 1e24;

// False for a vector with a NaN.
inline bool is_within(glm::vec3 vector, float limit) {
  return std::abs(vector.x) <= limit && std::abs(vector.y) <= limit && std::abs(vector.z) <= limit;
}
inline bool is_valid_point(glm::vec3 point) { return is_within(point, kPositionMaxM); }

// What a body steers by. Saves hold the numbers of these values: see creatures.proto.
enum class Aim : std::uint8_t {
  kHover,
  kSchool,
  // It goes to `point`, until it is within `reach_m`.
  kPoint,
  // It goes to Creature::other, until it is within `reach_m`.
  kOther,
  // It flees to `point`, which changes as the threat moves.
  kEvade,
  // It goes to `point` along a link, out of its habitat.
  kLink,
  // Its creature was removed, and the next sort drops it.
  kGone,
};

struct Body {
  // Where it was at `tick`.
  glm::vec3 position{};
  // The low 32 bits of a tick.
  std::uint32_t tick = 0;
  glm::vec3 velocity_m_s{};
  // The speed that it wants.
  float speed_m_s = 0;
  glm::vec3 point{};
  float reach_m = 0;
  glm::vec2 facing{1, 0};
  Slot slot;
  proto::NpcId id = 0;
  std::uint32_t polygon = nav::kNoPolygon;
  world::SpeciesId species = 0;
  world::HabitatId habitat = 0;
  Aim aim = Aim::kHover;
  // It has few neighbours.
  bool lonely : 1 = false;
  // It has seen more of its species at `point`, and goes to join them.
  bool follows_school : 1 = false;
  bool courts : 1 = false;
  bool female : 1 = false;
  // The game holds it. It then moves only while its aim is kPoint.
  bool held : 1 = false;

  glm::vec3 position_at(proto::Tick now) const {
    const auto ticks = static_cast<float>(static_cast<std::uint32_t>(now) - tick);
    return position + velocity_m_s * (ticks * kTickS);
  }
};

// Every creature's body, in order of species and then of place. So a step reads memory in order,
// however many bodies there are. Each beat sorts them again and copies their motions. While bodies
// steer in parallel, one body may read only that copy of another.
class Bodies {
 public:
  // A range of indices.
  struct Run {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };
  // The bodies at the last sort, by index. Each column is padded, so that a whole SIMD vector can
  // be read at any index.
  struct Motions {
    proto::Tick tick = -kBeatTicks;
    std::uint32_t size = 0;
    base::AlignedVector<float> x, y, z, velocity_x, velocity_y, velocity_z;
  };

  Bodies(const world::LifeRules& rules, Slot first_slot);

  void add(const Body& body);
  void remove(Slot slot) { of(slot).aim = Aim::kGone; }
  Body& of(Slot slot) { return bodies_[index_of_[slot]]; }
  const Body& of(Slot slot) const { return bodies_[index_of_[slot]]; }
  // This includes the bodies that were removed since the last sort.
  std::span<Body> all() { return bodies_; }
  std::span<const Body> all() const { return bodies_; }

  // No body has moved for this many ticks.
  void skip(proto::Tick ticks);
  void sort(proto::Tick now);
  const Motions& motions() const { return motions_; }
  // The indices of the bodies whose beat begins with this tick.
  std::span<const std::uint32_t> due_to_steer(proto::Tick now) const {
    return due_to_steer_.at(now % kBeatTicks);
  }
  // Runs of the motions that hold every body with which this one flocks, and others of its species.
  // Where very many bodies are in one place, the runs are cut short.
  std::array<Run, 4> around(world::SpeciesId species, std::uint32_t index) const;
  // Call it a few bodies ahead of the one that steers.
  void prefetch(std::uint32_t index) const;
  // Where the body is by now, according to the motions.
  glm::vec3 seen_at(Slot slot, proto::Tick now) const;

  // The exact state: the order, the start of each beat, and the motions. The living bodies must
  // have been added before it is read.
  void serialize_order(StateStream& stream, const world::LifeRules& rules, proto::Tick now);

 private:
  // Rows run along x. Buckets wrap, so their number depends on the number of bodies and not on the
  // size of the habitats.
  struct Grid {
    glm::vec3 origin{};
    glm::vec3 cells_per_m{};
    std::uint32_t y_stride = 0;
    std::uint32_t z_stride = 0;
    std::uint32_t first_bucket = 0;
    std::uint32_t mask = 0;
    // An upper bound on the number of its bodies.
    std::uint32_t bodies = 0;

    std::uint32_t bucket(glm::ivec3 cell) const {
      return (cell.x + cell.y * y_stride + cell.z * z_stride) & mask;
    }
    std::uint32_t shared_bucket(glm::vec3 position) const {
      return first_bucket + bucket(glm::ivec3((position - origin) * cells_per_m));
    }
  };

  std::uint32_t size_grids();
  void serialize_bodies(StateStream& stream, proto::Tick now);
  void rebuild_indexes();

  base::AlignedVector<Body> bodies_;
  SlotVector<std::uint32_t> index_of_;
  // By species.
  std::vector<Grid> grids_;
  base::CountingSort order_;
  Motions motions_;
  std::array<std::vector<std::uint32_t>, kBeatTicks> due_to_steer_;

  // The members from here on are scratch space for sort().
  base::AlignedVector<Body> unsorted_;
  std::vector<std::uint32_t> buckets_;
  std::vector<std::uint8_t> beats_;
};

}  // namespace townsfolk::sim::creatures
