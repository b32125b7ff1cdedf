#include "cognition/behaviour/attribute_transfer.h"

#include "cognition/behaviour/code.h"

namespace townsfolk::behaviour {

AttributeTransfer::AttributeTransfer(const Program& from, const Program& to,
                                     const std::set<std::string>* only) {
  for (const auto& [name, old] : from.code().attributes) {
    const auto kept = to.code().attributes.find(name);
    if (kept == to.code().attributes.end() || (only != nullptr && !only->contains(name))) continue;
    const Type type = kept->second.type;
    if (type == old.type || (type.is_number() && old.type.is_number())) {
      slots_.emplace_back(old, kept->second);
    }
  }
  for (const std::string& text : from.texts()) symbols_.push_back(to.find_text(text));
}

std::optional<Value> AttributeTransfer::translate(Value value, ValueArena& arena) const {
  if (!symbols_[value.field] || !symbols_[value.text()]) return std::nullopt;
  value.field = *symbols_[value.field];
  if (value.kind == Value::Kind::kText) value.integer = *symbols_[value.text()];
  if (!value.has_items()) return value;
  const std::span<Value> items = arena.allocate(value.count);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::optional<Value> item = translate(value.items()[i], arena);
    if (!item) return std::nullopt;
    items[i] = *item;
  }
  value.first = items.data();
  return value;
}

void AttributeTransfer::copy(const std::byte* from, std::byte* to) const {
  ValueArena arena;
  for (const auto& [old, kept] : slots_) {
    const std::optional<Value> value = translate(read_slot(old, from + old.offset, arena), arena);
    if (value) write_slot(kept, to + kept.offset, *value);
  }
}

bool AttributeTransfer::translate_frame(const Tree& tree, std::byte* frame) const {
  ValueArena arena;
  for (const Slot& slot : tree.variables) {
    const auto value = translate(read_slot(slot, frame + slot.offset, arena), arena);
    if (!value || !write_slot(slot, frame + slot.offset, *value)) return false;
  }
  return true;
}

}  // namespace townsfolk::behaviour
