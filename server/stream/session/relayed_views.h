#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "server/stream/refusal.h"
#include "server/stream/session/feed.h"

namespace townsfolk::v1 {
class ServerMessage;
class SetViews;
}  // namespace townsfolk::v1

namespace townsfolk::stream {

// The views that one director relays. Their frames go in a few large messages, under one window.
class RelayedViews {
 public:
  RelayedViews(SharedState& shared, float range_max_m);
  ~RelayedViews();

  // Changes nothing if it refuses the request.
  Verdict set(const v1::SetViews& request);
  // For a reload: each view starts again in the new scene.
  void restart();
  void close();
  std::size_t size() const { return views_.size(); }

  // Call it after the views are refreshed. A round continues where the last one stopped, so no view
  // starves when rounds are cut short.
  void begin_round(std::int64_t tick_due_us);
  bool round_is_over() const { return rows_left_ == 0; }
  // Appends one write's worth of the round to SharedState::out. Returns false if it appended
  // nothing.
  bool append_some();
  RelayWindow& window() { return window_; }

 private:
  struct Relayed {
    proto::AvatarId avatar = proto::kNoAvatar;
    // The avatar's generation when the view was started. See Avatars::generation_of.
    std::uint64_t generation = 0;
    bool paused = false;
    // Not open while the view waits to start.
    Feed feed;
  };

  Relayed* find(proto::AvatarId avatar);
  void start(proto::AvatarId avatar, std::uint32_t bytes_per_second);
  void stop(proto::AvatarId avatar);
  void stop_removed_avatars();
  void skip_rest_of_round();
  // Writes the view's next message, if any, into `payload_`.
  void take_turn(Relayed& relayed);
  void welcome(Relayed& relayed);
  void add_payload(proto::AvatarId avatar);
  void end_message();

  SharedState& shared_;
  float range_max_m_;
  std::vector<Relayed> views_;
  absl::flat_hash_map<proto::AvatarId, std::uint32_t> rows_by_avatar_;
  std::uint64_t removals_seen_ = 0;
  std::size_t next_row_ = 0;
  std::size_t rows_left_ = 0;
  int starts_left_ = 0;
  std::int64_t due_us_ = 0;
  RelayWindow window_;
  std::unique_ptr<v1::ServerMessage> message_;
  std::size_t message_bytes_ = 0;
  std::string payload_;
};

}  // namespace townsfolk::stream
