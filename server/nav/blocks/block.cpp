#include "server/nav/blocks/block.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace townsfolk::nav {
namespace {

constexpr float kBlockFloorM = 1.5F;

bool is_at_height_of(const Block& block, const Mesh& mesh, std::uint32_t polygon,
                     std::vector<glm::vec2> covered) {
  if (mesh.is_flat()) return true;
  if (mesh.contains(polygon, xz(block.centre))) covered.push_back(xz(block.centre));
  const auto rise_m = [&](glm::vec2 point) { return mesh.height(polygon, point) - block.centre.y; };
  const auto [lowest, highest] = std::ranges::minmax(covered, {}, rise_m);
  return rise_m(lowest) <= kBlockFloorM && rise_m(highest) >= -kBlockFloorM;
}

}  // namespace

glm::vec2 Block::reach_m() const {
  const glm::vec2 along(std::abs(axis.x), std::abs(axis.y));
  return along * half_m.x + glm::vec2(along.y, along.x) * half_m.y;
}

float Block::beyond_m(int side, glm::vec2 point) const {
  const glm::vec2 offset = point - xz(centre);
  const float out_m = side < 2 ? xz_dot(axis, offset) : xz_cross(axis, offset);
  return (side % 2 == 0 ? out_m : -out_m) - half_m[side / 2];
}

bool Block::meets(glm::vec2 start, glm::vec2 end) const {
  float enters = 0;
  float leaves = 1;
  for (int side = 0; side < kBlockSides; ++side) {
    const float start_m = beyond_m(side, start);
    const float end_m = beyond_m(side, end);
    if (start_m > 0 && end_m > 0) return false;
    if (start_m > 0) enters = std::max(enters, start_m / (start_m - end_m));
    if (end_m > 0) leaves = std::min(leaves, start_m / (start_m - end_m));
  }
  return enters <= leaves;
}

std::vector<glm::vec2> Block::clip(std::span<const Edge> polygon) const {
  std::vector<glm::vec2> corners;
  corners.reserve(polygon.size() + kBlockSides);
  for (const Edge& edge : polygon) corners.push_back(edge.start);
  std::vector<glm::vec2> kept;
  kept.reserve(corners.capacity());
  for (int side = 0; side < kBlockSides && !corners.empty(); ++side) {
    kept.clear();
    glm::vec2 start = corners.back();
    for (const glm::vec2 end : corners) {
      const float start_m = beyond_m(side, start);
      const float end_m = beyond_m(side, end);
      if ((start_m < 0) != (end_m < 0)) {
        kept.push_back(start + (end - start) * (start_m / (start_m - end_m)));
      }
      if (end_m < 0) kept.push_back(end);
      start = end;
    }
    std::swap(corners, kept);
  }
  return corners;
}

std::vector<std::uint32_t> polygons_under(const Mesh& mesh, const Block& block) {
  std::vector<std::uint32_t> under;
  std::vector<std::uint32_t> on_other_floors;
  const glm::vec2 centre = xz(block.centre);
  for (const std::uint32_t polygon :
       mesh.polygons_near(centre - block.reach_m(), centre + block.reach_m())) {
    std::vector<glm::vec2> covered = block.clip(mesh.edges(polygon));
    if (covered.empty()) continue;
    const bool level = is_at_height_of(block, mesh, polygon, std::move(covered));
    (level ? under : on_other_floors).push_back(polygon);
  }
  std::vector<bool> taken(on_other_floors.size());
  for (std::size_t at = 0; at < under.size() && !taken.empty(); ++at) {
    for (const Edge& edge : mesh.edges(under[at])) {
      const auto next = std::ranges::lower_bound(on_other_floors, edge.neighbour);
      if (next == on_other_floors.end() || *next != edge.neighbour) continue;
      if (!taken[next - on_other_floors.begin()]) under.push_back(*next);
      taken[next - on_other_floors.begin()] = true;
    }
  }
  std::ranges::sort(under);
  return under;
}

}  // namespace townsfolk::nav
