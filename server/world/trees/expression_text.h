#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>

#include "cognition/behaviour/definition.h"

// The expressions of the YAML form: `$count = $count + 1`, `players_near(5) > 0`.
namespace townsfolk::world {

inline constexpr int kExpressionDepthMax = 16;

absl::StatusOr<behaviour::Operand> parse_operand(std::string_view text);
// `$target = a + b`, `a < b` or `a`. The caller says whether it is a test.
absl::StatusOr<behaviour::Statement> parse_statement(std::string_view text);

// Letters of any script, digits and underscores.
bool is_identifier(std::string_view text);
// A decimal number, whole or not.
std::optional<behaviour::Operand> parse_number_literal(std::string_view text);
// Takes a double-quoted text, with its backslash escapes, off the front of `rest`.
std::optional<std::string> take_quoted(std::string_view& rest);

}  // namespace townsfolk::world
