#include "cognition/behaviour/quick_steps.h"

namespace townsfolk::behaviour {
namespace {

bool is_constant(const Expression& operand) { return operand.kind == Expression::Kind::kConstant; }

bool is_plain(const Expression& operand) {
  const bool own_variable =
      operand.kind == Expression::Kind::kVariable && operand.items.empty() && operand.owner.empty();
  return operand.type.is_scalar() && (own_variable || is_constant(operand));
}

// A constant is stored as a variable of `base` would hold it.
Address address_of(const Expression& operand, Type::Base base, std::vector<std::byte>& constants) {
  if (!is_constant(operand)) {
    return {static_cast<std::uint16_t>(operand.slot.offset), operand.space};
  }
  const std::size_t offset = constants.size();
  constants.resize(offset + sizeof(std::int64_t));
  store(constants.data() + offset, convert(operand.constant, base).integer);
  return {static_cast<std::uint16_t>(offset), kConstantSpace};
}

std::uint8_t accepted_orders(Operator op) {
  constexpr std::uint8_t kLess = 1;
  constexpr std::uint8_t kEqual = 2;
  constexpr std::uint8_t kGreater = 4;
  switch (op) {
    case Operator::kEqual:
      return kEqual;
    case Operator::kNotEqual:
      return kLess | kGreater;
    case Operator::kLess:
      return kLess;
    case Operator::kLessEqual:
      return kLess | kEqual;
    case Operator::kGreater:
      return kGreater;
    default:
      return kGreater | kEqual;
  }
}

std::optional<Step> quick_comparison(const Command& command, std::vector<std::byte>& constants) {
  const Expression& left = command.left;
  const Expression& right = command.right;
  const Type type = is_constant(left) ? right.type : left.type;
  const auto fits = [&](const Expression& side) {
    if (type.is_real()) return is_constant(side) ? side.type.is_number() : side.type == type;
    return side.type == type || (side.type.is_integer() && type.is_integer());
  };
  if (!fits(left) || !fits(right)) return std::nullopt;
  const Type::Base base = type.is_integer() ? Type::Base::kInt64 : type.base;
  return Step{.op = type.is_real() ? Op::kCompareReal : Op::kCompareWhole,
              .accepts = accepted_orders(command.op),
              .left = address_of(left, base, constants),
              .right = address_of(right, base, constants)};
}

std::optional<Step> quick_arithmetic(const Command& command, std::vector<std::byte>& constants) {
  constexpr std::uint8_t kHalf = 32;
  const Type type = command.target.type;
  const bool narrow = type.base == Type::Base::kFloat || type.base == Type::Base::kInt32;
  const auto fits = [&](const Expression& side) {
    if (!type.is_real()) return side.type.is_integer();
    return side.type.is_real() || (is_constant(side) && side.type.is_number());
  };
  if (!fits(command.left) || !fits(command.right)) return std::nullopt;
  Step step{.op = Op::kCalculateReal,
            .arithmetic = command.op,
            .unused_bits = narrow ? kHalf : std::uint8_t{0},
            .target = address_of(command.target, type.base, constants)};
  Expression right = command.right;
  if (!type.is_real()) {
    const bool negates = command.op == Operator::kSubtract && is_constant(right);
    if (!narrow && type.base != Type::Base::kInt64) return std::nullopt;
    if (command.op != Operator::kAdd && !negates) return std::nullopt;
    if (negates) right.constant = calculate(Value::of_integer(0), command.op, right.constant);
    step.op = Op::kAddWhole;
  }
  const Type::Base wide = type.is_real() ? Type::Base::kDouble : Type::Base::kInt64;
  step.left = address_of(command.left, wide, constants);
  step.right = address_of(right, wide, constants);
  return step;
}

}  // namespace

std::optional<Step> quick_step(const Command& command, std::vector<std::byte>& constants) {
  if (!is_plain(command.left)) return std::nullopt;
  if (command.op != Operator::kNone && !is_plain(command.right)) return std::nullopt;
  if (is_comparison(command.op)) return quick_comparison(command, constants);
  if (!is_plain(command.target)) return std::nullopt;
  if (command.op != Operator::kNone) return quick_arithmetic(command, constants);
  const Type type = command.target.type;
  if (!is_constant(command.left) && command.left.type != type) return std::nullopt;
  return Step{.op = Op::kCopy,
              .target = address_of(command.target, type.base, constants),
              .left = address_of(command.left, type.base, constants)};
}

}  // namespace townsfolk::behaviour
