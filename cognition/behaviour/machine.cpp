#include "cognition/behaviour/machine.h"

#include "cognition/behaviour/quick_work.h"

namespace townsfolk::behaviour {

void Machine::begin(const Instance& instance) {
  instance_ = &instance;
  switch_to({&code_->trees[instance.tree], instance.state});
  bases_[kAttributeSpace] = instance.attributes;
  steps_left_ = kStepsPerTickMax;
  outcome_ = {};
  random_.reset();
  arena_.clear();
}

Result Machine::run(StrandId id) {
  const Strand strand = tree_->strands[id];
  const Step* steps = tree_->steps.data();
  std::byte* position = bases_[kFrameSpace] + strand.position;
  std::size_t current = load<StepId>(position);
  bool fresh = true;
  if (current == 0) {
    current = strand.entry;
  } else if (steps[current].op == Op::kYield) {
    current = steps[current].next[kSucceeded];
  } else {
    fresh = false;
  }
  return run_from(position, current, fresh);
}

Result Machine::run_from(std::byte* position, std::size_t current, bool fresh) {
  const Step* steps = tree_->steps.data();
  int taken = 1;
  for (; current > kSuccessExit; fresh = true, ++taken) {
    const Step& step = steps[current];
    std::size_t way = kSucceeded;
    if (step.op == Op::kCompareWhole) {
      way = accepted<std::int64_t>(step, at(step.left), at(step.right));
    } else if (step.op == Op::kCompareReal) {
      way = accepted<double>(step, at(step.left), at(step.right));
    } else if (step.op == Op::kAddWhole) {
      store(at(step.target), wrapped_sum(step, at(step.left), at(step.right)));
    } else if (step.op == Op::kPlayConstant) {
      host_->play(step.text);
    } else if (step.op == Op::kYield) {
      steps_left_ -= taken;
      store(position, static_cast<StepId>(current));
      return poll();
    } else if (step.op == Op::kCopy) {
      store(at(step.target), load<std::int64_t>(at(step.left)));
    } else if (step.op != Op::kCalculateReal ||
               !calculate_into(step, at(step.target), at(step.left), at(step.right))) {
      steps_left_ -= std::exchange(taken, 0);
      way = run_step(static_cast<StepId>(current), fresh);
      if (way >= kStillRunning) {
        store(position, static_cast<StepId>(current));
        return static_cast<Result>(way);
      }
    }
    current = step.next[way];
  }
  steps_left_ -= taken;
  store<StepId>(position, 0);
  return static_cast<Result>(current);
}

TickResult Machine::tick(const Instance& instance) {
  begin(instance);
  if (tree_->uses_spare_frames) return finish_tick(run_with_handlers());
  return finish_tick(finish_tree(run(tree_->root)));
}

TickResult Machine::tick_from(const Instance& instance, StepId step, int steps_taken) {
  begin(instance);
  steps_left_ -= steps_taken;
  return finish_tick(finish_tree(run_from(root_position(), step, true)));
}

TickResult Machine::finish_tick(Result result) {
  if (result == kStillRunning) return outcome_;
  if (!faulted()) {
    const bool ended = load<StepId>(root_position()) != 0;
    return {.wake_tick = ended ? kNever : tick_ + 1,
            .status = result == kSucceeded ? Status::kSuccess : Status::kFailure};
  }
  const TickResult failure{
      .status = Status::kFailure, .fault = outcome_.fault, .fault_node = outcome_.fault_node};
  abort(*instance_);
  return failure;
}

void Machine::abort(const Instance& instance) {
  begin(instance);
  abort_all();
}

Result Machine::finish_tree(Result result) {
  if (result != kUnwinding) return result;
  end_outermost_ = false;
  const Result ended = catch_end(tree_->root);
  if (ended != kUnwinding) store<StepId>(root_position(), kFirstEndedStep + StepId{ended});
  return ended;
}

Result Machine::run_subtree(StrandId id) {
  const Result result = run(id);
  return result == kUnwinding ? catch_end(id) : result;
}

Result Machine::catch_end(StrandId id) {
  if (faulted() || end_outermost_) return kUnwinding;
  exit_strand(id, end_result_);
  return faulted() ? kUnwinding : end_result_;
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
    random_.emplace(seed_, host_->id_of(instance_->npc), kUse + instance_->tree,
                    static_cast<std::uint64_t>(tick_));
  }
  return *random_;
}

}  // namespace townsfolk::behaviour
