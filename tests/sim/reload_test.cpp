#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;

constexpr const char* kVillage = R"(
clock: {start: "07:55", day_length: 24min}
map: {size: [80, 80]}
places:
  - {tags: house, count: 5, indoors: true}
  - {name: green, at: [40, 40], radius: 8}
  - {name: well, at: [70, 70], radius: 2}
  - {name: stall, at: [30, 30], capacity: 1}
  - {name: stage, at: [40, 40], slots: {ring: 1}, event: {when: dance, willingness: 1}}
people:
  - {role: idler, name: Idler, count: 4, home: house, schedule: [{at: 7:00, go: green, do: stroll}, {at: sunset, go: home, do: sleep}]}
  - {role: merchant, home: house, schedule: [{at: 7:00, go: stall, do: keep_stall, interruptible: false}]}
  - {role: dancer, name: Mei, schedule: [{at: 7:00, go: green, do: idle}, {at: 8:00, go: stage, do: dance}]}
)";

TEST(Reload, NpcsKeepTheirIdsHomesAndPositionsAndTakeUpTheNewRows) {
  const auto first = world_from(kVillage);
  Scene before(first);
  before.run_until("08:30");
  const std::string edited = absl::StrReplaceAll(
      kVillage,
      {{"count: 4", "count: 2"},
       {"go: green, do: stroll", "go: well, do: idle"},
       {"places:\n", "places:\n  - {tags: shed, count: 2}\n"},
       {"people:\n", "people:\n  - {role: cat, schedule: [{at: 0:00, go: well, do: sleep}]}\n"}});
  const auto second = world_from(edited, {}, first);
  EXPECT_THAT(second->living_npcs(), ElementsAre(0, 1, 4, 5, 6));
  EXPECT_EQ(second->find_npc("Mei"), 5U);

  Simulation after(second, {.threads = 1}, before.town);
  EXPECT_EQ(after.now(), before.town.now());
  for (const world::NpcId npc : {0, 1, 4, 5}) {
    EXPECT_LT(nav::distance_between(after.explain(npc).position, *before.position(npc)), 0.001);
    EXPECT_EQ(after.explain(npc).home, before.town.explain(npc).home);
  }
  EXPECT_EQ(after.explain(4).status, "keep_stall at stall");
  const proto::Changes changes = after.tick();
  EXPECT_EQ(changes.tick, before.town.current_tick() + 1);
  EXPECT_EQ(changes.appeared.size(), 5U);
  while (after.now() < moment("10:00")) after.tick();
  EXPECT_THAT((std::vector{after.explain(0).status, after.explain(1).status}),
              Contains("idle at well"));

  // Those who were removed do not come back under their old ids.
  const auto third = world_from(kVillage, {}, second);
  EXPECT_THAT(third->living_npcs(), ElementsAre(0, 1, 4, 5, 7, 8));
  EXPECT_EQ(third->find_npc("idler-4"), 8U);
  EXPECT_EQ(third->find_npc("#7"), 7U);
  EXPECT_EQ(third->find_npc("6"), std::nullopt);
  EXPECT_EQ(third->find_npc("Idler-5"), std::nullopt);
}

std::vector<std::string> reasons(const Explanation& explanation) {
  std::vector<std::string> texts;
  texts.reserve(explanation.decisions.size());
  for (const Explanation::Decision& decision : explanation.decisions)
    texts.push_back(decision.text);
  return texts;
}

TEST(Explain, GivesTheDayTheRouteTheTreeAndTheReasons) {
  Scene scene(kVillage);
  scene.run_until("08:00:30");
  EXPECT_EQ(scene.town.explain(5).status, "on the way to stage, to dance");
  EXPECT_THAT(scene.town.explain(5).route, ElementsAre(glm::vec3(40, 0, 40)));
  scene.run_until("08:30");
  const std::uint64_t hash = scene.town.state_hash();

  const world::NpcId spectator = scene.entries(TraceEvent::Kind::kSlotClaimed).at(0).npc;
  EXPECT_EQ(scene.town.explain(spectator).status, "at the show at stage");
  const Explanation other = scene.town.explain((spectator + 1) % 4);
  EXPECT_THAT(reasons(other), Contains("declined the show at stage: no free slot"));
  EXPECT_EQ(other.decisions.front().at, moment("07:55"));
  using Row = Explanation::Row;
  EXPECT_THAT(other.today,
              ElementsAre(AllOf(Field(&Row::activity, "sleep"), Field(&Row::until_s, 7 * 3600)),
                          AllOf(Field(&Row::go, "green"), Field(&Row::current, true)),
                          AllOf(Field(&Row::from_s, 20 * 3600), Field(&Row::current, false))));

  const Explanation merchant = scene.town.explain(4);
  EXPECT_EQ(reasons(merchant).back(), "ignored the show at stage: its row cannot be interrupted");
  ASSERT_GE(merchant.running_path.size(), 2U);
  EXPECT_THAT(merchant.running_path.back().label, testing::HasSubstr("wait"));
  EXPECT_EQ(merchant.running_path.back().depth + 1, std::ssize(merchant.running_path));
  EXPECT_EQ(scene.town.state_hash(), hash);
}

}  // namespace
}  // namespace townsfolk::sim
