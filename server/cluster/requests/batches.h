#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proto/ids.h"
#include "server/cluster/proto/messages.pb.h"
#include "server/cluster/transport/codec.h"

// Clients' requests on their way from a gateway to a holder, and the holder's replies.
namespace townsfolk::cluster {

struct ForwardedRequest {
  std::uint64_t ticket = 0;
  // If this is an NPC, only the district that has it carries out the request.
  proto::NpcId npc = proto::kNoNpc;
  // A v1::Request. If it is empty, the gateway asks only whether the district has the NPC.
  std::string request;
};

struct RequestBatch {
  std::uint64_t gateway = 0;
  // Only the holder with this epoch may carry out the requests.
  std::uint64_t epoch = 0;
  // The requests must not be carried out after this time.
  std::int64_t until_us = 0;
  std::vector<ForwardedRequest> asks;

  using Proto = pb::RequestBatch;
};

void map_fields(RequestBatch& value, pb::RequestBatch& message, Mapping mapping);

struct Reply {
  enum class Presence : std::uint8_t { kHere, kNotHere, kOnItsWay };

  std::uint64_t ticket = 0;
  // Where the NPC of the request is. For a FindNpcs or a SpawnNpc, kOnItsWay means any NPC that it
  // names.
  Presence presence = Presence::kHere;
  // A v1::Answer, if the request was carried out.
  std::string answer;
  // How many of the NPCs that a FindNpcs names are in this district.
  std::uint32_t named_here = 0;
};

struct ReplyBatch {
  std::uint32_t district = 0;
  std::vector<Reply> replies;

  using Proto = pb::ReplyBatch;
};

void map_fields(ReplyBatch& value, pb::ReplyBatch& message, Mapping mapping);

// Moves `items` into `list` one batch at a time, and calls `send` for each. Each batch fits in a
// message.
template <typename Item, typename Send>
void send_in_batches(std::vector<Item> items, std::string Item::* text, std::vector<Item>& list,
                     const Send& send) {
  constexpr std::size_t kRunBytes = 512'000;
  std::size_t bytes = 0;
  for (Item& item : items) {
    bytes += sizeof item + (item.*text).size();
    const bool ends_run = bytes >= kRunBytes || &item == &items.back();
    list.push_back(std::move(item));
    if (!ends_run) continue;
    send();
    list.clear();
    bytes = 0;
  }
}

}  // namespace townsfolk::cluster
