#include "server/app/cluster/district_thread.h"

#include <fmt/core.h>

#include <chrono>

#include "server/app/log.h"
#include "server/app/throttle.h"
#include "server/net/transport/system.h"

namespace townsfolk::app {
namespace {

constexpr std::chrono::milliseconds kWorkerPollPeriod{10};
// The rounds that run after a release was asked for, to answer the requests that are on their way.
constexpr int kRoundsBeforeRelease = 4;

}  // namespace

DistrictThread::DistrictThread(const cluster::DistrictSettings& settings,
                               cluster::LeaseBalancer::Claim claim)
    : settings_(settings),
      id_(claim.district),
      lease_(claim.entry.lease),
      worker_(member_, claim.district, std::move(claim.entry), claim.at_us) {
  member_.membership.clock().hear(lease_.clock_us, net::now_us());
  member_.membership.hear(lease_.town_clock);
  thread_ = std::thread([this] {
    try {
      end_ = run();
    } catch (const std::exception& error) {
      failure_ =
          fmt::format("district {} has stopped, and what JetStream has of it is untouched: {}", id_,
                      error.what());
      end_ = End::kFailed;
    }
  });
}

DistrictThread::~DistrictThread() {
  abandoned_ = true;
  thread_.join();
}

DistrictThread::End DistrictThread::end_of_lease() {
  const cluster::JetStreamWorker::Report report = worker_.report();
  if (!report.fatal.empty()) throw cluster::ClusterError(report.fatal);
  if (report.released) return End::kReleased;
  const bool replaced = member_.cluster_status().heartbeats[id_].epoch > epoch();
  return report.fenced || replaced || abandoned_ ? End::kFenced : End::kNone;
}

DistrictThread::End DistrictThread::run() {
  if (restore()) run_rounds();
  const auto wait_while = [this](const auto& condition) {
    while (end_of_lease() == End::kNone && condition())
      std::this_thread::sleep_for(kWorkerPollPeriod);
  };
  wait_while([this] { return worker_.report().checkpointing; });
  if (end_of_lease() == End::kNone) {
    if (district_) district_->checkpoint();
    worker_.release();
  }
  wait_while([] { return true; });
  return end_of_lease();
}

bool DistrictThread::restore() {
  std::optional<cluster::JetStreamWorker::StoredDistrict> stored;
  while (!(stored = worker_.take_stored_district())) {
    if (releasing_ || end_of_lease() != End::kNone) return false;
    std::this_thread::sleep_for(kWorkerPollPeriod);
  }
  district_.emplace(settings_, worker_, id_, lease_, *std::move(stored));
  return true;
}

void DistrictThread::run_rounds() {
  const cluster::Clock& clock = member_.membership.clock();
  proto::Tick tick = clock.tick_at(net::now_us());
  Throttle warnings(10'000'000);
  std::uint64_t restarted = 0;
  int releasing_rounds = 0;
  while (true) {
    std::this_thread::sleep_for(std::chrono::microseconds(clock.due_us(tick + 1) - net::now_us()));
    if (releasing_) ++releasing_rounds;
    if (end_of_lease() != End::kNone || releasing_rounds > kRoundsBeforeRelease) return;
    tick = std::max(tick + 1, clock.tick_at(net::now_us()));
    const cluster::JetStreamWorker::Report report = worker_.report();
    const bool is_sure = net::now_us() - report.renewed_at_us < lease_.term_ms * 1000;
    district_->run_round(tick, is_sure, releasing_rounds > 0);
    const sim::Border& border = district_->border();
    npc_count_ = border.npc_count();
    waiting_to_enter_ = border.waiting().size();
    if (!report.trouble.empty() && member_.nats->is_connected() && warnings.allows()) {
      log_warning(fmt::format("district {}: {}", id_, report.trouble));
    }
    if (border.restarted_count() > restarted && warnings.allows()) {
      restarted = border.restarted_count();
      log_warning(
          fmt::format("{} NPCs have come to district {} with a state that this release "
                      "cannot read, and begin afresh",
                      restarted, id_));
    }
  }
}

cluster::JetStreamWorker::Report DistrictThread::report() const {
  cluster::JetStreamWorker::Report report = worker_.report();
  report.waiting += waiting_to_enter_;
  return report;
}

}  // namespace townsfolk::app
