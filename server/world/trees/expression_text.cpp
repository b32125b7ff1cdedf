#include "server/world/trees/expression_text.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "cognition/behaviour/vocabulary.h"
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
    behaviour::Statement made{.left = operand()};
    made.op = take_operator();
    if (made.op == Operator::kNone && take("=")) {
      made.target = std::exchange(made.left, operand());
      made.op = take_operator();
    }
    if (made.op != Operator::kNone) made.right = operand();
    if (take_operator() != Operator::kNone) fail("use one operator at a time");
    return made;
  }

  Operand operand(int depth = 0) {
    if (depth > kExpressionDepthMax) {
      return fail(fmt::format("it nests more than {} deep", kExpressionDepthMax));
    }
    if (take("[")) return items({.kind = Operand::Kind::kList}, "]", depth);
    if (take("{")) return items({.kind = Operand::Kind::kStruct}, "}", depth);
    if (take("$")) return variable(depth);
    if (rest_.starts_with('"')) {
      std::optional<std::string> text = take_quoted(rest_);
      return text ? Operand::of_text(std::move(*text)) : fail("a closing quote is missing");
    }
    if (rest_.empty()) return fail("a value is missing at the end");
    const bool numeric = absl::ascii_isdigit(rest_[0]) || rest_[0] == '-' || rest_[0] == '.';
    return numeric ? number() : named(depth);
  }

  template <typename Parsed>
  absl::StatusOr<Parsed> finish(Parsed parsed) {
    skip_spaces();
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

  Operator take_operator() {
    using enum Operator;
    for (const Operator op : {kEqual, kNotEqual, kLessEqual, kGreaterEqual, kLess, kGreater, kAdd,
                              kSubtract, kMultiply, kDivide}) {
      if (take(to_text(op))) return op;
    }
    return kNone;
  }

  Operand number() {
    std::size_t length = 1;
    const auto goes_on = [&](char letter) {
      const bool is_sign = letter == '-' || letter == '+';
      return is_name_letter(letter) || letter == '.' || (is_sign && rest_[length - 1] == 'e');
    };
    while (length < rest_.size() && goes_on(rest_[length])) ++length;
    const std::string token = take_first(length);
    if (std::optional<Operand> plain = parse_number_literal(token)) return *plain;
    if (const auto seconds = schedule::parse_duration_s(token)) {
      return Operand::of_real(std::round(*seconds * 1e6) / 1e3);
    }
    return fail(fmt::format("{} is neither a number nor a duration", quote(token)));
  }

  Operand owned(Operand::Kind kind) {
    Operand made{.kind = kind, .text = name()};
    if (take(".")) made.owner = std::exchange(made.text, name());
    return made;
  }

  Operand variable(int depth) {
    Operand made = owned(Operand::Kind::kVariable);
    if (!take("[")) return made;
    made.items.push_back(operand(depth + 1));
    return take("]") ? made : fail("a ']' is missing");
  }

  Operand named(int depth) {
    Operand made = owned(Operand::Kind::kCall);
    if (take("(")) return items(std::move(made), ")", depth);
    if (made.text == "true" || made.text == "false") return Operand::of_bool(made.text == "true");
    if (made.text == "null") return {.kind = Operand::Kind::kNull};
    if (behaviour::find_word(made.text) != nullptr) return made;
    return fail(fmt::format("write ${0} for a variable, \"{0}\" for text, or {0}() for a method",
                            made.text.substr(0, made.text.size() < 60 ? 60 : 0)));
  }

  Operand items(Operand made, std::string_view closer, int depth) {
    if (take(closer)) return made;
    do {
      std::string field;
      if (made.kind == Operand::Kind::kStruct) {
        field = name();
        if (!take("=")) return fail("write a struct as {x = 1, y = 2}");
      }
      made.items.push_back(operand(depth + 1));
      made.items.back().field = std::move(field);
    } while (take(","));
    return take(closer) ? made : fail(fmt::format("a ',' or a '{}' is missing", closer));
  }

  std::string_view whole_;
  std::string_view rest_;
  std::string problem_;
};

}  // namespace

absl::StatusOr<Operand> parse_operand(std::string_view text) {
  ExpressionParser parser(text);
  return parser.finish(parser.operand());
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
