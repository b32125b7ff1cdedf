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
#include "server/stream/link.h"
#include "server/stream/refusal.h"
#include "server/stream/request_ticket.h"

namespace townsfolk::v1 {
class Answer;
}

namespace townsfolk::stream {

class Avatars;

inline constexpr std::uint32_t kClientsMax = 10'000;
// A galloping horse.
inline constexpr float kPlayerSpeedDefaultMS = 15;

struct Options {
  // Tells clients one run of a server from the next.
  std::uint64_t epoch = 0;
  std::uint32_t clients_max = kClientsMax;
  // Receives what clients ask of the simulation. It comes back in Changes::commands.
  std::function<void(const proto::Command&)> give_command;
  // Told of each client that the server turns out, if set.
  std::function<void(const proto::Closing&)> on_close;
  // Given the requests that are not about avatars, views, tokens or orders.
  RequestSink on_request;
  // The most that a client may do. `local` is as given to connect(). An error's message goes to the
  // client, and kDeadlineExceeded means that the token has expired. If this is not set, a local
  // client is a director, and any other a player.
  std::function<absl::StatusOr<proto::Grant>(std::string_view token, bool local)> admit;
  float player_speed_max_m_s = kPlayerSpeedDefaultMS;
  // If set, it is told of each command that would change the town for good, just before that is
  // passed on, and may refuse it. The receipt has no answer yet.
  std::function<Verdict(const RequestTicket&, const proto::CallerKey&, proto::Receipt)> keep;
  // Guests' avatars are numbered round and round in this range, which must exceed clients_max.
  proto::AvatarId first_guest_id = proto::kAvatarIdChosenMax + 1;
  std::uint32_t guest_id_count = proto::kAvatarIdChosenMax;
};

// Serves the protocol to many clients, from nothing but the changes. It has no socket and no
// clock: times are the caller's, in microseconds. Calls must not overlap.
class Stream {
 public:
  // `world` must outlive the stream.
  static absl::StatusOr<std::unique_ptr<Stream>> create(const proto::WorldInfo& world,
                                                        Options options);
  ~Stream();

  // The id and the link are in use until the stream calls the link's close(), which it does at
  // once if it is full. `local` is for Options::admit.
  std::optional<ClientId> connect(Link& link, bool local);
  void receive(ClientId client, std::string_view bytes, std::int64_t now_us);
  // The peer hung up, or the link failed.
  void disconnect(ClientId client);
  void close_all();
  // Takes a whole message, which goes with the next frames unless the asker has left.
  void answer(const RequestTicket& asker, std::string_view framed);
  // The same, and it fills in the request's id.
  void answer(const RequestTicket& asker, v1::Answer unframed);
  // Sends such answers now.
  void send_answers();
  // Before any client connects: the commands that an earlier run of the server answered.
  void remember(const std::map<proto::CallerKey, proto::Receipts>& receipts);
  // Goes on with the successor's world from that world's first changes. Each client is welcomed
  // again, or else closed.
  void reload(std::unique_ptr<Stream> successor);

  // Takes every tick's changes, in order; the first before any client connects.
  void apply(const proto::Changes& changes);
  // Tells clients how many times its usual rate the calendar runs at, from the last changes on.
  void set_calendar_speed(std::uint32_t speed);
  // From kTicksPerFrame to kTicksPerFrameMax. Each view takes it up after its next frame.
  void set_ticks_per_frame(int ticks);
  // Sends frames as of the last changes. A caller that is behind may apply several first.
  // `truth`, if given, is of the same tick.
  void send_frames(std::int64_t tick_due_us, const proto::Truth* truth = nullptr);
  // Sends a few milliseconds' worth of the frames that directors relay, and says whether any are
  // left. Call it after send_frames() until none are, or the next changes come, and read the
  // sockets in between.
  bool relay_some();
  // Whether, as of the last frames, some client is waiting for a sample.
  bool wants_truth() const;

  // Gives the position of each that is out of doors.
  void for_each_npc(const std::function<void(glm::vec3)>& visit) const;
  // For a gateway, whose clients' directors may be at other gateways.
  Avatars& avatars();
  const Counters& counters() const;
  std::size_t client_count() const;
  // Those that directors own, and the views that they relay.
  std::size_t directed_avatar_count() const;
  std::size_t relayed_view_count() const;
  // The NPCs that there is room for without taking more memory.
  std::size_t npc_capacity() const;
  // The avatars, open events and NPCs that are near enough to a view to be in the interest lists.
  std::size_t tracked_count() const;

 private:
  struct State;
  explicit Stream(std::unique_ptr<State> state);

  void close(ClientId client, const proto::Closing& closing);
  void count(const proto::Closing& closing);

  std::unique_ptr<State> state_;
};

}  // namespace townsfolk::stream
