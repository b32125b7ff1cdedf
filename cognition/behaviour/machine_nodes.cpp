#include <cmath>
#include <numeric>

#include "cognition/behaviour/machine.h"

namespace townsfolk::behaviour {
namespace {

constexpr std::int64_t kUnlimited = -1;
constexpr std::uint16_t kNoChild = 0xffff;

Result opposite(Result result) { return result == kSucceeded ? kFailed : kSucceeded; }

// Lowers the count by one, and gives true if it has run out.
bool count_down(std::byte* counter) {
  const auto left = load<std::int64_t>(counter);
  if (left == kUnlimited) return false;
  store(counter, left - 1);
  return left == 1;
}

bool fires(Transition::When when, Result body) {
  switch (when) {
    case Transition::When::kSuccess:
      return body == kSucceeded;
    case Transition::When::kFailure:
      return body == kFailed;
    case Transition::When::kDone:
      return body != kStillRunning;
    default:
      return true;
  }
}

}  // namespace

bool Machine::enter(Op op, const Detail& step) {
  switch (op) {
    case Op::kGo:
    case Op::kReceive:
    case Op::kWaitUntil:
      store<std::uint8_t>(scratch(step), 0);
      return true;
    case Op::kWait:
      return enter_timer(step, wait_length(step.operand));
    case Op::kKeep:
      return enter_timer(step, evaluate(step.operand).number());
    case Op::kSpareTree:
      return enter_spare_tree(step);
    case Op::kInlineTree:
      for (const Command& argument : step.commands) execute(argument);
      return true;
    case Op::kShuffled:
      enter_shuffled(step);
      return true;
    case Op::kChoose:
      enter_choose(step);
      return true;
    case Op::kPriority:
      store(scratch(step), kNoChild);
      return true;
    case Op::kParallel:
      std::fill_n(scratch(step), step.children.size(), std::byte{kStillRunning});
      return true;
    case Op::kStates:
      store(scratch(step), step.first_state);
      return true;
    case Op::kLoop:
    case Op::kRepeat: {
      if (step.operand.absent()) return true;
      const std::int64_t count = count_of(step);
      store(scratch(step), count);
      return count != 0;
    }
    case Op::kLimit:
      return enter_limit(step);
    case Op::kCountUntil:
      return enter_count_until(step);
    default:
      return true;
  }
}

Result Machine::update(Op op, const Detail& step) {
  switch (op) {
    case Op::kCalculateReal:
    case Op::kCommand:
      return execute(step.commands[0]) ? kSucceeded : kFailed;
    case Op::kCall: {
      const Value result = evaluate(step.operand);
      return polled(step.options.result ? *step.options.result : to_status(result));
    }
    case Op::kGo:
      return update_go(step);
    case Op::kWait:
      return timer_expired(step) ? kSucceeded : kStillRunning;
    case Op::kRest:
      return kStillRunning;
    case Op::kClaimSlot:
      return polled(host_->claim_slot());
    case Op::kReceive:
      return load<std::uint8_t>(scratch(step)) != 0 ? kSucceeded : await(kEvent);
    case Op::kWaitUntil:
      return update_wait_until(step);
    case Op::kEnd:
      end_result_ = to_status(evaluate(step.operand)) == Status::kSuccess ? kSucceeded : kFailed;
      end_outermost_ = step.options.outermost;
      return kUnwinding;
    case Op::kInlineTree:
      return run_subtree(step.children[0]);
    case Op::kSpareTree:
      return update_spare_tree(step);
    case Op::kNested:
    case Op::kLimit:
      return run(step.children[0]);
    case Op::kTest:
      return passes(step.custom[0]) ? kSucceeded : kFailed;
    case Op::kShuffled:
      return update_shuffled(step);
    case Op::kChoose: {
      const auto chosen = load<std::uint16_t>(scratch(step));
      return chosen == kNoChild ? kFailed : run(step.children[chosen]);
    }
    case Op::kPriority:
      return update_priority(step);
    case Op::kParallel:
      return update_parallel(step);
    case Op::kStates:
      return update_states(step);
    case Op::kState:
      return update_state(step);
    case Op::kRepeat:
      return update_repeat(step);
    default:
      return update_decorator(op, step);
  }
}

std::int64_t Machine::count_of(const Detail& step) {
  if (step.operand.absent()) return kUnlimited;
  return std::max(convert(evaluate(step.operand), Type::Base::kInt64).integer, kUnlimited);
}

double Machine::draw(const Detail& step) {
  if (step.operand.absent()) return random().unit();
  return std::clamp(evaluate(step.operand).number(), 0.0, std::nextafter(1.0, 0.0));
}

bool Machine::enter_timer(const Detail& step, double length) {
  constexpr double kLongest = 1e15;
  if (length <= 0) return false;
  const auto whole = static_cast<std::int64_t>(std::ceil(std::min(length, kLongest)));
  store(scratch(step), step.options.in_ticks ? tick_ + whole - 1 : ms_ + whole);
  return true;
}

// If the timer has not expired, this asks for the tree to be woken when it does.
bool Machine::timer_expired(const Detail& step) {
  const std::int64_t left = ticks_left(step, load<std::int64_t>(scratch(step)));
  if (left > 0) wake_at(tick_ + left);
  return left <= 0;
}

// The step's memory is 0 before the first entry, and then two more than the entries left.
bool Machine::enter_limit(const Detail& step) {
  constexpr std::int64_t kBias = 2;
  std::byte* memory = bases_[kFrameSpace] + step.memory;
  const bool refills = !step.custom.empty() && passes(step.custom[0]);
  const auto held = load<std::int64_t>(memory);
  const std::int64_t left =
      refills || held == 0 ? std::min(count_of(step), kNever - kBias) : held - kBias;
  store(memory, (left > 0 ? left - 1 : left) + kBias);
  return left != 0;
}

bool Machine::enter_count_until(const Detail& step) {
  std::byte* memory = bases_[kFrameSpace] + step.memory;
  if (load<std::int64_t>(memory) == 0) store(memory, count_of(step));
  return load<std::int64_t>(memory) != 0;
}

// The scratch bytes are a cursor, and then the children's order.
void Machine::enter_shuffled(const Detail& step) {
  std::byte* order = scratch(step) + 1;
  store<std::uint8_t>(scratch(step), 0);
  for (std::size_t i = 0; i < step.children.size(); ++i) {
    const auto other = static_cast<std::size_t>(draw(step) * static_cast<double>(i + 1));
    order[i] = static_cast<std::byte>(i);
    std::swap(order[i], order[other]);
  }
}

Result Machine::update_shuffled(const Detail& step) {
  std::byte* bytes = scratch(step);
  for (std::size_t cursor = load<std::uint8_t>(bytes); cursor < step.children.size(); ++cursor) {
    const StrandId child = step.children[load<std::uint8_t>(bytes + 1 + cursor)];
    const bool starts = load<StepId>(bases_[kFrameSpace] + tree_->strands[child].position) == 0;
    if (starts && !step.custom.empty() && passes(step.custom[0])) return kFailed;
    store(bytes, static_cast<std::uint8_t>(cursor));
    const Result result = run(child);
    if (result != step.keeps_going_on) return result;
  }
  return static_cast<Result>(step.keeps_going_on);
}

void Machine::enter_choose(const Detail& step) {
  std::array<double, kChildrenMax> ends;
  double total = 0;
  for (std::size_t i = 0; i < step.arguments.size(); ++i) {
    ends[i] = total += std::clamp(evaluate(step.arguments[i]).number(), 0.0, 1e15);
  }
  const auto* first = ends.data();
  const auto* last = first + step.arguments.size();
  const auto* chosen = total > 0 ? std::upper_bound(first, last, draw(step) * total) : last;
  store(scratch(step), chosen == last ? kNoChild : static_cast<std::uint16_t>(chosen - first));
}

Result Machine::update_wait_until(const Detail& step) {
  if (load<std::uint8_t>(scratch(step)) == 0) {
    if (!passes(step.custom[0])) return poll();
    store<std::uint8_t>(scratch(step), 1);
  }
  return step.children.empty() ? kSucceeded : run(step.children[0]);
}

Result Machine::update_priority(const Detail& step) {
  auto active = load<std::uint16_t>(scratch(step));
  const auto abort_active = [&] {
    if (active != kNoChild) exit_strand(step.children[active], kFailed);
    active = kNoChild;
  };
  for (std::size_t body = 1; body < step.children.size(); body += 2) {
    if (!passes(step.children[body - 1])) continue;
    if (active != body || step.options.restarts) abort_active();
    active = kNoChild;
    const Result result = run(step.children[body]);
    if (result == kFailed) continue;
    store(scratch(step), static_cast<std::uint16_t>(body));
    return result == kStillRunning ? poll() : result;
  }
  abort_active();
  return kFailed;
}

Result Machine::update_parallel(const Detail& step) {
  const NodeOptions& options = step.options;
  const std::size_t count = step.children.size();
  std::byte* results = scratch(step);
  std::array<std::size_t, 3> tally{};
  for (std::size_t i = 0; i < count; ++i) {
    auto result = load<Result>(results + i);
    if (options.restarts || result == kStillRunning) result = run(step.children[i]);
    if (result == kUnwinding) return result;
    store(results + i, result);
    ++tally[result];
  }
  const bool fails = options.fails_on_all ? tally[kFailed] == count : tally[kFailed] > 0;
  const bool succeeds =
      options.succeeds_on_one ? tally[kSucceeded] > 0 : tally[kSucceeded] == count;
  if (!fails && !succeeds && tally[kStillRunning] > 0) {
    return options.restarts && tally[kStillRunning] < count ? poll() : kStillRunning;
  }
  if (options.aborts_siblings && tally[kStillRunning] > 0) {
    for (const StrandId child : step.children) exit_strand(child, kFailed);
  }
  return !fails && succeeds ? kSucceeded : kFailed;
}

Result Machine::update_states(const Detail& step) {
  for (;;) {
    const StrandId state = step.children[load<std::uint16_t>(scratch(step))];
    next_state_.reset();
    const Result result = run(state);
    if (result >= kStillRunning) return result;
    if (tree_->details[tree_->strands[state].entry].options.is_final) return kSucceeded;
    if (!next_state_) return poll();
    store(scratch(step), *next_state_);
    next_state_.reset();
  }
}

Result Machine::update_state(const Detail& step) {
  const Result idle = step.options.is_final ? kSucceeded : kStillRunning;
  const Result body = step.children.empty() ? idle : run(step.children[0]);
  if (body == kUnwinding || step.options.is_final) return body;
  for (const Edge& edge : step.edges) {
    const bool tests = edge.when == Transition::When::kTest;
    if (tests) poll();
    if (!(tests ? execute(edge.test) : fires(edge.when, body))) continue;
    for (const StrandId child : step.children) exit_strand(child, kFailed);
    for (const Command& effect : edge.effects) execute(effect);
    next_state_ = edge.target;
    return kSucceeded;
  }
  return body;
}

Result Machine::update_repeat(const Detail& step) {
  for (;;) {
    const Result result = run(step.children[0]);
    if (result == kFailed || result == kUnwinding) return result;
    if (result == kStillRunning && !step.options.every_tick) return result;
    if (!step.operand.absent() && count_down(scratch(step))) return kSucceeded;
    if (steps_left_ < 0) {
      node_ = step.node;
      raise(Fault::kOutOfSteps);
      return kUnwinding;
    }
  }
}

Result Machine::update_decorator(Op op, const Detail& step) {
  const Result child = run(step.children[0]);
  if (child == kUnwinding || (child == kStillRunning && !step.options.every_tick)) return child;
  const auto go_on = [&] { return child == kStillRunning ? child : poll(); };
  switch (op) {
    case Op::kLoop:
      return apply_loop(step, child);
    case Op::kKeep:
      return timer_expired(step) ? kSucceeded : go_on();
    case Op::kLog:
      host_->log(evaluate(step.operand));
      return child;
    case Op::kCountUntil: {
      const Result at_last = polled(*step.options.result);
      return count_down(bases_[kFrameSpace] + step.memory) ? at_last : opposite(at_last);
    }
    default:
      return step.options.result == Status::kRunning ? go_on() : polled(*step.options.result);
  }
}

Result Machine::apply_loop(const Detail& step, Result child) {
  const bool counts = !step.operand.absent();
  if (counts && count_down(scratch(step))) return kSucceeded;
  if (step.options.result && child == polled(*step.options.result)) return child;
  return counts || child != kStillRunning ? poll() : child;
}

}  // namespace townsfolk::behaviour
