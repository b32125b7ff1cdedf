#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "proto/changes.h"
#include "proto/grant.h"
#include "proto/protocol.h"
#include "proto/world_info.h"
#include "server/stream/refusal.h"

namespace townsfolk::v1 {
class Answer;
class Place;
class Point;
}  // namespace townsfolk::v1

// The server's messages other than frames and samples. Each is appended with its length prefix.
namespace townsfolk::stream {

struct WelcomeDetails {
  std::uint64_t epoch = 0;
  proto::AvatarId avatar = proto::kNoAvatar;
  std::uint32_t bytes_per_second = 0;
  float view_range_max_m = proto::kViewRangeMaxM;
  // A relayed view leaves this field and those after it unset.
  std::optional<proto::Role> role;
  std::optional<float> speed_max_m_s;
  std::optional<std::int64_t> expires_in_s;
  bool resumed = false;
};

// The role's number in v1::ClientRole.
constexpr int wire_role(proto::Role role) { return static_cast<int>(role) + 1; }

void append_welcome(const proto::WorldInfo& world, const WelcomeDetails& details, std::string& out);
void append_pong(std::int64_t client_time_us, std::int64_t server_time_us, std::string& out);
void append_places(const proto::WorldInfo& world, proto::PlaceId first, std::uint32_t count,
                   std::string& out);
void append_close(const proto::Closing& closing, std::string& out);

// Each overload returns an Answer with its length prefix.
std::string frame_answer(std::uint32_t request_id, const Verdict& verdict);
std::string frame_answer(std::uint32_t request_id, const proto::Outcome& outcome);
std::string frame_answer(std::uint32_t request_id, v1::Answer answer);

void write_point(glm::vec3 point, v1::Point& message);
void write_place(const proto::WorldInfo& world, proto::PlaceId id, v1::Place& message);
// An upper bound on the bytes that write_place() writes.
std::size_t place_bytes_max(const proto::WorldInfo& world, proto::PlaceId id);

}  // namespace townsfolk::stream
