#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tools/bench/processes/process.h"

namespace townsfolk::bench {

// Values by series, named as in /metrics: `name` or `name{label="value"}`.
using MetricValues = std::map<std::string, double>;

// `townsfolk serve`, or `gateway`, on free loopback ports.
class RunningServer {
 public:
  enum class Command { kServe, kGateway };

  // Returns once the server is ready. Throws, with its log, if it ends or takes too long.
  explicit RunningServer(std::vector<std::string> arguments, double timeout_s = 60);
  RunningServer(Command command, std::vector<std::string> arguments, double timeout_s = 60);
  // Runs another build of `townsfolk`.
  RunningServer(const std::string& program, Command command, std::vector<std::string> arguments,
                double timeout_s);

  Process& process() { return process_; }
  std::uint16_t game_port() const { return game_port_; }
  std::uint16_t http_port() const { return http_port_; }
  std::string game_address() const { return "127.0.0.1:" + std::to_string(game_port_); }
  MetricValues metrics() const;

 private:
  Process process_;
  std::uint16_t game_port_ = 0;
  std::uint16_t http_port_ = 0;
};

// The whole command line, for a run that is not expected to become ready.
std::vector<std::string> on_free_ports(RunningServer::Command command,
                                       std::vector<std::string> arguments);

// The numbers that `--json` printed, by JSON pointer: "/connected", "/join_ms/p50".
std::map<std::string, double> json_numbers(const Process& process);

}  // namespace townsfolk::bench
