#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tools/bench/clusters/cluster.h"

namespace townsfolk::bench {

// Runs `townsfolk bot` until it is stopped.
class Bots {
 public:
  Bots(std::uint16_t port, int clients, const Flags& flags = {});

  // Stops the bots, and returns what `--json` printed, by JSON pointer. It passes on any error that
  // they logged.
  std::map<std::string, double> finish();

 private:
  Process process_;
};

}  // namespace townsfolk::bench
