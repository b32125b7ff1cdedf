#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/bench/load/load_run.h"
#include "tools/bench/turns/turns.h"

namespace townsfolk::bench {

// A running `townsfolk serve` with bots connected to it. Every method throws if the server fails.
class ServedTown {
 public:
  // Returns when the server is ready.
  ServedTown(const std::string& program, std::vector<std::string> arguments);

  Process& process() { return server_.process(); }

  // Starts `bot_program`, and returns when all its clients have connected.
  void connect_bots(const std::string& bot_program, int clients);
  // Sends a signal, such as SIGSTOP or SIGCONT, to the server and to the bots.
  void signal(int number);
  // Lets the server run for that long, and returns its mean costs for one tick.
  Costs measure_ticks(double seconds);
  // Waits until the server finishes its next save, and returns that save's pause and duration.
  Costs measure_save();
  // Stops the server with SIGTERM. Returns the CPU time of its shutdown and of its child processes,
  // since release 0.1.0 forks to save.
  double stop();
  double metric(const std::string& series) const { return server_.metrics().at(series); }

 private:
  RunningServer server_;
  std::optional<Process> bots_;
  int clients_ = 0;
};

void sleep_s(double seconds);

}  // namespace townsfolk::bench
