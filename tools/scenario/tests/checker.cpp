#include "tools/scenario/tests/checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/scenario/format/values.h"

namespace townsfolk::scenario {
namespace {

std::string own_name(world::DestinationId own, const world::World& world) {
  return own == world::kHome ? "home" : world.name_of_destination(own);
}

}  // namespace

bool Checker::is_due() {
  const Window& window = expectation_.window;
  const schedule::Moment since_from{town_.now().ms - window.from_ms};
  const bool is_open =
      since_from.time_ms() < window.length_ms &&
      (window.days.empty() || window.days.contains(since_from.day())) &&
      (window.when == behaviour::kNoCondition || town_.holds(window.when, proto::kNoNpc));
  if (!is_open) {
    opened_.reset();
    return false;
  }
  has_opened_ = true;
  if (!opened_) opened_ = town_.current_tick();
  if (town_.current_tick() - *opened_ < ticks_lasting(window.grace_s, town_.world().clock)) {
    return false;
  }
  days_checked_.insert(since_from.day());
  return true;
}

bool Checker::is_met() const {
  if (!is_about_npcs()) return town_.holds(expectation_.state.that, proto::kNoNpc);
  const std::int64_t count = tally_.in_state();
  // An empty choice is no proof that something happened.
  if (expectation_.sometime && tally_.chosen() == 0) return false;
  if (expectation_.kind == Expectation::Kind::kEveryone) {
    return count == tally_.chosen() && !(expectation_.sometime && tally_.never_chosen());
  }
  return count >= expectation_.at_least && count <= expectation_.at_most.value_or(count);
}

void Checker::check(std::span<const proto::NpcId> changed, bool recounts) {
  coverage_.add(town_.now());
  if (is_decided() || !is_due()) return;
  const bool follows_on = last_checked_ == town_.current_tick() - 1;
  last_checked_ = town_.current_tick();
  const auto decides = [this] { return is_met() == expectation_.sometime; };
  if (is_about_npcs()) {
    const bool updates = follows_on && !recounts;
    if (updates) tally_.update(changed);
    // No result rests on a count that may be out of date.
    if (!updates || decides()) tally_.recount();
    chosen_max_ = std::max(chosen_max_, tally_.chosen());
  }
  if (expectation_.state.late_over_s) check_rows();
  if (failure_ || !decides()) return;
  if (expectation_.sometime) {
    has_happened_ = true;
  } else {
    fail_now();
  }
}

// The tally finds those who are late and still on their way. This finds those whose walk has ended.
void Checker::check_rows() {
  using Kind = sim::TraceEvent::Kind;
  const State& state = expectation_.state;
  for (const sim::TraceEvent& event : town_.trace_events()) {
    const bool missed = event.kind == Kind::kRowMissed;
    const bool arrived = event.kind == Kind::kActivityStarted && town_.current_tick() > 0;
    if ((!missed && !arrived) || (state.doing && event.activity != *state.doing) ||
        !tally_.chooses(event.npc)) {
      continue;
    }
    has_seen_a_row_ = true;
    if (!missed && event.late_s <= *state.late_over_s) continue;
    const std::string row = fmt::format("{} at {}", town_.world().templates[event.activity],
                                        town_.world().places[event.place].name);
    return fail_at(missed ? fmt::format("a row ended before its NPC arrived for {}", row)
                          : fmt::format("an NPC arrived {} late for {}",
                                        schedule::format_duration(event.late_s), row),
                   event.npc);
  }
}

// The NPC whose explanation best shows why the expectation is not met.
std::optional<proto::NpcId> Checker::suspect() const {
  const bool are_too_many = expectation_.at_most && tally_.in_state() > *expectation_.at_most;
  return tally_.example(are_too_many ? Tally::Mark::kInState : Tally::Mark::kOutOfState);
}

std::string Checker::count_text() const {
  if (!is_about_npcs()) return "the condition is false";
  if (tally_.chosen() == 0) return "no NPC is chosen";
  const std::string count = fmt::format("{} of {} chosen NPC{}", tally_.in_state(), tally_.chosen(),
                                        tally_.chosen() == 1 ? "" : "s");
  const bool is_late = expectation_.state.late_over_s.has_value();
  const std::optional<std::string> missing = tally_.missing();
  return fmt::format(
      "{} {} {}{}", count, tally_.in_state() == 1 || tally_.chosen() == 1 ? "is" : "are",
      is_late ? "later than that, and still on the way" : "in that state",
      missing ? fmt::format(", and {} is not in the town", world::quote(*missing)) : "");
}

void Checker::fail_now() { fail_at(count_text(), suspect()); }

void Checker::fail_at(const std::string& cause, std::optional<proto::NpcId> npc) {
  fail(fmt::format("fails on {}: {}", moment_text(town_.now()), cause), npc);
  failure_->moment = town_.now();
}

void Checker::fail(const std::string& cause, std::optional<proto::NpcId> npc) {
  failure_ = Failure{{file_, expectation_.written_at}, {}, explanation_of(npc, town_)};
  std::string& message = failure_->line.message;
  message = fmt::format("`{}` {}", expectation_.title, cause);
  if (failure_->explanation) message += "; see " + npc_text(*failure_->explanation);
}

// This and the next are empty if the run could have made the expectation fail.
std::string Checker::why_time_untested() const {
  if (!has_opened_) {
    return "its time never came, or its 'when' was never true; change those, or the test's 'day', "
           "'start', 'for' or 'orders'";
  }
  if (!last_checked_) return "its time was always over before its 'grace' was; shorten 'grace'";
  for (const std::int64_t day : expectation_.window.days) {
    if (has_happened_ ? coverage_.touches(day) : days_checked_.contains(day)) continue;
    return fmt::format("its time never came on day {}; remove that day, or run for longer", day);
  }
  return expectation_.sometime ? "" : coverage_.why_incomplete();
}

std::string Checker::why_npcs_untested() const {
  if (!is_about_npcs()) return "";
  if (chosen_max_ == 0) return "it chose no NPC; change 'only', 'except' or 'where'";
  if (const std::optional<std::string> name = tally_.never_chosen()) {
    return fmt::format("it never chose {}; remove that from 'only', or change 'where' or the time",
                       world::quote(*name));
  }
  if (expectation_.state.own && !tally_.has_chosen_an_owner()) {
    return fmt::format("no chosen NPC has its own {}; change 'at', or choose other NPCs",
                       world::quote(own_name(*expectation_.state.own, town_.world())));
  }
  if (expectation_.at_least == 0 && expectation_.at_most >= chosen_max_) {
    return fmt::format("it chose at most {} NPCs, so it could never fail; lower 'at_most'",
                       chosen_max_);
  }
  if (expectation_.state.late_over_s && !has_seen_a_row_) {
    return "no chosen NPC arrived for such a row while it was checked; check it for longer";
  }
  return "";
}

void Checker::finish(bool ran_to_end) {
  // A run stops early only after another failure, and its later days then say nothing.
  if (failure_ || !ran_to_end) return;
  for (const std::string& why : {why_time_untested(), why_npcs_untested()}) {
    if (!why.empty()) return fail("was not tested: " + why);
  }
  if (!expectation_.sometime || has_happened_) return;
  fail(fmt::format("never happened; when it was last checked, {}", count_text()), suspect());
}

}  // namespace townsfolk::scenario
