#include "server/sim/town/date_tracker.h"

#include <utility>

#include "server/world/trees/template_library.h"

namespace townsfolk::sim {

using behaviour::DatePart;

DateTracker::DateTracker(const world::World& world, const TownValues& values)
    : rules_(world.calendar), program_(world.program), values_(values) {
  for (int day = 0; day < schedule::kDaysPerWeek; ++day) {
    add_name(schedule::weekday_name(day), DatePart::kWeekday);
  }
  for (const schedule::Season& season : rules_.seasons) add_name(season.name, DatePart::kSeason);
  for (const std::string& weather : rules_.weathers) add_name(weather, DatePart::kWeather);
  for (const schedule::Occasion& each : rules_.occasions) add_name(each.name, DatePart::kDay);
  const behaviour::Layouts& variables = program_.code().town_values;
  if (const auto found = variables.find(world::kForcedWeather); found != variables.end()) {
    forced_ = &*found;
  }
}

void DateTracker::add_name(std::string_view name, DatePart part) {
  std::vector<behaviour::Symbol>& symbols = symbols_.at(static_cast<std::size_t>(part));
  const std::optional<behaviour::Symbol> symbol = program_.find_text(name);
  if (symbol) meanings_[*symbol] = {part, symbols.size()};
  symbols.push_back(symbol.value_or(behaviour::kNoText));
}

// After a reload, the text may no longer be a weather's name.
std::optional<std::size_t> DateTracker::forced_weather() const {
  if (forced_ == nullptr) return std::nullopt;
  const auto found = meanings_.find(values_.get(forced_->second).text());
  if (found == meanings_.end() || found->second.part != DatePart::kWeather) return std::nullopt;
  return found->second.index;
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

behaviour::Value DateTracker::part(const schedule::Date& date, DatePart part) const {
  if (part == DatePart::kDay) return behaviour::Value::of_integer(date.day);
  const std::optional<std::size_t> index = part == DatePart::kWeekday  ? date.weekday
                                           : part == DatePart::kSeason ? date.season
                                                                       : date.weather;
  return behaviour::Value::of_text(index ? symbols_.at(static_cast<std::size_t>(part))[*index]
                                         : behaviour::Symbol{behaviour::kNoText});
}

bool DateTracker::is_on(const schedule::Date& date, behaviour::Symbol name) const {
  const Meaning& meaning = meanings_.at(name);
  if (meaning.part == DatePart::kDay) return date.occasions[meaning.index];
  return part(date, meaning.part).text() == name;
}

std::array<std::string, 4> DateTracker::names(const schedule::Date& date) const {
  return {std::string(schedule::weekday_name(date.weekday)),
          date.season ? rules_.seasons[*date.season].name : "",
          date.weather ? rules_.weathers[*date.weather] : "",
          world::list_occasions(rules_, date.occasions)};
}

}  // namespace townsfolk::sim
