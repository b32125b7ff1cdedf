#include "server/sim/module/order_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "server/sim/module/refusals.h"
#include "server/world/yaml/yaml_reader.h"
#include "townsfolk/v1/frame.pb.h"

namespace townsfolk::sim {
namespace {

constexpr float kOffGroundMaxM = 2;
// A refusal must stay cheap, however many names the world has.
constexpr std::size_t kHintsMax = 200;

}  // namespace

proto::Outcome outcome_of(const absl::Status& status, std::shared_ptr<const v1::Done> done) {
  using Refusal = proto::Outcome::Refusal;
  if (status.ok()) return {.done = std::move(done)};
  const Refusal refusal = absl::IsNotFound(status)             ? Refusal::kNotFound
                          : absl::IsFailedPrecondition(status) ? Refusal::kNotNow
                                                               : Refusal::kBadValue;
  return {refusal, std::string(status.message())};
}

absl::StatusOr<Slot> living_entity(const Town& town, proto::NpcId id) {
  if (const std::optional<Slot> entity = town.entities.slot_of(id)) return *entity;
  return absl::NotFoundError(no_such_npc(id));
}

absl::StatusOr<Slot> living_npc(const Town& town, proto::NpcId id) {
  absl::StatusOr<Slot> entity = living_entity(town, id);
  if (!entity.ok() || !town.entities.is_creature(*entity)) return entity;
  return absl::InvalidArgumentError(
      fmt::format("NPC {} is a creature of the species {}, and this order is only for townsfolk; "
                  "hold it, or give it set_creature_goal",
                  id, world::quote(town.world.roles[town.entities.role(*entity)])));
}

absl::StatusOr<const proto::PlaceAvatar*> player_avatar(const Town& town, proto::AvatarId id) {
  const auto found = town.avatars.find(id);
  if (found == town.avatars.end()) {
    return absl::NotFoundError(fmt::format("there is no avatar {}; place it first", id));
  }
  if (found->second.spectator) {
    return absl::FailedPreconditionError(
        fmt::format("avatar {} is a spectator, which has no body; use a player's", id));
  }
  return &found->second;
}

absl::Status check_number(std::string_view field, double value, double least, double most) {
  if (value >= least && value <= most) return absl::OkStatus();
  if (!std::isfinite(value)) {
    return absl::InvalidArgumentError(fmt::format("{} is {}; give a finite number", field, value));
  }
  return absl::InvalidArgumentError(
      fmt::format("{} is {:g}; give a number from {:g} to {:g}", field, value, least, most));
}

absl::Status check_count(std::string_view field, std::size_t count, std::size_t most) {
  if (count <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{} has {}; give at most {}", field, count, most));
}

absl::Status check_text(std::string_view field, std::string_view text) {
  if (text.size() <= kOrderTextBytesMax) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("{} has {} bytes; give at most {}", field, text.size(), kOrderTextBytesMax));
}

absl::Status check_name(std::string_view field, std::string_view name) {
  const auto is_control = [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; };
  if (name.size() <= world::kNameBytesMax && std::ranges::none_of(name, is_control)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      fmt::format("{} is {}; give at most {} bytes, with no control characters", field,
                  world::quote(name), world::kNameBytesMax));
}

absl::StatusOr<glm::vec3> checked_point(std::string_view field, const v1::Point& point) {
  for (const float metres : {point.x(), point.y(), point.z()}) {
    if (std::abs(metres) <= nav::kLevelExtentMaxM) continue;
    return check_number(fmt::format("a coordinate of {}", field), metres, -nav::kLevelExtentMaxM,
                        nav::kLevelExtentMaxM);
  }
  return glm::vec3(point.x(), point.y(), point.z());
}

std::optional<nav::GroundPoint> ground_near(const nav::Mesh& mesh, glm::vec3 point) {
  return mesh.is_flat() ? mesh.nearest(nav::xz(point), kOffGroundMaxM)
                        : mesh.nearest(point, kOffGroundMaxM);
}

absl::StatusOr<nav::GroundPoint> checked_ground(const Town& town, std::string_view field,
                                                const v1::Point& point) {
  const absl::StatusOr<glm::vec3> at = checked_point(field, point);
  return at.ok() ? checked_ground(town, field, *at) : at.status();
}

absl::StatusOr<nav::GroundPoint> checked_ground(const Town& town, std::string_view field,
                                                glm::vec3 point) {
  if (const std::optional<nav::GroundPoint> ground = ground_near(town.mesh, point)) return *ground;
  return absl::InvalidArgumentError(fmt::format(
      "{} is ({:g}, {:g}, {:g}); give a point within {:g} m of walkable ground, with y up", field,
      point.x, point.y, point.z, kOffGroundMaxM));
}

absl::Status unknown_name(std::string_view what, std::string_view name,
                          std::vector<std::string_view> known) {
  std::erase(known, "");
  known.resize(std::min(known.size(), kHintsMax));
  return absl::NotFoundError(
      fmt::format("there is no {} {}; {}", what, world::quote(name),
                  known.empty() ? "there are none"
                                : world::suggest(name.substr(0, world::kNameBytesMax), known)));
}

absl::StatusOr<std::size_t> index_in(std::span<const std::string> names, std::string_view what,
                                     std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return unknown_name(what, name, {names.begin(), names.end()});
  return found - names.begin();
}

absl::Status unknown_place(const WorldIndex& index, std::string_view name) {
  if (const std::optional<world::DestinationId> tag = index.destination(name)) {
    return absl::NotFoundError(
        fmt::format("{} is a tag or a group of places; give the name of one place",
                    world::quote(index.world.destinations[*tag].name)));
  }
  if (index.place(name)) {
    return absl::NotFoundError(fmt::format(
        "{} is one place of a group; give the name or a tag of the group", world::quote(name)));
  }
  std::vector<std::string_view> known;
  known.reserve(index.world.destinations.size());
  for (const world::Destination& each : index.world.destinations) known.push_back(each.name);
  return unknown_name("place or tag", name, std::move(known));
}

}  // namespace townsfolk::sim
