#include "server/cluster/requests/routing.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "townsfolk/v1/request.pb.h"

namespace townsfolk::cluster {
namespace {

Route to_npc(proto::NpcId id) {
  return id == proto::kNoNpc ? Route() : Route{Route::Kind::kNpc, id};
}

glm::vec3 finite_point(const v1::Point& point) {
  return std::isfinite(point.x() + point.z()) ? glm::vec3(point.x(), 0, point.z()) : glm::vec3();
}

}  // namespace

RouteTable::RouteTable(const WorldSummary& world_summary, const PlayerPublisher& players)
    : world_summary_(world_summary), layout_(world_summary.layout()), players_(players) {
  if (layout_.count() == 1) return;
  for (proto::PlaceId id = 0; id < world_summary.info.places.size(); ++id) {
    places_.emplace(world_summary.info.places[id].name, id);
  }
}

Route RouteTable::to_place(const std::string& name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? Route()
                                : to_point(world_summary_.info.places[found->second].position);
}

Route RouteTable::to_stage_of(proto::AvatarId avatar) const {
  const proto::PlaceAvatar* player = players_.find(avatar);
  if (player == nullptr) return {};
  const auto position_of = [&](proto::PlaceId stage) {
    return world_summary_.info.places[stage].position;
  };
  const auto nearest =
      std::ranges::min_element(world_summary_.stages, {}, [&](proto::PlaceId stage) {
        return glm::distance(position_of(stage), player->position) -
               world_summary_.info.places[stage].radius_m;
      });
  const bool is_near =
      nearest != world_summary_.stages.end() &&
      layout_.outside_m(layout_.at(position_of(*nearest)), player->position) < kMapCellM;
  return to_point(is_near ? position_of(*nearest) : player->position);
}

Route RouteTable::route_of(const v1::Request& request) const {
  if (layout_.count() == 1) return {};
  if (request.has_order()) return route_of(request.order());
  return request.has_explain() || request.has_density() ? Route{Route::Kind::kAll} : Route();
}

Route RouteTable::route_of(const v1::Order& order) const {
  switch (order.kind_case()) {
    case v1::Order::kRemoveNpc:
      return to_npc(order.remove_npc().npc_id());
    case v1::Order::kSetAttributes:
      return to_npc(order.set_attributes().npc_id());
    case v1::Order::kSetSchedule:
      return to_npc(order.set_schedule().npc_id());
    case v1::Order::kSetGoal:
      return to_npc(order.set_goal().npc_id());
    case v1::Order::kHoldNpc:
      return to_npc(order.hold_npc().npc_id());
    case v1::Order::kMoveHeldNpc:
      return to_npc(order.move_held_npc().npc_id());
    case v1::Order::kAnimateHeldNpc:
      return to_npc(order.animate_held_npc().npc_id());
    case v1::Order::kReleaseNpc:
      return to_npc(order.release_npc().npc_id());
    case v1::Order::kInteract:
      return to_npc(order.interact().npc_id());
    case v1::Order::kFindNpcs:
      return {Route::Kind::kAll};
    case v1::Order::kSpawnNpc:
      // One district gives out all names, so that two gateways cannot give the same one at once.
      return order.spawn_npc().has_position() && order.spawn_npc().name().empty()
                 ? to_point(finite_point(order.spawn_npc().position()))
                 : Route();
    case v1::Order::kSetPlaceEvent:
      return to_place(order.set_place_event().place());
    case v1::Order::kPerform:
      return to_stage_of(order.perform().avatar_id());
    case v1::Order::kEmitStimulus: {
      const v1::EmitStimulus& stimulus = order.emit_stimulus();
      if (stimulus.has_to_npc_id()) return to_npc(stimulus.to_npc_id());
      if (stimulus.has_by_npc_id()) return to_npc(stimulus.by_npc_id());
      const proto::PlaceAvatar* doer = players_.find(stimulus.by_avatar_id());
      if (doer != nullptr) return to_point(doer->position);
      return stimulus.has_position() ? to_point(finite_point(stimulus.position()))
                                     : to_place(stimulus.place());
    }
    case v1::Order::kBlockGround:
    case v1::Order::kUnblockGround:
    case v1::Order::kSetCreatureGoal:
    case v1::Order::kChangeFood:
    case v1::Order::kModule:
    case v1::Order::KIND_NOT_SET:
      break;
  }
  return {};
}

Lasting lasting_of(const v1::Order& order) {
  switch (order.kind_case()) {
    case v1::Order::kBlockGround:
    case v1::Order::kUnblockGround:
      return Lasting::kEverywhere;
    case v1::Order::kSpawnNpc:
    case v1::Order::kRemoveNpc:
    case v1::Order::kSetAttributes:
    case v1::Order::kSetSchedule:
    case v1::Order::kSetGoal:
    case v1::Order::kSetPlaceEvent:
    case v1::Order::kSetCreatureGoal:
    case v1::Order::kChangeFood:
      return Lasting::kHere;
    default:
      return Lasting::kNot;
  }
}

}  // namespace townsfolk::cluster
