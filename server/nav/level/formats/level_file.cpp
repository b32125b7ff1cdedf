#include <absl/strings/ascii.h>

#include "base/file_scope.h"
#include "base/text.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/gltf/gltf.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {
namespace {

constexpr std::string_view kKnownFormats =
    "A level is a grid .map, a glTF or OBJ mesh, a Detour navmesh set, a Tiled map or an LDtk "
    "project";

constexpr std::string_view kGodotResource =
    "a Godot resource, such as a NavigationMesh. Export the scene as glTF, or the navmesh's "
    "polygons as OBJ with `baked: true`";
constexpr std::string_view kUnityAsset =
    "a Unity scene or asset, such as NavMeshData. Export the scene as glTF, or the result of "
    "NavMesh.CalculateTriangulation as OBJ with `baked: true`";

struct ForeignFormat {
  std::string_view signature;
  std::string_view advice;
};

constexpr auto kForeignFormats = std::to_array<ForeignFormat>({
    {"version https://git-lfs", "a Git LFS pointer. Fetch the file with `git lfs pull`"},
    {"version 1", "a .scen file of queries. Give the .map beside it"},
    {"\x89PNG", "a PNG image. Paint the walls over it in Tiled, and give that map"},
    {"\xFF\xD8\xFF", "a JPEG image. Paint the walls over it in Tiled, and give that map"},
    {"Kaydara FBX", "an FBX model. Export it as glTF, or convert it with Blender"},
    {"; FBX", "an FBX model. Export it as glTF, or convert it with Blender"},
    {"BLENDER", "a Blender scene. Export it as glTF"},
    {"\x28\xB5\x2F\xFD", "compressed with zstd. If it is a Blender scene, export it as glTF"},
    {"#usda", "a USD scene. Export it as glTF"},
    {"PXR-USDC", "a USD scene. Export it as glTF"},
    {"DRACO", "a lone Draco mesh. Export it as glTF"},
    {"[gd_scene", "a Godot scene. Export it as glTF, from the Scene menu"},
    {"[gd_resource", kGodotResource},
    {"RSRC", kGodotResource},
    {"RSCC", kGodotResource},
    {"%YAML 1.1", kUnityAsset},
    {"UnityFS", kUnityAsset},
    {"\xC1\x83\x2A\x9E", "an Unreal Engine asset. Export the level as glTF"},
    {"PK\x03\x04", "a zip archive. Unpack it"},
    {"\x1F\x8B", "compressed with gzip. Unpack it, or if it is a Blender scene, export it as glTF"},
    {"MSET", "a big-endian navmesh set. Export it little-endian"},
    {"TEST", "a Detour tile cache (TSET). Export its navmesh as a set (MSET)"},
    {"VAND", "a lone Detour tile. Export it as a navmesh set (MSET)"},
});

bool has_obj_vertex(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = take_line(text);
    if (take_word(line) == "v") return true;
  }
  return false;
}

}  // namespace

absl::StatusOr<std::string> read_level_file(const std::filesystem::path& file) {
  absl::StatusOr<std::string> bytes = base::FileScope::read(file, kLevelFileBytesMax);
  if (bytes.ok()) return base::decode_text(*std::move(bytes));
  return bad_level(
      "{}{}", std::string(bytes.status().message()),
      absl::IsOutOfRange(bytes.status()) ? ". Export only what is walked on or into" : "");
}

absl::StatusOr<Format> recognise_format(std::string_view bytes) {
  if (is_navmesh_set(bytes)) return Format::kNavmeshSet;
  if (is_gltf(bytes)) return Format::kGltf;
  for (const auto& [signature, advice] : kForeignFormats) {
    if (bytes.starts_with(signature)) return bad_level("this is {}", advice);
  }
  std::string_view text = trimmed(bytes);
  if (text.empty()) return bad_level("the file is empty. {}", kKnownFormats);
  if (text.substr(0, 200).find("<COLLADA") != std::string_view::npos) {
    return bad_level("this is a COLLADA model. Export it as glTF");
  }
  if (text.front() == '{' && is_ldtk(text)) return Format::kLdtk;
  if (text.front() == '<' || text.front() == '{') return Format::kTiled;
  const std::string word = absl::AsciiStrToLower(std::string(take_word(text).substr(0, 8)));
  if (word == "type" || word == "height" || word == "width") return Format::kGrid;
  if (has_obj_vertex(bytes)) return Format::kObj;
  // A binary asset of Unity's has no signature, but it lists the types that it holds.
  if (bytes.find("NavMeshData") != std::string_view::npos) {
    return bad_level("this is {}", kUnityAsset);
  }
  return bad_level("this is not a level in any known format. {}", kKnownFormats);
}

}  // namespace townsfolk::nav
