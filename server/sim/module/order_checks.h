#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/sim/town/town.h"

namespace townsfolk::v1 {
class Point;
}

// What orders have in common. A status is InvalidArgument for a bad value, NotFound for an unknown
// id or name, and FailedPrecondition for what does not suit how things stand.
namespace townsfolk::sim {

inline constexpr std::size_t kOrderTextBytesMax = 1024;

proto::Outcome outcome_of(const absl::Status& status,
                          std::shared_ptr<const v1::Done> done = nullptr);

// The slot of one of the townsfolk. A creature's id is refused as a bad value.
absl::StatusOr<NpcId> living_npc(const Town& town, proto::NpcId id);
// One with a body: not a spectator's.
absl::StatusOr<const proto::PlaceAvatar*> player_avatar(const Town& town, proto::AvatarId id);

absl::Status check_number(std::string_view field, double value, double least, double most);
absl::Status check_count(std::string_view field, std::size_t count, std::size_t most);
absl::Status check_text(std::string_view field, std::string_view text);
// As in a world file, except that it may be empty.
absl::Status check_name(std::string_view field, std::string_view name);
absl::StatusOr<glm::vec3> checked_point(std::string_view field, const v1::Point& point);

// The ground at or near a point. Height counts only where the level has more than one.
std::optional<nav::GroundPoint> ground_near(const nav::Mesh& mesh, glm::vec3 point);
absl::StatusOr<nav::GroundPoint> checked_ground(const Town& town, std::string_view field,
                                                const v1::Point& point);

// `what` reads like "role".
absl::Status unknown_name(std::string_view what, std::string_view name,
                          std::vector<std::string_view> known);
// The index of that name in a table.
absl::StatusOr<std::size_t> index_in(std::span<const std::string> names, std::string_view what,
                                     std::string_view name);

// Finds places by name. Its tables are made when they are first needed.
class PlaceNames {
 public:
  explicit PlaceNames(const world::World& world) : world_(world) {}

  std::optional<PlaceId> place(std::string_view name);
  // A tag, or the name of an entry of `places`.
  std::optional<world::DestinationId> destination(std::string_view name);
  // Says why `place` or `destination` found nothing.
  absl::Status unknown(std::string_view name);

 private:
  const world::World& world_;
  absl::flat_hash_map<std::string_view, PlaceId> places_;
  absl::flat_hash_map<std::string_view, world::DestinationId> destinations_;
};

}  // namespace townsfolk::sim
