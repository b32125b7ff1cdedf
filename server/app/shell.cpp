#include "server/app/shell.h"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <random>
#include <utility>

#include "server/app/log.h"
#include "server/net/system.h"

namespace townsfolk::app {

Shell::Shell(const ServeOptions& options, std::function<std::string()> metrics)
    : options_(options),
      ports_(options, {[this] { return unreadiness(); },
                       [this, text = std::move(metrics)] {
                         return open_ ? std::optional(text()) : std::nullopt;
                       }}) {
  // A log reader that goes away must not take the town with it.
  std::signal(SIGPIPE, SIG_IGN);
  // Nor must a file that reaches its limit.
  std::signal(SIGXFSZ, SIG_IGN);
}

absl::Status Shell::listen() {
  if (absl::Status status = ports_.listen(); !status.ok()) return status;
  network().on_stop_signal([this] { stop(); });
  // In an arena of its own, the stream never takes the tick's workers.
  network_thread_ =
      std::thread([this] { tbb::task_arena(1).execute([this] { network().run(); }); });
  return absl::OkStatus();
}

stream::Options Shell::stream_options() {
  // A tenth is kept for telling further clients that the server is full.
  const std::uint64_t room = net::raise_socket_limit() * 9 / 10;
  if (room < stream::kClientsMax) {
    log_warning(fmt::format("there is room for only {} clients: raise `ulimit -Hn`", room));
  }
  std::random_device device;
  return {
      .epoch = std::uint64_t{device()} << 32 | device(),
      .clients_max = static_cast<std::uint32_t>(std::min<std::uint64_t>(room, stream::kClientsMax)),
      .admit = [this](std::string_view token, bool local) {
        return security().admit(token, local);
      }};
}

void Shell::open(stream::Stream& stream, std::string summary) {
  loading_ = false;
  network().post([this, &stream, text = std::move(summary)] {
    network().admit_games(stream, options_.allowed_origins);
    open_ = true;
    log_info("ready: " + text);
    log_info(fmt::format("watch the town at {}", ports_.viewer_url()));
  });
}

void Shell::close_network() {
  if (!std::exchange(closing_, true)) network().post([this] { network().shut_down(); });
}

void Shell::stop_network() {
  if (!network_thread_.joinable()) return;
  close_network();
  network_thread_.join();
}

std::optional<std::string> Shell::unreadiness() const {
  if (!open_) return "loading";
  if (stopping_) return "stopping";
  return std::nullopt;
}

void Shell::stop() {
  log_info("stopping");
  // Loading can take a minute, cannot be broken off, and has nobody to say goodbye to.
  if (loading_) std::_Exit(EXIT_SUCCESS);
  stopping_ = true;
}

}  // namespace townsfolk::app
