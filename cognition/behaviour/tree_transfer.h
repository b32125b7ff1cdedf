#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cognition/behaviour/attribute_transfer.h"

namespace townsfolk::behaviour {

// Carries a running tree from one program to its successor, where the tree is unchanged.
class TreeTransfer {
 public:
  // The names are by TreeId. The programs must outlive it.
  TreeTransfer(const Program& from, std::span<const std::string> from_names, const Program& to,
               std::span<const std::string> to_names);

  // Whether they are one tree, unchanged, with the same parameters.
  bool is_same(const Invocation& old, const Invocation& now) const;
  // For such a tree, its bytes in the successor. Nothing if it holds a text that is gone.
  std::optional<std::vector<std::byte>> translate(TreeId old, const std::byte* state) const;

 private:
  const Program& from_;
  const Program& to_;
  AttributeTransfer texts_;
  std::vector<std::optional<TreeId>> successors_;
};

}  // namespace townsfolk::behaviour
