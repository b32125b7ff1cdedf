// Seats, hours, queues, service and rings of slots.
#include <set>

#include "tests/social/worlds.h"

namespace townsfolk::sim {
namespace {

// The seats are at (30, 29.6) and (30, 30.4). The people start on the green.
std::string bench_world(int people) {
  return kOpenGround + fmt::format(R"(places:
  - {{name: green, at: [15, 30], radius: 3}}
  - {{name: bench, at: [30, 30], facing: 0, seats: [{{at: [0, -0.4]}}, {{at: [0, 0.4], facing: 90}}]}}
people:
  - {{role: a, count: {}, schedule: [{{at: 6:00, go: green, do: idle}}, {{at: 8:00, go: bench, do: sit}},
                                    {{at: 9:00, go: green, do: idle}}]}}
)",
                                   people);
}

// NPC 0 keeps the stall from the time given, and the others come to buy once.
std::string stall_world(const std::string& queue, const std::string& keeper_at, int customers) {
  return kOpenGround + kSale +
         fmt::format(R"(places:
  - {{name: green, at: [30, 40], radius: 4}}
  - {{name: shed, at: [30, 17]}}
  - {{name: stall, at: [30, 20], facing: 90, capacity: 1, queue: {}, service: {{by: keep_stall, scene: sale}}}}
templates:
  shop: [selector: [sequence: [visit: stall, log: served], log: unserved], log: done, go: post, rest]
people:
  - {{role: merchant, schedule: [{{at: 6:00, go: shed, do: idle}}, {{at: {}, go: stall, do: keep_stall}}]}}
  - {{role: a, count: {}, schedule: [{{at: 6:00, go: green, do: idle}}, {{at: 8:00, spread: 10min, go: green, do: shop}}]}}
)",
                     queue, keeper_at, customers);
}

int count_logged(const Scene& scene, const std::string& message) {
  return static_cast<int>(std::ranges::count(logged(scene), message));
}

v1::Order join_queue(const std::string& place) {
  v1::Order order;
  order.mutable_join_queue()->set_avatar_id(1);
  order.mutable_join_queue()->set_place(place);
  return order;
}

v1::Order take_seat(const std::string& place, std::uint32_t seat) {
  v1::Order order;
  order.mutable_take_seat()->set_avatar_id(1);
  order.mutable_take_seat()->set_place(place);
  order.mutable_take_seat()->set_seat(seat);
  return order;
}

v1::Order leave_place(const std::string& place) {
  v1::Order order;
  order.mutable_leave_place()->set_avatar_id(1);
  order.mutable_leave_place()->set_place(place);
  return order;
}

TEST(Seats, ASeatedNpcIsExactlyOnItsSeatAndClientsAreTold) {
  Scene scene(bench_world(2));
  SeenProperties seen(scene);
  scene.run_until("08:40");
  ASSERT_EQ(scene.notes("seat_taken").size(), 2U);
  for (const Note& note : scene.notes("seat_taken")) {
    const bool is_first = note.number("seat") == 0;
    EXPECT_LT(away_m(scene.town, note.id, {30, is_first ? 29.6F : 30.4F}), 0.002F);
    const glm::vec2 facing = is_first ? glm::vec2(1, 0) : glm::vec2(0, 1);
    EXPECT_GT(glm::dot(scene.town.pose_of(note.id).facing, facing), 0.99F);
    EXPECT_EQ(seen.of(note.id, "seat_place"), proto::PropertyValue(std::string("bench")));
    EXPECT_EQ(seen.of(note.id, "seat"), whole(is_first ? 0 : 1));
    EXPECT_EQ(orders::animation_of(scene.town, note.id), "sit");
  }
  scene.run_until("09:30");
  EXPECT_EQ(scene.measure("seats_occupied"), 0);
  EXPECT_EQ(seen.of(0, "seat_place"), proto::PropertyValue());
  EXPECT_EQ(seen.of(0, "seat"), proto::PropertyValue());
}

TEST(Seats, NoneIsEverShared) {
  Scene scene(kOpenGround +
              R"(kinds: {bench: {tags: [bench], seats: [{at: [0, -0.4]}, {at: [0, 0.4]}]}}
places: [{name: green, at: [30, 30], radius: 4}, {is: bench, at: [22, 30]}, {is: bench, at: [38, 30]}]
people:
  - role: a
    count: 14
    schedule: [{at: 6:00, go: green, do: idle}, {at: 8:00, spread: 1h, go: bench, do: sit},
               {at: 9:00, spread: 2h, go: green, do: idle}]
)");
  std::map<std::pair<std::string, double>, proto::NpcId> sitters;
  scene.on_tick = [&](const proto::Changes&) {
    for (const Note& note : scene.town.notes()) {
      const std::pair seat(note.text("place"), note.number("seat"));
      if (note.event == "seat_left") sitters.erase(seat);
      if (note.event != "seat_taken") continue;
      EXPECT_TRUE(sitters.emplace(seat, note.id).second);
    }
    scene.town.check_invariants();
  };
  scene.run_until("11:30");
  EXPECT_GT(scene.notes("seat_taken").size(), 4U);
  EXPECT_THAT(sitters, IsEmpty());
}

TEST(Seats, OneOffTheGroundIsTakenAndLeft) {
  Scene scene(world_from(kLevel + R"(places:
  - {name: green, at: [5, 10], radius: 1}
  - {name: wall, at: [14, 10], facing: 0, seats: [{at: [1.3, 0], facing: 180}]}
people: [{role: a, schedule: [{at: 6:00, go: green, do: idle}, {at: 8:00, go: wall, do: sit}, {at: 8:30, go: green, do: idle}]}]
)",
                         level(20, 20, [](int x, int) { return x == 15; })));
  scene.run_until("08:25");
  EXPECT_LT(away_m(scene.town, 0, {15.3F, 10}), 0.002F);
  scene.run_until("08:50");
  EXPECT_LT(away_m(scene.town, 0, {5, 10}), 1.5F);
}

TEST(Seats, NpcsLeaveAPlayerItsSeatUntilItGoes) {
  Scene scene(bench_world(2));
  scene.tick({orders::avatar_at(1, {30, 29.6F})});
  const v1::PlaceUse use = orders::carry_out(scene, take_seat("bench", 0)).place_use();
  EXPECT_NEAR(use.position().z(), 29.6, 0.01);
  scene.run_until("08:25");
  ASSERT_EQ(scene.count_doing("sit"), 1);
  EXPECT_EQ(scene.notes("seat_taken").back().number("seat"), 1);
  EXPECT_EQ(scene.order(take_seat("bench", 1)).refusal, orders::Refusal::kNotNow);
  orders::carry_out(scene, leave_place("bench"));
  scene.tick({orders::avatar_at(1, {50, 50})});
  scene.run_until("08:55");
  EXPECT_EQ(scene.count_doing("sit"), 2);
  EXPECT_EQ(scene.measure("seats_occupied"), 2);
  scene.town.check_invariants();
}

const std::string kTavern = kOpenGround + kSale + R"(places:
  - {name: green, at: [15, 30], radius: 3}
  - {name: boar, at: [30, 25], radius: 2, open: "07:00", close: "10:00", service: {by: keep_stall, scene: sale, at: seats}}
  - {name: table, inside: boar, at: [30, 32], seats: [{at: [-0.9, 0]}, {at: [0.9, 0]}, {at: [0, -0.9]}, {at: [0, 0.9]}]}
people:
  - {role: barkeep, schedule: [{at: 6:00, go: boar, do: keep_stall}]}
  - {role: a, count: 4, schedule: [{at: 6:00, go: green, do: idle}, {at: 8:00, spread: 10min, go: table, do: sit},
                                   {at: 20:00, go: green, do: dance}]}
)";

TEST(Hours, ClosingEmptiesAPlaceAndThoseInsideIt) {
  Scene scene(kOpenGround + R"(places:
  - {name: green, at: [10, 30], radius: 3}
  - {name: boar, at: [30, 25], radius: 3, open: "07:00", close: "08:30"}
  - {name: table, inside: boar, at: [30, 32], seats: [{at: [-0.9, 0]}, {at: [0.9, 0]}, {at: [0, 0.9]}]}
people:
  - {role: a, count: 3, schedule: [{at: 7:30, go: table, do: sit}, {at: 20:00, go: green, do: dance}]}
  - {role: b, count: 5, schedule: [{at: 7:30, go: boar, do: idle}, {at: 20:00, go: green, do: dance}]}
)");
  scene.run_until("08:29");
  EXPECT_EQ(scene.measure("seats_occupied"), 3);
  EXPECT_EQ(scene.count_doing("idle"), 5);
  scene.run_until("08:40");
  EXPECT_EQ(scene.measure("seats_occupied"), 0);
  EXPECT_EQ(scene.count_doing("idle"), 0);
  std::set<proto::Tick> ticks;
  for (const Scene::Entry& entry : scene.entries(Kind::kActivityEnded)) ticks.insert(entry.tick);
  EXPECT_GT(ticks.size(), 3U) << "They leave over a few minutes.";
  scene.run_until("09:10");
  EXPECT_EQ(scene.count_doing("dance"), 8);
  scene.town.check_invariants();
}

TEST(Service, TheKeeperWalksToTheSeatsInOrderOfArrival) {
  Scene scene(kTavern);
  Ids served;
  scene.on_tick = [&](const proto::Changes&) {
    for (const Note& note : scene.town.notes()) {
      if (note.event != "scene_ended" || note.text("part") != "customer") continue;
      served.push_back(note.id);
      EXPECT_EQ(note.number("completed"), 1);
      EXPECT_LT(apart_m(scene.town, 0, note.id), 2);
      EXPECT_NEAR(away_m(scene.town, note.id, {30, 32}), 0.9, 0.002);
    }
  };
  scene.run_until("09:50");
  EXPECT_EQ(served.size(), 4U);
  EXPECT_EQ(served, ids_in(scene.notes("seat_taken")));
  EXPECT_THAT(scene.notes("seat_left"), IsEmpty());
  EXPECT_LT(away_m(scene.town, 0, {30, 25}), 2.5F);
}

TEST(Queues, StandInALineUntilAKeeperComesAndAreServedInOrder) {
  Scene scene(stall_world("{spacing: 0.9}", "9:00", 6));
  scene.run_until("08:59");
  EXPECT_THAT(scene.notes("scene_started"), IsEmpty());
  const Ids line = ids_in(scene.notes("queue_joined"));
  ASSERT_EQ(line.size(), 6U);
  for (std::size_t index = 0; index < line.size(); ++index) {
    const NpcPose pose = scene.town.pose_of(line[index]);
    EXPECT_NEAR(pose.position.x, 30, 0.2) << index;
    EXPECT_LT(pose.facing.y, -0.9F) << index;
    if (index == 0) continue;
    EXPECT_NEAR(pose.position.z - spot_of(scene.town, line[index - 1]).y, 0.9, 0.2) << index;
  }
  scene.run_until("10:10");
  EXPECT_EQ(ids_in(scene.notes("queue_left")), line);
  EXPECT_EQ(count_logged(scene, "served"), 6);
  EXPECT_EQ(town_value(scene.town, "sold"), 6);
  EXPECT_EQ(town_value(scene.town, "bought"), 6);
  scene.town.check_invariants();
}

TEST(Queues, OneWhoFindsTheMostWaitingGivesUp) {
  Scene scene(stall_world("{most: 3}", "9:00", 7));
  scene.run_until("08:59");
  EXPECT_EQ(scene.notes("queue_joined").size(), 3U);
  EXPECT_EQ(count_logged(scene, "done"), 4);
  scene.run_until("09:40");
  EXPECT_EQ(count_logged(scene, "served"), 3);
}

TEST(Queues, PatienceRunsOutWithNoKeeper) {
  Scene scene(stall_world("{patience: 10s}", "20:00", 3));
  scene.run_until("09:00");
  EXPECT_EQ(count_logged(scene, "done"), 3);
  EXPECT_EQ(count_logged(scene, "served"), 0);
  EXPECT_EQ(scene.measure("queued"), 0);
  EXPECT_EQ(town_value(scene.town, "bought"), 0);
  const std::vector<Scene::NoteEntry> joined = scene.notes("queue_joined");
  const std::vector<Scene::NoteEntry> left = scene.notes("queue_left");
  ASSERT_EQ(ids_in(left), ids_in(joined));
  ASSERT_THAT(left, Not(IsEmpty()));
  for (std::size_t index = 0; index < left.size(); ++index) {
    EXPECT_NEAR(static_cast<double>(left[index].tick - joined[index].tick), 200, 20);
  }
}

TEST(Queues, OneWhoFindsALineFullTriesAnotherPlaceOfTheTag) {
  Scene scene(kOpenGround +
              R"(kinds: {well: {tags: [well], facing: 90, capacity: 1, queue: {most: 2}}}
places: [{name: green, at: [20, 35], radius: 2}, {is: well, at: [20, 20]}, {is: well, at: [35, 20]}]
templates:
  draw: [wait: 15s, log: drawn, {end: success}]
  fetch: [{visit: {to: well, do: draw}, result: success}, go: post, rest]
people: [{role: a, count: 4, schedule: [{at: 6:00, go: green, do: idle}, {at: 8:00, go: green, do: fetch}]}]
)");
  scene.run_until("09:40");
  EXPECT_EQ(count_logged(scene, "drawn"), 4);
  std::set<std::string> wells;
  for (const Note& note : scene.notes("queue_joined")) wells.insert(note.text("place"));
  EXPECT_EQ(wells.size(), 2U);
}

TEST(Queues, APlayerWhoJoinsFirstIsServedFirst) {
  Scene scene(stall_world("{spacing: 0.8}", "8:45", 3));
  scene.tick({orders::avatar_at(1, {30, 22})});
  const v1::PlaceUse use = orders::carry_out(scene, join_queue("stall")).place_use();
  EXPECT_EQ(use.ahead(), 0U);
  EXPECT_FALSE(use.has_turn());
  const glm::vec2 spot(use.position().x(), use.position().z());
  scene.tick({orders::avatar_at(1, spot)});
  // A player who stands ready at the front keeps its turn while the keeper is away.
  scene.run_until("08:44");
  EXPECT_EQ(scene.measure("queued"), 4);
  for (proto::NpcId npc = 1; npc <= 3; ++npc) EXPECT_GT(spot_of(scene.town, npc).y, spot.y + 0.5F);
  ASSERT_TRUE(run_to(scene, 20, [&] { return !scene.notes("queue_left").empty(); }));
  EXPECT_EQ(scene.notes("queue_left")[0].number("avatar"), 1);
  EXPECT_EQ(scene.notes("queue_left")[0].number("served"), 1);
  scene.tick({orders::avatar_at(1, {50, 50})});
  scene.run_until("09:30");
  EXPECT_EQ(count_logged(scene, "served"), 3);
}

TEST(Queues, APlayerJoinsAtTheEndAndMayLeave) {
  Scene scene(stall_world("{spacing: 0.8}", "20:00", 3));
  scene.run_until("08:45");
  ASSERT_EQ(scene.measure("queued"), 3);
  const glm::vec2 last = spot_of(scene.town, scene.notes("queue_joined").back().id);
  scene.tick({orders::avatar_at(1, {5, 5})});
  EXPECT_EQ(scene.order(join_queue("stall")).refusal, orders::Refusal::kNotNow);
  scene.tick({orders::avatar_at(1, last + glm::vec2(0, 0.8F))});
  EXPECT_EQ(orders::carry_out(scene, join_queue("stall")).place_use().ahead(), 3U);
  orders::carry_out(scene, leave_place("stall"));
  EXPECT_EQ(scene.measure("queued"), 3);
  scene.town.check_invariants();
}

TEST(Service, AStallSellsAsMuchWatchedAsUnwatched) {
  const auto world = world_from(
      absl::StrReplaceAll(stall_world("{most: 10}", "7:00", 12),
                          {{"log: done, go: post, rest]",
                            "go: post, wait: 1s, {end: success}]\n  shops: {loop: [run: shop]}"},
                           {"do: shop}", "do: shops}"}}));
  const auto count_sales = [&](bool is_watched) {
    Scene scene(world, {.threads = 1, .full_detail_npcs_max = 0});
    const proto::PlaceAvatar watcher{
        .avatar = 1, .position = {35, 0, 25}, .view_range_m = 60, .spectator = true};
    if (is_watched) scene.tick({watcher});
    scene.run_until("13:00");
    EXPECT_EQ(town_value(scene.town, "sold"), town_value(scene.town, "bought"));
    return town_value(scene.town, "sold");
  };
  const double watched = count_sales(true);
  EXPECT_GT(watched, 40);
  EXPECT_NEAR(count_sales(false), watched, 0.1 * watched);
}

TEST(Slots, RowsFillFromTheInside) {
  for (const int people : {5, 9}) {
    Scene scene(kOpenGround + fmt::format(R"(places:
  - {{name: green, at: [18, 30], radius: 3}}
  - {{name: stage, at: [30, 30], slots: {{ring: 6, radius: 3, rows: 3}},
     event: {{when: dance, reach: 25, invite: watch, willingness: 1}}}}
people:
  - {{role: dancer, schedule: [{{at: 6:00, go: stage, do: dance}}]}}
  - {{role: a, count: {}, schedule: [{{at: 6:00, go: green, do: idle}}]}}
)",
                                          people));
    scene.run_until("08:45");
    ASSERT_EQ(scene.count_doing("watch"), people);
    int innermost = 0;
    for (int npc = 1; npc <= people; ++npc) {
      innermost += away_m(scene.town, npc, {30, 30}) < 3.35F ? 1 : 0;
    }
    EXPECT_EQ(innermost, std::min(people, 6));
  }
}

}  // namespace
}  // namespace townsfolk::sim
