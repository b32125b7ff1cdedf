#include "server/nav/level/formats/gltf/accessors.h"

#include <algorithm>
#include <cstring>

namespace townsfolk::nav::gltf {
namespace {

// Where the elements of an accessor lie in a buffer view.
struct Elements {
  std::string_view view;
  std::size_t offset = 0;
  std::size_t count = 0;
  std::size_t width = 1;
  // 0 if there is nothing between elements.
  std::size_t stride = 0;
};

template <typename Stored, typename Number>
std::vector<Number> read_as(const Elements& elements) {
  const std::size_t element_bytes = elements.width * sizeof(Stored);
  const std::size_t stride = elements.stride == 0 ? element_bytes : elements.stride;
  if (stride < element_bytes) refuse_invalid("a buffer view's stride is less than one element");
  if (elements.count > 0 &&
      elements.offset + (elements.count - 1) * stride + element_bytes > elements.view.size()) {
    refuse_invalid("an accessor reaches past the end of its buffer view");
  }
  std::vector<Number> numbers;
  numbers.reserve(elements.count * elements.width);
  for (std::size_t element = 0; element < elements.count; ++element) {
    const char* start = elements.view.data() + elements.offset + element * stride;
    for (std::size_t part = 0; part < elements.width; ++part) {
      Stored stored{};
      std::memcpy(&stored, start + part * sizeof stored, sizeof stored);
      numbers.push_back(static_cast<Number>(stored));
    }
  }
  return numbers;
}

// Indices may be stored only in the unsigned types.
template <typename Number>
std::vector<Number> read_elements(const Elements& elements, int type) {
  if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE) return read_as<std::uint8_t, Number>(elements);
  if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT) {
    return read_as<std::uint16_t, Number>(elements);
  }
  if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT) return read_as<std::uint32_t, Number>(elements);
  if constexpr (std::is_floating_point_v<Number>) {
    if (type == TINYGLTF_COMPONENT_TYPE_BYTE) return read_as<std::int8_t, Number>(elements);
    if (type == TINYGLTF_COMPONENT_TYPE_SHORT) return read_as<std::int16_t, Number>(elements);
    if (type == TINYGLTF_COMPONENT_TYPE_FLOAT) return read_as<float, Number>(elements);
  }
  refuse_invalid("an accessor has component type {}, which does not suit its use", type);
}

}  // namespace

template <typename Number>
std::vector<Number> Accessors::read(const tinygltf::Accessor& accessor, std::size_t width) {
  unpacked_.take(accessor.count * width * sizeof(Number));
  std::vector<Number> numbers;
  if (accessor.bufferView >= 0) {
    const std::string_view view = buffers_.view(accessor.bufferView);
    numbers = read_elements<Number>({view, accessor.byteOffset, accessor.count, width,
                                     model_.bufferViews[accessor.bufferView].byteStride},
                                    accessor.componentType);
  }
  numbers.resize(accessor.count * width);
  if (!accessor.sparse.isSparse) return numbers;

  const auto& sparse = accessor.sparse;
  const std::size_t count = sparse.count;
  if (count > accessor.count) refuse_invalid("an accessor has more sparse values than elements");
  const std::vector<std::uint32_t> targets =
      read_elements<std::uint32_t>({buffers_.view(sparse.indices.bufferView),
                                    static_cast<std::size_t>(sparse.indices.byteOffset), count},
                                   sparse.indices.componentType);
  const std::vector<Number> values =
      read_elements<Number>({buffers_.view(sparse.values.bufferView),
                             static_cast<std::size_t>(sparse.values.byteOffset), count, width},
                            accessor.componentType);
  for (std::size_t at = 0; at < count; ++at) {
    if (targets[at] >= accessor.count) refuse_invalid("a sparse value is outside its accessor");
    std::copy_n(&values[at * width], width, &numbers[targets[at] * width]);
  }
  return numbers;
}

const std::vector<float>& Accessors::vectors(int index, int width) {
  const tinygltf::Accessor& accessor = item_at(model_.accessors, index, "accessor");
  if (accessor.type != (width == 3 ? TINYGLTF_TYPE_VEC3 : TINYGLTF_TYPE_VEC4)) {
    refuse_invalid("accessor {} must be a VEC{}", index, width);
  }
  const auto [entry, is_new] = vectors_.try_emplace(index);
  if (is_new) {
    entry->second = read<float>(accessor, width);
    for (float& number : entry->second) number = normalised(number, accessor);
  }
  return entry->second;
}

const std::vector<std::uint32_t>& Accessors::indices(int index) {
  const tinygltf::Accessor& accessor = item_at(model_.accessors, index, "accessor");
  if (accessor.type != TINYGLTF_TYPE_SCALAR) refuse_invalid("accessor {} must be a SCALAR", index);
  const auto [entry, is_new] = indices_.try_emplace(index);
  if (is_new) entry->second = read<std::uint32_t>(accessor, 1);
  return entry->second;
}

float normalised(float stored, const tinygltf::Accessor& accessor) {
  if (!accessor.normalized) return stored;
  switch (accessor.componentType) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return std::max(stored / INT8_MAX, -1.0F);
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return std::max(stored / INT16_MAX, -1.0F);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return stored / UINT8_MAX;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return stored / UINT16_MAX;
    default:
      return stored;
  }
}

}  // namespace townsfolk::nav::gltf
