#include "cognition/behaviour/machine.h"

#include <cmath>
#include <limits>

namespace townsfolk::behaviour {
namespace {

template <typename Number>
bool accepted(const Step& step, const std::byte* left_at, const std::byte* right_at) {
  const auto left = load<Number>(left_at);
  const auto right = load<Number>(right_at);
  const int order = static_cast<int>(left >= right) + static_cast<int>(left > right);
  return ((step.accepts >> order) & 1) != 0;
}

std::int64_t wrapped_sum(const Step& step, const std::byte* left, const std::byte* right) {
  const std::uint64_t sum = load<std::uint64_t>(left) + load<std::uint64_t>(right);
  return static_cast<std::int64_t>(sum << step.unused_bits) >> step.unused_bits;
}

// False where the result is out of range, which the general path then deals with.
bool calculate_into(const Step& step, std::byte* target, const std::byte* left,
                    const std::byte* right) {
  const double result = calculate_real(load<double>(left), step.arithmetic, load<double>(right));
  if (!(std::abs(result) <= std::numeric_limits<float>::max())) return false;
  store<double>(target, step.unused_bits == 0 ? result : static_cast<float>(result));
  return true;
}

}  // namespace

void Machine::begin(const Instance& instance) {
  instance_ = instance;
  main_ = {&code_->trees[instance.tree], instance.state};
  switch_to(main_);
  bases_[kAttributeSpace] = instance.attributes;
  steps_left_ = kStepsPerTickMax;
  outcome_ = {};
  random_.reset();
  arena_.clear();
}

Outcome Machine::tick(const Instance& instance) {
  begin(instance);
  const Result result = tree_->uses_spare_frames ? run_with_handlers() : run_to_end(true);
  if (result == kStillRunning) return outcome_;
  if (!faulted()) {
    return {.wake_tick = tick_ + 1,
            .status = result == kSucceeded ? Status::kSuccess : Status::kFailure};
  }
  const Outcome failure{
      .status = Status::kFailure, .fault = outcome_.fault, .fault_node = outcome_.fault_node};
  abort(instance);
  return failure;
}

void Machine::abort(const Instance& instance) {
  begin(instance);
  abort_all();
}

Result Machine::run_to_end(bool catches_outermost) {
  const Result result = run(tree_->root);
  return result == kUnwinding ? catch_end(tree_->root, catches_outermost) : result;
}

Result Machine::catch_end(StrandId id, bool catches_outermost) {
  if (faulted() || (end_outermost_ && !catches_outermost)) return kUnwinding;
  exit_strand(id, end_result_);
  return faulted() ? kUnwinding : end_result_;
}

Result Machine::run(StrandId id) {
  const Step* steps = tree_->steps.data();
  const Strand strand = tree_->strands[id];
  std::byte* position = bases_[kFrameSpace] + strand.position;
  auto current = load<StepId>(position);
  bool fresh = current == 0;
  if (fresh) current = strand.entry;
  --steps_left_;
  for (; current > kSuccessExit; fresh = true) {
    const Step& step = steps[current];
    --steps_left_;
    std::size_t way = kSucceeded;
    if (step.op == Op::kCompareWhole) {
      way = accepted<std::int64_t>(step, at(step.left), at(step.right)) ? kSucceeded : kFailed;
    } else if (step.op == Op::kCompareReal) {
      way = accepted<double>(step, at(step.left), at(step.right)) ? kSucceeded : kFailed;
    } else if (step.op == Op::kCopy) {
      store(at(step.target), load<std::int64_t>(at(step.left)));
    } else if (step.op == Op::kAddWhole) {
      store(at(step.target), wrapped_sum(step, at(step.left), at(step.right)));
    } else if (step.op != Op::kCalculateReal ||
               !calculate_into(step, at(step.target), at(step.left), at(step.right))) {
      way = run_step(current, fresh);
      if (way >= kStillRunning) {
        store(position, current);
        return static_cast<Result>(way);
      }
    }
    current = step.next[way];
  }
  store<StepId>(position, 0);
  return static_cast<Result>(current);
}

Result Machine::run_step(StepId id, bool fresh) {
  const Op op = tree_->steps[id].op;
  const Detail& step = tree_->details[id];
  node_ = step.node;
  // Until it has entered, the step must own nothing that an exit would free.
  if (fresh && op == Op::kSpareTree) store(scratch(step), kNoSpare);
  if (steps_left_ < 0) raise(Fault::kOutOfSteps);
  if (faulted()) return kUnwinding;
  Result result = kFailed;
  if (step.has_hooks) {
    result = run_hooked_step(op, step, fresh);
  } else if (!fresh || enter(op, step)) {
    result = update(op, step);
  }
  return faulted() ? kUnwinding : result;
}

Result Machine::run_hooked_step(Op op, const Detail& step, bool fresh) {
  const Hooks& hooks = step.hooks;
  if (fresh && !(admits(hooks.on_enter) && enter(op, step))) return kFailed;
  if (!admits(hooks.on_update)) {
    if (faulted()) return kUnwinding;
    for (const StrandId child : step.children) exit_strand(child, kFailed);
    exit_step(static_cast<StepId>(&step - tree_->details.data()), kFailed);
    return kFailed;
  }
  const Result result = update(op, step);
  if (result == kUnwinding || faulted()) return kUnwinding;
  if (result == kStillRunning) {
    if (!hooks.events.empty()) await(kEvent);
    return hooks.on_update.empty() ? result : poll();
  }
  for (const Command& command : hooks.on_exit[result]) execute(command);
  return result;
}

bool Machine::admits(std::span<const Hooks::Before> preconditions) {
  bool verdict = true;
  for (const Hooks::Before& precondition : preconditions) {
    const bool holds = execute(precondition.command);
    const bool first = &precondition == preconditions.data();
    verdict = precondition.joins_with_or && !first ? verdict || holds : verdict && holds;
  }
  return verdict && !faulted();
}

bool Machine::passes(StrandId id) {
  const Result result = run(id);
  if (result >= kStillRunning && !faulted()) exit_strand(id, kFailed);
  return result == kSucceeded;
}

// Strands that a finished decorator left suspended are exited too.
void Machine::exit_strand(StrandId id, Result result) {
  for (const StrandId inner : tree_->inner_strands[id]) exit_strand(inner, result);
  std::byte* position = bases_[kFrameSpace] + tree_->strands[id].position;
  const auto running = load<StepId>(position);
  if (running == 0) return;
  store<StepId>(position, 0);
  exit_step(running, result);
}

void Machine::exit_step(StepId id, Result result) {
  const Op op = tree_->steps[id].op;
  const Detail& step = tree_->details[id];
  if (op == Op::kGo && load<std::uint8_t>(scratch(step)) != 0) host_->stop();
  if (op == Op::kClaimSlot) host_->release_slot();
  if (op == Op::kSpareTree) exit_spare(load<std::uint8_t>(scratch(step)), result);
  for (const Command& command : step.hooks.on_exit[result]) execute(command);
}

Random& Machine::random() {
  constexpr std::uint64_t kUse = purpose("behaviour tree");
  if (!random_) {
    random_.emplace(seed_, instance_.npc, kUse + instance_.tree, static_cast<std::uint64_t>(tick_));
  }
  return *random_;
}

}  // namespace townsfolk::behaviour
