#include "server/nav/level/formats/gltf/compression.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <meshoptimizer.h>

#include <memory>

namespace townsfolk::nav::gltf {
namespace {

// meshoptimizer asserts these rules, and does not report them.
bool is_valid(const MeshoptLayout& layout) {
  const auto& [count, stride, mode, filter] = layout;
  const bool is_unfiltered = filter.empty() || filter == "NONE";
  if (count == 0) return false;
  if (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0)) {
    return is_unfiltered && (stride == 2 || stride == 4);
  }
  if (mode != "ATTRIBUTES" || stride == 0 || stride % 4 != 0 || stride > 256) return false;
  return is_unfiltered || filter == "EXPONENTIAL" || (filter == "OCTAHEDRAL" && stride <= 8) ||
         (filter == "QUATERNION" && stride == 8);
}

// A stream's first byte is its kind and then its version. The library gives -1 if either is
// unknown to it.
[[noreturn]] void refuse_meshopt(int error, std::string_view stream, const std::string& mode) {
  const unsigned first = stream.empty() ? 0 : static_cast<unsigned char>(stream.front());
  const unsigned kind = mode == "ATTRIBUTES" ? 0xA : (mode == "TRIANGLES" ? 0xE : 0xD);
  if (error != -1 || first >> 4 != kind) refuse_invalid("its meshopt data is damaged");
  refuse(
      "its {} are a meshopt stream of version {}, which meshoptimizer 0.{} cannot decode. Export "
      "it with EXT_meshopt_compression and not KHR_meshopt_compression, or with no compression",
      mode == "ATTRIBUTES" ? "vertices" : "indices", first & 0xF, MESHOPTIMIZER_VERSION / 10);
}

// Draco allocates for the counts that a stream claims, so this reads them first.
std::size_t claimed_draco_bytes(std::string_view stream) {
  constexpr std::size_t kBytesPerElement = 64;
  draco::DecoderBuffer buffer;
  buffer.Init(stream.data(), stream.size());
  draco::DracoHeader header{};
  if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() ||
      header.encoder_type != draco::TRIANGULAR_MESH) {
    refuse_invalid("its Draco data is not a mesh");
  }
  if (header.version_major != 2 || header.version_minor != 2) {
    refuse("its Draco stream has version {}.{}, and glTF uses 2.2. Export it without compression",
           header.version_major, header.version_minor);
  }
  draco::GeometryMetadata metadata;
  std::array<std::uint32_t, 2> vertices_and_faces{};
  std::uint8_t traversal = 0;
  const bool is_read =
      ((header.flags & METADATA_FLAG_MASK) == 0 ||
       draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)) &&
      (header.encoder_method != draco::MESH_EDGEBREAKER_ENCODING || buffer.Decode(&traversal)) &&
      draco::DecodeVarint(&vertices_and_faces[0], &buffer) &&
      draco::DecodeVarint(&vertices_and_faces[1], &buffer);
  if (!is_read) refuse_invalid("its Draco data is truncated");
  return (std::size_t{vertices_and_faces[0]} + vertices_and_faces[1]) * kBytesPerElement;
}

std::unique_ptr<draco::Mesh> run_draco(std::string_view stream) {
  draco::DecoderBuffer buffer;
  buffer.Init(stream.data(), stream.size());
  try {
    auto mesh = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    return mesh.ok() ? std::move(mesh).value() : nullptr;
  } catch (const std::exception&) {
    // A damaged count within the stream has asked for too much memory.
    return nullptr;
  }
}

}  // namespace

std::string decode_meshopt(std::string_view stream, const MeshoptLayout& layout,
                           Allowance& unpacked) {
  const auto& [count, stride, mode, filter] = layout;
  if (!is_valid(layout)) {
    refuse_invalid("meshopt has no mode '{:.20}' with filter '{:.20}' for {} items of {} bytes",
                   mode, filter, count, stride);
  }
  unpacked.take(count * stride);
  std::string bytes(count * stride, '\0');
  auto* decode = meshopt_decodeVertexBuffer;
  if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
  if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
  const int error = decode(bytes.data(), count, stride,
                           reinterpret_cast<const unsigned char*>(stream.data()), stream.size());
  if (error != 0) refuse_meshopt(error, stream, mode);
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), count, stride);
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), count, stride);
  return bytes;
}

DracoMesh decode_draco(std::string_view stream, int position_id, Allowance& unpacked) {
  unpacked.take(claimed_draco_bytes(stream));
  const std::unique_ptr<draco::Mesh> mesh = run_draco(stream);
  if (!mesh) refuse_invalid("its Draco data is damaged");
  const draco::PointAttribute* positions = mesh->GetAttributeByUniqueId(position_id);
  if (positions == nullptr || positions->num_components() != 3) {
    refuse_invalid("its Draco data has no positions");
  }
  DracoMesh decoded;
  for (draco::PointIndex point(0); point < mesh->num_points(); ++point) {
    const draco::AttributeValueIndex value = positions->mapped_index(point);
    std::array<float, 3> xyz{};
    if (value.value() >= positions->size() || !positions->ConvertValue(value, 3, xyz.data())) {
      refuse_invalid("its Draco data is damaged");
    }
    decoded.positions.insert(decoded.positions.end(), xyz.begin(), xyz.end());
  }
  decoded.is_normalised = positions->normalized();
  for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face) {
    for (const draco::PointIndex& point : mesh->face(face))
      decoded.indices.push_back(point.value());
  }
  return decoded;
}

}  // namespace townsfolk::nav::gltf
