#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "cognition/schedule/calendar.h"
#include "server/world/rules/world.h"
#include "server/world/yaml/yaml_reader.h"

// The times and lengths that orders, tests and `simulate` share.
namespace townsfolk::scenario {

inline constexpr double kRunDaysMax = 10'000;

// Gives nothing after a mistake was reported.
std::optional<world::YamlNode> read_yaml_file(const std::filesystem::path& file,
                                              world::Diagnostics& found);

// These two work as the functions of YamlReader do.
std::optional<std::int64_t> read_day(const world::YamlNode* node, const world::YamlReader& read);
std::optional<schedule::TimeOfDay> read_time(const world::YamlNode* node,
                                             const world::YamlReader& read);

proto::Tick ticks_lasting(double game_s, const world::Clock& clock);

// Such as "day 2, 06:18:30".
std::string moment_text(schedule::Moment moment);

}  // namespace townsfolk::scenario
