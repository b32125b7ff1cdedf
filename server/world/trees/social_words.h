#pragma once

#include <string_view>
#include <vector>

#include "cognition/behaviour/vocabulary.h"

namespace townsfolk::world {

inline constexpr std::string_view kVisitWord = "visit";
inline constexpr std::string_view kFollowWord = "follow";
inline constexpr std::string_view kGoToPersonWord = "go_to_person";
inline constexpr std::string_view kGoToPointWord = "go_to_point";
inline constexpr std::string_view kLookAtWord = "look_at";
inline constexpr std::string_view kSceneWord = "scene";
inline constexpr std::string_view kFinishStepWord = "finish_step";
inline constexpr std::string_view kOpenEventWord = "open_event";
inline constexpr std::string_view kCloseEventWord = "close_event";

// The `y` of a point that has no height.
inline constexpr double kAnyHeight = -1e6;

// Declares the words by which a tree uses a place, or deals with another person.
std::vector<behaviour::WordInfo> social_words();

}  // namespace townsfolk::world
