#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/huge_pages.h"
#include "base/state_stream.h"
#include "proto/anchor.h"
#include "server/world/life/life_rules.h"

namespace townsfolk::sim::fauna {

// A creature's place in the arrays. It is used again, so what is remembered goes by id as well.
using Slot = std::uint32_t;

// A body chooses its velocity once in so many ticks, and moves straight in between.
inline constexpr int kBeatTicks = 4;
inline constexpr float kTickS = 1.0F / proto::kTicksPerSecond;
inline constexpr float kBeatS = kBeatTicks * kTickS;
// How far a body feels its neighbours, in its species' spacings.
inline constexpr float kFeltSpacings = 1.6F;

enum class Aim : std::uint8_t {
  kHover,
  kSchool,
  kPoint,  // Until it is within `reach_m`.
  kOther,  // Likewise, of Creature::other.
  kEvade,  // For `point`, which follows the threat.
  kLink,   // Out of its habitat, for `point`.
  kGone,
};

struct Body {
  // As of the low bits of a tick.
  glm::vec3 position{};
  std::uint32_t tick = 0;
  glm::vec3 velocity_m_s{};
  float speed_m_s = 0;  // That it wants.
  glm::vec3 point{};
  float reach_m = 0;
  glm::vec2 facing{1, 0};
  Slot slot = 0;
  proto::NpcId id = 0;
  proto::Anchor anchor;
  std::uint32_t polygon = nav::kNoPolygon;
  world::SpeciesId species = 0;
  world::HabitatId habitat = 0;
  Aim aim = Aim::kHover;
  // It has few neighbours; and it has seen more of its kind, at `point`.
  bool lonely : 1 = false;
  bool led : 1 = false;
  // It courts, and is female or male.
  bool courts : 1 = false;
  bool female : 1 = false;
  // Its first anchor has been made.
  bool anchored : 1 = false;
  // The director holds it. It then moves only while its aim is kPoint.
  bool held : 1 = false;
  // Its tree has set an expression, which is in Creature::doing.
  bool expresses : 1 = false;

  glm::vec3 position_at(proto::Tick now) const {
    const auto ticks = static_cast<float>(static_cast<std::uint32_t>(now) - tick);
    return position + velocity_m_s * (ticks * kTickS);
  }
  void serialize(StateStream& stream);
};

// Every creature's body. They are kept in order of species and then of place, so that a step reads
// memory in order however many there are. Each beat sorts them again, and takes a snapshot, which
// is all that one body may read of another while many steer at once.
class Bodies {
 public:
  struct Run {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };
  // By index. Each column is padded, so that a whole vector can be read at any index.
  struct Snapshot {
    proto::Tick tick = -kBeatTicks;
    std::uint32_t size = 0;
    base::HugeVector<float> x, y, z, velocity_x, velocity_y, velocity_z;
  };

  explicit Bodies(const world::LifeRules& rules);

  void add(const Body& body);
  void remove(Slot slot) { of(slot).aim = Aim::kGone; }
  Body& of(Slot slot) { return bodies_[index_of_[slot]]; }
  const Body& of(Slot slot) const { return bodies_[index_of_[slot]]; }
  // With those that have gone since the last sort.
  std::span<Body> all() { return bodies_; }
  std::span<const Body> all() const { return bodies_; }

  // Nobody has moved for so many ticks.
  void skip(proto::Tick ticks);
  void sort(proto::Tick now);
  const Snapshot& snapshot() const { return snapshot_; }
  // The indices of those whose beat begins with this tick.
  std::span<const std::uint32_t> choosers(proto::Tick now) const {
    return choosers_.at(now % kBeatTicks);
  }
  // Runs of the snapshot that hold all whom that body can feel, among others of its species. In a
  // heap of bodies they are cut short.
  std::array<Run, 4> around(world::SpeciesId species, std::uint32_t index) const;
  // Call a few choosers before it steers.
  void prefetch(std::uint32_t index) const;
  // Where the snapshot says that it is by now.
  glm::vec3 seen_at(Slot slot, proto::Tick now) const;

  // `slots` and `now` are the bounds of what is read.
  void serialize(StateStream& stream, const world::LifeRules& rules, std::size_t slots,
                 proto::Tick now);

 private:
  // Rows run along x. Buckets wrap, so their number follows that of the bodies and not the size of
  // the habitats.
  struct Grid {
    glm::vec3 origin{};
    glm::vec3 cells_per_m{};
    std::uint32_t y_stride = 0;
    std::uint32_t z_stride = 0;
    std::uint32_t first_bucket = 0;
    std::uint32_t mask = 0;
    std::uint32_t bodies = 0;  // At most.

    std::uint32_t bucket(glm::ivec3 cell) const {
      return (cell.x + cell.y * y_stride + cell.z * z_stride) & mask;
    }
    std::uint32_t shared_bucket(glm::vec3 position) const {
      return first_bucket + bucket(glm::ivec3((position - origin) * cells_per_m));
    }
  };

  std::uint32_t size_grids();
  void index_saved_bodies(std::size_t slots);

  base::HugeVector<Body> bodies_;
  std::vector<std::uint32_t> index_of_;
  std::vector<Grid> grids_;                      // By species.
  base::HugeVector<std::uint32_t> first_index_;  // By bucket.
  Snapshot snapshot_;
  std::array<std::vector<std::uint32_t>, kBeatTicks> choosers_;

  base::HugeVector<Body> unsorted_;
  std::vector<std::uint32_t> buckets_;
  std::vector<std::uint8_t> beats_;
};

}  // namespace townsfolk::sim::fauna
