#include "server/app/paced_town.h"

#include <fmt/core.h>

#include <utility>

#include "server/app/log.h"
#include "server/net/system.h"
#include "server/stream/limits.h"

namespace townsfolk::app {
namespace {

// Copying the true state visits every NPC, so it is rationed. A client is sent a sample only on a
// tick that is its turn for a frame, so the sampled ticks must fall on every turn in time.
constexpr proto::Tick kTruthEveryTicks = 2 * stream::kTicksPerFrame + 1;
// With longer gaps between frames, clients would take the server for dead.
constexpr std::int64_t kBurstMaxUs = 500'000;

}  // namespace

PacedTown::PacedTown(std::shared_ptr<const world::World> world, sim::Options options)
    : PacedTown(
          [&](const sim::Options& timed) {
            return std::make_unique<sim::Simulation>(std::move(world), timed);
          },
          std::move(options), net::now_us) {}

PacedTown::PacedTown(const TownMaker& make, sim::Options options,
                     std::function<std::int64_t()> now_us)
    : now_us_(std::move(now_us)),
      town_(make, std::move(options)),
      stream_tick_(town_.simulation().current_tick()) {}

void PacedTown::step(std::uint32_t ticks) {
  pace_.paused = true;
  steps_due_ += ticks;
}

void PacedTown::set_clock(proto::GameTime time) {
  clock_due_ = {time};
  steps_due_ = std::max(steps_due_, 1U);
}

void PacedTown::reload(std::shared_ptr<const world::World> world, store::Recovered recovered) {
  town_.reload(std::move(world), std::move(recovered));
  steps_due_ = std::max(steps_due_, 1U);
}

std::vector<TickReport> PacedTown::advance(std::vector<proto::Command> commands,
                                           bool truth_wanted) {
  ++stream_tick_;
  // Clients have drawn this tick at the old pace already, so a new one starts from its end.
  const std::uint32_t ticks = std::max(town_ticks_per_tick_, std::exchange(steps_due_, 0));
  return run(ticks, ticks == town_ticks_per_tick_, std::move(commands), truth_wanted);
}

proto::Tick PacedTown::ticks_at_once_max() const {
  return (pace_.paused ? kSpeedMax : pace_.speed) + Pacer::kCatchUpMaxUs / kTickUs;
}

void PacedTown::skip_towards(proto::Tick town_tick) {
  const proto::Tick excess = town_tick - simulation().current_tick() - ticks_at_once_max();
  if (excess <= 0) return;
  const proto::Tick ticks =
      (excess + sim::kSkipStepTicks - 1) / sim::kSkipStepTicks * sim::kSkipStepTicks;
  town_.skip(ticks);
  ticks_skipped_ += ticks;
  has_skipped_ = true;
}

std::vector<TickReport> PacedTown::advance_to(proto::Tick stream_tick, proto::Tick town_tick,
                                              std::vector<proto::Command> commands,
                                              bool truth_wanted) {
  // Creatures are shown only by a tick, so the first round has one even in a pause.
  const proto::Tick least = std::max<proto::Tick>(std::exchange(steps_due_, 0),
                                                  std::exchange(follows_a_cluster_, true) ? 0 : 1);
  const proto::Tick ticks =
      std::max(least, std::min(town_tick - simulation().current_tick(), ticks_at_once_max()));
  const proto::Tick stream_ticks = stream_tick - std::exchange(stream_tick_, stream_tick);
  const bool foreseen =
      !std::exchange(has_skipped_, false) && ticks == stream_ticks * town_ticks_per_tick_;
  return run(ticks, foreseen, std::move(commands), truth_wanted);
}

std::vector<TickReport> PacedTown::run(std::uint32_t ticks, bool foreseen,
                                       std::vector<proto::Command> commands, bool truth_wanted) {
  if (const auto clock = std::exchange(clock_due_, std::nullopt)) commands.emplace_back(*clock);
  const std::int64_t started_us = now_us_();
  std::vector<TickReport> reports =
      ticks > 0 ? run_ticks(ticks, commands) : std::vector{idle(commands)};
  slow_down_if_late(now_us_() - started_us);

  const bool as_foreseen = foreseen && pace_.town_ticks_per_tick() == town_ticks_per_tick_;
  town_ticks_per_tick_ = pace_.town_ticks_per_tick();
  TickReport& last = reports.back();
  if (!as_foreseen) simulation().append_moving_anchors(last.changes.anchors);
  last.changes.commands = std::move(commands);
  const Retiming retiming{simulation().current_tick(), stream_tick_, town_ticks_per_tick_};
  for (TickReport& report : reports) retiming.apply(report.changes);
  // With less detail, those in view are not stepped at every tick, and have no true position.
  truth_wanted &= simulation().detail() < proto::SetDetail::Level::kNear;
  if (truth_wanted && stream_tick_ % kTruthEveryTicks == 0) town_.add_truth(last);
  return reports;
}

std::vector<TickReport> PacedTown::run_ticks(std::uint32_t count,
                                             const std::vector<proto::Command>& commands) {
  std::vector<proto::Command> due = commands;
  std::vector<TickReport> reports;
  while (reports.size() < count) {
    reports.push_back(town_.tick(std::exchange(due, {proto::ExtraTick{}})));
    reports.back().changes.commands.clear();
  }
  return reports;
}

TickReport PacedTown::idle(const std::vector<proto::Command>& commands) {
  // NPCs come to a district and leave it, with no command.
  if (!commands.empty() || follows_a_cluster_)
    return {.changes = town_.apply(commands), .counters = simulation().counters(), .idle = true};
  const schedule::Moment now = simulation().now();
  return {.changes = {.time = {now.day(), now.time_ms() / 1000.0}},
          .idle = true,
          .has_counters = false};
}

void PacedTown::slow_down_if_late(std::int64_t burst_us) {
  if (burst_us <= kBurstMaxUs || pace_.paused || pace_.speed == 1) return;
  pace_.speed /= 2;
  log_warning(fmt::format("the town cannot keep up, so its speed is now {}", pace_.speed));
}

}  // namespace townsfolk::app
