#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "cognition/behaviour/host.h"
#include "cognition/behaviour/program.h"

namespace townsfolk::behaviour {

inline constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();
inline constexpr std::int64_t kTickMs = 50;
// The steps that one NPC's tree may take in one tick.
inline constexpr int kStepsPerTickMax = 10'000;

enum Signal : std::uint8_t {
  kArrival = 1,  // The walk has succeeded or failed.
  kEvent = 2,    // A running node listens for events: offer them with Runner::hear.
};

enum class Fault : std::uint8_t {
  kNone,
  kOutOfSteps,
  kTooDeep,
  kNoSuchTree,
  kNoSuchOwner,
  kBadIndex,
  kValueTooLarge,
  kBadArithmetic,
};

// What went wrong, and how to mend it.
std::string_view describe(Fault fault);

// The result of a tick. The tree need not be ticked again before `wake_tick`, unless one of
// `signals` comes. Ticking it sooner does no harm. A finished tree starts again and asks for the
// next tick, unless an `end` node finished it. After a fault, the tree is aborted, has failed, and
// asks for nothing.
struct TickResult {
  std::int64_t wake_tick = kNever;
  Status status = Status::kRunning;
  std::uint8_t signals = 0;
  Fault fault = Fault::kNone;
  std::uint32_t fault_node = 0;  // An index into Program::nodes().
};

// One NPC's running tree. The caller owns the bytes, which need no alignment and may be moved.
struct Instance {
  TreeId tree = 0;
  std::byte* state = nullptr;       // Program::state_bytes(tree), filled by Program::start.
  std::byte* attributes = nullptr;  // A copy of Program::initial_attributes(), kept for life.
  std::uint64_t npc = 0;            // As the Host numbers it.
};

// The value of an expression. It means nothing after a fault.
struct Evaluation {
  Value value;
  Fault fault = Fault::kNone;
};

class Machine;
struct Expression;

// Ticks trees. Give each thread its own, with its own host; they share the program.
class Runner {
 public:
  Runner(const Program& program, Host& host, std::uint64_t seed);
  ~Runner();
  Runner(Runner&&) noexcept;

  void set_time(std::int64_t tick) { set_time(tick, tick * kTickMs); }
  void set_time(std::int64_t tick, std::int64_t ms);

  TickResult tick(const Instance& instance);
  // Ticks each instance, which is faster where neighbours in the list run the same tree. One NPC's
  // calls to the host keep their order. Between NPCs, all calls but `play` come in the order given.
  void tick_all(std::span<const Instance> instances, std::span<TickResult> outcomes);
  // Exits every running node as a failure, innermost first.
  void abort(const Instance& instance);
  // Offers an event. If it is heard, tick the tree before offering another.
  bool hear(const Instance& instance, Symbol event, std::span<const Value> arguments = {});

  // Evaluates a condition, or a part of one. The instance needs no state, and its `tree` only keys
  // the random numbers. The items of a list last until the next call.
  Evaluation evaluate(const Expression& expression, const Instance& instance);

 private:
  std::unique_ptr<Machine> machine_;
};

// Whether an `end` node has finished the tree, so that it will not start again.
bool has_ended(const Program& program, TreeId tree, const std::byte* state);

// The running nodes, as indexes into Program::nodes(), each after its parent.
std::vector<std::uint32_t> running_nodes(const Program& program, TreeId tree,
                                         const std::byte* state);

}  // namespace townsfolk::behaviour
