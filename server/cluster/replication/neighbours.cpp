#include "server/cluster/replication/neighbours.h"

#include "server/cluster/transport/field_mapping.h"

namespace townsfolk::cluster {

static void map_fields(std::vector<sim::Ghost>& value, pb::GhostColumns& message, Mapping mapping) {
  TOWNSFOLK_MAP_COLUMN(id, item.id);
  TOWNSFOLK_MAP_COLUMN(position, item.position);
  TOWNSFOLK_MAP_COLUMN(velocity_m_s, item.velocity_m_s);
  for (const sim::Ghost& ghost : value) {
    check_position(ghost.position, mapping);
    check_position(ghost.velocity_m_s, mapping);
  }
}

static void map_fields(memory::Subject& value, pb::Subject& message, Mapping mapping) {
  TOWNSFOLK_MAP(sort, id);
}

static void map_fields(sim::RemoteEvent& value, pb::RemoteEvent& message, Mapping mapping) {
  constexpr float kReachMaxM = 1e6F;
  TOWNSFOLK_MAP(kind, what, position, reach_m, amount, actor, target);
  check_position(value.position, mapping);
  mapping.require(value.kind <= sim::RemoteEvent::Kind::kTreeEvent, "an event's kind");
  mapping.require(value.reach_m >= 0 && value.reach_m <= kReachMaxM, "an event's reach");
  mapping.require(std::isfinite(value.amount), "an event's amount");
}

static void map_fields(sim::BorderReport& value, pb::BorderReport& message, Mapping mapping) {
  TOWNSFOLK_MAP(tick, ghosts, inviting, remote_events);
  check_tick(value.tick, mapping);
}

void map_fields(BorderUpdate& value, pb::BorderUpdate& message, Mapping mapping) {
  TOWNSFOLK_MAP(district);
  TOWNSFOLK_MAP_AS(report, value.fringe);
  check_district(value.district, mapping);
}

void map_fields(FullPlaces& value, pb::FullPlaces& message, Mapping mapping) {
  constexpr int kPlacesMax = kMessageBytesMax / sizeof(proto::PlaceId);
  TOWNSFOLK_MAP(district, places);
  check_district(value.district, mapping);
  if (message.places_size() > kPlacesMax) message.mutable_places()->Truncate(kPlacesMax);
}

}  // namespace townsfolk::cluster
