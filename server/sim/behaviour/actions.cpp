#include "server/sim/behaviour/actions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "cognition/behaviour/storage.h"
#include "server/sim/behaviour/cue_text.h"

namespace townsfolk::sim {

using behaviour::Status;

Blackboard::Blackboard(const Town& town, const Modules& town_faculties)
    : modules(town_faculties),
      walks(town.roster.slot_count(), Status::kSuccess),
      claims(town.roster.slot_count(), Claim::kNone),
      npcs(town, false),
      players(town, true) {
  for (world::DestinationId id = 0; id < town.world.destinations.size(); ++id) {
    const auto name = town.world.program.find_text(town.world.destinations[id].name);
    if (name) destinations.emplace(*name, id);
  }
}

void Actions::act_for(NpcId npc, std::vector<Effect>& effects, proto::AvatarId greeted) {
  npc_ = npc;
  greeted_ = greeted;
  effects_ = &effects;
  draws_ = 0;
  if (!written_.empty()) written_.clear();
}

Random Actions::draw() {
  constexpr std::uint64_t kUse = purpose("actions");
  return {town_.world.seed, town_.roster.id_of(npc_), kUse + draws_++,
          static_cast<std::uint64_t>(town_.tick)};
}

PlaceId Actions::place_for(behaviour::Goal goal, behaviour::Symbol name) const {
  if (goal == behaviour::Goal::kHome) return town_.roster.home(npc_);
  if (goal != behaviour::Goal::kNamedPlace) return town_.stations.place(npc_);
  const auto named = blackboard_.destinations.find(name);
  if (named == blackboard_.destinations.end()) return world::kNoPlace;
  return town_.roster.nearest_place(npc_, named->second, town_.position(npc_));
}

std::optional<nav::Goal> Actions::find_goal(behaviour::Goal goal, behaviour::Symbol name) {
  Stations& stations = town_.stations;
  if (goal == behaviour::Goal::kPost) return stations.post(npc_);
  const PlaceId place = place_for(goal, name);
  if (place == world::kNoPlace) return std::nullopt;
  if (goal == behaviour::Goal::kWaypoint && !town_.world.kind_of(place).route.empty()) {
    return stations.next_waypoint(npc_, town_.position(npc_));
  }
  Random random = draw();
  return stations.spot_clear_of_stages(place, town_.position(npc_), random);
}

// False if no stroll can start from where the NPC stands.
bool Actions::start_stroll(float pace) {
  Random random = draw();
  std::vector<nav::GroundPoint> turns =
      town_.stations.stroll(town_.stations.place(npc_), town_.position(npc_), random);
  if (turns.empty()) return false;
  const nav::Goal goal{.point = turns.back(), .pace = pace};
  turns.pop_back();
  ask(Effect::Stroll{goal, std::move(turns)});
  return true;
}

Status Actions::go(behaviour::Goal goal, behaviour::Symbol place, float pace) {
  // A greeting must not lead the NPC away from its activity.
  if (is_greeting()) return Status::kFailure;
  if (goal == behaviour::Goal::kSpot && start_stroll(pace)) {
    return blackboard_.walks[npc_] = Status::kRunning;
  }
  std::optional<nav::Goal> found = find_goal(goal, place);
  if (!found) return Status::kFailure;
  const nav::GroundPoint here = town_.position(npc_);
  if (goal == behaviour::Goal::kPost &&
      nav::distance_between(here.position, found->point.position) <= found->settle_m &&
      town_.mesh.can_walk_straight(here, found->point)) {
    return Status::kSuccess;
  }
  found->pace = pace;
  ask(*found);
  return blackboard_.walks[npc_] = Status::kRunning;
}

void Actions::stop() {
  if (is_greeting()) return;
  blackboard_.walks[npc_] = Status::kFailure;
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
    if (target) ask(Effect::Face{nav::xz(*target - town_.position(npc_).position)});
    return target.has_value();
  }
  if (facing == behaviour::Facing::kRandom) degrees = draw().between(0, 360);
  const float angle = degrees * std::numbers::pi_v<float> / 180;
  ask(Effect::Face{{std::cos(angle), std::sin(angle)}});
  return true;
}

behaviour::DayTimes Actions::day_times() {
  const schedule::Sun sun = town_.world.clock.sun;
  return {town_.now().time_ms() / 1000.0, static_cast<double>(sun.rise_s),
          static_cast<double>(sun.set_s)};
}

void Actions::play(behaviour::Symbol animation) {
  ask(Effect::Play{town_.world.program.animation_of(animation)});
}

void Actions::play_all(std::span<const std::uint64_t> npcs, behaviour::Symbol animation) {
  const Effect::Play play{town_.world.program.animation_of(animation)};
  for (const std::uint64_t npc : npcs)
    effects_->emplace_back(static_cast<NpcId>(npc), proto::kNoAvatar, play);
}

void Actions::say(behaviour::Symbol line) {
  ask(Effect::Announce{proto::NpcEvent::Kind::kLine, town_.world.program.texts()[line]});
}

// Claims are settled in order of id after the trees have run, so the answer comes a tick later.
Status Actions::claim_slot() {
  if (is_greeting()) return Status::kFailure;
  Claim& claim = blackboard_.claims[npc_];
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
  blackboard_.claims[npc_] = Claim::kNone;
  ask(Effect::ReleaseSlot{});
}

int Actions::count_near(behaviour::Company company, float radius_m) {
  const bool players = company == behaviour::Company::kPlayers;
  int count = 0;
  (players ? blackboard_.players : blackboard_.npcs)
      .for_each_within(town_.position(npc_).position, radius_m,
                       [&](std::uint32_t id) { count += players || id != npc_ ? 1 : 0; });
  return count;
}

void Actions::emit(behaviour::Symbol event, float radius_m, double value) {
  ask(Effect::Emit{event, radius_m, value});
}

// In a town without the module, a question gives zero and an action does nothing.
behaviour::Value Actions::use(const behaviour::WordInfo& word,
                              std::span<const behaviour::Value> arguments) {
  using behaviour::Value;
  using Role = behaviour::WordInfo::Role;
  if (word.role == Role::kQuestion) {
    for (const auto& module : blackboard_.modules) {
      if (const std::optional<Value> value = module->answer(npc_, word, arguments)) return *value;
    }
    return behaviour::convert(Value::of_integer(0), word.gives);
  }
  if (word.role == Role::kLasting && is_greeting()) return Value::of_status(Status::kFailure);
  ask(Effect::Perform{&word, {arguments.begin(), arguments.end()}});
  if (word.role == Role::kInstant) return {};
  return Value::of_status(blackboard_.walks[npc_] = Status::kRunning);
}

behaviour::Value Actions::call(behaviour::Symbol method, const behaviour::Value& /*owner*/,
                               std::span<behaviour::Value> arguments) {
  ask(Effect::Announce{proto::NpcEvent::Kind::kCue,
                       cue_text(town_.world.program, method, arguments)});
  return {};
}

// Only names are owners here. Nothing in a town gives a tree a handle to another NPC.
const std::byte* Actions::attributes_of(const behaviour::Value& owner) {
  if (owner.kind != behaviour::Value::Kind::kText) return nullptr;
  for (const auto* held : {&written_, &blackboard_.attributes}) {
    if (const auto found = held->find(owner.text()); found != held->end())
      return found->second.data();
  }
  return town_.world.program.initial_attributes().data();
}

bool Actions::write_attributes_of(const behaviour::Value& owner, std::size_t offset,
                                  std::span<const std::byte> bytes) {
  const std::byte* before = attributes_of(owner);
  if (before == nullptr) return false;
  const std::size_t size = town_.world.program.initial_attributes().size();
  std::vector<std::byte>& own =
      written_.try_emplace(owner.text(), before, before + size).first->second;
  std::ranges::copy(bytes, own.data() + offset);
  ask(Effect::WriteShared{owner.text(), offset, {bytes.begin(), bytes.end()}});
  return true;
}

}  // namespace townsfolk::sim
