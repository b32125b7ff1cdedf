#include "server/sim/format_1/attribute_layout.h"

#include <array>
#include <cmath>

#include "cognition/behaviour/code.h"

namespace townsfolk::sim::format_1 {
namespace {

using behaviour::Value;
using Base = behaviour::Type::Base;

constexpr std::array kStoredTypes = {Base::kAny,    Base::kBool,   Base::kInt8,   Base::kUint8,
                                     Base::kInt16,  Base::kUint16, Base::kInt32,  Base::kUint32,
                                     Base::kInt64,  Base::kFloat,  Base::kDouble, Base::kText,
                                     Base::kObject, Base::kStruct};
constexpr std::array kStoredKinds = {
    Value::Kind::kNothing, Value::Kind::kBool,   Value::Kind::kInteger,
    Value::Kind::kFloat,   Value::Kind::kDouble, Value::Kind::kText,
    Value::Kind::kObject,  Value::Kind::kList,   Value::Kind::kStruct};
constexpr std::size_t kStoredCellsMax = 65;

// A scalar has 8 bytes. Anything else has cells of 12 bytes, each followed by those of its items.
std::size_t stored_size(const behaviour::VariableLayout& slot) {
  return slot.cells == 0 ? 8 : std::size_t{12} * slot.cells;
}

}  // namespace

AttributeLayout::AttributeLayout(const behaviour::Program& program)
    : program_(program), size_(program.initial_attributes().size()) {
  for (const auto& [name, slot] : program.code().attributes) attributes_.push_back({slot, slot});
  for (behaviour::Symbol text = 0; text < program.texts().size(); ++text) {
    symbols_.emplace_back(text);
  }
}

AttributeLayout::AttributeLayout(const behaviour::Program& program,
                                 std::span<const std::string> texts, ByteReader& in)
    : program_(program), size_(in.byte_list().size()) {
  for (const std::string& text : texts) symbols_.push_back(program.find_text(text));
  in.list([&] {
    behaviour::VariableLayout stored;
    stored.type.base = in.one_of<std::uint8_t>(kStoredTypes, "the type of an attribute");
    const auto current = program.code().attributes.find(in.text());
    stored.type.list = in.flag();
    stored.cells = in.within<std::uint16_t>(0, kStoredCellsMax, "the size of an attribute");
    stored.offset = in.read<std::uint32_t>();
    ByteReader::require(stored.offset + stored_size(stored) <= size_, "the size of an attribute");
    if (current == program.code().attributes.end()) return;
    const behaviour::Type type = current->second.type;
    if (type == stored.type || (type.is_number() && stored.type.is_number())) {
      attributes_.push_back({stored, current->second});
    }
  });
}

std::optional<Value> AttributeLayout::make_value(Value::Kind kind, std::int64_t bits) const {
  const Value value = Value::whole(kind, bits);
  ByteReader::require(!std::isnan(value.number()), "a number in an attribute");
  if (kind != Value::Kind::kText) return value;
  ByteReader::require(bits >= 0 && bits < std::ssize(symbols_), "a text in an attribute");
  return symbols_[bits] ? std::optional(Value::of_text(*symbols_[bits])) : std::nullopt;
}

// Each call reads one cell, so the depth is at most kStoredCellsMax.
std::optional<Value> AttributeLayout::read_cells(ByteReader& in,
                                                 behaviour::ValueArena& arena) const {
  const Value::Kind kind = in.one_of<std::uint8_t>(kStoredKinds, "the kind of a value");
  const auto count = in.read<std::uint8_t>();
  const auto field = in.one_of<std::uint16_t>(symbols_, "the name of a field");
  std::optional<Value> value = make_value(kind, in.read<std::int64_t>());
  if (!field || !value) return std::nullopt;
  if (value->has_items()) {
    const std::span<Value> items = arena.allocate(count);
    for (Value& item : items) {
      const std::optional<Value> read = read_cells(in, arena);
      if (!read) return std::nullopt;
      item = *read;
    }
    value = Value::of_items(kind, items);
  }
  value->field = *field;
  return value;
}

std::vector<std::byte> AttributeLayout::convert(std::span<const std::byte> stored) const {
  const std::span<const std::byte> initial = program_.initial_attributes();
  std::vector<std::byte> converted(initial.begin(), initial.end());
  behaviour::ValueArena arena;
  for (const auto& [from, to] : attributes_) {
    ByteReader in(stored.subspan(from.offset, stored_size(from)));
    const Value::Kind scalar_kind = behaviour::convert(Value::of_integer(0), from.type.base).kind;
    const std::optional<Value> value =
        from.cells == 0 ? make_value(scalar_kind, in.read<std::int64_t>()) : read_cells(in, arena);
    if (value) behaviour::write_slot(to, converted.data() + to.offset, *value);
  }
  return converted;
}

}  // namespace townsfolk::sim::format_1
