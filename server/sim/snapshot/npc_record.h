#pragma once

#include <cstdint>
#include <functional>
#include <glm/vec3.hpp>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "proto/ids.h"

namespace townsfolk::sim {

// One NPC or creature in plain terms, for a table. Each text is empty where there is none.
struct NpcRecord {
  struct Attribute {
    // The kind is "tree", "trait", "motive", "emotion", "drive", or a goal's "goal_at_least" or
    // "goal_at_most".
    std::string_view kind;
    std::string_view name;
    std::variant<double, std::string_view> value;
  };

  proto::NpcId id = 0;
  bool creature = false;
  std::string name;
  std::string_view role;  // Or species.
  std::string_view home;  // Or habitat.
  // A small number that stands for `home`, or 0 if there is none.
  std::uint32_t home_number = 0;
  std::string_view activity;
  glm::vec3 position{};
  bool indoors = false;
  std::vector<Attribute> attributes;
};

// The record lasts only for the call, and its views as long as the world.
using RecordVisitor = std::function<void(const NpcRecord&)>;

}  // namespace townsfolk::sim
