#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "base/file_scope.h"
#include "server/world/file/loading.h"
#include "server/world/keys/people_keys.h"
#include "server/world/trees/yaml_hooks.h"

namespace townsfolk::world {
namespace {

constexpr std::size_t kRowsMax = 1000;
constexpr double kAlternativeWeightMax = 1e6;

// Parses a day, a range such as mon-fri or fri-mon, or a word such as weekend.
std::optional<schedule::Weekdays> parse_days(const std::string& text) {
  const std::string word = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  if (word == "weekdays" || word == "weekday") return 0b0011111;
  if (word == "weekend" || word == "weekends") return 0b1100000;
  if (word == "daily") return schedule::kEveryDay;
  const std::vector<std::string> ends = absl::StrSplit(word, '-');
  const auto first = schedule::parse_weekday(ends.front());
  const auto last = schedule::parse_weekday(ends.back());
  if (ends.size() > 2 || !first || !last) return std::nullopt;
  int days = 1 << *last;
  for (int day = *first; day != *last; day = (day + 1) % schedule::kDaysPerWeek) days |= 1 << day;
  return days;
}

// A row whose time is wrong gets no days, so that it clashes with no other.
void read_row_time(const Loading& loading, const YamlNode& node, Row& row) {
  const YamlReader& read = loading.read;
  const YamlNode* deadline = node.find("arrive_by");
  row.arrive_by = deadline != nullptr;
  if (row.arrive_by && node.find("at") != nullptr) {
    read.error(deadline->key_at,
               "'at' is when to set out and 'arrive_by' when to be there; keep one of them");
  }
  const auto time =
      loading.time_of_day(row.arrive_by ? deadline : read.required(node, "at", "\"08:00\""));
  const schedule::Weekdays days = read_days(read, node.find("days"));
  const auto delay_s = [&](std::string_view key) {
    const double seconds = read.duration_s(node.find(key), 0, schedule::kSecondsPerDay).value_or(0);
    return static_cast<std::int32_t>(std::lround(row.arrive_by ? -seconds : seconds));
  };
  row.time = time ? schedule::weekly_time(*time, days, loading.world.clock.sun)
                  : schedule::RowTime{.days = 0};
  row.time.spread_s = delay_s("spread");
  row.time.jitter_s = delay_s("jitter");
}

// Reads where a row, or one of its alternatives, goes and what it does there.
void read_row_target(const Loading& loading, const YamlNode& node, Row& row) {
  const YamlReader& read = loading.read;
  row.go = loading.row_destination(read.required(node, "go", "home")).value_or(0);
  read_row_activity(loading, node, row);
  row.skips_if_full = read_choice(node.find("if_full"), kIfFullChoices, read) == 1U;
}

// An alternative takes the keys that it lacks from its row.
YamlNode with_keys_of_row(YamlNode alternative, const YamlNode& row) {
  const bool has_template = alternative.find("do") != nullptr;
  for (const std::string_view key : {"go", "do", "with", "if_full", "interruptible"}) {
    const YamlNode* value = row.find(key);
    if (value == nullptr || alternative.find(key) != nullptr) continue;
    if (key != "with" || !has_template) alternative.items.push_back(*value);
  }
  return alternative;
}

std::vector<Row> read_alternatives(const Loading& loading, const YamlNode& node, const Row& row) {
  const YamlReader& read = loading.read;
  const YamlNode& list = *node.find("one_of");
  if (!list.is_list() || list.items.empty() || list.items.size() > kAlternativesMax) {
    read.error(list.at, fmt::format("'one_of' is a list of 1 to {} alternatives; write each like "
                                    "`{{go: park, do: stroll, weight: 2}}`",
                                    kAlternativesMax));
    return {row};
  }
  std::vector<Row> rows;
  for (const YamlNode& item : list.items) {
    Row& added = rows.emplace_back(row);
    added.alternatives = rows.size() == 1 ? list.items.size() : 0;
    if (!read.is_map_of(&item, "an alternative", kAlternativeKeys)) {
      continue;
    }
    read_row_target(loading, with_keys_of_row(item, node), added);
    added.weight =
        static_cast<float>(read.number(item.find("weight"), 0, kAlternativeWeightMax).value_or(1));
    added.alternative_when =
        loading.condition(item.find("when"), behaviour::ConditionUse::kAtOneMoment);
  }
  if (std::ranges::count(rows, 0, &Row::weight) == std::ssize(rows)) {
    read.error(list.at, "no alternative has a chance; give one a 'weight' above 0");
  }
  return rows;
}

// Gives one Row for each alternative.
std::vector<Row> read_row(const Loading& loading, const YamlNode& node) {
  Row row{.written_at = node.at};
  read_row_time(loading, node, row);
  row.when = loading.condition(node.find("when"), behaviour::ConditionUse::kAtOneMoment);
  if (node.find("one_of") == nullptr) read_row_target(loading, node, row);
  std::vector<Row> rows =
      node.find("one_of") == nullptr ? std::vector{row} : read_alternatives(loading, node, row);
  const std::uint64_t text_hash = hash_text(node);
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i].text_hash = static_cast<std::uint32_t>(text_hash + i);
  rows.front().time.may_be_skipped = std::ranges::all_of(
      rows, [](const Row& each) { return each.is_uncertain() || each.weight == 0; });
  return rows;
}

void report_clash(const YamlReader& read, std::span<const Row> earlier, const Row& row) {
  for (const Row& other : earlier) {
    const unsigned shared_days = row.time.days & other.time.days;
    if (other.time.time_s != row.time.time_s || shared_days == 0) continue;
    if (other.alternatives == 0 || other.time.may_be_skipped) continue;
    const std::string day =
        shared_days == schedule::kEveryDay
            ? ""
            : fmt::format(" on {}", schedule::weekday_name(std::countr_zero(shared_days)));
    read.error(
        row.written_at,
        fmt::format("this row and the one on {} are both at {}{}; move one, give them different "
                    "'days', or put the one that has a 'when' first",
                    read.line_of(other.written_at, row.written_at),
                    schedule::format_time_of_day(row.time.time_s), day));
    return;
  }
}

}  // namespace

schedule::Weekdays read_days(const YamlReader& read, const YamlNode* node) {
  if (node == nullptr) return schedule::kEveryDay;
  constexpr std::string_view kExamples = "write [mon, wed], mon-fri, weekdays or weekend";
  const std::span<const YamlNode> items = YamlReader::one_or_more(node);
  if (items.empty()) read.error(node->at, fmt::format("this names no day; {}", kExamples));
  schedule::Weekdays days = 0;
  for (const YamlNode& item : items) {
    const std::vector<std::string> words = absl::StrSplit(item.text, ',');
    for (const std::string& word : words) {
      const auto more = parse_days(word);
      if (!more) {
        read.error(item.at, fmt::format("{} is not a day of the week; {}", quote(word), kExamples));
      }
      days |= more.value_or(0);
    }
  }
  return days;
}

void read_row_activity(const Loading& loading, const YamlNode& node, Row& row) {
  const YamlReader& read = loading.read;
  if (const auto tree = loading.template_named(read.required(node, "do", "idle"))) {
    row.activity = loading.templates.bind(*tree, node.find("with"));
    row.sleeps = tree == loading.templates.find("sleep");
  }
  row.interruptible = read.flag(node.find("interruptible")).value_or(true);
}

std::uint32_t add_schedule(Loading& loading, std::string name, const YamlNode& rows) {
  const YamlReader& read = loading.read;
  Schedule& added = loading.world.schedules.emplace_back(Schedule{std::move(name)});
  const std::uint32_t index = loading.world.schedules.size() - 1;
  if (!rows.is_list() || rows.items.empty() || rows.items.size() > kRowsMax) {
    read.error(rows.at,
               fmt::format("a schedule is a list of 1 to {} rows; write each like `- {{at: "
                           "sunrise, go: home, do: idle}}`",
                           kRowsMax));
    return index;
  }
  std::vector<schedule::RowTime> times;
  for (const YamlNode& node : rows.items) {
    if (!read.is_map_of(&node, "a row", kRowKeys)) {
      continue;
    }
    std::vector<Row> alternatives = read_row(loading, node);
    // A saved world must open, although the release that saved it may have seen no clash.
    if (!base::FileScope::reads_copies()) report_clash(read, added.rows, alternatives.front());
    for (Row& row : alternatives) {
      times.push_back(row.alternatives > 0 ? row.time : schedule::RowTime{.days = 0});
      added.has_choices |= row.is_uncertain() || row.alternatives != 1;
      added.skips_if_full |= row.skips_if_full;
      added.rows.push_back(std::move(row));
    }
  }
  added.text_hash = static_cast<std::uint32_t>(hash_text(rows));
  if (loading.ok()) added.timetable = {times, loading.world.clock.weekday_of_day_one};
  return index;
}

void give_rows_reasons(World& world) {
  for (Schedule& schedule : world.schedules) {
    for (Row& row : schedule.rows) {
      const std::string condition = world.condition_of(row);
      if (!condition.empty())
        row.reason = fmt::format("its schedule says so, as `{}` holds", condition);
    }
  }
}

void read_schedules(Loading& loading) {
  const YamlNode* schedules = loading.root.find("schedules");
  if (schedules == nullptr || schedules->is_null()) return;
  if (!schedules->is_map()) {
    loading.read.error(schedules->at,
                       "'schedules' is a map; write each schedule's name, a colon, and its rows");
    return;
  }
  for (const YamlNode& rows : schedules->items) add_schedule(loading, rows.key, rows);
}

}  // namespace townsfolk::world
