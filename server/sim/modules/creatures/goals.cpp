#include "server/sim/modules/creatures/goals.h"

#include <cmath>

#include "server/sim/modules/creatures/soundness.h"

namespace townsfolk::sim::fauna {

void Goal::serialize(StateStream& stream) {
  stream.fields(habitat, spawn, spot, by.ms, until.ms, from.ms);
  stream.require(!spot || is_sound_point(*spot), "a goal's spot");
  for (const schedule::Moment moment : {by, until, from}) {
    stream.require(is_sound_time(static_cast<double>(moment.ms) / 1000), "a goal's time");
  }
}

Goals::Goals(const world::World& world)
    : world_(world),
      rules_(*world.life),
      ordered_(rules_.species.size()),
      current_(rules_.species.size()) {}

void Goals::inherit(const Goals& previous) {
  const auto carry = [&](world::SpeciesId former, Goal goal) -> std::optional<OwnGoal> {
    const auto species = world::index_named(rules_.species, previous.rules_.species[former].name);
    const auto habitat =
        world::index_named(rules_.habitats, previous.rules_.habitats[goal.habitat].name);
    if (!species || !habitat || !rules_.species[*species].lives_in(*habitat)) return std::nullopt;
    goal.habitat = *habitat;
    if (goal.spot) goal.spot = rules_.habitats[*habitat].settle(*world_.mesh, *goal.spot).position;
    return OwnGoal{*species, timed(*species, goal)};
  };
  for (std::size_t former = 0; former < previous.ordered_.size(); ++former) {
    if (!previous.ordered_[former]) continue;
    if (const auto kept = carry(former, *previous.ordered_[former])) {
      ordered_[kept->species] = kept->goal;
    }
  }
  for (const auto& [id, own] : previous.own_) {
    if (const auto kept = carry(own.species, own.goal)) own_.emplace(id, *kept);
  }
}

Goal Goals::timed(world::SpeciesId species, Goal goal) const {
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

// Of those that hold, the next to come, or else the last that came.
std::optional<Goal> Goals::daily_goal(world::SpeciesId species) const {
  std::optional<Goal> best;
  for (const world::DailyGoal& daily : rules_.species[species].goals) {
    Goal goal{daily.habitat, daily.spawn};
    goal.until = schedule::Moment::on(now_.day() - 2, daily.by_s + daily.holds_s);
    while (goal.until <= now_) goal.until.ms += schedule::kMsPerDay;
    goal.by.ms = goal.until.ms - std::int64_t{daily.holds_s} * 1000;
    goal = timed(species, goal);
    // One whose time has come gives way to the next, as that one's creatures must set out.
    const auto rank = [&](const Goal& each) {
      return std::pair(each.by <= now_, std::abs(each.by.ms - now_.ms));
    };
    if (holds(goal) && (!best || rank(goal) < rank(*best))) best = goal;
  }
  return best;
}

void Goals::advance(schedule::Moment now) {
  now_ = now;
  std::erase_if(own_, [&](const auto& entry) { return entry.second.goal.until <= now; });
  for (std::size_t species = 0; species < ordered_.size(); ++species) {
    std::optional<Goal>& ordered = ordered_[species];
    if (ordered && ordered->until <= now) ordered.reset();
    current_[species] = ordered && holds(*ordered) ? ordered : daily_goal(species);
  }
}

void Goals::set(world::SpeciesId species, std::optional<Goal> goal) {
  ordered_[species] = goal ? std::optional(timed(species, *goal)) : std::nullopt;
}

bool Goals::set(const Creature& creature, std::optional<Goal> goal) {
  forget(creature.id);
  if (goal && own_.size() == kOwnGoalsMax) return false;
  if (goal) own_.emplace(creature.id, OwnGoal{creature.species, timed(creature.species, *goal)});
  return true;
}

const Goal* Goals::of(const Creature& creature) const {
  if (const auto own = own_.find(creature.id); own != own_.end() && holds(own->second.goal)) {
    return &own->second.goal;
  }
  const std::optional<Goal>& shared = current_[creature.species];
  return shared ? &*shared : nullptr;
}

void Goals::serialize(StateStream& stream) {
  const auto check = [&](std::size_t species, const Goal& goal) {
    stream.require(
        species < rules_.species.size() && rules_.species[species].lives_in(goal.habitat),
        "a goal's habitat");
  };
  stream.fields(now_.ms, own_);
  stream.require(own_.size() <= kOwnGoalsMax, "the number of goals");
  for (const auto& [id, own] : own_) check(own.species, own.goal);
  for (std::size_t species = 0; species < ordered_.size(); ++species) {
    for (std::optional<Goal>* goal : {&ordered_[species], &current_[species]}) {
      stream.fields(*goal);
      if (*goal) check(species, **goal);
    }
  }
}

}  // namespace townsfolk::sim::fauna
