#include "server/nav/crowd/formations.h"

#include <absl/container/inlined_vector.h>
#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "server/nav/crowd/contacts.h"
#include "server/nav/crowd/course.h"

namespace townsfolk::nav {
namespace {

// Gives false, and changes nothing, if the leader's route does not serve the follower.
bool take_route(Agents& agents, AgentIndex follower, AgentIndex leader) {
  const Surface& own = agents.surface(follower);
  const Surface& other = agents.surface(leader);
  const Walk& led = agents.walks[leader];
  Walk& walk = agents.walks[follower];
  if (walk.lacks_room || agents.is_on_a_block(follower)) return false;
  const auto on_own_mesh = [&](const GroundPoint& point) {
    return &own == &other ? point : own.from_level(other.to_level(point));
  };
  absl::InlinedVector<Turn, 16> turns;
  GroundPoint from = agents.bodies[follower].ground;
  const auto sees = [&](const GroundPoint& to) {
    return own.mesh().can_walk_straight(from, own.from_whole(to));
  };
  const auto turn_at = [&](const GroundPoint& point, bool by_link, bool requested) {
    turns.push_back({xz(point.position), point.polygon, by_link, requested});
    from = own.from_whole(point);
  };
  // Where the follower does not see its next point, it goes by way of one of the leader's.
  const auto gets_to = [&](const GroundPoint& to, const GroundPoint& by_way_of) {
    if (sees(to)) return true;
    const GroundPoint between = on_own_mesh(by_way_of);
    if (!sees(between)) return false;
    turn_at(between, false, false);
    return sees(to);
  };
  for (std::uint32_t k = led.next; k < led.turn_count; ++k) {
    const GroundPoint to = on_own_mesh(agents.whole_corner(led, k));
    const bool is_open =
        k == led.next ? gets_to(to, agents.whole_ground(leader)) : &own == &other || sees(to);
    if (!is_open) return false;
    turn_at(to, led.turns[k].by_link && &own == &other && k > led.next, led.turns[k].requested);
  }
  if (!gets_to(walk.goal, turns.empty() ? agents.whole_ground(leader) : led.goal)) return false;
  agents.reset_turns(walk, turns.size());
  std::ranges::copy(turns, walk.turns.data());
  agents.diverted.assign(follower, agents.diverted.contains(leader));
  set_out(agents, follower);
  return true;
}

// Works out one member's guide. It reads the others, and changes nothing.
class Guidance {
 public:
  Guidance(const Agents& agents, std::span<const Formations::Member> members, AgentIndex agent)
      : agents_(agents),
        members_(members),
        own_(members[agent]),
        walk_(agents.walks[agent]),
        at_(position(agent)),
        to_aim_m_(xz_length(walk_.aim - at_)),
        guide_{to_aim_m_ > 1e-3F ? (walk_.aim - at_) / to_aim_m_ : walk_.facing, walk_.pace_m_s} {}

  Guide make() {
    AgentIndex anchor = own_.anchor;
    glm::vec2 offset = own_.offset;
    for (; !walks(anchor) && anchor != own_.leader; anchor = members_[anchor].anchor) {
      offset += members_[anchor].offset;
    }
    if (anchor != own_.agent && walks(anchor)) {
      keep_place(anchor, offset);
    } else {
      wait_for_the_last();
    }
    if (to_aim_m_ > kTurningM) leave_room_at_the_side();
    return guide_;
  }

 private:
  // This near to its aim, a walker heads only for that.
  static constexpr float kTurningM = 1.5F;
  // The share of an error that a walker corrects in a second.
  static constexpr float kGainPerS = 1.3F;
  // A smaller error is left, as each correction costs clients an update.
  static constexpr float kSlackM = 0.08F;
  static constexpr float kAsideMaxMS = 0.6F;
  static constexpr float kCatchUpShare = 1.4F;
  static constexpr float kLookAheadForWallsM = 1;
  static constexpr float kFileGapM = 0.65F;

  static float correction(float error_m) {
    return kGainPerS * (error_m - std::clamp(error_m, -kSlackM, kSlackM));
  }
  bool walks(AgentIndex agent) const {
    return agents_.walking.contains(agent) && !agents_.walks[agent].returning;
  }
  glm::vec2 position(AgentIndex agent) const {
    return xz(agents_.coordinates(agents_.bodies[agent]));
  }
  template <typename Visit>
  void for_each_other(const Visit& visit) const {
    for (AgentIndex other = own_.next; other != own_.agent; other = members_[other].next) {
      if (walks(other)) visit(members_[other]);
    }
  }
  // How far the walker could step to one side, up to `wanted_m`, both here and a little ahead.
  float room_m(AgentIndex agent, glm::vec2 heading, float wanted_m) const {
    const Body& body = agents_.bodies[agent];
    const Mesh& mesh = agents_.mesh(body);
    const GroundPoint here = agents_.ground(body);
    const GroundPoint ahead =
        mesh.trace(here, xz(here.position) + heading * kLookAheadForWallsM).end;
    float least_m = std::abs(wanted_m);
    for (const GroundPoint& from : {here, ahead}) {
      const Trace step = mesh.trace(from, xz(from.position) + left_of(heading) * wanted_m);
      if (step.blocked)
        least_m = std::min(least_m, xz_length(xz(step.end.position - from.position)));
    }
    return least_m;
  }
  // Two who walk abreast of one anchor take the sides that they are on, and so never cross.
  float side_offset_m(const Formations::Member& member, glm::vec2 heading) const {
    if (!member.is_abreast) return member.offset.y;
    AgentIndex rival = member.anchor;
    for (AgentIndex other = member.next; other != member.agent; other = members_[other].next) {
      const Formations::Member& mate = members_[other];
      if (mate.is_abreast && mate.anchor == member.anchor && walks(other)) rival = other;
    }
    const float aside_m = xz_dot(position(member.agent) - position(rival), left_of(heading));
    return aside_m == 0 ? member.offset.y : std::copysign(member.offset.y, aside_m);
  }

  void keep_place(AgentIndex anchor, glm::vec2 offset) {
    constexpr float kInTouchM = 4;
    constexpr float kSameWayCosine = 0.7F;
    // The anchor's side must have this share of the wanted room.
    constexpr float kRoomShare = 0.7F;
    const Body& body = agents_.bodies[anchor];
    const glm::vec2 heading = agents_.walks[anchor].facing;
    const glm::vec2 gap = position(anchor) - at_;
    const float gap_m = xz_length(gap);
    const bool goes_same_way = xz_dot(heading, guide_.heading) > kSameWayCosine;
    const bool is_in_touch = goes_same_way && gap_m < xz_length(offset) + kInTouchM;
    if (anchor == own_.anchor && offset.y != 0) offset.y = side_offset_m(own_, heading);
    const bool is_narrow = offset.y != 0 && body.mode == Mode::kWalking &&
                           room_m(anchor, heading, offset.y) < kRoomShare * std::abs(offset.y);
    if (is_narrow) offset = {std::min(offset.x, -own_.in_file_m), 0};
    const bool is_behind = xz_dot(gap, guide_.heading) > 0;
    // Round a corner, the distance says more than the part of it that lies ahead.
    float ahead_m = is_behind && offset.y == 0 ? gap_m : xz_dot(gap, guide_.heading);
    if (offset.y != 0 && goes_same_way) ahead_m = xz_dot(gap, heading);
    if (offset.y != 0 && !goes_same_way && gap_m < kInTouchM) ahead_m = -offset.x;
    float lag_m = ahead_m + offset.x;
    if (own_.after != own_.agent && walks(own_.after)) {
      const glm::vec2 to_last = position(own_.after) - at_;
      if (xz_length(to_last) < kInTouchM)
        lag_m = std::min(lag_m, xz_dot(to_last, guide_.heading) - kFileGapM);
    }
    // One who is ahead lets its anchor pass, unless it may be what stops the anchor.
    const float anchor_m_s = std::min(xz_length(body.velocity), kCatchUpShare * walk_.pace_m_s);
    const bool may_block = !is_behind && (anchor_m_s < 0.2F || gap_m > 2 * kInTouchM);
    const float least_share = !is_behind && is_narrow ? 0.8F : may_block ? 0.4F : 0;
    guide_.speed_m_s = std::clamp(std::min(anchor_m_s, walk_.pace_m_s) + correction(lag_m),
                                  least_share * walk_.pace_m_s, kCatchUpShare * walk_.pace_m_s);
    if (!is_in_touch || to_aim_m_ <= kTurningM || (is_narrow && !is_behind)) return;
    guide_.heading = heading;
    guide_.aside_m_s =
        std::clamp(correction(xz_dot(gap, left_of(heading)) + offset.y), -kAsideMaxMS, kAsideMaxMS);
    if (own_.is_abreast && !is_narrow) guide_.wing = std::copysign(1.0F, offset.y);
  }

  void wait_for_the_last() {
    constexpr float kAllowedLagM = 0.6F;
    float lag_m = 0;
    for_each_other([&](const Formations::Member& other) {
      const glm::vec2 gap = position(other.anchor) - position(other.agent);
      if (xz_dot(gap, agents_.walks[other.agent].facing) <= 0) return;
      const float due_m = std::max(xz_length(other.offset), other.in_file_m);
      lag_m = std::max(lag_m, xz_length(gap) - due_m - kAllowedLagM);
    });
    guide_.speed_m_s *= std::max(1 - 0.3F * lag_m, 0.4F);
  }

  // The shortest way runs along walls, where those at the side would have to fall behind.
  void leave_room_at_the_side() {
    constexpr float kElbowRoomM = 0.15F;
    float right_m = 0;
    float left_m = 0;
    for_each_other([&](const Formations::Member& other) {
      if (other.anchor != own_.agent || other.offset.y == 0) return;
      const float aside_m = side_offset_m(other, guide_.heading);
      float& wanted_m = aside_m > 0 ? right_m : left_m;
      wanted_m = std::max(wanted_m, std::abs(aside_m) + kElbowRoomM);
    });
    if (right_m + left_m == 0) return;
    const float both_m = right_m + left_m;
    const float spare_right_m = room_m(own_.agent, guide_.heading, both_m) - right_m;
    const float spare_left_m = room_m(own_.agent, guide_.heading, -both_m) - left_m;
    if (spare_right_m * spare_left_m >= 0) return;
    const float shift_m = std::min(std::abs(spare_right_m), std::abs(spare_left_m));
    guide_.aside_m_s = std::copysign(std::min(2 * shift_m, kAsideMaxMS), spare_right_m);
  }

  const Agents& agents_;
  std::span<const Formations::Member> members_;
  const Formations::Member& own_;
  const Walk& walk_;
  glm::vec2 at_;
  float to_aim_m_;
  Guide guide_;
};

template <typename Work>
void for_each_in_parallel(std::span<const AgentIndex> batch, const Work& work) {
  constexpr std::size_t kGrain = 64;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, batch.size(), kGrain), [&](auto range) {
    for (const AgentIndex agent : batch.subspan(range.begin(), range.size())) work(agent);
  });
}

}  // namespace

void Formations::form(Agents& agents, std::span<const FormationPlace> places) {
  members_.resize(agents.bodies.size());
  agents.guides.resize(agents.bodies.size());
  for (std::size_t index = 0; index < places.size(); ++index) {
    members_[places[index].agent] = {places[index], places.front().agent,
                                     places[(index + 1) % places.size()].agent};
    agents.in_formation.insert(places[index].agent);
  }
}

void Formations::share_routes(Agents& agents) {
  if (members_.empty() && agents.awaiting_leader.empty()) return;
  batch_.clear();
  agents.awaiting_leader.drain([&](AgentIndex agent) {
    if (!agents.awaiting.contains(agent)) return;
    agents.prefetch(agent);
    batch_.push_back(agent);
  });
  // These are settled first, because a follower that sets out changes what they depend on.
  std::erase_if(batch_, [&](AgentIndex agent) {
    const AgentIndex leader = agents.in_formation.contains(agent) ? members_[agent].leader : agent;
    const Mode mode = agents.bodies[leader].mode;
    if (mode == Mode::kWalking) return false;
    const bool will_walk = leader != agent && (mode == Mode::kAwaiting || mode == Mode::kCrossing);
    (will_walk ? agents.awaiting_leader : agents.asking).insert(agent);
    return true;
  });
  for_each_in_parallel(batch_, [&](AgentIndex agent) {
    if (!take_route(agents, agent, members_[agent].leader)) agents.asking.insert(agent);
  });
}

void Formations::guide(Agents& agents, const Stripes& stripes) {
  if (members_.empty()) return;
  batch_.clear();
  for (std::size_t word = 0; word < agents.watched.word_count(); ++word) {
    if (agents.watched.word(word) == 0) continue;
    const std::uint64_t bits =
        agents.watched.word(word) & agents.walking.word(word) & agents.in_formation.word(word);
    for_each_in_word(word, bits, [&](AgentIndex agent) {
      if (stripes.owns(agents.cells[agent])) batch_.push_back(agent);
    });
  }
  for_each_in_parallel(batch_, [&](AgentIndex agent) {
    agents.guides[agent] = Guidance(agents, members_, agent).make();
  });
}

}  // namespace townsfolk::nav
