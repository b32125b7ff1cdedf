#include "server/world/trees/yaml_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cognition/schedule/time_text.h"
#include "server/world/trees/expression_text.h"
#include "server/world/trees/node_forms.h"
#include "server/world/trees/social_words.h"
#include "server/world/trees/tree_keys.h"

namespace townsfolk::world {
namespace {

using behaviour::Operand;
using behaviour::Parameter;

std::optional<Operand> duration_literal(const YamlNode& node) {
  const std::optional<double> seconds = schedule::parse_duration_s(node.text);
  if (!node.is_scalar() || !seconds) return std::nullopt;
  return Operand::of_real(std::round(*seconds * 1e6) / 1e3);
}

Operand time_operand(schedule::TimeOfDay time) {
  Operand hours = Operand::of_real(time.offset_s / 3600.0);
  if (time.from == schedule::TimeOfDay::From::kMidnight) return hours;
  const bool rise = time.from == schedule::TimeOfDay::From::kSunrise;
  return Operand::of_call(rise ? "sunrise" : "sunset", {std::move(hours)});
}

// A placeholder for a value that could not be read. It causes no further errors.
Operand unreadable_value() { return {.kind = Operand::Kind::kUnreadable}; }

// Whether the operand holds a lone name that is no word, or else an operator where none may be.
bool holds_prose(const Operand& operand, bool may_operate) {
  if (operand.is_bare) return behaviour::find_word(operand.text) == nullptr;
  if (operand.kind == Operand::Kind::kOperation && !may_operate) return true;
  return std::ranges::any_of(operand.items,
                             [&](const Operand& item) { return holds_prose(item, may_operate); });
}

bool is_point(const YamlNode& node) {
  return node.is_list() && (node.items.size() == 2 || node.items.size() == 3) &&
         parse_number_literal(node.items.front().text);
}

Operand default_of(const Parameter& parameter) {
  if (!parameter.fallback) return {};
  return parameter.kind == Parameter::Kind::kText ? Operand::of_text("")
                                                  : Operand::of_real(*parameter.fallback);
}

// Whether text that is no constant of the kind that is wanted was meant as an expression.
bool computes(const YamlNode& node) {
  return node.is_scalar() && node.text.find_first_of("$(") != std::string::npos;
}

}  // namespace

bool reads_as_expression(std::string_view text) {
  if (!text.starts_with('$') && !text.ends_with(')')) return false;
  const absl::StatusOr<Operand> parsed = parse_operand(text);
  // "$5" is a price, and "Fish (fresh)", "Fish(fresh)" and "Sale(2+1)" are plain text.
  return parsed.ok() && is_identifier(parsed->text) && !text.starts_with('(') &&
         text.substr(0, text.find('(')).find(' ') == std::string_view::npos &&
         !holds_prose(*parsed, text[0] == '$' || behaviour::find_word(parsed->text) != nullptr);
}

Operand ValueReader::expression(const YamlNode* node) const {
  if (node == nullptr) return {};
  if (!node->is_scalar()) {
    reader_->error(node->at, "a single value belongs here, such as 3, $count or random(1, 5)");
    return unreadable_value();
  }
  absl::StatusOr<Operand> parsed = parse_operand(node->text);
  if (parsed.ok()) return *std::move(parsed);
  reader_->error(node->at, std::string(parsed.status().message()));
  return unreadable_value();
}

Operand ValueReader::duration(const YamlNode* node) const {
  if (node == nullptr) return {};
  if (std::optional<Operand> constant = duration_literal(*node)) return *constant;
  if (computes(*node)) return expression(node);
  reader_->duration_s(node, 0, 0);
  return unreadable_value();
}

Operand ValueReader::text_or_expression(const YamlNode* node) const {
  if (node == nullptr) return {};
  const std::optional<std::string> text = reader_->text(node);
  if (!text) return unreadable_value();
  return reads_as_expression(*text) ? expression(node) : Operand::of_text(*text);
}

Operand ValueReader::literal(const YamlNode& node, Expressions expressions) const {
  if (node.is_null()) return {.kind = Operand::Kind::kNull};
  if (!node.is_scalar()) {
    Operand whole{.kind = node.is_list() ? Operand::Kind::kList : Operand::Kind::kStruct};
    for (const YamlNode& item : node.items) {
      whole.items.push_back(literal(item, expressions));
      if (node.is_map()) whole.items.back().field = item.key;
    }
    return whole;
  }
  if (expressions == Expressions::kAllowed && reads_as_expression(node.text)) {
    return expression(&node);
  }
  if (node.quoted) return Operand::of_text(node.text);
  if (node.text == "true" || node.text == "false") return Operand::of_bool(node.text == "true");
  if (std::optional<Operand> number = parse_number_literal(node.text)) return *number;
  return duration_literal(node).value_or(Operand::of_text(node.text));
}

Operand ValueReader::literal_for(const behaviour::Variable& variable, const YamlNode& node) const {
  using behaviour::Type;
  if (variable.is_duration) return duration(&node);
  if (variable.type == Type{Type::Base::kText} && node.is_scalar()) {
    return Operand::of_text(node.text);
  }
  if (variable.type == Type{Type::Base::kBool}) {
    return Operand::of_bool(reader_->flag(&node).value_or(false));
  }
  return literal(node);
}

behaviour::Statement ValueReader::statement(const YamlNode& node) const {
  behaviour::Statement made{.left = unreadable_value()};
  if (const std::optional<std::string> text = reader_->text(&node)) {
    absl::StatusOr<behaviour::Statement> parsed = parse_statement(*text);
    if (parsed.ok()) {
      made = *std::move(parsed);
    } else {
      reader_->error(node.at, std::string(parsed.status().message()));
    }
  }
  made.at = to_where(node.at);
  return made;
}

behaviour::Statement ValueReader::test(const YamlNode& node) const {
  behaviour::Statement made = statement(node);
  made.is_test = true;
  if (!made.target.absent() || (made.op != behaviour::Operator::kNone && !is_comparison(made.op))) {
    reader_->error(node.at,
                   "a condition cannot assign or calculate; compare with ==, !=, <, <=, "
                   "> or >=");
  }
  return made;
}

behaviour::Statement ValueReader::effect(const YamlNode& node) const {
  behaviour::Statement made = statement(node);
  const bool calls =
      made.left.kind == Operand::Kind::kCall && made.op == behaviour::Operator::kNone;
  const bool has_effect = made.target.absent() ? calls : !is_comparison(made.op);
  if (!has_effect && made.left.kind != Operand::Kind::kUnreadable) {
    reader_->error(node.at, "this should assign or call, as in `$count = $count + 1`");
  }
  return made;
}

Operand ValueReader::argument(const Parameter& parameter, const YamlNode& node) const {
  switch (parameter.kind) {
    case Parameter::Kind::kNumber:
      return expression(&node);
    case Parameter::Kind::kDuration:
      return duration(&node);
    case Parameter::Kind::kText:
    case Parameter::Kind::kFacing:
      return text_or_expression(&node);
    case Parameter::Kind::kTime:
      break;
    default:
      return literal(node, Expressions::kAllowed);
  }
  if (const auto time = schedule::parse_time_of_day(node.text)) return time_operand(*time);
  if (computes(node)) return expression(&node);
  reader_->error(node.at, fmt::format("{} is not a time of day; write one such as {}",
                                      quote(node.text), schedule::kTimeOfDayExamples));
  return unreadable_value();
}

Operand ValueReader::call(const behaviour::WordInfo& word, const YamlNode& arguments) const {
  Operand made = Operand::of_call(std::string(word.name));
  const YamlNode* to = arguments.is_map() ? arguments.find("to") : &arguments;
  if (word.word == behaviour::Word::kGo && to != nullptr && is_point(*to)) {
    const YamlNode* pace = arguments.is_map() ? arguments.find("pace") : nullptr;
    if (arguments.is_map()) reader_->is_map_of(&arguments, quote(word.name), parameter_keys(word));
    return Operand::of_call(
        std::string(kGoToPointWord),
        {expression(&to->items.front()), expression(&to->items.back()),
         pace != nullptr ? expression(pace) : Operand::of_real(1),
         to->items.size() == 3 ? expression(&to->items[1]) : Operand::of_real(kAnyHeight)});
  }
  if (arguments.is_map()) {
    for (const Parameter& parameter : word.parameters) {
      const YamlNode* given = arguments.find(parameter.name);
      if (given == nullptr && made.items.empty()) given = arguments.find("who");
      made.items.push_back(given != nullptr ? argument(parameter, *given) : default_of(parameter));
    }
    reader_->is_map_of(&arguments, quote(word.name), parameter_keys(word));
    return made;
  }
  for (const YamlNode& given : YamlReader::one_or_more(&arguments)) {
    const std::size_t index = made.items.size();
    made.items.push_back(index < word.parameters.size() ? argument(word.parameters[index], given)
                                                        : unreadable_value());
  }
  return made;
}

behaviour::Variable ValueReader::declaration(const YamlNode& node, Showing showing) const {
  behaviour::Variable made{.name = node.key, .at = to_where(node.key_at)};
  if (!is_identifier(node.key)) {
    reader_->error(node.key_at, fmt::format("{} cannot follow a '$'; name it with letters, digits "
                                            "and underscores",
                                            quote(node.key)));
  }
  const YamlNode* type = node.find("type");
  const YamlNode* shown = node.find("shown");
  // Any other map is the first value of a struct.
  const bool is_long_form =
      type != nullptr || (showing == Showing::kAllowed && shown != nullptr &&
                          node.find("value") != nullptr && node.items.size() == 2);
  if (is_long_form) {
    reader_->is_map_of(&node, "a declaration", kDeclarationKeys);
    made.is_shown = reader_->flag(shown).value_or(false);
    if (shown != nullptr && showing == Showing::kRefused) {
      reader_->error(
          shown->key_at,
          "only the world file's 'attributes' and 'town' can be shown; declare it there");
    }
  }
  if (type == nullptr) {
    const YamlNode& first = is_long_form ? *node.find("value") : node;
    made.initial = literal(first);
    made.type = type_of(made.initial);
    made.is_duration = made.initial.is_number() && !parse_number_literal(first.text);
    return made;
  }
  const std::optional<behaviour::Type> known = behaviour::find_type(type->text);
  if (!known) {
    reader_->error(type->at, fmt::format("there is no type {}; {}", quote(type->text),
                                         suggest(type->text, behaviour::type_names())));
  }
  made.type = known.value_or(behaviour::Type{});
  if (const YamlNode* value = node.find("value")) made.initial = literal_for(made, *value);
  return made;
}

std::vector<behaviour::Variable> ValueReader::declarations(const YamlNode* node,
                                                           Showing showing) const {
  std::vector<behaviour::Variable> made;
  for (const YamlNode& entry : entries(node, "first values, as in `{count: 0, cry: Fish}`")) {
    made.push_back(declaration(entry, showing));
  }
  return made;
}

std::span<const YamlNode> ValueReader::entries(const YamlNode* node, std::string_view what) const {
  if (node == nullptr || node->is_null()) return {};
  if (node->is_map()) return node->items;
  reader_->error(node->at,
                 fmt::format("{} should be a map from names to {}", quote(node->key), what));
  return {};
}

}  // namespace townsfolk::world
