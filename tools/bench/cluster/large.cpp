// Towns from `townsfolk new` that are large enough to be worth dividing.
#include <csignal>
#include <stdexcept>

#include "server/net/transport/system.h"
#include "tools/bench/cluster/measuring.h"
#include "tools/bench/clusters/bots.h"

namespace townsfolk::bench {
namespace {

constexpr int kHalvedTownNpcs = 200'000;
// A third of ten million, in districts of about 100,000.
constexpr int kVastTownNpcs = 3'400'000;
constexpr int kVastTownSide = 6;
constexpr int kLargeTownBots = 100;
constexpr double kLargeSpanS = 20;
constexpr double kLargeWholeAgainS = 30;

std::string make_town(const TemporaryFolder& folder, int npcs) {
  const std::filesystem::path town = folder.path() / std::to_string(npcs);
  for (const Flags& line :
       {Flags{"new", town, "--plain", "--npcs", std::to_string(npcs)}, Flags{"check", town}}) {
    // `check` bakes the level, so that no server's start includes that.
    Process process(line);
    if (process.wait(600).status != 0) throw std::runtime_error(process.errors());
  }
  return town / "world.yaml";
}

void note_holder(const std::string& name, const ServerSpan& span, int district, Report& report) {
  const double npcs = span.after.at(district_series("townsfolk_district_npcs", district));
  report.note(name + ".npcs", npcs, "NPCs");
  report.note(name + ".walking_share", span.after.at("townsfolk_npcs_walking") / npcs, "");
  report.note(name + ".cpu", cores_of(span), "cores");
  report.note(name + ".memory", span.after.at("process_resident_memory_bytes") / 1e6, "MB");
  report.note(name + ".published", span.rise("townsfolk_published_bytes_total") / span.seconds,
              "bytes a second");
  const double tick_s = span.rise("townsfolk_tick_duration_seconds_sum") / span.ticks();
  report.note(name + ".tick_mean", 1e3 * tick_s, "ms");
  report.note(name + ".detail_shed", span.after.at("townsfolk_detail_shed_level"), "levels");
  report.at_least(name + ".ticks_per_s", span.ticks() / span.seconds, 19.5);
}

bool has_ticked(const RunningServer& server) {
  return metric_of(server, "townsfolk_tick_duration_seconds_count") > 0;
}

double seconds_since(std::int64_t then_us) {
  return static_cast<double>(net::now_us() - then_us) / 1e6;
}

// These bots do not verify, as samples would be most of what is published.
void note_watched_costs(Cluster& cluster, Report& report) {
  Bots bots(cluster.gateway_ports().at(0), kLargeTownBots, {});
  sleep_s(5);
  const double nats_before_s = cluster.nats().process().cpu_s();
  const std::vector<ServerSpan> spans =
      watch_nodes({&cluster.holder(0), cluster.gateways().at(0)}, kLargeSpanS);
  report.note("large.nats.cpu",
              (cluster.nats().process().cpu_s() - nats_before_s) / spans[0].seconds, "cores");
  note_holder("large.half", spans[0], 0, report);
  report.note("large.gateway.cpu", cores_of(spans[1]), "cores");
  report.note("large.gateway.cells", spans[1].after.at("townsfolk_gateway_cells"), "cells");
  report.note("large.gateway.memory", spans[1].after.at("process_resident_memory_bytes") / 1e6,
              "MB");
  report.note("large.bots.visible_mean", bots.finish().at("/visible_mean"), "NPCs");
}

void measure_halves(const std::string& world, Report& report) {
  Cluster cluster({.world_file = world});
  cluster.start(3, 1);
  await_walkers(cluster.holder(0));
  note_watched_costs(cluster, report);

  Bots bots(cluster.gateway_ports().at(0), kLargeTownBots, {"--verify"});
  sleep_s(5);
  const std::int64_t killed_at_us = net::now_us();
  Cluster::end(cluster.holder(1), SIGKILL);
  cluster.await("a standby's first tick", [&] {
    const RunningServer* holder = cluster.find_holder(1);
    return holder != nullptr && has_ticked(*holder);
  });
  cluster.await_steady();
  report.at_most("large.half.takeover_s", seconds_since(killed_at_us), kLargeWholeAgainS);
  sleep_s(5);
  const std::map<std::string, double> seen = bots.finish();
  report.at_least("large.bots.compared", seen.at("/compared"), 1);
  report.at_most("large.bots.mismatches", seen.at("/mismatches"), 0);
  report.at_most("large.bots.dropped", seen.at("/dropped"), 0);
  report_census(take_census(cluster, first_ids(kHalvedTownNpcs)), "large", report);
}

// The other districts have no holder, so that this shows what their NPCs cost one that does.
void measure_one_of_many(const std::string& world, Report& report) {
  Cluster cluster({.columns = kVastTownSide, .rows = kVastTownSide, .world_file = world});
  RunningServer& server = cluster.add_server();
  cluster.await("a first checkpoint",
                [&] { return metric_of(server, "townsfolk_checkpoints_total") > 0; });
  await_walkers(server);
  note_holder("large.one_of_36", watch_nodes({&server}, kLargeSpanS).at(0), 0, report);

  Cluster::end(server, SIGTERM);
  const RunningServer& heir = cluster.add_server();
  const std::int64_t ready_at_us = net::now_us();
  cluster.await("a restore", [&] { return has_ticked(heir); });
  report.note("large.one_of_36.restore", seconds_since(ready_at_us), "s");
  report.at_least("large.one_of_36.restored_npcs",
                  metric_of(heir, district_series("townsfolk_district_npcs", 0)), 1);
}

void measure_large_towns(Report& report) {
  const TemporaryFolder folder;
  measure_halves(make_town(folder, kHalvedTownNpcs), report);
  measure_one_of_many(make_town(folder, kVastTownNpcs), report);
}

const Part kLargePart("large",
                      [](Report& report) { run_guarded("large", measure_large_towns, report); });

}  // namespace
}  // namespace townsfolk::bench
