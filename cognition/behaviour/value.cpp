#include "cognition/behaviour/value.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace townsfolk::behaviour {
namespace {

template <typename Number>
bool compare_numbers(Number left, Operator op, Number right) {
  switch (op) {
    case Operator::kEqual:
      return left == right;
    case Operator::kNotEqual:
      return left != right;
    case Operator::kLess:
      return left < right;
    case Operator::kLessEqual:
      return left <= right;
    case Operator::kGreater:
      return left > right;
    default:
      return left >= right;
  }
}

bool same_value(const Value& left, const Value& right) {
  return compare(left, Operator::kEqual, right);
}

// A struct's fields may be written in any order.
bool same_fields(const Value& left, const Value& right) {
  return left.count == right.count && std::ranges::all_of(left.items(), [&](const Value& item) {
           const auto other = std::ranges::find(right.items(), item.field, &Value::field);
           return other != right.items().end() && same_value(item, *other);
         });
}

bool same_non_number(const Value& left, const Value& right) {
  if (left.kind != right.kind) return false;
  if (left.kind == Value::Kind::kStruct) return same_fields(left, right);
  if (left.kind == Value::Kind::kList) {
    return std::ranges::equal(left.items(), right.items(), same_value);
  }
  return left.integer == right.integer;
}

Value calculate_whole(std::int64_t left, Operator op, std::int64_t right) {
  const auto a = static_cast<std::uint64_t>(left);
  const auto b = static_cast<std::uint64_t>(right);
  const auto wrapped = [](std::uint64_t bits) {
    return Value::of_integer(static_cast<std::int64_t>(bits));
  };
  if (op == Operator::kAdd) return wrapped(a + b);
  if (op == Operator::kSubtract) return wrapped(a - b);
  if (op == Operator::kMultiply) return wrapped(a * b);
  if (right == 0) return {};
  if (op == Operator::kRemainder) {
    const std::int64_t rest = right == -1 ? 0 : left % right;
    return Value::of_integer(rest != 0 && (rest < 0) != (right < 0) ? rest + right : rest);
  }
  return right == -1 ? wrapped(0 - a) : Value::of_integer(left / right);
}

}  // namespace

double to_single(double number) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(number, -kLargest, kLargest));
}

Value ValueArena::keep(Value value) {
  if (!value.has_items()) return value;
  const std::span<Value> items = allocate(value.count);
  std::ranges::transform(value.items(), items.begin(), [&](Value item) { return keep(item); });
  value.first = items.data();
  return value;
}

bool compare(const Value& left, Operator op, const Value& right) {
  if (!left.is_number() || !right.is_number()) {
    if (op != Operator::kEqual && op != Operator::kNotEqual) return false;
    return same_non_number(left, right) == (op == Operator::kEqual);
  }
  if (left.kind == Value::Kind::kFloat || right.kind == Value::Kind::kFloat) {
    return compare_numbers(to_single(left.number()), op, to_single(right.number()));
  }
  if (left.is_real() || right.is_real()) return compare_numbers(left.number(), op, right.number());
  return compare_numbers(left.integer, op, right.integer);
}

Value calculate(const Value& left, Operator op, const Value& right) {
  if (!left.is_number() || !right.is_number()) return {};
  if (!left.is_real() && !right.is_real()) return calculate_whole(left.integer, op, right.integer);
  const double a = left.number();
  const double b = right.number();
  const double result =
      op == Operator::kRemainder ? a - b * std::floor(a / b) : calculate_real(a, op, b);
  return std::isfinite(result) ? Value::of_real(result) : Value{};
}

Status to_status(const Value& result) {
  bool failed = false;
  if (result.kind == Value::Kind::kText) {
    if (result.text() == kRunningText) return Status::kRunning;
    failed = result.text() == kFailureText;
  } else if (result.kind == Value::Kind::kObject) {
    failed = result.integer == 0;
  } else {
    failed = result.is_number() && result.number() == 0;
  }
  return failed ? Status::kFailure : Status::kSuccess;
}

}  // namespace townsfolk::behaviour
