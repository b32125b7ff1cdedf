// Cases in which overrides, rows, room, blocks, jumps of the clock and reloads meet.
#include "server/world/file/sources.h"
#include "tests/changing/worlds.h"

namespace townsfolk::sim {
namespace {

std::string with_overrides(const std::string& overrides, const std::string& people) {
  return kSmallGround + "town: {wet: false, curfew: false}\noverrides:\n" + overrides +
         "people:\n" + people;
}

const std::string kShelter = "  - {name: shelter, when: $town.wet, go: cover, do: idle}\n";
const std::string kCurfew =
    "  - {name: curfew, when: $town.curfew, go: market, do: dance, force: true}\n";

// The town after a reload of the text, in which `from` is now `to`.
std::unique_ptr<Simulation> edited(const Scene& scene, const std::string& text,
                                   absl::string_view from, absl::string_view to) {
  const std::shared_ptr<const world::World> old(std::shared_ptr<void>(), &scene.town.world());
  auto town =
      std::make_unique<Simulation>(world_from(absl::StrReplaceAll(text, {{from, to}}), {}, old),
                                   Options{.threads = 1}, scene.town);
  town->tick();
  town->check_invariants();
  return town;
}

TEST(Overrides, TryAgainWhenGroundOpens) {
  Scene scene(
      with_overrides(kCurfew, "  - {role: a, schedule: [{at: 6:00, go: green, do: idle}]}"));
  v1::Order order;
  v1::BlockGround& wall = *order.mutable_block_ground();
  wall.set_name("wall");
  wall.mutable_centre()->set_x(20);
  wall.mutable_centre()->set_z(26.5);
  wall.set_length_m(60);
  scene.order(order);
  scene.order(orders::set_town("curfew", true));
  scene.run_until("08:00");
  EXPECT_EQ(scene.activity(0), "idle");
  EXPECT_EQ(scene.notes("override_unreachable").size(), 1U);
  order.mutable_unblock_ground()->set_name("wall");
  scene.order(order);
  scene.run_until("09:00");
  EXPECT_EQ(scene.activity(0), "dance");
}

TEST(Overrides, OneThatCannotTakeAnNpcLeavesItToTheNext) {
  Scene scene(with_overrides(kShelter + kCurfew, R"(
  - {role: a, count: 5, schedule: [{at: 6:00, go: green, do: stroll}]}
  - {role: guard, schedule: [{at: 6:00, go: green, do: stroll, interruptible: false}]})"));
  scene.order(orders::set_town("wet", true));
  scene.order(orders::set_town("curfew", true));
  scene.run_until("08:00");
  EXPECT_EQ(scene.count_doing("idle"), 3);
  EXPECT_EQ(scene.count_doing("dance"), 3);
  scene.order(orders::set_town("wet", false));
  scene.run_until("09:00");
  EXPECT_EQ(scene.count_doing("dance"), 6);
  scene.town.check_invariants();
}

TEST(Overrides, ARowThatPassesMeanwhileReservesNoRoom) {
  Scene scene(with_overrides(kShelter, R"(
  - {role: a, count: 3, schedule: [{at: 6:00, go: green, do: idle}, {at: 8:00, go: forge, do: dance}]}
  - {role: b, count: 4, schedule: [{at: 6:00, go: green, do: idle, interruptible: false},
                                   {at: 8:10, go: forge, do: dance, interruptible: false}]})"));
  scene.order(orders::set_town("wet", true));
  scene.run_until("09:00");
  EXPECT_EQ(scene.count_doing("dance"), 4);
  scene.order(orders::set_town("wet", false));
  scene.run_until("10:00");
  EXPECT_EQ(scene.town.counters().waiting_for_room, 3U);
  scene.town.check_invariants();
}

TEST(Overrides, AJumpOfTheClockGivesWhatAStartThenWould) {
  Scene scene(with_overrides(
      "  - {name: shelter, when: $town.wet, spread: 5h, go: market, do: idle}\n",
      "  - {role: a, count: 20, home: house, schedule: [{at: 6:00, go: green, do: stroll}, "
      "{at: 22:00, go: home, do: sleep}]}"));
  scene.order(orders::set_town("wet", true));
  scene.set_clock("09:00", 3);
  EXPECT_EQ(scene.count_doing("idle"), 20);
  scene.set_clock("02:00", 4);
  scene.run_ticks(2);
  EXPECT_EQ(scene.town.counters().indoors, 20U);
}

TEST(Rows, EachChanceAtOneTimeIsADrawOfItsOwn) {
  Scene scene(kSmallGround + R"(people:
  - role: a
    count: 400
    schedule:
      - {at: 6:00, when: chance(0.5), go: market, do: idle}
      - {at: 6:00, when: chance(0.5), go: market, do: dance}
      - {at: 6:00, go: market, do: sleep})");
  EXPECT_NEAR(scene.count_doing("idle"), 200, 35);
  EXPECT_NEAR(scene.count_doing("dance"), 100, 35);
}

TEST(Rows, ArriveByAsksTheCalendarAboutItsWrittenTime) {
  Scene scene(kSmallGround + R"(calendar: {occasions: {fair: {day: 1, from: "09:00"}}}
people:
  - {role: a, count: 4, schedule: [{at: 6:00, go: green, do: idle},
                                   {arrive_by: 9:00, spread: 10min, when: fair, go: market, do: dance}]})");
  scene.run_until("09:05");
  EXPECT_EQ(scene.count_doing("dance"), 4);
}

TEST(Rows, SkipCountsRoomThatIsGivenUpAtTheSameMoment) {
  const std::string text = kSmallGround + R"(people:
  - {role: a, count: 3, schedule: [{at: 6:00, go: green, do: idle}, {at: 8:00, go: porch, do: dance, if_full: skip}]}
  - {role: b, count: 3, schedule: [{at: 6:00, go: porch, do: idle, if_full: skip}, {at: 8:00, go: green, do: idle}]})";
  Scene lived(text);
  lived.run_until("09:00");
  EXPECT_EQ(lived.count_doing("dance"), 3);
  Scene jumped(text);
  jumped.set_clock("09:00", 1);
  EXPECT_EQ(jumped.count_doing("dance"), 3);
}

TEST(Rows, AnEditOfAnotherRowDoesNotTestTheCurrentOneAgain) {
  const std::string text = kSmallGround + R"(town: {open: true}
people:
  - {role: a, schedule: [{at: 6:00, go: green, do: idle}, {at: 6:30, when: $town.open, go: market, do: dance},
                         {at: 21:00, go: green, do: sleep}]})";
  Scene scene(text);
  scene.order(orders::set_town("open", false));
  EXPECT_EQ(edited(scene, text, "21:00", "21:30")->explain(0).status, "dance at market");
  EXPECT_THAT(edited(scene, text, "do: dance", "do: stroll")->explain(0).status,
              HasSubstr("green"));
}

TEST(GoingIndoors, ATimedNapWakesAndARemovedBuildingLetsItsGuestsOut) {
  const std::string text = kSmallGround + R"(  - {name: inn, at: [20, 22], indoors: true}
templates: {hide: [go_indoors], nap: [{parallel: [run: sleep, wait: 5s], succeed_on: one}, log: woke, rest]}
people:
  - {role: a, schedule: [{at: 6:00, go: market, do: hide}]}
  - {role: a, home: house, schedule: [{at: 6:00, go: home, do: nap}]})";
  Scene scene(text);
  scene.run_until("07:30");
  EXPECT_EQ(scene.entries(TraceEvent::Kind::kLogged).size(), 1U);
  EXPECT_FALSE(scene.town.explain(1).indoors);
  ASSERT_TRUE(scene.town.explain(0).indoors);
  EXPECT_FALSE(edited(scene, text, "  - {name: inn", "#")->explain(0).indoors);
}

TEST(FirstValues, FollowAnEditOnlyWhileTheyAreUnchanged) {
  const std::string text = kSmallGround + R"(attributes: {purse: 0, faction: none}
people: [{role: a, key: a, count: 2, start: {purse: 1, faction: crown}, schedule: [{at: 6:00, go: green, do: idle}]}])";
  Scene scene(text);
  scene.order(orders::set_number(1, "purse", 7));
  const auto town = edited(scene, text, "purse: 1, faction: crown", "purse: 50, faction: guild");
  EXPECT_EQ(attributes_of(*town, 0), (Files{{"faction", "guild"}, {"purse", "50"}}));
  EXPECT_EQ(attributes_of(*town, 1), (Files{{"faction", "guild"}, {"purse", "7"}}));
}

TEST(FirstValues, ATextOutlivesItsLastMentionInTheFiles) {
  const std::string text = kSmallGround + R"(attributes: {faction: none}
templates: {join: [set: '$faction = "rebels"', rest]}
people: [{role: a, schedule: [{at: 6:00, go: green, do: join}]}])";
  Scene scene(text);
  scene.run_ticks(3);
  const auto town = edited(scene, text, R"(set: '$faction = "rebels"', )", "");
  EXPECT_EQ(attributes_of(*town, 0).at("faction"), "rebels");
  const auto from_save = world::load_world(*town->world().sources).world;
  EXPECT_TRUE(from_save->program.find_text("rebels"));
}

}  // namespace
}  // namespace townsfolk::sim
