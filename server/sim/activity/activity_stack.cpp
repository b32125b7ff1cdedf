#include "server/sim/activity/activity_stack.h"

#include <algorithm>

#include "base/check.h"

namespace townsfolk::sim {

ActivityStacks::ActivityStacks(std::uint32_t slots)
    : kinds_{{.survives_calendar_jump = true}},
      states_(slots),
      copies_(slots,
              [this](Slot npc, std::vector<Frame>& out) { out = stacks_[states_[npc].stack]; }) {
  stacks_.reserve(slots + 1);
}

ActivityId ActivityStacks::add_kind(ActivityKind kind) {
  check(kind.priority > 0 && !find_kind(kind.name),
        "a kind of activity has a priority and a name of its own");
  check(kind.priority <= kHoldPriority, "no activity outranks a hold");
  check(kinds_.size() < 32, "a town has at most 32 kinds of activity");
  kinds_.push_back(std::move(kind));
  return static_cast<ActivityId>(kinds_.size() - 1);
}

std::optional<ActivityId> ActivityStacks::find_kind(std::string_view name) const {
  const auto found = std::ranges::find(kinds_, name, &ActivityKind::name);
  if (found == kinds_.end()) return std::nullopt;
  return static_cast<ActivityId>(found - kinds_.begin());
}

Frame& ActivityStacks::add(Slot npc, ActivityId id) {
  check(find(npc, id) == nullptr, "an NPC has one activity of each kind");
  copies_.before_change(npc);
  if (states_[npc].stack == 0) {
    if (free_stacks_.empty()) {
      free_stacks_.push_back(stacks_.size());
      stacks_.emplace_back();
    }
    states_[npc].stack = free_stacks_.back();
    free_stacks_.pop_back();
    // The schedule and one activity above it are the usual case.
    stacks_[states_[npc].stack].reserve(2);
  }
  std::vector<Frame>& stack = stacks_[states_[npc].stack];
  const auto above = std::ranges::find_if(
      stack, [&](const Frame& frame) { return kind(frame.kind).priority > kind(id).priority; });
  Frame& added = *stack.insert(above, {.kind = id, .serial = ++last_serial_});
  update(npc);
  return added;
}

void ActivityStacks::remove(Slot npc, ActivityId id) {
  copies_.before_change(npc);
  std::erase_if(stacks_[states_[npc].stack], [id](const Frame& frame) { return frame.kind == id; });
  // The schedule goes on when its frame is removed.
  if (id != ActivityId::kSchedule) set_arrived(npc, id, false);
  update(npc);
}

void ActivityStacks::clear(Slot npc) {
  copies_.before_change(npc);
  stacks_[states_[npc].stack].clear();
  update(npc);
  states_[npc] = {};
}

void ActivityStacks::update(Slot npc) {
  State& state = states_[npc];
  state.top = ActivityId::kSchedule;
  for (const Frame& frame : frames(npc)) {
    if (!kind(frame.kind).is_overlay) state.top = frame.kind;
  }
  if (state.stack == 0 || !frames(npc).empty()) return;
  stacks_[state.stack].shrink_to_fit();
  free_stacks_.push_back(std::exchange(state.stack, 0));
}

}  // namespace townsfolk::sim
