#include <absl/strings/ascii.h>

#include <cerrno>
#include <fstream>

#include "base/text.h"
#include "server/nav/level/file_scope.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {
namespace {

constexpr std::string_view kKnownFormats =
    "A level is a grid .map, a Wavefront .obj, a Detour navmesh set or a Tiled map";

struct ForeignFormat {
  std::string_view signature;
  std::string_view advice;
};

constexpr std::array<ForeignFormat, 13> kForeignFormats{{
    {"version https://git-lfs", "a Git LFS pointer. Fetch the file with `git lfs pull`"},
    {"version 1", "a .scen file of queries. Give the .map beside it"},
    {"\x89PNG", "a PNG image. Paint the walls over it in Tiled, and give that map"},
    {"\xFF\xD8\xFF", "a JPEG image. Paint the walls over it in Tiled, and give that map"},
    {"glTF", "a glTF model. Export it as OBJ"},
    {"Kaydara FBX", "an FBX model. Export it as OBJ"},
    {"; FBX", "an FBX model. Export it as OBJ"},
    {"BLENDER", "a Blender scene. Export it as OBJ"},
    {"PK\x03\x04", "a zip archive. Unpack it"},
    {"\x1F\x8B", "compressed with gzip. Unpack it"},
    {"MSET", "a big-endian navmesh set. Export it little-endian"},
    {"TEST", "a Detour tile cache (TSET). Export its navmesh as a set (MSET)"},
    {"VAND", "a lone Detour tile. Export it as a navmesh set (MSET)"},
}};

bool has_obj_vertex(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = take_line(text);
    if (take_word(line) == "v") return true;
  }
  return false;
}

}  // namespace

absl::StatusOr<std::string> read_from_disk(const std::filesystem::path& file) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(file, error);
  if (status.type() == std::filesystem::file_type::not_found) {
    return bad_level("there is no such file. Check the path");
  }
  if (!error && !is_regular_file(status)) {
    return bad_level("this is a folder or a device. Give the level's file");
  }
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) return bad_level("it cannot be read: {}", error.message());
  if (size > kLevelFileBytesMax) {
    return bad_level("it is {} MB, and the limit is {} MB. Export only what is walked on or into",
                     size >> 20, kLevelFileBytesMax >> 20);
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    return bad_level("it cannot be read: {}", std::generic_category().message(errno));
  }
  return bytes;
}

absl::StatusOr<std::string> read_level_file(const std::filesystem::path& file) {
  std::string bytes;
  if (FileScope::reads_copies()) {
    if (!FileScope::is_file(file)) return bad_level("it is not among the files that were saved");
    bytes = *FileScope::copy_of(file);
  } else {
    absl::StatusOr<std::string> read = read_from_disk(file);
    if (!read.ok()) return read;
    bytes = *std::move(read);
    FileScope::keep_copy(file, bytes);
  }
  return base::decode_text(std::move(bytes));
}

absl::StatusOr<Format> recognise_format(std::string_view bytes) {
  // "MSET" as a little-endian number.
  if (bytes.starts_with("TESM")) return Format::kNavmeshSet;
  for (const auto& [signature, advice] : kForeignFormats) {
    if (bytes.starts_with(signature)) return bad_level("this is {}", advice);
  }
  std::string_view text = trimmed(bytes);
  if (text.empty()) return bad_level("the file is empty. {}", kKnownFormats);
  if (text.front() == '<' || text.front() == '{') return Format::kTiled;
  const std::string word = absl::AsciiStrToLower(std::string(take_word(text).substr(0, 8)));
  if (word == "type" || word == "height" || word == "width") return Format::kGrid;
  if (has_obj_vertex(bytes)) return Format::kObj;
  return bad_level("this is not a level in any known format. {}", kKnownFormats);
}

}  // namespace townsfolk::nav
