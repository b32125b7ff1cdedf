#include "server/app/shell.h"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <random>
#include <utility>

#include "server/app/log.h"
#include "server/net/system.h"

namespace townsfolk::app {
namespace {

constexpr std::chrono::milliseconds kLookForSighupEvery{100};

sigset_t only_sighup() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGHUP);
  return signals;
}

bool take_pending_sighup() {
  const sigset_t signals = only_sighup();
  const timespec no_wait{};
  return sigtimedwait(&signals, nullptr, &no_wait) == SIGHUP;
}

}  // namespace

Shell::Shell(const ServeOptions& options, std::function<std::string()> metrics)
    : options_(options),
      ports_(options, {[this] { return unreadiness(); },
                       [this, text = std::move(metrics)] {
                         return open_ ? std::optional(text()) : std::nullopt;
                       }}) {
  // Each would end the process with no save. The first two come from a log reader that has gone,
  // and from a file that has reached its limit.
  for (const int number : {SIGPIPE, SIGXFSZ, SIGUSR1, SIGUSR2, SIGIO}) std::signal(number, SIG_IGN);
  // Every later thread inherits this. A handler would interrupt their system calls instead.
  const sigset_t signals = only_sighup();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

absl::Status Shell::listen() {
  if (absl::Status status = ports_.listen(); !status.ok()) return status;
  network().on_stop_signal([this] { stop(); });
  network().repeat(kLookForSighupEvery, [this] {
    if (take_pending_sighup()) reload();
  });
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
  return readiness_check_ ? readiness_check_() : std::nullopt;
}

void Shell::reload() {
  if (stopping_) return;
  log_info("SIGHUP: reading the files again");
  ports_.take_up_secrets(/*even_if_unchanged=*/true);
  reload_requested_ = true;
}

void Shell::stop() {
  log_info("stopping");
  // Loading can take a minute, cannot be broken off, and has nobody to say goodbye to.
  if (loading_) std::_Exit(EXIT_SUCCESS);
  stopping_ = true;
}

}  // namespace townsfolk::app
