// What an agent does when it cannot simply walk on, or is itself in the way.
#include <algorithm>

#include "server/nav/crowd/course.h"
#include "server/nav/crowd/narrows.h"
#include "server/nav/crowd/velocity_choice.h"

namespace townsfolk::nav {
namespace {

// The room that an agent keeps around itself while it waits or makes way.
constexpr float kWaitingRoomM = 0.75F;
constexpr float kSameSpotM = 0.3F;
// Without this inertia, a packed crowd that backs off all at once would shake.
constexpr float kBackingOffInertia = 0.35F;
constexpr int kGoRoundCycles = 10;
constexpr float kJostlePerM2 = 0.1F;
constexpr float kJostleMS = 0.4F;

// Without progress, a walker is stuck after 15 s alone, 1 min in a dense crowd, or 10 min in a
// queue.
constexpr int kStuckFrustration = 3000;
constexpr int kAloneFrustration = 40;
constexpr int kCrowdFrustration = 10;
constexpr int kQueueFrustration = 1;
constexpr int kRescueCycles = 15;
// From this frustration on, a walker may stop outside a small room. A room is small if it has less
// than kSmallRoomShare of the disc that its crowd needs.
constexpr int kShutOutFrustration = 30;
constexpr float kSmallRoomShare = 0.5F;

constexpr int kUndisturbedCycles = 8;
constexpr int kSpreadCyclesMax = 150;

bool is_walker(const Neighbours::Other& other) { return other.mode >= Mode::kWalking; }
bool is_stander(const Neighbours::Other& other) {
  return other.mode == Mode::kStanding || other.mode == Mode::kSeated ||
         other.mode == Mode::kShuffling;
}

}  // namespace

// Whether a walker that is held up here may count as arrived.
bool VelocityChoice::may_settle(bool walled_out) const {
  const float spare_m = std::max(walk_.settle_m - walk_.arrive_m, 0.0F);
  // Two wide bodies stand further apart.
  const float reach_m =
      (walled_out ? walk_.arrive_m + kWalledOutSettle * spare_m : walk_.settle_m) +
      2 * std::max(neighbours_.others[slot_].extra_radius_m(), 0.0F);
  const bool shut_out = walled_out && walk_.frustration >= kShutOutFrustration;
  // A crowd that spills out of a door has only half the ground, so it reaches further.
  if (!ends_within(body_, walk_, shut_out ? 2 * reach_m : reach_m)) return false;
  const GroundPoint goal = agents_.surface(agent_).from_whole(walk_.goal);
  if (share_open_ground(agents_.mesh(body_), body_.ground, goal)) {
    return ends_within(body_, walk_, reach_m);
  }
  return shut_out && open_share(agents_.mesh(body_), goal, reach_m) < kSmallRoomShare;
}

bool VelocityChoice::deal_with_hold_up(const Contacts& near, bool at_door) {
  const bool in_dense_crowd = survey_.density >= kDenseCrowdPerM2;
  const auto stands_ahead = [&](const Contacts::Contact& contact) {
    return is_stander(*contact.other) && xz_dot(contact.towards, direction_) > 0;
  };
  const bool walled_out = in_dense_crowd && std::ranges::any_of(near.all(), stands_ahead);
  if (may_settle(walled_out)) {
    agents_.arrive(agent_);
    return false;
  }
  const bool in_queue = near.has_leader() && survey_.oncoming < survey_.density / 4;
  walk_.frustration += !in_dense_crowd ? kAloneFrustration
                       : in_queue      ? kQueueFrustration
                                       : kCrowdFrustration;
  if (walk_.frustration >= kStuckFrustration) {
    rescue();
    return false;
  }
  if (walk_.held_cycles % kHeldUpCycles == 0) ask_for_room(near, at_door);
  return true;
}

void VelocityChoice::ask_for_room(const Contacts& near, bool at_door) {
  bool opposed = false;
  for (const Contacts::Contact& contact : near.all()) {
    const Neighbours::Other& other = *contact.other;
    if (xz_dot(contact.towards, direction_) <= 0 || other.agent == kNotAnAgent) continue;
    if (other.mode == Mode::kStanding && contact.distance_m < kWaitingRoomM && !walk_.returning) {
      agents_.nudged.insert(other.agent);
    }
    opposed |= xz_dot(contact.direction, direction_) < -0.5F;
  }
  if (opposed && !at_door && find_narrows(agents_.mesh(body_), body_.ground)) {
    agents_.jammed.insert(agent_);
  }
}

glm::vec2 VelocityChoice::way_round(glm::vec2 wish) const {
  if (survey_.density >= kDenseCrowdPerM2) {
    // Crossing streams lock each other, and a little jostling frees them.
    if (survey_.oncoming <= kJostlePerM2) return wish;
    Random random(agents_.seed, walk_.id, purpose("jostle"), agents_.now / (2 * kCycleTicks));
    return wish + left_of(direction_) * (random.between(-1, 1) * kJostleMS);
  }
  // Tries one side and then the other, and the straight way again in between.
  const int phase = (walk_.held_cycles - kGoRoundCycles) / 6 % 4;
  if (walk_.held_cycles < kGoRoundCycles || phase % 2 == 1) return wish;
  return left_of(direction_) * ((phase / 2 + walk_.id) % 2 == 0 ? walk_.pace_m_s : -walk_.pace_m_s);
}

void VelocityChoice::rescue() {
  if (walk_.returning) return agents_.arrive(agent_);
  agents_.rescued.insert(agent_);
  walk_.frustration = 0;
  walk_.setbacks = 0;
  walk_.rescue_cycles = kRescueCycles;
  agents_.ask_for_route(agent_);
}

void VelocityChoice::wait_at_door(const DoorOrder& order) {
  take_survey(neighbours_, {.slot = slot_, .direction = order.draw_near * 0.5F}, survey_);
  const Contacts near = contacts(kSqueezedM);
  const bool room_ahead = survey_.density < 1;
  const glm::vec2 wish = order.clear_off + order.draw_near * (room_ahead ? kShuffleMS : 0);
  move_within(near, wish, near.retreat(kWaitingRoomM), kBackingOffInertia);
  body_.intent_mm_s = {};
  walk_.best_m = distance_m_;
  walk_.held_cycles = 0;
}

// Steps aside for walkers, and then returns. Here `held_cycles` counts the cycles in which nobody
// has disturbed the agent.
void VelocityChoice::make_way() {
  take_survey(neighbours_, {.slot = slot_}, survey_);
  const Contacts near = contacts(kSqueezedM);
  const glm::vec2 retreat = near.retreat(kWaitingRoomM + 0.1F, is_walker);
  const bool disturbed = xz_length(retreat) > 0.05F;
  walk_.held_cycles = disturbed ? 0 : walk_.held_cycles + 1;
  if (walk_.held_cycles < kUndisturbedCycles) {
    // It also moves a little to one side, or a walker would push it along.
    const glm::vec2 aside = left_of(retreat) * (walk_.id % 2 == 0 ? 0.4F : -0.4F);
    return move_within(near, {}, disturbed ? (retreat + aside) * 1.5F : glm::vec2(0));
  }
  walk_.pace_m_s = kShuffleMS;
  walk_.arrive_m = 0.02F;
  walk_.settle_m = 1;
  walk_.setbacks = walk_.rescue_cycles = 0;
  agents_.ask_for_route(agent_);
}

// Moves away from agents on the same spot. Here `held_cycles` counts the undisturbed cycles, and
// `frustration` counts all cycles.
void VelocityChoice::spread_out() {
  take_survey(neighbours_, {.slot = slot_}, survey_);
  const Contacts near = contacts(kSqueezedM);
  const bool first_look = walk_.frustration++ == 0;
  const glm::vec2 retreat = near.retreat(first_look ? kSameSpotM : kSpacingM, is_stander);
  const bool disturbed = xz_length(retreat) > 0.05F;
  walk_.held_cycles = disturbed ? 0 : walk_.held_cycles + 1;
  const bool free = first_look ? !disturbed : walk_.held_cycles >= kUndisturbedCycles;
  if (free || walk_.frustration > kSpreadCyclesMax) return agents_.halt(agent_, Mode::kStanding);
  move_within(near, {}, disturbed ? retreat * 1.5F : glm::vec2(0));
}

}  // namespace townsfolk::nav
