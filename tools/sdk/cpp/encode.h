#pragma once

#include <string>
#include <string_view>

#include "tools/sdk/cpp/types.h"

// Each function returns one ClientMessage with its length prefix.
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
std::string encode_join_queue(RequestId id, std::string_view place);
std::string encode_take_seat(RequestId id, std::string_view place,
                             std::optional<std::uint32_t> seat);
std::string encode_leave_place(RequestId id, std::string_view place);
std::string encode_renew(RequestId id, std::string_view token);

// The server disconnects a client that sends text that is not UTF-8.
bool is_utf8(std::string_view text);

}  // namespace townsfolk::client
