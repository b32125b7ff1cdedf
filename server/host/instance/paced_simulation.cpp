#include "server/host/instance/paced_simulation.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "server/host/pacing/retiming.h"
#include "server/stream/limits.h"

namespace townsfolk::host {
namespace {

// Copying the true state may visit every NPC, so it is not done in every round. A client gets a
// sample only on a tick on which it gets a frame, so this period must reach every client's turn.
constexpr proto::Tick kTruthEveryTicks = 2 * stream::kTicksPerFrame + 1;
// After a longer gap between frames, clients would assume that the server is dead.
constexpr std::int64_t kRoundMaxUs = 500'000;

}  // namespace

PacedSimulation::PacedSimulation(const Environment& environment, const SimulationFactory& make,
                                 sim::Options options, Store& store)
    : environment_(environment), store_(store), options_(std::move(options)) {
  options_.phase_ended = [this](sim::Phase phase) {
    const std::int64_t now_us = environment_.now_us();
    times_.phase_us[static_cast<std::size_t>(phase)] =
        now_us - std::exchange(phase_started_us_, now_us);
  };
  simulation_ = make(options_);
  stream_tick_ = simulation_->current_tick();
}

void PacedSimulation::step(std::uint32_t ticks) {
  pace_.paused = true;
  steps_due_ += ticks;
}

void PacedSimulation::set_clock(proto::GameTime time) {
  clock_due_ = {time};
  steps_due_ = std::max(steps_due_, 1U);
}

void PacedSimulation::reload(std::shared_ptr<const world::World> world,
                             store::Recovered recovered) {
  store_.before_reload({world->sources, options_.full_detail_npcs_max},
                       std::move(recovered.entries));
  simulation_ =
      std::make_unique<sim::Simulation>(std::move(world), options_, *simulation_, recovered.towns,
                                        recovered.state ? &*recovered.state : nullptr);
  counters_ = nullptr;
}

void PacedSimulation::show_everyone() {
  store_.before_showing_everyone();
  simulation_->show_everyone();
  counters_ = nullptr;
}

proto::Tick PacedSimulation::ticks_per_round_max() const {
  return (pace_.paused ? kSpeedMax : pace_.speed) + Pacer::kCatchUpMaxUs / kTickUs;
}

proto::Tick PacedSimulation::skip_towards(proto::Tick town_tick) {
  const proto::Tick excess = town_tick - simulation_->current_tick() - ticks_per_round_max();
  if (excess <= 0) return 0;
  const proto::Tick ticks =
      (excess + sim::kSkipStepTicks - 1) / sim::kSkipStepTicks * sim::kSkipStepTicks;
  simulation_->skip(ticks);
  has_skipped_ = true;
  return ticks;
}

RoundOutput PacedSimulation::advance(std::vector<proto::Command> commands,
                                     const RoundInput& input) {
  // Clients have already drawn this round at the old pace, so a new pace starts after it.
  const TickTarget target = input.target.value_or(
      TickTarget{stream_tick_ + 1, simulation_->current_tick() + anchored_ticks_});
  proto::Tick ticks = target.town_tick - simulation_->current_tick();
  if (input.target) ticks = std::min(ticks, ticks_per_round_max());
  // Only a tick shows the creatures, so a simulation's first round has one even in a pause.
  ticks = std::max<proto::Tick>({ticks, std::exchange(steps_due_, 0), counters_ ? 0 : 1});
  const proto::Tick stream_ticks =
      target.stream_tick - std::exchange(stream_tick_, target.stream_tick);
  if (const auto clock = std::exchange(clock_due_, std::nullopt)) commands.emplace_back(*clock);

  RoundOutput output{.due_us = input.schedule.due_us};
  const std::int64_t started_us = environment_.now_us();
  // NPCs enter and leave a district without any command.
  const bool may_change =
      ticks > 0 || !commands.empty() || input.target || simulation_->is_jumping();
  if (ticks > 0) {
    run_tick(commands, output);
    for (proto::Tick tick = 1; tick < ticks; ++tick) run_tick({proto::ExtraTick{}}, output);
  } else if (may_change) {
    store_.before_commands(commands);
    store_.after_changes(*simulation_, output.changes.emplace_back(simulation_->apply(commands)));
  } else {
    const schedule::Moment now = simulation_->now();
    output.changes.push_back({.time = {now.day(), now.time_ms() / 1000.0}});
  }
  const std::int64_t ticked_us = environment_.now_us();
  slow_down_if_late(ticked_us - started_us);

  if (may_change) counters_ = std::make_shared<sim::Counters>(simulation_->counters());
  output.counters = counters_;
  output.pace = pace_;
  // At lower detail, the NPCs in view are not stepped in every tick, and have no true position.
  if (input.truth_wanted && stream_tick_ % kTruthEveryTicks == 0 &&
      simulation_->detail() < proto::SetDetail::Level::kNear) {
    output.truth_scope = *input.truth_wanted;
    output.truth = simulation_->truth(output.truth_scope);
  }
  if (ticks > 0) {
    output.ticks.back().duration_us += environment_.now_us() - ticked_us;
    output.ticks.back().lost_us = input.schedule.lost_us;
  }
  output.changes.back().commands = std::move(commands);
  finish_changes(!std::exchange(has_skipped_, false) && ticks == stream_ticks * anchored_ticks_,
                 output);
  return output;
}

void PacedSimulation::run_tick(std::vector<proto::Command> commands, RoundOutput& output) {
  const std::int64_t started_us = environment_.now_us();
  store_.before_tick(commands);
  phase_started_us_ = environment_.now_us();
  proto::Changes& changes = output.changes.emplace_back(simulation_->tick(std::move(commands)));
  store_.after_changes(*simulation_, changes);
  changes.commands.clear();
  times_.duration_us = environment_.now_us() - started_us;
  output.ticks.push_back(std::exchange(times_, {}));
}

// Converts the changes to the stream's ticks. `anchors_hold` says whether the round ran the number
// of ticks that the clients' anchors assume. If not, or if the pace changes, walkers get new ones.
void PacedSimulation::finish_changes(bool anchors_hold, RoundOutput& output) {
  const bool same_pace = anchored_ticks_ == ticks_per_round(pace_);
  anchored_ticks_ = ticks_per_round(pace_);
  if (!anchors_hold || !same_pace)
    simulation_->append_moving_anchors(output.changes.back().anchors);
  const Retiming retiming{simulation_->current_tick(), stream_tick_, anchored_ticks_};
  for (proto::Changes& changes : output.changes) retiming.apply(changes);
}

void PacedSimulation::slow_down_if_late(std::int64_t round_us) {
  if (round_us <= kRoundMaxUs || pace_.paused || pace_.speed == 1) return;
  pace_.speed /= 2;
  environment_.log.warning(
      fmt::format("the town cannot keep up, so its speed is now {}", pace_.speed));
}

}  // namespace townsfolk::host
