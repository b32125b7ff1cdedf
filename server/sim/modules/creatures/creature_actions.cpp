#include "server/sim/modules/creatures/creature_actions.h"

#include <algorithm>
#include <glm/common.hpp>

#include "cognition/behaviour/storage.h"
#include "cognition/emotion/personality.h"
#include "server/sim/modules/creatures/threats.h"

namespace townsfolk::sim::creatures {

using behaviour::Status;

FoodSighting look_for_food(const Ecosystem& ecosystem, Slot slot) {
  const Body& body = ecosystem.bodies.of(slot);
  const world::Habitat& habitat = ecosystem.habitat_of(slot);
  const glm::vec3 position = ecosystem.position(slot);
  const glm::ivec2 here = habitat.tile_at(position);
  const int own_tile = FoodTiles::tile_of(habitat, position);
  FoodSighting best{own_tile, ecosystem.food.fullness(body.habitat, own_tile)};
  float to_beat = 1.3F * best.fullness + 0.02F;
  const glm::ivec2 first = glm::max(here - 1, 0);
  const glm::ivec2 last = glm::min(here + 1, habitat.tiles - 1);
  for (int row = first.y; row <= last.y; ++row) {
    for (int column = first.x; column <= last.x; ++column) {
      const int tile = column + row * habitat.tiles.x;
      const float fullness = ecosystem.food.fullness(body.habitat, tile);
      if (fullness <= to_beat) continue;
      const glm::vec2 low =
          nav::xz(habitat.volume.low) + glm::vec2(column, row) * habitat.tile_size_m();
      const glm::vec2 edge = glm::clamp(nav::xz(position), low, low + habitat.tile_size_m());
      if (!ecosystem.perceives(body, {edge.x, position.y, edge.y})) continue;
      best = {tile, fullness, true};
      to_beat = fullness;
    }
  }
  return best;
}

Status CreatureActions::begin(Task task, Aim aim, float pace) {
  // The young and the old are slow.
  const float fitness =
      0.6F + 0.4F * std::min(self().drives.development / kind().growth.maturity, 1.0F);
  body().aim = aim;
  // A pace may come from a save, and a NaN fails the comparison.
  body().speed_m_s = kind().speed_m_s * fitness * (pace >= 0.1F ? std::min(pace, 4.0F) : 0.1F);
  body().follows_school = false;
  self().task = task;
  return self().task_status = Status::kRunning;
}

Status CreatureActions::go_to(glm::vec3 point, float pace, Task task) {
  begin(task, Aim::kPoint, pace);
  ecosystem_.aim_at(slot_, point);
  // A migrating creature need only come near the start of its link, where others may be too.
  body().reach_m = task == Task::kTravelling ? 1.5F : std::max(0.3F, 0.5F * kind().spacing_m);
  return Status::kRunning;
}

Status CreatureActions::chase(CreatureRef other, float pace) {
  constexpr proto::Tick kChaseTicks = 8 * proto::kTicksPerSecond;
  begin(Task::kChasing, Aim::kOther, pace);
  self().other = other;
  self().give_up_tick = town_.tick + kChaseTicks;
  body().reach_m = std::max(kind().length_m, 0.3F) + 0.5F * kBeatS * body().speed_m_s;
  return Status::kRunning;
}

Status CreatureActions::wait_for(Command command) {
  queue(command);
  return begin(Task::kAsked, Aim::kHover, 1);
}

Status CreatureActions::go(behaviour::MoveTarget goal, behaviour::Symbol /*place*/, float pace) {
  if (goal != behaviour::MoveTarget::kSpot || self().is_under_way()) return Status::kFailure;
  Random random = ecosystem_.draw(slot_, purpose("spot"));
  return go_to(ecosystem_.habitat_of(slot_).random_point(town_.mesh, random).position, pace);
}

// A creature on a link does not stop, so that no tree can leave it between two habitats.
void CreatureActions::stop() {
  if (self().is_under_way()) return;
  self().task = Task::kNone;
  self().task_status = Status::kFailure;
  body().aim = Aim::kHover;
}

Status CreatureActions::seek_food(float pace) {
  if (ecosystem_.is_living(self().prey)) return chase(self().prey, pace);
  self().other = {};
  if (!kind().feeding.grazes) return Status::kFailure;
  const FoodSighting food = look_for_food(ecosystem_, slot_);
  if (food.fullness == 0) return Status::kFailure;
  const world::Habitat& habitat = ecosystem_.habitat_of(slot_);
  const glm::vec3 position = ecosystem_.position(slot_);
  const bool aloft =
      kind().medium == world::Medium::kAir && position.y > habitat.volume.low.y + kind().spacing_m;
  if (!food.better && !aloft) return Status::kSuccess;

  // Food drifts at every depth of water, and lies on the floor elsewhere.
  glm::vec3 point = habitat.tile_points[food.tile]->position;
  if (kind().medium == world::Medium::kGround) return go_to(point, pace);
  Random random = ecosystem_.draw(slot_, purpose("mouthful"));
  point.x += random.between(-0.4F, 0.4F) * habitat.tile_size_m().x;
  point.z += random.between(-0.4F, 0.4F) * habitat.tile_size_m().y;
  if (kind().medium == world::Medium::kWater) point.y = position.y + random.between(-0.5F, 0.5F);
  return go_to(habitat.volume.clamp(point), pace);
}

Status CreatureActions::eat() {
  const CreatureRef other = self().other;
  if (ecosystem_.is_living(other) &&
      kind().feeding.prey[ecosystem_.creatures[other.slot].species]) {
    return wait_for(Command::kStrike);
  }
  if (!kind().feeding.grazes) return Status::kFailure;
  self().give_up_tick = behaviour::kNever;
  return begin(Task::kGrazing, Aim::kHover, 1);
}

Status CreatureActions::seek_mate(float pace) {
  constexpr std::uint32_t kMatesPerRow = 8;
  const glm::vec3 position = ecosystem_.position(slot_);
  std::optional<CreatureRef> mate;
  float nearest_m = 2 * kind().reach_m;
  ecosystem_.neighbours.for_each_near(
      self().species,
      body().female ? Neighbours::Among::kCourtingMales : Neighbours::Among::kCourtingFemales,
      position, kMatesPerRow, self().id + town_.tick, [&](const Spot& candidate) {
        const float distance_m = nav::distance_between(position, candidate.position);
        if (distance_m >= nearest_m || !ecosystem_.spatial.is_present(candidate) ||
            !ecosystem_.perceives(body(), candidate.position)) {
          return;
        }
        nearest_m = distance_m;
        mate = {candidate.slot, candidate.id};
      });
  return mate ? chase(*mate, pace) : Status::kFailure;
}

Status CreatureActions::seek_site(float pace) {
  Creature& creature = self();
  if (creature.guards_until_s <= ecosystem_.now_s()) {
    const bool lays = creature.carries && kind().spawning.form == world::BroodForm::kEggs;
    creature.nest = ecosystem_.nest_for(slot_, lays).value_or(Nest{});
  }
  if (creature.nest.habitat != body().habitat) return Status::kFailure;
  // The creature goes no further into a wide site than it must.
  const Nest& nest = creature.nest;
  const glm::vec3 gap = ecosystem_.position(slot_) - nest.position;
  const float inner_m = 0.5F * nest.radius_m;
  glm::vec3 point = nest.position + gap * (inner_m / std::max(glm::length(gap), inner_m));
  Random random = ecosystem_.draw(slot_, purpose("nest"));
  const float scatter_m = std::min(0.25F * nest.radius_m, kind().reach_m / 2);
  for (int axis = 0; axis < 3; ++axis) point[axis] += random.between(-scatter_m, scatter_m);
  if (kind().spawning.site != world::SiteKind::kOpenWater) point.y = nest.position.y;
  return go_to(ecosystem_.habitat_of(slot_).settle(town_.mesh, point).position, pace);
}

Status CreatureActions::perform(life::Verb verb, float pace) {
  using enum life::Verb;
  if (self().is_under_way()) return verb == kTravel ? Status::kRunning : Status::kFailure;
  switch (verb) {
    case kSchool:
      return begin(Task::kEndless, Aim::kSchool, pace);
    case kEvade:
      body().point = refuge_for(ecosystem_, slot_);
      return begin(Task::kEndless, Aim::kEvade, pace);
    case kSeekFood:
      return seek_food(pace);
    case kEat:
      return eat();
    case kSeekMate:
      return seek_mate(pace);
    case kMate:
      return wait_for(Command::kMate);
    case kSeekSite:
      return seek_site(pace);
    case kGiveBirth:
      return wait_for(Command::kGiveBirth);
    default:
      if (self().link == kNoLink) return Status::kFailure;
      return go_to(ecosystem_.habitat_of(slot_).links[self().link].path.front(), pace,
                   Task::kTravelling);
  }
}

// The creature runs from what it last feared. If it has feared nothing, it turns round.
Status CreatureActions::run_away(float metres, float pace) {
  if (self().is_under_way()) return Status::kFailure;
  const glm::vec3 back(-body().facing.x, 0, -body().facing.y);
  const glm::vec3 way = self().away == glm::vec3(0) ? back : self().away;
  // The distance may come from a save, and a NaN fails the comparison.
  const float way_m = metres >= 1 ? std::min(metres, nav::kLevelExtentMaxM) : 1;
  return go_to(ecosystem_.habitat_of(slot_).volume.clamp(ecosystem_.position(slot_) + way * way_m),
               pace);
}

// A creature has no mind, so it answers and acts as townsfolk without one do.
behaviour::Value CreatureActions::use_mind_word(const behaviour::WordInfo& word,
                                                std::span<const behaviour::Value> arguments) {
  using behaviour::Value;
  if (word.role == behaviour::WordInfo::Role::kQuestion) {
    return behaviour::convert(Value::of_real(word.name == "trait" ? emotion::kAverageTrait : 0),
                              word.gives);
  }
  if (word.name == "run_away") {
    return Value::of_status(run_away(static_cast<float>(arguments[0].number()),
                                     static_cast<float>(arguments[1].number())));
  }
  const std::string& name = town_.world.program.texts()[arguments[0].text()];
  if (word.name == "express") {
    queue(Command::kExpress, name);
  } else if (word.name == "cause" || word.name == "treat") {
    queue(Command::kCauseStimulus, name);
  } else {
    queue(Command::kReportIgnoredWord, std::string(word.name));
  }
  return {};
}

behaviour::Value CreatureActions::use(const behaviour::WordInfo& word,
                                      std::span<const behaviour::Value> arguments) {
  using behaviour::Value;
  const std::optional<life::Verb> verb = life::verb_of(word);
  if (!verb) {
    if (word.module == "minds") return use_mind_word(word, arguments);
    const bool lasts = word.role == behaviour::WordInfo::Role::kLasting;
    return lasts ? Value::of_status(Status::kFailure) : Value{};
  }
  const life::Drives& drives = self().drives;
  switch (*verb) {
    case life::Verb::kAppetite:
      return Value::of_real(drives.appetite);
    case life::Verb::kLibido:
      return Value::of_real(drives.libido);
    case life::Verb::kFear:
      return Value::of_real(drives.fear);
    case life::Verb::kDevelopment:
      return Value::of_real(drives.development);
    default:
      return Value::of_status(
          perform(*verb, arguments.empty() ? 1 : static_cast<float>(arguments.front().number())));
  }
}

int CreatureActions::count_near(behaviour::Company company, float radius_m) {
  const glm::vec3 position = ecosystem_.position(slot_);
  int count = 0;
  if (company == behaviour::Company::kPlayers) {
    ecosystem_.spatial.current(SpatialIndex::Group::kPlayers)
        .for_each_within(position, radius_m, [&](const Spot& /*player*/) { ++count; });
    return count;
  }
  constexpr std::uint32_t kCountedPerRow = 256;
  ecosystem_.neighbours.for_each_near(
      self().species, Neighbours::Among::kAll, position, kCountedPerRow, 0, [&](const Spot& other) {
        const bool is_near = nav::distance_between(position, other.position) <= radius_m;
        count += is_near && other.id != self().id ? 1 : 0;
      });
  return count;
}

}  // namespace townsfolk::sim::creatures
