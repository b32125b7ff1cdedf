#include "server/nav/level/bake/area_paint.h"

#include <Recast.h>

#include <glm/common.hpp>
#include <limits>

#include "server/nav/level/box_tree.h"

namespace townsfolk::nav {
namespace {

struct PaintedSurface {
  float height = std::numeric_limits<float>::lowest();
  AreaId area = kPlainArea;

  // Of two faces in one plane, a blocked one wins, then one with a cost, and then the later one.
  bool is_hidden_by(const PaintedSurface& other) const {
    constexpr float kSamePlaneM = 0.0005F;
    if (std::abs(other.height - height) > kSamePlaneM) return other.height > height;
    return area != kBlockedArea && other.area != kPlainArea;
  }
};

std::optional<float> height_on_face(const Triangle& face, glm::vec2 point) {
  constexpr float kWidening = 1e-5F;
  const auto [a, b, c] = face;
  const float area = xz_cross(xz(b - a), xz(c - a));
  if (area == 0) return std::nullopt;
  const float of_b = xz_cross(point - xz(a), xz(c - a)) / area;
  const float of_c = xz_cross(xz(b - a), point - xz(a)) / area;
  if (std::min({of_b, of_c, 1 - of_b - of_c}) < -kWidening) return std::nullopt;
  return a.y + (b.y - a.y) * of_b + (c.y - a.y) * of_c;
}

// Offers a surface to the column's lowest span that is not under it.
void paint_column(const rcCompactHeightfield& ground, const rcCompactCell& column,
                  const PaintedSurface& surface, std::vector<PaintedSurface>& painted) {
  const float reach_m = static_cast<float>(ground.walkableClimb) * ground.ch + 2 * ground.cs;
  const std::uint32_t first = column.index;
  for (std::uint32_t span = first; span < first + column.count; ++span) {
    const float top = ground.bmin[1] + static_cast<float>(ground.spans[span].y) * ground.ch;
    if (top + ground.ch < surface.height) continue;
    if (top - surface.height <= reach_m && painted[span].is_hidden_by(surface)) {
      painted[span] = surface;
    }
    return;
  }
}

}  // namespace

void paint_areas(const Scene& scene, std::span<const std::uint32_t> floors,
                 rcCompactHeightfield& ground) {
  const glm::vec2 origin(ground.bmin[0], ground.bmin[2]);
  const auto column_of = [&](glm::vec3 point) -> glm::ivec2 {
    return glm::clamp((xz(point) - origin) / ground.cs, glm::vec2(0),
                      glm::vec2(ground.width - 1, ground.height - 1));
  };
  std::vector<PaintedSurface> painted(ground.spanCount);
  for (const std::uint32_t floor : floors) {
    const Triangle face = scene.corners(floor);
    const Bounds box = box_of(face);
    const glm::ivec2 low = column_of(box.low);
    const glm::ivec2 high = column_of(box.high);
    for (int z = low.y; z <= high.y; ++z) {
      for (int x = low.x; x <= high.x; ++x) {
        const auto height = height_on_face(face, origin + (glm::vec2(x, z) + 0.5F) * ground.cs);
        if (!height) continue;
        paint_column(ground, ground.cells[z * ground.width + x], {*height, scene.area(floor)},
                     painted);
      }
    }
  }
  static_assert(kBlockedArea == RC_NULL_AREA);
  for (std::size_t span = 0; span < painted.size(); ++span) {
    if (painted[span].area != kPlainArea) ground.areas[span] = painted[span].area;
  }
}

}  // namespace townsfolk::nav
