#include "server/sim/town/value_text.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace townsfolk::sim {
namespace {

using behaviour::Value;

nlohmann::json value_json(const behaviour::Program& program, const Value& value) {
  nlohmann::json items;
  switch (value.kind) {
    case Value::Kind::kBool:
      return value.integer != 0;
    case Value::Kind::kInteger:
      return value.integer;
    case Value::Kind::kFloat:
    case Value::Kind::kDouble:
      return value.real;
    case Value::Kind::kText:
      return program.texts()[value.text()];
    case Value::Kind::kList:
      items = nlohmann::json::array();
      for (const Value& item : value.items()) items.push_back(value_json(program, item));
      return items;
    case Value::Kind::kStruct:
      items = nlohmann::json::object();
      for (const Value& item : value.items()) {
        items[program.texts()[item.field]] = value_json(program, item);
      }
      return items;
    default:
      return nullptr;
  }
}

}  // namespace

std::string value_text(const behaviour::Program& program, const Value& value) {
  constexpr double kExactWholeMax = 0x1p53;
  if (value.kind == Value::Kind::kText) return program.texts()[value.text()];
  if (value.is_real() && value.real == std::floor(value.real) &&
      std::abs(value.real) < kExactWholeMax) {
    return std::to_string(static_cast<std::int64_t>(value.real));
  }
  return value_json(program, value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

proto::PropertyValue property_value_of(const behaviour::Program& program, const Value& value) {
  if (value.kind == Value::Kind::kText) return program.texts()[value.text()];
  if (value.kind == Value::Kind::kBool) return value.integer != 0;
  return value.is_real() ? proto::PropertyValue(value.real) : proto::PropertyValue(value.integer);
}

std::string cue_text(const behaviour::Program& program, behaviour::Symbol cue,
                     std::span<const Value> arguments) {
  const std::string& name = program.texts()[cue];
  if (arguments.empty()) return name;
  return name + " " + value_text(program, Value::of_items(Value::Kind::kList, arguments));
}

}  // namespace townsfolk::sim
