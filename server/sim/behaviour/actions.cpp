#include "server/sim/behaviour/actions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "cognition/behaviour/storage.h"
#include "server/sim/town/people.h"
#include "server/world/trees/declarations.h"
#include "server/world/trees/social_words.h"

namespace townsfolk::sim {

using behaviour::Status;

Blackboard::Blackboard(const Town& town, SpatialIndex& index, const WordHandlers& handlers)
    : spatial(index), words(handlers), waits(town.roster.slot_count()) {
  for (world::DestinationId id = 0; id < town.world.destinations.size(); ++id) {
    const auto name = town.world.program.find_text(town.world.destinations[id].name);
    if (name) destinations.emplace(*name, id);
  }
  for (std::size_t own = 0; own < town.world.own_places.size(); ++own) {
    const auto name = town.world.program.find_text(town.world.own_places[own].name);
    if (name) destinations.emplace(*name, world::own_destination(own));
  }
}

void Actions::act_for(Slot npc, std::vector<Effect>& effects, proto::AvatarId greeted) {
  slot_ = npc;
  greeted_ = greeted;
  effects_ = &effects;
  draws_ = 0;
}

Random Actions::draw() {
  constexpr std::uint64_t kUse = purpose("actions");
  return {town_.world.seed, town_.roster.id_of(slot_), kUse + draws_++,
          static_cast<std::uint64_t>(town_.tick)};
}

PlaceId Actions::place_for(behaviour::MoveTarget goal, behaviour::Symbol name) const {
  if (goal == behaviour::MoveTarget::kHome) return town_.roster.home(slot_);
  if (goal != behaviour::MoveTarget::kNamedPlace) return town_.stations.place(slot_);
  const auto named = blackboard_.destinations.find(name);
  if (named == blackboard_.destinations.end()) return world::kNoPlace;
  return town_.places.nearest(slot_, named->second, town_.position(slot_));
}

// Gives nothing if no stroll can start from where the NPC stands.
std::optional<nav::Trip> Actions::draw_stroll() {
  Random random = draw();
  nav::Trip trip{
      .turns = town_.stations.stroll(town_.stations.place(slot_), town_.position(slot_), random)};
  if (trip.turns.empty()) return std::nullopt;
  trip.goal.point = trip.turns.back();
  trip.turns.pop_back();
  return trip;
}

Status Actions::start_walk(nav::Trip trip, float pace, std::optional<WalkPurpose> purpose) {
  trip.goal.pace = pace;
  const bool is_joint = purpose && !town_.roster.party_of(slot_).empty();
  if (is_joint) {
    ask(Effect::JointTrip{std::move(trip), *purpose});
  } else {
    ask(std::move(trip));
  }
  blackboard_.waits[slot_].is_handled = is_joint;
  blackboard_.waits[slot_].walks_route = purpose && purpose->kind == WalkPurpose::Kind::kWaypoint;
  blackboard_.waits[slot_].enters_door = false;
  return blackboard_.waits[slot_].walk = Status::kRunning;
}

Status Actions::go_to_waypoint(float pace) {
  const nav::GroundPoint here = town_.position(slot_);
  std::optional<nav::WalkGoal> waypoint = town_.stations.next_waypoint(
      slot_, here,
      [&](const nav::GroundPoint& point) { return town_.crowd.may_reach(slot_, here, point); });
  if (!waypoint) {
    ask(Effect::Strand{});
    return Status::kFailure;
  }
  // A faster walker arrives sooner, so that its tree has as many ticks to choose the next point.
  waypoint->arrive_m *= std::max(pace, 1.0F);
  return start_walk({*waypoint}, pace,
                    WalkPurpose{WalkPurpose::Kind::kWaypoint, town_.stations[slot_].waypoint});
}

Status Actions::go_indoors(PlaceId place, bool only_sleeps) {
  if (place == world::kNoPlace || is_greeting()) return Status::kFailure;
  const Status status = start_walk({town_.stations.door(place)}, 1);
  blackboard_.waits[slot_].enters_door = true;
  blackboard_.waits[slot_].only_sleeps = only_sleeps;
  return status;
}

// An NPC that its tree has led away from its place sleeps where it is, and does not walk back.
Status Actions::go_to_bed() {
  constexpr float kMarginM = 1.5F;
  const nav::GroundPoint here = town_.position(slot_);
  const auto is_at = [&](PlaceId place) {
    return place != world::kNoPlace &&
           nav::distance_between(here.position, town_.world.places[place].ground.position) <=
               town_.world.kind_of(place).radius_m + kMarginM;
  };
  const PlaceId own = town_.stations.place(slot_);
  for (const PlaceId place : {own, town_.roster.home(slot_)}) {
    if (!is_at(place)) continue;
    if (town_.world.kind_of(place).indoors) return go_indoors(place, true);
  }
  if (is_at(own)) return go(behaviour::MoveTarget::kPost, behaviour::kPostText, 1);
  const PlaceId nearest = town_.nearest_indoor_place(slot_);
  return is_at(nearest) ? go_indoors(nearest, true) : Status::kSuccess;
}

Status Actions::go(behaviour::MoveTarget goal, behaviour::Symbol place, float pace) {
  // A greeting must not lead the NPC away from its activity.
  if (is_greeting()) return Status::kFailure;
  if (goal == behaviour::MoveTarget::kBed) return go_to_bed();
  if (goal == behaviour::MoveTarget::kSpot) {
    if (std::optional<nav::Trip> stroll = draw_stroll())
      return start_walk(*std::move(stroll), pace,
                        WalkPurpose{WalkPurpose::Kind::kSpot, town_.stations.place(slot_)});
  }
  if (goal == behaviour::MoveTarget::kWaypoint &&
      !town_.world.kind_of(town_.stations.place(slot_)).route.empty()) {
    return go_to_waypoint(pace);
  }
  if (goal == behaviour::MoveTarget::kNamedPlace && !blackboard_.destinations.contains(place)) {
    static const behaviour::WordInfo& word = *behaviour::find_word(world::kGoToPersonWord);
    return to_status(
        use(word, {{behaviour::Value::of_text(place), behaviour::Value::of_real(pace)}}));
  }
  if (goal == behaviour::MoveTarget::kPost) return go_to_post(pace);
  const PlaceId to = place_for(goal, place);
  if (to == world::kNoPlace) return Status::kFailure;
  Random random = draw();
  return start_walk({town_.stations.spot_clear_of_stages(to, town_.position(slot_), random)}, pace,
                    WalkPurpose{WalkPurpose::Kind::kSpot, to});
}

Status Actions::go_to_post(float pace) {
  const nav::WalkGoal post = town_.stations.post(slot_);
  const nav::GroundPoint here = town_.position(slot_);
  const bool must_sit = !town_.world.kind_of(town_.stations.place(slot_)).seats.empty() &&
                        !town_.crowd.is_seated(slot_);
  if (must_sit || nav::distance_between(here.position, post.point.position) > post.settle_m ||
      !town_.mesh.can_walk_straight(here, post.point)) {
    return start_walk({post}, pace);
  }
  if (town_.stations.front(slot_)) ask(Effect::FaceFront{});
  return Status::kSuccess;
}

void Actions::stop() {
  if (is_greeting()) return;
  blackboard_.waits[slot_].walk = Status::kFailure;
  blackboard_.waits[slot_].enters_door = false;
  ask(Effect::Stop{});
}

Person find_person(const Town& town, SpatialIndex& spatial, Slot npc, behaviour::Symbol who,
                   proto::AvatarId greeted) {
  constexpr float kReachM = 20;
  if (who != behaviour::kPlayerText)
    return find_npc_called(town, npc, town.world.program.texts()[who]);
  if (town.avatars.contains(greeted)) return Person::avatar(greeted);
  const glm::vec3 here = town.crowd.coordinates(npc);
  std::pair least(kReachM, proto::kNoAvatar);
  spatial.current(SpatialIndex::Group::kPlayers)
      .for_each_within(here, kReachM, [&](const Spot& player) {
        least = std::min(least, std::pair(nav::distance_between(player.position, here), player.id));
      });
  return least.second == proto::kNoAvatar ? Person() : Person::avatar(least.second);
}

bool Actions::face_person(behaviour::Symbol who) {
  const std::optional<Transform> other =
      locate(town_, find_person(town_, blackboard_.spatial, slot_, who, greeted_));
  if (other) ask(Effect::Face{nav::xz(other->position - town_.position(slot_).position)});
  return other.has_value();
}

bool Actions::face(behaviour::Facing facing, float degrees) {
  if (facing == behaviour::Facing::kPlayer) return face_person(behaviour::kPlayerText);
  if (facing == behaviour::Facing::kPlace) {
    std::optional<glm::vec3> stage;
    town_.hooks.find_stage(slot_, stage);
    const glm::vec3 centre = town_.world.places[town_.stations.place(slot_)].ground.position;
    ask(Effect::Face{nav::xz(stage.value_or(centre) - town_.position(slot_).position)});
    return true;
  }
  if (facing == behaviour::Facing::kRandom) degrees = draw().between(0, 360);
  const float angle = degrees * std::numbers::pi_v<float> / 180;
  ask(Effect::Face{{std::cos(angle), std::sin(angle)}});
  return true;
}

void Actions::play_all(std::span<const std::uint64_t> npcs, behaviour::Symbol animation) {
  const Effect::Play play{town_.world.program.animation_of(animation)};
  for (const std::uint64_t npc : npcs) effects_->emplace_back(Slot(npc), proto::kNoAvatar, play);
}

// Claims are settled in order of id after the trees have run, so the answer comes a tick later.
Status Actions::claim_slot() {
  if (is_greeting()) return Status::kFailure;
  Claim& claim = blackboard_.waits[slot_].claim;
  if (claim == Claim::kGranted) return Status::kSuccess;
  if (claim == Claim::kRefused) {
    claim = Claim::kNone;
    return Status::kFailure;
  }
  if (claim == Claim::kNone) ask(Effect::ClaimSlot{});
  claim = Claim::kAsked;
  return Status::kRunning;
}

void Actions::release_slot() {
  if (is_greeting()) return;
  blackboard_.waits[slot_].claim = Claim::kNone;
  ask(Effect::ReleaseSlot{});
}

int Actions::count_near(behaviour::Company company, float radius_m) {
  return count_company(town_, blackboard_.spatial, slot_, company, radius_m, near_);
}

void Actions::emit(behaviour::Symbol event, float radius_m, double value) {
  ask(Effect::Emit{event, radius_m, value});
}

behaviour::Value Actions::use(const behaviour::WordInfo& word,
                              std::span<const behaviour::Value> arguments) {
  using behaviour::Value;
  using Role = behaviour::WordInfo::Role;
  if (word.role == Role::kQuestion) return blackboard_.words.answer(slot_, word, arguments);
  if (word.role == Role::kLasting && is_greeting()) return Value::of_status(Status::kFailure);
  if (word.name == world::kGoIndoorsWord) {
    return Value::of_status(go_indoors(town_.nearest_indoor_place(slot_), false));
  }
  Effect::Perform perform{&word, {arguments.begin(), arguments.end()}};
  // The items of a list do not outlast the tree's tick.
  if (word.name == world::kSceneWord && arguments.back().has_items()) {
    perform.arguments.pop_back();
    std::ranges::copy(arguments.back().items(), std::back_inserter(perform.arguments));
  }
  ask(std::move(perform));
  if (word.role == Role::kInstant) return {};
  blackboard_.waits[slot_].is_handled =
      word.module == world::kPlacesModule && word.name != world::kGoToPointWord;
  blackboard_.waits[slot_].walks_route = false;
  blackboard_.waits[slot_].enters_door = false;
  return Value::of_status(blackboard_.waits[slot_].walk = Status::kRunning);
}

}  // namespace townsfolk::sim
