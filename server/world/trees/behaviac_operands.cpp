#include "server/world/trees/behaviac_operands.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cognition/behaviour/vocabulary.h"
#include "server/world/trees/expression_text.h"
#include "server/world/yaml/diagnostics.h"

namespace townsfolk::world {
namespace {

using behaviour::Operand;
using behaviour::Type;

bool drop_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

Type behaviac_type(std::string_view name) {
  using enum Type::Base;
  static const std::map<std::string_view, Type::Base> bases = {
      {"bool", kBool},   {"sbyte", kInt8},      {"ubyte", kUint8}, {"byte", kUint8},
      {"short", kInt16}, {"ushort", kUint16},   {"int", kInt32},   {"uint", kUint32},
      {"long", kInt64},  {"ulong", kInt64},     {"llong", kInt64}, {"ullong", kInt64},
      {"float", kFloat}, {"double", kDouble},   {"string", kText}, {"char", kText},
      {"char*", kText},  {"const char*", kText}};
  const bool list = name.ends_with('>') && drop_prefix(name, "vector<");
  if (list) name.remove_suffix(1);
  const auto found = bases.find(name);
  if (found != bases.end()) return {found->second, list};
  return {name.ends_with('*') ? kObject : kAny, list};
}

std::string variable_name(std::string_view name) {
  return drop_prefix(name, "_$local_task_param_$_") ? "arg" + std::string(name) : std::string(name);
}

// An instance may be named with its namespace, as in `game::World`.
std::string instance_name(std::string_view name) {
  return absl::StrReplaceAll(variable_name(name), {{"::", "_"}});
}

std::string method_name(std::string_view name) {
  const auto words = behaviour::vocabulary();
  const auto found = std::ranges::find(words, name, &behaviour::WordInfo::behaviac_name);
  return std::string(found == words.end() || name.empty() ? name : found->name);
}

bool literal_fits(const Operand& literal, Type type) {
  if (literal.kind == Operand::Kind::kVariable) return true;
  if (type.list) {
    return literal.kind == Operand::Kind::kList &&
           std::ranges::all_of(
               literal.items, [&](const Operand& item) { return literal_fits(item, {type.base}); });
  }
  if (type.is_number()) return literal.is_number();
  // The editor writes `T*` both for an object and for a struct that is passed by reference.
  if (type.base == Type::Base::kObject && literal.kind == Operand::Kind::kStruct) return true;
  return !type.is_scalar() || type_of(literal) == type;
}

class ExportParser {
 public:
  ExportParser(std::string_view text, std::vector<Mention>& mentions)
      : whole_(text), rest_(text), mentions_(&mentions) {}

  Operand operand() {
    if (drop_prefix(rest_, "const ")) {
      const std::string_view type = take_until(" ");
      drop_prefix(rest_, " ");
      return typed_literal(type);
    }
    const std::size_t stop = rest_.find_first_of("( \"{");
    return stop != std::string_view::npos && rest_[stop] == '(' ? call() : item({}, 0);
  }

  Operand typed_literal(std::string_view type_name) {
    const Type type = behaviac_type(type_name);
    const bool is_bare_text =
        type == Type{Type::Base::kText} &&
        (rest_.size() < 2 || !rest_.starts_with('"') || !rest_.ends_with('"'));
    if (is_bare_text) return Operand::of_text(std::string(std::exchange(rest_, {})));
    Operand literal = item(type, 0);
    if (literal_fits(literal, type)) return literal;
    return fail(fmt::format("wrong type: the value is not of type {}", quote(type_name)));
  }

  absl::StatusOr<Operand> finish(Operand parsed) {
    if (!rest_.empty()) fail(fmt::format("{} is left over", quote(rest_)));
    if (problem_.empty()) return parsed;
    return absl::InvalidArgumentError(fmt::format(
        "cannot read {}: {}; mend it in the editor and export again", quote(whole_), problem_));
  }

 private:
  Operand fail(std::string problem) {
    if (problem_.empty()) problem_ = std::move(problem);
    rest_ = {};
    return {};
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // Parses `Instance.Class::name`.
  Operand member(Operand::Kind kind, std::string_view path, std::string_view type) {
    const std::size_t dot = path.find('.');
    const std::size_t colons = path.rfind("::");
    if (dot == std::string_view::npos || colons == std::string_view::npos || colons < dot) {
      return fail("a variable or method should read Instance.Class::name");
    }
    const std::string_view name = path.substr(colons + 2);
    Operand made{.kind = kind,
                 .text = kind == Operand::Kind::kCall ? method_name(name) : variable_name(name),
                 .owner = instance_name(path.substr(0, dot))};
    if (!is_identifier(made.text) || !is_identifier(made.owner)) return fail("a name is malformed");
    if (made.owner == "Self") made.owner.clear();
    if (!made.owner.empty()) mentions_->push_back({.name = made.owner});
    if (kind == Operand::Kind::kVariable) {
      mentions_->push_back(
          {made.text, std::string(path.substr(dot + 1, colons - dot - 1)), std::string(type)});
    }
    return made;
  }

  Operand call() {
    Operand made = member(Operand::Kind::kCall, take_until("("), "");
    drop_prefix(rest_, "(");
    if (drop_prefix(rest_, ")")) return made;
    do {
      while (drop_prefix(rest_, " ")) continue;
      made.items.push_back(item({}, 1));
    } while (drop_prefix(rest_, ","));
    return drop_prefix(rest_, ")") ? made : fail("a ')' is missing");
  }

  Operand variable(std::string_view token, int depth) {
    const bool is_static = drop_prefix(token, "static ");
    const std::size_t space = token.rfind(' ');
    std::string type(token.substr(0, space));
    const bool indexed = drop_prefix(rest_, "[");
    if (indexed) type = "vector<" + type + ">";
    Operand made = member(Operand::Kind::kVariable, token.substr(space + 1), type);
    if (is_static) made.owner = behaviour::kTownOwner;
    if (!indexed) return made;
    drop_prefix(rest_, "const int ");
    made.items.push_back(item({}, depth + 1));
    return drop_prefix(rest_, "]") ? made : fail("a ']' is missing");
  }

  Operand fields(int depth) {
    Operand made{.kind = Operand::Kind::kStruct};
    while (!drop_prefix(rest_, "}")) {
      const std::string_view name = take_until("=");
      if (!is_identifier(name) || !drop_prefix(rest_, "=")) return fail("a struct is malformed");
      made.items.push_back(item({}, depth + 1));
      made.items.back().field = name;
      drop_prefix(rest_, ";");
    }
    return made;
  }

  Operand elements(Type type, int depth) {
    const std::int64_t count = parse_number_literal(take_until(":")).value_or(Operand{}).integer;
    drop_prefix(rest_, ":");
    Operand made{.kind = Operand::Kind::kList};
    for (std::int64_t i = 0; i < count; ++i) {
      if (i > 0 && !drop_prefix(rest_, "|")) return fail("an array has fewer items than it says");
      made.items.push_back(item({type.base}, depth + 1));
    }
    return made;
  }

  // Parses a literal or a variable. `type` is the expected type, if known.
  Operand item(Type type, int depth) {
    if (depth > kExpressionDepthMax) return fail("it nests too deep");
    if (drop_prefix(rest_, "{")) return fields(depth);
    if (rest_.starts_with('"')) {
      std::optional<std::string> text = take_quoted(rest_);
      return text ? Operand::of_text(std::move(*text)) : fail("a closing quote is missing");
    }
    const std::size_t digits = std::min(rest_.find_first_not_of("0123456789"), rest_.size());
    if (digits > 0 && rest_.substr(digits).starts_with(':')) return elements(type, depth);
    const std::string_view token = take_until(",);|[]}");
    if (token.find(' ') != std::string_view::npos && token.find("::") != std::string_view::npos) {
      return variable(token, depth);
    }
    if (type.base == Type::Base::kText) return Operand::of_text(std::string(token));
    if (token == "true" || token == "false") return Operand::of_bool(token == "true");
    if (token == "null") return {.kind = Operand::Kind::kNull};
    return parse_number_literal(token).value_or(Operand::of_text(std::string(token)));
  }

  std::string_view whole_;
  std::string_view rest_;
  std::vector<Mention>* mentions_;
  std::string problem_;
};

}  // namespace

absl::StatusOr<Operand> parse_behaviac_operand(std::string_view text,
                                               std::vector<Mention>& mentions) {
  ExportParser parser(text, mentions);
  return parser.finish(parser.operand());
}

absl::StatusOr<behaviour::Variable> parse_behaviac_variable(std::string_view name,
                                                            std::string_view type,
                                                            const char* value) {
  behaviour::Variable made{.name = variable_name(name), .type = behaviac_type(type)};
  if (value == nullptr || *value == '\0') return made;
  std::vector<Mention> ignored;
  ExportParser parser(value, ignored);
  absl::StatusOr<Operand> initial = parser.finish(parser.typed_literal(type));
  if (!initial.ok()) return initial.status();
  made.initial = *std::move(initial);
  if (made.type == Type{}) made.type = type_of(made.initial);
  return made;
}

}  // namespace townsfolk::world
