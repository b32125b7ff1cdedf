#pragma once

#include <absl/status/status.h>

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <thread>

#include "server/app/metrics.h"
#include "server/app/ports.h"
#include "server/host/instance/host.h"

namespace townsfolk::app {

// What every server process has: its signals, ports, network thread, metrics and host.
class Process {
 public:
  // Called on the network thread, and only after open().
  struct Pages {
    std::function<std::string()> metrics;
    // If it is set and returns a reason, /readyz answers 503 with that reason.
    std::function<std::optional<std::string>()> why_not_ready;
  };

  // Make it before any other thread starts, because it blocks SIGHUP for all of them.
  Process(const ServeOptions& options, Pages pages);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { stop_network(); }

  // Binds the ports, and starts the network thread.
  absl::Status listen();
  // The stream options that are the same in a single server and in a gateway.
  stream::Options stream_options();
  // Starts to serve game clients. Before this call, a stop signal ends the process at once. The
  // stream must exist until stop_network() has returned.
  void open(stream::Stream& stream, std::string summary);
  bool is_stopping() const { return stopping_; }
  // Returns true once after one or more SIGHUPs. The keys and the certificate are reloaded already.
  bool take_reload_request() { return reload_requested_.exchange(false); }
  // Tells the clients that the server is stopping.
  void close_network();
  // Calls close_network(), and waits until the network thread has ended.
  void stop_network();

  net::Network& network() { return ports_.network(); }
  Security& security() { return ports_.security(); }
  const Metrics& metrics() const { return metrics_; }
  host::Host& host() { return *host_; }

 private:
  std::optional<std::string> why_not_ready() const;
  void reload();
  void stop();

  const ServeOptions& options_;
  const Pages pages_;
  std::atomic<bool> loading_ = true;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> reload_requested_ = false;
  bool closing_ = false;
  bool open_ = false;
  Throttle close_warnings_{1'000'000};
  Metrics metrics_;
  Ports ports_;
  stream::Helpers helpers_;
  std::optional<host::Host> host_;
  std::thread network_thread_;
};

}  // namespace townsfolk::app
