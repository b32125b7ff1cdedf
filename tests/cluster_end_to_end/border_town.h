#pragma once

#include <gmock/gmock.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "tools/bench/clusters/audience.h"
#include "tools/bench/clusters/census.h"
#include "tools/bench/clusters/requests.h"

namespace townsfolk::bench {

// With two districts, this world's border is at x = 80. Nobody moves without an order.
inline constexpr std::string_view kBorderTownWorld = R"(format: 1
name: Twain
clock: {start: "08:00", day_length: 48min}
map: {size: [160, 80]}
places:
  - {name: west, at: [20, 20]}
  - {name: east, at: [140, 20]}
  - {name: gate, at: [79, 60]}
  - {name: inn, at: [20, 70], radius: 3}
schedules:
  westerner: [{at: "06:00", go: west, do: idle}, {at: "20:00", go: west, do: dance}]
  easterner: [{at: "06:00", go: east, do: idle}, {at: "20:00", go: east, do: dance}]
people:
  - {role: local, name: Wen, schedule: westerner}
  - {role: local, name: Eve, schedule: easterner}
  - {role: guard, name: Gus, schedule: [{at: "06:00", go: gate, do: idle}]}
  - {role: visitor, count: 0, schedule: [{at: "06:00", go: inn, do: idle}]}
)";
inline constexpr std::uint32_t kWen = 0;
inline constexpr std::uint32_t kEve = 1;
inline constexpr std::uint32_t kGus = 2;
inline constexpr int kBorderTownPeople = 3;
inline const Seat kOverBorderTown{.position = {80, 0, 40}, .range_m = 100, .verify = true};

inline constexpr int kShortLeaseS = 2;

inline void set_point(v1::Point& point, float x_m, float z_m) {
  point.set_x(x_m);
  point.set_z(z_m);
}

inline v1::Request walk_request(std::uint32_t npc_id, float x_m, float z_m) {
  v1::Request request;
  v1::MoveHeldNpc& move = *request.mutable_order()->mutable_move_held_npc();
  move.set_npc_id(npc_id);
  set_point(*move.mutable_to(), x_m, z_m);
  move.set_pace(6);
  return request;
}

inline v1::Request clock_request(std::int64_t day, const std::string& time_of_day) {
  v1::Request request;
  request.mutable_set_clock()->set_day(day);
  request.mutable_set_clock()->set_time_of_day(time_of_day);
  return request;
}

inline void expect_each_once(const Census& census) {
  EXPECT_EQ(census.lost, 0);
  EXPECT_EQ(census.extra, 0);
}

// The fixture starts only NATS. Requests go to the oldest gateway that is running.
class BorderTown : public ::testing::Test {
 protected:
  void TearDown() override {
    if (HasFailure()) std::cerr << cluster.logs();
  }

  std::uint16_t port() { return cluster.gateway_ports().at(0); }

  v1::Whereabouts whereabouts(std::uint32_t npc_id) {
    v1::Request request;
    request.mutable_order()->mutable_find_npcs()->add_npc_ids(npc_id);
    const v1::Done done = insist(port(), request).done();
    if (done.npcs_size() != 1) throw std::runtime_error("find_npcs did not give the one NPC");
    return done.npcs(0);
  }

  v1::Explanation explain(const std::string& npc) {
    v1::Request request;
    request.mutable_explain()->set_npc(npc);
    return insist(port(), request).explanation();
  }

  std::uint32_t spawn_visitor() {
    return demand(port(), spawn_request(0, "visitor")).done().npcs().at(0).npc_id();
  }

  double npcs_of(int district) {
    return metric_of(cluster.holder(district),
                     district_series("townsfolk_district_npcs", district));
  }

  static bool eventually(const std::function<bool()>& done) {
    return wait_until(done, kClusterPatienceS);
  }

  Cluster cluster{{.world = std::string(kBorderTownWorld), .lease_s = kShortLeaseS}};
};

}  // namespace townsfolk::bench
