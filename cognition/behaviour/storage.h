#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "cognition/behaviour/definition.h"
#include "cognition/behaviour/value.h"

// How values are stored in flat bytes.
namespace townsfolk::behaviour {

// The most values inside one list or struct, at every depth.
inline constexpr std::size_t kItemsMax = 64;
inline constexpr std::size_t kCellBytes = 12;
inline constexpr std::size_t kSlotBytesMax = (kItemsMax + 1) * kCellBytes;

template <typename Plain>
Plain load(const std::byte* at) {
  Plain plain;
  std::memcpy(&plain, at, sizeof plain);
  return plain;
}

template <typename Plain>
void store(std::byte* at, Plain plain) {
  std::memcpy(at, &plain, sizeof plain);
}

// Where a variable lies. A scalar is eight bytes: an int64 or a double, already narrowed to its
// type. Anything else is `cells` tagged cells, each followed by its items.
struct VariableLayout {
  Type type;
  std::uint16_t cells = 0;
  std::uint32_t offset = 0;

  std::size_t bytes() const { return cells == 0 ? sizeof(std::int64_t) : cells * kCellBytes; }
};

// A slot for that type. A struct without lists needs only the room of its first value.
VariableLayout make_slot(Type type, const Value& initial, std::size_t offset);

// Gives the value as a variable of that type would hold it. A value of another kind becomes zero.
Value convert(const Value& value, Type::Base base);

// `at` is the slot's own first byte.
Value read_slot(const VariableLayout& slot, const std::byte* at, ValueArena& arena);
// Gives false, and writes nothing, if the value is too large.
bool write_slot(const VariableLayout& slot, std::byte* at, const Value& value);
// Whether bytes from outside are a value that fits the slot, in a program with so many texts.
bool is_sound_slot(const VariableLayout& slot, const std::byte* at, std::size_t texts);

}  // namespace townsfolk::behaviour
