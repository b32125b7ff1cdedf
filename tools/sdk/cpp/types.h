#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <string>
#include <vector>

#include "proto/changes.h"
#include "proto/protocol.h"
#include "tools/sdk/cpp/track.h"

namespace townsfolk::client {

// What the handshake tells. proto/townsfolk/v1/server.proto explains each field.
struct Welcome {
  std::uint64_t epoch = 0;
  std::string world_name;
  std::uint64_t world_hash = 0;
  std::uint32_t ticks_per_second = 0;
  std::uint32_t ticks_per_frame = 0;
  glm::vec3 low{};
  glm::vec3 high{};
  double day_length_s = 0;
  double sunrise_s = 0;
  double sunset_s = 0;
  std::vector<std::string> roles;
  std::vector<std::string> activities;
  std::vector<std::string> animations;
  std::uint32_t place_count = 0;
  proto::AvatarId avatar = proto::kNoAvatar;
  std::uint32_t bytes_per_second = 0;
  float view_range_max_m = 0;
  float view_margin_m = 0;
};

struct Place {
  proto::PlaceId id = 0;
  std::string name;
  std::vector<std::string> tags;
  glm::vec3 position{};
  float radius_m = 0;
  bool indoors = false;
  std::uint32_t slots = 0;
  float slot_ring_radius_m = 0;
};

// An NPC or another player, in view. Its indices are all within Welcome's tables.
struct Body {
  enum class Kind : std::uint8_t { kNone, kNpc, kAvatar };
  Kind kind = Kind::kNone;
  proto::NameId role = 0;
  // An NpcId or an AvatarId.
  std::uint32_t id = 0;
  Track track;
  // The rest is for NPCs only, as is `role`.
  proto::Doing doing;
  std::uint32_t appearance_seed = 0;
  std::string name;
};

// A show, or the like, that is open and in view.
struct OpenEvent {
  Place place;
  proto::NpcId performer = 0;
  proto::NameId activity = 0;
  proto::Tick opened_tick = 0;
};

struct FrameInfo {
  proto::Tick tick = 0;
  // When that tick was due, on the server's clock.
  std::int64_t server_time_us = 0;
  // How many things' news the byte budget held back.
  std::uint32_t waiting = 0;
};

// The server's true state round the view, at the replica's tick or just after.
struct Sample {
  proto::Tick tick = 0;
  glm::vec3 view_centre{};
  float view_range_m = 0;
  std::vector<proto::TrueNpc> npcs;
  std::vector<proto::NpcId> waiting;
};

// Told of things as bytes are received. The arguments last only for the call, during which the
// client may be read and asked to send, but not given more bytes.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void on_welcome(const Welcome& /*welcome*/) {}
  virtual void on_enter(const Body& /*body*/) {}
  virtual void on_leave(const Body& /*body*/, proto::LeaveReason /*reason*/) {}
  // Its activity or its animation has changed.
  virtual void on_doing(const Body& /*npc*/) {}
  virtual void on_npc_event(const proto::NpcEvent& /*event*/) {}
  virtual void on_event_enter(const OpenEvent& /*event*/) {}
  virtual void on_event_leave(const OpenEvent& /*event*/, proto::LeaveReason /*reason*/) {}
  // After all that the frame held.
  virtual void on_frame(const FrameInfo& /*frame*/) {}
  virtual void on_places(const std::vector<Place>& /*places*/) {}
  virtual void on_sample(const Sample& /*sample*/) {}
};

}  // namespace townsfolk::client
