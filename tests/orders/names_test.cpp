// The names that a spawn gives and takes, and what refusals say of names.
#include <gmock/gmock.h>

#include "tests/orders/orders.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim::orders {
namespace {

constexpr const char* kBarracks = R"(
map: {size: [40, 40]}
places: [{name: yard, at: [10, 10], radius: 3}, {name: hut, tags: [house], count: 2, radius: 1}]
minds: {roles: {cook: {}}}
people:
  - {role: cook, name: Ada, schedule: [{at: 0:00, go: yard, do: idle}]}
  - {role: soldier, name: Guard, count: 3, schedule: [{at: 0:00, go: yard, do: idle}]}
)";

v1::Order find_named(const std::string& name) {
  v1::Order order;
  order.mutable_find_npcs()->set_name(name);
  return order;
}

TEST(Names, OneInUseIsRefusedInAnyLetterCaseUntilItsNpcIsRemoved) {
  Scene scene(kBarracks);
  const proto::NpcId bo = carry_out(scene, spawn("cook", {}, "Bo")).npcs(0).npc_id();
  const std::vector<std::pair<std::string, proto::NpcId>> taken = {
      {"ADA", 0}, {"Guard-2", 2}, {"guard-3", 3}, {"bo", bo}};
  for (const auto& [name, id] : taken) {
    const proto::Outcome outcome = scene.order(spawn("cook", {}, name));
    EXPECT_EQ(outcome.refusal, Refusal::kNotNow) << name;
    EXPECT_THAT(outcome.detail, testing::StartsWith("NPC " + std::to_string(id) + " already has"));
    EXPECT_EQ(carry_out(scene, find_named(name)).npcs().at(0).npc_id(), id);
    EXPECT_EQ(scene.town.find_npc(name), id);
    carry_out(scene, take_out(id));
    carry_out(scene, spawn("cook", {}, name));
  }
  for (const char* name : {"Guard-4", "1", "", ""}) carry_out(scene, spawn("cook", {}, name));
  EXPECT_EQ(scene.town.npc_count(), 9);
}

TEST(Names, LikeTakesTheNameOfOneNpcOfAnEntry) {
  Scene scene(kBarracks);
  carry_out(scene, take_out(2));
  for (const char* like : {"Guard", "Guard-1", "Guard-2", "guard-3"})
    EXPECT_EQ(carry_out(scene, spawn(like)).npcs().at(0).role(), "soldier");
  for (const char* like : {"Guard-4", "1"})
    EXPECT_EQ(scene.order(spawn(like)).refusal, Refusal::kNotFound);
}

TEST(Names, OrdersOfTheFirstReleaseGetTheirOldAnswersAndTheSaveOpens) {
  const auto world = world_from(kBarracks);
  Scene scene(world);
  const proto::Changes changes =
      scene.tick({old_command(spawn("Guard-2")), old_command(spawn("cook", {}, "Ada"))});
  EXPECT_EQ(changes.outcomes.at(0).refusal, Refusal::kNotFound);
  Simulation town(world, {.threads = 1}, save_of(scene.town));
  EXPECT_EQ(town.tick({command(find_named("Ada"))}).outcomes.at(0).done->npcs_size(), 2);
}

TEST(Names, NoRefusalSuggestsTheWordThatItRefuses) {
  Scene scene(kBarracks);
  v1::Order bang;
  bang.mutable_emit_stimulus()->set_name("bang");
  bang.mutable_emit_stimulus()->set_place("house");
  EXPECT_EQ(scene.order(bang).detail,
            "'house' is a tag or a group of places; give the name of one place");
  const std::vector<std::string_view> known = {"pigeon", "pigeons"};
  EXPECT_THAT(world::suggest("pigeon", known), testing::Not(testing::HasSubstr("'pigeon'")));
}

}  // namespace
}  // namespace townsfolk::sim::orders
