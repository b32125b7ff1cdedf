#include "server/app/server.h"

#include <fmt/core.h>

#include <chrono>
#include <thread>

#include "cognition/schedule/time_text.h"
#include "server/app/log.h"
#include "server/app/process.h"
#include "server/host/standalone/example_town.h"
#include "server/host/standalone/standalone_town.h"
#include "server/net/transport/system.h"

namespace townsfolk::app {
namespace {

constexpr std::chrono::milliseconds kReloadPollPeriod{150};

// Gives a StandaloneTown its threads. The caller's thread is the tick thread.
class Server {
 public:
  explicit Server(const ServeOptions& options) : options_(options) {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  // The network thread uses the town, so it must end first.
  ~Server() { process_.stop_network(); }

  absl::Status run() {
    if (absl::Status status = process_.listen(); !status.ok()) return status;
    const FileWatch::Time read_at = FileWatch::Time::clock::now();
    if (absl::Status status = start_town(); !status.ok()) return status;
    const sim::Simulation& town = town_->town().simulation();
    watch_.watch(town.world().files, read_at);
    process_.open(town_->sink().stream(),
                  fmt::format("{} has {} NPCs, and it is {}", town_->sink().world_info().name,
                              town.npc_count(), schedule::format_time_of_day(town.now().time_s())));
    const std::jthread reloading([this](const std::stop_token& stop) { run_reloads(stop); });
    run_rounds();
    return town_->finish([this] { process_.close_network(); });
  }

 private:
  absl::Status start_town() {
    const stream::Options stream_options = process_.stream_options();
    const auto start = [&] {
      return town_.emplace(process_.host(), options_.town, stream_options).start();
    };
    absl::Status status = start();
    if (!host::saved_town_is_another_example(status)) return status;
    town_.reset();
    status = host::set_example_aside(options_.town.storage.state_folder,
                                     process_.host().environment().log);
    return status.ok() ? start() : status;
  }

  void run_rounds() {
    host::Pacer pacer(net::now_us());
    Throttle warnings(10'000'000);
    while (!process_.is_stopping()) {
      std::this_thread::sleep_for(std::chrono::microseconds(pacer.next_due_us() - net::now_us()));
      const host::Pacer::Start start = pacer.start_tick(net::now_us());
      town_->run_round(start);
      if (start.lost_us == 0 || !warnings.allows()) continue;
      // Writing the log may block, which must not delay the tick.
      process_.network().post([lost_ms = start.lost_us / 1000] {
        log_warning(fmt::format("the tick fell {} ms behind, and goes on from here", lost_ms));
      });
    }
  }

  void run_reloads(const std::stop_token& stop) {
    host::Reloader& reloader = town_->reloader();
    while (!stop.stop_requested()) {
      if (process_.take_reload_request()) reloader.request();
      if (options_.town.watch && !reloader.is_pending() && watch_.saved()) reloader.request();
      const FileWatch::Time read_at = FileWatch::Time::clock::now();
      if (const auto files = reloader.load_if_requested()) watch_.watch(*files, read_at);
      std::this_thread::sleep_for(kReloadPollPeriod);
    }
  }

  const ServeOptions& options_;
  Process process_{options_,
                   {[this] { return process_.metrics().text(*town_, process_.security()); }}};
  std::optional<host::StandaloneTown> town_;
  FileWatch watch_;
};

}  // namespace

absl::Status serve(const ServeOptions& options) { return Server(options).run(); }

}  // namespace townsfolk::app
