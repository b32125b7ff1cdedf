#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proto/ids.h"
#include "server/cluster/proto/messages.pb.h"
#include "server/cluster/transport/codec.h"

// Clients' requests on their way from a gateway to a holder, and the replies.
namespace townsfolk::cluster {

struct ForwardedRequest {
  std::uint64_t ticket = 0;
  // If it is somebody, the request is carried out only by the district that has it.
  proto::NpcId npc = proto::kNoNpc;
  // A v1::Request; or empty, to ask only whether it has that NPC.
  std::string request;
};

struct RequestBatch {
  std::uint64_t gateway = 0;
  // They are for this holder only, and not to be carried out after this time.
  std::uint64_t epoch = 0;
  std::int64_t until_us = 0;
  std::vector<ForwardedRequest> asks;

  using Proto = pb::RequestBatch;
};

void map_fields(RequestBatch& value, pb::RequestBatch& message, Mapping mapping);

struct Reply {
  enum class Presence : std::uint8_t { kHere, kNotHere, kOnItsWay };

  std::uint64_t ticket = 0;
  // Of the NPC asked about. For a FindNpcs or a SpawnNpc, kOnItsWay is of any that it names.
  Presence presence = Presence::kHere;
  // A v1::Answer, if the request was carried out.
  std::string answer;
  // How many of those that a FindNpcs names are here.
  std::uint32_t named_here = 0;
};

struct ReplyBatch {
  std::uint32_t district = 0;
  std::vector<Reply> replies;

  using Proto = pb::ReplyBatch;
};

void map_fields(ReplyBatch& value, pb::ReplyBatch& message, Mapping mapping);

// Calls `send` with `list` holding one run of `items` after another, each fit for a message.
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
