#pragma once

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

// Checks that all orders share. A status is InvalidArgument for a bad value, NotFound for an
// unknown id or name, and FailedPrecondition for an order that does not fit the town's state.
namespace townsfolk::sim {

inline constexpr std::size_t kOrderTextBytesMax = 1024;

proto::Outcome outcome_of(const absl::Status& status,
                          std::shared_ptr<const v1::Done> done = nullptr);

// Gives the slot of a living NPC or creature.
absl::StatusOr<Slot> living_entity(const Town& town, proto::NpcId id);
// Gives the slot of a living NPC. A creature's id is refused as a bad value.
absl::StatusOr<Slot> living_npc(const Town& town, proto::NpcId id);
// Gives an avatar that has a body. A spectator's avatar is refused.
absl::StatusOr<const proto::PlaceAvatar*> player_avatar(const Town& town, proto::AvatarId id);

absl::Status check_number(std::string_view field, double value, double least, double most);
absl::Status check_count(std::string_view field, std::size_t count, std::size_t most);
absl::Status check_text(std::string_view field, std::string_view text);
// Checks a name by the rules of a world file, except that it may be empty.
absl::Status check_name(std::string_view field, std::string_view name);
absl::StatusOr<glm::vec3> checked_point(std::string_view field, const v1::Point& point);

// Gives the ground at or near a point. The height counts only on a level that is not flat.
std::optional<nav::GroundPoint> ground_near(const nav::Mesh& mesh, glm::vec3 point);
absl::StatusOr<nav::GroundPoint> checked_ground(const Town& town, std::string_view field,
                                                glm::vec3 point);
absl::StatusOr<nav::GroundPoint> checked_ground(const Town& town, std::string_view field,
                                                const v1::Point& point);

// The refusal for a name that is not among `known`. `what` is a noun, such as "role".
absl::Status unknown_name(std::string_view what, std::string_view name,
                          std::vector<std::string_view> known);
// Gives the index of that name in a table.
absl::StatusOr<std::size_t> index_in(std::span<const std::string> names, std::string_view what,
                                     std::string_view name);

// The refusal for a name that WorldIndex::place or WorldIndex::destination did not find.
absl::Status unknown_place(const WorldIndex& index, std::string_view name);

}  // namespace townsfolk::sim
