#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "server/nav/level/mesh.h"

namespace townsfolk::nav {

template <typename Plain>
std::string_view bytes_of(const Plain* values, std::size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(Plain)};
}

// One bake in a folder of them. Nothing that goes wrong here is an error: the level is just baked
// again.
class CachedBake {
 public:
  // `inputs` is everything that the bake depends on. An empty folder turns the cache off.
  CachedBake(const std::filesystem::path& folder, std::initializer_list<std::string_view> inputs);

  std::optional<MeshData> load() const;
  // Also clears out the oldest bakes, once there are many.
  void store(const MeshData& data) const;

 private:
  std::filesystem::path file_;
};

}  // namespace townsfolk::nav
