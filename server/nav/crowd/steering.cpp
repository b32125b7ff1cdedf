#include "server/nav/crowd/steering.h"

#include <algorithm>
#include <array>

#include "server/nav/crowd/contacts.h"
#include "server/nav/crowd/course.h"
#include "server/nav/level/level.h"

namespace townsfolk::nav {
namespace {

constexpr float kSpacingM = 2 * kBodyRadiusM;
// Those who are held up turn their shoulders, which is what breaks an arch at a door.
constexpr float kSqueezedM = 0.44F;
// What those who wait or make way leave round themselves.
constexpr float kCourtesyM = 0.75F;
constexpr float kSameSpotM = 0.3F;
constexpr float kHorizonS = 3;
// A smaller change of velocity is not made: each one costs clients an update.
constexpr float kSteadyMS = 0.07F;
constexpr float kShuffleMS = 0.9F;
constexpr float kThrongDensity = 1.5F;

constexpr float kProgressM = 0.15F;
// Beats without progress before a walker tries each thing.
constexpr int kSqueezeBeats = 3;
constexpr int kHeldUpBeats = 5;
constexpr int kGoRoundBeats = 10;
// It is stuck after 15 s without progress, or after 75 s in a throng, where that is queueing.
constexpr int kStuckFrustration = 375;
constexpr int kAloneFrustration = 5;
constexpr int kLostFrustration = 50;
constexpr int kRescueBeats = 15;
// One who has made way goes back after so many undisturbed beats.
constexpr int kUndisturbedBeats = 8;
constexpr int kSpreadBeatsMax = 150;

// The share of its own pace at which one walks in a throng: Weidmann's curve, except that the
// first few people ahead slow nobody down.
float throng_share(float density) {
  constexpr float kStepPerM2 = 0.25F;
  constexpr std::array<float, 20> kShares{1,     1,     1,     0.97F, 0.82F, 0.69F, 0.60F,
                                          0.52F, 0.45F, 0.39F, 0.34F, 0.29F, 0.25F, 0.21F,
                                          0.17F, 0.13F, 0.09F, 0.05F, 0.03F, 0.03F};
  const float place = std::min(density / kStepPerM2, kShares.size() - 2.0F);
  const int below = static_cast<int>(place);
  return kShares[below] + (kShares[below + 1] - kShares[below]) * (place - below);
}

bool anybody(const Neighbours::Other& /*other*/) { return true; }
bool walks(const Neighbours::Other& other) { return other.mode >= Mode::kWalking; }
bool stands(const Neighbours::Other& other) {
  return other.mode == Mode::kStanding || other.mode == Mode::kShuffling;
}

// One agent's beat.
class Choice {
 public:
  Choice(Agents& agents, const Neighbours& neighbours, std::uint32_t slot)
      : agents_(agents),
        neighbours_(neighbours),
        slot_(slot),
        agent_(neighbours.others[slot].agent),
        body_(agents.bodies[agent_]),
        walk_(agents.walks[agent_]) {}

  void make(std::span<Door* const> doors) {
    if (body_.mode == Mode::kShuffling) return shuffle();
    round_corners(agents_, agent_);
    if (body_.mode != Mode::kWalking) return;
    const glm::vec2 gap = walk_.aim - body_.at();
    distance_m_ = plan_length(gap);
    direction_ = distance_m_ > 1e-4F ? gap * (1 / distance_m_) : walk_.facing;
    if (!walk_.returning) walk_.facing = direction_;

    if (walk_.rescue_beats > 0) {
      --walk_.rescue_beats;
      note_progress();
      return set_velocity(agents_, agent_, direction_ * landing_speed(walk_.pace_m_s));
    }
    const std::optional<DoorOrder> order =
        doors.empty() ? std::nullopt : consult_doors(doors, body_, walk_, agents_.now);
    if (order && order->wait) return wait_at_door(*order);
    note_progress();
    walk(order.has_value());
  }

 private:
  Contacts contacts(float spacing_m) const {
    return {neighbours_, slot_, survey_, spacing_m,
            agents_.seed ^ (std::uint64_t{walk_.id} << 32 | agents_.now)};
  }

  // It must not step over a point that it has to reach exactly.
  float landing_speed(float speed_m_s) const {
    const bool exact = !walk_.on_last_leg() && distance_m_ < 0.2F;
    return exact ? std::min(speed_m_s, distance_m_ / kBeatS) : speed_m_s;
  }

  void note_progress() {
    if (distance_m_ <= walk_.best_m - std::min(kProgressM, walk_.pace_m_s * kBeatS * 0.7F)) {
      walk_.best_m = distance_m_;
      walk_.held_beats = 0;
      walk_.frustration = 0;
    } else {
      ++walk_.held_beats;
    }
  }

  void walk(bool at_door) {
    const float own_m_s = std::max(plan_length(body_.intent()), 0.5F * walk_.pace_m_s);
    // Whoever is beyond the goal will not be met.
    const float horizon_s =
        walk_.on_last_leg() ? std::min(kHorizonS, distance_m_ / own_m_s) : kHorizonS;
    take_survey(neighbours_, {slot_, direction_, own_m_s, horizon_s}, survey_);

    const float share = throng_share(survey_.density);
    // A stroller is slowed only by a throng that moves slower than it does.
    const float fastest_m_s = std::max(walk_.pace_m_s, walk_.own_speed_m_s) * share;
    const float speed_m_s = landing_speed(std::min(walk_.pace_m_s, fastest_m_s));
    glm::vec2 wish = direction_ * speed_m_s;
    if (survey_.sidestep != glm::vec2(0)) {
      wish += no_faster_than(survey_.sidestep * share, 0.8F * speed_m_s);
      wish = no_faster_than(wish, 1.1F * speed_m_s);
    }
    const glm::vec2 change = wish - body_.velocity;
    if (plan_dot(change, change) < kSteadyMS * kSteadyMS * share * share) wish = body_.velocity;
    body_.intent_mm_s = direction_ * (speed_m_s * 1000);

    if (survey_.close_count == 0 && walk_.held_beats < kSqueezeBeats) [[likely]] {
      return set_velocity(agents_, agent_, wish);
    }
    walk_among_others(wish, speed_m_s, at_door);
  }

  void walk_among_others(glm::vec2 wish, float speed_m_s, bool at_door) {
    const float spacing_m = walk_.held_beats >= kSqueezeBeats ? kSqueezedM : kSpacingM;
    const Contacts near = contacts(spacing_m);
    if (walk_.held_beats >= kSqueezeBeats && !deal_with_hold_up(near, at_door)) return;
    if (walk_.held_beats >= kGoRoundBeats && survey_.density < kThrongDensity) wish = way_round();
    if (near.is_clear(wish)) return set_velocity(agents_, agent_, wish);

    move_within(near, near.allowed(wish), near.retreat(spacing_m, anybody));
    // Others should not count on a pace that it cannot keep, but must still see its direction.
    const float forward_m_s =
        std::max(std::min(plan_dot(body_.velocity, direction_), speed_m_s), 0.02F);
    body_.intent_mm_s = direction_ * (forward_m_s * 1000);
  }

  void move_within(const Contacts& near, glm::vec2 velocity, glm::vec2 retreat) {
    if (retreat != glm::vec2(0)) {
      const float limit_m_s = std::max(plan_length(velocity), kShuffleMS);
      velocity = near.allowed(no_faster_than(velocity + retreat, limit_m_s));
    }
    if (plan_dot(velocity, velocity) < 0.025F * 0.025F) velocity = {};
    set_velocity(agents_, agent_, velocity);
    // A wall may have turned it towards somebody.
    if (body_.velocity != velocity) set_velocity(agents_, agent_, near.slowed(body_.velocity));
  }

  // To one side and then to the other, with a fresh try at the straight way in between.
  glm::vec2 way_round() const {
    const int phase = (walk_.held_beats - kGoRoundBeats) / 6 % 4;
    if (phase % 2 == 1) return direction_ * walk_.pace_m_s;
    const glm::vec2 aside(-direction_.y, direction_.x);
    return aside * ((phase / 2 + walk_.id) % 2 == 0 ? walk_.pace_m_s : -walk_.pace_m_s);
  }

  // Returns whether it walks on as it was going to.
  bool deal_with_hold_up(const Contacts& near, bool at_door) {
    const bool held_up = walk_.held_beats >= kHeldUpBeats;
    if (held_up && ends_within(body_, walk_, walk_.settle_m)) {
      agents_.arrive(agent_);
      return false;
    }
    if (held_up) walk_.frustration += survey_.density < kThrongDensity ? kAloneFrustration : 1;
    if (walk_.frustration >= kStuckFrustration) {
      rescue();
      return false;
    }
    if (walk_.held_beats % kHeldUpBeats == kSqueezeBeats && !regain_route(agents_, agent_)) {
      walk_.frustration += kLostFrustration;
      agents_.ask_for_route(agent_);
      return false;
    }
    if (held_up && walk_.held_beats % kHeldUpBeats == 0) ask_for_room(near, at_door);
    return true;
  }

  void ask_for_room(const Contacts& near, bool at_door) {
    bool opposed = false;
    for (const Contacts::Contact& contact : near.all()) {
      const Neighbours::Other& other = *contact.other;
      if (plan_dot(contact.towards, direction_) <= 0 || other.agent == kNotAnAgent) continue;
      if (other.mode == Mode::kStanding && contact.distance_m < kCourtesyM && !walk_.returning) {
        agents_.nudged.insert(other.agent);
      }
      const std::size_t slot = &other - neighbours_.others.data();
      const glm::vec2 intent(neighbours_.intent_x[slot], neighbours_.intent_z[slot]);
      opposed |= plan_dot(intent, direction_) < -0.5F * plan_length(intent);
    }
    if (opposed && !at_door && find_narrows(agents_.mesh, body_.ground)) {
      agents_.jammed.insert(agent_);
    }
  }

  void rescue() {
    if (walk_.returning) return agents_.arrive(agent_);
    agents_.rescued.insert(agent_);
    walk_.frustration = 0;
    walk_.rescue_beats = kRescueBeats;
    agents_.ask_for_route(agent_);
  }

  void wait_at_door(const DoorOrder& order) {
    take_survey(neighbours_, {slot_, order.draw_near * 0.5F, 0, 0}, survey_);
    const Contacts near = contacts(kSqueezedM);
    const bool room_ahead = survey_.density < 1;
    const glm::vec2 wish = order.clear_off + order.draw_near * (room_ahead ? kShuffleMS : 0);
    move_within(near, near.allowed(wish), near.retreat(kCourtesyM, anybody));
    body_.intent_mm_s = {};
    walk_.best_m = distance_m_;
    walk_.held_beats = 0;
  }

  // Here `held_beats` counts the beats in which nobody has disturbed it, and `frustration` all.
  void shuffle() {
    take_survey(neighbours_, {.slot = slot_}, survey_);
    const Contacts near = contacts(kSqueezedM);
    const bool making_way = walk_.returning;
    const float room_m = walk_.frustration == 0 ? kSameSpotM : kSpacingM;
    const glm::vec2 retreat =
        making_way ? near.retreat(kCourtesyM + 0.1F, walks) : near.retreat(room_m, stands);
    const bool disturbed = plan_length(retreat) > 0.05F;
    walk_.held_beats = disturbed ? 0 : walk_.held_beats + 1;
    if (making_way && walk_.held_beats >= kUndisturbedBeats) return go_back();
    if (!making_way && (!disturbed || ++walk_.frustration > kSpreadBeatsMax)) {
      return agents_.halt(agent_, Mode::kStanding);
    }
    // A little to one side, or a walker would drive it along ahead of itself.
    const glm::vec2 aside = glm::vec2(-retreat.y, retreat.x) * (walk_.id % 2 == 0 ? 0.4F : -0.4F);
    move_within(near, {}, disturbed ? (retreat + aside) * 1.5F : glm::vec2(0));
  }

  void go_back() {
    walk_.pace_m_s = kShuffleMS;
    walk_.arrive_m = 0.02F;
    walk_.settle_m = 1;
    walk_.frustration = 0;
    agents_.ask_for_route(agent_);
  }

  Agents& agents_;
  const Neighbours& neighbours_;
  std::uint32_t slot_;
  AgentIndex agent_;
  Body& body_;
  Walk& walk_;
  glm::vec2 direction_{};
  float distance_m_ = 0;
  Survey survey_;
};

}  // namespace

void steer_stripe(Agents& agents, const Neighbours& neighbours, std::span<Door* const> doors) {
  constexpr std::uint32_t kFetchAhead = 6;
  for (std::uint32_t slot = 0; slot < neighbours.size(); ++slot) {
    const Neighbours::Other& soon =
        neighbours.others[std::min(slot + kFetchAhead, neighbours.size() - 1)];
    const Walk* walk = &agents.walks[soon.chooses ? soon.agent : 0];
    __builtin_prefetch(walk);
    __builtin_prefetch(&walk->id);
    if (neighbours.others[slot].chooses) Choice(agents, neighbours, slot).make(doors);
  }
}

}  // namespace townsfolk::nav
