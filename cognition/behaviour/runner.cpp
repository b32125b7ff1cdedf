#include "cognition/behaviour/runner.h"

#include <algorithm>

#include "cognition/behaviour/batch.h"
#include "cognition/behaviour/machine.h"

namespace townsfolk::behaviour {

std::string_view describe(Fault fault) {
  static_assert(kStepsPerTickMax == 10'000 && kSpareFrames == 8 && kItemsMax == 64);
  switch (fault) {
    case Fault::kNone:
      return "";
    case Fault::kOutOfSteps:
      return "it took more than 10000 steps in one tick; put a wait in the loop";
    case Fault::kTooDeep:
      return "trees ran one another more than 8 deep; end the recursion sooner";
    case Fault::kNoSuchTree:
      return "it was to run a tree that is not loaded; list that tree under 'templates'";
    case Fault::kNoSuchOwner:
      return "it used an attribute of an agent that is null; test the variable first";
    case Fault::kBadIndex:
      return "an index was outside its list; test it against list_length";
    case Fault::kValueTooLarge:
      return "a list grew past 64 values, or a struct past its first size; remove items first";
    case Fault::kBadArithmetic:
      return "a calculation had no finite result; test the divisor for zero first";
  }
  return "";
}

Runner::Runner(const Program& program, Host& host, std::uint64_t seed)
    : machine_(std::make_unique<Machine>(program, host, seed)) {}
Runner::~Runner() = default;
Runner::Runner(Runner&&) noexcept = default;

void Runner::set_time(std::int64_t tick, std::int64_t ms) { machine_->set_time(tick, ms); }

TickResult Runner::tick(const Instance& instance) { return machine_->tick(instance); }

void Runner::tick_all(std::span<const Instance> instances, std::span<TickResult> outcomes) {
  for (std::size_t first = 0; first < instances.size();) {
    const std::size_t most = std::min(instances.size() - first, Batch::kLanesMax);
    std::size_t count = 1;
    while (count < most && instances[first + count].tree == instances[first].tree) ++count;
    Batch(*machine_, instances.subspan(first, count), outcomes.subspan(first, count)).tick();
    first += count;
  }
}

void Runner::abort(const Instance& instance) { machine_->abort(instance); }

Evaluation Runner::evaluate(const Expression& expression, const Instance& instance) {
  return machine_->evaluate_alone(expression, instance);
}

bool Runner::hear(const Instance& instance, Symbol event, std::span<const Value> arguments) {
  return machine_->hear(instance, event, arguments);
}

bool has_ended(const Program& program, TreeId tree, const std::byte* state) {
  const Code& code = program.code();
  const std::vector<RunningStep> steps =
      running_steps(code, {&code.trees[tree], const_cast<std::byte*>(state)});
  return !steps.empty() &&
         (steps.front().id == kFirstEndedStep || steps.front().id == kFirstEndedStep + 1);
}

std::vector<std::uint32_t> running_nodes(const Program& program, TreeId tree,
                                         const std::byte* state) {
  const Code& code = program.code();
  std::vector<std::uint32_t> path;
  // A Frame can be written through, but the walk only reads.
  for (const RunningStep& step :
       running_steps(code, {&code.trees[tree], const_cast<std::byte*>(state)})) {
    const auto place = std::ssize(path);
    for (std::uint32_t node = step.frame.tree->details[step.id].node;
         node != NodeInfo::kNoParent && std::ranges::find(path, node) == path.end();
         node = code.nodes[node].parent) {
      path.insert(path.begin() + place, node);
    }
  }
  return path;
}

}  // namespace townsfolk::behaviour
