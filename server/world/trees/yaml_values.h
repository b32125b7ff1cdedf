#pragma once

#include <vector>

#include "cognition/behaviour/definition.h"
#include "cognition/behaviour/vocabulary.h"
#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {

inline behaviour::Where to_where(Position at) { return {at.line, at.column, at.source}; }
inline Position to_position(behaviour::Where at) { return {at.line, at.column, at.source}; }

// Where text is expected, whether this is read as an expression instead: `$name` or `name()`.
bool reads_as_expression(std::string_view text);

// Reads the values inside a tree's YAML. A null pointer gives an absent operand.
class ValueReader {
 public:
  enum class Expressions : std::uint8_t { kNone, kAllowed };
  // Whether a declaration may have the key `shown`.
  enum class Showing : std::uint8_t { kRefused, kAllowed };

  explicit ValueReader(const YamlReader& reader) : reader_(&reader) {}

  behaviour::Operand expression(const YamlNode* node) const;
  behaviour::Operand duration(const YamlNode* node) const;
  behaviour::Operand text_or_expression(const YamlNode* node) const;
  // Reads a value whose type follows from how it is written.
  behaviour::Operand literal(const YamlNode& node,
                             Expressions expressions = Expressions::kNone) const;
  behaviour::Operand literal_for(const behaviour::Variable& variable, const YamlNode& node) const;

  behaviour::Statement test(const YamlNode& node) const;
  // Reads an assignment or a call.
  behaviour::Statement effect(const YamlNode& node) const;
  // `arguments` is one value, a list in order, or a map by name.
  behaviour::Operand call(const behaviour::WordInfo& word, const YamlNode& arguments) const;
  // Reads a map from names to initial values, or to `{type, value}`.
  std::vector<behaviour::Variable> declarations(const YamlNode* node,
                                                Showing showing = Showing::kRefused) const;
  // The values of a map whose keys are the user's own names. `what` says what they should be.
  std::span<const YamlNode> entries(const YamlNode* node, std::string_view what) const;

 private:
  behaviour::Statement statement(const YamlNode& node) const;
  behaviour::Operand argument(const behaviour::Parameter& parameter, const YamlNode& node) const;
  behaviour::Variable declaration(const YamlNode& node, Showing showing) const;

  const YamlReader* reader_;
};

}  // namespace townsfolk::world
