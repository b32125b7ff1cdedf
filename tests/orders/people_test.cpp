#include <absl/strings/str_replace.h>
#include <malloc.h>

#include "tests/orders/orders.h"

namespace townsfolk::sim::orders {
namespace {

TEST(People, RemovingTheDancerWhileSpectatorsWalkOverEndsTheShow) {
  Scene scene(kFair);
  scene.run_until("10:06");
  ASSERT_EQ(scene.town.counters().slots_held, 6);
  ASSERT_EQ(scene.count_doing("watch"), 0);
  const proto::Changes changes = scene.tick({command(take_out(1))});
  EXPECT_EQ(changes.disappeared.at(0).reason, proto::Disappearance::Reason::kRemoved);
  EXPECT_FALSE(changes.place_events.at(0).opened);
  EXPECT_EQ(changes.place_events.at(0).performer, 1);
  EXPECT_EQ(scene.town.counters().open_events, 0);
  EXPECT_EQ(scene.town.counters().slots_held, 0);
  scene.run_until("10:20");
  for (proto::NpcId npc = 3; npc <= 10; ++npc) {
    EXPECT_EQ(scene.town.explain(npc).status, "idle at green");
  }
}

TEST(People, OneSpawnedWaitsForASeatAndGetsItWhenTheHolderIsRemoved) {
  Scene scene(kFair);
  scene.run_until("09:01");
  const proto::Changes changes = scene.tick({command(spawn("Ada", glm::vec2(55, 12), "Bo"))});
  const v1::Whereabouts bo = changes.outcomes.at(0).done->npcs(0);
  EXPECT_EQ(bo.role(), "merchant");
  EXPECT_EQ(changes.appeared.at(0).npc, bo.npc_id());
  EXPECT_EQ(changes.names.at(0).name, "Bo");
  EXPECT_EQ(scene.town.counters().waiting_for_room, 1);
  carry_out(scene, take_out(0));
  scene.run_until("09:10");
  EXPECT_EQ(scene.activity(bo.npc_id()), "keep_stall");
}

TEST(SlowPeople, SpawningAndRemovingLeavesNothingBehindAndNeverReusesAnId) {
  Simulation town(world_from(absl::StrReplaceAll(
                      kFair, {{"ring: 6", "ring: 12"}, {"24min", "30d"}, {"08:59", "10:01"}})),
                  {.threads = 1});
  proto::NpcId last_id = 10;
  const auto churn = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      std::vector<proto::NpcId> ids;
      for (const proto::Outcome& outcome :
           town.tick({command(spawn("idler", glm::vec2(44, 60), "Extra")), command(spawn("Ada")),
                      command(spawn("sleeper")), command(spawn("idler"))})
               .outcomes) {
        ASSERT_EQ(outcome.refusal, Refusal::kNone) << outcome.detail;
        ids.push_back(outcome.done->npcs(0).npc_id());
        ASSERT_GT(ids.back(), std::exchange(last_id, ids.back()));
      }
      town.tick({command(hold(ids[2])), command(set_rows(ids[2], {{"8:00", "stall", "idle"}}))});
      ASSERT_EQ(town.counters().slots_held, 10) << "both idlers are invited, whoever had the slot";
      ASSERT_EQ(town.counters().waiting_for_room, 2);
      town.tick({command(take_out(ids[0])), command(take_out(ids[1])), command(take_out(ids[2])),
                 command(take_out(ids[3]))});
    }
  };
  for (int tick = 0; tick < 600; ++tick) town.tick();
  churn(200);
  const Counters before = town.counters();
  const std::size_t bytes_before = mallinfo2().uordblks;
  churn(2500);
  EXPECT_LT(mallinfo2().uordblks, bytes_before + 8000);
  const Counters after = town.counters();
  EXPECT_EQ(after.slots_held, 8);
  EXPECT_EQ(after.waiting_for_room, 0);
  EXPECT_EQ(after.indoors, 1);
  EXPECT_EQ(after.npcs_by_activity, before.npcs_by_activity);
  EXPECT_EQ(town.truth().size(), 10);
}

TEST(People, ASpawnedSlotStartsWithTheAttributesOfBirthAndATreeSeesThemSet) {
  Scene scene(absl::StrReplaceAll(kFair, {{"spawn_room: 8", "spawn_room: 1"}}));
  for (int life = 0; life < 2; ++life) {
    const proto::NpcId npc = carry_out(scene, spawn("idler", glm::vec2(10, 10))).npcs(0).npc_id();
    EXPECT_EQ(scene.order(spawn("idler")).refusal, Refusal::kNotNow);
    carry_out(scene, set_rows(npc, {{"0:00", "inn", "sulk"}}));
    scene.run_ticks(60);
    EXPECT_EQ(scene.activity(npc), "sulk");
    EXPECT_EQ(animation_of(scene.town, npc), "");

    v1::Order order = set_number(npc, "age", 255);
    v1::SetAttributes& set = *order.mutable_set_attributes();
    set.add_attributes()->set_name("angry");
    set.mutable_attributes(1)->set_flag(true);
    set.add_attributes()->set_name("cry");
    set.mutable_attributes(2)->set_text("Apples!");
    const proto::Changes changes = scene.tick({command(order)});
    EXPECT_EQ(animation_of(scene.town, npc), "stamp");
    EXPECT_EQ(changes.npc_events.at(0).text, "Apples!");
    carry_out(scene, take_out(npc));
  }
}

TEST(People, ASpawnedNpcsTreeDrawsByItsIdWhicheverSlotItHas) {
  const auto lines_with_room_for = [](const std::string& room) {
    Scene scene(absl::StrReplaceAll(
        kFair,
        {{"spawn_room: 8", "spawn_room: " + room},
         {"templates:\n", "templates:\n  mutter: [choose: [say: a, say: b], wait_ticks: 2]\n"}}));
    carry_out(scene, take_out(carry_out(scene, spawn("idler")).npcs(0).npc_id()));
    const proto::NpcId npc = carry_out(scene, spawn("idler", glm::vec2(10, 10))).npcs(0).npc_id();
    carry_out(scene, set_rows(npc, {{"0:00", "inn", "mutter"}}));
    std::string lines;
    for (int tick = 0; tick < 100; ++tick) {
      for (const proto::NpcEvent& event : scene.tick().npc_events) lines += event.text;
    }
    return lines;
  };
  const std::string lines = lines_with_room_for("1");
  EXPECT_GT(lines.size(), 20);
  EXPECT_EQ(lines, lines_with_room_for("2"));
}

TEST(People, ASpawnAndARemovalInOneTickShowNothing) {
  Scene scene(kFair);
  scene.tick();
  const proto::Changes changes =
      scene.tick({command(spawn("idler")), command(take_out(proto::kFirstSpawnedId))});
  EXPECT_EQ(changes.outcomes.at(1).refusal, Refusal::kNone);
  EXPECT_TRUE(changes.appeared.empty());
  EXPECT_TRUE(changes.disappeared.empty());
}

TEST(People, AGivenScheduleIsKeptUntilItIsTakenBack) {
  Scene scene(kFair);
  carry_out(scene, set_rows(0, {}, "barfly"));
  scene.run_until("09:20");
  EXPECT_EQ(scene.town.explain(0).status, "idle at inn");
  carry_out(scene, set_rows(0, {{"9:30", "home", "sleep"}, {"6am", "inn", "stroll"}}));
  EXPECT_EQ(scene.activity(0), "stroll");
  scene.run_until("10:45");
  EXPECT_TRUE(whereabouts(scene.town, 0).indoors());
  carry_out(scene, set_rows(0, {}));
  scene.run_until("11:30");
  EXPECT_EQ(scene.activity(0), "keep_stall");
}

TEST(People, AreFoundByEveryConditionAndPageByPage) {
  Scene scene(absl::StrReplaceAll(kFair, {{"count: 8", "count: 600"}}));
  const proto::NpcId first = proto::kFirstSpawnedId;
  scene.tick({old_command(spawn("idler", {}, "Ada"))});
  const auto ids_of = [&](v1::Order order, int pages_expected = 1) {
    std::vector<proto::NpcId> ids;
    int pages = 0;
    for (bool more = true; more; ++pages) {
      const v1::Done page = carry_out(scene, order);
      for (const v1::Whereabouts& npc : page.npcs()) ids.push_back(npc.npc_id());
      more = page.has_next_npc_id();
      order.mutable_find_npcs()->set_first_npc_id(page.next_npc_id());
    }
    EXPECT_EQ(pages, pages_expected);
    EXPECT_EQ(std::ranges::adjacent_find(ids, std::greater_equal{}), ids.end());
    return ids;
  };
  using Ids = std::vector<proto::NpcId>;
  EXPECT_EQ(ids_of(find_ids({}), 3).size(), 604);
  EXPECT_EQ(ids_of(find_ids({first, 2, 2})), (Ids{2, first}));
  EXPECT_EQ(ids_of(find_within({50, 63}, 2)), Ids{1});

  v1::Order order = find_ids({});
  order.mutable_find_npcs()->set_name("Ada");
  order.mutable_find_npcs()->set_limit(1);
  EXPECT_EQ(ids_of(order, 2), (Ids{0, first}));
  order.mutable_find_npcs()->set_role("merchant");
  EXPECT_EQ(ids_of(order), Ids{0});
  order.mutable_find_npcs()->Clear();
  order.mutable_find_npcs()->set_place("house");
  EXPECT_EQ(ids_of(order), Ids{2});
}

}  // namespace
}  // namespace townsfolk::sim::orders
