#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "server/nav/level/bake_cache.h"

namespace townsfolk::nav::checks {

// Writes glTF files for tests. It starts with one scene, which has no nodes.
class GltfFile {
 public:
  using Json = nlohmann::json;
  static constexpr int kByte = 5120, kUnsignedByte = 5121, kShort = 5122, kUnsignedShort = 5123,
                       kUnsignedInt = 5125, kFloat = 5126;

  GltfFile();

  // Each of these gives the index of what it adds.
  int add(const char* list, Json item);
  int add_view(std::string_view bytes);
  template <typename Number>
  int add_accessor(const std::vector<Number>& numbers, int component_type, int width) {
    return add("accessors", {{"bufferView", add_view(bytes_of(numbers.data(), numbers.size()))},
                             {"componentType", component_type},
                             {"count", numbers.size() / width},
                             {"type", width == 1 ? "SCALAR" : "VEC" + std::to_string(width)}});
  }
  int add_mesh(const std::vector<float>& positions, const std::vector<std::uint16_t>& indices);
  // A level rectangle from the origin, which faces upwards.
  int add_floor(float x_m, float z_m);
  // It stands on y = 0, and is centred on the origin.
  int add_box(float side_m, float height_m);
  // Also puts it in the first scene.
  int add_node(Json node);

  // Each compresses a mesh that add_mesh() made, with the library's own encoder.
  void compress_with_draco(int mesh, bool is_sequential = false);
  void compress_with_meshopt(int mesh);

  Json& primitive(int mesh) { return json["meshes"][mesh]["primitives"][0]; }
  std::string glb() const;
  // With its data in base64, unless a side file is named.
  std::string text(const std::string& side_file = "") const;

  Json json;
  std::string binary;

 private:
  Json& view_of(const Json& accessor);
  std::string bytes_in(const Json& accessor);
};

}  // namespace townsfolk::nav::checks
