#pragma once

#include <cstdint>
#include <vector>

#include "server/nav/level/grid.h"
#include "server/nav/route/router.h"

// Grids with costs, and the cheapest walks on their cells. A cell is one metre.
namespace townsfolk::nav::costed {

// Roads of cost 1 along the axes, through fields of 2 with some houses.
Grid roads_through_fields(int side, std::uint64_t seed);
// Ground of cost 1 with round patches of 1.5 and 4, and some ponds that block.
Grid patches_of_mud(int side, std::uint64_t seed);
// Roads of cost 0.5 at any angle, through ground of 1.
Grid slanting_roads(int side, std::uint64_t seed);

// Two cells' centres, and the cost of the cheapest walk between them by Dijkstra's search.
struct CellPair {
  GroundPoint from;
  GroundPoint to;
  float cheapest;
};

// 1,000 pairs from 50 starts, at most `reach_m` apart.
std::vector<CellPair> random_pairs(const Grid& grid, const Mesh& mesh, float reach_m = 1e6F);
// Takes a route's cost from the cells, so that it does not depend on the bake.
double cost_on_cells(const Grid& grid, const Route& route);

}  // namespace townsfolk::nav::costed
