// A stored cluster that uses every feature, and the dump that its own release made of it.
// golden/README.md says how to add one.
#include <absl/strings/str_replace.h>

#include <fstream>

#include "tests/cluster_end_to_end/border_town.h"
#include "tests/cluster_end_to_end/town_dump.h"
#include "tests/support/files.h"

namespace townsfolk::bench {
namespace {

constexpr const char* kRichGolden = "tests/cluster_end_to_end/golden/format-1.1-rich";
constexpr const char* kNewRichGolden = "tests/cluster_end_to_end/golden/new-rich";

// The first id of each entry of the world's people.
constexpr std::uint32_t kCrier = 1;
constexpr std::uint32_t kGuards = 2;
constexpr std::uint32_t kCommuters = 5;
constexpr std::uint32_t kNeighbours = 10;
constexpr std::uint32_t kPoor = 16;

class SlowClusterRichGolden : public BorderTown {
 protected:
  SlowClusterRichGolden() {
    std::ofstream(cluster.world_file())
        << test::read_file(std::filesystem::path(kRichGolden) / "world.yaml");
  }

  void order(const std::function<void(v1::Order&)>& fill) {
    v1::Request request;
    fill(*request.mutable_order());
    demand(port(), request);
  }

  // Gives one of each durable order. Round 0 goes into the checkpoints, and round 1 is only in the
  // log.
  void give_lasting_orders(std::uint32_t round) {
    const std::string suffix = std::to_string(round);
    order([&](v1::Order& one) {
      one.mutable_spawn_npc()->set_like("neighbour");
      one.mutable_spawn_npc()->set_name("Guest" + suffix);
      set_point(*one.mutable_spawn_npc()->mutable_position(), 30, 30);
    });
    order([&](v1::Order& one) { one.mutable_remove_npc()->set_npc_id(kNeighbours + round); });
    order([&](v1::Order& one) {
      one.mutable_set_attributes()->set_npc_id(kPoor + round);
      v1::AttributeValue& value = *one.mutable_set_attributes()->add_attributes();
      value.set_name("wealth");
      value.set_number(17 + round);
    });
    order([&](v1::Order& one) {
      one.mutable_set_schedule()->set_npc_id(kCommuters + round);
      if (round == 1) return one.mutable_set_schedule()->set_name("sentry");
      v1::SetSchedule::Row& row = *one.mutable_set_schedule()->add_rows();
      row.set_at("7:30");
      row.set_go("podium");
      row.set_activity("idle");
    });
    order([&](v1::Order& one) {
      one.mutable_set_goal()->set_npc_id(kPoor + round);
      one.mutable_set_goal()->set_days(2);
      one.mutable_set_goal()->add_targets()->set_attribute("wealth");
      one.mutable_set_goal()->mutable_targets(0)->set_at_least(40 + round);
    });
    order([&](v1::Order& one) {
      one.mutable_block_ground()->set_name("cart" + suffix);
      set_point(*one.mutable_block_ground()->mutable_centre(), round == 0 ? 60 : 140, 60);
      one.mutable_block_ground()->set_length_m(4);
      one.mutable_block_ground()->set_width_m(2);
    });
    order([&](v1::Order& one) {
      one.mutable_change_food()->set_habitat("pond");
      one.mutable_change_food()->set_add_kg(1);
    });
  }

  void teleport(std::uint32_t npc_id, float x_m) {
    demand(port(), hold_request(npc_id));
    v1::Request request = walk_request(npc_id, x_m, 76);
    request.mutable_order()->mutable_move_held_npc()->set_teleport(true);
    demand(port(), request);
  }

  bool someone_talks() {
    v1::Request request;
    request.mutable_order()->mutable_find_npcs();
    return std::ranges::any_of(insist(port(), request).done().npcs(),
                               [](const v1::Whereabouts& one) { return one.activity() == "talk"; });
  }

  void live_a_morning() {
    give_lasting_orders(0);
    order([](v1::Order& one) {
      one.mutable_set_creature_goal()->set_species("minnow");
      one.mutable_set_creature_goal()->set_spawn_at("pond");
    });
    order([](v1::Order& one) {
      one.mutable_set_place_event()->set_place("podium");
      one.mutable_set_place_event()->set_open(true);
    });
    demand(port(), speed_request(10));
    cluster.await("it is 11:00", [&] { return explain("Tom").now().second() > 11 * 3600; });
    demand(port(), speed_request(1));
    demand(port(), hold_request(kGuards));
    order([](v1::Order& one) {
      one.mutable_animate_held_npc()->set_npc_id(kGuards);
      one.mutable_animate_held_npc()->set_animation("salute");
    });
    order([](v1::Order& one) {
      one.mutable_emit_stimulus()->set_name("fanfare");
      one.mutable_emit_stimulus()->set_place("yard");
    });
    cluster.await("the crier has feelings", [&] { return explain("Tom").mind().emotions_size(); });
    cluster.await("two NPCs talk", [&] { return someone_talks(); });
  }

  void kill_everything() {
    for (RunningServer* node : cluster.gateways()) Cluster::end(*node, SIGKILL);
    for (RunningServer* node : cluster.servers()) Cluster::end(*node, SIGKILL);
    cluster.nats().stop(SIGTERM);
  }

  void expect_golden_town() {
    const std::string dump = test::read_file(std::filesystem::path(kRichGolden) / "dump.json");
    expect_dump_matches(nlohmann::json::parse(dump), dump_town(cluster));
    // The dump cannot show blocks, but unblock_ground succeeds only for a block that exists.
    for (const char* name : {"cart0", "cart1"}) {
      order([&](v1::Order& one) { one.mutable_unblock_ground()->set_name(name); });
    }
  }

  void start_with(const Flags& flags) {
    for (int added = 0; added < 2; ++added) cluster.add_server(joined({"--hold", "1"}, flags));
    cluster.start(0, 1);
  }

  void open(const std::filesystem::path& golden, const Flags& flags = {}) {
    kill_everything();
    cluster.nats().replace_streams(golden / "streams");
    cluster.nats().start_again();
    start_with(flags);
  }
};

TEST_F(SlowClusterRichGolden, OpensAsItsOwnReleaseOpenedIt) {
  open(kRichGolden);
  expect_golden_town();
  const double paused_at_s = explain("Tom").now().second();
  demand(port(), pause_request(false));
  EXPECT_TRUE(eventually([&] { return explain("Tom").now().second() > paused_at_s + 60; }));
}

TEST_F(SlowClusterRichGolden, ComesBackWholeFromTheBackupOfAMistakenChange) {
  const std::string world = test::read_file(cluster.world_file());
  std::ofstream(cluster.world_file())
      << absl::StrReplaceAll(world, {{"role: neighbour, count: 6", "role: neighbour, count: 1"}});
  open(kRichGolden, {"--change-world"});
  EXPECT_FALSE(Commander(port()).ids_in_role("").contains(kNeighbours + 2));
  for (RunningServer* node : cluster.gateways()) Cluster::end(*node, SIGKILL);
  for (RunningServer* node : cluster.servers()) Cluster::end(*node, SIGTERM);

  std::ofstream(cluster.world_file()) << world;
  start_with({"--restore-backup", "1"});
  expect_golden_town();
}

// The town is paused before its last checkpoints, so opening it runs only one tick.
TEST_F(SlowClusterRichGolden, DISABLED_WriteThisFormat) {
  cluster.start(2, 1);
  live_a_morning();
  demand(port(), pause_request(true));
  std::this_thread::sleep_for(std::chrono::seconds(1));
  for (RunningServer* node : cluster.servers()) Cluster::end(*node, SIGTERM);
  cluster.start(2, 0);
  ASSERT_TRUE(
      eventually([&] { return cluster.sum_over_servers("townsfolk_checkpoints_total") == 2; }));
  give_lasting_orders(1);
  teleport(kNeighbours + 2, 150);
  teleport(kCrier, 10);
  ASSERT_TRUE(eventually([&] { return cluster.sum_over_servers(kCrossingsSeries) >= 2; }));
  std::this_thread::sleep_for(std::chrono::seconds(2));
  kill_everything();

  const std::filesystem::path golden = kNewRichGolden;
  ASSERT_TRUE(create_directories(golden));
  copy(cluster.nats().streams(), golden / "streams", std::filesystem::copy_options::recursive);
  std::filesystem::copy(cluster.world_file(), golden / "world.yaml");
  cluster.nats().start_again();
  open(golden);
  std::ofstream(golden / "dump.json") << dump_town(cluster).dump(1) << '\n';
}

}  // namespace
}  // namespace townsfolk::bench
