#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

#include "cognition/behaviour/definition.h"

// The operands of behaviac's exports: `const int 5`, `int Self.Npc::hp`, `Self.Npc::Say("Hi")`.
namespace townsfolk::world {

// A variable that an operand names, or (with no `type`) that it may use as an owner.
struct Mention {
  std::string name;
  std::string agent_class;
  std::string type;
};

absl::StatusOr<behaviour::Operand> parse_behaviac_operand(std::string_view text,
                                                          std::vector<Mention>& mentions);

// Parses a variable's initial value, and infers its type from that value and the type's name.
// Exports do not say whether a type is a struct, an enumeration or an agent; only a value shows it.
absl::StatusOr<behaviour::Variable> parse_behaviac_variable(std::string_view name,
                                                            std::string_view type,
                                                            const char* value);

}  // namespace townsfolk::world
