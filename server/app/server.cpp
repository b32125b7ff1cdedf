#include "server/app/server.h"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <random>
#include <thread>

#include "cognition/schedule/time_text.h"
#include "server/app/desk.h"
#include "server/app/log.h"
#include "server/app/mailbox.h"
#include "server/app/metrics.h"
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

// One tick of the stream, on its way from the tick's thread to the network's.
struct Delivery {
  // The reports are of the last of these that has an edition, if any has.
  std::vector<ReloadOutcome> reloads;
  std::vector<TickReport> reports;
  Pace pace;
  std::vector<Reply> replies;
};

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
    const FileWatch::Time read_at = FileWatch::Time::clock::now();
    WorldPointer world = options_.load_world();
    if (!world) return absl::InvalidArgumentError("nothing was started: mend the world file");
    const stream::Options for_streams = stream_options();
    auto edition = Edition::prepare(world, for_streams);
    if (!edition.ok()) return edition.status();
    PacedTown town(world, options_.simulation);
    reloader_.emplace(
        std::move(world), read_at,
        Reloader::Options{options_.watch, for_streams, options_.reload_world,
                          [this](ReloadOutcome outcome) { reloads_.put(std::move(outcome)); }});
    open(*std::move(edition), town.advance({}, false).back().changes);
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
    viewer_address_ = *http;
    if (http->host == "0.0.0.0" || http->host == "::") viewer_address_.host = "127.0.0.1";
    return absl::OkStatus();
  }

  static absl::Status blame(std::string_view option, const absl::Status& status) {
    return {status.code(), fmt::format("{}: {}", option, std::string(status.message()))};
  }

  stream::Options stream_options() {
    // A tenth is kept for telling further clients that the server is full.
    const std::uint64_t room = net::raise_socket_limit() * 9 / 10;
    if (room < stream::kClientsMax) {
      log_warning(fmt::format("there is room for only {} clients: raise `ulimit -Hn`", room));
    }
    return {.epoch = random_epoch(),
            .clients_max =
                static_cast<std::uint32_t>(std::min<std::uint64_t>(room, stream::kClientsMax)),
            .give_command = [this](const proto::Command& command) { commands_.put(command); },
            .on_close = [this](const proto::Closing& closing) { log_closing(closing); },
            .on_request = [this](const stream::Asker& asker,
                                 const v1::Request& request) { desk_->take(asker, request); }};
  }

  // The first tick, which brings out the whole town, is part of starting and is not timed.
  void open(std::shared_ptr<Edition> edition, const proto::Changes& first) {
    edition_ = std::move(edition);
    stream_ = std::move(edition_->stream);
    stream_->apply(first);
    desk_.emplace(*stream_, *edition_, options_.watch,
                  Desk::Calls{[this](TownRequest request) { requests_.put(std::move(request)); },
                              [this] { return reloader_->ask(); }});
    loading_ = false;
    const std::string news = fmt::format(
        "ready: {} has {} NPCs, and it is {}", edition_->info.name, edition_->world->npc_count(),
        schedule::format_time_of_day(static_cast<std::int32_t>(first.time.second)));
    network_.post([this, news] {
      network_.admit_games(*stream_, options_.allowed_origins);
      open_ = true;
      log_info(news);
      log_info(fmt::format("watch the town at http://{}/", viewer_address_.text()));
    });
  }

  void keep_ticking(PacedTown& town) {
    Pacer pacer(net::now_us());
    while (!stopping_) {
      std::this_thread::sleep_for(std::chrono::microseconds(pacer.next_due_us() - net::now_us()));
      const Pacer::Start start = pacer.start_tick(net::now_us());
      Delivery delivery;
      for (const TownRequest& request : requests_.take_all())
        delivery.replies.push_back(request(town));
      delivery.reloads = reloads_.take_all();
      for (const ReloadOutcome& outcome : delivery.reloads) {
        if (outcome.edition) town.reload(outcome.edition->world);
      }
      delivery.reports = town.advance(commands_.take_all(), truth_wanted_);
      delivery.reports.back().start = start;
      delivery.pace = town.pace();
      if (deliveries_.put(std::move(delivery))) network_.post([this] { deliver(); });
    }
  }

  // From here on, the network's thread.

  // If it has fallen behind, it takes in every batch and makes frames only of the last.
  void deliver() {
    const std::int64_t started_us = net::now_us();
    const std::vector<Delivery> deliveries = deliveries_.take_all();
    for (const Delivery& delivery : deliveries) take_in(delivery);
    const TickReport& last = deliveries.back().reports.back();
    stream_->send_frames(last.start.due_us, last.truth ? &*last.truth : nullptr);
    truth_wanted_ = stream_->wants_truth();
    metrics_.record_stream_pass(net::now_us() - started_us);
  }

  void take_in(const Delivery& delivery) {
    for (const ReloadOutcome& outcome : delivery.reloads) {
      if (outcome.edition) {
        stream_->reload(std::move(outcome.edition->stream));
        edition_ = outcome.edition;
        log_info(fmt::format("reloaded {}", edition_->world->files.front().string()));
      }
      desk_->note_reload(outcome);
    }
    for (const TickReport& report : delivery.reports) {
      stream_->apply(report.changes);
      if (!report.idle) metrics_.record_tick(report);
      if (report.start.let_go_us > 0 && lateness_warnings_.allows()) {
        log_warning(fmt::format("the tick fell {} ms behind, and goes on from here",
                                report.start.let_go_us / 1000));
      }
    }
    stream_->set_calendar_speed(delivery.pace.town_ticks_per_tick());
    desk_->record(delivery.reports, delivery.pace);
    for (const Reply& reply : delivery.replies) stream_->answer(reply.asker, reply.framed);
  }

  net::HttpResponse answer(std::string_view path) const {
    for (const net::StaticFile& file : options_.viewer) {
      if (file.path == path) return {200, std::string(file.bytes), std::string(file.content_type)};
    }
    if (path == "/healthz") return {200, "ok\n"};
    if (path != "/readyz" && path != "/metrics") {
      return {404, "Not found. Try /, /metrics, /healthz or /readyz.\n"};
    }
    if (!open_) return {503, "loading\n"};
    if (path == "/readyz")
      return stopping_ ? net::HttpResponse{503, "stopping\n"} : net::HttpResponse{200, "ready\n"};
    return {200, metrics_.text(edition_->info, *stream_),
            "text/plain; version=0.0.4; charset=utf-8"};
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
  Mailbox<TownRequest> requests_;
  Mailbox<ReloadOutcome> reloads_;
  Mailbox<Delivery> deliveries_;
  std::optional<Reloader> reloader_;
  std::atomic<bool> loading_ = true;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> truth_wanted_ = false;

  // These pass to the network's thread when the server opens.
  net::Address viewer_address_;
  std::shared_ptr<Edition> edition_;
  std::unique_ptr<stream::Stream> stream_;
  std::optional<Desk> desk_;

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
