// Simplifies the outline of flat ground. It only removes ground, and never closes a passage.
#include "server/nav/level/bake/triangulation.h"

namespace townsfolk::nav {
namespace {

constexpr double kStepCellsMax = 16;
constexpr double kWallDriftCellsMax = 0.75;
constexpr double kPassageKeptM = 2;
// A nook that is given to much costlier ground would mislead the routes that start or end near it.
constexpr float kSmoothedCostRatioMax = 2;

bool may_move(const Triangulation& ground, std::uint32_t vertex) {
  return ground.has_vertex(vertex) && ground.cost_ratio(vertex) <= kSmoothedCostRatioMax;
}

// Whether the vertex is a step: a concave corner between two protruding corners, one cell deep.
bool is_step(const Triangulation& ground, std::uint32_t vertex, double cell_units) {
  const std::uint32_t before = ground.before(vertex);
  const std::uint32_t after = ground.after(vertex);
  const double first = length_of(ground.point(before), ground.point(vertex));
  const double second = length_of(ground.point(vertex), ground.point(after));
  return ground.outline_turn(vertex) > 0 && ground.outline_turn(before) < 0 &&
         ground.outline_turn(after) < 0 && std::min(first, second) < cell_units + 2 &&
         std::max(first, second) < cell_units * kStepCellsMax + 2;
}

// A lone step is more likely a piece of furniture than part of a slanting wall.
std::vector<std::uint32_t> find_staircase_nooks(const Triangulation& ground, double cell_units) {
  std::vector<std::uint32_t> nooks;
  for (std::uint32_t vertex = 0; vertex < ground.vertex_count(); ++vertex) {
    if (may_move(ground, vertex) && is_step(ground, vertex, cell_units) &&
        (is_step(ground, ground.after(ground.after(vertex)), cell_units) ||
         is_step(ground, ground.before(ground.before(vertex)), cell_units))) {
      nooks.push_back(vertex);
    }
  }
  return nooks;
}

}  // namespace

void straighten_walls(Triangulation& ground) {
  for (std::uint32_t vertex = 0; vertex < ground.vertex_count(); ++vertex) {
    if (ground.has_vertex(vertex) && ground.outline_turn(vertex) == 0) ground.cut_off(vertex, 0);
  }
}

void smooth_staircases(Triangulation& ground, double cell_units) {
  const auto clearance = [&](std::uint32_t vertex) {
    return std::max(cell_units, ground.is_on_wall(vertex) ? kPassageKeptM * kUnitsPerMetre : 0);
  };
  std::vector<std::uint32_t> jutting;
  for (std::uint32_t vertex = 0; vertex < ground.vertex_count(); ++vertex) {
    if (may_move(ground, vertex) && ground.outline_turn(vertex) < 0) jutting.push_back(vertex);
  }
  for (const std::uint32_t nook : find_staircase_nooks(ground, cell_units)) {
    ground.cut_off(nook, clearance(nook));
  }

  // Steps of uneven length leave a wall that still zigzags, so its shallow concave corners are cut
  // off too. `drift` is how far the wall from each vertex has moved, which bounds the loss of
  // ground.
  std::vector<double> drift(ground.vertex_count(), 0);
  const auto try_cut = [&](std::uint32_t vertex) {
    if (ground.outline_turn(vertex) < 0) return false;
    const std::uint32_t before = ground.before(vertex);
    const double depth = static_cast<double>(ground.outline_turn(vertex)) /
                         length_of(ground.point(before), ground.point(ground.after(vertex)));
    const double moved = std::max(drift[before], drift[vertex]) + depth;
    if (moved > kWallDriftCellsMax * cell_units) return false;
    if (!ground.cut_off(vertex, depth > 0 ? clearance(vertex) : 0)) return false;
    drift[before] = moved;
    return true;
  };
  do {
    ground.make_delaunay();
  } while (std::erase_if(jutting, try_cut) > 0);
}

}  // namespace townsfolk::nav
