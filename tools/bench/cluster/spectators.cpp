// What it costs the simulating process when the gateways have ten times as many spectators.
#include <algorithm>
#include <cmath>
#include <limits>

#include "tools/bench/cluster/meadows.h"
#include "tools/bench/cluster/measuring.h"

namespace townsfolk::bench {
namespace {

constexpr int kFewSpectators = 400;
constexpr int kManySpectators = 4000;
// Small views, as the gateways and their clients share the server's machine.
constexpr float kSpectatorRangeM = 12;
constexpr double kSpectatorSpanS = 15;

struct Sitting {
  double server_cores = 0;
  // Summed over the gateways.
  double cells = 0;
};

std::vector<std::uint64_t> frames_of_each(const std::vector<const Audience*>& audiences) {
  std::vector<std::uint64_t> frames;
  frames.reserve(kManySpectators);
  for (const Audience* audience : audiences) {
    for (std::size_t seat = 0; seat < audience->size(); ++seat)
      frames.push_back(audience->sightings(seat).frames);
  }
  return frames;
}

Sitting measure_sitting(Cluster& cluster, const std::vector<const Audience*>& audiences,
                        const std::string& name, Report& report) {
  for (const Audience* audience : audiences) audience->await_views();
  sleep_s(2);
  const std::vector<std::uint64_t> frames_before = frames_of_each(audiences);
  const std::vector<ServerSpan> spans = watch_nodes(
      {&cluster.holder(0), cluster.gateways().at(0), cluster.gateways().at(1)}, kSpectatorSpanS);
  const std::vector<std::uint64_t> frames_after = frames_of_each(audiences);

  std::uint64_t frames_min = std::numeric_limits<std::uint64_t>::max();
  for (std::size_t seat = 0; seat < frames_after.size(); ++seat) {
    frames_min = std::min(frames_min, frames_after[seat] - frames_before[seat]);
  }
  int drops = 0;
  for (const Audience* audience : audiences) drops += audience->totals().drops;
  const ServerSpan& server = spans[0];
  const auto over_gateways = [&](const char* series) {
    return spans[1].after.at(series) + spans[2].after.at(series);
  };
  const Sitting sitting{cores_of(server), over_gateways("townsfolk_gateway_cells")};

  report.note(name + ".server_cpu", sitting.server_cores, "cores");
  report.note(name + ".gateways_cpu", cores_of(spans[1]) + cores_of(spans[2]), "cores");
  report.note(name + ".frame_rate", over_gateways("townsfolk_frame_rate_hertz") / 2, "a second");
  report.note(name + ".published", server.rise("townsfolk_published_bytes_total") / server.seconds,
              "bytes a second");
  report.at_least(name + ".clients", over_gateways("townsfolk_clients"),
                  static_cast<double>(frames_after.size()));
  report.at_most(name + ".clients_dropped", drops, 0);
  // A view with no changes still gets one frame a second.
  report.at_least(name + ".frames_per_s_min", static_cast<double>(frames_min) / server.seconds,
                  0.8);
  // A server that did less would seem cheaper.
  report.at_least(name + ".ticks_per_s", server.ticks() / server.seconds, 19.5);
  report.at_most(name + ".detail_shed",
                 std::max(server.before.at("townsfolk_detail_shed_level"),
                          server.after.at("townsfolk_detail_shed_level")),
                 0);
  report.at_least(name + ".walking_share", walking_share(server.after), 0.5);
  return sitting;
}

void measure_spectators(Report& report) {
  Cluster cluster({.world = meadows_world(10'000, 10'000), .columns = 1});
  cluster.start(1, 2);
  await_walkers(cluster.holder(0));
  const std::vector<std::uint16_t> ports = cluster.gateway_ports();

  // The small audience is measured before and after, so that a drift in the town's own cost
  // cancels.
  const Audience few(meadow_seats(kFewSpectators, kSpectatorRangeM), ports, kThrongTurn);
  const Sitting before = measure_sitting(cluster, {&few}, "spectators.400_before", report);
  Sitting many;
  {
    const Audience more(meadow_seats(kManySpectators - kFewSpectators, kSpectatorRangeM), ports,
                        kThrongTurn);
    many = measure_sitting(cluster, {&few, &more}, "spectators.4000", report);
  }
  const Sitting after = measure_sitting(cluster, {&few}, "spectators.400_after", report);

  report.note("spectators.visible_mean", npcs_in_view_mean(few), "NPCs");
  report.at_least("spectators.cells_watched", many.cells, 1);
  report.at_most("spectators.cells_differing",
                 std::max(std::abs(many.cells - before.cells), std::abs(many.cells - after.cells)),
                 0);
  report.at_most("spectators.server_cpu_ratio",
                 2 * many.server_cores / (before.server_cores + after.server_cores), 1.2);
}

const Part kSpectatorsPart("spectators", [](Report& report) {
  run_guarded("spectators", measure_spectators, report);
});

}  // namespace
}  // namespace townsfolk::bench
