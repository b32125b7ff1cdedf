#include "server/app/server.h"

#include <chrono>
#include <thread>
#include <utility>

#include "server/app/example_town.h"
#include "server/app/service.h"
#include "server/app/shell.h"
#include "server/net/system.h"

namespace townsfolk::app {
namespace {

constexpr std::chrono::milliseconds kLookForReloadEvery{150};

// Gives a Service its threads and its clock. The caller's thread runs the ticks.
class Server {
 public:
  explicit Server(const ServeOptions& options) : options_(options) {}

  absl::Status run() {
    if (absl::Status status = shell_.listen(); !status.ok()) return status;
    absl::Status started = start_service();
    if (saved_town_is_another_example(started)) {
      service_.reset();
      started = set_example_aside(options_.keeping.state_folder);
      if (started.ok()) started = start_service();
    }
    if (!started.ok()) return started;
    shell_.open(service_->stream(), service_->summary());
    const std::jthread reloading([this](const std::stop_token& stop) { keep_reloading(stop); });
    keep_ticking();
    return service_->finish([this] { shell_.close_network(); });
  }

 private:
  absl::Status start_service() {
    const auto post = [this](std::function<void()> work) {
      shell_.network().post(std::move(work));
    };
    service_.emplace(options_, Service::Host{post, net::now_us, shell_.stream_options()});
    return service_->start();
  }

  void keep_ticking() {
    Pacer pacer(net::now_us());
    while (!shell_.is_stopping()) {
      std::this_thread::sleep_for(std::chrono::microseconds(pacer.next_due_us() - net::now_us()));
      service_->tick(pacer.start_tick(net::now_us()));
    }
  }

  void keep_reloading(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (shell_.take_reload_request()) service_->ask_for_reload();
      service_->look_for_reload();
      std::this_thread::sleep_for(kLookForReloadEvery);
    }
  }

  const ServeOptions& options_;
  std::optional<Service> service_;
  Shell shell_{options_, [this] { return service_->metrics_text(shell_.security()); }};
};

}  // namespace

absl::Status serve(const ServeOptions& options) { return Server(options).run(); }

}  // namespace townsfolk::app
