#include "proto/order_rules.h"

#include <cmath>
#include <map>
#include <utility>

#include "townsfolk/v1/order.pb.h"

namespace townsfolk::proto {
namespace {

// A point that is not finite becomes the origin, whose district then refuses the order.
glm::vec3 finite_point(const v1::Point& point) {
  return std::isfinite(point.x() + point.z()) ? glm::vec3(point.x(), 0, point.z()) : glm::vec3();
}

template <auto Field>
OrderTarget to_npc(const v1::Order& order) {
  return {.npc = (order.*Field)().npc_id()};
}

OrderTarget to_every_district(const v1::Order& /*order*/) { return {.every_district = true}; }

template <auto Field>
OrderTarget to_place(const v1::Order& order) {
  return {.place = (order.*Field)().place()};
}

OrderTarget to_stage(const v1::Order& order) {
  return {.stage_near_avatar = order.perform().avatar_id()};
}

OrderTarget to_spawn_point(const v1::Order& order) {
  const v1::SpawnNpc& spawn = order.spawn_npc();
  // The first district gives out all names, so that two gateways cannot give the same one at once.
  if (!spawn.has_position() || !spawn.name().empty()) return {};
  return {.point = finite_point(spawn.position())};
}

OrderTarget to_stimulus(const v1::Order& order) {
  const v1::EmitStimulus& stimulus = order.emit_stimulus();
  if (stimulus.has_to_npc_id()) return {.npc = stimulus.to_npc_id()};
  if (stimulus.has_by_npc_id()) return {.npc = stimulus.by_npc_id()};
  OrderTarget target{.avatar = stimulus.by_avatar_id(), .place = stimulus.place()};
  if (stimulus.has_position()) target.point = finite_point(stimulus.position());
  return target;
}

template <auto MutableField>
AvatarId fill_avatar_id(v1::Order& order, AvatarId own) {
  auto& action = *(order.*MutableField)();
  if (action.avatar_id() == kNoAvatar) action.set_avatar_id(own);
  return action.avatar_id();
}

std::map<v1::Order::KindCase, OrderRule> make_built_in_rules() {
  using enum Durability;
  using enum Role;
  using O = v1::Order;
  constexpr bool kCommand = true;
  constexpr bool kQuery = false;
  // clang-format off
  return {
      {O::kSpawnNpc,        {"spawn_npc",         kDirector, kCommand, kSpawnedNpc,    to_spawn_point}},
      {O::kRemoveNpc,       {"remove_npc",        kDirector, kCommand, kDistrict,      to_npc<&O::remove_npc>}},
      {O::kSetAttributes,   {"set_attributes",    kDirector, kCommand, kDistrict,      to_npc<&O::set_attributes>}},
      {O::kGetAttributes,   {"get_attributes",    kDirector, kQuery,   kNone,          to_npc<&O::get_attributes>}},
      {O::kSetTownValues,   {"set_town_values",   kDirector, kCommand, kDistrict}},
      {O::kGetTownValues,   {"get_town_values",   kDirector, kQuery,   kNone}},
      {O::kSetWeather,      {"set_weather",       kDirector, kCommand, kDistrict}},
      {O::kSetGate,         {"set_gate",          kDirector, kCommand, kDistrict}},
      {O::kSetSchedule,     {"set_schedule",      kDirector, kCommand, kDistrict,      to_npc<&O::set_schedule>}},
      {O::kSetGoal,         {"set_goal",          kDirector, kCommand, kDistrict,      to_npc<&O::set_goal>}},
      {O::kEmitStimulus,    {"emit_stimulus",     kDirector, kCommand, kNone,          to_stimulus}},
      {O::kSetPlaceEvent,   {"set_place_event",   kDirector, kCommand, kDistrict,      to_place<&O::set_place_event>}},
      {O::kBlockGround,     {"block_ground",      kDirector, kCommand, kEveryDistrict}},
      {O::kUnblockGround,   {"unblock_ground",    kDirector, kCommand, kEveryDistrict}},
      {O::kFindNpcs,        {"find_npcs",         kDirector, kQuery,   kNone,          to_every_district}},
      {O::kHoldNpc,         {"hold_npc",          kDirector, kCommand, kNone,          to_npc<&O::hold_npc>}},
      {O::kMoveHeldNpc,     {"move_held_npc",     kDirector, kCommand, kNone,          to_npc<&O::move_held_npc>}},
      {O::kAnimateHeldNpc,  {"animate_held_npc",  kDirector, kCommand, kNone,          to_npc<&O::animate_held_npc>}},
      {O::kReleaseNpc,      {"release_npc",       kDirector, kCommand, kNone,          to_npc<&O::release_npc>}},
      {O::kSetCreatureGoal, {"set_creature_goal", kDirector, kCommand, kDistrict}},
      {O::kChangeFood,      {"change_food",       kDirector, kCommand, kDistrict}},
      {O::kInteract,        {"interact",          kPlayer,   kCommand, kNone,          to_npc<&O::interact>,
                             fill_avatar_id<&O::mutable_interact>}},
      {O::kPerform,         {"perform",           kPlayer,   kCommand, kNone,          to_stage,
                             fill_avatar_id<&O::mutable_perform>}},
      {O::kJoinQueue,       {"join_queue",         kPlayer,   kCommand, kNone,          to_place<&O::join_queue>,
                             fill_avatar_id<&O::mutable_join_queue>}},
      {O::kTakeSeat,        {"take_seat",          kPlayer,   kCommand, kNone,          to_place<&O::take_seat>,
                             fill_avatar_id<&O::mutable_take_seat>}},
      {O::kLeavePlace,      {"leave_place",        kPlayer,   kCommand, kNone,          to_place<&O::leave_place>,
                             fill_avatar_id<&O::mutable_leave_place>}},
  };
  // clang-format on
}

std::map<std::string, OrderRule>& module_rules() {
  static std::map<std::string, OrderRule> rules;
  return rules;
}

template <typename Key>
const OrderRule* find_rule(const std::map<Key, OrderRule>& rules, const Key& key) {
  const auto found = rules.find(key);
  return found == rules.end() ? nullptr : &found->second;
}

}  // namespace

const OrderRule* find_order_rule(const v1::Order& order) {
  static const auto built_in_rules = make_built_in_rules();
  return order.has_module() ? find_rule(module_rules(), order.module().name())
                            : find_rule(built_in_rules, order.kind_case());
}

std::string describe_unknown_order(const v1::Order& order) {
  if (!order.has_module()) return "this server does not know that order";
  // The text does not repeat the client's name, whose length has no limit of its own.
  std::string names;
  for (const auto& [name, rule] : module_rules()) names += (names.empty() ? "" : ", ") + name;
  return "no module of this server has an order with that name: " +
         (names.empty() ? "use a server that was built with the module" : "use one of " + names);
}

bool register_order(const OrderRule& rule) {
  // The simulation finds an order's handler by its name alone.
  for (const auto& [kind, built_in] : make_built_in_rules()) {
    if (built_in.name == rule.name) return false;
  }
  return !rule.name.empty() && module_rules().try_emplace(rule.name, rule).second;
}

}  // namespace townsfolk::proto
