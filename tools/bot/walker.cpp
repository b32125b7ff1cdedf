#include "tools/bot/walker.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>
#include <utility>

namespace townsfolk::bot {
namespace {

constexpr float kWalkingSpeedMS = 1.4F;
constexpr float kPointSpacingM = 0.2F;
// The distance kept behind the leader. It is also the shortest trail worth walking.
constexpr std::size_t kPointsBehind = 8;
constexpr std::size_t kPointsMax = 1'000;
// Two bodies this close have no wall between them.
constexpr float kHopM = 1.2F;
// A bot that followed one NPC for long would see fewer enters and leaves than a real player.
constexpr float kFollowS = 15;
// A search reads the whole replica, so searches are spaced out.
constexpr float kSeekEveryS = 1;
// A wanderer's next turn is at most this far away along each axis.
constexpr float kLegM = 2;

// Sets the velocity and the heading from the move that the pose has just made.
void note_move(client::Pose& pose, glm::vec3 from, float elapsed_s) {
  pose.velocity_m_s = elapsed_s > 0 ? (pose.position - from) / elapsed_s : glm::vec3(0);
  if (pose.position != from)
    pose.heading_rad = std::atan2(pose.velocity_m_s.z, pose.velocity_m_s.x);
}

}  // namespace

void Walker::step(const client::Replica& replica, proto::Tick tick, float elapsed_s) {
  until_seeking_s_ -= elapsed_s;
  if (!leader_ && until_seeking_s_ <= 0) {
    until_seeking_s_ = kSeekEveryS;
    seek_leader(replica, tick);
  }
  if (leader_) follow(replica, tick, elapsed_s);
  if (!on_trail_ && trail_.size() > kPointsBehind) {
    on_trail_ = true;
    pose_.position = trail_.front();
  }
  if (on_trail_) walk(elapsed_s);
  stranded_s_ = on_trail_ || leader_ ? 0 : stranded_s_ + elapsed_s;
}

void Walker::seek_leader(const client::Replica& replica, proto::Tick tick) {
  float nearest_m = on_trail_ ? kHopM : std::numeric_limits<float>::max();
  replica.for_each_body([&](const client::Body& body) {
    const proto::Anchor& anchor = body.track.latest();
    if (body.kind != client::Body::Kind::kNpc || !anchor.moving() || body.id == last_leader_)
      return;
    const float distance_m = glm::distance(proto::position_at(anchor, tick), pose_.position);
    if (distance_m >= nearest_m) return;
    nearest_m = distance_m;
    leader_ = body.id;
  });
  if (!leader_) return;
  followed_s_ = 0;
  forwards_ = true;
  if (on_trail_) {
    trail_.resize(target_ + 1);
    trail_.back() = pose_.position;
  } else {
    trail_.clear();
  }
}

void Walker::follow(const client::Replica& replica, proto::Tick tick, float elapsed_s) {
  followed_s_ += elapsed_s;
  const client::Body* body = replica.find_npc(*leader_);
  if (body != nullptr && body->track.latest().moving() && followed_s_ < kFollowS) {
    const glm::vec3 position = proto::position_at(body->track.latest(), tick);
    const float gap_m = trail_.empty() ? kPointSpacingM : glm::distance(position, trail_.back());
    if (gap_m <= kHopM) {
      if (gap_m >= kPointSpacingM) trail_.push_back(position);
      for (; trail_.size() > kPointsMax && target_ > 0; --target_) trail_.pop_front();
      return;
    }
  }
  last_leader_ = std::exchange(leader_, std::nullopt);
}

void Walker::walk(float elapsed_s) {
  const glm::vec3 from = pose_.position;
  float left_m = kWalkingSpeedMS * elapsed_s;
  for (std::size_t turns = 0; turns < trail_.size(); ++turns) {
    const float distance_m = glm::distance(pose_.position, trail_[target_]);
    if (distance_m > left_m) {
      pose_.position += (trail_[target_] - pose_.position) * (left_m / distance_m);
      break;
    }
    pose_.position = trail_[target_];
    left_m -= distance_m;
    if (leader_ && target_ + kPointsBehind >= trail_.size()) break;
    if (target_ == 0 || target_ + 1 == trail_.size()) forwards_ = target_ == 0;
    if (trail_.size() > 1) target_ = forwards_ ? target_ + 1 : target_ - 1;
  }
  note_move(pose_, from, elapsed_s);
}

Wanderer::Wanderer(glm::vec3 centre, float side_m, Random random)
    : centre_(centre),
      side_m_(side_m),
      random_(random),
      pose_{choose_point(centre, side_m)},
      target_(choose_point(pose_.position, kLegM)) {}

glm::vec3 Wanderer::choose_point(glm::vec3 near, float reach_m) {
  for (const int axis : {0, 2}) {
    near[axis] = random_.between(std::max(near[axis] - reach_m, centre_[axis] - side_m_ / 2),
                                 std::min(near[axis] + reach_m, centre_[axis] + side_m_ / 2));
  }
  return near;
}

void Wanderer::step(float elapsed_s) {
  const glm::vec3 from = pose_.position;
  const float stride_m = kWalkingSpeedMS * elapsed_s;
  if (const float distance_m = glm::distance(from, target_); distance_m > stride_m) {
    pose_.position += (target_ - from) * (stride_m / distance_m);
  } else {
    pose_.position = std::exchange(target_, choose_point(target_, kLegM));
  }
  note_move(pose_, from, elapsed_s);
}

}  // namespace townsfolk::bot
