#pragma once

#include "tests/cluster_end_to_end/border_town.h"

namespace townsfolk::bench {

inline Flags serve_line(const Flags& flags) {
  return on_free_ports(RunningServer::Command::kServe, flags);
}

inline Flags gateway_line(const Flags& flags) {
  return on_free_ports(RunningServer::Command::kGateway, flags);
}

// Runs a command that must exit by itself before it is ready, and returns its log.
inline std::string log_of_refusal(const Flags& line, int status) {
  Process process(line);
  EXPECT_EQ(process.wait(kClusterPatienceS).status, status) << process.errors();
  EXPECT_THAT(process.errors(), ::testing::Not(::testing::HasSubstr("ready:")));
  return process.errors();
}

}  // namespace townsfolk::bench
