#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "server/nav/crowd/agents.h"

namespace townsfolk::nav {

inline constexpr AgentIndex kNotAnAgent = UINT32_MAX;
// Bodies further apart in height are on different floors.
inline constexpr float kSameFloorM = 1.5F;

// The bodies that one stripe sees, as they were before any of them chose, sorted by place.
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
    // It is in the stripe itself, and on the move.
    bool chooses;
  };

  // Begins again, for the rows of cells from this one on.
  void reset(const Bounds& bounds, int first_row);
  void add(const Agents& agents, std::span<const AgentIndex> seen);
  // Ignores one that is elsewhere.
  void add(const Mesh& mesh, const Player& player);
  void sort();

  // Runs of slots that hold everybody within half a cell of the point, among others. In a heap of
  // bodies they are cut short, round slot `self`.
  std::array<Slots, 4> around(glm::vec2 point, std::uint32_t self) const;

  // By slot. Each is padded, so that a whole vector can be read at any slot.
  std::vector<float> x, y, z, intent_x, intent_z;
  std::vector<Other> others;
  // The slots of those whose beat this is.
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

  glm::vec2 origin_{};
  int first_row_ = 0;
  // Buckets are a metre of a row each. They wrap, so their number follows that of the bodies and
  // not the width of the level.
  std::uint32_t bucket_count_ = 0;
  std::uint32_t row_buckets_ = 0;
  std::vector<std::uint32_t> first_slot_;
  std::vector<Entry> entries_;
};

}  // namespace townsfolk::nav
