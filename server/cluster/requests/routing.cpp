#include "server/cluster/requests/routing.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "townsfolk/v1/request.pb.h"

namespace townsfolk::cluster {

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

Route RouteTable::to_stage_near(const proto::PlaceAvatar& player) const {
  const auto position_of = [&](proto::PlaceId stage) {
    return world_summary_.info.places[stage].position;
  };
  const auto nearest =
      std::ranges::min_element(world_summary_.stages, {}, [&](proto::PlaceId stage) {
        return glm::distance(position_of(stage), player.position) -
               world_summary_.info.places[stage].radius_m;
      });
  const bool is_near =
      nearest != world_summary_.stages.end() &&
      layout_.outside_m(layout_.at(position_of(*nearest)), player.position) < kMapCellM;
  return to_point(is_near ? position_of(*nearest) : player.position);
}

Route RouteTable::route_of(const v1::Request& request) const {
  if (layout_.count() == 1) return {};
  if (request.has_order()) {
    const proto::OrderRule* rule = proto::find_order_rule(request.order());
    return rule == nullptr ? Route() : route_to(rule->target_of(request.order()));
  }
  return request.has_explain() || request.has_density() ? Route{Route::Kind::kAll} : Route();
}

Route RouteTable::route_to(const proto::OrderTarget& target) const {
  if (target.every_district) return {Route::Kind::kAll};
  if (target.npc)
    return *target.npc == proto::kNoNpc ? Route() : Route{Route::Kind::kNpc, *target.npc};
  if (const auto* player = players_.find(target.stage_near_avatar)) return to_stage_near(*player);
  if (const auto* player = players_.find(target.avatar)) return to_point(player->position);
  if (target.point) return to_point(*target.point);
  return target.place.empty() ? Route() : to_place(target.place);
}

}  // namespace townsfolk::cluster
