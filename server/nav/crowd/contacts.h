#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "server/nav/crowd/survey.h"

namespace townsfolk::nav {

// The bodies within reach of one agent, and the velocities that they leave it. Nobody pushes: an
// agent takes only its share of each gap, so a queue builds no pressure.
class Contacts {
 public:
  struct Contact {
    // A unit vector towards the other.
    glm::vec2 towards;
    // The way that it means to go: a unit vector, or zero.
    glm::vec2 direction;
    float distance_m;
    // The fastest that the agent may move towards it.
    float limit_m_s;
    const Neighbours::Other* other;
  };

  // A walker leaves more room to those ahead of it where their ways converge, or once it has
  // stopped. So at a door one of any two goes first, and no arch can form.
  struct Queue {
    glm::vec2 direction;
    bool stopped;
  };

  // Centres keep `spacing_m` apart. `tie` picks the way out from the very same spot.
  Contacts(const Neighbours& neighbours, std::uint32_t slot, const Survey& survey, float spacing_m,
           Queue queue, std::uint64_t tie);

  std::span<const Contact> all() const { return {contacts_.data(), count_}; }
  float nearest_m() const { return nearest_m_; }
  bool has_leader() const { return has_leader_; }
  // A velocity away from those ahead in the queue who lack their room.
  glm::vec2 giving_way() const;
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

  glm::vec2 retreat(float room_m) const {
    return retreat(room_m, [](const Neighbours::Other&) { return true; });
  }

 private:
  // The extra room for one who is ahead in the queue.
  float queue_room_m(const Contact& contact, Queue queue);

  // Two who each close a gap, or leave an overlap, in this time just touch after one beat.
  static constexpr float kGapS = 2 * kBeatS;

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
