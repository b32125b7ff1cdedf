#pragma once

#include <string>

#include "base/signal.h"
#include "cognition/behaviour/host.h"
#include "server/sim/town/town_values.h"
#include "server/world/rules/date_names.h"

namespace townsfolk::sim {

// The town's day, season, weather and occasions. Only a weather that the game has forced is state,
// and that is a town value.
class DateTracker {
 public:
  DateTracker(const world::World& world, const TownValues& values);

  const schedule::Date& now() const { return now_; }
  // A forced weather counts at any moment. Only the main thread may call it.
  schedule::Date at(schedule::Moment moment) const;

  behaviour::Value part(const schedule::Date& date, behaviour::DatePart part) const {
    return names_.part(date, part);
  }
  bool is_on(const schedule::Date& date, behaviour::Symbol name) const {
    return names_.is_on(date, name);
  }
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
  const schedule::CalendarRules& rules_;
  world::DateNames names_;
  const TownValues& values_;
  const TownValues::Variable* forced_ = nullptr;
  schedule::Date now_;
  // The last answer of the rules, which holds from `known_from_` on.
  mutable schedule::LastingDate known_;
  mutable schedule::Moment known_from_;
};

}  // namespace townsfolk::sim
