#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "server/nav/level/formats/gltf/buffers.h"

namespace townsfolk::nav::gltf {

// Reads accessors of any component type, with their strides and sparse values. Each is read once,
// and the results are valid as long as this object.
class Accessors {
 public:
  Accessors(const tinygltf::Model& model, Buffers& buffers, Allowance& unpacked)
      : model_(model), buffers_(buffers), unpacked_(unpacked) {}

  // `width` numbers for each element: 3 or 4.
  const std::vector<float>& vectors(int index, int width);
  const std::vector<std::uint32_t>& indices(int index);

 private:
  template <typename Number>
  std::vector<Number> read(const tinygltf::Accessor& accessor, std::size_t width);

  const tinygltf::Model& model_;
  Buffers& buffers_;
  Allowance& unpacked_;
  std::map<int, std::vector<float>> vectors_;
  std::map<int, std::vector<std::uint32_t>> indices_;
};

// What a number stands for, if the accessor is normalised. Otherwise the number itself.
float normalised(float stored, const tinygltf::Accessor& accessor);

}  // namespace townsfolk::nav::gltf
