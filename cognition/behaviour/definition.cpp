#include "cognition/behaviour/definition.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace townsfolk::behaviour {
namespace {

// In the order of Type::Base.
constexpr std::array<std::string_view, 14> kTypeNames = {
    "any",  "bool", "sbyte", "ubyte",  "short", "ushort", "int",
    "uint", "long", "float", "number", "text",  "object", "struct"};

std::string quoted_literal(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '\n') {
      quoted += "\\n";
    } else if (letter == '\t') {
      quoted += "\\t";
    } else if (letter == '\r') {
      quoted += "\\r";
    } else {
      if (letter == '"' || letter == '\\') quoted += '\\';
      quoted += letter;
    }
  }
  return quoted + '"';
}

std::string real_literal(double number) {
  const std::string digits = fmt::format("{}", number);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string joined_items(const Operand& operand) {
  std::string text;
  for (const Operand& item : operand.items) {
    if (!text.empty()) text += ", ";
    if (operand.kind == Operand::Kind::kStruct) text += item.field + " = ";
    text += to_text(item);
  }
  return text;
}

std::string bracketed_below(const Operand& operand, int least) {
  const bool is_looser =
      operand.kind == Operand::Kind::kOperation && precedence(operand.op) < least;
  return is_looser ? "(" + to_text(operand) + ")" : to_text(operand);
}

std::string binary_text(const Operand& left, Operator op, const Operand& right) {
  return fmt::format("{} {} {}",
                     bracketed_below(left, precedence(op) + (is_comparison(op) ? 1 : 0)),
                     to_text(op), bracketed_below(right, precedence(op) + 1));
}

std::string operation_text(const Operand& operand) {
  if (operand.items.size() == 2) return binary_text(operand.items[0], operand.op, operand.items[1]);
  return fmt::format("{}{}{}", to_text(operand.op), operand.op == Operator::kNot ? " " : "",
                     bracketed_below(operand.items[0], precedence(operand.op)));
}

}  // namespace

std::string positional_name(std::size_t index) { return fmt::format("arg{}", index); }

std::string type_name(Type type) {
  return fmt::format("{}{}", kTypeNames[static_cast<std::size_t>(type.base)],
                     type.list ? " list" : "");
}

std::optional<Type> find_type(std::string_view name) {
  constexpr std::string_view kSuffix = " list";
  const bool list = name.ends_with(kSuffix);
  if (list) name.remove_suffix(kSuffix.size());
  const auto* found = std::ranges::find(kTypeNames, name);
  if (found == kTypeNames.end()) return std::nullopt;
  return Type{static_cast<Type::Base>(found - kTypeNames.begin()), list};
}

std::vector<std::string_view> type_names() { return {kTypeNames.begin(), kTypeNames.end()}; }

Type type_of(const Operand& literal) {
  using enum Operand::Kind;
  switch (literal.kind) {
    case kBool:
      return {Type::Base::kBool};
    case kInteger:
    case kReal:
      return {Type::Base::kDouble};
    case kText:
      return {Type::Base::kText};
    case kNull:
      return {Type::Base::kObject};
    case kStruct:
      return {Type::Base::kStruct};
    case kList:
      return {Type::Base::kAny, true};
    default:
      return {};
  }
}

std::string to_text(const Operand& operand) {
  using enum Operand::Kind;
  const std::string name = (operand.owner.empty() ? "" : operand.owner + ".") + operand.text;
  switch (operand.kind) {
    case kAbsent:
      return "";
    case kUnreadable:
      return "?";
    case kBool:
      return operand.integer != 0 ? "true" : "false";
    case kInteger:
      return std::to_string(operand.integer);
    case kReal:
      return real_literal(operand.real);
    case kText:
      return quoted_literal(operand.text);
    case kNull:
      return "null";
    case kList:
      return fmt::format("[{}]", joined_items(operand));
    case kStruct:
      return fmt::format("{{{}}}", joined_items(operand));
    case kCall:
      return operand.is_bare ? name : fmt::format("{}({})", name, joined_items(operand));
    case kOperation:
      return operation_text(operand);
    case kVariable:
      break;
  }
  return operand.items.empty() ? "$" + name : fmt::format("${}[{}]", name, joined_items(operand));
}

std::string to_text(const Statement& statement) {
  const std::string target = statement.target.absent() ? "" : to_text(statement.target) + " = ";
  if (statement.op == Operator::kNone) return target + to_text(statement.left);
  return target + binary_text(statement.left, statement.op, statement.right);
}

std::string_view to_text(Operator op) {
  constexpr std::array<std::string_view, 16> kSigns = {
      "", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "and", "or", "not", "-"};
  return kSigns[static_cast<std::size_t>(op)];
}

int precedence(Operator op) {
  // In the order of Operator.
  constexpr std::array<int, 16> kLevels = {0, 4, 4, 4, 4, 4, 4, 5, 5, 6, 6, 6, 2, 1, 3, 7};
  return kLevels[static_cast<std::size_t>(op)];
}

std::string_view to_text(Status status) {
  constexpr std::array<std::string_view, 3> kNames = {"success", "failure", "running"};
  return kNames[static_cast<std::size_t>(status)];
}

std::string_view keyword(const Node& node) {
  using enum NodeKind;
  switch (node.kind) {
    case kSucceed:
      return "succeed";
    case kFail:
      return "fail";
    case kStatement:
      return node.statement.is_test ? "if" : "set";
    case kAction:
      return "call";
    case kWaitUntil:
      return "wait_until";
    case kEnd:
      return "end";
    case kSubtree:
      return "run";
    case kSequence:
      return "sequence";
    case kSelector:
      return "selector";
    case kIfElse:
      return "if";
    case kChoose:
      return "choose";
    case kPriority:
      return "priority";
    case kParallel:
      return "parallel";
    case kStates:
      return "states";
    case kState:
      return "state";
    case kNot:
      return "not";
    case kLog:
      return "logged";
    case kLoop:
      return "loop";
    case kRepeat:
      return "repeat";
    case kLimit:
      return "limit";
    case kFailUntil:
      return "fail_until";
    case kSucceedUntil:
      return "succeed_until";
    case kKeep:
      return "keep";
    case kAlways:
      break;
  }
  if (node.options.result == Status::kSuccess) return "always_succeed";
  return node.options.result == Status::kFailure ? "always_fail" : "always_run";
}

std::string label(const Node& node) {
  if (node.kind == NodeKind::kAction) return to_text(node.operand);
  std::string detail = to_text(node.operand);
  if (node.kind == NodeKind::kStatement) detail = to_text(node.statement);
  if (node.kind == NodeKind::kState) detail = node.name;
  return fmt::format("{}{}{}", keyword(node), detail.empty() ? "" : " ", detail);
}

}  // namespace townsfolk::behaviour
