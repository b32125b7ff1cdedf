#include "tools/bench/served/served_town.h"

#include <fmt/core.h>

#include <csignal>
#include <stdexcept>
#include <thread>

namespace townsfolk::bench {
namespace {

constexpr double kServerTimeoutS = 300;
// Each reading of the metrics costs the server CPU time, so waits read them rarely.
constexpr double kMetricsPollS = 0.2;

}  // namespace

void sleep_s(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

ServedTown::ServedTown(const std::string& program, std::vector<std::string> arguments)
    : server_(program, RunningServer::Command::kServe, std::move(arguments), kServerTimeoutS) {}

void ServedTown::connect_bots(const std::string& bot_program, int clients) {
  clients_ = clients;
  bots_.emplace(bot_program,
                std::vector<std::string>{"bot", "--connect", server_.game_address(), "--clients",
                                         std::to_string(clients), "--for", "1d"});
  const auto connected = [&] {
    sleep_s(kMetricsPollS);
    return metric("townsfolk_clients") == clients;
  };
  if (!wait_until(connected, 30)) {
    throw std::runtime_error("the bots did not all connect:\n" + bots_->errors());
  }
}

void ServedTown::signal(int number) {
  process().signal(number);
  if (bots_) bots_->signal(number);
}

Costs ServedTown::measure_ticks(double seconds) {
  ServerSpan span{server_.metrics()};
  sleep_s(seconds);
  span.after = server_.metrics();
  if (span.after.at("townsfolk_clients") != clients_) {
    throw std::runtime_error("the server lost some of its bots:\n" + process().errors());
  }
  if (span.after.at("townsfolk_overload_level") > 0) {
    fmt::print(stderr,
               "#   the server is overloaded and does less work, so these figures mislead\n");
  }
  return {{"tick_ms", span.ms_per_tick("townsfolk_tick_duration_seconds_sum")},
          {"stream_ms", span.ms_per_tick("townsfolk_stream_duration_seconds_sum")},
          {"cpu_per_tick_ms", span.ms_per_tick("process_cpu_seconds_total")}};
}

Costs ServedTown::measure_save() {
  const std::string saves = "townsfolk_saves_total{result=\"ok\"}";
  ServerSpan span{server_.metrics()};
  const auto saved = [&] {
    sleep_s(kMetricsPollS);
    span.after = server_.metrics();
    return span.rise(saves) > 0;
  };
  if (!wait_until(saved, kServerTimeoutS)) {
    throw std::runtime_error("the server did not save:\n" + process().errors());
  }
  return {{"save_pause_ms", span.after.at("townsfolk_save_pause_seconds") * 1000},
          {"save_s", span.after.at("townsfolk_save_duration_seconds")}};
}

double ServedTown::stop() {
  // This clock leaves out child processes, and the one at the end includes them.
  const double cpu_before_s = process().cpu_s();
  process().signal(SIGTERM);
  const Process::Ending ending = process().wait(kServerTimeoutS);
  if (ending.status != 0) {
    throw std::runtime_error("the server did not stop cleanly:\n" + process().errors());
  }
  return ending.cpu_s - cpu_before_s;
}

}  // namespace townsfolk::bench
