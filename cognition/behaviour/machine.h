#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/random.h"
#include "cognition/behaviour/code.h"
#include "cognition/behaviour/runner.h"

namespace townsfolk::behaviour {

// How a step ends. The first two values equal the exits of a strand.
enum Result : std::uint8_t {
  kFailed = kFailureExit,
  kSucceeded = kSuccessExit,
  kStillRunning,
  // An `end` node or a fault is unwinding the tree. Every strand keeps its position, so that the
  // step that catches it can exit them in order.
  kUnwinding,
};

// A tree and the bytes that it runs in.
struct Frame {
  const Tree* tree = nullptr;
  std::byte* bytes = nullptr;
};

// The spare frames of one instance.
class Spares {
 public:
  Spares(const Code& code, Frame main)
      : code_(&code), head_(main.bytes + main.tree->initial_frame.size()) {}

  SpareFrames head() const { return load<SpareFrames>(head_); }
  void set_head(const SpareFrames& head) { store(head_, head); }
  Frame frame(std::size_t index) const;
  // Starts the tree in a free frame, if there is one.
  std::optional<std::uint8_t> take(TreeId tree);
  void free(std::size_t index);

 private:
  const Code* code_;
  std::byte* head_;
};

struct RunningStep {
  Frame frame;
  StepId id;
};

// The steps that run in the instance's current tree, each before those inside it.
std::vector<RunningStep> running_steps(const Code& code, Frame main);

// The interpreter behind a Runner.
class Machine {
 public:
  Machine(Program program, Host& host, std::uint64_t seed)
      : program_(std::move(program)), code_(&program_.code()), host_(&host), seed_(seed) {}

  void set_time(std::int64_t tick, std::int64_t ms) {
    tick_ = tick;
    ms_ = ms;
  }
  const Code& code() const { return *code_; }
  Host& host() const { return *host_; }
  std::int64_t now() const { return tick_; }
  // The time left on a timer that was set to `end`. It has expired unless this is above zero.
  std::int64_t ticks_left(const Detail& step, std::int64_t end) const {
    return step.options.in_ticks ? end - tick_ : (end - ms_ + kTickMs - 1) / kTickMs;
  }

  TickResult tick(const Instance& instance);
  // Finishes a tick that a Batch has run up to that step of the root strand.
  TickResult tick_from(const Instance& instance, StepId step, int steps_taken);
  void abort(const Instance& instance);
  bool hear(const Instance& instance, Symbol event, std::span<const Value> arguments);
  Evaluation evaluate_alone(const Expression& expression, const Instance& instance);

 private:
  static constexpr std::uint8_t kNoSpare = 0xff;

  // machine.cpp: strands and hooks.
  void begin(const Instance& instance);
  Result run_from(std::byte* position, std::size_t current, bool fresh);
  TickResult finish_tick(Result result);
  // Takes the result of an outermost tree's root.
  Result finish_tree(Result result);
  Result run_subtree(StrandId id);
  Result run(StrandId id);
  Result run_step(StepId id, bool fresh);
  Result run_hooked_step(Op op, const Detail& step, bool fresh);
  bool passes(StrandId id);
  bool admits(std::span<const Hooks::Before> preconditions);
  void exit_strand(StrandId id, Result result);
  void exit_step(StepId id, Result result);
  Result catch_end(StrandId id);

  // machine_nodes.cpp: what each kind of step does.
  bool enter(Op op, const Detail& step);
  Result update(Op op, const Detail& step);
  bool enter_timer(const Detail& step, double length);
  bool enter_limit(const Detail& step);
  bool enter_count_until(const Detail& step);
  void enter_shuffled(const Detail& step);
  void enter_choose(const Detail& step);
  bool timer_expired(const Detail& step);
  Result update_wait_until(const Detail& step);
  Result update_shuffled(const Detail& step);
  Result update_priority(const Detail& step);
  Result update_parallel(const Detail& step);
  Result update_states(const Detail& step);
  Result update_state(const Detail& step);
  Result update_repeat(const Detail& step);
  Result update_decorator(Op op, const Detail& step);
  Result apply_loop(const Detail& step, Result child);
  std::int64_t count_of(const Detail& step);
  double draw(const Detail& step);

  // machine_frames.cpp: trees in spare frames, and events.
  Result run_with_handlers();
  void abort_all();
  bool enter_spare_tree(const Detail& step);
  Result update_spare_tree(const Detail& step);
  void exit_spare(std::uint8_t index, Result result);
  void set_parameter(Frame callee, Symbol name, const Value& value);
  void start_handler(const Hooks::Event& event, std::span<const Value> arguments);
  void suspend_walks();

  // machine_values.cpp: expressions and commands.
  bool execute(const Command& command);
  Value evaluate(const Expression& expression);
  Value operate(const Expression& operation);
  Value read_whole(const Expression& variable);
  void write_whole(const Expression& variable, const Value& value, Write how = Write::kSet);
  void assign(const Expression& variable, const Value& value);
  std::optional<std::size_t> index_in(const Expression& variable, const Value& list);
  Value call_method(const Expression& call);

  // machine_words.cpp: the vocabulary.
  Value call_word(const Expression& call);
  Value call_module_word(const Expression& call);
  Value call_list_word(const Expression& call);
  Value call_time_word(const Expression& call);
  bool face(const Value& toward);
  double number_argument(const Expression& call, std::size_t index);
  Result update_go(const Detail& step);
  double wait_length(const Expression& call);

  Frame frame() const { return {tree_, bases_[kFrameSpace]}; }
  void switch_to(Frame frame) {
    tree_ = frame.tree;
    bases_[kFrameSpace] = frame.bytes;
    // Nothing is ever stored in this space.
    bases_[kConstantSpace] = const_cast<std::byte*>(frame.tree->constants.data());
  }
  std::byte* at(Address address) const { return bases_[address.space] + address.offset; }
  std::byte* scratch(const Detail& step) const { return bases_[kFrameSpace] + step.scratch; }
  std::byte* root_position() const {
    return bases_[kFrameSpace] + tree_->strands[tree_->root].position;
  }
  Frame main_frame() const { return {&code_->trees[instance_->tree], instance_->state}; }
  Spares spares() const { return {*code_, main_frame()}; }

  Result wake_at(std::int64_t tick) {
    outcome_.wake_tick = std::min(outcome_.wake_tick, tick);
    return kStillRunning;
  }
  Result poll() { return wake_at(tick_ + 1); }
  Result await(Signal signal) {
    outcome_.signals |= signal;
    return kStillRunning;
  }
  Result polled(Status status) {
    if (status == Status::kRunning) return poll();
    return status == Status::kSuccess ? kSucceeded : kFailed;
  }
  bool faulted() const { return outcome_.fault != Fault::kNone; }
  void raise(Fault fault) {
    if (faulted()) return;
    outcome_.fault = fault;
    outcome_.fault_node = node_;
  }
  Random& random();

  Program program_;
  const Code* code_;
  Host* host_;
  std::uint64_t seed_;
  std::int64_t tick_ = 0;
  std::int64_t ms_ = 0;

  // The members from here on are valid during one call.
  const Instance* instance_ = nullptr;
  const Tree* tree_ = nullptr;
  std::array<std::byte*, 3> bases_{};
  int steps_left_ = 0;
  std::uint32_t node_ = 0;
  TickResult outcome_;
  Result end_result_ = kFailed;
  bool end_outermost_ = false;
  std::optional<std::uint16_t> next_state_;
  std::optional<Random> random_;
  ValueArena arena_;
};

}  // namespace townsfolk::behaviour
