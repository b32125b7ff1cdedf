#pragma once

#include <absl/container/flat_hash_map.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "server/world/rules/world.h"

namespace townsfolk::sim {

using world::PlaceId;

// Finds the parts of a world by name, and gives its fingerprints. Each table is built when it is
// first needed. Any thread may ask for a fingerprint or a shape, but only one may look up names.
class WorldIndex {
 public:
  explicit WorldIndex(const world::World& indexed) : world(indexed) {}

  std::optional<PlaceId> place(std::string_view name) const;
  // Finds a tag, or the name of an entry of `places`.
  std::optional<world::DestinationId> destination(std::string_view name) const;
  // Also finds "home", and the name of an own place.
  std::optional<world::DestinationId> row_destination(std::string_view name) const;
  // Any thread may call it.
  const world::Destination& indoor_places() const;
  std::optional<behaviour::TreeId> tree(std::string_view name) const;

  // Differs between meshes that number their polygons differently.
  std::uint64_t ground_fingerprint() const;
  // Covers the ground, the templates, the places and the homes.
  std::uint64_t world_fingerprint() const;
  // Differs between templates whose running states mean different things.
  std::uint64_t code_fingerprint(behaviour::TreeId tree) const;
  // Differs if a place has another position, size, route or seats, or is now indoors or outdoors.
  std::uint32_t place_shape(PlaceId place) const;

  const world::World& world;

 private:
  using Table = absl::flat_hash_map<std::string_view, std::uint32_t>;

  // A value that the first thread to ask for it makes.
  template <typename Value>
  class Lazy {
   public:
    template <typename Make>
    const Value& get(const Make& make) {
      if (!is_made_) std::call_once(once_, [&] { value_ = make(), is_made_ = true; });
      return value_;
    }

   private:
    std::atomic<bool> is_made_ = false;
    std::once_flag once_;
    Value value_{};
  };

  mutable Table places_;
  mutable Table destinations_;
  mutable Table trees_;
  mutable Lazy<world::Destination> indoor_places_;
  mutable Lazy<std::uint64_t> ground_fingerprint_;
  mutable Lazy<std::uint64_t> world_fingerprint_;
  mutable Lazy<std::vector<std::uint64_t>> code_fingerprints_;
  mutable Lazy<std::vector<std::uint32_t>> place_shapes_;
};

}  // namespace townsfolk::sim
