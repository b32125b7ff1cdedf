// How much later a frame comes through a gateway than from a server on its own.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "server/net/transport/system.h"
#include "tools/bench/cluster/meadows.h"
#include "tools/bench/cluster/measuring.h"
#include "tools/bench/clusters/bots.h"
#include "tools/bench/clusters/requests.h"

namespace townsfolk::bench {
namespace {

constexpr int kDelayBots = 100;
constexpr int kCueCount = 150;
// This is not a multiple of a tick, so cues fall at every moment within a tick.
constexpr std::chrono::milliseconds kCueEvery(167);

struct Delays {
  double frame_ms = 0;
  double cue_ms = 0;
};

// Measures from the order for a cue until a spectator reads it. It relies on no server's clock.
double cue_delay_median_ms(std::uint16_t port) {
  const Audience listener({{.position = kWestMeadow, .range_m = 10}}, {port},
                          std::chrono::milliseconds(1));
  listener.await_views();
  insist(port, hold_request(0));
  Commander director(port);
  std::vector<std::int64_t> ordered_at_us(kCueCount);
  auto due = std::chrono::steady_clock::now();
  for (int cue = 0; cue < kCueCount; ++cue) {
    std::this_thread::sleep_until(due += kCueEvery);
    ordered_at_us[cue] = net::now_us();
    v1::Request request;
    request.mutable_order()->mutable_animate_held_npc()->set_cue(std::to_string(cue));
    director.send(request);
  }
  sleep_s(1);
  const std::map<std::string, std::int64_t> heard = listener.sightings(0).cues_at_us;
  if (heard.size() != ordered_at_us.size()) {
    throw std::runtime_error(fmt::format("{} of {} cues were heard", heard.size(), kCueCount));
  }
  std::vector<std::int64_t> delays_us;
  delays_us.reserve(heard.size());
  for (const auto& [cue, at_us] : heard)
    delays_us.push_back(at_us - ordered_at_us.at(std::stoi(cue)));
  std::ranges::sort(delays_us);
  return static_cast<double>(delays_us[delays_us.size() / 2]) / 1000;
}

Delays measure_delays(std::uint16_t port, const std::string& name, Report& report) {
  Bots bots(port, kDelayBots);
  const double cue_ms = cue_delay_median_ms(port);
  const std::map<std::string, double> seen = bots.finish();
  report.note(name + ".visible_mean", seen.at("/visible_mean"), "NPCs");
  report.note(name + ".frame_delay_p50", seen.at("/frame_delay_ms/p50"), "ms");
  report.note(name + ".frame_delay_p99", seen.at("/frame_delay_ms/p99"), "ms");
  report.note(name + ".cue_delay_p50", cue_ms, "ms");
  report.at_least(name + ".clients_joined", seen.at("/joined"), kDelayBots);
  report.at_most(name + ".clients_dropped", seen.at("/dropped"), 0);
  return {seen.at("/frame_delay_ms/p50"), cue_ms};
}

Delays measure_plain_delays(const std::string& world_file, Report& report) {
  const RunningServer server({world_file, "--threads", "1"});
  await_walkers(server);
  return measure_delays(server.game_port(), "delay.plain", report);
}

void measure_delay(Report& report) {
  Cluster cluster({.world = meadows_world(10'000, 10'000), .columns = 1});
  const Delays plain = measure_plain_delays(cluster.world_file(), report);
  cluster.start(1, 1);
  await_walkers(cluster.holder(0));
  const Delays relayed = measure_delays(cluster.gateway_ports().at(0), "delay.gateway", report);

  report.note("delay.gateway.lag",
              1000 * metric_of(*cluster.gateways().at(0), "townsfolk_gateway_lag_seconds"), "ms");
  report.note("delay.added_to_cue", relayed.cue_ms - plain.cue_ms, "ms, there and back");
  report.at_most("delay.added_ms", relayed.frame_ms - plain.frame_ms, 50);
}

const Part kDelayPart("delay", [](Report& report) { run_guarded("delay", measure_delay, report); });

}  // namespace
}  // namespace townsfolk::bench
