#include "server/world/load.h"

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <set>

#include "tests/support/files.h"

namespace townsfolk::world {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kSoundWorld = R"(format: 1
clock: {start: "05:30", day_length: 48min}
map: {size: [100, 100]}
places:
  - {name: 广场, at: [60, 60], radius: 10}
  - {tags: [house], count: 10, indoors: true}
schedules:
  idler:
    - {at: sunrise, go: 广场, do: stroll}
    - {at: "20:00", go: home, do: sleep}
people:
  - {role: idler, count: 40, home: house, schedule: idler}
  - {role: elder, name: 美, home: house, schedule: idler}
)";

// Two rooms with no door between them, at 2 m a cell.
constexpr const char* kTwoRooms =
    "type octile\nheight 3\nwidth 7\nmap\n...@...\n...@...\n...@...\n";

LoadResult load_text(const std::string& text, const LoadOptions& options = {}) {
  const test::ScratchFolder folder;
  folder.write("rooms.map", kTwoRooms);
  return load_world(folder.write("world.yaml", text), options);
}

std::string changed(absl::string_view from, absl::string_view to) {
  std::string text = kSoundWorld;
  EXPECT_EQ(absl::StrReplaceAll({{from, to}}, &text), 1) << from;
  return text;
}

std::vector<std::uint32_t> group_counts(const World& world) {
  std::vector<std::uint32_t> counts;
  counts.reserve(world.groups.size());
  for (const Group& group : world.groups) counts.push_back(group.count);
  return counts;
}

TEST(LoadWorld, ReadsASoundFile) {
  const auto [world, found] = load_text(kSoundWorld);
  ASSERT_EQ(found.text(), "");
  EXPECT_EQ(world->npc_count(), 41U);
  EXPECT_EQ(world->name_of(40), "美");
  EXPECT_EQ(world->clock.ticks_per_day, 57'600);
  EXPECT_EQ(world->places.at(0).name, "广场");
  EXPECT_EQ(world->places.at(10).name, "house-10");
  for (PlaceId house = 1; house <= 10; ++house) {
    EXPECT_NEAR(std::ranges::count(world->homes, house), 4.5, 0.5);
  }
}

TEST(LoadWorld, AByteOrderMarkAndCrlfChangeNothing) {
  const std::string windows = "\xef\xbb\xbf" + absl::StrReplaceAll(kSoundWorld, {{"\n", "\r\n"}});
  const auto [world, found] = load_text(windows);
  ASSERT_EQ(found.text(), "");
  EXPECT_EQ(describe_for_clients(*world).hash,
            describe_for_clients(*load_text(kSoundWorld).world).hash);
  EXPECT_NE(describe_for_clients(*world).hash,
            describe_for_clients(*load_text(changed("[60, 60]", "[60, 61]")).world).hash);
}

TEST(LoadWorld, EachMistakeHasItsPlaceAndItsRemedy) {
  struct Case {
    const char* from;
    const char* to;
    const char* report;
  };
  const std::vector<Case> cases = {
      {"format: 1", "format: 2", ":1:9: this file is in format 2"},
      {"radius: 10", "raduis: 10", ":5:30: a place has no key 'raduis'; did you mean 'radius'?"},
      {"go: 广场", "go: 广厂", ":9:25: no place has the name or tag '广厂'; did you mean '广场'?"},
      {"do: stroll", "do: strol", ":9:33: there is no template 'strol'; did you mean 'stroll'?"},
      {"\"20:00\"", "6am", ":10:7: this row and the one on line 9 are both at 06:00:00"},
      {"\"20:00\"", "25:00", ":10:12: '25:00' is not a time of day; write it like 06:00"},
      {"48min", "48", ":2:37: 'day_length' is '48'; make it a duration with its unit"},
      {"[60, 60]", "[160, 60]", ":5:20: '广场' at [160, 60] is off the ground"},
      {"[60, 60]", "[.nan, 60]", ":5:21: this is '.nan'; make it a decimal number"},
      {"at: [60, 60], ", "", ":5:5: this place is nowhere"},
      {"count: 40", "count: -1", ":12:26: 'count' is '-1'; make it a whole number from 0"},
      {"count: 40", "count: 4000000", ":11:1: this town has 4000001 NPCs, and the limit is"},
      {"count: 10,", "count: 1000000,", ":6:5: this takes the town past the limit of 1000000"},
      {"40, home: house, ", "40, ", ":12:5: the row on line 10 sends these people home"},
      {"do: stroll", "do: stroll, days: [mon, funday]", ":9:53: 'funday' is not a day of the week"},
      {"radius: 10", "event: {when: dance}", ":5:30: an event needs somewhere for spectators"},
      {"size: [100, 100]", "file: nowhere.map", "nowhere.map"},
      {"map: {size: [100, 100]}", "", "'map' is missing; add it"},
  };
  for (const auto& [from, to, report] : cases) {
    const auto [world, found] = load_text(changed(from, to));
    EXPECT_EQ(world, nullptr) << to;
    EXPECT_THAT(found.text(), HasSubstr(report));
    EXPECT_EQ(found.error_count(), 1U) << found.text();
  }
}

TEST(LoadWorld, ReportsEveryMistakeInOneRun) {
  const auto [world, found] =
      load_text(absl::StrReplaceAll(kSoundWorld, {{"48min", "soon"},
                                                  {"[60, 60]", "[-60, 60]"},
                                                  {"stroll", "jog"},
                                                  {"count: 40", "cuont: 4"}}));
  std::vector<int> lines;
  for (const Diagnostic& error : found.errors()) lines.push_back(error.at.line);
  EXPECT_THAT(lines, ElementsAre(2, 5, 9, 12));
}

TEST(LoadWorld, RefusesAFileThatIsEmptyMissingOrTooLarge) {
  EXPECT_THAT(load_text("").diagnostics.text(), HasSubstr("this is not a world"));
  EXPECT_THAT(load_world("no/such.yaml").diagnostics.text(), HasSubstr("cannot be read"));
  EXPECT_THAT(load_text(std::string(9 << 20, '#')).diagnostics.text(), HasSubstr("limit is 8 MiB"));
}

TEST(LoadWorld, RowsAtOneTimeMayDifferByDay) {
  const auto [world, found] = load_text(
      absl::StrReplaceAll(kSoundWorld, {{"at: sunrise", "at: 6:00, days: mon-fri"},
                                        {"at: \"20:00\"", "at: 6am, days: 'Sat, Sunday'"}}));
  ASSERT_EQ(found.text(), "");
  EXPECT_EQ(world->schedules[0].rows[0].time.days, 0b0011111);
  EXPECT_EQ(world->schedules[0].rows[1].time.days, 0b1100000);
}

TEST(LoadWorld, ScalesWhatHasACountToTheExactTotal) {
  const auto [world, found] = load_text(kSoundWorld, {.npcs = 103});
  ASSERT_EQ(found.text(), "");
  EXPECT_THAT(group_counts(*world), ElementsAre(102, 1));
  EXPECT_EQ(world->places.size(), 1U + 26);
}

TEST(LoadWorld, TheSeedScattersPlacesOverTheLargestGround) {
  const std::string text =
      "map: {file: rooms.map, cell: 8}\nplaces: [{tags: stall, count: 30, by_wall: true}]";
  const auto first = load_text(text, {.seed = 1}).world;
  const auto second = load_text(text, {.seed = 2}).world;
  ASSERT_TRUE(first && second);
  EXPECT_NE(first->places[0].ground.position, second->places[0].ground.position);
  for (const Place& place : first->places) {
    EXPECT_EQ(first->mesh->component(place.ground.polygon), 0U);
    const glm::vec2 in_room(std::fmod(place.ground.position.x, 32.0F), place.ground.position.z);
    EXPECT_NEAR(std::min({in_room.x, in_room.y, 24 - in_room.x, 24 - in_room.y}), 0.5, 0.26);
  }
}

TEST(LoadWorld, CostsReachTheLevelAndWrongOnesAreNamed) {
  const auto with_costs = [](const std::string& costs) {
    return load_text("map: {file: rooms.map, cell: 2, costs: " + costs + "}");
  };
  const auto world = with_costs("{'@': 4, .: 0.5}").world;
  ASSERT_NE(world, nullptr);
  EXPECT_EQ(world->mesh->component_count(), 1U);
  EXPECT_EQ(world->mesh->least_cost(), 0.5F);
  EXPECT_TRUE(world->mesh->has_costs());
  EXPECT_NE(with_costs("{'@': blocked}").world, nullptr);
  EXPECT_THAT(with_costs("{.: 0}").diagnostics.text(), HasSubstr("from 0.1 to 100, or 'blocked'"));
  EXPECT_THAT(with_costs("[1]").diagnostics.text(), HasSubstr("these are not costs"));
  EXPECT_THAT(with_costs("{W: 2}").diagnostics.text(), HasSubstr("no such character"));
  EXPECT_THAT(load_text("map: {size: [9, 9], costs: {.: 2}}").diagnostics.text(),
              HasSubstr("'costs' belongs to a map with a 'file'"));
}

TEST(ReviewWorld, NamesAPlaceThatCannotBeReached) {
  const auto [world, found] = load_text(R"(
map: {file: rooms.map, cell: 2}
places: [{name: hut, at: [2, 2]}, {name: vault, at: [12, 2]}]
people: [{role: a, home: hut, schedule: [{at: noon, go: vault, do: idle}]}])");
  EXPECT_NE(world, nullptr);
  EXPECT_THAT(found.text(), HasSubstr(":3:35: warning: 'vault' cannot be reached from 'hut'"));
}

TEST(ReviewWorld, WarnsOfAWalkThatDoesNotFit) {
  const std::string text = R"(
clock: {day_length: 24min}
map: {size: [200, 20]}
places: [{name: hut, at: [10, 10]}, {name: well, at: [190, 10]}]
people:
  - role: a
    home: hut
    schedule:
      - {at: "08:00", go: well, do: idle}
      - {at: "09:00", go: home, do: idle})";
  const Diagnostics found = load_text(text).diagnostics;
  EXPECT_THAT(found.text(), HasSubstr(":9:9: warning: the walk from 'hut' to 'well' is 180 m"));
  EXPECT_EQ(found.warning_count(), 1U);
  EXPECT_EQ(load_text(absl::StrReplaceAll(text, {{"09:00", "11:00"}})).diagnostics.text(), "");
}

TEST(ReviewWorld, WarnsOfSlotsInWallsAndOfSpreadsThatOverlap) {
  EXPECT_THAT(load_text(changed("[60, 60], radius: 10", "[2, 60], slots: {ring: 4, radius: 4}"))
                  .diagnostics.text(),
              HasSubstr("1 of the 4 slots"));
  EXPECT_THAT(load_text(changed("at: sunrise", "at: sunrise, spread: 20h")).diagnostics.text(),
              HasSubstr("is cut to 14h"));
}

TEST(PlaceIndex, AgreesWithBruteForceAsPlacesOpenAndClose) {
  Random random(1, 2, 3);
  std::vector<PlaceIndex::Entry> entries;
  entries.reserve(200);
  for (PlaceId place = 0; place < 200; ++place) {
    entries.push_back({place, random.below(3), {random.below(20), random.below(20)}});
  }
  PlaceIndex index(entries);
  std::set<PlaceId> closed;
  for (int round = 0; round < 2000; ++round) {
    const PlaceId toggled = random.below(200);
    const bool open = random.below(1 + round / 20) == 0;
    index.set_open(toggled, open);
    closed.insert(toggled);
    if (open) closed.erase(toggled);
    const glm::vec2 from(random.below(20), random.below(20));
    const std::uint32_t component = random.below(4);
    std::set<std::pair<float, PlaceId>> by_distance;
    for (const auto& [place, on, at] : entries) {
      if (closed.contains(place) || (component < 3 && on != component)) continue;
      by_distance.emplace(nav::xz_dot(at - from, at - from), place);
    }
    ASSERT_EQ(index.nearest_open(from, component).value_or(kNoPlace),
              by_distance.empty() ? kNoPlace : by_distance.begin()->second);
  }
}

TEST(OutsideWorlds, LoadAsTheyAre) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const auto& [name, npcs] : {std::pair{"square.yaml", 65U}, {"berlin.yaml", 20'000U}}) {
    const auto [world, found] = load_world(test::shared_folder() / "worlds" / name);
    ASSERT_EQ(found.text(), "");
    EXPECT_EQ(world->npc_count(), npcs);
  }
}

}  // namespace
}  // namespace townsfolk::world
