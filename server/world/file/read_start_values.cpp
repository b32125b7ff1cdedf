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
// The rest of the world's texts is left for what is read after the tables.
constexpr std::size_t kTableTextsMax = behaviour::kTextsMax - 1000;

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

// Reports a text where a number must be. A duration counts as a number.
bool check_start_number(const YamlReader& read, const std::string& name, behaviour::Type type,
                        const YamlNode& value) {
  if (parse_number_literal(value.text)) {
    return !type.is_integer() || start_number(read, name, type, value);
  }
  if (!value.is_scalar() || schedule::parse_duration_s(value.text)) return true;
  read.error(value.at, fmt::format("{} takes a number, and {} is none; write it like 12, or a "
                                   "range like [2, 20], or leave it out",
                                   quote(name), quote(value.text)));
  return false;
}

// Reports a table that has too many different texts. All its rows give the same one error.
bool check_room_for_text(const Loading& loading, const PeopleEntry& entry, const std::string& name,
                         const YamlNode& value) {
  const behaviour::Code& code = loading.templates.code();
  if (!entry.is_row() || code.texts.size() < kTableTextsMax || code.symbols.contains(value.text)) {
    return true;
  }
  const YamlNode& from = *entry.written->find("from");
  loading.read.error(from.at, fmt::format("the column {} of {} takes the world past its limit of "
                                          "{} different texts; use fewer, or start the heading "
                                          "with '#' to leave it out",
                                          quote(name), quote(from.text), kTableTextsMax));
  return false;
}

StartValue read_start_value(const Loading& loading, const PeopleEntry& entry, const YamlNode& node,
                            const behaviour::VariableLayout& slot) {
  StartValue start{slot, purpose(node.key)};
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
    const bool is_text = slot.type == behaviour::Type{behaviour::Type::Base::kText};
    if (is_text && !check_room_for_text(loading, entry, node.key, value)) break;
    if (slot.type.is_number() && !check_start_number(loading.read, node.key, slot.type, value)) {
      continue;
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
      values.push_back(read_start_value(loading, entry, *node, found->second));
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
