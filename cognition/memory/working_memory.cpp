#include "cognition/memory/working_memory.h"

#include <algorithm>
#include <tuple>

namespace townsfolk::memory {
namespace {

using Item = WorkingMemory::Item;

Item* find_slot(std::span<Item> slots, Topic topic) {
  for (Item& slot : slots) {
    if (slot.subject_id == topic.subject.id && slot.used && slot.topic() == topic) return &slot;
  }
  return nullptr;
}

// With no slot free, it takes the least activated one, and of those the one that is longest idle.
Item& take_slot(std::span<Item> slots, Topic topic, std::uint32_t tick) {
  Item& slot = *std::ranges::min_element(slots, {}, [&](const Item& each) {
    return std::tuple(each.used, each.count, each.last_tick - tick - 1);
  });
  return slot = {topic.subject.id, tick, tick, topic.subject.sort, topic.kind, 0, true};
}

}  // namespace

WorkingMemory::Activation WorkingMemory::perceive(Topic topic, bool attended, std::uint32_t tick,
                                                  const StageRules& rules) {
  drop_expired(tick, rules);
  if (Item* active = attended ? find_slot(short_slots(), topic) : nullptr) {
    active->last_tick = tick;
    return tick - active->since_tick >= rules.rehearsal_ticks ? activate(topic, 1, tick, rules)
                                                              : Activation{};
  }
  Item* slot = find_slot(instant_slots(), topic);
  if (slot == nullptr) slot = &take_slot(instant_slots(), topic, tick);
  if (slot->count == 0) slot->since_tick = tick;
  slot->count = attended ? 1 : 0;
  slot->last_tick = tick;
  if (!attended || tick - slot->since_tick < rules.attention_ticks) return {};
  return activate(topic, 1, tick, rules);
}

WorkingMemory::Activation WorkingMemory::activate(Topic topic, std::uint32_t times,
                                                  std::uint32_t tick, const StageRules& rules) {
  drop_expired(tick, rules);
  if (Item* instant = find_slot(instant_slots(), topic)) *instant = {};
  Item* slot = find_slot(short_slots(), topic);
  const bool entered = slot == nullptr;
  if (entered) slot = &take_slot(short_slots(), topic, tick);
  slot->count = std::min<std::uint32_t>(slot->count + times, UINT8_MAX);
  slot->since_tick = slot->last_tick = tick;
  return {entered, slot->count >= rules.activations};
}

void WorkingMemory::drop_expired(std::uint32_t tick, const StageRules& rules) {
  for (Item& slot : instant_slots()) {
    if (slot.used && !is_held(slot, Stage::kInstant, tick, rules)) slot = {};
  }
  for (Item& slot : short_slots()) {
    if (slot.used && !is_held(slot, Stage::kShort, tick, rules)) slot = {};
  }
}

bool WorkingMemory::holds(Topic topic, Stage stage, std::uint32_t tick,
                          const StageRules& rules) const {
  return std::ranges::any_of(slots(stage), [&](const Item& slot) {
    return is_held(slot, stage, tick, rules) && slot.topic() == topic;
  });
}

}  // namespace townsfolk::memory
