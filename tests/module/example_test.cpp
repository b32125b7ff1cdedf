// The module in examples/module, in the real simulation.
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include "tests/cluster/federation.h"
#include "tests/module/lanterns.h"
#include "tests/orders/orders.h"
#include "tests/scene/round_trip.h"
#include "tests/support/files.h"

namespace townsfolk::sim::orders {
namespace {

using lanterns::fill;
using lanterns::kNightWatch;
using testing::HasSubstr;

int oil_of(Simulation& town, proto::NpcId npc) {
  const proto::Outcome outcome = town.apply({command(fill(npc, 0))}).outcomes.at(0);
  return outcome.done ? lanterns::oil_in(*outcome.done) : -1;
}

// What a new reader is told of the NPC's lantern.
bool is_lit(Simulation& town, proto::NpcId npc) {
  town.show_everyone();
  bool lit = false;
  for (const proto::PropertyChange& change : town.tick().properties) {
    EXPECT_EQ(town.world().properties.at(change.property).name, "lantern_lit");
    if (change.npc == npc) lit = change.value == proto::PropertyValue(true);
  }
  return lit;
}

TEST(ExampleModule, ItsOrderWordsAndPropertyWorkTogether) {
  Scene scene(kNightWatch);
  scene.run_ticks(5);
  EXPECT_FALSE(is_lit(scene.town, 0));
  EXPECT_EQ(lanterns::oil_in(carry_out(scene, fill(0, 3))), 3);
  scene.run_ticks(5);
  EXPECT_TRUE(is_lit(scene.town, 0));
  EXPECT_EQ(oil_of(scene.town, 0), 2);
  scene.run_until("09:02");
  EXPECT_FALSE(is_lit(scene.town, 0));
}

TEST(ExampleModule, RefusesBadOrders) {
  Scene scene(kNightWatch);
  EXPECT_EQ(scene.order(fill(5, 1)).refusal, Refusal::kNotFound);
  EXPECT_THAT(scene.order(fill(0, 101)).detail, HasSubstr("from 0 to 100"));
  v1::Order order = fill(0, 1);
  order.mutable_module()->set_payload("\xff");
  EXPECT_EQ(scene.order(order).refusal, Refusal::kBadValue);
  order.mutable_module()->set_name("fill_kettle");
  EXPECT_EQ(scene.order(order).refusal, Refusal::kUnknownKind);
  EXPECT_EQ(oil_of(scene.town, 0), 0);
}

TEST(ExampleModule, TheNextNpcInASlotHasNoOil) {
  Scene scene(std::string(kNightWatch) + "director: {spawn_room: 1}\n");
  const proto::NpcId first = carry_out(scene, spawn("visitor")).npcs(0).npc_id();
  carry_out(scene, fill(first, 9));
  carry_out(scene, take_out(first));
  EXPECT_EQ(oil_of(scene.town, carry_out(scene, spawn("visitor")).npcs(0).npc_id()), 0);
}

TEST(ExampleModule, ItsStateSurvivesASaveAndAReload) {
  const auto world = world_from(kNightWatch);
  Scene scene(world);
  carry_out(scene, fill(0, 3));
  scene.run_ticks(5);
  Simulation restored(world, {.threads = 1}, save_of(scene.town));
  EXPECT_EQ(restored.state_hash(), scene.town.state_hash());
  EXPECT_TRUE(is_lit(restored, 0));
  EXPECT_EQ(oil_of(restored, 0), 2);

  // The new tree never lights a lantern, so all that follows was kept.
  const std::string edited = absl::StrReplaceAll(kNightWatch, {{"do: keep_watch", "do: idle"}});
  Simulation reloaded(world_from(edited, {}, world), {.threads = 1}, restored);
  EXPECT_TRUE(is_lit(reloaded, 0));
  EXPECT_EQ(oil_of(reloaded, 0), 2);
}

TEST(ExampleModule, ItsStateCrossesABorder) {
  Federation town(world_from(kNightWatch), 2);
  town.order(0, fill(0, 3));
  town.run(5);
  town.order(0, hold(0, 600));
  town.order(0, move_to(0, {140, 20}, {}, 6));
  town.run(300);
  ASSERT_EQ(town.district_of(0), 1);
  EXPECT_TRUE(is_lit(*town.districts[1], 0));
  EXPECT_EQ(oil_of(*town.districts[1], 0), 2);
}

TEST(ExampleModule, TheGuideQuotesItsRealCode) {
  const auto squeezed = [](absl::string_view text) {
    return absl::StrReplaceAll(text, {{" ", ""}, {"\n", ""}});
  };
  const std::string code = squeezed(test::read_file("examples/module/lanterns.cpp") +
                                    test::read_file("examples/module/lanterns.proto") +
                                    test::read_file("tests/module/CMakeLists.txt") + kNightWatch);
  const std::string guide = test::read_file("docs/development.md");
  const std::size_t start = guide.find("## Writing a module");
  const std::string part = guide.substr(start, guide.find("\n## ", start) - start);
  const std::vector<std::string> pieces = absl::StrSplit(part, "```");
  ASSERT_GE(pieces.size(), 11);
  for (std::size_t i = 1; i < pieces.size(); i += 2) {
    EXPECT_THAT(code, HasSubstr(squeezed(pieces[i].substr(pieces[i].find('\n')))));
  }
}

}  // namespace
}  // namespace townsfolk::sim::orders
