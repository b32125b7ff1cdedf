#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "proto/changes.h"
#include "proto/protocol.h"
#include "tools/sdk/cpp/track.h"

namespace townsfolk::client {

// The numbers of these enums are those on the wire, where a newer server may send more.
enum class ClientRole : std::uint8_t { kUnspecified, kSpectator, kPlayer, kDirector };
enum class Interaction : std::uint8_t { kGreet = 1, kTalk, kGive };
enum class Refusal : std::uint8_t {
  kNone,
  kNotAllowed,
  kBadValue,
  kNotFound,
  kUnknownKind,
  kNotNow,
  kForgotten,
  // The library's own: the connection ended, and the request may or may not have been carried out.
  kUnanswered = UINT8_MAX,
};
// Why everything leaves when a connection ends, or another Welcome comes.
inline constexpr auto kViewEnded = static_cast<proto::LeaveReason>(0);

using RequestId = std::uint32_t;
inline constexpr RequestId kNoRequest = 0;

struct Options {
  // Only watch: nobody sees, greets or avoids this player.
  bool spectator = false;
  // 0 takes the server's default.
  std::uint32_t bytes_per_second = 0;
  // A server that has no key needs none.
  std::string token;
  // To have less than the token or the address allows.
  ClientRole role = ClientRole::kUnspecified;
  // When the world is reloaded, get another Welcome and not a close.
  bool stay_on_reload = false;
  // The bytes come by way of a game server: skip what comes before a Welcome, and send nothing.
  bool relayed = false;
};

struct Pose {
  glm::vec3 position{};
  glm::vec3 velocity_m_s{};
  // From +x towards +z.
  float heading_rad = 0;
};

// Where the game should put a player who has a seat or is in a queue.
struct PlaceUse {
  glm::vec3 position{};
  float heading_rad = 0;
  // Empty in a queue.
  std::optional<std::uint32_t> seat;
  // In a queue: how many are before the player, and whether its turn has come.
  std::uint32_t ahead = 0;
  bool has_turn = false;
};

struct Answer {
  RequestId request = kNoRequest;
  Refusal refusal = Refusal::kNone;
  // The cause and the remedy, for a person to read.
  std::string detail;
  // Set if join_queue() or take_seat() was done.
  std::optional<PlaceUse> place_use;
};

// The contents of the server's Welcome. proto/townsfolk/v1/server.proto explains each field.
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
  std::vector<std::string> emotions;
  std::vector<std::string> expressions;
  ClientRole role = ClientRole::kUnspecified;
  std::optional<float> speed_max_m_s;
  std::optional<std::int64_t> expires_in_s;
  std::vector<proto::PropertyInfo> properties;
};

// The properties that are set, by name.
using Properties = std::map<std::string, proto::PropertyValue, std::less<>>;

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
  proto::EnterReason enter_reason = proto::EnterReason::kIntoView;
  proto::NameId role = 0;
  // An NpcId or an AvatarId.
  std::uint32_t id = 0;
  Track track;
  // The fields below are for NPCs only, as are `role` and `enter_reason`.
  proto::Doing doing;
  std::uint32_t appearance_seed = 0;
  // A creature's length when it is grown. 0 for a person.
  float length_m = 0;
  std::string name;
  Properties properties;
};

// An event at a place, such as a show, that is open and in view.
struct OpenEvent {
  Place place;
  // kNoNpc where a player performs, or nobody.
  proto::NpcId performer = proto::kNoNpc;
  proto::NameId activity = 0;
  proto::Tick opened_tick = 0;
  proto::AvatarId performing_avatar = proto::kNoAvatar;
};

struct FrameInfo {
  proto::Tick tick = 0;
  // When that tick was due, on the server's clock.
  std::int64_t server_time_us = 0;
  // The number of objects whose changes the byte budget held back.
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

// Receives events while the client reads bytes. The arguments are valid only during the call. A
// listener may read the client and make requests, but must not give it more bytes.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void on_welcome(const Welcome& /*welcome*/) {}
  virtual void on_enter(const Body& /*body*/) {}
  virtual void on_leave(const Body& /*body*/, proto::LeaveReason /*reason*/) {}
  // Its activity or its animation has changed.
  virtual void on_doing(const Body& /*npc*/) {}
  // Its `doing.feeling` has changed.
  virtual void on_feeling(const Body& /*npc*/) {}
  // A property has changed, or has become unset. `body` is null for a property of the world. There
  // is no call for the values that a body enters with.
  virtual void on_property(const Body* /*body*/, const std::string& /*name*/,
                           const proto::PropertyValue& /*value*/) {}
  virtual void on_npc_event(const proto::NpcEvent& /*event*/) {}
  virtual void on_event_enter(const OpenEvent& /*event*/) {}
  virtual void on_event_leave(const OpenEvent& /*event*/, proto::LeaveReason /*reason*/) {}
  // After all that the frame held.
  virtual void on_frame(const FrameInfo& /*frame*/) {}
  virtual void on_places(const std::vector<Place>& /*places*/) {}
  virtual void on_answer(const Answer& /*answer*/) {}
  virtual void on_sample(const Sample& /*sample*/) {}
};

}  // namespace townsfolk::client
