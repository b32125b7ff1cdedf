#include "server/nav/crowd/contacts.h"

#include <algorithm>

namespace townsfolk::nav {
namespace {

// Bodies nearer than this were placed on each other, and may move in any direction.
constexpr float kHeapM = 0.25F;
constexpr float kUnlimitedMS = 1000;
// The share of the other body's speed away that the agent relies on.
constexpr float kFollowing = 0.8F;
constexpr float kQueueRoomM = 0.15F;
constexpr float kGivingWayPerS = 1.8F;
constexpr float kRoomToSpareM = 0.55F;
constexpr float kLeewayMS = 0.02F;
constexpr int kSlidesMax = 4;

glm::vec2 any_direction(std::uint64_t tie) {
  Random random(tie, 0, purpose("way out"));
  const glm::vec2 vector(random.between(-1, 1), random.between(-1, 1));
  return vector / std::max(xz_length(vector), 1e-3F);
}

// Keeps the gap between two bodies, or the share by which they overlap.
float as_between_usual_bodies(float distance_m, float extra_m) {
  const float touching_m = 2 * kBodyRadiusM + extra_m;
  return distance_m >= touching_m ? distance_m - extra_m
                                  : distance_m * (2 * kBodyRadiusM / touching_m);
}

}  // namespace

Contacts::Contacts(const Neighbours& neighbours, std::uint32_t slot, const Survey& survey,
                   float spacing_m, Queue queue, std::uint64_t tie)
    : count_(survey.close_count) {
  const glm::vec2 at(neighbours.x[slot], neighbours.z[slot]);
  for (std::size_t index = 0; index < count_; ++index) {
    const std::uint32_t close = survey.close_slots[index];
    const glm::vec2 offset = glm::vec2(neighbours.x[close], neighbours.z[close]) - at;
    Contact& contact = contacts_[index];
    contact.other = &neighbours.others[close];
    contact.distance_m = xz_length(offset);
    contact.towards =
        contact.distance_m > 1e-3F ? offset * (1 / contact.distance_m) : any_direction(tie);
    contact.extra_m = 0;
    if (neighbours.has_sizes) [[unlikely]] {
      contact.extra_m = neighbours.extra_radius_m[slot] + neighbours.extra_radius_m[close];
      contact.distance_m = as_between_usual_bodies(contact.distance_m, contact.extra_m);
    }
    const float leaving_m_s = std::max(xz_dot(contact.other->velocity, contact.towards), 0.0F);
    const glm::vec2 intent(neighbours.intent_x[close], neighbours.intent_z[close]);
    contact.direction = intent * (1 / std::max(xz_length(intent), 1e-6F));
    const float extra_m = queue_room_m(contact, queue);
    const float lack_m = spacing_m + extra_m - contact.distance_m;
    if (extra_m > 0 && lack_m > 0) giving_way_mm_ -= glm::ivec2(contact.towards * (lack_m * 1000));
    nearest_m_ = std::min(nearest_m_, contact.distance_m);
    const float gap_m = std::max(-lack_m, 0.0F);
    contact.limit_m_s =
        contact.distance_m < kHeapM ? kUnlimitedMS : gap_m * (1 / kGapS) + kFollowing * leaving_m_s;
  }
}

float Contacts::queue_room_m(const Contact& contact, Queue queue) {
  const glm::vec2 none(0);
  if (queue.direction == none || contact.direction == none) return 0;
  if (xz_dot(contact.direction, queue.direction) < -0.5F) return 0;
  // The other agent computes the same number with the opposite sign, so they agree on who is ahead.
  const float lead = xz_dot(contact.towards, queue.direction + contact.direction) / 2;
  if (lead <= 0) return 0;
  has_leader_ |= lead > 0.3F;
  const float converging = queue.stopped ? 1 : 4 * xz_length(queue.direction - contact.direction);
  return kQueueRoomM * std::min(converging, 1.0F) * std::min(20 * lead, 1.0F);
}

glm::vec2 Contacts::giving_way() const {
  return glm::vec2(giving_way_mm_) * (0.001F * kGivingWayPerS);
}

bool Contacts::is_clear(glm::vec2 velocity) const {
  return std::ranges::all_of(all(), [&](const Contact& contact) {
    const glm::vec2 offset = contact.towards * (contact.distance_m + contact.extra_m);
    const glm::vec2 travel = (velocity - contact.other->velocity) * kGapS;
    const glm::vec2 miss = offset - nearest_on_segment({}, travel, offset);
    const float room_m = kRoomToSpareM + contact.extra_m;
    return xz_dot(miss, miss) >= room_m * room_m;
  });
}

glm::vec2 Contacts::allowed(glm::vec2 velocity) const {
  for (int slide = 0; slide < kSlidesMax; ++slide) {
    float worst_m_s = kLeewayMS;
    const Contact* worst = nullptr;
    for (const Contact& contact : all()) {
      const float excess_m_s = xz_dot(velocity, contact.towards) - contact.limit_m_s;
      worst = excess_m_s > worst_m_s ? &contact : worst;
      worst_m_s = std::max(worst_m_s, excess_m_s);
    }
    if (worst == nullptr) return velocity;
    velocity -= worst->towards * worst_m_s;
  }
  return slowed(velocity);
}

glm::vec2 Contacts::slowed(glm::vec2 velocity) const {
  float share = 1;
  for (const Contact& contact : all()) {
    const float closing_m_s = xz_dot(velocity, contact.towards);
    if (closing_m_s > contact.limit_m_s + 2 * kLeewayMS) {
      share = std::min(share, (contact.limit_m_s + kLeewayMS) / closing_m_s);
    }
  }
  return velocity * share;
}

}  // namespace townsfolk::nav
