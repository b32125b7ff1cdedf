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
    // The time from just before each request was written until its answer was read, for orders and
    // for other requests.
    std::vector<double> order_ms;
    std::vector<double> other_ms;
    std::size_t refused = 0;
    std::size_t frames = 0;
    std::size_t relayed_bytes = 0;
    // These counts cover only the views that are applied.
    std::size_t frames_applied = 0;
    std::size_t npcs_seen = 0;
    std::size_t frames_broken = 0;
  };

  explicit GameLink(std::uint16_t port);
  ~GameLink();

  // Waits for the server's places, and returns the outdoor ones.
  std::vector<glm::vec3> fetch_places();
  // Sends the message with the next request id.
  void ask(v1::ClientMessage& message);
  std::size_t unanswered() const;
  std::size_t views_started() const { return views_started_; }
  // Returns the counts since the last call.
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
  // Guards the members from here to the atomic ones.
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

  // Only the reader thread uses the members from here on.
  std::vector<bool> started_;
  std::map<proto::AvatarId, Player> players_;
  proto::Tick relayed_tick_ = 0;
  std::thread reader_;
};

}  // namespace townsfolk::bench
