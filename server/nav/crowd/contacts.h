#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "server/nav/crowd/survey.h"

namespace townsfolk::nav {

// The bodies within reach of one agent, and the velocities that they allow it. No agent pushes:
// each takes only its share of a gap, so a queue builds up no pressure.
class Contacts {
 public:
  struct Contact {
    // A unit vector towards the other body.
    glm::vec2 towards;
    // The other body's intended direction: a unit vector, or zero.
    glm::vec2 direction;
    // The distance between the centres, as it would be if both bodies had the usual radius.
    float distance_m;
    // How far the two radii together exceed the usual.
    float extra_m;
    // The fastest that the agent may move towards the other body.
    float limit_m_s;
    const Neighbours::Other* other;
  };

  // A walker leaves more room to those ahead of it where their paths converge, or once it has
  // stopped. So at a door one of any two goes first, and they cannot jam in an arch.
  struct Queue {
    glm::vec2 direction;
    bool stopped;
  };

  // Centres keep `spacing_m` apart. `tie` seeds the direction in which two bodies on the same spot
  // separate.
  Contacts(const Neighbours& neighbours, std::uint32_t slot, const Survey& survey, float spacing_m,
           Queue queue, std::uint64_t tie);

  std::span<const Contact> all() const { return {contacts_.data(), count_}; }
  float nearest_m() const { return nearest_m_; }
  bool has_leader() const { return has_leader_; }
  // Returns a velocity away from bodies ahead in the queue that are too near.
  glm::vec2 giving_way() const;
  // Whether this velocity passes every body with room to spare, if they keep their velocities.
  bool is_clear(glm::vec2 velocity) const;
  // Returns the nearest velocity that keeps every limit, by sliding along the bodies in the way.
  glm::vec2 allowed(glm::vec2 velocity) const;
  // Returns a velocity in the same direction, slowed enough to keep every limit.
  glm::vec2 slowed(glm::vec2 velocity) const;

  // Returns a velocity away from the bodies that `counts` accepts and that are nearer than
  // `room_m`.
  template <typename Counts>
  glm::vec2 retreat(float room_m, Counts counts) const {
    // The sum is in integers, so that the order of the bodies does not matter.
    glm::ivec2 sum_mm(0);
    for (const Contact& contact : all()) {
      if (contact.distance_m >= room_m || !counts(*contact.other)) continue;
      sum_mm -= glm::ivec2(contact.towards * ((room_m - contact.distance_m) * 1000));
    }
    return glm::vec2(sum_mm) * (0.001F / kGapS);
  }

  glm::vec2 retreat(float room_m) const {
    return retreat(room_m, [](const Neighbours::Other&) { return true; });
  }

 private:
  // Returns the extra room to leave for a body that is ahead in the queue.
  float queue_room_m(const Contact& contact, Queue queue);

  // If two agents each close a gap, or leave an overlap, in this time, they just touch after one
  // steering cycle.
  static constexpr float kGapS = 2 * kCycleS;

  std::array<Contact, std::tuple_size_v<decltype(Survey::close_slots)>> contacts_;
  std::size_t count_;
  float nearest_m_ = kCloseM;
  bool has_leader_ = false;
  glm::ivec2 giving_way_mm_{};
};

inline glm::vec2 left_of(glm::vec2 direction) { return {-direction.y, direction.x}; }

inline glm::vec2 no_faster_than(glm::vec2 velocity, float limit_m_s) {
  const float squared = xz_dot(velocity, velocity);
  return squared > limit_m_s * limit_m_s ? velocity * (limit_m_s / std::sqrt(squared)) : velocity;
}

}  // namespace townsfolk::nav
