#include "server/sim/actions.h"

#include <cmath>
#include <numbers>

namespace townsfolk::sim {

using behaviour::Status;

void apply(Town& town, const Effect& effect) {
  const NpcId npc = effect.npc;
  if (const auto* goal = std::get_if<nav::Goal>(&effect.what)) {
    town.crowd.go(npc, *goal);
  } else if (std::holds_alternative<Effect::Stop>(effect.what)) {
    town.crowd.stop(npc);
  } else if (const auto* face = std::get_if<Effect::Face>(&effect.what)) {
    if (town.crowd.state(npc) == nav::MoveState::kStanding) town.crowd.face(npc, face->direction);
  } else if (const auto* say = std::get_if<Effect::Say>(&effect.what)) {
    town.publisher.announce(proto::NpcEvent{proto::NpcEvent::Kind::kLine, npc, effect.greeted,
                                            town.world.program.texts()[say->line]});
  } else if (effect.greeted == proto::kNoAvatar) {
    town.publisher.set_animation(npc, std::get<Effect::Play>(effect.what).animation);
  } else {
    town.publisher.set_aside_animation(npc, std::get<Effect::Play>(effect.what).animation);
  }
}

void Actions::act_for(NpcId npc, std::vector<Effect>& effects, proto::AvatarId greeted) {
  npc_ = npc;
  greeted_ = greeted;
  effects_ = &effects;
  draws_ = 0;
}

Random Actions::draw() {
  constexpr std::uint64_t kUse = purpose("actions");
  return {town_.world.seed, npc_, kUse + draws_++, static_cast<std::uint64_t>(town_.tick)};
}

std::optional<nav::Goal> Actions::find_goal(behaviour::Goal goal) {
  Stations& stations = town_.stations;
  if (goal == behaviour::Goal::kPost) return stations.post(npc_);
  const PlaceId place =
      goal == behaviour::Goal::kHome ? town_.world.homes[npc_] : stations.place(npc_);
  if (place == world::kNoPlace || goal == behaviour::Goal::kNamedPlace) return std::nullopt;
  if (goal == behaviour::Goal::kWaypoint && !town_.world.kind_of(place).route.empty()) {
    return stations.next_waypoint(npc_, town_.position(npc_));
  }
  Random random = draw();
  return stations.spot(place, random);
}

Status Actions::go(behaviour::Goal goal, behaviour::Symbol /*place*/, float pace) {
  // A greeting must not lead the NPC away from its activity.
  if (greeted_ != proto::kNoAvatar) return Status::kFailure;
  std::optional<nav::Goal> found = find_goal(goal);
  if (!found) return Status::kFailure;
  const float distance_m =
      nav::distance_between(town_.position(npc_).position, found->point.position);
  if (goal == behaviour::Goal::kPost && distance_m <= found->settle_m) return Status::kSuccess;
  found->pace = pace;
  ask(*found);
  return walks_[npc_] = Status::kRunning;
}

void Actions::stop() {
  if (greeted_ != proto::kNoAvatar) return;
  walks_[npc_] = Status::kFailure;
  ask(Effect::Stop{});
}

std::optional<glm::vec3> Actions::player_to_face() const {
  if (const auto greeted = town_.avatars.find(greeted_); greeted != town_.avatars.end()) {
    return greeted->second.position;
  }
  std::optional<glm::vec3> nearest;
  float least_m = 20;
  for (const auto& [id, avatar] : town_.avatars) {
    const float distance_m = nav::distance_between(avatar.position, town_.position(npc_).position);
    if (avatar.spectator || distance_m >= least_m) continue;
    least_m = distance_m;
    nearest = avatar.position;
  }
  return nearest;
}

bool Actions::face(behaviour::Facing facing, float degrees) {
  if (facing == behaviour::Facing::kPlace || facing == behaviour::Facing::kPlayer) {
    const std::optional<glm::vec3> target =
        facing == behaviour::Facing::kPlayer
            ? player_to_face()
            : town_.world.places[town_.stations.place(npc_)].ground.position;
    if (target) ask(Effect::Face{nav::plan(*target - town_.position(npc_).position)});
    return target.has_value();
  }
  if (facing == behaviour::Facing::kRandom) degrees = draw().between(0, 360);
  const float angle = degrees * std::numbers::pi_v<float> / 180;
  ask(Effect::Face{{std::sin(angle), std::cos(angle)}});
  return true;
}

behaviour::DayTimes Actions::day_times() {
  const schedule::Sun sun = town_.world.clock.sun;
  return {town_.now().time_ms() / 1000.0, static_cast<double>(sun.rise_s),
          static_cast<double>(sun.set_s)};
}

}  // namespace townsfolk::sim
