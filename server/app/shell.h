#pragma once

#include <absl/status/status.h>

#include <atomic>
#include <functional>
#include <string>
#include <thread>

#include "server/app/ports.h"

namespace townsfolk::app {

// What every kind of server has round it: its ports, the network's thread, and its signals.
class Shell {
 public:
  // Make it before any other thread starts, as it blocks SIGHUP for all of them.
  // `metrics` is called on the network's thread, and only once the shell is open.
  Shell(const ServeOptions& options, std::function<std::string()> metrics);
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell() { stop_network(); }

  absl::Status listen();
  // The epoch, the limit on clients and who is admitted.
  stream::Options stream_options();
  // Until this call, a stop signal ends the process at once. The stream must outlast the shell.
  void open(stream::Stream& stream, std::string summary);
  // Before open(). The check is called on the network's thread, and gives why /readyz is 503.
  void set_readiness_check(std::function<std::optional<std::string>()> check) {
    readiness_check_ = std::move(check);
  }
  bool is_stopping() const { return stopping_; }
  // True once after each SIGHUP, or run of them. The shell reloads the keys and the certificate.
  bool take_reload_request() { return reload_requested_.exchange(false); }
  // Says goodbye to the clients. The second waits until they have heard.
  void close_network();
  void stop_network();

  net::Network& network() { return ports_.network(); }
  Security& security() { return ports_.security(); }

 private:
  std::optional<std::string> unreadiness() const;
  void reload();
  void stop();

  const ServeOptions& options_;
  std::atomic<bool> loading_ = true;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> reload_requested_ = false;
  bool closing_ = false;
  bool open_ = false;
  std::function<std::optional<std::string>()> readiness_check_;
  Ports ports_;
  std::thread network_thread_;
};

}  // namespace townsfolk::app
