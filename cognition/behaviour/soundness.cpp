#include "cognition/behaviour/soundness.h"

#include <algorithm>
#include <utility>

#include "cognition/behaviour/machine.h"

namespace townsfolk::behaviour {
namespace {

class StateCheck {
 public:
  explicit StateCheck(const Code& code) : code_(code) {}

  bool frame(const Tree& tree, const std::byte* bytes) {
    const auto holds_value = [&](const VariableLayout& slot) {
      return is_sound_slot(slot, bytes + slot.offset, code_.texts.size());
    };
    if (!std::ranges::all_of(tree.variables, holds_value)) return false;
    for (std::size_t id = 0; id < tree.strands.size(); ++id) {
      const std::size_t position = tree.strands[id].position;
      const auto running = load<StepId>(bytes + position);
      const bool ended = running == kFirstEndedStep || running == kFirstEndedStep + 1;
      if (running == 0 || (ended && id == tree.root)) continue;
      // The steps of a strand, and no others, have their scratch bytes right after its position.
      const std::size_t scratch = position + sizeof(StepId);
      if (running >= tree.steps.size() || tree.details[running].scratch != scratch ||
          !step(tree.steps[running].op, tree.details[running], bytes + scratch)) {
        return false;
      }
    }
    return true;
  }

  bool state(const Tree& tree, const std::byte* bytes) {
    if (!tree.uses_spare_frames) return frame(tree, bytes);
    const std::byte* head = bytes + tree.initial_frame.size();
    if (load<std::uint8_t>(head + offsetof(SpareFrames, main_replaced)) > 1) return false;
    head_ = load<SpareFrames>(head);
    spares_ = head + sizeof(SpareFrames);
    if (head_.handler_count > kSpareFrames) return false;
    for (std::size_t i = 0; i < head_.handler_count; ++i) {
      if (!spare(head_.handlers[i])) return false;
    }
    return frame(tree, bytes);
  }

 private:
  // Each spare frame has one user, so no frame can lead back to itself.
  bool spare(std::size_t index) {
    if (index >= kSpareFrames) return false;
    const std::size_t tree_plus_one = std::exchange(head_.tree_plus_one[index], 0);
    if (tree_plus_one == 0 || tree_plus_one > code_.trees.size()) return false;
    const Tree& tree = code_.trees[tree_plus_one - 1];
    return tree.initial_frame.size() <= code_.spare_frame_bytes &&
           frame(tree, spares_ + index * code_.spare_frame_bytes);
  }

  bool step(Op op, const Detail& detail, const std::byte* scratch) {
    const std::size_t children = detail.children.size();
    const auto all_below = [&](const std::byte* first, std::size_t limit) {
      return std::all_of(first, first + children, [&](std::byte each) {
        return std::to_integer<std::size_t>(each) < limit;
      });
    };
    switch (op) {
      case Op::kWait:
      case Op::kKeep:
        return load<std::uint64_t>(scratch) < std::uint64_t{1} << 60;
      case Op::kSpareTree:
        return spare(load<std::uint8_t>(scratch));
      case Op::kChoose:
      case Op::kPriority:
      case Op::kStates:
        return load<std::uint16_t>(scratch) < children;
      case Op::kShuffled:
        return all_below(scratch + 1, children);
      case Op::kParallel:
        return all_below(scratch, kUnwinding);
      default:
        return true;
    }
  }

  const Code& code_;
  SpareFrames head_{};
  const std::byte* spares_ = nullptr;
};

}  // namespace

bool is_sound_state(const Program& program, TreeId tree, const std::byte* state) {
  return StateCheck(program.code()).state(program.code().trees[tree], state);
}

bool is_sound(const Program& program, const Invocation& invocation) {
  const Tree& tree = program.code().trees[invocation.tree];
  return invocation.frame.empty() ||
         (invocation.frame.size() == tree.initial_frame.size() &&
          StateCheck(program.code()).frame(tree, invocation.frame.data()));
}

bool are_sound_attributes(const Program& program, const std::byte* attributes) {
  return std::ranges::all_of(program.code().attributes, [&](const auto& named) {
    return is_sound_slot(named.second, attributes + named.second.offset, program.texts().size());
  });
}

}  // namespace townsfolk::behaviour
