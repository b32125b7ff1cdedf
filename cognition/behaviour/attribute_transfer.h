#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cognition/behaviour/program.h"
#include "cognition/behaviour/storage.h"

namespace townsfolk::behaviour {

struct Tree;

// Carries attributes from one program to its successor, by name. An attribute keeps its first
// value where its kind has changed, or where it held a text that the successor lacks.
class AttributeTransfer {
 public:
  // With `only`, it carries just the attributes of those names.
  AttributeTransfer(const Program& from, const Program& to,
                    const std::set<std::string>* only = nullptr);

  bool empty() const { return slots_.empty(); }
  void copy(const std::byte* from, std::byte* to) const;
  // Renumbers the texts in a frame of the successor's `tree` that was copied from the same tree of
  // the old program. False if the successor lacks one.
  bool translate_frame(const Tree& tree, std::byte* frame) const;

 private:
  std::optional<Value> translate(Value value, ValueArena& arena) const;

  std::vector<std::pair<Slot, Slot>> slots_;
  std::vector<std::optional<Symbol>> symbols_;
};

}  // namespace townsfolk::behaviour
