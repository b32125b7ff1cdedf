#include "server/sim/core.h"

#include <tbb/info.h>

#include <cmath>

#include "aoi/cpu_quota.h"
#include "server/sim/loading.h"
#include "server/sim/modules/built_in.h"

namespace townsfolk::sim {
namespace {

int thread_count(const Options& options) {
  return options.threads > 0 ? std::min(options.threads, kThreadsMax) : aoi::default_thread_count();
}

}  // namespace

Core::Core(std::shared_ptr<const world::World> rules, Options given)
    : world(std::move(rules)), options(std::move(given)), threads(thread_count(options)) {
  if (threads > tbb::info::default_concurrency()) {
    thread_limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  if (options.district) {
    town.district = options.district;
    town.roster.share_ids(options.district->id, options.district->layout.count());
    border.emplace(services, [this](const auto& work) { arena.execute(work); }, read_traveller);
  }
  arena.execute([&] { modules = make_modules(services); });
}

void Core::enter(Entry entry) {
  town.date.reset(town.now());
  opening_times.update(town.now().time_s());
  town.hooks.entered(town.roster.living(), entry);
  activities.deliver_events();
  if (entry != Entry::kNewTown) show_everyone();
}

void Core::show_everyone() {
  town.replicator.show_everyone();
  shows.show_everyone();
}

proto::Changes Core::tick(std::vector<proto::Command> commands) {
  ++town.tick;
  town.trace_events.clear();
  town.notes.clear();

  town.date.update(town.now());
  opening_times.update(town.now().time_s());
  if (border) border->place_ghosts();
  handle_all(commands);
  end(Phase::kCommands);

  town.hooks.wake();
  const std::vector<Agenda::Change> new_rows = agenda.advance();
  end(Phase::kWake);

  activities.begin_rows(new_rows);
  for (const Slot npc : agenda.left_to_advance()) activities.begin_rows(agenda.advance(npc));
  closings.advance();
  trees.think();
  greetings.advance();
  town.hooks.decide();
  activities.deliver_events();
  end(Phase::kDecide);

  const nav::CrowdStep& step = detail_map.step_crowd();
  town.hooks.move();
  end(Phase::kMove);

  spatial.nearby().step(step.changed);
  end(Phase::kInterest);

  react(step);
  town.hooks.react({step.changed});
  activities.deliver_events();
  end(Phase::kReact);

  proto::Changes changes = take_changes(std::move(commands), step.changed);
  town.roster.end_tick();
  end(Phase::kChanges);
  return changes;
}

void Core::react(const nav::CrowdStep& step) {
  for (const nav::AgentIndex npc : step.unseated) seats.notice_unseated(Slot(npc));
  spatial.nearby().deliver_events();
  activities.end_walks(step.arrivals);
  activities.deliver_events();
  shows.advance();
}

proto::Changes Core::take_changes(std::vector<proto::Command> commands,
                                  std::span<const nav::AgentIndex> moved) {
  proto::Changes changes = town.replicator.finish_tick(town.tick, moved);
  changes.time = {town.now().day(), town.now().time_ms() / 1000.0};
  changes.commands = std::move(commands);
  changes.outcomes = std::exchange(outcomes, {});
  return changes;
}

void Core::end(Phase phase) const {
  if (options.phase_ended) options.phase_ended(phase);
}

void Core::handle_all(const std::vector<proto::Command>& commands) {
  town.hooks.commands_starting();
  if (agenda.left_to_jump() > 0) activities.skip_to_rows(agenda.continue_jump());
  for (const proto::Command& command : commands) {
    std::visit([this](const auto& each) { handle(each); }, command);
    activities.deliver_events();
  }
}

void Core::handle(proto::PlaceAvatar avatar) {
  proto::PlaceAvatar& known = town.avatars.try_emplace(avatar.avatar, avatar).first->second;
  avatar.spectator = known.spectator;
  known = avatar;
  greetings.place_avatar(avatar);
}

void Core::handle(const proto::RemoveAvatar& command) {
  town.avatars.erase(command.avatar);
  greetings.remove_avatar(command.avatar);
}

void Core::handle(const proto::SetClock& command) {
  const schedule::Moment moment{schedule::Moment::on(command.time.day, 0).ms +
                                std::llround(command.time.second * 1000)};
  const std::int64_t by_ms = moment.ms - town.now().ms;
  town.set_calendar(moment);
  town.date.update(moment);
  opening_times.update(moment.time_s());
  if (std::abs(by_ms) <= kNudgeMaxMs) return agenda.retime(by_ms);
  agenda.start_jump();
  activities.skip_to_rows(agenda.continue_jump());
  town.hooks.calendar_jumped();
}

void Core::handle(const proto::SetDetail& command) { town.detail = command.level; }

void Core::handle(const proto::ExtraTick& /*command*/) { town.hooks.extra_tick(); }

void Core::handle(const proto::Order& order) {
  outcomes.push_back(orders.handle(order));
  outcomes.back().ticket = order.ticket;
  if (outcomes.back().refusal == proto::Outcome::Refusal::kNone) town.hooks.order_applied(order);
}

}  // namespace townsfolk::sim
