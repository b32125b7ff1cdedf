#include "tools/scenario/format/values.h"

#include <fmt/core.h>

#include <cmath>

namespace townsfolk::scenario {

std::optional<world::YamlNode> read_yaml_file(const std::filesystem::path& file,
                                              world::Diagnostics& found) {
  std::optional<std::string> bytes = world::read_text_file(file, found);
  if (!bytes) return std::nullopt;
  return world::parse_yaml(*std::move(bytes), file.string(), found);
}

std::optional<std::int64_t> read_day(const world::YamlNode* node, const world::YamlReader& read) {
  return read.integer(node, 1, world::kDayMax);
}

std::optional<schedule::TimeOfDay> read_time(const world::YamlNode* node,
                                             const world::YamlReader& read) {
  const std::optional<std::string> text = read.text(node);
  if (!text) return std::nullopt;
  const std::optional<schedule::TimeOfDay> time = schedule::parse_time_of_day(*text);
  if (!time) {
    read.error(node->at, fmt::format("{} is not a time of day; write it like {}",
                                     world::quote(*text), schedule::kTimeOfDayExamples));
  }
  return time;
}

proto::Tick ticks_lasting(double game_s, const world::Clock& clock) {
  const schedule::Moment end{std::llround(game_s * 1000)};
  return schedule::Calendar({}, clock.ticks_per_day).first_tick_at_or_after(end);
}

std::string moment_text(schedule::Moment moment) {
  return fmt::format("day {}, {}", moment.day(), schedule::format_time_of_day(moment.time_s()));
}

}  // namespace townsfolk::scenario
