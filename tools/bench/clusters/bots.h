#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tools/bench/clusters/cluster.h"

namespace townsfolk::bench {

// `townsfolk bot`, for as long as it is wanted.
class Bots {
 public:
  Bots(std::uint16_t port, int clients, const Flags& flags = {});

  // Stops them, and gives what `--json` printed, by JSON pointer. Passes on any complaint.
  std::map<std::string, double> finish();

 private:
  Process process_;
};

}  // namespace townsfolk::bench
