#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "server/nav/crowd/stripes.h"

namespace townsfolk::nav {

inline constexpr AgentIndex kNotAnAgent = UINT32_MAX;
// Bodies further apart in height are on different floors.
inline constexpr float kSameFloorM = 1.5F;

// The bodies that one stripe sees, as they were before any of them steered, sorted by position. A
// slot here is an index in that order.
class Neighbours {
 public:
  struct Slots {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };
  struct Other {
    glm::vec2 velocity;
    AgentIndex agent;
    Mode mode;
    // Whether the body steers now: it is inside the stripe itself, and moving.
    bool chooses;
    // How far its radius exceeds the usual. It is negative for a small body.
    std::int8_t extra_radius_cm;

    float extra_radius_m() const { return static_cast<float>(extra_radius_cm) * 0.01F; }
  };

  // Clears the bodies, and starts again at this row of cells.
  void reset(const Bounds& bounds, int first_row);
  void add(const Agents& agents, std::span<const SeenAgent> seen);
  // Adds a player, unless it is outside the stripe's rows.
  void add(const Agents& agents, const Player& player);
  void sort();

  // Returns ranges that include every body within half a cell of the point. In a very dense heap
  // they are cut short around `self`.
  std::array<Slots, 4> around(glm::vec2 point, std::uint32_t self) const;
  // Returns ranges that include every body within a cell or less of the point, with the same limit
  // in a heap. They may overlap.
  std::array<Slots, 6> within(glm::vec2 point, float reach_m, std::uint32_t self) const;

  // One value for each body. Each array is padded, so that a whole vector can be read at any index.
  std::vector<float> x, y, z, intent_x, intent_z;
  std::vector<Other> others;
  // Whether any body has another radius than the usual. Only then is `extra_radius_m` filled.
  bool has_sizes = false;
  std::vector<float> extra_radius_m;
  float extra_radius_max_m = 0;
  // The indices of the bodies that steer in this step.
  std::vector<std::uint32_t> choosers;

 private:
  struct Entry {
    glm::vec3 position;
    glm::vec2 intent;
    Other other;
    int row;
    std::uint32_t bucket;
  };

  std::uint32_t bucket_of(int row, float at_x) const;
  void list_sizes();

  glm::vec2 origin_{};
  int first_row_ = 0;
  // A bucket is one metre of one row. Buckets wrap round, so their number depends on the number of
  // bodies and not on the level's width.
  std::uint32_t bucket_count_ = 0;
  std::uint32_t row_buckets_ = 0;
  std::vector<std::uint32_t> first_slot_;
  std::vector<Entry> entries_;
};

}  // namespace townsfolk::nav
