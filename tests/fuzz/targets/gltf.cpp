// glTF and GLB, up to the scene that is baked.
#include "server/nav/level/formats/gltf/gltf.h"

#include <algorithm>
#include <cmath>

#include "server/nav/level/bake_cache.h"
#include "tests/fuzz/targets/parts.h"

namespace townsfolk::fuzz {
namespace {

// An input may be JSON, a zero byte and binary data. It becomes a GLB with the right lengths, so
// that a mutation can change the length of either part.
std::string as_gltf_file(std::string_view bytes) {
  const std::size_t split = bytes.find('\0');
  if (!bytes.starts_with('{') || split == std::string_view::npos) return std::string(bytes);
  const auto word = [](std::size_t number) {
    const auto narrow = static_cast<std::uint32_t>(number);
    return std::string(nav::bytes_of(&narrow));
  };
  const std::string_view json = bytes.substr(0, split);
  const std::string_view binary = bytes.substr(split + 1);
  std::string file = "glTF" + word(2) + word(28 + json.size() + binary.size());
  file.append(word(json.size())).append("JSON").append(json);
  return file.append(word(binary.size())).append("BIN\0", 4).append(binary);
}

bool run_gltf(std::string_view bytes) {
  const std::string file = as_gltf_file(bytes);
  if (!nav::is_gltf(file)) return false;
  // The usual limits would allow inputs that are only slow.
  const auto level =
      nav::parse_gltf(file, scratch().path(), {.cache_folder = {}},
                      {.unpacked_bytes = 1 << 20, .triangles = 20'000, .places = 1000});
  if (!level.ok()) return false;
  const nav::Scene& scene = level->scene;
  for (const glm::vec3 vertex : scene.vertices) {
    promise(std::isfinite(vertex.x + vertex.y + vertex.z), "a vertex is finite");
  }
  for (const std::array<int, 3>& corners : scene.triangles) {
    const auto [least, most] = std::ranges::minmax(corners);
    promise(least >= 0 && most < std::ssize(scene.vertices), "a corner names a vertex");
  }
  for (const nav::LevelObject& place : level->objects) {
    promise(std::isfinite(place.centre.x + place.centre.y + place.height_m.value() +
                          place.facing_rad.value_or(0) + place.radius_m),
            "a place is finite");
  }
  return true;
}

std::vector<std::string> gltf_seeds() { return read_folder("tests/fuzz/seeds/gltf"); }

}  // namespace

Target gltf_target() { return {"gltf", true, run_gltf, gltf_seeds}; }

}  // namespace townsfolk::fuzz
