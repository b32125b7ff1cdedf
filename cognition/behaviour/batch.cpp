#include "cognition/behaviour/batch.h"

#include "cognition/behaviour/quick_work.h"

namespace townsfolk::behaviour {
namespace {

// A batch of fewer NPCs than this is no faster than ticking each.
constexpr std::size_t kLanesMin = 4;

// Moves the NPCs that pass the test to the front, and gives them. The loop has no branch.
template <typename Test>
std::span<std::uint8_t> sift(std::span<std::uint8_t> lanes, Test passes) {
  std::array<std::uint8_t, Batch::kLanesMax> others;
  std::size_t passed = 0;
  std::size_t failed = 0;
  for (const std::uint8_t lane : lanes) {
    const std::size_t verdict = passes(lane);
    lanes[passed] = lane;
    others[failed] = lane;
    passed += verdict;
    failed += 1 - verdict;
  }
  std::copy_n(others.data(), failed, lanes.data() + passed);
  return lanes.first(passed);
}

}  // namespace

void Batch::tick() {
  const std::size_t count = instances_.size();
  std::array<Lane, kLanesMax> everyone;
  std::array<StepId, kLanesMax> positions;
  // Nothing is ever stored in this space.
  auto* constants = const_cast<std::byte*>(tree_->constants.data());
  for (std::size_t lane = 0; lane < count; ++lane) {
    const Instance& instance = instances_[lane];
    everyone[lane] = static_cast<Lane>(lane);
    positions[lane] = load<StepId>(instance.state + root_.position);
    bases_[kFrameSpace][lane] = instance.state;
    bases_[kAttributeSpace][lane] = instance.attributes;
    bases_[kConstantSpace][lane] = constants;
    rests_[lane].kind = Rest::Kind::kWholeTick;
  }
  Lanes pending(everyone.data(), tree_->uses_spare_frames ? 0 : count);
  while (pending.size() >= kLanesMin) {
    const StepId position = positions[pending[0]];
    const Lanes alike = sift(pending, [&](Lane lane) { return positions[lane] == position; });
    resume(position, alike);
    pending = pending.subspan(alike.size());
  }
  for (std::size_t lane = 0; lane < count; ++lane) {
    const Rest& rest = rests_[lane];
    if (rest.kind == Rest::Kind::kNothing) continue;
    const Instance& instance = instances_[lane];
    machine_->host().select(instance.npc);
    outcomes_[lane] = rest.kind == Rest::Kind::kWholeTick
                          ? machine_->tick(instance)
                          : machine_->tick_from(instance, rest.step, rest.steps_taken);
  }
}

void Batch::resume(StepId position, Lanes lanes) {
  const Step& step = tree_->steps[position];
  const Detail& detail = tree_->details[position];
  if (position == 0 || step.op == Op::kYield) {
    advance(position == 0 ? root_.entry : step.next[kSuccessExit], lanes, 0);
  } else if (step.op == Op::kWait && !detail.has_hooks) {
    for (const Lane lane : lanes) {
      const auto end = load<std::int64_t>(bases_[kFrameSpace][lane] + detail.scratch);
      if (const std::int64_t left = machine_->ticks_left(detail, end); left > 0) sleep(lane, left);
    }
  }
}

void Batch::advance(StepId id, Lanes lanes, int steps_taken) {
  for (; id > kSuccessExit && tree_->steps[id].op < Op::kYield && !lanes.empty(); ++steps_taken) {
    const Step& step = tree_->steps[id];
    const Lanes succeeded = take_step(step, lanes);
    const Lanes others = lanes.subspan(succeeded.size());
    if (step.op == Op::kCalculateReal) {
      leave_to_machine(id, others, steps_taken);
    } else if (!succeeded.empty() && !others.empty()) {
      advance(step.next[kFailureExit], others, steps_taken + 1);
    } else if (succeeded.empty()) {
      id = step.next[kFailureExit];
      continue;
    }
    lanes = succeeded;
    id = step.next[kSuccessExit];
  }
  if (tree_->steps[id].op != Op::kYield) {
    leave_to_machine(id, lanes, steps_taken);
    return;
  }
  for (const Lane lane : lanes) {
    store(bases_[kFrameSpace][lane] + root_.position, id);
    sleep(lane, 1);
  }
}

// Moves the NPCs for which the step succeeded to the front, and gives them.
Batch::Lanes Batch::take_step(const Step step, Lanes lanes) {
  switch (step.op) {
    case Op::kCompareWhole:
      return sift(lanes, [&](Lane lane) {
        return accepted<std::int64_t>(step, at(step.left, lane), at(step.right, lane));
      });
    case Op::kCompareReal:
      return sift(lanes, [&](Lane lane) {
        return accepted<double>(step, at(step.left, lane), at(step.right, lane));
      });
    case Op::kCalculateReal:
      return sift(lanes, [&](Lane lane) {
        return calculate_into(step, at(step.target, lane), at(step.left, lane),
                              at(step.right, lane));
      });
    case Op::kCopy:
      for (const Lane lane : lanes) {
        store(at(step.target, lane), load<std::int64_t>(at(step.left, lane)));
      }
      return lanes;
    case Op::kAddWhole:
      for (const Lane lane : lanes) {
        store(at(step.target, lane), wrapped_sum(step, at(step.left, lane), at(step.right, lane)));
      }
      return lanes;
    default:
      std::array<std::uint64_t, kLanesMax> npcs;
      std::ranges::transform(lanes, npcs.begin(), [&](Lane lane) { return instances_[lane].npc; });
      machine_->host().play_all(std::span(npcs).first(lanes.size()), step.text);
      return lanes;
  }
}

void Batch::leave_to_machine(StepId id, Lanes lanes, int steps_taken) {
  for (const Lane lane : lanes) {
    rests_[lane] = {Rest::Kind::kFromStep, id, static_cast<std::uint16_t>(steps_taken)};
  }
}

void Batch::sleep(Lane lane, std::int64_t ticks) {
  outcomes_[lane] = {.wake_tick = machine_->now() + ticks};
  rests_[lane].kind = Rest::Kind::kNothing;
}

}  // namespace townsfolk::behaviour
