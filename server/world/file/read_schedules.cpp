#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "base/file_scope.h"
#include "server/world/file/loading.h"

namespace townsfolk::world {
namespace {

constexpr std::size_t kRowsMax = 1000;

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
  const auto spread_s = static_cast<std::int32_t>(
      std::lround(read.duration_s(node.find("spread"), 0, schedule::kSecondsPerDay).value_or(0)));
  row.time = time ? schedule::weekly_time(*time, days, loading.world.clock.sun)
                  : schedule::RowTime{.days = 0};
  row.time.spread_s = row.arrive_by ? -spread_s : spread_s;
}

Row read_row(const Loading& loading, const YamlNode& node) {
  const YamlReader& read = loading.read;
  Row row{.written_at = node.at};
  read_row_time(loading, node, row);
  row.go = loading.destination_named(read.required(node, "go", "home"), true).value_or(0);
  read_row_activity(loading, node, row);
  return row;
}

void report_clash(const YamlReader& read, std::span<const Row> earlier, const Row& row) {
  for (const Row& other : earlier) {
    const unsigned shared_days = row.time.days & other.time.days;
    if (other.time.time_s != row.time.time_s || shared_days == 0) continue;
    const std::string day =
        shared_days == schedule::kEveryDay
            ? ""
            : fmt::format(" on {}", schedule::weekday_name(std::countr_zero(shared_days)));
    read.error(
        row.written_at,
        fmt::format("this row and the one on line {} are both at {}{}; move one, or give "
                    "them different 'days'",
                    other.written_at.line, schedule::format_time_of_day(row.time.time_s), day));
    return;
  }
}

}  // namespace

schedule::Weekdays read_days(const YamlReader& read, const YamlNode* node) {
  if (node == nullptr) return schedule::kEveryDay;
  constexpr std::string_view kExamples = "write [mon, wed], mon-fri, weekdays or weekend";
  const std::span<const YamlNode> items = YamlReader::one_or_more(node);
  if (items.empty()) read.error(node->at, fmt::format("this row has no days; {}", kExamples));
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
    if (!read.is_map_of(
            &node, "a row",
            {"at", "arrive_by", "days", "spread", "go", "do", "with", "interruptible"})) {
      continue;
    }
    Row row = read_row(loading, node);
    // A saved world must open, although the release that saved it may have seen no clash.
    if (!base::FileScope::reads_copies()) report_clash(read, added.rows, row);
    times.push_back(row.time);
    added.rows.push_back(std::move(row));
  }
  if (loading.ok()) added.timetable = {times, loading.world.clock.weekday_of_day_one};
  return index;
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
