// Compiles operators, and the names and words of the calendar.

#include <fmt/format.h>

#include "cognition/behaviour/builder.h"

namespace townsfolk::behaviour {

Expression Builder::operation(const Operand& operand, const Scope& scope) {
  const Operator op = operand.op;
  Expression made{.kind = Expression::Kind::kOperation, .type = {Type::Base::kBool}, .op = op};
  for (const Operand& item : operand.items) made.items.push_back(value(item, scope));
  const Expression& left = made.items.front();
  const Expression& right = made.items.back();
  check_operands(left, op, right, scope);
  if (precedence(op) >= precedence(Operator::kAdd)) {
    const bool is_whole = left.type.is_integer() && right.type.is_integer() &&
                          (op != Operator::kDivide || divides_whole_);
    made.type = {is_whole ? Type::Base::kInt64 : Type::Base::kDouble};
  }
  return made;
}

void Builder::check_operands(const Expression& left, Operator op, const Expression& right,
                             const Scope& scope) {
  if (op == Operator::kNone) return;
  const std::string what = fmt::format("'{}'", to_text(op));
  if (op != Operator::kEqual && op != Operator::kNotEqual) {
    const bool is_logical = precedence(op) <= precedence(Operator::kNot);
    const Type wanted{is_logical ? Type::Base::kBool : Type::Base::kDouble};
    check_type(left, wanted, what, scope);
    check_type(right, wanted, what, scope);
  } else if (right.kind == Expression::Kind::kCalendarName && left.type.base == Type::Base::kText) {
    mistake(scope, fmt::format("{0} is true or false, and the other side is text; write \"{0}\" in "
                               "quotes, or {0} alone",
                               code_->texts[right.constant.text()]));
  } else {
    check_type(right, left.type, "the right side of this " + what, scope);
    check_date_text(left, right, scope);
    check_date_text(right, left, scope);
  }
}

// A text that the calendar never gives is a misspelling.
void Builder::check_date_text(const Expression& date, const Expression& text, const Scope& scope) {
  if (date.kind != Expression::Kind::kDate || date.type.base != Type::Base::kText ||
      text.constant.text() == kNoText || text.kind != Expression::Kind::kConstant) {
    return;
  }
  auto known = sources_.calendar_names;
  std::erase_if(known, [&](const auto& name) {
    return name.second != static_cast<DatePart>(date.constant.integer);
  });
  const std::string& name = code_->texts[text.constant.text()];
  if (known.contains(name)) return;
  unknown(scope, std::string(date_words()[date.constant.integer].name), name, known,
          Finding::Kind::kUnknownVariable);
}

Expression Builder::calendar_name(const std::string& name, const Scope& scope) {
  if (!sources_.calendar_names.contains(name)) {
    unknown(scope, "", name, sources_.calendar_names, Finding::Kind::kUnknownCalendarName);
    return {};
  }
  return {.kind = Expression::Kind::kCalendarName,
          .type = {Type::Base::kBool},
          .constant = Value::of_text(intern(name))};
}

Expression Builder::date(const WordInfo& info) {
  const auto part =
      static_cast<DatePart>(static_cast<int>(info.word) - static_cast<int>(find_word("day")->word));
  // The host can give only texts that the program has. A tree may play one as an animation.
  for (const auto& [name, of_part] : sources_.calendar_names) {
    if (of_part == part && part != DatePart::kDay) held_.insert(intern(name));
  }
  return {.kind = Expression::Kind::kDate,
          .type = {info.gives},
          .constant = Value::of_integer(static_cast<std::int64_t>(part))};
}

}  // namespace townsfolk::behaviour
