#include "tools/bench/cluster/measuring.h"

#include <stdexcept>
#include <thread>

namespace townsfolk::bench {

void run_guarded(std::string_view name, void (*run)(Report&), Report& report) {
  try {
    run(report);
  } catch (const std::exception& error) {
    report.unmeasured(name, error.what());
  }
}

void sleep_s(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

std::vector<ServerSpan> watch_nodes(const std::vector<RunningServer*>& nodes, double seconds) {
  using Clock = std::chrono::steady_clock;
  std::vector<ServerSpan> spans(nodes.size());
  // A busy node is slow to answer, so each has its own times.
  std::vector<Clock::time_point> started(nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    spans[node].before = nodes[node]->metrics();
    started[node] = Clock::now();
  }
  sleep_s(seconds);
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    spans[node].after = nodes[node]->metrics();
    spans[node].seconds = std::chrono::duration<double>(Clock::now() - started[node]).count();
  }
  return spans;
}

double cores_of(const ServerSpan& span) {
  return span.rise("process_cpu_seconds_total") / span.seconds;
}

void await_walkers(const RunningServer& server) {
  if (wait_until([&] { return walking_share(server.metrics()) >= 0.9; }, kClusterPatienceS)) return;
  throw std::runtime_error("the people never set out");
}

double npcs_in_view_mean(const Audience& audience) {
  std::size_t sum = 0;
  for (std::size_t seat = 0; seat < audience.size(); ++seat)
    sum += audience.npcs_in_view(seat).size();
  return static_cast<double>(sum) / static_cast<double>(audience.size());
}

void report_census(const Census& census, const std::string& name, Report& report) {
  report.at_most(name + ".npcs_lost", census.lost, 0);
  report.at_most(name + ".npcs_doubled", census.extra, 0);
}

}  // namespace townsfolk::bench
