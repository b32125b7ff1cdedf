#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/bench/processes/loopback.h"
#include "tools/bot/verify.h"
#include "tools/sdk/cpp/client.h"

namespace townsfolk::bench {

// Where a client stands, and what it does there.
struct Seat {
  glm::vec3 position{};
  float range_m = 50;
  bool verify = false;
  client::Options options{.spectator = true};
};

// What one client has seen, over all its connections.
struct Sightings {
  int welcomes = 0;
  // Connections that ended after a Welcome.
  int drops = 0;
  std::optional<proto::CloseReason> close_reason;
  std::uint64_t frames = 0;
  // NPCs that left the view from well inside it.
  int vanishings = 0;
  std::set<proto::NpcId> greeted_by;
  // When each cue was read, on the clock of net::now_us().
  std::map<std::string, std::int64_t> cues_at_us;
  bot::Verdict verdict;
  // The number of the latest samples in a row that compared some NPC and found no mismatch.
  int clean_samples = 0;

  // This member and those below it describe the current connection.
  bool has_whole_view = false;
  proto::AvatarId avatar = proto::kNoAvatar;
  client::ClientRole role = client::ClientRole::kUnspecified;
};

// A client that stands where it is put. When its connection ends it tries the next port, as a game
// would behind a load balancer.
class Onlooker final : private client::Listener {
 public:
  Onlooker(Seat seat, std::vector<std::uint16_t> ports, std::size_t first_port);

  // Connects if need be, reads what has come, and answers.
  void take_turn();
  void move_to(glm::vec3 position);

  const Sightings& sightings() const { return sightings_; }
  void forget_clean_samples() { sightings_.clean_samples = 0; }
  // Where each NPC, or else each other player, is as of the last frame.
  std::map<std::uint32_t, glm::vec3> in_view(client::Body::Kind kind) const;

 private:
  bool connect();
  void hang_up();
  glm::vec3 position_of(const client::Body& body) const;

  void on_welcome(const client::Welcome& welcome) override;
  void on_leave(const client::Body& body, proto::LeaveReason reason) override;
  void on_npc_event(const proto::NpcEvent& event) override;
  void on_frame(const client::FrameInfo& frame) override;
  void on_sample(const client::Sample& sample) override;

  Seat seat_;
  std::vector<std::uint16_t> ports_;
  std::size_t next_port_;
  std::int64_t next_connect_at_us_ = 0;
  std::int64_t next_sample_at_us_ = 0;
  std::optional<LoopbackSocket> socket_;
  std::optional<client::Client> client_;
  Sightings sightings_;
};

}  // namespace townsfolk::bench
