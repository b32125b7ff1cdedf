#include "server/world/trees/expression_text.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "cognition/schedule/time_text.h"
#include "server/world/yaml/diagnostics.h"

namespace townsfolk::world {
namespace {

using behaviour::Operand;
using behaviour::Operator;

bool is_name_letter(char letter) {
  return absl::ascii_isalnum(letter) || letter == '_' || (letter & 0x80) != 0;
}

template <typename Number>
bool read_all(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : whole_(text), rest_(text) {}

  behaviour::Statement statement() {
    behaviour::Statement made{.left = expression()};
    if (take("=")) made.target = std::exchange(made.left, expression());
    // The tree engine has quicker steps for a statement's own operator.
    const Operator op = made.left.op;
    if (op != Operator::kNone && op <= Operator::kDivide &&
        (made.target.absent() || !is_comparison(op))) {
      std::vector<Operand> sides = std::move(made.left.items);
      made.op = op;
      made.left = std::move(sides[0]);
      made.right = std::move(sides[1]);
    }
    return made;
  }

  // Reads on for as long as the operators have at least that precedence.
  Operand expression(int depth = 0, int least = 1) {
    Operand left = prefixed(depth);
    bool has_compared = false;
    for (Operator op = take_operator(least); op != Operator::kNone; op = take_operator(least)) {
      if (is_comparison(op) && has_compared) return fail("join two comparisons with 'and'");
      has_compared = is_comparison(op);
      Operand right = expression(depth, precedence(op) + 1);
      left = operation(op, std::move(left));
      left.items.push_back(std::move(right));
    }
    return left;
  }

  Operand prefixed(int depth) {
    if (depth > kExpressionDepthMax) {
      return fail(fmt::format("it nests more than {} deep", kExpressionDepthMax));
    }
    if (take_word("not")) {
      return operation(Operator::kNot, expression(depth + 1, precedence(Operator::kNot)));
    }
    if (take("!")) return fail("write 'not' in place of '!'");
    const bool starts_number =
        rest_.size() > 1 && (absl::ascii_isdigit(rest_[1]) || rest_[1] == '.');
    if (!starts_number && take("-")) return operation(Operator::kNegate, prefixed(depth + 1));
    if (!take("(")) return operand(depth);
    Operand inner = expression(depth + 1);
    return take(")") ? inner : fail("a ')' is missing");
  }

  Operand operand(int depth) {
    if (take("[")) return items({.kind = Operand::Kind::kList}, "]", depth);
    if (take("{")) return items({.kind = Operand::Kind::kStruct}, "}", depth);
    if (take("$")) return variable(depth);
    if (rest_.starts_with('"')) {
      std::optional<std::string> text = take_quoted(rest_);
      return text ? Operand::of_text(std::move(*text)) : fail("a closing quote is missing");
    }
    if (rest_.starts_with('\'')) return fail("write text in double quotes");
    if (rest_.empty()) return fail("a value is missing at the end");
    const bool numeric = absl::ascii_isdigit(rest_[0]) || rest_[0] == '-' || rest_[0] == '.';
    return numeric ? number() : named(depth);
  }

  template <typename Parsed>
  absl::StatusOr<Parsed> finish(Parsed parsed) {
    skip_spaces();
    if (rest_.starts_with("&&") || rest_.starts_with("||")) fail("write 'and' or 'or' in words");
    if (rest_.starts_with('=')) fail("compare with '=='");
    if (!rest_.empty()) fail(fmt::format("remove {} from its end", quote(rest_)));
    if (problem_.empty()) return parsed;
    return absl::InvalidArgumentError(fmt::format("cannot read {}: {}", quote(whole_), problem_));
  }

 private:
  Operand fail(std::string problem) {
    if (problem_.empty()) problem_ = std::move(problem);
    rest_ = {};
    return {};
  }

  void skip_spaces() {
    while (!rest_.empty() && absl::ascii_isspace(rest_[0])) rest_.remove_prefix(1);
  }

  bool take(std::string_view sign) {
    skip_spaces();
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  std::string take_first(std::size_t count) {
    std::string taken(rest_.substr(0, count));
    rest_.remove_prefix(count);
    return taken;
  }

  std::string name() {
    skip_spaces();
    const auto length = std::ranges::find_if_not(rest_, is_name_letter) - rest_.begin();
    if (length == 0) fail(fmt::format("a name or a value should come before {}", quote(rest_)));
    return take_first(length);
  }

  bool take_word(std::string_view word) {
    skip_spaces();
    const bool goes_on = rest_.size() > word.size() && is_name_letter(rest_[word.size()]);
    return !goes_on && take(word);
  }

  Operator take_operator(int least) {
    using enum Operator;
    for (const Operator op : {kEqual, kNotEqual, kLessEqual, kGreaterEqual, kLess, kGreater, kAdd,
                              kSubtract, kMultiply, kDivide, kRemainder, kAnd, kOr}) {
      if (precedence(op) < least) continue;
      if (op == kAnd || op == kOr ? take_word(to_text(op)) : take(to_text(op))) return op;
    }
    return kNone;
  }

  Operand operation(Operator op, Operand first) {
    if (++operators_ > kOperatorsMax) {
      fail(fmt::format("it has more than {} operators", kOperatorsMax));
    }
    Operand made{.kind = Operand::Kind::kOperation, .op = op};
    made.items.push_back(std::move(first));
    return made;
  }

  Operand number() {
    std::size_t length = 1;
    const auto goes_on = [&](char letter) {
      const bool is_sign = letter == '-' || letter == '+';
      return is_name_letter(letter) || letter == '.' || letter == ':' ||
             (is_sign && rest_[length - 1] == 'e');
    };
    while (length < rest_.size() && goes_on(rest_[length])) ++length;
    const std::string token = take_first(length);
    if (std::optional<Operand> plain = parse_number_literal(token)) return *plain;
    if (const auto seconds = schedule::parse_duration_s(token)) {
      return Operand::of_real(std::round(*seconds * 1e6) / 1e3);
    }
    if (const auto time = schedule::parse_time_of_day(token)) {
      return Operand::of_real(time->offset_s / 3600.0);
    }
    return fail(fmt::format("{} is not a number, a duration or a time of day", quote(token)));
  }

  Operand owned(Operand::Kind kind) {
    Operand made{.kind = kind, .text = name()};
    if (take(".")) made.owner = std::exchange(made.text, name());
    return made;
  }

  Operand variable(int depth) {
    Operand made = owned(Operand::Kind::kVariable);
    if (!take("[")) return made;
    made.items.push_back(expression(depth + 1));
    return take("]") ? made : fail("a ']' is missing");
  }

  Operand named(int depth) {
    Operand made = owned(Operand::Kind::kCall);
    if (take("(")) return items(std::move(made), ")", depth);
    if (made.text == "true" || made.text == "false") return Operand::of_bool(made.text == "true");
    if (made.text == "null") return {.kind = Operand::Kind::kNull};
    if (!made.owner.empty()) {
      return fail(fmt::format("write {}", quote("$" + made.owner + "." + made.text)));
    }
    made.is_bare = true;
    return made;
  }

  Operand items(Operand made, std::string_view closer, int depth) {
    if (take(closer)) return made;
    do {
      std::string field;
      if (made.kind == Operand::Kind::kStruct) {
        field = name();
        if (!take("=")) return fail("write a struct as {x = 1, y = 2}");
      }
      made.items.push_back(expression(depth + 1));
      made.items.back().field = std::move(field);
    } while (take(","));
    return take(closer) ? made : fail(fmt::format("a ',' or a '{}' is missing", closer));
  }

  std::string_view whole_;
  std::string_view rest_;
  std::string problem_;
  int operators_ = 0;
};

}  // namespace

absl::StatusOr<Operand> parse_operand(std::string_view text) {
  ExpressionParser parser(text);
  return parser.finish(parser.expression());
}

absl::StatusOr<behaviour::Statement> parse_statement(std::string_view text) {
  ExpressionParser parser(text);
  return parser.finish(parser.statement());
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !absl::ascii_isdigit(text[0]) &&
         std::ranges::all_of(text, is_name_letter);
}

std::optional<Operand> parse_number_literal(std::string_view text) {
  if (std::int64_t whole = 0; read_all(text, whole)) return Operand::of_integer(whole);
  if (double real = 0; read_all(text, real) && std::isfinite(real)) return Operand::of_real(real);
  return std::nullopt;
}

std::optional<std::string> take_quoted(std::string_view& rest) {
  constexpr std::string_view kEscapes = "ntr";
  std::string text;
  for (std::size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == '"') {
      rest.remove_prefix(i + 1);
      return text;
    }
    const bool escaped = rest[i] == '\\' && i + 1 < rest.size();
    if (escaped) ++i;
    const std::size_t escape = escaped ? kEscapes.find(rest[i]) : std::string_view::npos;
    text += escape == std::string_view::npos ? rest[i] : "\n\t\r"[escape];
  }
  return std::nullopt;
}

}  // namespace townsfolk::world
