#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cognition/behaviour/builder.h"

namespace townsfolk::behaviour {
namespace {

Expression constant_of(Value value, Type::Base base) {
  return {.kind = Expression::Kind::kConstant, .type = {base}, .constant = value};
}

bool is_cue_name(const Bindings& methods, std::string_view name) {
  const auto found = methods.find(name);
  return found != methods.end() && found->second.kind == Binding::Kind::kCue;
}

bool is_unknown(Type type) { return type == Type{}; }

bool compatible(Type a, Type b) {
  if (is_unknown(a) || is_unknown(b)) return true;
  if (a.list || b.list) return a.list == b.list && compatible({a.base}, {b.base});
  return a.base == b.base || (a.is_number() && b.is_number());
}

std::string type_phrase(Type type) {
  if (type.list) return type.base == Type::Base::kAny ? "a list" : "a " + type_name(type);
  if (type.is_number()) return "a number";
  if (type.base == Type::Base::kBool) return "true or false";
  if (type.base == Type::Base::kText) return "text";
  return type.base == Type::Base::kObject ? "an object" : "a struct";
}

// Whether `left op right` is the variable, with something added to it or taken from it.
bool adds_to(const Operand& variable, const Operand& left, Operator op, const Operand& right) {
  const auto continues = [&](const Operand& side) {
    if (side.kind != Operand::Kind::kOperation) return to_text(side) == to_text(variable);
    return adds_to(variable, side.items.front(), side.op, side.items.back());
  };
  if (op == Operator::kSubtract) return continues(left);
  return op == Operator::kAdd && (continues(left) || continues(right));
}

// Lists the arguments after the first that may be texts, and the items of those that are lists.
std::vector<std::string> further_texts(const WordInfo& info, const Operand& call) {
  std::vector<std::string> texts;
  for (std::size_t i = 1; i < std::min(call.items.size(), info.parameters.size()); ++i) {
    const Operand& given = call.items[i];
    const Parameter::Kind kind = info.parameters[i].kind;
    if (given.absent() || (kind != Parameter::Kind::kText && kind != Parameter::Kind::kAny))
      continue;
    const bool is_list = given.kind == Operand::Kind::kList;
    for (const Operand& item : is_list ? std::span(given.items) : std::span(&given, 1)) {
      texts.push_back(item.kind == Operand::Kind::kText ? item.text : "");
    }
  }
  return texts;
}

}  // namespace

void Builder::check_type(const Expression& given, Type wanted, std::string_view what,
                         const Scope& scope) {
  if (!compatible(given.type, wanted)) {
    mistake(scope, fmt::format("wrong type: {} takes {}, and this is {}", what, type_phrase(wanted),
                               type_phrase(given.type)));
  }
}

Expression Builder::value_of_type(const Operand& operand, Type type, std::string_view what,
                                  const Scope& scope) {
  Expression expression = value(operand, scope);
  check_type(expression, type, what, scope);
  return expression;
}

Expression Builder::value(const Operand& operand, const Scope& scope) {
  using enum Operand::Kind;
  using Base = Type::Base;
  switch (operand.kind) {
    case kAbsent:
    case kUnreadable:
      return {};
    case kBool:
      return constant_of(Value::of_bool(operand.integer != 0), Base::kBool);
    case kInteger:
      return constant_of(Value::of_integer(operand.integer), Base::kInt64);
    case kReal:
      return constant_of(Value::of_real(operand.real), Base::kDouble);
    case kNull:
      return constant_of(Value::of_object(0), Base::kObject);
    case kText:
      return constant_of(Value::of_text(*held_.insert(intern(operand.text)).first), Base::kText);
    case kList:
    case kStruct:
      return items(operand, scope);
    case kVariable:
      return variable(operand, scope);
    case kOperation:
      return operation(operand, scope);
    case kCall:
      break;
  }
  Expression call = action(operand, scope);
  const bool is_cue = call.kind == Expression::Kind::kMethod &&
                      is_cue_name(sources_.methods, code_->texts[call.constant.text()]);
  const bool lasts =
      call.kind == Expression::Kind::kWord &&
      vocabulary()[static_cast<std::size_t>(call.word)].role == WordInfo::Role::kLasting;
  if (is_cue) {
    mistake(scope, fmt::format("'{}' is a cue, which gives no value; bind it to a condition, an "
                               "attribute or a constant",
                               operand.text));
  } else if (lasts) {
    mistake(scope, fmt::format("'{}' takes time; make it an action of its own", operand.text));
  }
  return call;
}

Expression Builder::action(const Operand& operand, const Scope& scope) {
  if (operand.kind != Operand::Kind::kCall) return value(operand, scope);
  if (operand.is_bare &&
      (sources_.calendar_names.contains(operand.text) || find_word(operand.text) == nullptr)) {
    return calendar_name(operand.text, scope);
  }
  const Operand bound = apply_bindings(operand, sources_.methods);
  if (bound.absent()) {
    mistake(scope, fmt::format("the binding of '{}' uses more arguments than the {} given here",
                               operand.text, operand.items.size()));
  }
  if (bound.kind != Operand::Kind::kCall) return value(bound, scope);
  // A game's own method may have the name of a word.
  if (!is_cue_name(sources_.methods, bound.text)) {
    if (const WordInfo* info = find_word(bound.text)) return word(*info, bound, scope);
    report(scope, {.kind = Finding::Kind::kUnboundMethod, .name = bound.text});
  }
  return method(bound, scope);
}

Expression Builder::items(const Operand& operand, const Scope& scope) {
  const bool is_list = operand.kind == Operand::Kind::kList;
  Expression whole{.kind = Expression::Kind::kItems, .type = type_of(operand)};
  whole.constant.kind = is_list ? Value::Kind::kList : Value::Kind::kStruct;
  if (operand.items.size() > kItemsMax) {
    mistake(scope, fmt::format("a list or struct holds at most {} values; use fewer", kItemsMax));
    return {};
  }
  std::vector<Value> constants;
  for (const Operand& item : operand.items) {
    Expression& added = whole.items.emplace_back(value(item, scope));
    added.constant.field = added.field = is_list ? Symbol{kNoText} : intern(item.field);
    if (added.kind == Expression::Kind::kConstant) constants.push_back(added.constant);
  }
  if (is_list && !whole.items.empty() && std::ranges::all_of(whole.items, [&](const auto& item) {
        return !item.type.list && compatible(item.type, whole.items[0].type);
      })) {
    whole.type.base =
        whole.items[0].type.is_number() ? Type::Base::kDouble : whole.items[0].type.base;
  }
  if (constants.size() < whole.items.size()) return whole;
  return {.kind = Expression::Kind::kConstant,
          .type = whole.type,
          .constant = code_->constants.keep(Value::of_items(whole.constant.kind, constants))};
}

Expression Builder::variable(const Operand& operand, const Scope& scope) {
  Expression found{.kind = Expression::Kind::kVariable};
  const bool sees_locals = operand.owner.empty() && scope.variables != nullptr;
  if (sees_locals && scope.variables->contains(operand.text)) {
    found.slot = scope.variables->at(operand.text);
  } else if (operand.owner == kTownOwner) {
    found = town_value(operand, scope);
    if (found.absent()) return {};
  } else if (code_->attributes.contains(operand.text)) {
    found.space = kAttributeSpace;
    found.slot = code_->attributes.at(operand.text);
  } else if (operand.owner.empty() && code_->town_values.contains(operand.text)) {
    mistake(scope, fmt::format("'{0}' is a town value; write $town.{0}", operand.text));
    return {};
  } else {
    auto known = code_->attributes;
    if (sees_locals) known.insert(scope.variables->begin(), scope.variables->end());
    unknown(scope, "variable or attribute", operand.text, known, Finding::Kind::kUnknownVariable);
    return {};
  }
  found.type = found.slot.type;
  if (!operand.owner.empty()) found.owner.push_back(owner(operand.owner, scope));
  if (!operand.items.empty()) {
    check_type(found, {.list = true}, "an index", scope);
    found.items.push_back(value_of_type(operand.items[0], {Type::Base::kInt64}, "an index", scope));
    found.type.list = false;
  }
  return found;
}

Expression Builder::town_value(const Operand& operand, const Scope& scope) {
  // A variable that is named `town` holds another owner, which has only attributes.
  const bool is_variable = code_->attributes.contains(kTownOwner) ||
                           (scope.variables != nullptr && scope.variables->contains(kTownOwner));
  const Layouts& known = is_variable ? code_->attributes : code_->town_values;
  if (const auto found = known.find(operand.text); found != known.end()) {
    return {.kind = Expression::Kind::kVariable, .space = kAttributeSpace, .slot = found->second};
  }
  // No expression can name the values that the server keeps for itself, such as gate(west).
  Layouts nameable = known;
  std::erase_if(nameable, [](const auto& entry) { return entry.first.ends_with(')'); });
  unknown(scope, "town value", operand.text, nameable, Finding::Kind::kUnknownVariable);
  return {};
}

Expression Builder::owner(const std::string& name, const Scope& scope) {
  if (code_->attributes.contains(name) ||
      (scope.variables != nullptr && scope.variables->contains(name))) {
    return value_of_type({.kind = Operand::Kind::kVariable, .text = name}, {Type::Base::kObject},
                         "an owner", scope);
  }
  return constant_of(Value::of_text(intern(name)), Type::Base::kText);
}

Expression Builder::method(const Operand& call, const Scope& scope) {
  Expression made{.kind = Expression::Kind::kMethod, .constant = Value::of_text(intern(call.text))};
  if (call.items.size() > kArgumentsMax) {
    mistake(scope,
            fmt::format("a method takes at most {} arguments; pass a struct", kArgumentsMax));
    return made;
  }
  for (const Operand& argument : call.items) made.items.push_back(value(argument, scope));
  if (!call.owner.empty()) made.owner.push_back(owner(call.owner, scope));
  return made;
}

Expression Builder::word(const WordInfo& info, const Operand& call, const Scope& scope) {
  Expression made{.kind = Expression::Kind::kWord, .type = {info.gives}, .word = info.word};
  if (call.items.size() > info.parameters.size()) {
    mistake(scope, fmt::format("'{}' takes at most {} arguments, and is given {}", info.name,
                               info.parameters.size(), call.items.size()));
  }
  if (info.module == kCalendarModule) return date(info);
  if (info.word >= Word::kFirstModuleWord) code_->module_words.insert(info.word);
  for (std::size_t i = 0; i < info.parameters.size(); ++i) {
    made.items.push_back(word_argument(info, info.parameters[i],
                                       i < call.items.size() ? call.items[i] : Operand{}, scope));
  }
  if (made.items.empty()) return made;
  const bool is_constant = made.items[0].kind == Expression::Kind::kConstant;
  const Symbol text = made.items[0].constant.text();
  if (info.word >= Word::kListAdd && info.word <= Word::kListClear) note_write(made.items[0]);
  if (info.word == Word::kPlay) {
    played_.insert(text);
    plays_variable_ = plays_variable_ || !is_constant;
  } else if (info.word == Word::kGo && is_constant && (text < kSpotText || text > kHomeText)) {
    report(scope, {.kind = Finding::Kind::kPlace, .name = code_->texts[text]});
  } else if (info.word >= Word::kFirstModuleWord && is_constant &&
             info.parameters[0].kind == Parameter::Kind::kText) {
    report(scope, {.kind = Finding::Kind::kModuleName,
                   .message = std::string(info.name),
                   .name = code_->texts[text],
                   .known = further_texts(info, call)});
  } else if (info.word >= Word::kListAdd && info.word <= Word::kListClear &&
             !made.items[0].absent() && made.items[0].kind != Expression::Kind::kVariable) {
    mistake(scope, fmt::format("'{}' changes its list, so give it a variable", info.name));
  }
  return made;
}

Expression Builder::word_argument(const WordInfo& info, const Parameter& parameter,
                                  const Operand& given, const Scope& scope) {
  const std::string what = fmt::format("'{}' of '{}'", parameter.name, info.name);
  if (given.absent()) {
    if (!parameter.fallback) mistake(scope, fmt::format("{} is missing: {}", what, parameter.doc));
    return constant_of(Value::of_real(parameter.fallback.value_or(0)), Type::Base::kDouble);
  }
  switch (parameter.kind) {
    case Parameter::Kind::kAny:
      return value(given, scope);
    case Parameter::Kind::kFacing:
      return facing(given, scope);
    case Parameter::Kind::kList:
      return value_of_type(given, {.list = true}, what, scope);
    case Parameter::Kind::kText:
      if (given.kind != Operand::Kind::kText) {
        return value_of_type(given, info.word == Word::kLog ? Type{} : Type{Type::Base::kText},
                             what, scope);
      }
      return constant_of(Value::of_text(intern(given.text)), Type::Base::kText);
    default:
      break;
  }
  if (given.is_number() && (given.number() < parameter.least || given.number() > parameter.most)) {
    mistake(scope, fmt::format("{} must be from {} to {}, and is {}", what, parameter.least,
                               parameter.most, given.number()));
  }
  return value_of_type(given, {Type::Base::kDouble}, what, scope);
}

Expression Builder::facing(const Operand& given, const Scope& scope) {
  if (given.kind != Operand::Kind::kText) {
    Expression toward = value(given, scope);
    if (!toward.type.is_number()) check_type(toward, {Type::Base::kText}, "'face'", scope);
    return toward;
  }
  // A parameter has one type in the behaviac editor, so the editor exports degrees as text.
  if (double degrees = 0; absl::SimpleAtod(given.text, &degrees) && std::isfinite(degrees)) {
    return constant_of(Value::of_real(degrees), Type::Base::kDouble);
  }
  const std::map<std::string, Symbol> ways = {
      {"place", kPlaceText}, {"player", kPlayerText}, {"random", kRandomText}};
  if (!ways.contains(given.text))
    unknown(scope, "way to face", given.text, ways, Finding::Kind::kWayToFace);
  return constant_of(Value::of_text(intern(given.text)), Type::Base::kText);
}

Command Builder::command(const Statement& statement, Scope scope) {
  scope.at = statement.at;
  const bool only_calls = !statement.is_test && statement.target.absent();
  Expression target = value(statement.target, scope);
  divides_whole_ = target.type.is_integer();
  note_write(target);
  Command made{.target = std::move(target),
               .left = only_calls ? action(statement.left, scope) : value(statement.left, scope),
               .op = statement.op,
               .right = value(statement.right, scope),
               .is_test = statement.is_test};
  divides_whole_ = false;
  made.is_increment = !made.target.owner.empty() && made.target.items.empty() &&
                      made.target.type.is_number() &&
                      adds_to(statement.target, statement.left, statement.op, statement.right);
  // Only a cue may go without a value here; a word that takes time is refused as usual.
  if (only_calls && made.left.kind == Expression::Kind::kWord) value(statement.left, scope);
  if (!statement.target.absent() && statement.target.kind != Operand::Kind::kVariable) {
    mistake(scope, "only a variable can be assigned to");
  }
  check_operands(made.left, made.op, made.right, scope);
  if (!statement.target.absent()) {
    check_type(made.left, made.target.type, to_text(statement.target), scope);
  }
  return made;
}

}  // namespace townsfolk::behaviour
