#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>

#include "base/signal.h"
#include "cognition/behaviour/host.h"
#include "server/sim/town/town_values.h"
#include "server/world/rules/world.h"

namespace townsfolk::sim {

// The town's day, season, weather and occasions. Only a weather that the game has forced is state,
// and that is a town value.
class DateTracker {
 public:
  DateTracker(const world::World& world, const TownValues& values);

  const schedule::Date& now() const { return now_; }
  // A forced weather counts at any moment. Only the main thread may call it.
  schedule::Date at(schedule::Moment moment) const;

  behaviour::Value part(const schedule::Date& date, behaviour::DatePart part) const;
  bool is_on(const schedule::Date& date, behaviour::Symbol name) const;
  // In the order of world::kCalendarProperties.
  std::array<std::string, 4> names(const schedule::Date& date) const;

  // Null in a world with no weather.
  const TownValues::Variable* forced_weather_variable() const { return forced_; }
  std::optional<std::size_t> forced_weather() const;

  // Call it when the time has moved, and when the forced weather has changed.
  void update(schedule::Moment moment);
  // The same with no signals, for a town that has just been made.
  void reset(schedule::Moment moment) { now_ = at(moment); }

  // It gives the date before the change.
  Signal<const schedule::Date&> changed_from;
  Signal<> changed;

 private:
  struct Meaning {
    // An occasion counts as DatePart::kDay.
    behaviour::DatePart part;
    std::size_t index;
  };

  void add_name(std::string_view name, behaviour::DatePart part);

  const schedule::CalendarRules& rules_;
  const behaviour::Program& program_;
  const TownValues& values_;
  const TownValues::Variable* forced_ = nullptr;
  absl::flat_hash_map<behaviour::Symbol, Meaning> meanings_;
  // By DatePart and index. A name that no expression can ask for has kNoText.
  std::array<std::vector<behaviour::Symbol>, 4> symbols_;
  schedule::Date now_;
  // The last answer of the rules, which holds from `known_from_` on.
  mutable schedule::LastingDate known_;
  mutable schedule::Moment known_from_;
};

}  // namespace townsfolk::sim
