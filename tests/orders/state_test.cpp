// What orders do to the state as a whole: refusals, reloads, threads and saves.
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <set>

#include "tests/orders/orders.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim::orders {
namespace {

using testing::HasSubstr;

// Two towns with one past. One is given the orders that must be refused.
class Refusals : public testing::Test {
 protected:
  Refusals() {
    for (Scene* scene : {&ordered_, &twin_}) {
      scene->tick({avatar_at(1, {50, 60}), command(spawn("idler")), command(hold(0, 600))});
      scene->tick({command(take_out(proto::kFirstSpawnedId)), command(take_out(10))});
    }
  }

  std::string expect_refusal(const v1::Order& order, Refusal reason) {
    const proto::Changes changes = ordered_.tick({command(order)});
    SCOPED_TRACE(testing::Message() << "kind " << order.kind_case());
    EXPECT_EQ(changes.outcomes.at(0).refusal, reason) << changes.outcomes.at(0).detail;
    EXPECT_EQ(changes.npc_events.size(), twin_.tick().npc_events.size());
    EXPECT_EQ(ordered_.town.state_hash(), twin_.town.state_hash());
    return changes.outcomes.at(0).detail;
  }

  // So that a refusal is for the one thing that was spoilt, and the hash does see such an order.
  void expect_success(const v1::Order& order) {
    const std::uint64_t before = twin_.town.state_hash();
    for (Scene* scene : {&ordered_, &twin_}) {
      EXPECT_EQ(scene->town.apply({command(order)}).outcomes.at(0).refusal, Refusal::kNone);
    }
    EXPECT_EQ(twin_.town.state_hash() == before, order.has_find_npcs()) << order.kind_case();
  }

  Scene ordered_{kFair};
  Scene twin_{kFair};
};

TEST_F(Refusals, AStaleIdChangesNothing) {
  for (const proto::NpcId id : {10U, 11U, proto::kFirstSpawnedId, proto::kNoNpc}) {
    for (const v1::Order& order :
         {take_out(id), set_number(id, "wealth", 1), set_rows(id, {}, "barfly"), set_rows(id, {}),
          find_ids({0, id}), hold(id), move_to(id, {5, 5}), animate(id, "attack"), release(id),
          interact(1, id, v1::INTERACTION_KIND_GIVE), interact(id, 1, v1::INTERACTION_KIND_GIVE),
          perform(id), perform(id, false)}) {
      EXPECT_THAT(expect_refusal(order, Refusal::kNotFound), HasSubstr(std::to_string(id)));
    }
  }
}

TEST_F(Refusals, ANumberThatIsNotFiniteChangesNothing) {
  // Each makes an order with the given number in one field. All are sound with 1.
  std::vector<std::function<v1::Order(float)>> fields{
      [](float n) { return set_number(0, "wealth", n); },
      [](float n) { return set_number(0, "age", n); },
      [](float n) { return block("a", {5, 50}, n, 2); },
      [](float n) { return block("b", {5, 50}, 2, n); },
      [](float n) { return block("c", {5, 50}, 2, 2, n); },
      [](float n) { return find_within({5, 5}, n); },
      [](float n) { return hold(1, n); },
      [](float n) { return move_to(0, {5, 5}, {}, n); }};
  const std::vector<std::pair<v1::Order, std::function<v1::Point*(v1::Order&)>>> points{
      {spawn("idler", glm::vec2(5, 5)),
       [](v1::Order& o) { return o.mutable_spawn_npc()->mutable_position(); }},
      {block("d", {5, 50}, 2, 2),
       [](v1::Order& o) { return o.mutable_block_ground()->mutable_centre(); }},
      {find_within({5, 5}, 9),
       [](v1::Order& o) { return o.mutable_find_npcs()->mutable_centre(); }},
      {move_to(0, {5, 5}), [](v1::Order& o) { return o.mutable_move_held_npc()->mutable_to(); }},
      {move_to(0, {5, 5}), [](v1::Order& o) { return o.mutable_move_held_npc()->mutable_face(); }}};
  for (const auto& point : points) {
    for (const auto set : {&v1::Point::set_x, &v1::Point::set_y, &v1::Point::set_z}) {
      fields.emplace_back([&point, set](float n) {
        v1::Order order = point.first;
        (point.second(order)->*set)(n);
        return order;
      });
    }
  }
  for (const auto& order_with : fields) {
    for (const float number : {NAN, INFINITY, -INFINITY}) {
      EXPECT_THAT(expect_refusal(order_with(number), Refusal::kBadValue), HasSubstr("finite"));
    }
    expect_success(order_with(1));
  }
}

TEST_F(Refusals, EachSaysWhatToMendAndAnOrderIsNeverHalfDone) {
  v1::Order half_good = set_number(0, "wealth", 5);
  half_good.MergeFrom(set_number(0, "age", 256));
  v1::Order stimulus;
  stimulus.mutable_emit_stimulus();
  const std::vector<std::tuple<v1::Order, Refusal, std::string>> cases{
      {half_good, Refusal::kBadValue, "whole number"},
      {set_number(0, "age", 1e300), Refusal::kBadValue, "whole number"},
      {set_number(0, "angry", 1), Refusal::kBadValue, "give a flag"},
      {set_number(0, "welth", 1), Refusal::kNotFound, "did you mean 'wealth'"},
      {spawn("idlr"), Refusal::kNotFound, "did you mean 'idler'"},
      {spawn(""), Refusal::kNotFound, "merchant"},
      {spawn("idler", glm::vec2(500, 5)), Refusal::kBadValue, "walkable ground"},
      {spawn("idler", {}, "two\nlines"), Refusal::kBadValue, "control characters"},
      {set_rows(0, {{"8:00", "inn", "idle"}, {"8am", "inn", "dance"}}), Refusal::kBadValue,
       "08:00"},
      {set_rows(0, {{"25:00", "inn", "idle"}}), Refusal::kBadValue, "time of day"},
      {set_rows(0, {{"8:00", "in", "idle"}}), Refusal::kNotFound, "'inn'"},
      {set_rows(0, {{"8:00", "inn", "idel"}}), Refusal::kNotFound, "'idle'"},
      {set_rows(1, {{"8:00", "home", "sleep"}}), Refusal::kBadValue, "has none"},
      {set_rows(0, {{"8:00", "inn", "idle"}}, "barfly"), Refusal::kBadValue, "only one"},
      {set_event("inn", true), Refusal::kBadValue, "no event"},
      {set_event("stag", true), Refusal::kNotFound, "'stage'"},
      {block("", {5, 5}, 1, 1), Refusal::kBadValue, "a name"},
      {block("far", {500, 5}, 1, 1), Refusal::kBadValue, "no walkable ground"},
      {block("inverted", {5, 5}, -1, 1), Refusal::kBadValue, "from 0 to 1000"},
      {unblock("gate"), Refusal::kNotFound, "no block 'gate'"},
      {find_within({5, 5}, 0), Refusal::kBadValue, "both or neither"},
      {hold(0, 601), Refusal::kBadValue, "from 0 to 600"},
      {move_to(1, {5, 5}), Refusal::kNotNow, "hold it first"},
      {release(1), Refusal::kNotNow, "not held"},
      {animate(0, "fly", "Whee"), Refusal::kNotFound, "director.animations"},
      {animate(0, "attack", std::string(1025, 'a')), Refusal::kBadValue, "1024"},
      {interact(1, 0, v1::INTERACTION_KIND_TALK), Refusal::kNotNow, "within 3 m"},
      {interact(1, 2, v1::INTERACTION_KIND_TALK), Refusal::kNotNow, "indoors"},
      {interact(1, 1, v1::INTERACTION_KIND_UNSPECIFIED), Refusal::kBadValue, "greet, talk or give"},
      {stimulus, Refusal::kNotNow, "senses"},
      {v1::Order(), Refusal::kUnknownKind, "does not know"}};
  for (const auto& [order, reason, words] : cases) {
    EXPECT_THAT(expect_refusal(order, reason), HasSubstr(words));
  }
}

TEST(OrdersAndReloads, SpawnedNpcsSchedulesHoldsBlocksAndShowsGoOn) {
  const auto first = world_from(kFair);
  Scene before(first);
  const proto::NpcId bo =
      carry_out(before, spawn("idler", glm::vec2(20, 20), "Bo")).npcs(0).npc_id();
  for (const v1::Order& order :
       {hold(bo, 30), animate(bo, "attack"), move_to(bo, {20, 30}), set_rows(3, {}, "barfly"),
        set_rows(4, {{"0:00", "wings", "stroll"}}), set_rows(5, {{"0:00", "inn", "sulk"}}),
        take_out(6), block("fence", {40, 10}, 30, 0, 1.5708F), set_event("stage", true)}) {
    carry_out(before, order);
  }
  // Every table that those orders point into is renumbered, and one template goes.
  const std::string edited = absl::StrReplaceAll(
      kFair, {{"places:\n", "places:\n  - {name: well, at: [5, 90]}\n"},
              {"schedules:\n", "schedules:\n  thirsty: [{at: 0:00, go: well, do: idle}]\n"},
              {"sulk: [", "brood: [play: frown, "},
              {"count: 8", "count: 9"}});
  Simulation after(world_from(edited, {}, first), {.threads = 1}, before.town);
  for (int tick = 0; tick < 500; ++tick) after.tick();
  EXPECT_EQ(whereabouts(after, bo).name(), "Bo");
  EXPECT_TRUE(whereabouts(after, bo).held());
  EXPECT_LT(distance_m(whereabouts(after, bo), {20, 30}), 0.11F);
  EXPECT_EQ(animation_of(after, bo), "attack");
  EXPECT_EQ(after.find_npc("6"), std::nullopt);
  EXPECT_EQ(after.counters().slots_held, 6);
  EXPECT_EQ(after.counters().crowd.routes_round_blocks, 1);

  after.tick({command(set_event("stage", false))});
  for (int tick = 0; tick < 100; ++tick) after.tick();
  EXPECT_FALSE(whereabouts(after, bo).held());
  EXPECT_EQ(whereabouts(after, 3).place(), "inn");
  EXPECT_EQ(whereabouts(after, 4).place(), "wings");
  EXPECT_EQ(whereabouts(after, 5).place(), "green");
  EXPECT_EQ(after.tick({command(unblock("fence"))}).outcomes.at(0).refusal, Refusal::kNone);
}

v1::Order any_order(Random& random, std::uint32_t spawned) {
  const proto::NpcId npc =
      random.below(2) == 0 ? random.below(30) : proto::kFirstSpawnedId + spawned - random.below(12);
  const glm::vec2 at{random.between(20, 60), random.between(45, 75)};
  const std::string name(1, static_cast<char>('a' + random.below(6)));
  const auto kind = static_cast<v1::InteractionKind>(1 + random.below(3));
  const bool either = random.below(2) == 0;
  const std::vector all{spawn(either ? "Ada" : "idler", at),
                        take_out(npc > 30 ? npc : npc * 97),
                        set_number(npc, "wealth", at.x),
                        set_rows(npc, {{"0:00", either ? "stage" : "stall", "dance"}}),
                        set_event("stage", either),
                        block(name, at, at.y / 4, 1, at.x),
                        unblock(name),
                        find_within(at, 5),
                        hold(npc, 20),
                        move_to(npc, at),
                        animate(npc, "attack"),
                        release(npc),
                        interact(1, npc, kind),
                        perform(1, either)};
  return all[random.below(all.size())];
}

std::string busy_fair(int strollers) {
  return absl::StrReplaceAll(kFair, {{"count: 8", "count: " + std::to_string(strollers)},
                                     {"radius: 4", "radius: 14"},
                                     {"green, do: idle", "green, do: stroll"},
                                     {"greeting: {range: 0}", "players: {reach: 30}"}});
}

// Two orders of any kind in each tick, which name the latest of the spawned as often as not.
Script any_orders(Random& random, std::uint32_t& spawned) {
  return [&random, &spawned](const Simulation& town) {
    while (town.find_npc(std::to_string(proto::kFirstSpawnedId + spawned + 1))) ++spawned;
    return std::vector{avatar_at(1, {50, 60}), command(any_order(random, spawned)),
                       command(any_order(random, spawned))};
  };
}

TEST(SlowOrders, ATownRestoredAmidAnyOrdersGoesOnAsItWouldHaveAndAForgeryIsRefusedOrRuns) {
  const auto world = world_from(busy_fair(60));
  Simulation town(world, {.threads = 1});
  Random random(2, 0, purpose("orders"));
  std::uint32_t spawned = 0;
  EXPECT_EQ(
      first_difference(world, town,
                       {.ticks = 1500, .every_ticks = 23, .script = any_orders(random, spawned)}),
      "");
  EXPECT_GT(spawned, 20);
  EXPECT_GT(town.counters().crowd.routes_round_blocks, 20);

  const std::vector<std::byte> save = save_of(town);
  EXPECT_GT(count_refused_forgeries(world, save, 200), 0);
}

TEST(OrdersAndSaves, WhatTheDirectorDidOutlastsARestoreAndThenAReload) {
  const auto world = world_from(kFair);
  Scene scene(world);
  const proto::NpcId bo =
      carry_out(scene, spawn("idler", glm::vec2(20, 20), "Bo")).npcs(0).npc_id();
  for (const v1::Order& order :
       {hold(bo, 30), animate(bo, "attack"), move_to(bo, {20, 30}, glm::vec2(30, 30)), take_out(6),
        set_rows(4, {{"0:00", "inn", "idle"}}), block("fence", {20, 25}, 6, 0),
        set_event("stage", true)}) {
    carry_out(scene, order);
  }
  const Simulation restored(world, {.threads = 1}, save_of(scene.town));
  EXPECT_EQ(restored.state_hash(), scene.town.state_hash());

  Simulation town(world_from(kFair, {}, world), {.threads = 1}, restored);
  for (int tick = 0; tick < 500; ++tick) town.tick();
  EXPECT_LT(distance_m(whereabouts(town, bo), {20, 30}), 0.11F);
  EXPECT_NEAR(whereabouts(town, bo).heading_rad(), 0, 0.05);
  EXPECT_EQ(animation_of(town, bo), "attack");
  EXPECT_EQ(town.find_npc("6"), std::nullopt);
  EXPECT_EQ(town.counters().open_events, 1);
  town.tick({command(set_event("stage", false))});
  EXPECT_EQ(whereabouts(town, 4).place(), "inn");
  EXPECT_EQ(town.tick({command(unblock("fence"))}).outcomes.at(0).refusal, Refusal::kNone);
  for (int tick = 0; tick < 100; ++tick) town.tick();
  EXPECT_FALSE(whereabouts(town, bo).held());
}

TEST(SlowOrders, AnyOrdersGiveTheSameStateOnAnyNumberOfThreads) {
  const std::string text = busy_fair(300);
  const auto run = [&](int threads) {
    const Options options{.threads = threads, .record_trace = true};
    auto world = world_from(text);
    auto town = std::make_unique<Simulation>(world, options);
    town->tick({avatar_at(1, {50, 60})});
    Random random(1, 0, purpose("orders"));
    std::uint32_t spawned = 0;
    std::set<int> kinds_done;
    std::vector<std::uint64_t> hashes;
    for (int tick = 1; tick <= 900; ++tick) {
      const std::vector given{any_order(random, spawned), any_order(random, spawned)};
      std::vector commands{command(given[0]), command(given[1])};
      if (tick % 400 == 0) commands.emplace_back(proto::SetClock{{2, tick * 50.0}});
      const proto::Changes changes = tick % 7 == 0 ? town->apply(commands) : town->tick(commands);
      for (const int at : {0, 1}) {
        if (changes.outcomes.at(at).refusal != Refusal::kNone) continue;
        kinds_done.insert(given[at].kind_case());
        spawned += given[at].has_spawn_npc() ? 1 : 0;
      }
      if (tick % 250 == 0) {
        world = world_from(text, {}, world);
        town = std::make_unique<Simulation>(world, options, *town);
      }
      if (tick % 100 == 0) hashes.push_back(town->state_hash());
    }
    EXPECT_EQ(kinds_done.size(), 14);
    return hashes;
  };
  EXPECT_EQ(run(1), run(3));
}

}  // namespace
}  // namespace townsfolk::sim::orders
