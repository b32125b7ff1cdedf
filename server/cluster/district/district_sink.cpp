#include "server/cluster/district/district_sink.h"

#include "server/cluster/replication/neighbours.h"
#include "server/sim/district/value_sharing.h"

namespace townsfolk::cluster {
namespace {

constexpr proto::Tick kBorderUpdateEveryTicks = 2;
constexpr float kPhaseSmoothing = 1.0F / proto::kTicksPerSecond;

}  // namespace

void DistrictSink::publish(host::RoundOutput output) {
  for (const proto::Changes& changes : output.changes) feed_.apply(changes);
  feed_.publish(context_.tick, [this](const CellUpdate& update) {
    nats_.publish(subjects_.of("cell", update.cell), encode(update));
  });
  if (output.truth) {
    watchers_.share_truth(*output.truth, context_.tick,
                          [this](std::uint64_t gateway, const TruthUpdate& update) {
                            nats_.publish(subjects_.of("truth", gateway), encode(update));
                          });
  }
  send_heartbeat(output);
  share_town_values();
  requests_.end_round(output.replies);
  update_neighbours();
}

// A report goes out after each write, and twice a second in case one was lost.
void DistrictSink::share_town_values() {
  sim::ValueSharing& values = context_.border().town_values();
  const bool is_due =
      values.has_news() || context_.tick - values_sent_at_ >= proto::kTicksPerSecond / 2;
  if (!is_due || !context_.lease_is_sure || context_.area.layout.count() == 1) return;
  values_sent_at_ = context_.tick;
  const std::vector<std::byte> report = values.take_report();
  if (report.empty()) return;
  nats_.publish(subjects_.of("values"),
                std::string(reinterpret_cast<const char*>(report.data()), report.size()));
}

void DistrictSink::send_heartbeat(const host::RoundOutput& output) {
  const auto smooth = [this](const host::TickTimes& times) {
    for (std::size_t phase = 0; phase < times.phase_us.size(); ++phase) {
      float& mean_ms = heartbeat_.phase_ms[phase];
      mean_ms += (static_cast<float>(times.phase_us[phase]) / 1000 - mean_ms) * kPhaseSmoothing;
    }
  };
  for (const host::TickTimes& times : output.ticks) smooth(times);
  // In a pause, the times fall to 0.
  if (output.ticks.empty()) smooth({});
  heartbeat_.indoors = output.counters->indoors;
  heartbeat_.walking = output.counters->crowd.walking;
  heartbeat_.tick = context_.tick;
  heartbeat_.sure = context_.lease_is_sure && !context_.releasing;
  heartbeat_.clock_us = context_.member.clock_us();
  heartbeat_.town_clock = context_.status.town_clock;
  heartbeat_.npcs = context_.border().npc_count();
  heartbeat_.spawned = context_.border().spawned_count();
  nats_.publish(subjects_.of("pulse"), encode(heartbeat_));
}

void DistrictSink::update_neighbours() {
  if (context_.tick - border_sent_at_ < kBorderUpdateEveryTicks) return;
  border_sent_at_ = context_.tick;
  const sim::District& area = context_.area;
  const sim::BorderReport fringe = context_.border().take_border_report();
  if (area.layout.count() == 1) return;
  for (DistrictId other = 0; other < area.layout.count(); ++other) {
    if (other == area.id || !area.layout.touch(other, area.id)) continue;
    const BorderUpdate update{area.id, sim::share_of_report(fringe, {area.layout, other})};
    nats_.publish(subjects_.of("fringe", other), encode(update));
  }
  if (context_.tick - full_places_sent_at_ < proto::kTicksPerSecond) return;
  full_places_sent_at_ = context_.tick;
  nats_.publish(subjects_.of("full"), encode(FullPlaces{area.id, context_.border().full_places()}));
}

}  // namespace townsfolk::cluster
