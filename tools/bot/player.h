#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tools/bot/tally.h"
#include "tools/bot/walker.h"
#include "tools/sdk/cpp/client.h"

namespace townsfolk::bot {

// How often a player reports its position, with its acknowledgement in the same write.
inline constexpr std::int64_t kStepUs = 200'000;

enum class Manner : std::uint8_t {
  // Starts at a place of its own, and walks where NPCs walk.
  kWalk,
  // Starts at the same place as all the others, and walks about in sight of them.
  kGather,
  // Stands at a place of its own, and reports only once a second.
  kIdle,
};

struct PlayerOptions {
  float range_m = 50;
  bool verify = false;
  std::uint64_t seed = 1;
  // A token that names no avatar works for every player.
  std::string token;
  Manner manner = Manner::kWalk;
};

// One simulated player, with no socket and no clock. It starts at one of the world's places.
class Player final : private client::Listener {
 public:
  Player(std::uint32_t number, const PlayerOptions& options, std::int64_t now_us, Tally& tally);

  absl::Status receive(std::string_view bytes, std::int64_t now_us);
  // Moves the player, and returns the bytes to send. Call it every kStepUs, or sooner if it is
  // eager.
  std::string step(std::int64_t now_us);
  // True if the player cannot finish joining until its output is sent.
  bool eager() const { return eager_; }

  std::uint32_t players_in_view() const;
  const client::Client& client() const { return client_; }

 private:
  void on_welcome(const client::Welcome& welcome) override;
  void on_places(const std::vector<client::Place>& places) override;
  void on_frame(const client::FrameInfo& frame) override;
  void on_npc_event(const proto::NpcEvent& event) override;
  void on_sample(const client::Sample& sample) override;

  void ask_for_a_place();
  const client::Pose& pose() const { return wanderer_ ? wanderer_->pose() : walker_->pose(); }
  void move(float elapsed_s);
  void follow_npcs(float stride_s);

  std::uint32_t number_;
  PlayerOptions options_;
  Tally& tally_;
  std::int64_t started_at_us_;
  std::int64_t stepped_at_us_;
  // The time of the call in progress.
  std::int64_t now_us_;
  std::int64_t next_sample_at_us_;
  std::uint32_t places_asked_ = 0;
  bool awaiting_place_ = false;
  bool eager_ = true;
  bool joined_ = false;
  client::Client client_;
  std::optional<Walker> walker_;
  // If set, it moves the player in place of `walker_`.
  std::optional<Wanderer> wanderer_;
};

}  // namespace townsfolk::bot
