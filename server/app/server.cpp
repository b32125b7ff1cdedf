#include "server/app/server.h"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <random>
#include <thread>

#include "cognition/schedule/time_text.h"
#include "server/app/log.h"
#include "server/app/mailbox.h"
#include "server/app/metrics.h"
#include "server/app/timed_town.h"
#include "server/net/network.h"
#include "server/net/system.h"

namespace townsfolk::app {
namespace {

// Lets a repeating warning through once in a while, so that no client can flood the log.
class Throttle {
 public:
  explicit Throttle(std::int64_t period_us) : period_us_(period_us) {}

  bool allows() {
    const std::int64_t now_us = net::now_us();
    if (now_us < next_us_) return false;
    next_us_ = now_us + period_us_;
    return true;
  }

 private:
  std::int64_t period_us_;
  std::int64_t next_us_ = 0;
};

std::uint64_t random_epoch() {
  std::random_device device;
  return std::uint64_t{device()} << 32 | device();
}

// The caller's thread runs the ticks. A second runs the sockets, the stream and the metrics. They
// share only the mailboxes and the flags.
class Server {
 public:
  explicit Server(const ServeOptions& options) : options_(options) {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    if (!network_thread_.joinable()) return;
    network_.post([this] { network_.shut_down(); });
    network_thread_.join();
  }

  absl::Status run() {
    if (absl::Status status = listen(); !status.ok()) return status;
    const std::shared_ptr<const world::World> world = options_.load_world();
    if (!world) return absl::InvalidArgumentError("nothing was started: mend the world file");
    if (absl::Status status = create_stream(*world); !status.ok()) return status;
    TimedTown town(world, options_.simulation);
    open(town.tick({}, false), world->npc_count());
    keep_ticking(town);
    return absl::OkStatus();
  }

 private:
  absl::Status listen() {
    const absl::StatusOr<net::Address> games = network_.listen_for_games(options_.games);
    if (!games.ok()) return blame("--listen", games.status());
    const absl::StatusOr<net::Address> http = network_.listen_for_http(
        options_.http, [this](std::string_view path) { return answer(path); });
    if (!http.ok()) return blame("--http", http.status());
    network_.on_stop_signal([this] { stop(); });
    // In an arena of its own, the stream never takes the tick's workers.
    network_thread_ =
        std::thread([this] { tbb::task_arena(1).execute([this] { network_.run(); }); });
    log_info(fmt::format("game clients on {}", games->text()));
    log_info(fmt::format("metrics on http://{}/metrics", http->text()));
    return absl::OkStatus();
  }

  static absl::Status blame(std::string_view option, const absl::Status& status) {
    return {status.code(), fmt::format("{}: {}", option, std::string(status.message()))};
  }

  absl::Status create_stream(const world::World& world) {
    world_info_ = world::describe_for_clients(world);
    // A tenth is kept for telling further clients that the server is full.
    const std::uint64_t room = net::raise_socket_limit() * 9 / 10;
    if (room < stream::kClientsMax) {
      log_warning(fmt::format("there is room for only {} clients: raise `ulimit -Hn`", room));
    }
    auto made = stream::Stream::create(
        world_info_,
        {.epoch = random_epoch(),
         .clients_max =
             static_cast<std::uint32_t>(std::min<std::uint64_t>(room, stream::kClientsMax)),
         .give_command = [this](const proto::Command& command) { commands_.put(command); },
         .on_close = [this](const proto::Closing& closing) { log_closing(closing); }});
    if (made.ok()) stream_ = *std::move(made);
    return made.status();
  }

  // The first tick, which brings out the whole town, is part of starting and is not timed.
  void open(const TickReport& first, std::uint32_t npc_count) {
    stream_->apply(first.changes);
    loading_ = false;
    const std::string news = fmt::format(
        "ready: {} has {} NPCs, and it is {}", world_info_.name, npc_count,
        schedule::format_time_of_day(static_cast<std::int32_t>(first.changes.time.second)));
    network_.post([this, news] {
      network_.admit_games(*stream_);
      open_ = true;
      log_info(news);
    });
  }

  void keep_ticking(TimedTown& town) {
    Pacer pacer(net::now_us());
    while (!stopping_) {
      std::this_thread::sleep_for(std::chrono::microseconds(pacer.next_due_us() - net::now_us()));
      const Pacer::Start start = pacer.start_tick(net::now_us());
      TickReport report = town.tick(commands_.take_all(), truth_wanted_);
      report.start = start;
      if (reports_.put(std::move(report))) network_.post([this] { deliver(); });
    }
  }

  // From here on, the network's thread.

  // If it has fallen behind, it takes in every batch and makes frames only of the last.
  void deliver() {
    const std::int64_t started_us = net::now_us();
    const std::vector<TickReport> reports = reports_.take_all();
    for (const TickReport& report : reports) {
      stream_->apply(report.changes);
      metrics_.record_tick(report);
      if (report.start.let_go_us > 0 && lateness_warnings_.allows()) {
        log_warning(fmt::format("the tick fell {} ms behind, and goes on from here",
                                report.start.let_go_us / 1000));
      }
    }
    const TickReport& last = reports.back();
    stream_->send_frames(last.start.due_us, last.truth ? &*last.truth : nullptr);
    truth_wanted_ = stream_->wants_truth();
    metrics_.record_stream_pass(net::now_us() - started_us);
  }

  net::HttpResponse answer(std::string_view path) const {
    if (path == "/healthz") return {200, "ok\n"};
    if (path != "/readyz" && path != "/metrics") {
      return {404, "Not found. Try /metrics, /healthz or /readyz.\n"};
    }
    if (!open_) return {503, "loading\n"};
    if (path == "/readyz")
      return stopping_ ? net::HttpResponse{503, "stopping\n"} : net::HttpResponse{200, "ready\n"};
    return {200, metrics_.text(world_info_, *stream_), "text/plain; version=0.0.4; charset=utf-8"};
  }

  void log_closing(const proto::Closing& closing) {
    if (!close_warnings_.allows()) return;
    log_warning(
        fmt::format("closed a client ({}): {}", proto::name_of(closing.reason), closing.detail));
  }

  void stop() {
    log_info("stopping");
    // Loading can take a minute, cannot be broken off, and has nobody to say goodbye to.
    if (loading_) std::_Exit(EXIT_SUCCESS);
    stopping_ = true;
  }

  const ServeOptions& options_;
  Mailbox<proto::Command> commands_;
  Mailbox<TickReport> reports_;
  std::atomic<bool> loading_ = true;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> truth_wanted_ = false;

  // These two pass to the network's thread when the server opens.
  proto::WorldInfo world_info_;
  std::unique_ptr<stream::Stream> stream_;

  bool open_ = false;
  Metrics metrics_;
  Throttle close_warnings_{1'000'000};
  Throttle lateness_warnings_{10'000'000};
  net::Network network_;
  std::thread network_thread_;
};

}  // namespace

absl::Status serve(const ServeOptions& options) {
  // A log reader that goes away must not take the town with it.
  std::signal(SIGPIPE, SIG_IGN);
  return Server(options).run();
}

}  // namespace townsfolk::app
