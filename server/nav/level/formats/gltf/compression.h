#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "server/nav/level/formats/gltf/checks.h"

// Each decoder takes the size of its result from `unpacked` before it starts.
namespace townsfolk::nav::gltf {

// As a buffer view's meshopt extension gives it.
struct MeshoptLayout {
  std::size_t count = 0;
  std::size_t stride = 0;
  std::string mode;
  std::string filter;
};

std::string decode_meshopt(std::string_view stream, const MeshoptLayout& layout,
                           Allowance& unpacked);

struct DracoMesh {
  // Three numbers for each vertex.
  std::vector<float> positions;
  // Whether Draco has already scaled whole numbers to lie within -1 and 1.
  bool is_normalised = false;
  // Three for each triangle.
  std::vector<std::uint32_t> indices;
};

DracoMesh decode_draco(std::string_view stream, int position_id, Allowance& unpacked);

}  // namespace townsfolk::nav::gltf
