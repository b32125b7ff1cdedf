#include "base/random.h"
#include "tests/changing/worlds.h"

namespace townsfolk::sim {
namespace {

const std::string kYear = R"(
calendar:
  seasons: {summer: 5d, autumn: 4w, winter: 28}
  occasions:
    market_day: {every: 5d, first: 5}
    fair: {season: autumn, days: [1-3, 7]}
    funeral: {day: 3, from: "10:00", until: "12:00"}
    vigil: {every: 10d, first: 2, from: sunset, until: "02:00"}
  weather:
    chances: {summer: {clear: 1}, autumn: {clear: 3, rain: 1}, winter: {clear: 2, snow: 1}}
    lasts: [2h, 6h]
    fixed: [{day: 2, from: "14:00", until: "15:00", weather: rain}]
)";

// The world's properties as a client has them.
struct SeenDate {
  void apply(const world::World& world, const proto::Changes& changes) {
    for (const proto::PropertyChange& change : changes.properties) {
      values[world.properties.at(change.property).name] = std::get<std::string>(change.value);
    }
  }

  std::map<std::string, std::string> values;
};

std::string date_text(const world::World& world, const std::string& time, std::int64_t day) {
  const schedule::Date date = world.calendar.at(moment(time, day)).date;
  return world.calendar.seasons[*date.season].name + " " +
         world::list_occasions(world.calendar, date.occasions);
}

TEST(Calendar, SeasonsRepeatAndOccasionsComeWhenTheySay) {
  const auto world = world_from(kSmallGround + kYear);
  EXPECT_EQ(date_text(*world, "12:00", 4), "summer ");
  EXPECT_EQ(date_text(*world, "00:00", 5), "summer market_day");
  EXPECT_EQ(date_text(*world, "00:00", 6), "autumn fair");
  EXPECT_EQ(date_text(*world, "12:00", 9), "autumn ");
  EXPECT_EQ(date_text(*world, "20:00", 12), "autumn fair,vigil");
  EXPECT_EQ(date_text(*world, "01:59", 13), "autumn vigil");
  EXPECT_EQ(date_text(*world, "02:00", 13), "autumn ");
  EXPECT_EQ(date_text(*world, "10:00", 3), "summer funeral");
  EXPECT_EQ(date_text(*world, "12:00", 3), "summer ");
  EXPECT_EQ(date_text(*world, "12:00", 61), "winter ");
  EXPECT_EQ(date_text(*world, "12:00", 67), "autumn fair");
}

TEST(Calendar, WeatherFollowsItsChancesAndItsLengths) {
  const auto world = world_from(kSmallGround + R"(
calendar: {weather: {chances: {clear: 3, rain: 1}, lasts: [2h, 6h]}})");
  std::int64_t rain_ms = 0;
  std::int64_t shortest_ms = INT64_MAX;
  schedule::Moment at = world->calendar.at({}).until;
  schedule::Moment spell_start = at;
  for (bool is_first = true; at.day() < 4000;) {
    const auto [date, until] = world->calendar.at(at);
    if (date.weather == 1U) rain_ms += until.ms - at.ms;
    at = until;
    if (world->calendar.at(at).date.weather == date.weather) continue;
    if (!std::exchange(is_first, false))
      shortest_ms = std::min(shortest_ms, at.ms - spell_start.ms);
    spell_start = at;
  }
  EXPECT_NEAR(static_cast<double>(rain_ms) / at.ms, 0.25, 0.01);
  EXPECT_GE(shortest_ms, 2 * 3'600'000);
  EXPECT_LT(shortest_ms, 2.1 * 3'600'000);
}

// One town lives through every tick of 1,200 days, and the other jumps to and fro among them.
TEST(Calendar, AJumpGivesWhatLivingUpToItGives) {
  constexpr int kDays = 1200;
  constexpr int kTicksPerDay = 40;
  const auto world =
      world_from("clock: {start: 0:00, day_length: 2s}\nmap: {size: [9, 9]}\nseed: 7" + kYear);
  Simulation lived(world, {.threads = 1});
  SeenDate seen;
  std::vector<std::pair<proto::GameTime, SeenDate>> history;
  std::set<std::string> weathers;
  for (int tick = 0; tick < kDays * kTicksPerDay; ++tick) {
    const proto::Changes changes = lived.tick();
    seen.apply(*world, changes);
    history.emplace_back(changes.time, seen);
    weathers.insert(seen.values["season"] + " " + seen.values["weather"]);
  }
  EXPECT_THAT(weathers, ElementsAre("autumn clear", "autumn rain", "summer clear", "summer rain",
                                    "winter clear", "winter snow"));

  Simulation jumper(world, {.threads = 1});
  SeenDate after_jump;
  Random random(1, 2, 3);
  for (int jump = 0; jump < 1000; ++jump) {
    const auto& [time, expected] = history[random.below(history.size())];
    after_jump.apply(*world, jumper.tick({proto::SetClock{time}}));
    ASSERT_EQ(after_jump.values, expected.values) << "day " << time.day;
  }
  for (const int day : {2, 5, 700}) {
    SeenDate at_start;
    Simulation late(world, {.threads = 1, .start_day = day});
    at_start.apply(*world, late.tick());
    EXPECT_EQ(at_start.values, history[std::size_t{kTicksPerDay} * (day - 1)].second.values);
  }
}

TEST(Calendar, ADirectorForcesTheWeatherUntilItIsReleased) {
  const auto world = world_from(kSmallGround + kYear);
  Scene scene(world);
  SeenDate seen;
  scene.on_tick = [&](const proto::Changes& changes) { seen.apply(*world, changes); };
  EXPECT_THAT(scene.order(orders::set_weather("snwo")).detail, HasSubstr("did you mean 'snow'?"));
  EXPECT_EQ(seen.values["weather"], "clear");
  scene.order(orders::set_weather("snow"));
  scene.set_clock("14:30", 2);
  EXPECT_EQ(seen.values["weather"], "snow");
  EXPECT_EQ(scene.measure("weather", "snow"), 1);

  Simulation reloaded(world_from(kSmallGround + kYear + "name: Other", {}, world), {.threads = 1},
                      scene.town);
  SeenDate after;
  after.apply(*world, reloaded.tick());
  EXPECT_EQ(after.values, seen.values);

  scene.order(orders::set_weather(""));
  EXPECT_EQ(seen.values["weather"], "rain");
  EXPECT_EQ(seen.values["weekday"], "tuesday");
  EXPECT_EQ(scene.notes("weather_changed").back().text("weather"), "rain");
  EXPECT_EQ(Scene(kSmallGround).order(orders::set_weather("rain")).refusal,
            orders::Refusal::kNotNow);
}

TEST(Calendar, MistakesGiveTheLineAndTheRemedy) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"occasions: {fair: {season: summer, days: 4-9}}", "its day 6 never comes"},
      {"occasions: {fair: {season: sumer}}", "did you mean 'summer'?"},
      {"occasions: {fair: {day: 0}}", "never comes"},
      {"occasions: {fair: {day: 7-3}}", "never comes"},
      {"occasions: {fair: {day: 2, from: noon, until: noon}}", "never comes"},
      {"occasions: {fair: {day: 1, until: '06:00'}}", "never comes"},
      {"occasions: {fair: {from: noon}}", "does not say when it comes"},
      {"occasions: {fair: {every: 36h}}", "whole days"},
      {"occasions: {summer: {day: 2}}", "is also a season"},
      {"occasions: {market day: {day: 2}}", "as in market_day"},
      {"weather: {chances: {summer: {rain: 1}}}", "'winter' has no chances"},
      {"weather: {chances: {rain: 0}}", "no weather has a chance"},
      {"weather: {lasts: [6h, 2h]}", "runs backwards"}};
  for (const auto& [keys, remedy] : mistakes) {
    EXPECT_THAT(problems_of(fmt::format("{}calendar: {{seasons: {{summer: 5d, winter: 5d}}, {}}}",
                                        kSmallGround, keys)),
                AllOf(testing::StartsWith("world.yaml:10:"), HasSubstr(remedy)));
  }
}

}  // namespace
}  // namespace townsfolk::sim
