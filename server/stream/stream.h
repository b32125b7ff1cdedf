#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string_view>

#include "proto/changes.h"
#include "proto/grant.h"
#include "proto/protocol.h"
#include "proto/receipt.h"
#include "proto/world_info.h"
#include "server/stream/counters.h"
#include "server/stream/helpers.h"
#include "server/stream/link.h"
#include "server/stream/refusal.h"
#include "server/stream/request_ticket.h"

namespace townsfolk::v1 {
class Answer;
}

namespace townsfolk::stream {

class Avatars;

inline constexpr std::uint32_t kClientsMax = 25'000;
// The speed of a galloping horse.
inline constexpr float kPlayerSpeedDefaultMS = 15;

struct Options {
  // Differs for each run of a server, so that clients can detect a restart.
  std::uint64_t epoch = 0;
  std::uint32_t clients_max = kClientsMax;
  // Receives the clients' commands for the simulation. They come back in Changes::commands.
  std::function<void(const proto::Command&)> give_command;
  // If set, it is called for each client that the server refuses or disconnects for a fault.
  std::function<void(const proto::Closing&)> on_close;
  // Receives the requests that are not about avatars, views, tokens or orders.
  RequestSink on_request;
  // Returns the most that a client may do. `local` is as given to connect(). An error's message
  // goes to the client, and kDeadlineExceeded means that the token has expired. If this is not set,
  // a local client is a director, and any other a player.
  std::function<absl::StatusOr<proto::Grant>(std::string_view token, bool local)> admit;
  float player_speed_max_m_s = kPlayerSpeedDefaultMS;
  // If set, it is called for each command that must survive a restart, just before the command is
  // passed on, and may refuse it. The receipt has no answer yet.
  std::function<Verdict(const RequestTicket&, const proto::CallerKey&, proto::Receipt)> keep;
  // Guests' avatars get their ids from this range, in a cycle. It must be larger than clients_max.
  proto::AvatarId first_guest_id = proto::kAvatarIdChosenMax + 1;
  std::uint32_t guest_id_count = proto::kAvatarIdChosenMax;
  // With none, the stream does all its work on the calling thread. Clients get the same bytes with
  // any number.
  Helpers helpers;
};

// Serves the protocol to many clients, using only the simulation's changes. It has no socket and no
// clock: times are the caller's, in microseconds. Calls must not overlap. The callbacks in Options
// run on the calling thread.
class Stream {
 public:
  // `world` must outlive the stream.
  static absl::StatusOr<std::unique_ptr<Stream>> create(const proto::WorldInfo& world,
                                                        Options options);
  ~Stream();

  // The id and the link are in use until the stream calls the link's close(). A full stream does
  // that at once. `local` is for Options::admit.
  std::optional<ClientId> connect(Link& link, bool local);
  void receive(ClientId client, std::string_view bytes, std::int64_t now_us);
  // Call this when the peer has closed the connection, or the link has failed.
  void disconnect(ClientId client);
  void close_all();
  // Takes a whole message. It is sent with the next frames, unless the client has left.
  void answer(const RequestTicket& ticket, std::string_view framed);
  // Like the other overload, but fills in the request's id and adds the length prefix.
  void answer(const RequestTicket& ticket, v1::Answer unframed);
  // Sends the queued answers now.
  void send_answers();
  // Restores the answers that an earlier run of the server gave. Call it before any client
  // connects.
  void remember(const std::map<proto::CallerKey, proto::Receipts>& receipts);
  // Switches to the successor's world. The next changes must be that world's first. Each client is
  // either welcomed again or closed.
  void reload(std::unique_ptr<Stream> successor);

  // Takes every tick's changes, in order. The first must come before any client connects.
  void apply(const proto::Changes& changes);
  // Tells clients how many times its usual rate the calendar runs at, from the last changes on.
  void set_calendar_speed(std::uint32_t speed);
  // From kTicksPerFrame to kTicksPerFrameMax. Each view uses it after its next frame.
  void set_ticks_per_frame(int ticks);
  // Sends frames as of the last changes. A caller that is behind may apply several first.
  // `truth`, if given, is of the same tick. A view beyond its scope waits for a later one.
  void send_frames(std::int64_t tick_due_us, const proto::Truth* truth = nullptr,
                   const proto::TruthScope& scope = {});
  // Sends a few milliseconds' worth of the frames that directors relay, and says whether any are
  // left. Call it after send_frames() until none are, or the next changes come, and read the
  // sockets in between.
  bool relay_some();
  // True if a client was waiting for a sample when the last frames were sent.
  bool wants_truth() const;
  // The ground that those clients' samples need.
  proto::TruthScope truth_scope() const;

  // Visits the position of each NPC that is outdoors.
  void for_each_npc(const std::function<void(glm::vec3)>& visit) const;
  // For a gateway, whose clients' directors may be at other gateways.
  Avatars& avatars();
  const Counters& counters() const;
  std::size_t client_count() const;
  // The number of avatars that directors own.
  std::size_t directed_avatar_count() const;
  std::size_t relayed_view_count() const;
  // The number of NPCs that fit without allocating more memory.
  std::size_t npc_capacity() const;
  // The number of avatars, open events and NPCs near a view that are in the interest lists.
  std::size_t tracked_count() const;

 private:
  struct State;
  explicit Stream(std::unique_ptr<State> state);

  void advance_sessions(std::int64_t tick_due_us);
  void close(ClientId client, const proto::Closing& closing);
  void count(const proto::Closing& closing);

  std::unique_ptr<State> state_;
};

}  // namespace townsfolk::stream
