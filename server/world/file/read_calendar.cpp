// Reads the key `calendar`: seasons, occasions and weather.

#include "server/world/file/read_calendar.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "server/world/file/loading.h"
#include "server/world/keys/calendar_keys.h"
#include "server/world/trees/expression_text.h"
#include "server/world/trees/yaml_values.h"

namespace townsfolk::world {
namespace {

constexpr std::size_t kSeasonsMax = 64;
constexpr std::size_t kWeathersMax = 64;
constexpr std::size_t kFixedSpellsMax = 256;
constexpr std::size_t kDayRangesMax = 366;
constexpr std::size_t kCalendarNameBytesMax = 64;
constexpr double kSpellLeastS = 60;
constexpr double kSpellMostS = 30.0 * schedule::kSecondsPerDay;

class CalendarReader {
 public:
  CalendarReader(const YamlReader& read, const Clock& clock, schedule::CalendarRules& rules)
      : read_(read), values_(read), clock_(clock), rules_(rules) {}

  void read_seasons(const YamlNode* seasons) {
    for (const YamlNode& node : values_.entries(seasons, "lengths, as in `{summer: 28d}`")) {
      if (is_full(rules_.seasons.size(), kSeasonsMax, "seasons", node)) return;
      declare(node.key, node.key_at, "a season");
      rules_.seasons.push_back({node.key, whole_days(&node).value_or(kDayMax)});
    }
  }

  void read_occasions(const YamlNode* occasions) {
    for (const YamlNode& node : values_.entries(occasions, "dates, as in `{fair: {day: 3}}`")) {
      if (is_full(rules_.occasions.size(), schedule::kOccasionsMax, "occasions", node)) return;
      declare(node.key, node.key_at, "an occasion");
      rules_.occasions.push_back({node.key});
      if (read_.is_map_of(&node, "an occasion", kOccasionKeys)) {
        rules_.occasions.back().when = recurrence(node);
      }
    }
    if (occasions != nullptr && read_.diagnostics().ok()) check_listed_length(occasions->key_at);
  }

  void read_weather(const YamlNode* node) {
    if (!read_.is_map_of(node, "the weather", kWeatherKeys)) return;
    read_chances(node->find("chances"));
    read_spell_length(node->find("lasts"));
    for (const YamlNode& spell : YamlReader::one_or_more(node->find("fixed"))) {
      if (is_full(rules_.fixed_weather.size(), kFixedSpellsMax, "fixed spells", spell)) break;
      if (!read_.is_map_of(&spell, "a fixed spell", kFixedSpellKeys)) {
        continue;
      }
      const YamlNode* name = read_.required(spell, "weather", "rain");
      if (read_.text(name)) {
        rules_.fixed_weather.push_back({weather_named(name->text, name->at), recurrence(spell)});
      }
    }
    for (std::vector<double>& weights : rules_.chances) weights.resize(rules_.weathers.size());
  }

 private:
  bool is_full(std::size_t count, std::size_t most, std::string_view what,
               const YamlNode& node) const {
    if (count < most) return false;
    read_.error(node.at, fmt::format("a calendar has at most {} {}; use fewer", most, what));
    return true;
  }

  // A condition must be able to name it, and must find only one thing.
  void declare(const std::string& name, Position at, std::string_view what) {
    constexpr std::array kReserved = {"and", "or", "not", "true", "false", "null"};
    const bool is_weekday =
        std::ranges::any_of(std::views::iota(0, schedule::kDaysPerWeek),
                            [&](int weekday) { return schedule::weekday_name(weekday) == name; });
    if (!is_identifier(name) || name.size() > kCalendarNameBytesMax) {
      read_.error(at, fmt::format("a condition could not name {}; use up to {} letters, digits and "
                                  "underscores, as in market_day",
                                  quote(name), kCalendarNameBytesMax));
    } else if (is_weekday || std::ranges::find(kReserved, name) != kReserved.end()) {
      read_.error(at,
                  fmt::format("{} already has a meaning in conditions; rename it", quote(name)));
    } else if (const auto [first, fresh] = names_.try_emplace(name, at, what); !fresh) {
      read_.error(at, fmt::format("{} is also {}, on {}; rename one", quote(name),
                                  first->second.second, read_.line_of(first->second.first, at)));
    }
  }

  std::size_t weather_named(const std::string& name, Position at) {
    const std::size_t index = std::ranges::find(rules_.weathers, name) - rules_.weathers.begin();
    if (index < rules_.weathers.size()) return index;
    if (is_full(index, kWeathersMax, "weathers", {.at = at})) return 0;
    declare(name, at, "a weather");
    rules_.weathers.push_back(name);
    return index;
  }

  std::optional<std::size_t> season_named(const std::string& name, Position at) const {
    std::vector<std::string_view> known;
    for (const schedule::Season& season : rules_.seasons) {
      if (season.name == name) return known.size();
      known.emplace_back(season.name);
    }
    read_.error(at, fmt::format("there is no season {}; {}", quote(name), suggest(name, known)));
    return std::nullopt;
  }

  // Reads a length such as 5d, 2w or 5.
  std::optional<std::int64_t> whole_days(const YamlNode* node) const {
    if (node == nullptr || !schedule::parse_duration_s(node->text)) {
      return read_.integer(node, 1, kDayMax);
    }
    const double days = *schedule::parse_duration_s(node->text) / schedule::kSecondsPerDay;
    if (days >= 1 && days <= kDayMax && days == std::floor(days)) return days;
    read_.error(node->at, fmt::format("{} is not a number of whole days from 1 to {}; write it "
                                      "like 5d",
                                      quote(node->text), kDayMax));
    return std::nullopt;
  }

  // Reads days such as 3, 1-7, or [1, 10-12].
  std::vector<schedule::DayRange> day_ranges(const YamlNode& node) const {
    std::vector<schedule::DayRange> ranges;
    if (YamlReader::one_or_more(&node).empty()) {
      read_.error(node.at, "with no days, this never comes; write 3, 1-7 or [1, 8, 15]");
    }
    for (const YamlNode& item : YamlReader::one_or_more(&node)) {
      const std::string text = absl::StrReplaceAll(item.text, {{"–", "-"}});
      for (const absl::string_view part : absl::StrSplit(text, ',')) {
        if (is_full(ranges.size(), kDayRangesMax, "days or ranges in one list", item)) return {};
        const std::vector<absl::string_view> ends = absl::StrSplit(part, '-');
        schedule::DayRange& range = ranges.emplace_back();
        if (ends.size() <= 2 && absl::SimpleAtoi(ends.front(), &range.first) &&
            absl::SimpleAtoi(ends.back(), &range.last) && range.first >= 1 &&
            range.first <= range.last && range.last <= kDayMax) {
          continue;
        }
        read_.error(item.at, fmt::format("{} is no day from 1 to {}, so this never comes; write 3, "
                                         "1-7 or [1, 8, 15]",
                                         quote(std::string(part)), kDayMax));
        range = {};
      }
    }
    return ranges;
  }

  void read_days_of_season(const YamlNode& season, const YamlNode* days,
                           schedule::Recurrence& when) const {
    if (read_.text(&season)) when.season = season_named(season.text, season.at);
    if (!when.season) return;
    const std::int64_t length = rules_.seasons[*when.season].days;
    when.days = days != nullptr ? day_ranges(*days) : std::vector{schedule::DayRange{1, length}};
    for (const schedule::DayRange range : when.days) {
      if (range.last <= length) continue;
      read_.error(days->at,
                  fmt::format("{} has {} days, so its day {} never comes; use an earlier "
                              "day, or lengthen the season",
                              quote(season.text), length, std::max(range.first, length + 1)));
    }
  }

  void read_hours(const YamlNode& node, schedule::Recurrence& when) const {
    const auto seconds = [&](std::string_view key, std::int32_t fallback) {
      const std::optional<schedule::TimeOfDay> time = read_time_of_day(read_, node.find(key));
      if (!time) return fallback;
      return time->seconds(clock_.sun) + time->days_later(clock_.sun) * schedule::kSecondsPerDay;
    };
    when.from_s = seconds("from", 0);
    when.until_s = seconds("until", schedule::kSecondsPerDay);
    // An earlier end falls in the next day.
    if (when.until_s < when.from_s) when.until_s += schedule::kSecondsPerDay;
    if (when.until_s <= when.from_s) {
      read_.error(node.at, "this ends as it starts, so it never comes; change 'from' or 'until'");
    }
  }

  schedule::Recurrence recurrence(const YamlNode& node) const {
    schedule::Recurrence when;
    const YamlNode* every = node.find("every");
    const YamlNode* season = node.find("season");
    const YamlNode* days = node.find(node.find("days") != nullptr ? "days" : "day");
    const bool is_mixed =
        (every != nullptr ? season != nullptr || days != nullptr : node.find("first") != nullptr) ||
        (node.find("days") != nullptr && node.find("day") != nullptr);
    if (is_mixed || (every == nullptr && season == nullptr && days == nullptr)) {
      read_.error(node.at,
                  "this does not say when it comes; give it 'every' and 'first', or 'season' and "
                  "'days', or 'day'");
    } else if (every != nullptr) {
      when.every_days = whole_days(every).value_or(1);
      when.days = {{read_.integer(node.find("first"), 1, kDayMax).value_or(1), kDayMax}};
    } else if (season != nullptr) {
      read_days_of_season(*season, days, when);
    } else {
      when.days = day_ranges(*days);
    }
    read_hours(node, when);
    const bool is_only_day_one = days != nullptr && season == nullptr && when.days.size() == 1 &&
                                 when.days.front().last == 1;
    if (is_only_day_one && when.until_s <= clock_.start_s) {
      read_.warning(node.at, fmt::format("this is over when the town starts at {}, so it never "
                                         "comes; move it, or the clock's 'start'",
                                         schedule::format_time_of_day(clock_.start_s)));
    }
    return when;
  }

  std::vector<double> weights_of(const YamlNode& node) {
    constexpr double kWeightMax = 1e6;
    std::vector<double> weights;
    for (const YamlNode& item : values_.entries(&node, "weights, as in `{clear: 3, rain: 1}`")) {
      const std::size_t weather = weather_named(item.key, item.key_at);
      weights.resize(rules_.weathers.size());
      weights[weather] = read_.number(&item, 0, kWeightMax).value_or(1);
    }
    if (std::ranges::count(weights, 0) == std::ssize(weights)) {
      read_.error(node.at, "no weather has a chance here; give one a weight above 0");
    }
    return weights;
  }

  void read_chances(const YamlNode* node) {
    if (node == nullptr) return;
    if (!node->is_map() || std::ranges::none_of(node->items, &YamlNode::is_map)) {
      rules_.chances = {weights_of(*node)};
      return;
    }
    rules_.chances.resize(rules_.seasons.size());
    for (const YamlNode& item : node->items) {
      const std::optional<std::size_t> season = season_named(item.key, item.key_at);
      std::vector<double> weights = weights_of(item);
      if (season) rules_.chances[*season] = std::move(weights);
    }
    for (const schedule::Season& season : rules_.seasons) {
      if (node->find(season.name) != nullptr) continue;
      read_.error(node->at, fmt::format("the season {} has no chances; add it, as in `{}: {{clear: "
                                        "1}}`",
                                        quote(season.name), season.name.substr(0, 64)));
    }
  }

  void read_spell_length(const YamlNode* node) {
    if (node == nullptr) return;
    const std::span<const YamlNode> ends = YamlReader::one_or_more(node);
    if (ends.empty() || ends.size() > 2) {
      read_.error(node->at, "this is not a length or a range; write 3h or [2h, 6h]");
      return;
    }
    const auto least_s = read_.duration_s(&ends.front(), kSpellLeastS, kSpellMostS);
    const auto most_s = read_.duration_s(&ends.back(), kSpellLeastS, kSpellMostS);
    if (!least_s || !most_s) return;
    if (*least_s > *most_s) {
      read_.error(node->at, "this range runs backwards; put the shorter length first");
      return;
    }
    rules_.spell_least_s = std::llround(*least_s);
    rules_.spell_most_s = std::llround(*most_s);
  }

  // Clients get the names of the current occasions in one property.
  void check_listed_length(Position at) const {
    constexpr std::int64_t kDaysChecked = 3'660;
    if (list_occasions(rules_, std::bitset<schedule::kOccasionsMax>().set()).size() <=
        proto::kPropertyTextBytesMax) {
      return;
    }
    for (schedule::Moment moment; moment.day() <= kDaysChecked;) {
      const auto [date, until] = rules_.at(moment);
      moment = until;
      if (list_occasions(rules_, date.occasions).size() <= proto::kPropertyTextBytesMax) continue;
      read_.error(at, fmt::format("the names of the occasions on day {} take more than {} bytes "
                                  "together, which clients cannot be sent; shorten them",
                                  date.day, proto::kPropertyTextBytesMax));
      return;
    }
  }

  const YamlReader& read_;
  ValueReader values_;
  const Clock& clock_;
  schedule::CalendarRules& rules_;
  std::map<std::string, std::pair<Position, std::string_view>> names_;
};

}  // namespace

void read_calendar(const YamlNode* node, const YamlReader& read, World& world) {
  world.calendar.seed = world.seed;
  world.calendar.weekday_of_day_one = world.clock.weekday_of_day_one;
  if (node == nullptr) return;
  world.first_calendar_property = world.properties.size();
  for (const char* name : kCalendarProperties) {
    add_property(read, node->key_at,
                 {name, proto::PropertyType::kText, proto::PropertyScope::kWorld}, world);
  }
  if (node->is_null() || !read.is_map_of(node, "the calendar", kCalendarKeys)) return;
  CalendarReader calendar(read, world.clock, world.calendar);
  calendar.read_seasons(node->find("seasons"));
  calendar.read_occasions(node->find("occasions"));
  calendar.read_weather(node->find("weather"));
}

}  // namespace townsfolk::world
