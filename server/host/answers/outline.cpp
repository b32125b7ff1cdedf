#include "server/host/answers/outline.h"

#include <algorithm>
#include <span>
#include <utility>

#include "proto/anchor.h"

namespace townsfolk::host {
namespace {

using CornerCm = std::pair<std::int32_t, std::int32_t>;

struct WallCm {
  CornerCm from;
  CornerCm to;
  bool traced = false;
};

CornerCm corner_of(const nav::Edge& edge) {
  return {proto::round_to_int(edge.start.x * 100), proto::round_to_int(edge.start.y * 100)};
}

// Returns the walls, sorted by their starting corner.
std::vector<WallCm> walls_of(const nav::Mesh& mesh) {
  std::vector<WallCm> walls;
  for (std::uint32_t polygon = 0; polygon < mesh.polygon_count(); ++polygon) {
    const std::span<const nav::Edge> edges = mesh.edges(polygon);
    for (std::size_t side = 0; side < edges.size(); ++side) {
      if (!edges[side].is_wall()) continue;
      walls.push_back({corner_of(edges[side]), corner_of(edges[(side + 1) % edges.size()])});
    }
  }
  std::ranges::sort(walls, {}, &WallCm::from);
  return walls;
}

// Each corner has as many walls that start there as end there, so the loop returns to `start`.
std::vector<CornerCm> follow_walls(std::span<WallCm> walls, CornerCm start) {
  std::vector<CornerCm> loop;
  for (CornerCm at = start; loop.empty() || at != start;) {
    const auto leaving = std::ranges::equal_range(walls, at, {}, &WallCm::from);
    const auto next = std::ranges::find(leaving, false, &WallCm::traced);
    if (next == leaving.end()) break;
    next->traced = true;
    if (next->to != at) loop.push_back(std::exchange(at, next->to));
  }
  return loop;
}

bool in_line(CornerCm a, CornerCm b, CornerCm c) {
  return std::int64_t{b.first - a.first} * (c.second - b.second) ==
         std::int64_t{b.second - a.second} * (c.first - b.first);
}

void add_loop(const std::vector<CornerCm>& loop, Outline& outline) {
  for (std::size_t index = 0; index < loop.size(); ++index) {
    const CornerCm before = loop[(index + loop.size() - 1) % loop.size()];
    if (in_line(before, loop[index], loop[(index + 1) % loop.size()])) continue;
    outline.points_cm.emplace_back(loop[index].first, loop[index].second);
    outline.ends_loop.push_back(false);
  }
  if (!outline.ends_loop.empty()) outline.ends_loop.back() = true;
}

}  // namespace

Outline trace_outline(const nav::Mesh& mesh) {
  std::vector<WallCm> walls = walls_of(mesh);
  Outline outline;
  for (const WallCm& wall : walls) {
    while (!wall.traced) add_loop(follow_walls(walls, wall.from), outline);
  }
  return outline;
}

}  // namespace townsfolk::host
