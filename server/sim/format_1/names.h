#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "server/world/rules/world.h"

// Version 1 stored these things by their place in a list. The lists are those of release 0.1.0, so
// a built-in name that is added later changes the meaning of no stored number.
namespace townsfolk::sim::format_1 {

inline constexpr std::array<std::string_view, 22> kEmotions = {
    "fear",      "anger",        "gratitude",      "remorse", "gratification", "fears_confirmed",
    "relief",    "satisfaction", "disappointment", "hope",    "pity",          "gloating",
    "happy_for", "resentment",   "distress",       "joy",     "shame",         "pride",
    "reproach",  "admiration",   "hate",           "love"};

// In each list, the built-in names come first, and then the world's own as its file gives them.
struct MindNames {
  // Every list is empty for a world without minds, except for the empty expression.
  explicit MindNames(const world::World& world);

  std::vector<std::string> stimuli;
  std::vector<std::string> errands;
  std::vector<std::string> lessons;
  std::vector<std::string> expressions{""};
};

}  // namespace townsfolk::sim::format_1
