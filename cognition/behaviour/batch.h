#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "cognition/behaviour/machine.h"

namespace townsfolk::behaviour {

// One tick of several NPCs that run the same tree. An interpreter spends most of its time on
// finding the next step, so all NPCs that are at the same quick step take it together in a plain
// loop. The Machine finishes the tick of an NPC that reaches any other step.
class Batch {
 public:
  static constexpr std::size_t kLanesMax = 128;

  Batch(Machine& machine, std::span<const Instance> instances, std::span<TickResult> outcomes)
      : machine_(&machine),
        tree_(&machine.code().trees[instances[0].tree]),
        root_(tree_->strands[tree_->root]),
        instances_(instances),
        outcomes_(outcomes) {}

  void tick();

 private:
  // An index into the instances.
  using Lane = std::uint8_t;
  using Lanes = std::span<Lane>;

  // What is left for the machine to do.
  struct Rest {
    enum class Kind : std::uint8_t { kWholeTick, kFromStep, kNothing };

    Kind kind;
    StepId step;
    std::uint16_t steps_taken;
  };

  void resume(StepId position, Lanes lanes);
  void advance(StepId id, Lanes lanes, int steps_taken);
  Lanes take_step(Step step, Lanes lanes);
  void leave_to_machine(StepId id, Lanes lanes, int steps_taken);
  void sleep(Lane lane, std::int64_t ticks);
  std::byte* at(Address address, Lane lane) const {
    return bases_[address.space][lane] + address.offset;
  }

  Machine* machine_;
  const Tree* tree_;
  Strand root_;
  std::span<const Instance> instances_;
  std::span<TickResult> outcomes_;
  // Only the first instances_.size() of each are set.
  std::array<std::array<std::byte*, kLanesMax>, 3> bases_;
  std::array<Rest, kLanesMax> rests_;
};

}  // namespace townsfolk::behaviour
