#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "server/nav/level/cache_entry.h"
#include "server/nav/level/level.h"

namespace townsfolk::nav {

// One baked mesh in the cache folder.
class CachedBake {
 public:
  // `inputs` is everything that the bake depends on. An empty folder turns the cache off.
  CachedBake(const std::filesystem::path& folder, std::initializer_list<std::string_view> inputs);

  std::optional<MeshData> load() const;
  void store(const MeshData& data) const;
  absl::StatusOr<Level> load_or_bake(const std::function<absl::StatusOr<Mesh>()>& bake) const;

 private:
  CacheEntry entry_;
};

}  // namespace townsfolk::nav
