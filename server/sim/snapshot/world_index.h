#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "server/world/rules/world.h"

namespace townsfolk::sim {

using world::PlaceId;

// Finds the parts of a world by name, and gives its fingerprints. Each table is built when it is
// first needed, so only one thread may use the index.
class WorldIndex {
 public:
  explicit WorldIndex(const world::World& indexed) : world(indexed) {}

  std::optional<PlaceId> place(std::string_view name) const;
  // Finds a tag, or the name of an entry of `places`.
  std::optional<world::DestinationId> destination(std::string_view name) const;
  std::optional<behaviour::TreeId> tree(std::string_view name) const;

  // Differs between meshes that number their polygons differently.
  std::uint64_t ground_fingerprint() const;
  // Differs between templates whose running states mean different things.
  std::uint64_t code_fingerprint(behaviour::TreeId tree) const;
  // Differs if a place has another position, size or route, or is now indoors or outdoors.
  std::uint32_t place_shape(PlaceId place) const;

  const world::World& world;

 private:
  using Table = absl::flat_hash_map<std::string_view, std::uint32_t>;

  mutable Table places_;
  mutable Table destinations_;
  mutable Table trees_;
  mutable std::optional<std::uint64_t> ground_fingerprint_;
  mutable std::vector<std::uint64_t> code_fingerprints_;
  mutable std::vector<std::uint32_t> place_shapes_;
};

}  // namespace townsfolk::sim
