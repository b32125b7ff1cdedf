#include "cognition/behaviour/storage.h"

#include <algorithm>
#include <cmath>

namespace townsfolk::behaviour {
namespace {

struct CellHead {
  Value::Kind kind;
  std::uint8_t count;
  std::uint16_t field;
};

std::size_t count_cells(const Value& value) {
  std::size_t cells = 1;
  for (const Value& item : value.items()) cells += count_cells(item);
  return cells;
}

bool holds_list(const Value& value) {
  return value.kind == Value::Kind::kList || std::ranges::any_of(value.items(), holds_list);
}

std::int64_t to_whole(const Value& value) {
  constexpr double kLargest = 9e18;
  if (value.is_real())
    return static_cast<std::int64_t>(std::clamp(value.real, -kLargest, kLargest));
  return value.is_number() ? value.integer : 0;
}

template <typename Narrow>
Value narrowed(const Value& value) {
  return Value::of_integer(static_cast<Narrow>(to_whole(value)));
}

std::byte* write_cells(std::byte* at, const Value& value, Type::Base item_base) {
  store(at, CellHead{value.kind, static_cast<std::uint8_t>(value.count),
                     static_cast<std::uint16_t>(value.field)});
  store(at + sizeof(CellHead), value.has_items() ? 0 : value.integer);
  at += kCellBytes;
  for (const Value& item : value.items()) {
    at = write_cells(at, convert(item, item_base), Type::Base::kAny);
  }
  return at;
}

Value read_cells(const std::byte*& at, ValueArena& arena) {
  const auto head = load<CellHead>(at);
  Value value = Value::whole(head.kind, load<std::int64_t>(at + sizeof(CellHead)));
  at += kCellBytes;
  if (value.has_items()) {
    const std::span<Value> items = arena.allocate(head.count);
    for (Value& item : items) item = read_cells(at, arena);
    value = Value::of_items(head.kind, items);
  }
  value.field = head.field;
  return value;
}

Value::Kind scalar_kind(Type::Base base) {
  switch (base) {
    case Type::Base::kBool:
      return Value::Kind::kBool;
    case Type::Base::kFloat:
      return Value::Kind::kFloat;
    case Type::Base::kDouble:
      return Value::Kind::kDouble;
    case Type::Base::kText:
      return Value::Kind::kText;
    case Type::Base::kObject:
      return Value::Kind::kObject;
    default:
      return Value::Kind::kInteger;
  }
}

}  // namespace

VariableLayout make_slot(Type type, const Value& initial, std::size_t offset) {
  std::size_t cells = type.is_scalar() ? 0 : kItemsMax + 1;
  if (type == Type{Type::Base::kStruct} && initial.count > 0 && !holds_list(initial)) {
    cells = std::min(cells, count_cells(initial));
  }
  return {type, static_cast<std::uint16_t>(cells), static_cast<std::uint32_t>(offset)};
}

Value convert(const Value& value, Type::Base base) {
  using enum Type::Base;
  switch (base) {
    case kBool:
      return Value::of_bool(value.number() != 0);
    case kInt8:
      return narrowed<std::int8_t>(value);
    case kUint8:
      return narrowed<std::uint8_t>(value);
    case kInt16:
      return narrowed<std::int16_t>(value);
    case kUint16:
      return narrowed<std::uint16_t>(value);
    case kInt32:
      return narrowed<std::int32_t>(value);
    case kUint32:
      return narrowed<std::uint32_t>(value);
    case kInt64:
      return narrowed<std::int64_t>(value);
    case kFloat:
      return Value::of_real(to_single(value.number()), Value::Kind::kFloat);
    case kDouble:
      return Value::of_real(value.number());
    case kText:
      return Value::of_text(value.text());
    case kObject:
      return Value::of_object(value.kind == Value::Kind::kObject ? value.integer : 0);
    default:
      return value;
  }
}

Value read_slot(const VariableLayout& slot, const std::byte* at, ValueArena& arena) {
  if (slot.cells == 0) return Value::whole(scalar_kind(slot.type.base), load<std::int64_t>(at));
  return read_cells(at, arena);
}

bool write_slot(const VariableLayout& slot, std::byte* at, const Value& value) {
  if (slot.cells == 0) {
    store(at, convert(value, slot.type.base).integer);
    return true;
  }
  Value held = value;
  if (slot.type.list && held.kind != Value::Kind::kList) {
    held = Value::of_items(Value::Kind::kList, {});
  }
  held.field = kNoText;
  if (count_cells(held) > slot.cells) return false;
  std::byte* end = write_cells(at, held, slot.type.list ? slot.type.base : Type::Base::kAny);
  std::fill(end, at + slot.bytes(), std::byte{0});
  return true;
}

bool is_sound_slot(const VariableLayout& slot, const std::byte* at, std::size_t texts) {
  const auto is_sound_scalar = [&](Value::Kind kind, const std::byte* bits) {
    if (kind == Value::Kind::kText) return load<std::uint64_t>(bits) < texts;
    return !Value{.kind = kind}.is_real() || !std::isnan(load<double>(bits));
  };
  if (slot.cells == 0) return is_sound_scalar(scalar_kind(slot.type.base), at);
  for (std::size_t cell = 0, cells = 1; cell < cells; ++cell, at += kCellBytes) {
    const auto head = load<CellHead>(at);
    if (Value{.kind = head.kind}.has_items()) cells += head.count;
    if (cells > slot.cells || head.kind > Value::Kind::kStruct || head.field >= texts ||
        !is_sound_scalar(head.kind, at + sizeof(CellHead))) {
      return false;
    }
  }
  return true;
}

}  // namespace townsfolk::behaviour
