#include "server/app/process.h"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <random>
#include <utility>

#include "aoi/cpu_quota.h"
#include "server/app/log.h"
#include "server/net/transport/system.h"

namespace townsfolk::app {
namespace {

constexpr std::chrono::milliseconds kSighupPollPeriod{100};
// One thread reads the sockets and applies the changes, so more threads than these gain little.
constexpr int kStreamThreadsUsual = 8;
constexpr std::uint64_t kSpareSocketsMax = 500;
// A server with room for fewer clients than this gives a warning.
constexpr std::uint64_t kClientsExpected = 10'000;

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

Process::Process(const ServeOptions& options, Pages pages)
    : options_(options),
      pages_(std::move(pages)),
      ports_(options, {[this] { return why_not_ready(); },
                       [this] { return open_ ? std::optional(pages_.metrics()) : std::nullopt; }}) {
  // Each of these signals would end the process without a save. SIGPIPE comes when the log's reader
  // has gone, and SIGXFSZ when a file has reached its size limit.
  for (const int number : {SIGPIPE, SIGXFSZ, SIGUSR1, SIGUSR2, SIGIO}) std::signal(number, SIG_IGN);
  // Every later thread inherits this mask. A signal handler would interrupt their system calls.
  const sigset_t signals = only_sighup();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  host::Environment environment{
      net::now_us, {log_info, log_warning}, [this](auto work) { network().post(std::move(work)); }};
  metrics_.observe(environment);
  host_.emplace(std::move(environment), options.simulation);
}

absl::Status Process::listen() {
  helpers_ = network().start_helpers(
      options_.stream_threads != 0 ? options_.stream_threads
                                   : std::min(aoi::default_thread_count(), kStreamThreadsUsual));
  if (absl::Status status = ports_.listen(); !status.ok()) return status;
  network().on_stop_signal([this] { stop(); });
  network().repeat(kSighupPollPeriod, [this] {
    if (take_pending_sighup()) reload();
  });
  // The network thread has an arena of its own, so that it never takes the tick's workers.
  network_thread_ =
      std::thread([this] { tbb::task_arena(1).execute([this] { network().run(); }); });
  return absl::OkStatus();
}

stream::Options Process::stream_options() {
  // Some sockets are kept for HTTP, and for telling further clients that the server is full.
  const std::uint64_t sockets = net::raise_socket_limit();
  const std::uint64_t room = sockets - std::min(sockets / 10, kSpareSocketsMax);
  if (room < stream::kClientsMax) {
    (room < kClientsExpected ? log_warning : log_info)(
        fmt::format("there is room for only {} clients: raise `ulimit -Hn`", room));
  }
  std::random_device device;
  return {
      .epoch = std::uint64_t{device()} << 32 | device(),
      .clients_max = static_cast<std::uint32_t>(std::min<std::uint64_t>(room, stream::kClientsMax)),
      .on_close =
          [this](const proto::Closing& closing) {
            if (!close_warnings_.allows()) return;
            log_warning(fmt::format("closed a client ({}): {}", proto::name_of(closing.reason),
                                    closing.detail));
          },
      .admit = [this](std::string_view token,
                      bool local) { return security().admit(token, local); },
      .player_speed_max_m_s = options_.player_speed_max_m_s,
      .helpers = helpers_};
}

void Process::open(stream::Stream& stream, std::string summary) {
  loading_ = false;
  network().post([this, &stream, text = std::move(summary)] {
    network().admit_games(stream, options_.allowed_origins);
    open_ = true;
    log_info("ready: " + text);
    log_info(fmt::format("watch the town at {}", ports_.viewer_url()));
  });
}

void Process::close_network() {
  if (!std::exchange(closing_, true)) network().post([this] { network().shut_down(); });
}

void Process::stop_network() {
  if (!network_thread_.joinable()) return;
  close_network();
  network_thread_.join();
}

std::optional<std::string> Process::why_not_ready() const {
  if (!open_) return "loading";
  if (stopping_) return "stopping";
  return pages_.why_not_ready ? pages_.why_not_ready() : std::nullopt;
}

void Process::reload() {
  if (stopping_) return;
  log_info("SIGHUP: reading the files again");
  ports_.reload_secrets(/*even_if_unchanged=*/true);
  reload_requested_ = true;
}

void Process::stop() {
  log_info("stopping");
  // Loading can take a minute and cannot be interrupted, and no client is connected yet.
  if (loading_) std::_Exit(EXIT_SUCCESS);
  stopping_ = true;
}

}  // namespace townsfolk::app
