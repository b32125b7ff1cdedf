#include "server/sim/town/trace_event.h"

#include <algorithm>

namespace townsfolk::sim {
namespace {

template <typename Value>
Value field_of(const Note& note, std::string_view key) {
  const auto field = std::ranges::find(note.fields, key, &Note::Field::key);
  const Value* value = field == note.fields.end() ? nullptr : std::get_if<Value>(&field->value);
  return value != nullptr ? *value : Value{};
}

}  // namespace

double Note::number(std::string_view key) const {
  return field_of<bool>(*this, key) ? 1 : field_of<double>(*this, key);
}
std::string Note::text(std::string_view key) const { return field_of<std::string>(*this, key); }

}  // namespace townsfolk::sim
