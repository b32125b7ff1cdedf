#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/nav/level/level.h"

// The names and properties by which designers usually say what a part of a map is.
namespace townsfolk::nav::flat {

using Properties = std::vector<std::pair<std::string, std::string>>;

// The usual names of blocking layers, in order of preference. A "Walls" layer is often only a
// picture, so it is the second choice.
inline constexpr std::array<std::string_view, 2> kUsualBlockingNames{
    "collision collisions collider colliders blocked blocking obstacle obstacles solid",
    "wall walls"};

// In ASCII lower case, without surrounding spaces.
std::string folded(std::string_view name);
// `words` are in lower case, with spaces between them. Case, spaces, `_` and `-` in `name` are
// ignored.
bool is_one_of(std::string_view name, std::string_view words);
// Quotes the first few names, for a message.
std::string listed(std::span<const std::string> names);

// What a property such as `collides` or `walkable` says, if there is one.
std::optional<bool> solidity_of(const Properties& properties);

// Sets the object's facing from its property `facing`, if it has one. Of the values that are not
// directions, only the first in a map gets a warning.
class FacingReader {
 public:
  explicit FacingReader(std::vector<std::string>& warnings) : warnings_(warnings) {}

  void read(LevelObject& object);

 private:
  std::vector<std::string>& warnings_;
  bool has_warned_ = false;
};

// Looks up every name, and gives the area of the first that has a cost.
std::optional<AreaId> first_area_of(std::span<const std::string> names, Areas& areas);

}  // namespace townsfolk::nav::flat
