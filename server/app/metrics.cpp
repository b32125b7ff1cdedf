#include "server/app/metrics.h"

#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <deque>
#include <fstream>
#include <numeric>

#include "server/app/security.h"
#include "server/host/standalone/standalone_town.h"

namespace townsfolk::app {
namespace {

using prometheus::MetricType;

prometheus::Histogram::BucketBoundaries duration_buckets_s() {
  return {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.015, 0.02,
          0.025,  0.03,    0.04,   0.05,  0.075,  0.1,   0.25, 1};
}

double to_seconds(std::int64_t microseconds) { return static_cast<double>(microseconds) / 1e6; }

// Collects the metric families of one scrape. The values are counted elsewhere, and only read here.
class Page {
 public:
  void gauge(const char* name, const char* help, double value) {
    family(name, help, MetricType::Gauge);
    add(value);
  }
  void counter(const char* name, const char* help, double value) {
    family(name, help, MetricType::Counter);
    add(value);
  }

  // Starts a family, to which add() then adds.
  void family(const char* name, const char* help, MetricType type) {
    families_.push_back({name, help, type});
  }
  void add(double value, const char* label = nullptr, std::string_view label_value = {}) {
    prometheus::ClientMetric metric;
    metric.counter.value = metric.gauge.value = value;
    add(std::move(metric), label, label_value);
  }
  void add(prometheus::ClientMetric metric, const char* label = nullptr,
           std::string_view label_value = {}) {
    if (label != nullptr) metric.label.push_back({label, std::string(label_value)});
    families_.back().metric.push_back(std::move(metric));
  }

  void add(const sim::Metric& measure) {
    std::string name = "townsfolk_" + std::string(measure.name);
    if (families_.back().name != name) {
      const bool counts = measure.kind == sim::Metric::Kind::kCounter;
      families_.push_back({std::move(name), std::string(measure.help),
                           counts ? MetricType::Counter : MetricType::Gauge});
    }
    add(measure.value);
    for (const auto& [key, value] : {measure.label, measure.second_label}) {
      if (key.empty()) continue;
      families_.back().metric.back().label.push_back({std::string(key), std::string(value)});
    }
  }

  std::string text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  std::vector<prometheus::MetricFamily> families_;
};

void add_town(const proto::WorldInfo& world, const sim::Counters& town, Page& page) {
  const std::vector<std::uint32_t>& by_activity = town.npcs_by_activity;
  page.gauge("townsfolk_npcs", "NPCs in the town",
             std::accumulate(by_activity.begin(), by_activity.end(), 0.0));
  page.family("townsfolk_npcs_by_activity",
              "NPCs running each template; (none) are on their way, waiting, or stopped by a fault",
              MetricType::Gauge);
  for (std::size_t activity = 0; activity < by_activity.size(); ++activity) {
    page.add(by_activity[activity], "activity",
             activity == 0 ? "(none)" : world.activities[activity]);
  }
  page.gauge("townsfolk_npcs_indoors", "NPCs in no view, being indoors", town.indoors);
  page.gauge("townsfolk_npcs_waiting_for_room", "NPCs waiting at a full place",
             town.waiting_for_room);
  page.gauge("townsfolk_place_events_open", "Shows and other events that are open",
             town.open_events);
  page.gauge("townsfolk_slots_held", "Spectators' slots that are claimed", town.slots_held);
  page.counter("townsfolk_greetings_total", "Greetings given to players", town.greetings);
  page.counter("townsfolk_tree_ticks_total", "Ticks of behaviour trees", town.tree_ticks);
  page.counter("townsfolk_tree_faults_total", "Trees that failed at run time", town.tree_faults);
  page.family("townsfolk_interest_events_total",
              "NPCs coming into and going out of the reach of a place or a player",
              MetricType::Counter);
  page.add(town.interest_enters, "change", "enter");
  page.add(town.interest_leaves, "change", "leave");
}

void add_crowd(const nav::CrowdCounters& crowd, Page& page) {
  page.gauge("townsfolk_npcs_walking", "NPCs that are walking", crowd.walking);
  page.gauge("townsfolk_npcs_awaiting_route", "NPCs whose route is yet to be found",
             crowd.awaiting_route);
  page.gauge("townsfolk_npcs_at_full_detail", "NPCs stepped every tick, with avoidance",
             crowd.at_full_detail);
  page.gauge("townsfolk_doors_taking_turns", "Doors at which two directions take turns",
             crowd.doors_taking_turns);
  page.family("townsfolk_routes_total", "Route searches that have ended", MetricType::Counter);
  page.add(crowd.routes_found, "result", "found");
  page.add(crowd.routes_unreachable, "result", "unreachable");
  page.counter("townsfolk_route_work_total", "Steps of route searching", crowd.route_work);
  page.counter("townsfolk_stuck_rescues_total", "Times that a stuck NPC was given a way out",
               crowd.stuck_rescues);
}

void add_stream(const stream::Stream& stream, Page& page) {
  const stream::Counters& counters = stream.counters();
  page.gauge("townsfolk_clients", "Game clients connected", stream.client_count());
  page.gauge("townsfolk_stream_tracked", "NPCs near a view, avatars and open events",
             stream.tracked_count());
  page.gauge("townsfolk_directed_avatars", "Avatars that directors own",
             stream.directed_avatar_count());
  page.gauge("townsfolk_relayed_views", "Views that directors relay", stream.relayed_view_count());
  page.counter("townsfolk_requests_total", "Questions and commands from clients",
               counters.requests);
  page.counter("townsfolk_retries_total",
               "Commands that came again, and were not carried out again", counters.retries);
  page.counter("townsfolk_sent_bytes_total", "Bytes sent to game clients", counters.bytes_sent);
  page.counter("townsfolk_received_bytes_total", "Bytes received from game clients",
               counters.bytes_received);
  page.counter("townsfolk_frames_total", "Frames sent", counters.frames);
  page.counter("townsfolk_frames_withheld_total", "Frames not made, as a client's window was full",
               counters.frames_withheld);
  page.counter("townsfolk_anchors_sent_total", "Anchors in frames", counters.anchors_sent);
  page.counter("townsfolk_updates_deferred_total",
               "Times that a byte budget held an update for a later frame",
               counters.updates_deferred);
  page.counter("townsfolk_npc_events_dropped_total",
               "Lines, cues and greetings that missed a client's frame", counters.events_dropped);
  page.family("townsfolk_view_events_total", "Things entering and leaving clients' views",
              MetricType::Counter);
  page.add(counters.enters, "change", "enter");
  page.add(counters.leaves, "change", "leave");
  page.family("townsfolk_closes_total", "Game connections that have ended", MetricType::Counter);
  for (std::size_t reason = 0; reason < counters.closes.size(); ++reason) {
    page.add(counters.closes[reason], "reason", proto::kCloseReasonNames[reason]);
  }
}

void add_overload(const host::OverloadReport& overload, Page& page) {
  const host::Load& tick = overload.tick.load;
  const host::Load& frames = overload.stream;
  page.gauge("townsfolk_overload_level", "0 when neither thread sheds work, and up to 3",
             std::max(tick.level, frames.level));
  page.gauge("townsfolk_detail_shed_level", "0 at the usual detail, and 3 with no avoidance at all",
             static_cast<int>(overload.tick.detail));
  page.gauge("townsfolk_frame_rate_hertz", "The most frames a second that a view is sent",
             static_cast<double>(proto::kTicksPerSecond) / overload.ticks_per_frame);
  page.family("townsfolk_overload_changes_total", "Steps of shedding work, and of restoring it",
              MetricType::Counter);
  page.add(tick.sheds + frames.sheds, "direction", "shed");
  page.add(tick.restores + frames.restores, "direction", "restore");
  page.family("townsfolk_load_ratio", "The busy share of a tick's 50 ms, smoothed",
              MetricType::Gauge);
  page.add(tick.ratio, "thread", "tick");
  page.add(frames.ratio, "thread", "stream");
}

void add_security(const Security& security, Page& page) {
  page.family("townsfolk_refusals_total", "Connections, tokens and requests that were refused",
              MetricType::Counter);
  for (std::size_t reason = 0; reason < net::kRefusalNames.size(); ++reason) {
    page.add(security.refusals().counts[reason], "reason", net::kRefusalNames[reason]);
  }
  page.family("townsfolk_secret_reloads_total", "Changes of the key file or the certificate",
              MetricType::Counter);
  page.add(security.reloads(), "result", "ok");
  page.add(security.failed_reloads(), "result", "failed");
  if (!security.tls()) return;
  page.gauge("townsfolk_tls_certificate_expiry_timestamp_seconds",
             "When the certificate in use expires", security.tls()->expires_at_s());
}

void add_process(Page& page) {
  page.counter("process_cpu_seconds_total", "User and system CPU time",
               static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  double virtual_pages = 0;
  double resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages) {
    page.gauge("process_resident_memory_bytes", "Resident memory", resident_pages * getpagesize());
  }
}

}  // namespace

struct Metrics::State {
  prometheus::Histogram tick{duration_buckets_s()};
  prometheus::Histogram stream_pass{duration_buckets_s()};
  std::deque<prometheus::Histogram> phases;
  std::atomic<std::uint64_t> overruns = 0;
  std::atomic<std::int64_t> lost_us = 0;

  void record_tick(const host::TickTimes& times);
  void add_ticks(Page& page) const;
};

Metrics::Metrics() : state_(std::make_unique<State>()) {
  while (state_->phases.size() < sim::kPhaseNames.size()) {
    state_->phases.emplace_back(duration_buckets_s());
  }
}
Metrics::~Metrics() = default;

void Metrics::observe(host::Environment& environment) {
  environment.on_tick = [this](const host::TickTimes& times) { state_->record_tick(times); };
  environment.on_frames_sent = [this](std::int64_t duration_us) {
    state_->stream_pass.Observe(to_seconds(duration_us));
  };
}

// Each instance's tick thread calls it. Prometheus's histograms are thread-safe.
void Metrics::State::record_tick(const host::TickTimes& times) {
  tick.Observe(to_seconds(times.duration_us));
  for (std::size_t phase = 0; phase < times.phase_us.size(); ++phase) {
    phases[phase].Observe(to_seconds(times.phase_us[phase]));
  }
  overruns += times.duration_us > host::kTickUs ? 1 : 0;
  lost_us += times.lost_us;
}

void Metrics::State::add_ticks(Page& page) const {
  page.family("townsfolk_tick_duration_seconds", "Wall time of a tick", MetricType::Histogram);
  page.add(tick.Collect());
  page.family("townsfolk_phase_duration_seconds", "Wall time of each phase of a tick",
              MetricType::Histogram);
  for (std::size_t phase = 0; phase < phases.size(); ++phase) {
    page.add(phases[phase].Collect(), "phase", sim::kPhaseNames[phase]);
  }
  page.counter("townsfolk_tick_overruns_total", "Ticks that took over 50 ms", overruns);
  page.counter("townsfolk_tick_lost_seconds_total", "Real time that the town did not make up",
               to_seconds(lost_us));
}

std::string Metrics::text(host::StandaloneTown& town, const Security& security) const {
  host::StreamSink& sink = town.sink();
  const std::vector<sim::Metric> more = town.measures();
  return text({sink.world_info(), sink.stream(), sink.overload(), &sink.counters(), more},
              security);
}

std::string Metrics::text(const Sources& sources, const Security& security) const {
  Page page;
  page.family("townsfolk_stream_duration_seconds",
              "Wall time of turning changes into frames and writing them, beside the tick",
              MetricType::Histogram);
  page.add(state_->stream_pass.Collect());
  add_overload(sources.overload, page);
  if (sources.town != nullptr) {
    state_->add_ticks(page);
    add_town(sources.world, *sources.town, page);
    add_crowd(sources.town->crowd, page);
    for (const sim::Metric& measure : sources.town->measures) page.add(measure);
  }
  for (const sim::Metric& measure : sources.more) page.add(measure);
  add_stream(sources.stream, page);
  add_security(security, page);
  add_process(page);
  return page.text();
}

}  // namespace townsfolk::app
