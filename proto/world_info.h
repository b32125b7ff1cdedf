#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <string>
#include <vector>

#include "proto/properties.h"

namespace townsfolk::proto {

struct PlaceInfo {
  // Empty for a place that has only tags.
  std::string name;
  // An index into WorldInfo::place_tags.
  std::uint32_t tags = 0;
  glm::vec3 position{};
  float radius_m = 0;
  bool indoors = false;
  // The ring on which spectators stand, if the place has one.
  std::uint32_t slots = 0;
  float slot_ring_radius_m = 0;
};

// The constant facts about a world that clients are sent.
struct WorldInfo {
  std::string name;
  std::uint64_t hash = 0;
  // The corners of a box round all the ground.
  glm::vec3 low{};
  glm::vec3 high{};
  // Real seconds in a game day.
  double day_length_s = 86400;
  // Game seconds since midnight.
  double sunrise_s = 6 * 3600;
  double sunset_s = 20 * 3600;
  bool avatars_see_each_other = true;

  std::vector<std::string> roles;
  std::vector<std::string> activities;
  std::vector<std::string> animations;
  std::vector<std::string> emotions;
  std::vector<std::string> expressions;
  // Each set of tags that some place has.
  std::vector<std::vector<std::string>> place_tags;
  std::vector<PlaceInfo> places;
  // At most kPropertiesMax.
  std::vector<PropertyInfo> properties;
};

}  // namespace townsfolk::proto
