#include <fmt/core.h>

#include <cmath>

#include "server/world/file/loading.h"
#include "server/world/keys/world_keys.h"

namespace townsfolk::world {
namespace {

constexpr double kDayLengthMaxS = 30.0 * schedule::kSecondsPerDay;
constexpr double kGreetingRangeMaxM = 20;
constexpr double kPlayerReachMaxM = 100;

std::int64_t to_ticks(double seconds) { return std::llround(seconds * proto::kTicksPerSecond); }

void read_sun_time(const YamlReader& read, const YamlNode* node, std::int32_t& time_s) {
  const auto time = read_time_of_day(read, node);
  if (!time) return;
  if (time->from == schedule::TimeOfDay::From::kMidnight) {
    time_s = time->seconds({});
  } else {
    read.error(node->at, "the sun's own times cannot depend on it; write one like 06:00");
  }
}

// Returns the start time, which may depend on the sun.
std::optional<schedule::TimeOfDay> read_clock(const YamlNode* node, const YamlReader& read,
                                              Clock& clock) {
  if (!read.is_map_of(node, "the clock", kClockKeys)) {
    return std::nullopt;
  }
  read_sun_time(read, node->find("sunrise"), clock.sun.rise_s);
  read_sun_time(read, node->find("sunset"), clock.sun.set_s);
  if (const auto length_s = read.duration_s(node->find("day_length"), 1, kDayLengthMaxS)) {
    clock.ticks_per_day = to_ticks(*length_s);
  }
  if (const YamlNode* day = node->find("weekday")) {
    const auto weekday = schedule::parse_weekday(day->text);
    if (!weekday) {
      read.error(day->at, quote(day->text) + " is not a day of the week; write one like monday");
    }
    clock.weekday_of_day_one = weekday.value_or(0);
  }
  return read_time_of_day(read, node->find("start"));
}

void read_greeting(const Loading& loading, Greeting& greeting) {
  const YamlReader& read = loading.read;
  const YamlNode* node = loading.root.find("greeting");
  // A world's own `greet` template is used even if the world has minds.
  const YamlNode* templates = loading.root.find("templates");
  const bool in_character = loading.root.find("minds") != nullptr &&
                            (templates == nullptr || templates->find("greet") == nullptr);
  behaviour::TreeId tree = *loading.templates.find(in_character ? "greet_in_character" : "greet");
  const YamlNode* with = nullptr;
  if (read.is_map_of(node, "the greeting", kGreetingKeys)) {
    greeting.range_m = static_cast<float>(
        read.number(node->find("range"), 0, kGreetingRangeMaxM).value_or(greeting.range_m));
    if (const auto wait_s = read.duration_s(node->find("cooldown"), 1, schedule::kSecondsPerDay)) {
      greeting.cooldown_ticks = to_ticks(*wait_s);
    }
    tree = loading.template_named(node->find("do")).value_or(tree);
    with = node->find("with");
  }
  greeting.activity = loading.templates.bind(tree, with);
}

}  // namespace

void read_seed_and_clock(const YamlNode& root, const YamlReader& read, const LoadOptions& options,
                         World& world) {
  world.seed = options.seed.value_or(read.integer(root.find("seed"), 0, INT64_MAX).value_or(0));
  const auto written_start = read_clock(root.find("clock"), read, world.clock);
  const schedule::TimeOfDay sunrise{schedule::TimeOfDay::From::kSunrise};
  world.clock.start_s =
      options.start.value_or(written_start.value_or(sunrise)).seconds(world.clock.sun);
}

void read_settings(Loading& loading) {
  const YamlReader& read = loading.read;
  World& world = loading.world;
  world.name = read.name(loading.root.find("name")).value_or("Town");
  read_greeting(loading, world.greeting);
  const YamlNode* players = loading.root.find("players");
  if (read.is_map_of(players, "'players'", kPlayersKeys)) {
    world.player_reach_m = static_cast<float>(
        read.number(players->find("reach"), 0, kPlayerReachMaxM).value_or(world.player_reach_m));
    world.players_see_each_other = read.flag(players->find("see_each_other")).value_or(true);
  }
}

}  // namespace townsfolk::world
