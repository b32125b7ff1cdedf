#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cognition/behaviour/value.h"

namespace townsfolk::behaviour {

using TreeId = std::uint16_t;

// An index into Code::conditions.
using ConditionId = std::uint32_t;
// In place of a condition that was not written. It always holds.
inline constexpr ConditionId kNoCondition = UINT32_MAX;

// A tree with its parameters filled in, as a schedule row names it.
struct Invocation {
  TreeId tree = 0;
  std::vector<std::byte> frame;  // Empty for the tree's own defaults.
  bool operator==(const Invocation&) const = default;
};

// Where a node was written, for reports.
struct NodeInfo {
  static constexpr std::uint32_t kNoParent = UINT32_MAX;

  std::uint32_t parent = kNoParent;
  int id = 0;  // The editor's id, or its place in the file.
  std::string label;
  std::string file;
  int line = 1;
  int column = 1;
  // The node is part of the template `sleep`.
  bool is_of_sleep = false;
};

struct Code;

// A world's compiled trees. A program never changes, and its copies share the same code.
class Program {
 public:
  Program();
  explicit Program(std::shared_ptr<const Code> code) : code_(std::move(code)) {}

  std::size_t state_bytes(TreeId tree) const;
  // Fills state_bytes(tree) bytes. Abort the tree that was there first.
  void start(const Invocation& invocation, std::byte* state) const;
  // An NPC's attributes at birth. Empty where no tree has any.
  std::span<const std::byte> initial_attributes() const;

  // Every animation, line, cue and other text, by Symbol.
  std::span<const std::string> texts() const;
  std::optional<Symbol> find_text(std::string_view text) const;
  // The texts that `play` may be given, and a text's index among them. Entry 0 is the empty name.
  std::span<const std::string> animations() const;
  std::uint16_t animation_of(Symbol text) const;
  std::span<const NodeInfo> nodes() const;

  // Reading gives nothing, and writing gives false, if no tree has an attribute of that name.
  Value read_attribute(const std::byte* attributes, std::string_view name, ValueArena& arena) const;
  bool write_attribute(std::byte* attributes, std::string_view name, const Value& value) const;

  const Code& code() const { return *code_; }

 private:
  std::shared_ptr<const Code> code_;
};

}  // namespace townsfolk::behaviour
