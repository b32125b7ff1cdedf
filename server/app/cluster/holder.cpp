#include "server/app/cluster/holder.h"

#include <fmt/core.h>

#include <chrono>

#include "server/app/log.h"
#include "server/app/throttle.h"
#include "server/cluster/persistence/checkpoint.h"

namespace townsfolk::app {
namespace {

constexpr std::chrono::milliseconds kHolderRest{10};
// So that the requests which are on their way are still answered.
constexpr int kNoticeRounds = 4;
// More than a district gives out between two renewals of its lease.
constexpr std::uint64_t kIdsSkippedAtTakeover = 4'096;

}  // namespace

Holder::Holder(cluster::Member& member, const Setting& setting, cluster::LeaseBalancer::Claim claim)
    : member_(member),
      setting_(setting),
      district_(claim.district),
      lease_(claim.entry.lease),
      worker_(member, claim.district, std::move(claim.entry), claim.at_us) {
  member.membership.clock().hear(lease_.clock_us, net::now_us());
  member.membership.hear(lease_.town_clock);
  thread_ = std::thread([this] {
    try {
      end_ = run();
    } catch (const std::exception& error) {
      failure_ =
          fmt::format("district {} has stopped, and what JetStream has of it is untouched: {}",
                      district_, error.what());
      end_ = End::kFailed;
    }
  });
}

Holder::~Holder() {
  abandoned_ = true;
  thread_.join();
}

Holder::End Holder::end_of_lease() {
  const cluster::JetStreamWorker::Report report = worker_.report();
  if (!report.fatal.empty()) throw cluster::ClusterError(report.fatal);
  if (report.released) return End::kReleased;
  const bool replaced = member_.cluster_status().heartbeats[district_].epoch > epoch();
  return report.fenced || replaced || abandoned_ ? End::kFenced : End::kNone;
}

Holder::End Holder::run() {
  if (restore()) keep_ticking();
  const auto wait_while = [this](const auto& condition) {
    while (end_of_lease() == End::kNone && condition()) std::this_thread::sleep_for(kHolderRest);
  };
  wait_while([this] { return worker_.report().checkpointing; });
  if (end_of_lease() == End::kNone) {
    if (run_) checkpoint();
    worker_.release();
  }
  wait_while([] { return true; });
  return end_of_lease();
}

bool Holder::restore() {
  std::optional<cluster::JetStreamWorker::StoredDistrict> stored_district;
  while (!(stored_district = worker_.take_stored_district())) {
    if (releasing_ || end_of_lease() != End::kNone) return false;
    std::this_thread::sleep_for(kHolderRest);
  }
  const bool is_new = stored_district->checkpoint.empty();
  if (stored_district->fell_back) {
    log_warning(
        fmt::format("JetStream has lost writes, as after a power cut, so district {} goes "
                    "on from the newest checkpoint that is whole, and the log",
                    district_));
  }
  const cluster::ClusterConfig& config = member_.config;
  cluster::WorldPointer former_world;
  if (stored_district->generation < config.generation) {
    log_info(fmt::format("bringing district {} over to the new world", district_));
    former_world =
        cluster::load_stored_world(member_.archive, member_.subjects, config.former_world_parts);
  }
  sim::Options options = setting_.options.simulation;
  options.district = {member_.world_summary.layout(), district_};
  const auto make = [&](const sim::Options& timed) {
    auto district = cluster::restore_district(config, setting_.world, former_world, timed,
                                              *std::move(stored_district));
    const std::uint64_t next_id =
        lease_.next_id + kIdsSkippedAtTakeover * options.district->layout.count();
    district->border().skip_ids_to(std::min<std::uint64_t>(next_id, proto::kNoNpc));
    return district;
  };
  run_ = std::make_unique<DistrictRun>(
      member_, worker_, DistrictRun::Terms{district_, epoch(), setting_.guarded}, make, options);
  fork_buffer_.fit();
  const sim::Simulation& town = run_->town().simulation();
  log_info(fmt::format("holding district {}, {}, with {} NPCs", district_,
                       is_new ? "from its beginning" : "from its checkpoint",
                       town.border().npc_count()));
  for (const std::string& line : town.reload_report().lines) log_info(line);
  return true;
}

void Holder::keep_ticking() {
  const cluster::Clock& clock = member_.membership.clock();
  const proto::Tick checkpoint_ticks = setting_.options.keeping.save_every_ticks;
  proto::Tick tick = clock.tick_at(net::now_us());
  // The first comes soon, so that a run of failures does not leave an ever longer log.
  proto::Tick checkpoint_at =
      tick + std::min<proto::Tick>(checkpoint_ticks, proto::kTicksPerSecond);
  Throttle warnings(10'000'000);
  std::uint64_t restarted = 0;
  int notice_rounds = 0;
  while (true) {
    std::this_thread::sleep_for(std::chrono::microseconds(clock.due_us(tick + 1) - net::now_us()));
    if (end_of_lease() != End::kNone || (releasing_ && ++notice_rounds > kNoticeRounds)) return;
    if (notice_rounds > 0) run_->give_notice();
    tick = std::max(tick + 1, clock.tick_at(net::now_us()));
    const cluster::JetStreamWorker::Report report = worker_.report();
    const bool is_sure = net::now_us() - report.renewed_at_us < lease_.term_ms * 1000;
    const proto::Tick skipped_before = run_->town().ticks_skipped();
    DistrictRun::Round round = run_->run_round(tick, is_sure);
    const sim::Border& border = run_->town().simulation().border();
    npc_count_ = border.npc_count();
    waiting_to_come_in_ = border.waiting().size();
    if (tick >= checkpoint_at && !report.checkpointing && is_sure) {
      checkpoint();
      checkpoint_at = tick + checkpoint_ticks;
    }
    if (!report.trouble.empty() && member_.nats->is_connected() && warnings.allows()) {
      log_warning(fmt::format("district {}: {}", district_, report.trouble));
    }
    if (border.restarted_count() > restarted && warnings.allows()) {
      restarted = border.restarted_count();
      log_warning(
          fmt::format("{} NPCs have come to district {} with a state that this release "
                      "cannot read, and begin afresh",
                      restarted, district_));
    }
    const std::lock_guard lock(mutex_);
    progress_.rounds.push_back(std::move(round));
    progress_.ticks_skipped += run_->town().ticks_skipped() - skipped_before;
  }
}

void Holder::checkpoint() {
  worker_.store_checkpoint(cluster::take_checkpoint(
      run_->town().simulation(), fork_buffer_, [district = district_](const std::string& cause) {
        log_warning(fmt::format("district {} has no new checkpoint: {}", district, cause));
      }));
}

Holder::Progress Holder::take_progress() {
  const std::lock_guard lock(mutex_);
  return std::exchange(progress_, {});
}

cluster::JetStreamWorker::Report Holder::report() const {
  cluster::JetStreamWorker::Report report = worker_.report();
  report.waiting += waiting_to_come_in_;
  return report;
}

}  // namespace townsfolk::app
