#include "server/app/cluster/held_districts.h"

#include <fmt/core.h>

#include <chrono>

#include "server/app/log.h"
#include "server/net/transport/system.h"

namespace townsfolk::app {
namespace {

constexpr std::int64_t kReleaseWithinUs = 20'000'000;

}  // namespace

HeldDistricts::HeldDistricts(cluster::DistrictSettings settings, const ClusterOptions& options)
    : settings_(std::move(settings)),
      balancer_(settings_.member, options.lease_ms, options.hold_max) {
  cluster::Member& member = settings_.member;
  // A gateway's ticks must never go back, so the cluster's clock runs on while any gateway runs.
  gateway_clocks_ = member.nats->subscribe(member.subjects.of("watch"), [&member](auto bytes) {
    const auto watch = cluster::try_decode<cluster::WatchRequest>(bytes);
    if (watch) member.membership.clock().hear(watch->clock_us, net::now_us());
  });
  for (std::uint32_t district = 0; district < member.world_summary.layout().count(); ++district) {
    labels_.push_back(std::to_string(district));
  }
}

void HeldDistricts::remove_ended() {
  for (auto entry = held_.begin(); entry != held_.end();) {
    const cluster::DistrictId district = entry->first;
    const DistrictThread& thread = *(entry++)->second;
    const DistrictThread::End end = thread.end();
    if (end == DistrictThread::End::kNone) continue;
    if (end == DistrictThread::End::kFailed) throw cluster::ClusterError(thread.failure());
    if (end == DistrictThread::End::kFenced) {
      const std::string cause = thread.report().fenced_because;
      log_warning(fmt::format("fenced out of district {}: {}", district,
                              cause.empty() ? cluster::Fenced().what() : cause));
    } else {
      log_info(fmt::format("released district {}", district));
    }
    std::unique_lock lock(mutex_);
    ++(end == DistrictThread::End::kFenced ? fenced_ : released_);
    checkpoints_of_ended_ += thread.report().checkpoints;
    const auto ended = held_.extract(district);
    // Destroying a district is slow, so it happens outside the lock.
    lock.unlock();
  }
}

void HeldDistricts::rebalance() {
  remove_ended();
  sim::DistrictSet districts;
  bool releasing = false;
  for (const auto& [district, held] : held_) {
    districts.set(district);
    releasing |= held->is_releasing();
  }
  if (std::optional<cluster::LeaseBalancer::Claim> claim = balancer_.look(districts)) {
    const cluster::DistrictId district = claim->district;
    auto thread = std::make_unique<DistrictThread>(settings_, *std::move(claim));
    const std::lock_guard lock(mutex_);
    held_[district] = std::move(thread);
    ++taken_;
  } else if (balancer_.holds_too_many() && !releasing) {
    log_info(fmt::format("passing district {} to a server that has fewer", held_.rbegin()->first));
    held_.rbegin()->second->release();
  }
}

absl::Status HeldDistricts::release_all() {
  for (const auto& [district, held] : held_) held->release();
  const std::int64_t deadline_us = net::now_us() + kReleaseWithinUs;
  while (!held_.empty() && net::now_us() < deadline_us) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    remove_ended();
  }
  if (held_.empty()) return absl::OkStatus();
  return absl::DataLossError(
      fmt::format("JetStream did not take a last checkpoint of district {}, so its next holder "
                  "goes on from the one before and the log",
                  held_.begin()->first));
}

void HeldDistricts::measure(std::vector<sim::Metric>& measures) const {
  using enum sim::Metric::Kind;
  using Report = cluster::JetStreamWorker::Report;
  const std::lock_guard lock(mutex_);
  const auto count = [&](std::string_view name, std::string_view help, auto value,
                         sim::Metric::Label label = {}) {
    measures.push_back({name, help, kCounter, static_cast<double>(value), label});
  };
  const auto for_each_district = [&](std::string_view name, std::string_view help,
                                     const auto& value_of) {
    for (const auto& [district, held] : held_) {
      measures.push_back({name,
                          help,
                          kGauge,
                          static_cast<double>(value_of(*held, held->report())),
                          {"district", labels_[district]}});
    }
  };
  const auto age_s = [](std::int64_t since_us) {
    return static_cast<double>(net::now_us() - since_us) / 1e6;
  };
  const cluster::DistrictTotals& totals = settings_.totals;
  std::uint64_t checkpoints = checkpoints_of_ended_;
  for (const auto& [district, held] : held_) checkpoints += held->report().checkpoints;

  measures.push_back({"districts_held", "Districts that this server holds", kGauge,
                      static_cast<double>(held_.size())});
  for (const auto& [event, value] :
       {std::pair("taken", taken_), {"released", released_}, {"fenced", fenced_}}) {
    count("leases_total", "Leases that have begun or ended", value, {"event", event});
  }
  for (const auto& [direction, value] :
       {std::pair("in", totals.npcs_arrived.load()), {"out", totals.npcs_left.load()}}) {
    count("handovers_total", "NPCs handed from one district to another", value,
          {"direction", direction});
  }
  count("checkpoints_total", "Checkpoints that JetStream has taken", checkpoints);
  count("ticks_skipped_total", "Ticks that a district let pass, to be at the cluster's time",
        totals.ticks_skipped.load());
  for_each_district("district_npcs", "Townsfolk that a district has",
                    [](const DistrictThread& thread, const Report&) { return thread.npc_count(); });
  for_each_district("lease_epoch", "How many holders a district has had",
                    [](const DistrictThread& thread, const Report&) { return thread.epoch(); });
  for_each_district(
      "lease_age_seconds", "Since a lease was last renewed",
      [&](const DistrictThread&, const Report& report) { return age_s(report.renewed_at_us); });
  for_each_district("checkpoint_age_seconds", "Since a district's last checkpoint, or its takeover",
                    [&](const DistrictThread&, const Report& report) {
                      return age_s(report.checkpointed_at_us);
                    });
  for_each_district("handovers_waiting", "NPCs who wait to be written to the log, or to come in",
                    [](const DistrictThread&, const Report& report) { return report.waiting; });
  for_each_district("handover_lag_seconds",
                    "How long the oldest hand-over has waited for the log, or else the last took",
                    [](const DistrictThread&, const Report& report) {
                      return static_cast<double>(report.lag_us) / 1e6;
                    });
}

}  // namespace townsfolk::app
