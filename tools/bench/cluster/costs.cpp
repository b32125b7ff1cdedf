// What one more NPC or client costs, for sizing a cluster on paper. Each figure is the difference
// between two runs, so that fixed costs drop out.
#include <stdexcept>

#include "tools/bench/cluster/meadows.h"
#include "tools/bench/cluster/measuring.h"

namespace townsfolk::bench {
namespace {

constexpr int kMeadowNpcs = 5000;
// The town stays under 50,000 NPCs. In a larger town, NPCs in no view move with less detail.
constexpr int kAddedNpcs = 30'000;
constexpr int kFirstClients = 200;
constexpr int kAddedClients = 800;
constexpr double kCostSpanS = 8;

struct Usage {
  ServerSpan west;
  ServerSpan east;
  ServerSpan gateway;
  double nats_cores = 0;
};

Usage measure_usage(Cluster& cluster) {
  // First copies of cells, and first routes, are not the steady cost.
  sleep_s(3);
  const std::vector<RunningServer*> nodes{&cluster.holder(0), &cluster.holder(1),
                                          cluster.gateways().at(0)};
  const double nats_before_s = cluster.nats().process().cpu_s();
  const std::vector<ServerSpan> spans = watch_nodes(nodes, kCostSpanS);
  return {spans[0], spans[1], spans[2],
          (cluster.nats().process().cpu_s() - nats_before_s) / spans[0].seconds};
}

double resident_bytes(const ServerSpan& span) {
  return span.after.at("process_resident_memory_bytes");
}

double published_bytes_per_s(const ServerSpan& span) {
  return span.rise("townsfolk_published_bytes_total") / span.seconds;
}

void note_npc_costs(const Usage& small, const Report& report) {
  Cluster cluster({.world = meadows_world(kMeadowNpcs, kMeadowNpcs + kAddedNpcs)});
  cluster.start(2, 1);
  const Usage large = measure_usage(cluster);
  report.note("costs.holder.cpu_at_5000", cores_of(small.east), "cores");
  report.note("costs.holder.memory_at_5000", resident_bytes(small.east) / 1e6, "MB");
  report.note("costs.holder.ticks_at_35000", large.east.ticks() / large.east.seconds, "a second");
  report.note("costs.holder.detail_shed_at_35000",
              large.east.after.at("townsfolk_detail_shed_level"), "levels");
  report.note("costs.held_npc.cpu",
              1e6 * (cores_of(large.east) - cores_of(small.east)) / kAddedNpcs, "us a second");
  report.note("costs.held_npc.memory",
              (resident_bytes(large.east) - resident_bytes(small.east)) / kAddedNpcs, "bytes");
  report.note("costs.npc_elsewhere.memory",
              (resident_bytes(large.west) - resident_bytes(small.west)) / kAddedNpcs, "bytes");
}

// Four views cover the west meadow, so that the number who are watched is known.
void note_watching_costs(Cluster& cluster, const Usage& unwatched, const Report& report) {
  constexpr float kHalfM = kMeadowRadiusM / 2;
  const auto quarter = [](float x_m, float z_m) {
    return Seat{.position = kWestMeadow + glm::vec3(x_m, 0, z_m), .range_m = kHalfM};
  };
  const Audience audience({quarter(-kHalfM, -kHalfM), quarter(-kHalfM, kHalfM),
                           quarter(kHalfM, -kHalfM), quarter(kHalfM, kHalfM)},
                          cluster.gateway_ports());
  audience.await_views();
  const Usage watched = measure_usage(cluster);
  const auto each_us = [](double more_cores) { return 1e6 * more_cores / kMeadowNpcs; };
  report.note("costs.holder.published_unwatched", published_bytes_per_s(unwatched.west),
              "bytes a second");
  report.note(
      "costs.watched_npc.published",
      (published_bytes_per_s(watched.west) - published_bytes_per_s(unwatched.west)) / kMeadowNpcs,
      "bytes a second");
  report.note("costs.watched_npc.holder_cpu",
              each_us(cores_of(watched.west) - cores_of(unwatched.west)), "us a second");
  report.note("costs.watched_npc.gateway_cpu",
              each_us(cores_of(watched.gateway) - cores_of(unwatched.gateway)), "us a second");
  report.note("costs.watched_npc.nats_cpu", each_us(watched.nats_cores - unwatched.nats_cores),
              "us a second");
  report.note("costs.nats.cpu_unwatched", unwatched.nats_cores, "cores");
  report.note("costs.nats.cpu_watched", watched.nats_cores, "cores");
}

void note_client_costs(Cluster& cluster, const Report& report) {
  const Audience first(meadow_seats(kFirstClients, 50), cluster.gateway_ports(), kThrongTurn);
  first.await_views();
  const ServerSpan few = measure_usage(cluster).gateway;
  const Audience added(meadow_seats(kAddedClients, 50), cluster.gateway_ports(), kThrongTurn);
  added.await_views();
  const ServerSpan many = measure_usage(cluster).gateway;
  if (first.totals().drops + added.totals().drops > 0)
    throw std::runtime_error("clients were dropped");
  report.note("costs.client.visible_mean", npcs_in_view_mean(first), "NPCs");
  report.note("costs.client.frames",
              many.rise("townsfolk_frames_total") / many.seconds / (kFirstClients + kAddedClients),
              "a second");
  report.note("costs.client.gateway_cpu", 1e6 * (cores_of(many) - cores_of(few)) / kAddedClients,
              "us a second");
  report.note("costs.client.gateway_memory",
              (resident_bytes(many) - resident_bytes(few)) / kAddedClients, "bytes");
}

void measure_costs(Report& report) {
  Usage unwatched;
  {
    Cluster cluster({.world = meadows_world(kMeadowNpcs, kMeadowNpcs)});
    cluster.start(2, 1);
    unwatched = measure_usage(cluster);
    note_watching_costs(cluster, unwatched, report);
    note_client_costs(cluster, report);
  }
  note_npc_costs(unwatched, report);
}

const Part kCostsPart("costs", [](Report& report) { run_guarded("costs", measure_costs, report); });

}  // namespace
}  // namespace townsfolk::bench
