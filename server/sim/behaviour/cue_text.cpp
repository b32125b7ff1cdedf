#include "server/sim/behaviour/cue_text.h"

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

std::string cue_text(const behaviour::Program& program, behaviour::Symbol cue,
                     std::span<const Value> arguments) {
  const std::string& name = program.texts()[cue];
  if (arguments.empty()) return name;
  return name + " " +
         value_json(program, Value::of_items(Value::Kind::kList, arguments))
             .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace townsfolk::sim
