#include "server/app/server.h"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <random>
#include <thread>
#include <utility>

#include "cognition/schedule/time_text.h"
#include "server/app/desk.h"
#include "server/app/log.h"
#include "server/app/mailbox.h"
#include "server/app/metrics.h"
#include "server/app/ports.h"
#include "server/app/throttle.h"
#include "server/net/system.h"

namespace townsfolk::app {
namespace {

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
    if (absl::Status status = ports_.listen(); !status.ok()) return status;
    network_.on_stop_signal([this] { stop(); });
    // In an arena of its own, the stream never takes the tick's workers.
    network_thread_ =
        std::thread([this] { tbb::task_arena(1).execute([this] { network_.run(); }); });
    return absl::OkStatus();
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
                                 const v1::Request& request) { desk_->take(asker, request); },
            .admit = [this](std::string_view token,
                            bool local) { return ports_.security().admit(token, local); },
            .player_speed_max_m_s = options_.player_speed_max_m_s};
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
      log_info(fmt::format("watch the town at {}", ports_.viewer_url()));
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
    if (relaying_) metrics_.record_stream_pass(pass_us_);
    const std::int64_t started_us = net::now_us();
    const std::vector<Delivery> deliveries = deliveries_.take_all();
    for (const Delivery& delivery : deliveries) take_in(delivery);
    const TickReport& last = deliveries.back().reports.back();
    stream_->send_frames(last.start.due_us, last.truth ? &*last.truth : nullptr);
    truth_wanted_ = stream_->wants_truth();
    pass_us_ = net::now_us() - started_us;
    if (!std::exchange(relaying_, true)) network_.post([this] { relay(); });
  }

  // A piece at a time, so that commands are read and answered meanwhile.
  void relay() {
    const std::int64_t started_us = net::now_us();
    relaying_ = stream_->relay_some();
    pass_us_ += net::now_us() - started_us;
    if (relaying_) {
      network_.post([this] { relay(); });
    } else {
      metrics_.record_stream_pass(pass_us_);
    }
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

  std::optional<std::string> unreadiness() const {
    if (!open_) return "loading";
    if (stopping_) return "stopping";
    return std::nullopt;
  }

  std::optional<std::string> metrics_text() {
    if (!open_) return std::nullopt;
    return metrics_.text(edition_->info, *stream_, ports_.security());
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
  std::shared_ptr<Edition> edition_;
  std::unique_ptr<stream::Stream> stream_;
  std::optional<Desk> desk_;

  bool open_ = false;
  bool relaying_ = false;
  std::int64_t pass_us_ = 0;
  Metrics metrics_;
  Throttle close_warnings_{1'000'000};
  Throttle lateness_warnings_{10'000'000};
  Ports ports_{options_, {[this] { return unreadiness(); }, [this] { return metrics_text(); }}};
  net::Network& network_ = ports_.network();
  std::thread network_thread_;
};

}  // namespace

absl::Status serve(const ServeOptions& options) {
  // A log reader that goes away must not take the town with it.
  std::signal(SIGPIPE, SIG_IGN);
  return Server(options).run();
}

}  // namespace townsfolk::app
