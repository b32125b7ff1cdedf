#include "tools/bench/clusters/bots.h"

#include <fmt/core.h>

#include <csignal>

namespace townsfolk::bench {

Bots::Bots(std::uint16_t port, int clients, const Flags& flags)
    : process_(joined({"bot", "--json", "--connect", fmt::format("127.0.0.1:{}", port), "--clients",
                       std::to_string(clients), "--for", "20min"},
                      flags)) {}

std::map<std::string, double> Bots::finish() {
  process_.signal(SIGTERM);
  if (process_.wait(kClusterPatienceS).status != 0) fmt::print(stderr, "{}", process_.errors());
  return json_numbers(process_);
}

}  // namespace townsfolk::bench
