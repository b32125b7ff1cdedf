#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "tools/bench/processes/loopback.h"
#include "tools/sdk/cpp/client.h"

namespace townsfolk::v1 {
class Answer;
class ClientMessage;
class Relay;
class ServerMessage;
}  // namespace townsfolk::v1

namespace townsfolk::bench {

// A game server's one connection. A thread of its own reads it, acknowledges relays, times the
// answers, and applies some of the views with the client library, as their players would.
class GameLink {
 public:
  struct Tally {
    // From just before each request was written until its answer was read, by its kind.
    std::vector<double> order_ms;
    std::vector<double> other_ms;
    std::size_t refused = 0;
    std::size_t frames = 0;
    std::size_t relayed_bytes = 0;
    // Over the frames of the views that are applied.
    std::size_t frames_applied = 0;
    std::size_t npcs_seen = 0;
    std::size_t frames_broken = 0;
  };

  explicit GameLink(std::uint16_t port);
  ~GameLink();

  // The outdoor places, once they have come.
  std::vector<glm::vec3> fetch_places();
  // Gives it the next request id.
  void ask(v1::ClientMessage& message);
  std::size_t unanswered() const;
  std::size_t views_started() const { return views_started_; }
  // Since the last call.
  Tally take_tally();

 private:
  struct Asked {
    std::chrono::steady_clock::time_point at;
    bool is_order = false;
  };
  struct Player : client::Listener {
    client::Client client{*this};
  };

  void send(const v1::ClientMessage& message);
  void read_until_stopped();
  void take(const v1::ServerMessage& message);
  void take_answer(const v1::Answer& answer);
  void take_relay(const v1::Relay& relay);

  LoopbackSocket socket_;
  std::mutex writing_;
  // Guards all from here to the flags.
  mutable std::mutex mutex_;
  std::condition_variable page_came_;
  std::vector<glm::vec3> places_;
  std::uint32_t places_read_ = 0;
  bool places_ended_ = false;
  std::uint32_t last_id_ = 0;
  std::map<std::uint32_t, Asked> asked_;
  Tally tally_;
  std::atomic<std::size_t> views_started_ = 0;
  std::atomic<bool> stopping_ = false;

  // The reader's own.
  std::vector<bool> started_;
  std::map<proto::AvatarId, Player> players_;
  proto::Tick relayed_tick_ = 0;
  std::thread reader_;
};

}  // namespace townsfolk::bench
