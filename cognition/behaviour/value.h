#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace townsfolk::behaviour {

// A text's index in Program::texts(). Trees never build text, so they hold only this index.
using Symbol = std::uint32_t;

enum class Status : std::uint8_t { kSuccess, kFailure, kRunning };

// Texts that every program has, at these indexes.
enum Keyword : std::uint8_t {
  kNoText,
  kSuccessText,
  kFailureText,
  kRunningText,
  kSpotText,
  kPostText,
  kWaypointText,
  kHomeText,
  kPlaceText,
  kPlayerText,
  kRandomText,
};

// What a tree computes with. A list or a struct borrows its items, from the program or from the
// tick that made it.
struct Value {
  enum class Kind : std::uint8_t {
    kNothing,
    kBool,
    kInteger,
    kFloat,  // Held in `real`, and compared in single precision.
    kDouble,
    kText,
    kObject,  // A handle that the host gives a meaning. 0 is null.
    kList,
    kStruct,
  };

  Kind kind = Kind::kNothing;
  std::uint16_t count = 0;
  Symbol field = kNoText;  // Its name, where it is an item of a struct.
  union {
    std::int64_t integer = 0;
    double real;
    const Value* first;
  };

  static Value whole(Kind kind, std::int64_t bits) {
    Value value{.kind = kind};
    value.integer = bits;
    return value;
  }
  static Value of_bool(bool truth) { return whole(Kind::kBool, truth ? 1 : 0); }
  static Value of_integer(std::int64_t number) { return whole(Kind::kInteger, number); }
  static Value of_text(Symbol text) { return whole(Kind::kText, text); }
  static Value of_object(std::int64_t handle) { return whole(Kind::kObject, handle); }
  static Value of_status(Status status) { return of_text(kSuccessText + static_cast<int>(status)); }
  static Value of_real(double number, Kind kind = Kind::kDouble) {
    Value value{.kind = kind};
    value.real = number;
    return value;
  }
  static Value of_items(Kind kind, std::span<const Value> items) {
    Value value{.kind = kind, .count = static_cast<std::uint16_t>(items.size())};
    value.first = items.data();
    return value;
  }

  bool is_real() const { return kind == Kind::kFloat || kind == Kind::kDouble; }
  bool is_number() const { return is_real() || kind == Kind::kInteger || kind == Kind::kBool; }
  bool has_items() const { return kind == Kind::kList || kind == Kind::kStruct; }
  // The accessors give zero, or nothing, for a value of another kind.
  double number() const {
    if (is_real()) return real;
    return is_number() ? static_cast<double>(integer) : 0.0;
  }
  Symbol text() const { return kind == Kind::kText ? static_cast<Symbol>(integer) : Symbol{0}; }
  std::span<const Value> items() const {
    return has_items() ? std::span(first, count) : std::span<const Value>();
  }
};

// Owns the items of lists and structs. They stay where they are until it is cleared.
class ValueArena {
 public:
  ValueArena() = default;
  ValueArena(ValueArena&&) = default;
  ValueArena& operator=(ValueArena&&) = default;

  std::span<Value> allocate(std::size_t count) { return blocks_.emplace_back(count); }
  // Gives a copy of the value whose items this arena owns.
  Value keep(Value value);
  void clear() { blocks_.clear(); }

 private:
  std::vector<std::vector<Value>> blocks_;
};

enum class Operator : std::uint8_t {
  kNone,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  // The operators from here on stand only inside an operand, and never in a statement itself.
  kRemainder,
  kAnd,
  kOr,
  kNot,
  kNegate,
};

constexpr bool is_comparison(Operator op) {
  return op >= Operator::kEqual && op <= Operator::kGreaterEqual;
}

// Only numbers have an order; other values are equal or not.
bool compare(const Value& left, Operator op, const Value& right);

// The nearest finite number of single precision.
double to_single(double number);

inline double calculate_real(double left, Operator op, double right) {
  if (op == Operator::kAdd) return left + right;
  if (op == Operator::kSubtract) return left - right;
  return op == Operator::kMultiply ? left * right : left / right;
}

// Whole numbers wrap, and divide towards zero. A remainder has the sign of the divisor. Gives
// nothing where there is no finite result.
Value calculate(const Value& left, Operator op, const Value& right);

// A method's result as a status: false, zero, null and BT_FAILURE fail.
Status to_status(const Value& result);

}  // namespace townsfolk::behaviour
