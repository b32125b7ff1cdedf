#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/cluster/transport/nats.h"

namespace townsfolk::cluster {

// Passes messages of several kinds to another thread, in the order in which they arrived.
template <typename Kind>
class Inbox {
 public:
  struct Message {
    Kind kind;
    std::string bytes;
  };

  // The inbox must outlive the subscription. `wake`, if given, is called after each message.
  Nats::Handler handler(Kind kind, std::function<void()> wake = {}) {
    return [this, kind, woken = std::move(wake)](std::string_view bytes) {
      put(kind, bytes);
      if (woken) woken();
    };
  }

  std::vector<Message> take_all() {
    const std::lock_guard lock(mutex_);
    bytes_ = 0;
    return std::exchange(messages_, {});
  }

 private:
  // If the reader is this far behind, further messages are dropped, as if NATS had lost them.
  static constexpr std::size_t kBytesMax = 128'000'000;

  void put(Kind kind, std::string_view bytes) {
    const std::lock_guard lock(mutex_);
    bytes_ += bytes.size() + sizeof(Message);
    if (bytes_ <= kBytesMax) messages_.push_back({kind, std::string(bytes)});
  }

  std::mutex mutex_;
  std::vector<Message> messages_;
  std::size_t bytes_ = 0;
};

}  // namespace townsfolk::cluster
