#pragma once

#include <absl/container/flat_hash_map.h>

#include <string_view>

#include "server/cluster/replication/players.h"

namespace townsfolk::v1 {
class Order;
class Request;
}  // namespace townsfolk::v1

namespace townsfolk::cluster {

struct Route {
  enum class Kind : std::uint8_t { kDistrict, kNpc, kAll };
  Kind kind = Kind::kDistrict;
  // A district's or an NPC's.
  std::uint32_t id = sim::kFirstDistrict;
};

// Says which districts a request is for. One that names nothing known goes to the first, which
// refuses it as a single server would.
class RouteTable {
 public:
  RouteTable(const WorldSummary& world_summary, const PlayerPublisher& players);
  Route route_of(const v1::Request& request) const;

 private:
  Route route_of(const v1::Order& order) const;
  Route to_point(glm::vec3 point) const { return {Route::Kind::kDistrict, layout_.at(point)}; }
  Route to_place(const std::string& name) const;
  Route to_stage_of(proto::AvatarId avatar) const;

  const WorldSummary& world_summary_;
  const sim::Layout layout_;
  const PlayerPublisher& players_;
  absl::flat_hash_map<std::string_view, proto::PlaceId> places_;
};

// How an order that was carried out must be written down before it is answered.
enum class Lasting : std::uint8_t { kNot, kHere, kEverywhere };
Lasting lasting_of(const v1::Order& order);

}  // namespace townsfolk::cluster
