#pragma once

#include <string>
#include <string_view>

#include "tools/sdk/cpp/types.h"

// Each gives one ClientMessage, after its length.
namespace townsfolk::client {

std::string encode_hello(const Options& options);
std::string encode_move(const Pose& pose, float view_range_m);
std::string encode_ack(proto::Tick tick);
std::string encode_ping(std::int64_t now_us);
std::string encode_places_request(proto::PlaceId first, std::uint32_t count);
std::string encode_sample_request();
std::string encode_interact(RequestId id, Interaction kind, proto::NpcId npc,
                            std::string_view text);
std::string encode_perform(RequestId id, bool performing);
std::string encode_renew(RequestId id, std::string_view token);

// The server hangs up on a message with any other text in it.
bool is_utf8(std::string_view text);

}  // namespace townsfolk::client
