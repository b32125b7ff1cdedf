#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cognition/behaviour/program.h"
#include "cognition/behaviour/storage.h"
#include "server/sim/format_1/byte_reader.h"

namespace townsfolk::sim::format_1 {

// How the attributes of one owner lie in version 1's bytes. It carries them, by name, to the
// program that this release compiles from the same trees.
class AttributeLayout {
 public:
  // For bytes that have the program's own layout.
  explicit AttributeLayout(const behaviour::Program& program);
  // Reads the layout from the head of a save. `texts` are the save's, by symbol.
  AttributeLayout(const behaviour::Program& program, std::span<const std::string> texts,
                  ByteReader& in);

  // The size of one owner's attributes.
  std::size_t size() const { return size_; }
  // Gives size() stored bytes in the program's layout. An attribute has its first value if its kind
  // has changed, or if it holds a text that the program lacks.
  std::vector<std::byte> convert(std::span<const std::byte> stored) const;

 private:
  struct Attribute {
    behaviour::VariableLayout stored;
    behaviour::VariableLayout current;
  };

  std::optional<behaviour::Value> make_value(behaviour::Value::Kind kind, std::int64_t bits) const;
  std::optional<behaviour::Value> read_cells(ByteReader& in, behaviour::ValueArena& arena) const;

  const behaviour::Program& program_;
  std::size_t size_ = 0;
  std::vector<Attribute> attributes_;
  // The program's symbol for each stored one.
  std::vector<std::optional<behaviour::Symbol>> symbols_;
};

}  // namespace townsfolk::sim::format_1
