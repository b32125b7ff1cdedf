#include "server/host/instance/instance.h"

#include <utility>

#include "server/host/answers/answers.h"
#include "server/host/instance/simulation_requests.h"

namespace townsfolk::host {

static_assert(static_cast<int>(proto::SetDetail::Level::kNone) == LoadController::kLevelMax);

Instance::Instance(const Environment& environment, const SimulationFactory& make,
                   const sim::Options& options, Sink& sink, Store& store)
    : environment_(environment),
      sink_(sink),
      store_(store),
      town_(environment, make, options, store),
      may_shed_detail_(options.full_detail_npcs_max < world::kNpcsMax) {}

// The level of detail changes by a command, so that journals and recordings replay it. A restored
// town may have any level, because it keeps the one that it was saved with.
std::vector<proto::Command> Instance::take_commands() {
  std::vector<proto::Command> commands = commands_.take_all();
  const auto detail =
      static_cast<proto::SetDetail::Level>(may_shed_detail_ ? load_controller_.load().level : 0);
  if (detail != town_.simulation().detail()) commands.emplace_back(proto::SetDetail{detail});
  return commands;
}

void Instance::run_round(const RoundInput& input) {
  std::vector<Reply> replies;
  for (const auto& [ticket, request] : requests_.take_all()) {
    replies.push_back({ticket, answer_request(request, town_)});
  }
  RoundOutput output = town_.advance(take_commands(), input);
  for (proto::Changes& changes : output.changes) {
    for (const proto::Outcome& outcome : std::exchange(changes.outcomes, {})) {
      if (outcome.ticket != 0) replies.push_back({outcome.ticket, answer_of(outcome)});
    }
  }
  output.replies = std::move(replies);
  for (const TickTimes& times : output.ticks) environment_.on_tick(times);
  {
    const std::lock_guard lock(mutex_);
    counters_ = output.counters;
    load_.detail = town_.simulation().detail();
  }
  store_.commit(output);
  sink_.publish(std::move(output));

  load_controller_.observe(environment_.now_us() - input.started_us);
  {
    const std::lock_guard lock(mutex_);
    load_.load = load_controller_.load();
  }
  store_.end_round(town_.simulation(), town_.pace());
}

TickLoad Instance::load() const {
  const std::lock_guard lock(mutex_);
  return load_;
}

void Instance::add_counters(sim::Counters& total) const {
  const std::lock_guard lock(mutex_);
  if (counters_) total += *counters_;
}

}  // namespace townsfolk::host
