#include "tests/nav/level/gltf_file.h"

#include <absl/strings/escaping.h>
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <gtest/gtest.h>
#include <meshoptimizer.h>

#include <cstring>

namespace townsfolk::nav::checks {
namespace {

template <typename Number>
std::vector<Number> numbers_in(const std::string& bytes) {
  std::vector<Number> numbers(bytes.size() / sizeof(Number));
  std::memcpy(numbers.data(), bytes.data(), bytes.size());
  return numbers;
}

std::string glb_chunk(std::string bytes, std::string_view type, char padding) {
  bytes.resize((bytes.size() + 3) / 4 * 4, padding);
  const auto size = static_cast<std::uint32_t>(bytes.size());
  return std::string(bytes_of(&size)).append(type).append(bytes);
}

}  // namespace

GltfFile::GltfFile()
    : json(Json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{}], "buffers": [{}]})")) {}

int GltfFile::add(const char* list, Json item) {
  json[list].push_back(std::move(item));
  return static_cast<int>(json[list].size()) - 1;
}

int GltfFile::add_view(std::string_view bytes) {
  const int view = add(
      "bufferViews", {{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}});
  binary.append(bytes).resize((binary.size() + 3) / 4 * 4);
  json["buffers"][0]["byteLength"] = binary.size();
  return view;
}

int GltfFile::add_mesh(const std::vector<float>& positions,
                       const std::vector<std::uint16_t>& indices) {
  Json mesh;
  Json& only = mesh["primitives"][0];
  only["attributes"]["POSITION"] = add_accessor(positions, kFloat, 3);
  if (!indices.empty()) only["indices"] = add_accessor(indices, kUnsignedShort, 1);
  return add("meshes", mesh);
}

int GltfFile::add_floor(float x_m, float z_m) {
  return add_mesh({0, 0, 0, 0, 0, z_m, x_m, 0, z_m, x_m, 0, 0}, {0, 1, 2, 0, 2, 3});
}

int GltfFile::add_box(float side_m, float height_m) {
  const float half = side_m / 2;
  std::vector<float> positions;
  for (const float y : {0.0F, height_m}) {
    positions.insert(positions.end(),
                     {-half, y, -half, -half, y, half, half, y, half, half, y, -half});
  }
  return add_mesh(positions, {4, 5, 6, 4, 6, 7, 0, 1, 5, 0, 5, 4, 1, 2, 6,
                              1, 6, 5, 2, 3, 7, 2, 7, 6, 3, 0, 4, 3, 4, 7});
}

int GltfFile::add_node(Json node) {
  const int index = add("nodes", std::move(node));
  json["scenes"][0]["nodes"].push_back(index);
  return index;
}

GltfFile::Json& GltfFile::view_of(const Json& accessor) {
  return json["bufferViews"][json["accessors"][accessor.get<int>()]["bufferView"].get<int>()];
}

std::string GltfFile::bytes_in(const Json& accessor) {
  const Json& view = view_of(accessor);
  return binary.substr(view["byteOffset"], view["byteLength"]);
}

void GltfFile::compress_with_draco(int mesh, bool is_sequential) {
  const Json plain = primitive(mesh);
  const auto positions = numbers_in<float>(bytes_in(plain["attributes"]["POSITION"]));
  const auto indices = numbers_in<std::uint16_t>(bytes_in(plain["indices"]));
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(static_cast<int>(indices.size() / 3));
  const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  for (std::uint32_t face = 0; face < indices.size() / 3; ++face) {
    const auto corner = [&](int at) { return &positions[3 * indices[3 * face + at]]; };
    builder.SetAttributeValuesForFace(id, draco::FaceIndex(face), corner(0), corner(1), corner(2));
  }
  draco::Encoder encoder;
  encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 16);
  encoder.SetEncodingMethod(is_sequential ? draco::MESH_SEQUENTIAL_ENCODING
                                          : draco::MESH_EDGEBREAKER_ENCODING);
  draco::EncoderBuffer stream;
  ASSERT_TRUE(encoder.EncodeMeshToBuffer(*builder.Finalize(), &stream).ok());
  for (const int accessor : {plain["attributes"]["POSITION"], plain["indices"]}) {
    json["accessors"][accessor].erase("bufferView");
  }
  const int view = add_view({stream.data(), stream.size()});
  primitive(mesh)["extensions"]["KHR_draco_mesh_compression"] = {
      {"bufferView", view}, {"attributes", {{"POSITION", id}}}};
  add("extensionsRequired", "KHR_draco_mesh_compression");
}

void GltfFile::compress_with_meshopt(int mesh) {
  const Json plain = primitive(mesh);
  const int fallback = add("buffers", {{"byteLength", binary.size()}});
  const auto replace = [&](const Json& accessor, std::string_view stream, Json layout) {
    layout.update(Json(json["bufferViews"][add_view(stream)]));
    view_of(accessor)["buffer"] = fallback;
    view_of(accessor)["extensions"]["EXT_meshopt_compression"] = std::move(layout);
  };
  std::string stream(1 << 16, '\0');
  auto* out = reinterpret_cast<unsigned char*>(stream.data());

  const auto positions = numbers_in<float>(bytes_in(plain["attributes"]["POSITION"]));
  const std::size_t count = positions.size() / 3;
  std::vector<std::uint32_t> filtered(positions.size());
  meshopt_encodeFilterExp(filtered.data(), count, 12, 20, positions.data());
  meshopt_encodeVertexVersion(0);
  replace(
      plain["attributes"]["POSITION"],
      {stream.data(), meshopt_encodeVertexBuffer(out, stream.size(), filtered.data(), count, 12)},
      {{"mode", "ATTRIBUTES"}, {"filter", "EXPONENTIAL"}, {"count", count}, {"byteStride", 12}});

  const auto narrow = numbers_in<std::uint16_t>(bytes_in(plain["indices"]));
  const std::vector<unsigned> indices(narrow.begin(), narrow.end());
  replace(plain["indices"],
          {stream.data(),
           meshopt_encodeIndexBuffer(out, stream.size(), indices.data(), indices.size())},
          {{"mode", "TRIANGLES"}, {"count", indices.size()}, {"byteStride", 2}});
  add("extensionsRequired", "EXT_meshopt_compression");
}

std::string GltfFile::glb() const {
  const std::string chunks =
      glb_chunk(json.dump(), "JSON", ' ') + glb_chunk(binary, {"BIN\0", 4}, '\0');
  const std::array<std::uint32_t, 2> header{2, static_cast<std::uint32_t>(12 + chunks.size())};
  return std::string("glTF").append(bytes_of(&header)).append(chunks);
}

std::string GltfFile::text(const std::string& side_file) const {
  Json whole = json;
  whole["buffers"][0]["uri"] =
      side_file.empty() ? "data:application/octet-stream;base64," + absl::Base64Escape(binary)
                        : side_file;
  return whole.dump();
}

}  // namespace townsfolk::nav::checks
