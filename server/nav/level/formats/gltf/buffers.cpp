#include "server/nav/level/formats/gltf/buffers.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include "base/file_scope.h"
#include "server/nav/level/formats/gltf/compression.h"

namespace townsfolk::nav::gltf {
namespace {

std::string with_percent_escapes_decoded(const std::string& uri) {
  std::string path;
  for (std::size_t at = 0; at < uri.size(); ++at) {
    if (uri[at] == '%' && at + 2 < uri.size() && absl::ascii_isxdigit(uri[at + 1]) &&
        absl::ascii_isxdigit(uri[at + 2])) {
      path += absl::HexStringToBytes(uri.substr(at + 1, 2));
      at += 2;
    } else {
      path += uri[at];
    }
  }
  return path;
}

std::string read_side_file(const std::filesystem::path& folder, const std::string& uri) {
  const std::string name = with_percent_escapes_decoded(uri);
  if (name.starts_with('/') || uri.find(':') != std::string::npos ||
      name.find('\0') != std::string::npos) {
    refuse("its data is at '{:.200}', and only a relative path is read. Export it as GLB", uri);
  }
  absl::StatusOr<std::string> bytes = base::FileScope::read(folder / name, kLevelFileBytesMax);
  if (!bytes.ok()) {
    refuse("its side file '{:.200}' cannot be read: {}. Put it beside the level, or export a GLB",
           name, std::string(bytes.status().message()));
  }
  if (bytes->starts_with("version https://git-lfs")) {
    refuse("its side file '{:.200}' is a Git LFS pointer. Fetch it with `git lfs pull`", name);
  }
  return *std::move(bytes);
}

}  // namespace

std::string Buffers::load(int index, const std::string& uri) {
  constexpr std::string_view kBase64Mark = ";base64,";
  if (uri.empty()) refuse_invalid("buffer {} has no data", index);
  std::string bytes;
  if (!uri.starts_with("data:")) {
    bytes = read_side_file(folder_, uri);
  } else if (const std::size_t mark = uri.find(kBase64Mark);
             mark == std::string::npos ||
             !absl::Base64Unescape(absl::string_view(uri).substr(mark + kBase64Mark.size()),
                                   &bytes)) {
    refuse_invalid("buffer {} is not in base64", index);
  }
  unpacked_.take(bytes.size());
  return bytes;
}

std::string_view Buffers::part_of_buffer(int index, std::size_t offset, std::size_t length) {
  const BufferSource& source = item_at(document_.buffers, index, "buffer");
  std::string_view bytes;
  if (index == 0 && source.uri.empty() && document_.binary_chunk) {
    bytes = *document_.binary_chunk;
  } else {
    if (!loaded_buffers_.contains(index)) loaded_buffers_[index] = load(index, source.uri);
    bytes = loaded_buffers_[index];
  }
  // A side file from another export would otherwise be read as geometry. Padding is allowed.
  if (bytes.size() < source.length || bytes.size() > source.length + 3) {
    refuse("buffer {} should have {} bytes, and has {}. Export the level and its side files again",
           index, source.length, bytes.size());
  }
  if (offset + length > bytes.size()) {
    refuse_invalid("a buffer view reaches past the end of buffer {}", index);
  }
  return bytes.substr(offset, length);
}

std::string Buffers::decompress(const tinygltf::Value& meshopt) {
  return decode_meshopt(
      part_of_buffer(integer_in(meshopt, "buffer"), integer_in(meshopt, "byteOffset", 0),
                     integer_in(meshopt, "byteLength", 0)),
      {.count = static_cast<std::size_t>(integer_in(meshopt, "count", 0)),
       .stride = static_cast<std::size_t>(integer_in(meshopt, "byteStride", 0)),
       .mode = text_in(meshopt, "mode"),
       .filter = text_in(meshopt, "filter")},
      unpacked_);
}

std::string_view Buffers::view(int index) {
  const tinygltf::BufferView& stored = item_at(document_.model.bufferViews, index, "buffer view");
  const tinygltf::Value* meshopt = find_extension(stored.extensions, kMeshoptExtension);
  if (meshopt == nullptr) meshopt = find_extension(stored.extensions, kNewMeshoptExtension);
  if (meshopt == nullptr)
    return part_of_buffer(stored.buffer, stored.byteOffset, stored.byteLength);
  if (!decompressed_views_.contains(index)) decompressed_views_[index] = decompress(*meshopt);
  return decompressed_views_[index];
}

}  // namespace townsfolk::nav::gltf
