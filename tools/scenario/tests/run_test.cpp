#include "tools/scenario/tests/run_test.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tools/report/tree_faults.h"
#include "tools/scenario/format/values.h"
#include "tools/scenario/orders/order_feed.h"
#include "tools/scenario/tests/checker.h"

namespace townsfolk::scenario {
namespace {

// The NPCs whose place, template or being indoors may have changed in the tick.
std::vector<proto::NpcId> npcs_reported(const sim::Simulation& town,
                                        const proto::Changes& changes) {
  std::vector<proto::NpcId> npcs;
  const auto add = [&npcs](const auto& list) {
    for (const auto& each : list) npcs.push_back(each.npc);
  };
  add(town.trace_events());
  add(changes.appeared);
  add(changes.disappeared);
  return npcs;
}

class TestRun {
 public:
  TestRun(const Test& test, sim::Simulation& town)
      : test_(test), town_(town), orders_(test.orders, town) {
    checkers_.reserve(test.expectations.size());
    for (const Expectation& each : test.expectations) checkers_.emplace_back(each, test.file, town);
    check({}, true);
  }

  void tick(bool is_last) {
    const proto::Changes changes = town_.tick(orders_.take_due(town_));
    const std::span<const OrderFeed::Given> given = orders_.take_answers(changes);
    for (const OrderFeed::Given& order : given) {
      if (const auto refusal = order.refusal()) failures_.push_back({*refusal, order.at});
    }
    check(npcs_reported(town_, changes), is_last || !given.empty());
  }

  // A test that has not failed runs to its end, since a tree may still fail.
  bool has_nothing_left_to_find() const {
    return std::ranges::all_of(checkers_, &Checker::is_decided) &&
           std::ranges::any_of(checkers_,
                               [](const Checker& each) { return each.failure().has_value(); });
  }

  std::vector<Failure> finish(bool ran_to_end) {
    for (Checker& checker : checkers_) {
      checker.finish(ran_to_end);
      if (checker.failure()) failures_.push_back(*checker.failure());
    }
    if (ran_to_end) {
      for (const world::Diagnostic& line : orders_.not_given()) failures_.push_back({line});
    }
    std::ranges::stable_sort(failures_, {}, [](const Failure& failure) {
      return failure.moment.value_or(schedule::Moment{INT64_MAX});
    });
    return std::move(failures_);
  }

 private:
  void check(std::span<const proto::NpcId> changed, bool recounts) {
    for (Checker& checker : checkers_) checker.check(changed, recounts);
    if (has_faulted_) return;
    for (const report::TreeFault& fault : report::tree_faults(town_)) {
      fail_for_fault("a behaviour tree", fault.message, fault.npc);
    }
    // Such a condition counts as false, which could make an expectation pass.
    for (const sim::Note& note : town_.notes()) {
      if (note.event != "condition_failed") continue;
      fail_for_fault("the condition " + world::quote(note.text("when")), note.text("message"),
                     note.id);
    }
  }

  // Only the first fault is kept.
  void fail_for_fault(const std::string& subject, const std::string& cause, proto::NpcId npc) {
    if (std::exchange(has_faulted_, true)) return;
    const std::string message =
        fmt::format("{} failed on {}: {}", subject, moment_text(town_.now()), cause);
    failures_.push_back(
        {{test_.file, test_.written_at, message}, town_.now(), explanation_of(npc, town_)});
  }

  const Test& test_;
  sim::Simulation& town_;
  OrderFeed orders_;
  std::vector<Checker> checkers_;
  std::vector<Failure> failures_;
  bool has_faulted_ = false;
};

}  // namespace

std::vector<Failure> run_test(const Test& test, std::shared_ptr<const world::World> world,
                              sim::Options options,
                              const std::function<void(double fraction)>& progress) {
  const proto::Tick ticks = ticks_lasting(test.length_s, world->clock);
  options.record_trace = true;
  options.start_day = test.day;
  options.warn = [](const std::string& /*fault*/) {};
  sim::Simulation town(std::move(world), std::move(options));
  TestRun run(test, town);
  while (town.current_tick() < ticks && !run.has_nothing_left_to_find()) {
    run.tick(town.current_tick() + 1 == ticks);
    progress(static_cast<double>(town.current_tick()) / static_cast<double>(ticks));
  }
  return run.finish(town.current_tick() == ticks);
}

}  // namespace townsfolk::scenario
