#include "server/sim/town/date_tracker.h"

#include <utility>

#include "server/world/trees/template_library.h"

namespace townsfolk::sim {

DateTracker::DateTracker(const world::World& world, const TownValues& values)
    : rules_(world.calendar), names_(world), values_(values) {
  const behaviour::Layouts& variables = world.program.code().town_values;
  if (const auto found = variables.find(world::kForcedWeather); found != variables.end()) {
    forced_ = &*found;
  }
}

// After a reload, the text may no longer be a weather's name.
std::optional<std::size_t> DateTracker::forced_weather() const {
  if (forced_ == nullptr) return std::nullopt;
  return names_.find_weather(values_.get(forced_->second).text());
}

schedule::Date DateTracker::at(schedule::Moment moment) const {
  if (moment < known_from_ || moment >= known_.until) {
    known_ = rules_.at(moment);
    known_from_ = moment;
  }
  schedule::Date date = known_.date;
  if (const std::optional<std::size_t> forced = forced_weather()) date.weather = forced;
  return date;
}

void DateTracker::update(schedule::Moment moment) {
  const schedule::Date before = std::exchange(now_, at(moment));
  if (before == now_) return;
  changed_from(before);
  changed();
}

std::array<std::string, 4> DateTracker::names(const schedule::Date& date) const {
  return {std::string(schedule::weekday_name(date.weekday)),
          date.season ? rules_.seasons[*date.season].name : "",
          date.weather ? rules_.weathers[*date.weather] : "",
          world::list_occasions(rules_, date.occasions)};
}

}  // namespace townsfolk::sim
