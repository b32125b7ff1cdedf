#include "cognition/behaviour/machine.h"

namespace townsfolk::behaviour {

bool Machine::execute(const Command& command) {
  --steps_left_;
  Value value = evaluate(command.left);
  if (is_comparison(command.op)) return compare(value, command.op, evaluate(command.right));
  if (command.is_test) return to_status(value) == Status::kSuccess;
  if (command.op != Operator::kNone) {
    if (command.target.type.is_real() && value.is_number()) value = Value::of_real(value.number());
    value = calculate(value, command.op, evaluate(command.right));
    if (value.kind == Value::Kind::kNothing) raise(Fault::kBadArithmetic);
  }
  if (command.target.absent() || faulted()) return true;
  if (command.is_increment) {
    write_whole(command.target, value, Write::kIncrement);
  } else {
    assign(command.target, value);
  }
  return true;
}

Evaluation Machine::evaluate_alone(const Expression& expression, const Instance& instance) {
  instance_ = &instance;
  bases_[kAttributeSpace] = instance.attributes;
  outcome_ = {};
  random_.reset();
  arena_.clear();
  const Value value = evaluate(expression);
  return {value, outcome_.fault};
}

Value Machine::operate(const Expression& operation) {
  const Operator op = operation.op;
  Value left = evaluate(operation.items[0]);
  if (op == Operator::kNot || op == Operator::kAnd || op == Operator::kOr) {
    const bool holds = to_status(left) == Status::kSuccess;
    if (op == Operator::kNot) return Value::of_bool(!holds);
    if (holds == (op == Operator::kOr)) return Value::of_bool(holds);
    return Value::of_bool(to_status(evaluate(operation.items[1])) == Status::kSuccess);
  }
  if (is_comparison(op)) return Value::of_bool(compare(left, op, evaluate(operation.items[1])));
  if (operation.type.is_real() && left.is_number()) left = Value::of_real(left.number());
  const Value result = op == Operator::kNegate
                           ? calculate(Value::of_integer(0), Operator::kSubtract, left)
                           : calculate(left, op, evaluate(operation.items[1]));
  if (result.kind == Value::Kind::kNothing) raise(Fault::kBadArithmetic);
  return result;
}

Value Machine::evaluate(const Expression& expression) {
  switch (expression.kind) {
    case Expression::Kind::kVariable: {
      const Value whole = read_whole(expression);
      if (expression.items.empty()) return whole;
      const std::optional<std::size_t> index = index_in(expression, whole);
      return index ? whole.items()[*index] : Value{};
    }
    case Expression::Kind::kItems: {
      const std::span<Value> items = arena_.allocate(expression.items.size());
      for (std::size_t i = 0; i < items.size(); ++i) {
        items[i] = evaluate(expression.items[i]);
        items[i].field = expression.items[i].field;
      }
      return Value::of_items(expression.constant.kind, items);
    }
    case Expression::Kind::kWord:
      return call_word(expression);
    case Expression::Kind::kMethod:
      return call_method(expression);
    case Expression::Kind::kOperation:
      return operate(expression);
    case Expression::Kind::kDate:
      return host_->date(static_cast<DatePart>(expression.constant.integer));
    case Expression::Kind::kCalendarName:
      return Value::of_bool(host_->is_on(expression.constant.text()));
    default:
      return expression.constant;
  }
}

Value Machine::read_whole(const Expression& variable) {
  const std::byte* base = variable.owner.empty()
                              ? bases_[variable.space]
                              : host_->attributes_of(evaluate(variable.owner[0]));
  if (base != nullptr) return read_slot(variable.slot, base + variable.slot.offset, arena_);
  raise(Fault::kNoSuchOwner);
  return {};
}

void Machine::write_whole(const Expression& variable, const Value& value, Write how) {
  const VariableLayout& slot = variable.slot;
  if (variable.owner.empty()) {
    if (!write_slot(slot, bases_[variable.space] + slot.offset, value)) {
      raise(Fault::kValueTooLarge);
    }
    return;
  }
  std::array<std::byte, kSlotBytesMax> bytes;
  if (!write_slot(slot, bytes.data(), value)) {
    raise(Fault::kValueTooLarge);
  } else if (!host_->write_attributes_of(evaluate(variable.owner[0]), slot.offset,
                                         std::span(bytes).first(slot.bytes()), how)) {
    raise(Fault::kNoSuchOwner);
  }
}

void Machine::assign(const Expression& variable, const Value& value) {
  if (variable.items.empty()) {
    write_whole(variable, value);
    return;
  }
  const Value list = read_whole(variable);
  const std::optional<std::size_t> index = index_in(variable, list);
  if (!index) return;
  const std::span<Value> items = arena_.allocate(list.count);
  std::ranges::copy(list.items(), items.begin());
  items[*index] = value;
  items[*index].field = kNoText;
  write_whole(variable, Value::of_items(Value::Kind::kList, items));
}

std::optional<std::size_t> Machine::index_in(const Expression& variable, const Value& list) {
  const double index = evaluate(variable.items[0]).number();
  if (list.kind == Value::Kind::kList && index >= 0 && index < list.count) {
    return static_cast<std::size_t>(index);
  }
  raise(Fault::kBadIndex);
  return std::nullopt;
}

Value Machine::call_method(const Expression& call) {
  const std::size_t count = call.items.size();
  const Value owner = call.owner.empty() ? Value{} : evaluate(call.owner[0]);
  if (count == 0) return faulted() ? Value{} : host_->call(call.constant.text(), owner, {});
  std::array<Value, kArgumentsMax> given;
  for (std::size_t i = 0; i < count; ++i) given[i] = evaluate(call.items[i]);
  if (faulted()) return {};
  std::array<Value, kArgumentsMax> arguments = given;
  const Value result = host_->call(call.constant.text(), owner, std::span(arguments).first(count));
  for (std::size_t i = 0; i < count; ++i) {
    if (call.items[i].kind == Expression::Kind::kVariable &&
        !compare(arguments[i], Operator::kEqual, given[i])) {
      assign(call.items[i], arguments[i]);
    }
  }
  return result;
}

}  // namespace townsfolk::behaviour
