#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/nav/level/formats/gltf/document.h"

// What a node's name and extras say about it.
namespace townsfolk::nav::gltf {

bool is_marked_as_decoration(const tinygltf::Node& node);
bool is_marked_as_blocked(const tinygltf::Node& node);

// Gives a place with its name, class, radius and properties, if the node is marked as one.
std::optional<LevelObject> place_of_node(const tinygltf::Node& node);

// The names in `map.ignore`.
class IgnoredNames {
 public:
  explicit IgnoredNames(const std::vector<std::string>& patterns)
      : patterns_(patterns), is_used_(patterns.size()) {}

  bool has(const std::string& name);
  // Refuses a pattern that has matched no name.
  void check_all_used() const;

 private:
  const std::vector<std::string>& patterns_;
  std::vector<bool> is_used_;
};

}  // namespace townsfolk::nav::gltf
