#include "server/sim/module/order_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "server/sim/module/creatures.h"
#include "server/sim/module/refusals.h"
#include "server/world/yaml_reader.h"
#include "townsfolk/v1/frame.pb.h"

namespace townsfolk::sim {
namespace {

constexpr float kOffGroundMaxM = 2;
// A refusal must stay cheap, however many names the world has.
constexpr std::size_t kHintsMax = 200;

template <typename Named>
std::optional<std::uint32_t> look_up(absl::flat_hash_map<std::string_view, std::uint32_t>& table,
                                     const std::vector<Named>& all, std::string_view name) {
  if (table.empty()) {
    for (std::uint32_t at = 0; at < all.size(); ++at) table.emplace(all[at].name, at);
  }
  const auto found = table.find(name);
  return found == table.end() || name.empty() ? std::nullopt : std::optional(found->second);
}

}  // namespace

proto::Outcome outcome_of(const absl::Status& status, std::shared_ptr<const v1::Done> done) {
  using Refusal = proto::Outcome::Refusal;
  if (status.ok()) return {.done = std::move(done)};
  const Refusal refusal = absl::IsNotFound(status)             ? Refusal::kNotFound
                          : absl::IsFailedPrecondition(status) ? Refusal::kNotNow
                                                               : Refusal::kBadValue;
  return {refusal, std::string(status.message())};
}

absl::StatusOr<NpcId> living_npc(const Town& town, proto::NpcId id) {
  if (const std::optional<NpcId> npc = town.roster.slot_of(id)) return *npc;
  if (const std::optional<CreatureInfo> creature = find_creature(town, id)) {
    return absl::InvalidArgumentError(
        fmt::format("NPC {} is a creature of the species {}, and this order is only for townsfolk; "
                    "hold it, or give it set_creature_goal",
                    id, world::quote(town.world.roles[creature->role])));
  }
  return absl::NotFoundError(no_such_npc(id));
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
  if (!at.ok()) return at.status();
  if (const std::optional<nav::GroundPoint> ground = ground_near(town.mesh, *at)) return *ground;
  return absl::InvalidArgumentError(fmt::format(
      "{} is ({:g}, {:g}, {:g}); give a point within {:g} m of walkable ground, with y up", field,
      at->x, at->y, at->z, kOffGroundMaxM));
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

std::optional<PlaceId> PlaceNames::place(std::string_view name) {
  return look_up(places_, world_.places, name);
}

std::optional<world::DestinationId> PlaceNames::destination(std::string_view name) {
  return look_up(destinations_, world_.destinations, name);
}

absl::Status PlaceNames::unknown(std::string_view name) {
  if (const std::optional<world::DestinationId> tag = destination(name)) {
    return absl::NotFoundError(
        fmt::format("{} is a tag or a group of places; give the name of one place",
                    world::quote(world_.destinations[*tag].name)));
  }
  if (place(name)) {
    return absl::NotFoundError(fmt::format(
        "{} is one place of a group; give the name or a tag of the group", world::quote(name)));
  }
  std::vector<std::string_view> known;
  known.reserve(world_.destinations.size());
  for (const world::Destination& each : world_.destinations) known.push_back(each.name);
  return unknown_name("place or tag", name, std::move(known));
}

}  // namespace townsfolk::sim
