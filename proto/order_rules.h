#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "proto/grant.h"
#include "proto/ids.h"

namespace townsfolk::v1 {
class Order;
}

// One table that says, for each kind of order, all that the server must know outside the
// simulation: who may give it, which district carries it out, and how it survives a failover.
namespace townsfolk::proto {

// Which district of a cluster carries out an order. The first field that is set decides. An avatar
// that the gateway does not know counts as not set. If no field decides, or the place is unknown,
// the order goes to the first district.
struct OrderTarget {
  // Every district answers, and the gateway merges the answers. It joins their Done.module_result
  // end to end, which Protobuf reads as one merged message.
  bool every_district = false;
  // The district that has this NPC. A player's order is refused unless the NPC is in its range.
  std::optional<NpcId> npc;
  // The district of the stage nearest to this avatar, or the avatar's own if no stage is near.
  AvatarId stage_near_avatar = kNoAvatar;
  // The district where this avatar stands.
  AvatarId avatar = kNoAvatar;
  // The district that contains this point. It is always finite.
  std::optional<glm::vec3> point;
  // The district that contains the place with this name.
  std::string place;
};

// What a cluster must store, after an order was carried out and before it is answered.
enum class Durability : std::uint8_t {
  // Nothing. A failover may lose the order's effect.
  kNone,
  // The order. The district's next holder carries it out again.
  kDistrict,
  // A copy of the new NPC in Done.npcs, because a repeated order would give it another id.
  kSpawnedNpc,
  // The order. Every district carries it out, and so does each next holder.
  kEveryDistrict,
};

struct OrderRule {
  // The field's name in order.proto, or the ModuleOrder.name of a module's order.
  std::string name;
  // The lowest role that may give the order.
  Role role = Role::kDirector;
  // A command changes the town, so a retry gets the first answer again, even after a restart.
  // Any other order is a query.
  bool is_command = true;
  Durability durability = Durability::kDistrict;
  // Null sends the order to the first district. The order's values have not been checked yet.
  OrderTarget (*target)(const v1::Order& order) = nullptr;
  // For an order in which an avatar acts: writes `own` into the order if it names no avatar, and
  // returns the avatar that it then names. A player may name only its own.
  AvatarId (*fill_avatar)(v1::Order& order, AvatarId own) = nullptr;

  OrderTarget target_of(const v1::Order& order) const {
    return target == nullptr ? OrderTarget() : target(order);
  }
};

// Null for an unknown kind, and for a ModuleOrder whose name nobody has registered.
const OrderRule* find_order_rule(const v1::Order& order);

// The refusal's text for an order that has no rule.
std::string describe_unknown_order(const v1::Order& order);

// Adds the rule for the ModuleOrder called `rule.name`. Call it at program start, before any other
// thread reads the table. Returns false, and changes nothing, if the name is empty or taken.
bool register_order(const OrderRule& rule);

}  // namespace townsfolk::proto
