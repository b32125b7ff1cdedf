#include "server/sim/modules/creatures/creature_goals.h"

#include <cmath>

#include "server/sim/modules/creatures/creatures.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim::creatures {

CreatureGoals::CreatureGoals(const world::World& world)
    : world_(world),
      rules_(*world.life),
      ordered_(rules_.species.size()),
      current_(rules_.species.size()) {}

CreatureGoal CreatureGoals::timed(world::SpeciesId species, CreatureGoal goal) const {
  // The young are slow, and anyone may be held up by a fright or a meal.
  constexpr double kAllowance = 1.5;
  constexpr double kSpareRealS = 10;
  const world::Species& kind = rules_.species[species];
  float longest_m = 0;
  for (const world::HabitatId from : kind.range) {
    longest_m =
        std::max(longest_m, kind.trips[from][goal.habitat].value_or(world::Trip{}).length_m);
  }
  const double real_s = kAllowance * longest_m / kind.speed_m_s + kSpareRealS;
  goal.from.ms = goal.by.ms - std::llround(real_s * world_.clock.game_s_per_real_s() * 1000);
  return goal;
}

// Among the daily goals that hold, gives the next whose time is to come, or else the latest.
std::optional<CreatureGoal> CreatureGoals::daily_goal(world::SpeciesId species) const {
  std::optional<CreatureGoal> best;
  for (const world::DailyGoal& daily : rules_.species[species].goals) {
    CreatureGoal goal{daily.habitat, daily.spawn};
    goal.until = schedule::Moment::on(now_.day() - 2, daily.by_s + daily.holds_s);
    while (goal.until <= now_) goal.until.ms += schedule::kMsPerDay;
    goal.by.ms = goal.until.ms - std::int64_t{daily.holds_s} * 1000;
    goal = timed(species, goal);
    // A goal whose time has come gives way to the next one when its creatures must set out.
    const auto rank = [&](const CreatureGoal& each) {
      return std::pair(each.by <= now_, std::abs(each.by.ms - now_.ms));
    };
    if (holds(goal) && (!best || rank(goal) < rank(*best))) best = goal;
  }
  return best;
}

void CreatureGoals::advance(schedule::Moment now) {
  std::erase_if(own_, [&](const auto& entry) { return entry.second.goal.until <= now; });
  for (std::optional<CreatureGoal>& ordered : ordered_) {
    if (ordered && ordered->until <= now) ordered.reset();
  }
  choose_current(now);
}

void CreatureGoals::choose_current(schedule::Moment now) {
  now_ = now;
  for (std::size_t species = 0; species < ordered_.size(); ++species) {
    const std::optional<CreatureGoal>& ordered = ordered_[species];
    current_[species] = ordered && holds(*ordered) ? ordered : daily_goal(species);
  }
}

void CreatureGoals::set(world::SpeciesId species, std::optional<CreatureGoal> goal) {
  ordered_[species] = goal ? std::optional(timed(species, *goal)) : std::nullopt;
}

bool CreatureGoals::set(const Creature& creature, std::optional<CreatureGoal> goal) {
  forget(creature.id);
  if (goal && own_.size() == kOwnGoalsMax) return false;
  if (goal) own_.emplace(creature.id, OwnGoal{creature.species, timed(creature.species, *goal)});
  return true;
}

const CreatureGoal* CreatureGoals::of(const Creature& creature) const {
  if (const auto own = own_.find(creature.id); own != own_.end() && holds(own->second.goal)) {
    return &own->second.goal;
  }
  const std::optional<CreatureGoal>& shared = current_[creature.species];
  return shared ? &*shared : nullptr;
}

void CreatureGoals::save(saved::Habitats& out, SnapshotWriter& writer) const {
  const auto add = [&](std::size_t species, const CreatureGoal& goal) {
    saved::CreatureGoal* added = out.add_goals();
    added->set_species(writer.name(rules_.species[species].name));
    added->set_habitat(writer.name(rules_.habitats[goal.habitat].name));
    added->set_spawn(goal.spawn);
    if (goal.spot) SnapshotWriter::write(*goal.spot, *added->mutable_spot());
    added->set_by_ms(goal.by.ms);
    added->set_until_ms(goal.until.ms);
    return added;
  };
  for (std::size_t species = 0; species < ordered_.size(); ++species) {
    if (ordered_[species]) add(species, *ordered_[species]);
  }
  for (const auto& [id, own] : own_) add(own.species, own.goal)->set_creature_id(id);
}

void CreatureGoals::load(const saved::Habitats& in, const SnapshotReader& reader,
                         schedule::Moment now) {
  for (const saved::CreatureGoal& given : in.goals()) {
    const auto species = reader.find_in(rules_.species, given.species());
    const auto habitat = reader.find_in(rules_.habitats, given.habitat());
    if (!species || !habitat || !rules_.species[*species].lives_in(*habitat)) continue;
    CreatureGoal goal{.habitat = static_cast<world::HabitatId>(*habitat),
                      .spawn = given.spawn(),
                      .by = {reader.tick(given.by_ms())},
                      .until = {reader.tick(given.until_ms())}};
    if (given.has_spot()) goal.spot = reader.read(given.spot());
    if (goal.spot && !reader.exact) {
      goal.spot = rules_.habitats[*habitat].settle(*world_.mesh, *goal.spot).position;
    }
    if (given.has_creature_id()) {
      const Creature owner{given.creature_id(), static_cast<world::SpeciesId>(*species)};
      reader.require(set(owner, goal), "the number of goals");
    } else {
      set(*species, goal);
    }
  }
  choose_current(now);
}

}  // namespace townsfolk::sim::creatures
