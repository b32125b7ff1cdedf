#include "server/world/rules/date_names.h"

#include "cognition/schedule/time_text.h"

namespace townsfolk::world {

DateNames::DateNames(const World& world) {
  using enum behaviour::DatePart;
  const auto add = [&](std::string_view name, behaviour::DatePart part) {
    std::vector<behaviour::Symbol>& symbols = symbols_.at(static_cast<std::size_t>(part));
    const std::optional<behaviour::Symbol> symbol = world.program.find_text(name);
    if (symbol) meanings_[*symbol] = {part, symbols.size()};
    symbols.push_back(symbol.value_or(behaviour::kNoText));
  };
  for (int day = 0; day < schedule::kDaysPerWeek; ++day) add(schedule::weekday_name(day), kWeekday);
  for (const schedule::Season& season : world.calendar.seasons) add(season.name, kSeason);
  for (const std::string& weather : world.calendar.weathers) add(weather, kWeather);
  for (const schedule::Occasion& occasion : world.calendar.occasions) add(occasion.name, kDay);
}

behaviour::Value DateNames::part(const schedule::Date& date, behaviour::DatePart part) const {
  using enum behaviour::DatePart;
  if (part == kDay) return behaviour::Value::of_integer(date.day);
  std::optional<std::size_t> index = part == kSeason ? date.season : date.weather;
  if (part == kWeekday) index = date.weekday;
  return behaviour::Value::of_text(index ? symbols_.at(static_cast<std::size_t>(part))[*index]
                                         : behaviour::Symbol{behaviour::kNoText});
}

bool DateNames::is_on(const schedule::Date& date, behaviour::Symbol name) const {
  const Meaning& meaning = meanings_.at(name);
  if (meaning.part == behaviour::DatePart::kDay) return date.occasions[meaning.index];
  return part(date, meaning.part).text() == name;
}

std::optional<std::size_t> DateNames::find_weather(behaviour::Symbol name) const {
  const auto found = meanings_.find(name);
  if (found == meanings_.end() || found->second.part != behaviour::DatePart::kWeather) {
    return std::nullopt;
  }
  return found->second.index;
}

}  // namespace townsfolk::world
