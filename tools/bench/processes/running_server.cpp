#include "tools/bench/processes/running_server.h"

#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>

#include "tools/bench/processes/loopback.h"

namespace townsfolk::bench {
namespace {

std::uint16_t port_after(const std::string& log, const std::string& words) {
  return static_cast<std::uint16_t>(std::stoi(log.substr(log.find(words) + words.size())));
}

}  // namespace

std::vector<std::string> on_free_ports(RunningServer::Command command,
                                       std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {command == RunningServer::Command::kServe ? "serve" : "gateway", "--listen",
                    "127.0.0.1:0", "--http", "127.0.0.1:0"});
  return arguments;
}

RunningServer::RunningServer(std::vector<std::string> arguments, double timeout_s)
    : RunningServer(Command::kServe, std::move(arguments), timeout_s) {}

RunningServer::RunningServer(Command command, std::vector<std::string> arguments, double timeout_s)
    : RunningServer(townsfolk_program(), command, std::move(arguments), timeout_s) {}

RunningServer::RunningServer(const std::string& program, Command command,
                             std::vector<std::string> arguments, double timeout_s)
    : process_(program, on_free_ports(command, std::move(arguments))) {
  const auto ready = [this] { return process_.errors().find("info ready:") != std::string::npos; };
  wait_until([&] { return ready() || process_.has_ended(); }, timeout_s);
  const std::string log = process_.errors();
  if (!ready()) throw std::runtime_error("the server did not start:\n" + log);
  game_port_ = port_after(log, "game clients on 127.0.0.1:");
  http_port_ = port_after(log.substr(log.find("metrics on ")), "://127.0.0.1:");
}

MetricValues RunningServer::metrics() const {
  const std::string response = http_get(http_port_, "/metrics");
  std::istringstream lines(response.substr(response.find("\r\n\r\n") + 4));
  MetricValues values;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('#')) continue;
    const std::size_t space = line.rfind(' ');
    values[line.substr(0, space)] = std::stod(line.substr(space));
  }
  return values;
}

std::map<std::string, double> json_numbers(const Process& process) {
  const auto parsed = nlohmann::json::parse(process.output(), nullptr, false);
  if (!parsed.is_object()) throw std::runtime_error("no JSON came, but:\n" + process.errors());
  const nlohmann::json flat = parsed.flatten();
  std::map<std::string, double> numbers;
  for (const auto& [pointer, value] : flat.items()) {
    if (value.is_number()) numbers[pointer] = value;
  }
  return numbers;
}

}  // namespace townsfolk::bench
