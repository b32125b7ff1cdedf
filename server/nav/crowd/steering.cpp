#include "server/nav/crowd/steering.h"

#include <algorithm>
#include <array>

#include "aoi/prefetch.h"
#include "server/nav/crowd/course.h"
#include "server/nav/crowd/velocity_choice.h"

namespace townsfolk::nav {
namespace {

constexpr float kHorizonS = 3;
// A smaller change of velocity is not made: each one costs clients an update.
constexpr float kSteadyMS = 0.07F;
constexpr float kCreepMS = 0.025F;
constexpr float kProgressM = 0.15F;
// Nearer to its aim than this, a walker ignores its deflection.
constexpr float kSwayBeyondM = 4;
constexpr int kSetbacksMax = 100;
constexpr int kSetbacksToAskForRoom = 3;
// Above this density of oncoming people, a walker keeps to its own side.
constexpr float kStreamPerM2 = 0.3F;
constexpr float kBendForwardMS = 0.45F;
constexpr float kBendInwardMS = 0.15F;
// An agent that overlaps another this deeply first gets out, and ignores other limits meanwhile.
constexpr float kEntangledM = 0.35F;

// Returns the share of its own pace at which an agent walks in a crowd. The table is fitted to the
// speeds recorded in a corridor, and stays near Weidmann's curve in a street. The first few people
// ahead slow nobody down, and only a body in the way stops an agent.
float crowd_speed_share(float density) {
  constexpr float kStepPerM2 = 0.25F;
  static constexpr std::array kShares{1.0F,  1.0F,  1.0F,  1.0F,  0.88F, 0.74F,
                                      0.51F, 0.49F, 0.45F, 0.37F, 0.30F, 0.28F,
                                      0.25F, 0.21F, 0.17F, 0.13F, 0.12F, 0.12F};
  const float place = std::min(density / kStepPerM2, kShares.size() - 2.0F);
  const int below = static_cast<int>(place);
  return kShares[below] + (kShares[below + 1] - kShares[below]) * (place - below);
}

}  // namespace

void VelocityChoice::make(std::span<Door* const> doors) {
  if (body_.mode == Mode::kShuffling) return walk_.returning ? make_way() : spread_out();
  if (!keep_to_route()) return;
  const glm::vec2 gap = walk_.aim - body_.at();
  distance_m_ = xz_length(gap);
  direction_ = distance_m_ > 1e-4F ? gap * (1 / distance_m_) : walk_.facing;
  if (!walk_.returning) walk_.facing = direction_;

  if (walk_.rescue_cycles > 0) {
    --walk_.rescue_cycles;
    note_progress();
    return set_velocity(agents_, agent_, direction_ * landing_speed(walk_.pace_m_s));
  }
  // If those who have only stepped aside took turns, the door of a full room would never be free.
  const std::optional<DoorOrder> order = doors.empty() || walk_.returning
                                             ? std::nullopt
                                             : consult_doors(doors, body_, walk_, agents_.now);
  if (order && order->wait) return wait_at_door(*order);
  note_progress();
  walk(order.has_value(), walk_.returning ? nullptr : agents_.guide(agent_));
}

bool VelocityChoice::keep_to_route() {
  // An agent that is near a wall, or held up, may have been pushed out of sight of its aim.
  const bool in_doubt =
      body_.coast_ticks < kCycleTicks || walk_.held_cycles % kHeldUpCycles == kSqueezeCycles;
  if (in_doubt && !regain_route(agents_, agent_) && walk_.held_cycles >= kSqueezeCycles) {
    ++walk_.setbacks;
    agents_.ask_for_route(agent_);
  }
  if (walk_.setbacks >= kSetbacksMax) rescue();
  if (body_.mode == Mode::kWalking) round_corners(agents_, agent_);
  return body_.mode == Mode::kWalking;
}

void VelocityChoice::note_progress() {
  if (distance_m_ <= walk_.best_m - std::min(kProgressM, walk_.pace_m_s * kCycleS * 0.7F)) {
    walk_.best_m = distance_m_;
    walk_.held_cycles = 0;
    walk_.frustration = 0;
  } else {
    ++walk_.held_cycles;
  }
}

// Limits the speed, so that the agent does not overshoot a corner that it must reach exactly.
float VelocityChoice::landing_speed(float speed_m_s) const {
  const bool exact =
      !walk_.on_last_leg() && distance_m_ < std::max(kAtAimM, 0.6F * kCycleS * speed_m_s);
  return exact ? std::min(speed_m_s, distance_m_ / kCycleS) : speed_m_s;
}

// A walker that tries to pass somebody who stands at a corner, on the wall's side, is pushed back
// round the corner again and again.
bool VelocityChoice::is_kept_from_corner() const { return walk_.setbacks >= kSetbacksToAskForRoom; }

// One who has just turned, or whom others hold up, heads only for its aim.
bool VelocityChoice::take_heading(const Guide& guide) {
  // One who waits for its formation is not held up.
  if (guide.speed_m_s < 0.75F * walk_.pace_m_s) {
    walk_.best_m = distance_m_;
    walk_.held_cycles = 0;
  }
  if (walk_.held_cycles >= kSqueezeCycles || xz_dot(guide.heading, direction_) < 0.6F) return false;
  direction_ = guide.heading;
  return true;
}

void VelocityChoice::walk(bool at_door, const Guide* guide) {
  const bool keeps_place = guide != nullptr && take_heading(*guide) && !at_door;
  const float own_m_s = std::max(xz_length(body_.intent()), 0.5F * walk_.pace_m_s);
  // The agent will not meet anybody who is beyond its goal.
  const float horizon_s =
      walk_.on_last_leg() ? std::min(kHorizonS, distance_m_ / own_m_s) : kHorizonS;
  take_survey(neighbours_, {slot_, direction_, own_m_s, horizon_s}, survey_);

  // A slow walker is slowed only by a crowd that moves slower than it does.
  const float share = crowd_speed_share(survey_.density);
  // In a crowd those who walk abreast close up, and the ones at the sides move forward into a V.
  const float bend = keeps_place ? guide->wing * std::clamp(survey_.density - 0.4F, 0.0F, 1.0F) : 0;
  const float pace_m_s = guide != nullptr ? guide->speed_m_s : walk_.pace_m_s;
  const float fastest_m_s = std::max(pace_m_s, walk_.own_speed_m_s) * share;
  const float speed_m_s =
      landing_speed(std::min(pace_m_s + kBendForwardMS * std::abs(bend), fastest_m_s));
  glm::vec2 wish = direction_ * speed_m_s;
  if (keeps_place) wish += left_of(direction_) * (guide->aside_m_s - kBendInwardMS * bend) * share;
  if (survey_.sidestep != glm::vec2(0)) {
    // In a dense crowd there is no way round anybody, and a sidestep would only make the agent
    // sway.
    wish += no_faster_than(survey_.sidestep * (share * share), 0.8F * speed_m_s);
    wish = no_faster_than(wish, 1.1F * speed_m_s);
    if (is_kept_from_corner() &&
        agents_.mesh(body_).trace(body_.ground, body_.at() + wish * (2 * kCycleS)).blocked) {
      wish = direction_ * speed_m_s;
    }
  }
  // The deflection is purely sideways, so the agent nears its aim as fast as it would without one.
  if (const std::int8_t deflection = agents_.deflections[agent_];
      deflection != 0 && guide == nullptr && distance_m_ > kSwayBeyondM && !at_door &&
      walk_.held_cycles == 0) {
    wish += left_of(direction_) *
            (speed_m_s * share * share * static_cast<float>(deflection) / INT8_MAX);
  }
  if (survey_.oncoming > kStreamPerM2 && !at_door) {
    const float aside_m_s = std::min(3 * (survey_.oncoming - kStreamPerM2), 1.0F);
    wish = no_faster_than(wish - left_of(direction_) * aside_m_s, walk_.pace_m_s);
  }
  const glm::vec2 change = wish - body_.velocity;
  const float steady_m_s = kSteadyMS * std::min(speed_m_s, 1.0F);
  if (xz_dot(change, change) < steady_m_s * steady_m_s) wish = body_.velocity;
  body_.intent_mm_s = direction_ * (speed_m_s * 1000);

  if (survey_.close_count == 0 && walk_.held_cycles < kSqueezeCycles) [[likely]] {
    return set_velocity(agents_, agent_, wish);
  }
  walk_among_others(wish, speed_m_s, at_door);
}

void VelocityChoice::walk_among_others(glm::vec2 wish, float speed_m_s, bool at_door) {
  const float spacing_m = walk_.held_cycles >= kSqueezeCycles ? kSqueezedM : kSpacingM;
  const Contacts near = contacts(spacing_m, {direction_, walk_.held_cycles >= kHeldUpCycles});
  if (is_kept_from_corner()) ask_for_room(near, at_door);
  if (walk_.held_cycles >= kHeldUpCycles) {
    if (!deal_with_hold_up(near, at_door)) return;
    wish = way_round(wish);
  }
  if (near.is_clear(wish)) return set_velocity(agents_, agent_, wish);

  move_within(near, wish, near.retreat(spacing_m) + near.giving_way());
  // Others must not rely on a speed that the agent cannot keep, but must still see its direction.
  const float forward_m_s = std::min(xz_dot(body_.velocity, direction_), speed_m_s);
  body_.intent_mm_s = direction_ * (std::max(forward_m_s, 0.02F) * 1000);
}

Contacts VelocityChoice::contacts(float spacing_m, Contacts::Queue queue) const {
  const std::uint64_t tie = agents_.seed ^ (std::uint64_t{walk_.id} << 32 | agents_.now);
  return {neighbours_, slot_, survey_, spacing_m, queue, tie};
}

void VelocityChoice::move_within(const Contacts& near, glm::vec2 wish, glm::vec2 retreat,
                                 float inertia) {
  glm::vec2 velocity = near.allowed(wish);
  if (retreat != glm::vec2(0)) {
    velocity = no_faster_than(velocity + retreat, std::max(xz_length(velocity), kShuffleMS));
    if (near.nearest_m() < kEntangledM) return set_velocity(agents_, agent_, velocity);
    velocity = near.allowed(velocity + (body_.velocity - velocity) * inertia);
  }
  if (xz_dot(velocity, velocity) < kCreepMS * kCreepMS) velocity = {};
  set_velocity(agents_, agent_, velocity);
  // A wall may have turned the velocity towards another body.
  if (body_.velocity != velocity) set_velocity(agents_, agent_, near.slowed(body_.velocity));
}

void steer_stripe(Agents& agents, const Neighbours& neighbours, std::span<Door* const> doors) {
  constexpr std::size_t kFetchAhead = 6;
  const std::span<const std::uint32_t> slots = neighbours.choosers;
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const std::uint32_t later = slots[std::min(index + kFetchAhead, slots.size() - 1)];
    const AgentIndex soon = neighbours.others[later].agent;
    agents.prefetch(soon);
    aoi::prefetch(&agents.deflections[soon]);
    const AgentIndex agent = neighbours.others[slots[index]].agent;
    agents.catch_up(agent);
    VelocityChoice(agents, neighbours, slots[index]).make(doors);
    plan_next_update(agents, agent);
  }
}

}  // namespace townsfolk::nav
