#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "server/nav/crowd/survey.h"

namespace townsfolk::nav {

// The bodies within reach of one agent, and the velocities that they leave it. Nobody pushes: an
// agent takes no more than its half of each gap, so a queue builds no pressure.
class Contacts {
 public:
  struct Contact {
    // A unit vector towards the other.
    glm::vec2 towards;
    float distance_m;
    // The fastest that the agent may move towards it.
    float limit_m_s;
    const Neighbours::Other* other;
  };

  // Centres keep `spacing_m` apart. `tie` picks the way out from the very same spot.
  Contacts(const Neighbours& neighbours, std::uint32_t slot, const Survey& survey, float spacing_m,
           std::uint64_t tie);

  std::span<const Contact> all() const { return {contacts_.data(), count_}; }
  // Whether it would pass everybody with room to spare, if they went on as they are.
  bool is_clear(glm::vec2 velocity) const;
  // The nearest velocity that keeps every limit: it slides round those in the way.
  glm::vec2 allowed(glm::vec2 velocity) const;
  // The same direction, as slowly as the limits demand.
  glm::vec2 slowed(glm::vec2 velocity) const;

  // A velocity away from those that `counts` accepts and that are nearer than `room_m`.
  template <typename Counts>
  glm::vec2 retreat(float room_m, Counts counts) const {
    // In integers, so that the order of the others does not matter.
    glm::ivec2 sum_mm(0);
    for (const Contact& contact : all()) {
      if (contact.distance_m >= room_m || !counts(*contact.other)) continue;
      sum_mm -= glm::ivec2(contact.towards * ((room_m - contact.distance_m) * 1000));
    }
    return glm::vec2(sum_mm) * (0.001F / kGapS);
  }

 private:
  // Two who each close a gap at this rate touch after one beat.
  static constexpr float kGapS = 2 * kBeatS;

  std::array<Contact, std::tuple_size_v<decltype(Survey::close_slots)>> contacts_;
  std::size_t count_;
};

inline glm::vec2 no_faster_than(glm::vec2 velocity, float limit_m_s) {
  const float squared = plan_dot(velocity, velocity);
  return squared > limit_m_s * limit_m_s ? velocity * (limit_m_s / std::sqrt(squared)) : velocity;
}

}  // namespace townsfolk::nav
