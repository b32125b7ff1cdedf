#include "server/sim/director/people.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <utility>
#include <vector>

#include "cognition/behaviour/code.h"
#include "server/sim/director/checks.h"
#include "server/sim/minds.h"
#include "server/sim/population.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

constexpr std::size_t kAttributesPerOrderMax = 64;

absl::StatusOr<std::uint32_t> entry_like(const world::World& world, const std::string& like) {
  std::vector<std::string_view> known(world.roles.begin(), world.roles.end());
  std::optional<std::uint32_t> by_role;
  for (const world::Group& entry : world.people) {
    if (like.empty()) break;
    if (entry.name == like) return entry.entry;
    if (!by_role && world.roles[entry.role] == like) by_role = entry.entry;
    known.push_back(entry.name);
  }
  if (by_role) return *by_role;
  return unknown_name("name or role", like, std::move(known));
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

}  // namespace

absl::StatusOr<NpcId> spawn_npc(const Core& core, const v1::SpawnNpc& order) {
  const Town& town = core.town;
  const absl::StatusOr<std::uint32_t> entry = entry_like(town.world, order.like());
  if (!entry.ok()) return entry.status();
  if (auto name = check_name("name", order.name()); !name.ok()) return name;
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
  return core.population.spawn(*entry, order.name(), position);
}

absl::Status remove_npc(const Core& core, const v1::RemoveNpc& order) {
  const absl::StatusOr<NpcId> npc = living_npc(core.town, order.npc_id());
  if (npc.ok()) core.population.remove(*npc);
  return npc.status();
}

absl::Status set_attributes(const Core& core, const v1::SetAttributes& order) {
  const absl::StatusOr<NpcId> npc = living_npc(core.town, order.npc_id());
  absl::Status status = npc.status();
  status.Update(check_count("attributes", order.attributes_size(), kAttributesPerOrderMax));
  if (!status.ok()) return status;
  const behaviour::Program& program = core.town.world.program;
  std::vector<std::pair<std::string_view, behaviour::Value>> values;
  for (const v1::AttributeValue& given : order.attributes()) {
    const absl::StatusOr<behaviour::Value> value = checked_attribute(program, given);
    if (!value.ok()) return value.status();
    values.emplace_back(given.name(), *value);
  }
  for (const auto& [name, value] : values) {
    program.write_attribute(core.minds.attributes_of(*npc), name, value);
  }
  core.minds.rouse(*npc);
  return status;
}

}  // namespace townsfolk::sim
