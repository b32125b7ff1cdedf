#include "server/cluster/requests/batches.h"

#include "server/cluster/transport/field_mapping.h"

namespace townsfolk::cluster {

static void map_fields(ForwardedRequest& value, pb::ForwardedRequest& message, Mapping mapping) {
  TOWNSFOLK_MAP(ticket, npc, request);
}

void map_fields(RequestBatch& value, pb::RequestBatch& message, Mapping mapping) {
  TOWNSFOLK_MAP(gateway, epoch, until_us, asks);
}

static void map_fields(Reply& value, pb::Reply& message, Mapping mapping) {
  TOWNSFOLK_MAP(ticket, presence, answer, named_here);
  mapping.require(value.presence <= Reply::Presence::kOnItsWay, "an NPC's presence");
}

void map_fields(ReplyBatch& value, pb::ReplyBatch& message, Mapping mapping) {
  TOWNSFOLK_MAP(district, replies);
  check_district(value.district, mapping);
}

}  // namespace townsfolk::cluster
