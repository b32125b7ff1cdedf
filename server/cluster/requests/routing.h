#pragma once

#include <absl/container/flat_hash_map.h>

#include <string_view>

#include "proto/order_rules.h"
#include "server/cluster/replication/players.h"

namespace townsfolk::v1 {

class Request;
}  // namespace townsfolk::v1

namespace townsfolk::cluster {

struct Route {
  enum class Kind : std::uint8_t { kDistrict, kNpc, kAll };
  Kind kind = Kind::kDistrict;
  // The district's or the NPC's id.
  std::uint32_t id = sim::kFirstDistrict;
};

// Finds the districts that a request is for. An order's row in proto/order_rules.h decides. A
// request that names nothing known goes to the first district, which refuses it as a single server
// would.
class RouteTable {
 public:
  RouteTable(const WorldSummary& world_summary, const PlayerPublisher& players);
  Route route_of(const v1::Request& request) const;

 private:
  Route route_to(const proto::OrderTarget& target) const;
  Route to_point(glm::vec3 point) const { return {Route::Kind::kDistrict, layout_.at(point)}; }
  Route to_place(const std::string& name) const;
  Route to_stage_near(const proto::PlaceAvatar& player) const;

  const WorldSummary& world_summary_;
  const sim::Layout layout_;
  const PlayerPublisher& players_;
  absl::flat_hash_map<std::string_view, proto::PlaceId> places_;
};

}  // namespace townsfolk::cluster
