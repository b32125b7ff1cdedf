#pragma once

#include <cstdint>
#include <vector>

#include "server/nav/level/mesh.h"

namespace townsfolk::nav {

// A polygon of a tiled navmesh, as Recast makes it and Detour stores it: wound to the right.
struct Patch {
  struct Vertex {
    glm::vec3 position;
    // Whether the edge from here to the next vertex lies on the tile's border.
    bool starts_seam = false;
  };

  std::vector<Vertex> vertices;
  std::vector<Triangle> surface;
  // Within a tile, patches that have an edge in common are neighbours.
  std::uint32_t tile = 0;
  float cost = 1;
};

// Joins tiles into one mesh. Edges are split wherever a seam meets a vertex of the other side, and
// seams join where their heights differ by no more than `climb_m`. A concave patch is cut up, and
// the neighbours of a patch with no area are joined to each other. Patches that cross themselves or
// are wound the wrong way are left out, and added to `left_out`.
MeshData stitch(std::vector<Patch> patches, float climb_m, std::size_t* left_out = nullptr);

}  // namespace townsfolk::nav
