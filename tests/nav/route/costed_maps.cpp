#include "tests/nav/route/costed_maps.h"

#include <cmath>

#include "server/nav/route/frontier.h"

namespace townsfolk::nav::costed {
namespace {

Grid filled_grid(int side, AreaId area, std::vector<float> costs) {
  return {.columns = side,
          .rows = side,
          .open = std::vector<AreaId>(static_cast<std::size_t>(side) * side, area),
          .area_costs = std::move(costs)};
}

template <typename Covers>
void paint_cells(Grid& grid, AreaId area, const Covers& covers) {
  for (int z = 0; z < grid.rows; ++z) {
    for (int x = 0; x < grid.columns; ++x) {
      if (covers(glm::vec2(x, z) + 0.5F)) grid.open[z * grid.columns + x] = area;
    }
  }
}

glm::vec2 any_spot(Random& random, int side) {
  return {random.between(0, side), random.between(0, side)};
}

float cell_cost(const Grid& grid, glm::ivec2 cell) {
  if (!grid.is_open(cell.x, cell.y)) return kBlockedCost;
  return grid.area_costs[grid.open[cell.y * grid.columns + cell.x]];
}

// Dijkstra's search in eight directions. It cuts no corner of a blocked cell.
std::vector<float> cheapest_from(const Grid& grid, glm::ivec2 start) {
  std::vector<float> best(grid.open.size(), kUnreached);
  Frontier frontier;
  const auto reach = [&](glm::ivec2 cell, float cost) {
    const int index = cell.y * grid.columns + cell.x;
    if (cost >= best[index]) return;
    best[index] = cost;
    frontier.push(cost, index);
  };
  for (reach(start, 0); !frontier.empty();) {
    const float cost = frontier.lowest_cost();
    const auto index = static_cast<int>(frontier.pop());
    if (cost > best[index]) continue;
    const glm::ivec2 cell{index % grid.columns, index / grid.columns};
    for (int way = 0; way < 9; ++way) {
      const glm::ivec2 step{way % 3 - 1, way / 3 - 1};
      const glm::ivec2 to = cell + step;
      if (grid.is_open(to.x, to.y) && grid.is_open(to.x, cell.y) && grid.is_open(cell.x, to.y)) {
        reach(to, cost + xz_length(step) * (cell_cost(grid, cell) + cell_cost(grid, to)) / 2);
      }
    }
  }
  return best;
}

// A walk along a border takes the cheaper side.
double leg_cost_on_cells(const Grid& grid, glm::vec2 from, glm::vec2 to) {
  const float length_m = xz_length(to - from);
  const int steps = static_cast<int>(length_m / 0.05F) + 1;
  const glm::vec2 aside = glm::vec2(from.y - to.y, to.x - from.x) * (0.002F / (length_m + 1e-6F));
  double sum = 0;
  for (int step = 0; step < steps; ++step) {
    const glm::vec2 at = from + (to - from) * ((step + 0.5F) / steps);
    sum += std::min(cell_cost(grid, at + aside), cell_cost(grid, at - aside));
  }
  return sum * length_m / steps;
}

}  // namespace

Grid roads_through_fields(int side, std::uint64_t seed) {
  Grid grid = filled_grid(side, 2, {kBlockedCost, 1, 2});
  Random random(seed, 0, purpose("roads"));
  for (int house = 0; house < side * side / 800; ++house) {
    const glm::vec2 centre = any_spot(random, side);
    const glm::vec2 half{random.between(2, 7), random.between(2, 7)};
    paint_cells(grid, kBlockedArea, [&](glm::vec2 at) {
      return std::abs(at.x - centre.x) < half.x && std::abs(at.y - centre.y) < half.y;
    });
  }
  for (const int axis : {0, 1}) {
    for (int line = 10; line < side; line += 20 + static_cast<int>(random.below(30))) {
      const float half_m = random.between(1, 3);
      paint_cells(grid, kPlainArea,
                  [&](glm::vec2 at) { return std::abs(at[axis] - line) < half_m; });
    }
  }
  return grid;
}

Grid patches_of_mud(int side, std::uint64_t seed) {
  Grid grid = filled_grid(side, kPlainArea, {kBlockedCost, 1, 1.5F, 4});
  Random random(seed, 0, purpose("mud"));
  for (int patch = 0; patch < side * side / 500; ++patch) {
    const glm::vec2 centre = any_spot(random, side);
    const float radius_m = random.between(2, 11);
    paint_cells(grid, patch % 7 == 0 ? kBlockedArea : 2 + patch % 2,
                [&](glm::vec2 at) { return xz_length(at - centre) < radius_m; });
  }
  return grid;
}

Grid slanting_roads(int side, std::uint64_t seed) {
  Grid grid = filled_grid(side, kPlainArea, {kBlockedCost, 1, 0.5F});
  Random random(seed, 0, purpose("slants"));
  for (int road = 0; road < side / 20; ++road) {
    const glm::vec2 through = any_spot(random, side);
    const float angle = random.between(0, 3.14F);
    const glm::vec2 direction{std::cos(angle), std::sin(angle)};
    const float half_m = random.between(1.5F, 3);
    paint_cells(grid, 2,
                [&](glm::vec2 at) { return std::abs(xz_cross(direction, at - through)) < half_m; });
  }
  return grid;
}

std::vector<CellPair> random_pairs(const Grid& grid, const Mesh& mesh, float reach_m) {
  Random random(1, 0, purpose("pairs"));
  const auto any_centre = [&] {
    for (;;) {
      const glm::vec2 cell(random.below(grid.columns), random.below(grid.rows));
      const auto ground = mesh.nearest(cell + 0.5F, 0.001F, Mesh::main_component());
      if (ground && cell_cost(grid, cell) < kBlockedCost) return *ground;
    }
  };
  std::vector<CellPair> pairs;
  for (std::size_t start = 1; start <= 50; ++start) {
    const GroundPoint from = any_centre();
    const std::vector<float> costs = cheapest_from(grid, xz(from.position));
    while (pairs.size() < 20 * start) {
      const GroundPoint to = any_centre();
      const glm::ivec2 cell = xz(to.position);
      const float cost = costs[cell.y * grid.columns + cell.x];
      if (cost > 0 && cost < kUnreached && distance_between(from.position, to.position) < reach_m) {
        pairs.push_back({from, to, cost});
      }
    }
  }
  return pairs;
}

double cost_on_cells(const Grid& grid, const Route& route) {
  double cost = 0;
  for (std::size_t at = 1; at < route.corners.size(); ++at) {
    cost += leg_cost_on_cells(grid, xz(route.corners[at - 1].point.position),
                              xz(route.corners[at].point.position));
  }
  return cost;
}

}  // namespace townsfolk::nav::costed
