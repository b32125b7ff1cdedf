#pragma once

#include <array>
#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/nav/level/mesh.h"
#include "server/world/yaml/diagnostics.h"

namespace townsfolk::world {

using HabitatId = std::uint8_t;

inline constexpr std::size_t kHabitatsMax = 32;
inline constexpr std::size_t kSitesMax = 16;
inline constexpr int kTilesAcrossMax = 16;
inline constexpr double kFoodMaxKg = 1e9;
// The end of a link that leaves the world.
inline constexpr HabitatId kOutside = 254;
inline constexpr HabitatId kNoHabitat = 255;

enum class Medium : std::uint8_t { kWater, kAir, kGround };
inline constexpr std::array<std::string_view, 3> kMediumNames = {"water", "air", "ground"};

enum class SiteKind : std::uint8_t { kOpenWater, kPlants, kBottom, kStones, kShells };
inline constexpr std::array<std::string_view, 5> kSiteKindNames = {"open_water", "plants", "bottom",
                                                                   "stones", "shells"};

// A box, or the upright cylinder in it.
struct Volume {
  glm::vec3 low{};
  glm::vec3 high{};
  bool round = false;

  glm::vec3 centre() const { return (low + high) * 0.5F; }
  glm::vec3 size() const { return high - low; }
  // Returns the nearest point that is `margin_m` inside, or as far inside as there is room for.
  glm::vec3 clamp(glm::vec3 point, float margin_m = 0) const;
  bool contains(glm::vec3 point, float slack_m = 0.01F) const {
    return nav::distance_between(clamp(point), point) <= slack_m;
  }
  glm::vec3 random_point(Random& random) const;
};

struct Site {
  SiteKind kind = SiteKind::kOpenWater;
  glm::vec3 position{};
  float radius_m = 2;
  // How many clutches of eggs the site holds at once.
  std::uint32_t room = UINT32_MAX;
};

struct HabitatLink {
  HabitatId to = kOutside;
  // Runs from a point in this habitat to a point in the other, or to where creatures leave the
  // world.
  std::vector<glm::vec3> path;
  float length_m = 0;
};

// Only one of the two fields is set.
struct FoodChange {
  double add_kg = 0;
  std::optional<double> set_share;
};

struct TimedFoodChange {
  std::int32_t time_s = 0;
  // If empty, the change happens every day.
  std::optional<std::int64_t> day;
  FoodChange change;
};

struct Food {
  double capacity_kg = 0;
  // The game time in which a little food would grow by a factor of e.
  double regrowth_s = 86'400;
  float first_share = 1;
  float warning_share = 0.25F;
  std::vector<TimedFoodChange> changes;
};

struct Habitat {
  Position written_at;
  std::string name;
  Medium medium = Medium::kWater;
  // A ground habitat's volume has the height of the whole level.
  Volume volume;
  Food food;
  std::vector<Site> sites;
  std::vector<HabitatLink> links;

  // Food lies on equal tiles that cover the box, row by row.
  glm::ivec2 tiles{1, 1};
  // The feeding point of each tile. A tile that is outside the volume, or all wall, has none.
  std::vector<std::optional<nav::GroundPoint>> tile_points;
  std::vector<std::uint16_t> fertile_tiles;

  glm::vec2 tile_size_m() const { return nav::xz(volume.size()) / glm::vec2(tiles); }
  glm::ivec2 tile_at(glm::vec3 point) const;
  double tile_capacity_kg() const { return food.capacity_kg / fertile_tiles.size(); }
  // In a ground habitat, the point is on the mesh.
  nav::GroundPoint random_point(const nav::Mesh& mesh, Random& random) const;
  // Returns the nearest point at which a creature can be.
  nav::GroundPoint settle(const nav::Mesh& mesh, glm::vec3 point) const;
};

// Sets the tiles from the volume.
void lay_tiles(Habitat& habitat, const nav::Mesh& mesh);

}  // namespace townsfolk::world
