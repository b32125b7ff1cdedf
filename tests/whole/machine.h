#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/app/service.h"
#include "tests/whole/wire.h"

namespace townsfolk::whole {

// The real service on a fake clock and network. Its three threads take turns on the caller's.
class Machine {
 public:
  static constexpr std::uint32_t kClientsMax = 10;

  // The folder holds world.yaml. The state and the recordings go there too.
  Machine(std::filesystem::path folder, proto::Tick save_every_ticks);

  void start();
  // As SIGTERM does.
  void stop();
  // As SIGKILL does.
  void kill();
  bool is_up() const { return service_.has_value(); }

  // The turns of the three threads. The first waits until a tick is due.
  void tick();
  void serve(bool stormy, Dice& dice);
  void look_for_reload() { service_->look_for_reload(); }

  // Null while it is down. A token is "director", an avatar's id, or empty for a guest.
  std::shared_ptr<Wire> dial();

  std::int64_t now_us() const { return now_us_; }
  void skip(std::int64_t gap_us) { now_us_ += gap_us; }
  // Frames of the last tick bear this time.
  std::int64_t tick_due_us() const { return tick_due_us_; }
  const sim::Simulation& town() const { return service_->town().simulation(); }
  app::Pace pace() const { return service_->town().pace(); }
  stream::Stream& stream() { return service_->stream(); }
  // One series of /metrics.
  double metric(const std::string& series) const;

  std::filesystem::path state_folder() const { return folder_ / "state"; }
  // Of this run, or else the last.
  const std::filesystem::path& recording() const { return options_.keeping.record_file; }
  app::ServeOptions& options() { return options_; }

  // How long each turn of these two threads seems to take.
  std::int64_t tick_cost_us = 0;
  std::int64_t stream_cost_us = 0;

 private:
  void run_posted();
  void carry(Wire& wire, bool stormy, Dice& dice);

  std::filesystem::path folder_;
  app::ServeOptions options_;
  std::int64_t now_us_ = 0;
  std::int64_t tick_due_us_ = 0;
  // The service's first reading of the clock in a turn is followed by this much time.
  std::int64_t cost_due_us_ = 0;
  std::uint64_t starts_ = 0;
  app::Pacer pacer_{0};
  std::deque<std::function<void()>> posted_;
  std::vector<std::shared_ptr<Wire>> wires_;
  std::optional<app::Service> service_;
};

}  // namespace townsfolk::whole
