#include "server/nav/level/formats/gltf/meshes.h"

#include <absl/container/flat_hash_map.h>

#include <span>

#include "server/nav/level/formats/gltf/compression.h"

namespace townsfolk::nav::gltf {
namespace {

std::size_t triangle_count(int mode, std::size_t corners) {
  if (mode != TINYGLTF_MODE_TRIANGLES) return std::max<std::size_t>(corners, 2) - 2;
  if (corners % 3 != 0) refuse_invalid("a list of triangles has {} corners", corners);
  return corners / 3;
}

// The positions of one triangle's corners in a primitive's list.
std::array<std::size_t, 3> corners_of(int mode, std::size_t at) {
  if (mode == TINYGLTF_MODE_TRIANGLE_STRIP) return {at, at + 1 + at % 2, at + 2 - at % 2};
  if (mode == TINYGLTF_MODE_TRIANGLE_FAN) return {at + 1, at + 2, 0};
  return {3 * at, 3 * at + 1, 3 * at + 2};
}

// `positions` has three numbers for each vertex. With no `indices`, the vertices are taken in
// order.
void add_triangles(int mode, std::span<const float> positions,
                   const std::vector<std::uint32_t>* indices, Allowance& unpacked, Scene& mesh) {
  constexpr std::size_t kBytesPerTriangle = 48;
  const std::size_t vertex_count = positions.size() / 3;
  const std::size_t count = triangle_count(mode, indices ? indices->size() : vertex_count);
  unpacked.take(count * kBytesPerTriangle);
  // Primitives often share one large accessor, and each uses a part of it.
  absl::flat_hash_map<std::size_t, int> used;
  const auto use = [&](std::size_t corner) {
    const std::size_t vertex = indices ? (*indices)[corner] : corner;
    if (vertex >= vertex_count) {
      refuse_invalid("a triangle names vertex {}, and there are only {}", vertex, vertex_count);
    }
    const auto [entry, is_new] = used.try_emplace(vertex, static_cast<int>(mesh.vertices.size()));
    const float* xyz = &positions[3 * vertex];
    if (is_new) mesh.vertices.emplace_back(xyz[0], xyz[1], xyz[2]);
    return entry->second;
  };
  for (std::size_t at = 0; at < count; ++at) {
    const auto [a, b, c] = corners_of(mode, at);
    mesh.triangles.push_back({use(a), use(b), use(c)});
  }
}

}  // namespace

void Meshes::add_primitive(const tinygltf::Primitive& primitive, Scene& mesh) {
  if (primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN) {
    refuse_invalid("a primitive has mode {}", primitive.mode);
  }
  const auto positions = primitive.attributes.find("POSITION");
  if (primitive.mode < TINYGLTF_MODE_TRIANGLES || positions == primitive.attributes.end()) return;
  const tinygltf::Accessor& accessor = item_at(model_.accessors, positions->second, "accessor");
  if (const tinygltf::Value* draco = find_extension(primitive.extensions, kDracoExtension)) {
    DracoMesh decoded = decode_draco(buffers_.view(integer_in(*draco, "bufferView")),
                                     integer_in(attributes_in(*draco), "POSITION"), unpacked_);
    if (!decoded.is_normalised) {
      for (float& number : decoded.positions) number = normalised(number, accessor);
    }
    add_triangles(TINYGLTF_MODE_TRIANGLES, decoded.positions, &decoded.indices, unpacked_, mesh);
  } else {
    const auto indices = primitive.attributes.find(kIndicesAttribute);
    const std::vector<float>& numbers = accessors_.vectors(positions->second, 3);
    add_triangles(
        primitive.mode, numbers,
        indices == primitive.attributes.end() ? nullptr : &accessors_.indices(indices->second),
        unpacked_, mesh);
  }
  mesh.areas.resize(mesh.triangles.size(),
                    primitive.material < 0
                        ? kPlainArea
                        : item_at(material_areas_, primitive.material, "material"));
}

const Scene& Meshes::triangles(int index) {
  const tinygltf::Mesh& stored = item_at(model_.meshes, index, "mesh");
  const auto [entry, is_new] = meshes_.try_emplace(index);
  if (!is_new) return entry->second;
  for (const tinygltf::Primitive& primitive : stored.primitives) {
    add_primitive(primitive, entry->second);
    if (primitive.material < 0 ||
        !item_at(model_.materials, primitive.material, "material").doubleSided) {
      single_sided_.insert(index);
    }
  }
  return entry->second;
}

}  // namespace townsfolk::nav::gltf
