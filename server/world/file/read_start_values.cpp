// Reads `start`: the first values of attributes. GoalLoader reads those that have a range.

#include <fmt/format.h>

#include <cmath>

#include "base/random.h"
#include "cognition/behaviour/code.h"
#include "server/world/file/loading.h"
#include "server/world/trees/expression_text.h"

namespace townsfolk::world {
namespace {

constexpr std::size_t kStartChoicesMax = 1000;

// Reports a number that the attribute's type would change.
std::optional<double> start_number(const YamlReader& read, const std::string& name,
                                   behaviour::Type type, const YamlNode& node) {
  constexpr double kNumberMax = 1e15;
  const std::optional<double> number = read.number(&node, -kNumberMax, kNumberMax);
  if (!number || !type.is_integer() ||
      convert(behaviour::Value::of_real(*number), type.base).number() == *number) {
    return number;
  }
  read.error(node.at, fmt::format("{} has the type {}, which cannot hold {}; give a whole number "
                                  "that fits",
                                  quote(name), type_name(type), *number));
  return std::nullopt;
}

StartValue::Range read_start_range(const YamlReader& read, const YamlNode& node,
                                   behaviour::Type type) {
  const std::optional<double> least = start_number(read, node.key, type, node.items.front());
  const std::optional<double> most = start_number(read, node.key, type, node.items.back());
  if (!least || !most) return {};
  if (*least > *most) read.error(node.at, "this range runs backwards; put the lesser number first");
  const auto is_whole = [](const YamlNode& end) {
    return end.text.find_first_of(".eE") == std::string::npos;
  };
  return {*least, *most, type.is_integer() || std::ranges::all_of(node.items, is_whole)};
}

StartValue read_start_value(const Loading& loading, const YamlNode& node,
                            const behaviour::VariableLayout& slot) {
  StartValue start{slot, purpose(node.key)};
  const auto is_number = [](const YamlNode& value) { return parse_number_literal(value.text); };
  if (slot.type.is_number() && node.is_list() && node.items.size() == 2) {
    start.range = read_start_range(loading.read, node, slot.type);
    return start;
  }
  const bool is_choice = node.is_list() && slot.type.is_scalar();
  if (is_choice && (node.items.empty() || node.items.size() > kStartChoicesMax)) {
    loading.read.error(node.at, fmt::format("a choice has 1 to {} values; write it like [crown, "
                                            "guild]",
                                            kStartChoicesMax));
    return start;
  }
  for (const YamlNode& value : is_choice ? std::span(node.items) : std::span(&node, 1)) {
    if (slot.type.is_integer() && is_number(value)) {
      start_number(loading.read, node.key, slot.type, value);
    }
    std::ranges::copy(loading.templates.attribute_bytes(node.key, value),
                      std::back_inserter(start.choices));
  }
  return start;
}

}  // namespace

std::vector<StartValue> read_start_values(const Loading& loading, const PeopleEntry& entry) {
  const YamlNode* written = entry.written->find("start");
  if (written != nullptr && !written->is_map() && !written->is_null()) {
    loading.read.error(written->at,
                       "'start' is a map from attributes; write it like {wealth: [0, 5]}");
  }
  const behaviour::Layouts& attributes = loading.templates.code().attributes;
  std::vector<StartValue> values;
  for (const YamlNode* node : entry.values_of("start")) {
    if (loading.ranged_attributes.contains(node->key)) continue;
    if (const auto found = attributes.find(node->key); found != attributes.end()) {
      values.push_back(read_start_value(loading, *node, found->second));
      continue;
    }
    std::vector<std::string_view> known;
    for (const auto& [name, slot] : attributes) known.emplace_back(name);
    loading.read.error(node->key_at, fmt::format("there is no attribute {}; {}", quote(node->key),
                                                 known.empty() ? "declare it under 'attributes'"
                                                               : suggest(node->key, known)));
  }
  return values;
}

}  // namespace townsfolk::world
