#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/app/metrics.h"
#include "server/app/server.h"
#include "server/host/standalone/standalone_town.h"
#include "tests/whole/wire.h"

namespace townsfolk::whole {

// A real StandaloneTown with a fake clock and network. The caller's thread does the work of the
// tick, network and reload threads in turn.
class Machine {
 public:
  static constexpr std::uint32_t kClientsMax = 10;

  // The folder holds world.yaml. The state and the recordings go there too.
  Machine(std::filesystem::path folder, proto::Tick save_every_ticks);

  void start();
  // Stops the server as SIGTERM does.
  void stop();
  // Ends the server as SIGKILL does.
  void kill();
  bool is_up() const { return town_.has_value(); }

  // The tick thread's turn. It first moves the clock on until a tick is due.
  void tick();
  // The network thread's turn.
  void serve(bool stormy, Dice& dice);
  // The reload thread's turn.
  void look_for_reload() { town_->reloader().load_if_requested(); }

  // Connects a client. Returns null while the server is down. A token is "director", an avatar's
  // id, or empty for a guest.
  std::shared_ptr<Wire> dial();

  std::int64_t now_us() const { return now_us_; }
  void skip(std::int64_t gap_us) { now_us_ += gap_us; }
  // The time that the last tick's frames carry.
  std::int64_t tick_due_us() const { return tick_due_us_; }
  const sim::Simulation& town() const { return town_->town().simulation(); }
  host::Pace pace() const { return town_->town().pace(); }
  stream::Stream& stream() { return town_->sink().stream(); }
  // Reads one series of /metrics.
  double metric(const std::string& series);

  std::filesystem::path state_folder() const { return folder_ / "state"; }
  // The recording of this run, or of the last one while the server is down.
  const std::filesystem::path& recording() const { return options_.town.storage.record_file; }
  app::ServeOptions& options() { return options_; }

  // How long each turn of the tick thread seems to take.
  std::int64_t tick_cost_us = 0;
  // How long each turn of the network thread seems to take.
  std::int64_t stream_cost_us = 0;

 private:
  void run_posted();
  void carry(Wire& wire, bool stormy, Dice& dice);

  std::filesystem::path folder_;
  app::ServeOptions options_;
  std::int64_t now_us_ = 0;
  std::int64_t tick_due_us_ = 0;
  // The time that passes after the server first reads the clock in a turn.
  std::int64_t cost_due_us_ = 0;
  std::uint64_t starts_ = 0;
  host::Pacer pacer_{0};
  std::deque<std::function<void()>> posted_;
  std::vector<std::shared_ptr<Wire>> wires_;
  std::optional<app::Metrics> metrics_;
  std::optional<host::Host> host_;
  std::optional<host::StandaloneTown> town_;
};

}  // namespace townsfolk::whole
