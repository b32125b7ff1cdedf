#include "server/sim/modules/creatures/instincts.h"

#include <algorithm>
#include <glm/common.hpp>
#include <utility>

#include "cognition/emotion/personality.h"
#include "server/sim/behaviour/cue_text.h"
#include "server/sim/modules/creatures/threats.h"

namespace townsfolk::sim::fauna {

using behaviour::Status;

FoodSighting look_for_food(const Wildlife& wildlife, Slot slot) {
  const Body& body = wildlife.bodies.of(slot);
  const world::Habitat& habitat = wildlife.habitat_of(slot);
  const glm::vec3 position = wildlife.position(slot);
  const glm::ivec2 here = habitat.tile_at(position);
  const int own_tile = Pastures::tile_of(habitat, position);
  FoodSighting best{own_tile, wildlife.pastures.fullness(body.habitat, own_tile)};
  float to_beat = 1.3F * best.fullness + 0.02F;
  const glm::ivec2 first = glm::max(here - 1, 0);
  const glm::ivec2 last = glm::min(here + 1, habitat.tiles - 1);
  for (int row = first.y; row <= last.y; ++row) {
    for (int column = first.x; column <= last.x; ++column) {
      const int tile = column + row * habitat.tiles.x;
      const float fullness = wildlife.pastures.fullness(body.habitat, tile);
      if (fullness <= to_beat) continue;
      const glm::vec2 low =
          nav::xz(habitat.volume.low) + glm::vec2(column, row) * habitat.tile_size_m();
      const glm::vec2 edge = glm::clamp(nav::xz(position), low, low + habitat.tile_size_m());
      if (!wildlife.perceives(body, {edge.x, position.y, edge.y})) continue;
      best = {tile, fullness, true};
      to_beat = fullness;
    }
  }
  return best;
}

void Instincts::ask(Deed::Kind kind, std::string text) {
  deeds_->push_back({kind, {slot_, self().id}, std::move(text)});
}

Status Instincts::begin(Task task, Aim aim, float pace) {
  // The young and the old are slow.
  const float vigour =
      0.6F + 0.4F * std::min(self().drives.development / kind().growth.maturity, 1.0F);
  body().aim = aim;
  // A pace may come from a save, and a NaN fails the test.
  body().speed_m_s = kind().speed_m_s * vigour * (pace >= 0.1F ? std::min(pace, 4.0F) : 0.1F);
  body().led = false;
  self().task = task;
  return self().task_status = Status::kRunning;
}

Status Instincts::head_for(glm::vec3 point, float pace, Task task) {
  begin(task, Aim::kPoint, pace);
  life_.aim_at(slot_, point);
  // A traveller need only be in the mouth of its link, where others may be too.
  body().reach_m = task == Task::kTravelling ? 1.5F : std::max(0.3F, 0.5F * kind().spacing_m);
  return Status::kRunning;
}

Status Instincts::chase(Acquaintance other, float pace) {
  constexpr proto::Tick kChaseTicks = 8 * proto::kTicksPerSecond;
  begin(Task::kChasing, Aim::kOther, pace);
  self().other = other;
  self().give_up_tick = life_.town.tick + kChaseTicks;
  body().reach_m = std::max(kind().length_m, 0.3F) + 0.5F * kBeatS * body().speed_m_s;
  return Status::kRunning;
}

Status Instincts::ask_for(Deed::Kind deed) {
  ask(deed);
  return begin(Task::kAsked, Aim::kHover, 1);
}

Status Instincts::go(behaviour::Goal goal, behaviour::Symbol /*place*/, float pace) {
  if (goal != behaviour::Goal::kSpot || self().is_under_way()) return Status::kFailure;
  Random random = life_.draw(slot_, purpose("spot"));
  return head_for(life_.habitat_of(slot_).random_point(life_.town.mesh, random).position, pace);
}

// No tree can strand a creature between two habitats.
void Instincts::stop() {
  if (self().is_under_way()) return;
  self().task = Task::kNone;
  self().task_status = Status::kFailure;
  body().aim = Aim::kHover;
}

Status Instincts::seek_food(float pace) {
  if (life_.is_living(self().prey)) return chase(self().prey, pace);
  self().other = {};
  if (!kind().feeding.grazes) return Status::kFailure;
  const FoodSighting food = look_for_food(life_, slot_);
  if (food.fullness == 0) return Status::kFailure;
  const world::Habitat& habitat = life_.habitat_of(slot_);
  const glm::vec3 position = life_.position(slot_);
  const bool aloft =
      kind().medium == world::Medium::kAir && position.y > habitat.volume.low.y + kind().spacing_m;
  if (!food.better && !aloft) return Status::kSuccess;

  // Food drifts at every depth of water, and lies on the floor elsewhere.
  glm::vec3 point = habitat.tile_points[food.tile]->position;
  if (kind().medium == world::Medium::kGround) return head_for(point, pace);
  Random random = life_.draw(slot_, purpose("mouthful"));
  point.x += random.between(-0.4F, 0.4F) * habitat.tile_size_m().x;
  point.z += random.between(-0.4F, 0.4F) * habitat.tile_size_m().y;
  if (kind().medium == world::Medium::kWater) point.y = position.y + random.between(-0.5F, 0.5F);
  return head_for(habitat.volume.clamp(point), pace);
}

Status Instincts::eat() {
  const Acquaintance other = self().other;
  if (life_.is_living(other) && kind().feeding.prey[life_.creatures[other.slot].species]) {
    return ask_for(Deed::Kind::kStrike);
  }
  if (!kind().feeding.grazes) return Status::kFailure;
  self().give_up_tick = behaviour::kNever;
  return begin(Task::kGrazing, Aim::kHover, 1);
}

Status Instincts::seek_mate(float pace) {
  constexpr std::uint32_t kSuitorsPerRow = 8;
  const glm::vec3 position = life_.position(slot_);
  std::optional<Acquaintance> mate;
  float nearest_m = 2 * kind().reach_m;
  life_.kin.for_each_near(
      self().species, body().female ? Kin::Among::kCourtingMales : Kin::Among::kCourtingFemales,
      position, kSuitorsPerRow, self().id + life_.town.tick, [&](const Kin::Sighting& suitor) {
        const float distance_m = nav::distance_between(position, suitor.position);
        if (distance_m >= nearest_m || !life_.is_living(suitor.who) ||
            !life_.perceives(body(), suitor.position)) {
          return;
        }
        nearest_m = distance_m;
        mate = suitor.who;
      });
  return mate ? chase(*mate, pace) : Status::kFailure;
}

Status Instincts::seek_site(float pace) {
  Creature& creature = self();
  if (creature.guards_until_s <= life_.now_s()) {
    const bool lays = creature.carries && kind().spawning.form == world::BroodForm::kEggs;
    creature.nest = life_.nest_for(slot_, lays).value_or(Nest{});
  }
  if (creature.nest.habitat != body().habitat) return Status::kFailure;
  // It goes no further into a wide site than it must.
  const Nest& nest = creature.nest;
  const glm::vec3 gap = life_.position(slot_) - nest.position;
  const float inner_m = 0.5F * nest.radius_m;
  glm::vec3 point = nest.position + gap * (inner_m / std::max(glm::length(gap), inner_m));
  Random random = life_.draw(slot_, purpose("nest"));
  const float scatter_m = std::min(0.25F * nest.radius_m, kind().reach_m / 2);
  for (int axis = 0; axis < 3; ++axis) point[axis] += random.between(-scatter_m, scatter_m);
  if (kind().spawning.site != world::SiteKind::kOpenWater) point.y = nest.position.y;
  return head_for(life_.habitat_of(slot_).settle(life_.town.mesh, point).position, pace);
}

Status Instincts::perform(life::Verb verb, float pace) {
  using enum life::Verb;
  if (self().is_under_way()) return verb == kTravel ? Status::kRunning : Status::kFailure;
  switch (verb) {
    case kSchool:
      return begin(Task::kEndless, Aim::kSchool, pace);
    case kEvade:
      body().point = refuge_for(life_, slot_);
      return begin(Task::kEndless, Aim::kEvade, pace);
    case kSeekFood:
      return seek_food(pace);
    case kEat:
      return eat();
    case kSeekMate:
      return seek_mate(pace);
    case kMate:
      return ask_for(Deed::Kind::kMate);
    case kSeekSite:
      return seek_site(pace);
    case kGiveBirth:
      return ask_for(Deed::Kind::kGiveBirth);
    default:
      if (self().link == kNoLink) return Status::kFailure;
      return head_for(life_.habitat_of(slot_).links[self().link].path.front(), pace,
                      Task::kTravelling);
  }
}

void Instincts::express(std::string_view expression) {
  const std::vector<std::string>& known = life_.town.world.expressions;
  const auto found = std::ranges::find(known, expression);
  const proto::NameId name = found == known.end() ? 0 : found - known.begin();
  body().expresses = name != 0;
  if (std::exchange(self().doing.feeling.expression, name) != name) ask(Deed::Kind::kShow);
}

// Away from what it last feared. If it has feared nothing, it turns round.
Status Instincts::run_away(float metres, float pace) {
  if (self().is_under_way()) return Status::kFailure;
  const glm::vec3 back(-body().facing.x, 0, -body().facing.y);
  const glm::vec3 way = self().away == glm::vec3(0) ? back : self().away;
  // The distance may come from a save, and a NaN fails the test.
  const float way_m = metres >= 1 ? std::min(metres, nav::kLevelExtentMaxM) : 1;
  return head_for(life_.habitat_of(slot_).volume.clamp(life_.position(slot_) + way * way_m), pace);
}

// A creature has no mind, so it answers and acts as townsfolk without one do.
behaviour::Value Instincts::use_mind_word(const behaviour::WordInfo& word,
                                          std::span<const behaviour::Value> arguments) {
  using behaviour::MindWord;
  using behaviour::Value;
  const MindWord own = behaviour::as_mind_word(word).value();
  if (word.role == behaviour::WordInfo::Role::kQuestion) {
    return behaviour::convert(Value::of_real(own == MindWord::kTrait ? emotion::kAverageTrait : 0),
                              word.gives);
  }
  if (own == MindWord::kRunAway) {
    return Value::of_status(run_away(static_cast<float>(arguments[0].number()),
                                     static_cast<float>(arguments[1].number())));
  }
  const std::string& name = life_.town.world.program.texts()[arguments[0].text()];
  if (own == MindWord::kExpress) {
    express(name);
  } else if (own == MindWord::kCause || own == MindWord::kTreat) {
    ask(Deed::Kind::kCause, name);
  } else {
    ask(Deed::Kind::kIgnored, std::string(word.name));
  }
  return {};
}

behaviour::Value Instincts::use(const behaviour::WordInfo& word,
                                std::span<const behaviour::Value> arguments) {
  using behaviour::Value;
  const std::optional<life::Verb> verb = life::verb_of(word);
  if (!verb) {
    if (behaviour::as_mind_word(word)) return use_mind_word(word, arguments);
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

void Instincts::play(behaviour::Symbol animation) {
  const proto::NameId name = life_.town.world.program.animation_of(animation);
  if (std::exchange(self().doing.animation, name) != name) ask(Deed::Kind::kShow);
}

void Instincts::say(behaviour::Symbol line) {
  ask(Deed::Kind::kSay, life_.town.world.program.texts()[line]);
}

void Instincts::log(behaviour::Symbol message) {
  ask(Deed::Kind::kLog, life_.town.world.program.texts()[message]);
}

behaviour::Value Instincts::call(behaviour::Symbol method, const behaviour::Value& /*owner*/,
                                 std::span<behaviour::Value> arguments) {
  ask(Deed::Kind::kCue, cue_text(life_.town.world.program, method, arguments));
  return {};
}

behaviour::DayTimes Instincts::day_times() {
  const schedule::Sun sun = life_.town.world.clock.sun;
  return {life_.town.now().time_ms() / 1000.0, static_cast<double>(sun.rise_s),
          static_cast<double>(sun.set_s)};
}

int Instincts::count_near(behaviour::Company company, float radius_m) {
  const glm::vec3 position = life_.position(slot_);
  const auto is_near = [&](glm::vec3 point) {
    return nav::distance_between(position, point) <= radius_m;
  };
  int count = 0;
  if (company == behaviour::Company::kPlayers) {
    for (const auto& [id, avatar] : life_.town.avatars) {
      count += !avatar.spectator && is_near(avatar.position) ? 1 : 0;
    }
    return count;
  }
  constexpr std::uint32_t kCountedPerRow = 256;
  life_.kin.for_each_near(self().species, Kin::Among::kAll, position, kCountedPerRow, 0,
                          [&](const Kin::Sighting& other) {
                            count += other.who.id != self().id && is_near(other.position) ? 1 : 0;
                          });
  return count;
}

}  // namespace townsfolk::sim::fauna
