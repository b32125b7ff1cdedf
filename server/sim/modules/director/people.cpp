#include "server/sim/modules/director/people.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <utility>
#include <vector>

#include "cognition/behaviour/code.h"
#include "server/sim/behaviour/behaviour_trees.h"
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

constexpr std::size_t kAttributesPerOrderMax = 64;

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

absl::StatusOr<behaviour::Value> checked_number(const std::string& field, behaviour::Type type,
                                                double number) {
  const double most = type.base == behaviour::Type::Base::kFloat ? FLT_MAX : DBL_MAX;
  if (auto range = check_number(field, number, -most, most); !range.ok()) return range;
  const behaviour::Value value = behaviour::Value::of_real(number);
  if (!type.is_integer() || behaviour::convert(value, type.base).number() == number) return value;
  return absl::InvalidArgumentError(
      fmt::format("{} cannot hold {}; give a whole number that fits its type", field, number));
}

absl::StatusOr<behaviour::Value> checked_attribute(const behaviour::Program& program,
                                                   const v1::AttributeValue& given) {
  using Base = behaviour::Type::Base;
  const auto& declared = program.code().attributes;
  const auto found = declared.find(given.name());
  if (found == declared.end()) {
    std::vector<std::string_view> known;
    known.reserve(declared.size());
    for (const auto& [name, slot] : declared) known.push_back(name);
    return unknown_name("attribute", given.name(), std::move(known));
  }
  const behaviour::Type type = found->second.type;
  const auto holds = [&](Base base) {
    return !type.list && (type.base == base || type.base == Base::kAny);
  };
  const bool holds_number = type.is_integer() || type.is_real() || holds(Base::kAny);
  const std::string field = "the attribute " + world::quote(given.name());
  if (given.has_flag() && holds(Base::kBool)) return behaviour::Value::of_bool(given.flag());
  if (given.has_number() && holds_number) return checked_number(field, type, given.number());
  if (given.has_text() && holds(Base::kText)) {
    if (const auto text = program.find_text(given.text())) return behaviour::Value::of_text(*text);
    return absl::NotFoundError(
        fmt::format("no tree knows the text {}; list it under director.texts in the world file",
                    world::quote(given.text())));
  }
  const std::string_view remedy = holds_number         ? "give a number"
                                  : holds(Base::kBool) ? "give a flag"
                                  : holds(Base::kText)
                                      ? "give a text"
                                      : "only trees can set a list, struct or object";
  return absl::InvalidArgumentError(fmt::format("{} cannot hold that; {}", field, remedy));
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

absl::Status set_attributes(const Services& services, const v1::SetAttributes& order) {
  const absl::StatusOr<Slot> entity = living_entity(services.town, order.npc_id());
  absl::Status status = entity.status();
  status.Update(check_count("attributes", order.attributes_size(), kAttributesPerOrderMax));
  if (!status.ok()) return status;
  const behaviour::Program& program = services.town.world.program;
  std::vector<std::pair<std::string_view, behaviour::Value>> values;
  for (const v1::AttributeValue& given : order.attributes()) {
    const absl::StatusOr<behaviour::Value> value = checked_attribute(program, given);
    if (!value.ok()) return value.status();
    values.emplace_back(given.name(), *value);
  }
  std::byte* attributes = services.trees.attributes_of(*entity);
  for (const auto& [name, value] : values) program.write_attribute(attributes, name, value);
  services.town.entities.control(*entity).wake_tree(*entity);
  return status;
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
  services.orders.add("set_attributes", [services](const proto::Order& order) {
    return outcome_of(set_attributes(services, order.message->set_attributes()));
  });
}

}  // namespace townsfolk::sim
