#pragma once

#include <cstdint>
#include <string>

#include "proto/ids.h"
#include "proto/protocol.h"
#include "proto/world_info.h"

namespace townsfolk::v1 {
class Place;
class Point;
}  // namespace townsfolk::v1

// The server's messages other than frames and samples. Each is appended with its length prefix.
namespace townsfolk::stream {

struct Greeting {
  std::uint64_t epoch = 0;
  proto::AvatarId avatar = proto::kNoAvatar;
  std::uint32_t bytes_per_second = 0;
};

void append_welcome(const proto::WorldInfo& world, const Greeting& greeting, std::string& out);
void append_pong(std::int64_t client_time_us, std::int64_t server_time_us, std::string& out);
void append_places(const proto::WorldInfo& world, proto::PlaceId first, std::uint32_t count,
                   std::string& out);
void append_close(const proto::Closing& closing, std::string& out);

void write_point(glm::vec3 point, v1::Point& message);
void write_place(const proto::WorldInfo& world, proto::PlaceId id, v1::Place& message);
// No less than write_place() takes.
std::size_t place_bytes_max(const proto::WorldInfo& world, proto::PlaceId id);

}  // namespace townsfolk::stream
