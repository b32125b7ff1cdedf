#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>

#include "cognition/behaviour/definition.h"

// The expressions of trees and conditions: `$count = $count + 1`, `rain and not daytime()`.
namespace townsfolk::world {

inline constexpr int kExpressionDepthMax = 16;
inline constexpr int kOperatorsMax = 200;

absl::StatusOr<behaviour::Operand> parse_operand(std::string_view text);
// Parses `$target = EXPRESSION`, or an expression alone. The caller decides whether it is a test.
absl::StatusOr<behaviour::Statement> parse_statement(std::string_view text);

// Whether the text has only letters of any script, digits and underscores, and starts with no
// digit.
bool is_identifier(std::string_view text);
// Parses a decimal integer or real number.
std::optional<behaviour::Operand> parse_number_literal(std::string_view text);
// Takes a double-quoted text, with its backslash escapes, off the front of `rest`.
std::optional<std::string> take_quoted(std::string_view& rest);

}  // namespace townsfolk::world
