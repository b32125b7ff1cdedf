#pragma once

#include <tiny_gltf.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/nav/level/formats/gltf/gltf.h"

namespace townsfolk::nav::gltf {

inline constexpr const char* kDracoExtension = "KHR_draco_mesh_compression";
inline constexpr const char* kInstancingExtension = "EXT_mesh_gpu_instancing";
inline constexpr const char* kMeshoptExtension = "EXT_meshopt_compression";
inline constexpr const char* kNewMeshoptExtension = "KHR_meshopt_compression";
// A primitive's `indices` is among its attributes under this name.
inline constexpr const char* kIndicesAttribute = "indices";

struct BufferSource {
  // Empty for a GLB's own chunk, and for a buffer that only stands in for compressed data.
  std::string uri;
  std::size_t length = 0;
};

// The parts of a glTF file that a level needs. Each value has the right type, and each whole number
// is from 0 to INT_MAX. No index or offset has been checked against what it refers to.
struct Document {
  // It has no buffers, and a node's extras are all texts.
  tinygltf::Model model;
  std::vector<BufferSource> buffers;
  // Part of the bytes that were parsed.
  std::optional<std::string_view> binary_chunk;
};

Document read_document(std::string_view bytes, const GltfLimits& limits);

// Null if there is no such extension.
const tinygltf::Value* find_extension(const tinygltf::ExtensionMap& extensions, const char* name);
// A whole number or a text in an extension, which may be absent or not an object.
int integer_in(const tinygltf::Value& object, const char* key, int absent = -1);
std::string text_in(const tinygltf::Value& object, const char* key);
const tinygltf::Value& attributes_in(const tinygltf::Value& extension);

}  // namespace townsfolk::nav::gltf
