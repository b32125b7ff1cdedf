#include <numbers>

#include "tests/orders/orders.h"

namespace townsfolk::sim::orders {
namespace {

constexpr float kAcross = std::numbers::pi_v<float> / 2;

// A wall along x = 30 has two gateways of 4 m, at z = 10 and z = 40. Forty porters cross it on the
// hour, each hour being two minutes.
std::shared_ptr<const world::World> walled_town(const std::string& more_places = "") {
  std::string map = "type octile\nheight 50\nwidth 60\nmap\n";
  for (int z = 0; z < 50; ++z) {
    const bool gateway = (z >= 8 && z < 12) || (z >= 38 && z < 42);
    map += std::string(29, '.') + (gateway ? ".." : "@@") + std::string(29, '.') + "\n";
  }
  return world_from(R"(
clock: {start: "08:59"}
map: {file: town.map}
people:
  - role: porter
    count: 40
    schedule:
      - {at: 8:00, go: west, do: idle}
      - {at: 9:00, go: depot, do: idle}
      - {at: 10:00, go: west, do: idle}
      - {at: 11:00, go: depot, do: idle}
places:
  - {name: west, at: [8, 10], radius: 5}
  - {name: east, tags: depot, at: [45, 10], radius: 5}
)" + more_places,
                    {{"town.map", map}});
}

struct Crossings {
  int north = 0;
  int south = 0;
  bool operator==(const Crossings&) const = default;
};

Crossings count_crossings_until(Scene& scene, const std::string& time) {
  Crossings eastward;
  for (proto::Truth last = scene.town.truth(); scene.town.now() < moment(time);) {
    scene.tick();
    const proto::Truth now = scene.town.truth();
    for (std::size_t npc = 0; npc < now.size(); ++npc) {
      const int step = int{now[npc].position.x > 30} - int{last[npc].position.x > 30};
      (now[npc].position.z < 25 ? eastward.north : eastward.south) += step;
    }
    last = now;
  }
  return eastward;
}

TEST(SlowGates, AClosedGateSendsACrowdRoundAndOpeningItBringsThemBack) {
  Scene scene(walled_town());
  EXPECT_EQ(count_crossings_until(scene, "09:59"), (Crossings{40, 0}));
  // It shuts on them when they are under way.
  scene.run_until("10:02");
  carry_out(scene, block("gate", {30, 10}, 4, 0.2F, kAcross));
  EXPECT_EQ(count_crossings_until(scene, "10:59"), (Crossings{0, -40}));
  EXPECT_EQ(scene.count_doing("idle"), 40);

  // They have set out for the far gateway when it opens.
  scene.run_until("11:04");
  for (const proto::TrueNpc& npc : scene.town.truth()) EXPECT_GT(npc.position.z, 9);
  carry_out(scene, unblock("gate"));
  EXPECT_EQ(count_crossings_until(scene, "11:59"), (Crossings{40, 0}));
  EXPECT_EQ(scene.count_doing("idle"), 40);
  EXPECT_TRUE(scene.entries(TraceEvent::Kind::kUnreachable).empty());
  EXPECT_EQ(scene.town.counters().crowd.stuck_rescues, 0);
}

TEST(SlowGates, TheStrandedWaitWithoutSearchingAndSetOutWhenAWayOpens) {
  Scene scene(walled_town());
  carry_out(scene, block("north", {30, 10}, 4, 0, kAcross));
  carry_out(scene, block("south", {30, 40}, 4, 0, kAcross));
  scene.run_until("09:05");
  EXPECT_EQ(scene.town.explain(0).status, "stranded: no way leads to east");
  for (int x = 10; x < 20; ++x) carry_out(scene, block("cart", {x, 30}, 3, 2));
  scene.run_ticks(5);
  EXPECT_EQ(scene.town.counters().crowd.routes_unreachable, 40);

  carry_out(scene, unblock("south"));
  EXPECT_EQ(count_crossings_until(scene, "09:59"), (Crossings{0, 40}));
  EXPECT_EQ(scene.count_doing("idle"), 40);
}

TEST(SlowGates, ThoseCutOffFromTheNearestPlaceTakeAnotherWithItsTag) {
  for (const bool is_under_way : {false, true}) {
    Scene scene(walled_town("  - {name: yard, tags: depot, at: [2, 48], radius: 5}\n"));
    if (is_under_way) scene.run_until("09:01");
    carry_out(scene, block("wall", {30, 25}, 50, 0, kAcross));
    scene.run_until("09:59");
    EXPECT_EQ(scene.entries(TraceEvent::Kind::kUnreachable).empty(), !is_under_way);
    for (proto::NpcId npc = 0; npc < 40; ++npc) {
      EXPECT_EQ(scene.town.explain(npc).status, "idle at yard");
    }
  }
}

}  // namespace
}  // namespace townsfolk::sim::orders
