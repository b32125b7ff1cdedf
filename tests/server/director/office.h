#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "proto/framing.h"
#include "server/host/standalone/stream_sink.h"
#include "server/world/load.h"
#include "tools/sdk/cpp/client.h"
#include "townsfolk/v1/client.pb.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::test {

using FillRequest = std::function<void(v1::Request&)>;

// A player's replica, fed with whole messages from its own connection or through a relay.
struct Screen : client::Listener {
  void take(const std::string& framed);
  std::size_t npc_count() const { return client->replica().npc_count(); }
  std::optional<glm::vec3> where_is(proto::AvatarId avatar) const;

  std::optional<client::Client> client;
  int welcomes = 0;
  int frames = 0;
  std::size_t bytes = 0;
};

// What has come down one connection, read with nothing but the generated messages.
struct Inbox {
  void read(std::string_view bytes);

  proto::Deframer deframer{proto::kServerMessageBytesMax};
  v1::Welcome welcome;
  v1::Close closing;
  std::multimap<std::uint32_t, v1::Answer> answers;
  Screen own;
  std::map<proto::AvatarId, Screen> relayed;
  std::optional<proto::Tick> tick_to_ack;
};

struct Peer final : stream::Link, Inbox {
  bool send(std::string_view bytes) override {
    ++writes;
    read(bytes);
    return true;
  }
  void close() override { id.reset(); }

  std::optional<stream::ClientId> id;
  std::uint32_t last_request_id = 0;
  int writes = 0;
  bool acks = true;
};

inline constexpr std::string_view kOfficeWorld = R"(
format: 1
map: {size: [400, 100]}
places: [{name: plaza, at: [50, 50], radius: 10}, {name: yard, at: [350, 50], radius: 10}]
people:
  - {role: idler, count: 20, home: plaza, schedule: [{at: "05:00", go: plaza, do: stroll}]}
  - {role: carter, count: 5, home: yard, schedule: [{at: "05:00", go: yard, do: idle}]}
)";

// The real instance, sink and stream, joined as the server joins them but with no thread or socket.
class Office {
 public:
  explicit Office(std::string_view world = kOfficeWorld);
  explicit Office(const std::shared_ptr<const world::World>& world);

  // The token is a key of `grants`, or empty for a keyless client on loopback.
  Peer& connect(const std::string& token = "", const std::function<void(v1::Hello&)>& fill = {});
  void hang_up(Peer& peer) { stream().disconnect(*peer.id); }
  void say(Peer& peer, const v1::ClientMessage& message);
  void move(Peer& peer, float x, float z, float range_m = 50);
  // Gives it the next id, unless `fill` gives it another.
  v1::ClientMessage send(Peer& peer, const FillRequest& fill);
  // Runs until it is answered.
  v1::Answer ask(Peer& peer, const FillRequest& fill);
  void run(int ticks = 4);

  stream::Stream& stream() { return sink_.stream(); }
  const sim::Simulation& town() const { return instance_->town().simulation(); }

  std::map<std::string, proto::Grant> grants = {
      {"spectator", {proto::Role::kSpectator, 0, 250, "s", 3600}},
      {"player", {proto::Role::kPlayer, 7, 30, "p", 3600}},
      {"director", {proto::Role::kDirector, 0, 250, "d", 3600}}};
  // All that the town was given, and its avatars as those commands leave them.
  std::vector<proto::Command> given;
  std::map<proto::AvatarId, proto::PlaceAvatar> avatars;
  // Called in mid-round of the relayed views. False cuts the round short, as a late server does.
  std::function<bool()> between_pieces;

 private:
  void run_tick();
  void note(const proto::Command& command);

  stream::Options options_;
  std::shared_ptr<const world::World> world_;
  std::deque<Peer> peers_;
  // Work for the network thread.
  std::vector<std::function<void()>> posted_;
  host::Host host_{{.post = [this](auto work) { posted_.push_back(std::move(work)); }},
                   {.threads = 1}};
  host::StreamSink sink_{host_, {.request = [this] { return ++reloads_asked_; }}};
  host::Store no_store_;
  host::Host::Handle instance_;
  std::uint64_t reloads_asked_ = 0;
  std::uint64_t reloads_done_ = 0;
  std::int64_t now_us_ = 0;
};

FillRequest placing(std::vector<proto::AvatarId> ids, float x, float z = 50);
FillRequest removing(std::vector<proto::AvatarId> ids);
FillRequest viewing(std::vector<proto::AvatarId> ids,
                    v1::ViewAction action = v1::VIEW_ACTION_START);
FillRequest spawning(std::string like);

// "done", or the refusal's name, such as "NOT_FOUND".
std::string verdict_of(const v1::Answer& answer);

}  // namespace townsfolk::test
