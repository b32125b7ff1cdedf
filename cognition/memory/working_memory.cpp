#include "cognition/memory/working_memory.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace townsfolk::memory {
namespace {

using Item = WorkingMemory::Item;

Item new_item(Topic topic, Stage stage, std::uint32_t tick) {
  return {topic.subject.id, tick, tick, topic.subject.sort, topic.kind, 0, stage};
}

}  // namespace

Item* WorkingMemory::find(Topic topic, Stage stage) {
  for (Item& item : items_) {
    if (item.stage == stage && item.topic() == topic) return &item;
  }
  return nullptr;
}

Item& WorkingMemory::add(const Item& item) {
  const std::size_t room = item.stage == Stage::kInstant ? kInstantItemsMax : kShortItemsMax;
  if (std::cmp_less(std::ranges::count(items_, item.stage, &Item::stage), room))
    return items_.emplace_back(item);
  return *std::ranges::min_element(items_, {}, [&](const Item& each) {
    return std::tuple(each.stage != item.stage, each.count, each.last_tick - item.last_tick - 1);
  }) = item;
}

WorkingMemory::Activation WorkingMemory::perceive(Topic topic, bool attended, std::uint32_t tick,
                                                  const StageRules& rules) {
  drop_expired(tick, rules);
  if (Item* active = attended ? find(topic, Stage::kShort) : nullptr) {
    active->last_tick = tick;
    return tick - active->since_tick >= rules.rehearsal_ticks ? activate(topic, 1, tick, rules)
                                                              : Activation{};
  }
  Item* item = find(topic, Stage::kInstant);
  if (item == nullptr) item = &add(new_item(topic, Stage::kInstant, tick));
  if (item->count == 0) item->since_tick = tick;
  item->count = attended ? 1 : 0;
  item->last_tick = tick;
  if (!attended || tick - item->since_tick < rules.attention_ticks) return {};
  return activate(topic, 1, tick, rules);
}

WorkingMemory::Activation WorkingMemory::activate(Topic topic, std::uint32_t times,
                                                  std::uint32_t tick, const StageRules& rules) {
  drop_expired(tick, rules);
  if (const Item* instant = find(topic, Stage::kInstant)) items_.erase(instant);
  Item* item = find(topic, Stage::kShort);
  const bool entered = item == nullptr;
  if (entered) item = &add(new_item(topic, Stage::kShort, tick));
  item->count = std::min<std::uint32_t>(item->count + times, UINT8_MAX);
  item->since_tick = item->last_tick = tick;
  return {entered, item->count >= rules.activations};
}

void WorkingMemory::drop_expired(std::uint32_t tick, const StageRules& rules) {
  const auto expired =
      std::ranges::remove_if(items_, [&](const Item& item) { return !item.is_held(tick, rules); });
  if (expired.empty()) return;
  items_.erase(expired.begin(), expired.end());
  if (items_.size() <= 1) items_.shrink_to_fit();
}

bool WorkingMemory::holds(Topic topic, Stage stage, std::uint32_t tick,
                          const StageRules& rules) const {
  return std::ranges::any_of(items_, [&](const Item& item) {
    return item.stage == stage && item.topic() == topic && item.is_held(tick, rules);
  });
}

}  // namespace townsfolk::memory
