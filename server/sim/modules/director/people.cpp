#include "server/sim/modules/director/people.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "server/sim/module/order_checks.h"
#include "server/sim/module/order_handlers.h"
#include "server/sim/module/population.h"
#include "server/sim/module/refusals.h"
#include "server/sim/modules/director/npc_names.h"
#include "server/world/rules/life_rules.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

// Finds an entry of `people` by its name, or else by its role.
std::optional<std::uint32_t> entry_called(const world::World& world, const std::string& like) {
  if (like.empty()) return std::nullopt;
  std::optional<std::uint32_t> by_role;
  for (const world::Group& entry : world.people) {
    if (entry.name == like) return entry.entry;
    if (!by_role && world.roles[entry.role] == like) by_role = entry.entry;
  }
  return by_role;
}

absl::StatusOr<std::uint32_t> entry_like(const world::World& world, const std::string& like,
                                         bool from_first_release) {
  if (const std::optional<std::uint32_t> entry = entry_called(world, like)) return *entry;
  const std::optional<proto::NpcId> named = file_npc_named(world, like);
  if (named && !from_first_release) return world.group_of(*named).entry;
  if (world.life && world::index_named(world.life->species, like) && !from_first_release) {
    return absl::InvalidArgumentError(
        fmt::format("{} is a species, and creatures cannot be spawned; raise its 'count' in the "
                    "world file and reload",
                    world::quote(like)));
  }
  std::vector<std::string_view> known;
  for (const world::Group& entry : world.people) {
    known.emplace_back(world.roles[entry.role]);
    known.emplace_back(entry.name);
  }
  std::ranges::sort(known);
  known.erase(std::ranges::unique(known).begin(), known.end());
  return unknown_name("entry of 'people' with the name or role", like, std::move(known));
}

absl::StatusOr<Slot> spawn_npc(const Services& services, const v1::SpawnNpc& order,
                               bool from_first_release) {
  const Town& town = services.town;
  const absl::StatusOr<std::uint32_t> entry =
      entry_like(town.world, order.like(), from_first_release);
  if (!entry.ok()) return entry.status();
  if (auto name = check_name("name", order.name()); !name.ok()) return name;
  if (const std::vector<Slot> named = npcs_named(town, order.name());
      !named.empty() && !from_first_release) {
    return absl::FailedPreconditionError(
        name_in_use(town.roster.name_of(named.front()), town.roster.id_of(named.front())));
  }
  std::optional<nav::GroundPoint> position;
  if (order.has_position()) {
    const auto ground = checked_ground(town, "position", order.position());
    if (!ground.ok()) return ground.status();
    position = *ground;
  }
  if (!town.roster.has_room()) {
    return absl::FailedPreconditionError(
        fmt::format("this world has room for {} spawned NPCs; remove one a tick before, or raise "
                    "director.spawn_room in the world file",
                    town.world.spawn_room));
  }
  return services.population.spawn(*entry, order.name(), position);
}

absl::Status remove_npc(const Town& town, const v1::RemoveNpc& order, bool from_first_release) {
  const absl::StatusOr<Slot> entity =
      from_first_release ? living_npc(town, order.npc_id()) : living_entity(town, order.npc_id());
  if (entity.ok()) town.entities.control(*entity).remove(*entity);
  return entity.status();
}

}  // namespace

void add_people_orders(const Services& services, const Finder& finder) {
  services.orders.add("spawn_npc", [services, &finder](const proto::Order& order) {
    const absl::StatusOr<Slot> npc =
        spawn_npc(services, order.message->spawn_npc(), order.from_first_release);
    auto done = std::make_shared<v1::Done>();
    if (npc.ok()) finder.describe(*npc, *done->add_npcs());
    return outcome_of(npc.status(), std::move(done));
  });
  services.orders.add("remove_npc", [services](const proto::Order& order) {
    return outcome_of(
        remove_npc(services.town, order.message->remove_npc(), order.from_first_release));
  });
}

}  // namespace townsfolk::sim
