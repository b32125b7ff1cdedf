#include "server/app/server.h"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <random>
#include <thread>
#include <utility>

#include "server/app/log.h"
#include "server/app/ports.h"
#include "server/app/service.h"
#include "server/net/system.h"

namespace townsfolk::app {
namespace {

constexpr std::chrono::milliseconds kLookForReloadEvery{150};

std::uint64_t random_epoch() {
  std::random_device device;
  return std::uint64_t{device()} << 32 | device();
}

// Gives a Service its threads, sockets, signals and clock. The caller's thread runs the ticks.
class Server {
 public:
  explicit Server(const ServeOptions& options) : options_(options) {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    if (!network_thread_.joinable()) return;
    close_network();
    network_thread_.join();
  }

  absl::Status run() {
    if (absl::Status status = listen(); !status.ok()) return status;
    service_.emplace(options_, host());
    if (absl::Status status = service_->start(); !status.ok()) return status;
    loading_ = false;
    network_.post([this] { admit_games(); });
    const std::jthread reloading([this](const std::stop_token& stop) { keep_reloading(stop); });
    keep_ticking();
    return service_->finish([this] { close_network(); });
  }

 private:
  void close_network() {
    if (!std::exchange(closing_, true)) network_.post([this] { network_.shut_down(); });
  }

  absl::Status listen() {
    if (absl::Status status = ports_.listen(); !status.ok()) return status;
    network_.on_stop_signal([this] { stop(); });
    // In an arena of its own, the stream never takes the tick's workers.
    network_thread_ =
        std::thread([this] { tbb::task_arena(1).execute([this] { network_.run(); }); });
    return absl::OkStatus();
  }

  Service::Host host() {
    // A tenth is kept for telling further clients that the server is full.
    const std::uint64_t room = net::raise_socket_limit() * 9 / 10;
    if (room < stream::kClientsMax) {
      log_warning(fmt::format("there is room for only {} clients: raise `ulimit -Hn`", room));
    }
    return {[this](std::function<void()> work) { network_.post(std::move(work)); },
            net::now_us,
            {.epoch = random_epoch(),
             .clients_max =
                 static_cast<std::uint32_t>(std::min<std::uint64_t>(room, stream::kClientsMax)),
             .admit = [this](std::string_view token, bool local) {
               return ports_.security().admit(token, local);
             }}};
  }

  void keep_ticking() {
    Pacer pacer(net::now_us());
    while (!stopping_) {
      std::this_thread::sleep_for(std::chrono::microseconds(pacer.next_due_us() - net::now_us()));
      service_->tick(pacer.start_tick(net::now_us()));
    }
  }

  void keep_reloading(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      service_->look_for_reload();
      std::this_thread::sleep_for(kLookForReloadEvery);
    }
  }

  // From here on, the network's thread.

  void admit_games() {
    network_.admit_games(service_->stream(), options_.allowed_origins);
    open_ = true;
    log_info("ready: " + service_->summary());
    log_info(fmt::format("watch the town at {}", ports_.viewer_url()));
  }

  std::optional<std::string> unreadiness() const {
    if (!open_) return "loading";
    if (stopping_) return "stopping";
    return std::nullopt;
  }

  std::optional<std::string> metrics_text() {
    if (!open_) return std::nullopt;
    return service_->metrics_text(ports_.security());
  }

  void stop() {
    log_info("stopping");
    // Loading can take a minute, cannot be broken off, and has nobody to say goodbye to.
    if (loading_) std::_Exit(EXIT_SUCCESS);
    stopping_ = true;
  }

  const ServeOptions& options_;
  std::optional<Service> service_;
  std::atomic<bool> loading_ = true;
  std::atomic<bool> stopping_ = false;
  bool closing_ = false;
  bool open_ = false;
  Ports ports_{options_, {[this] { return unreadiness(); }, [this] { return metrics_text(); }}};
  net::Network& network_ = ports_.network();
  std::thread network_thread_;
};

}  // namespace

absl::Status serve(const ServeOptions& options) {
  // A log reader that goes away must not take the town with it.
  std::signal(SIGPIPE, SIG_IGN);
  // Nor must a file that reaches its limit.
  std::signal(SIGXFSZ, SIG_IGN);
  return Server(options).run();
}

}  // namespace townsfolk::app
