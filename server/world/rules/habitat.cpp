#include "server/world/rules/habitat.h"

#include <algorithm>
#include <glm/common.hpp>

namespace townsfolk::world {

glm::vec3 Volume::clamp(glm::vec3 point, float margin_m) const {
  const glm::vec3 margin = glm::min(glm::vec3(margin_m), size() * 0.25F);
  if (round) {
    const glm::vec2 offset = nav::xz(point - centre());
    const float radius_m = size().x / 2 - margin.x;
    if (nav::xz_dot(offset, offset) > radius_m * radius_m) {
      const glm::vec2 rim = nav::xz(centre()) + offset * (radius_m / nav::xz_length(offset));
      point = {rim.x, point.y, rim.y};
    }
  }
  return glm::clamp(point, low + margin, high - margin);
}

glm::vec3 Volume::random_point(Random& random) const {
  for (;;) {
    glm::vec3 point;
    for (int axis = 0; axis < 3; ++axis) point[axis] = random.between(low[axis], high[axis]);
    if (contains(point)) return clamp(point);
  }
}

glm::ivec2 Habitat::tile_at(glm::vec3 point) const {
  const glm::ivec2 tile(nav::xz(point - volume.low) / tile_size_m());
  return glm::clamp(tile, glm::ivec2(0), tiles - 1);
}

nav::GroundPoint Habitat::random_point(const nav::Mesh& mesh, Random& random) const {
  if (medium != Medium::kGround) return {volume.random_point(random)};
  // Each try takes a new tile, so that a tile counts by how much of it is open ground.
  constexpr int kTries = 16;
  for (int attempt = 1;; ++attempt) {
    const int tile = fertile_tiles[random.below(fertile_tiles.size())];
    const glm::ivec2 cell(tile % tiles.x, tile / tiles.x);
    const glm::vec2 in_tiles = glm::vec2(cell) + glm::vec2{random.unit(), random.unit()};
    const nav::Trace walk =
        mesh.trace(*tile_points[tile], nav::xz(volume.low) + in_tiles * tile_size_m());
    if (!walk.blocked && volume.contains(walk.end.position)) return walk.end;
    if (attempt == kTries) return *tile_points[tile];
  }
}

nav::GroundPoint Habitat::settle(const nav::Mesh& mesh, glm::vec3 point) const {
  const glm::vec3 inside = volume.clamp(point);
  if (medium != Medium::kGround) return {inside};
  const auto ground = mesh.nearest(nav::xz(inside), tile_size_m().x);
  if (ground && volume.contains(ground->position)) return *ground;
  return *tile_points[fertile_tiles.front()];
}

void lay_tiles(Habitat& habitat, const nav::Mesh& mesh) {
  constexpr float kTileM = 5;
  const Volume& volume = habitat.volume;
  habitat.tiles = glm::clamp(glm::ivec2(nav::xz(volume.size()) / kTileM + 0.5F), glm::ivec2(1),
                             glm::ivec2(kTilesAcrossMax));
  const glm::vec2 size_m = habitat.tile_size_m();
  for (int tile = 0; tile < habitat.tiles.x * habitat.tiles.y; ++tile) {
    const glm::ivec2 cell(tile % habitat.tiles.x, tile / habitat.tiles.x);
    const glm::vec2 middle = nav::xz(volume.low) + (glm::vec2(cell) + 0.5F) * size_m;
    std::optional<nav::GroundPoint> point = {{volume.clamp({middle.x, volume.low.y, middle.y})}};
    if (habitat.medium == Medium::kGround) {
      point = mesh.nearest(nav::xz(point->position), size_m.x / 2);
    }
    if (point && (!volume.contains(point->position) || habitat.tile_at(point->position) != cell)) {
      point.reset();
    }
    if (point) habitat.fertile_tiles.push_back(tile);
    habitat.tile_points.push_back(point);
  }
}

}  // namespace townsfolk::world
