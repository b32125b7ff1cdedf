#include "cognition/memory/working_memory.h"

#include <algorithm>
#include <tuple>

namespace townsfolk::memory {
namespace {

using Slot = WorkingMemory::Slot;

Slot* find_slot(std::span<Slot> slots, Topic topic) {
  for (Slot& slot : slots) {
    if (slot.subject_id == topic.subject.id && slot.used && slot.topic() == topic) return &slot;
  }
  return nullptr;
}

// With none free, the least activated gives way, and of those the one longest idle.
Slot& take_slot(std::span<Slot> slots, Topic topic, std::uint32_t tick) {
  Slot& slot = *std::ranges::min_element(slots, {}, [&](const Slot& each) {
    return std::tuple(each.used, each.count, each.last_tick - tick - 1);
  });
  return slot = {topic.subject.id, tick, tick, topic.subject.sort, topic.kind, 0, true};
}

}  // namespace

WorkingMemory::Step WorkingMemory::perceive(Topic topic, bool attended, std::uint32_t tick,
                                            const StageRules& rules) {
  drop_expired(tick, rules);
  if (Slot* active = attended ? find_slot(short_, topic) : nullptr) {
    active->last_tick = tick;
    return tick - active->since_tick >= rules.rehearsal_ticks ? activate(topic, 1, tick, rules)
                                                              : Step{};
  }
  Slot* slot = find_slot(instant_, topic);
  if (slot == nullptr) slot = &take_slot(instant_, topic, tick);
  if (slot->count == 0) slot->since_tick = tick;
  slot->count = attended ? 1 : 0;
  slot->last_tick = tick;
  if (!attended || tick - slot->since_tick < rules.attention_ticks) return {};
  return activate(topic, 1, tick, rules);
}

WorkingMemory::Step WorkingMemory::activate(Topic topic, std::uint32_t times, std::uint32_t tick,
                                            const StageRules& rules) {
  drop_expired(tick, rules);
  if (Slot* instant = find_slot(instant_, topic)) *instant = {};
  Slot* slot = find_slot(short_, topic);
  const bool entered = slot == nullptr;
  if (entered) slot = &take_slot(short_, topic, tick);
  slot->count = std::min<std::uint32_t>(slot->count + times, UINT8_MAX);
  slot->since_tick = slot->last_tick = tick;
  return {entered, slot->count >= rules.activations};
}

void WorkingMemory::drop_expired(std::uint32_t tick, const StageRules& rules) {
  for (Slot& slot : instant_) {
    if (slot.used && !is_held(slot, Stage::kInstant, tick, rules)) slot = {};
  }
  for (Slot& slot : short_) {
    if (slot.used && !is_held(slot, Stage::kShort, tick, rules)) slot = {};
  }
}

bool WorkingMemory::holds(Topic topic, Stage stage, std::uint32_t tick,
                          const StageRules& rules) const {
  return std::ranges::any_of(slots(stage), [&](const Slot& slot) {
    return is_held(slot, stage, tick, rules) && slot.topic() == topic;
  });
}

void WorkingMemory::serialize(StateStream& state) {
  for (const std::span<Slot> stage : {std::span<Slot>(instant_), std::span<Slot>(short_)}) {
    for (Slot& slot : stage) {
      if (state.reading()) slot = {};
      state.fields(slot.used);
      if (!slot.used) continue;
      state.fields(slot.subject_sort, slot.subject_id, slot.kind, slot.since_tick, slot.last_tick,
                   slot.count);
      state.require(static_cast<std::size_t>(slot.kind) < kKindNames.size(), "a kind of memory");
    }
  }
}

}  // namespace townsfolk::memory
