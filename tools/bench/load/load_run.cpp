#include "tools/bench/load/load_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <optional>
#include <thread>

namespace townsfolk::bench {
namespace {

// The limit allows for one tick more or less at the ends of a run.
constexpr double kRateHeldHz = 19.95;

void note_server(const ServerSpan& span, const std::string& name, const Report& report) {
  report.note(name + ".tick_mean", span.ms_per_tick("townsfolk_tick_duration_seconds_sum"), "ms");
  for (const char* phase : {"commands", "wake", "decide", "move", "interest", "react", "changes"}) {
    report.note(fmt::format("{}.phase_{}", name, phase),
                span.ms_per_tick(
                    fmt::format("townsfolk_phase_duration_seconds_sum{{phase=\"{}\"}}", phase)),
                "ms");
  }
  report.note(name + ".stream_mean", span.ms_per_tick("townsfolk_stream_duration_seconds_sum"),
              "ms");
  report.note(name + ".server_cpu", span.rise("process_cpu_seconds_total") / span.seconds, "cores");
  report.note(name + ".anchors_sent", span.rise("townsfolk_anchors_sent_total") / span.seconds,
              "a second");
}

void note_bots(const std::map<std::string, double>& bots, const std::string& name,
               const Report& report) {
  report.note(name + ".visible_mean", bots.at("/visible_mean"), "NPCs");
  report.note(name + ".bytes", bots.at("/bytes_per_visible_npc_s"),
              "a second for each visible NPC");
  report.note(name + ".bot_speed", bots.at("/speed_mean_m_s"), "m/s");
  for (const char* what : {"join", "frame_delay"}) {
    for (const char* quantile : {"p50", "p99"}) {
      report.note(fmt::format("{}.{}_{}", name, what, quantile),
                  bots.at(fmt::format("/{}_ms/{}", what, quantile)), "ms");
    }
  }
}

}  // namespace

double walking_share(const MetricValues& metrics) {
  return metrics.at("townsfolk_npcs_walking") / std::max(metrics.at("townsfolk_npcs"), 1.0);
}

void report_server(const ServerSpan& span, const std::string& name, Report& report) {
  note_server(span, name, report);
  report.at_least(name + ".ticks_per_s", span.ticks() / span.seconds, kRateHeldHz);
  report.at_least(name + ".ticks_within_50ms",
                  1 - span.rise("townsfolk_tick_overruns_total") / span.ticks(), 0.99);
}

LoadFigures run_load(const LoadPlan& plan, std::string_view row, Report& report) {
  const std::string name(row);
  LoadFigures figures{.walking_share_min = 1};
  std::optional<RunningServer> server;
  figures.start_s = time_ms([&] { server.emplace(plan.server_arguments, 600); }) / 1000;
  const double waited_ms = time_ms([&] {
    wait_until([&] { return walking_share(server->metrics()) >= plan.wait_for_walking_share; },
               120);
  });
  report.note(name + ".waited_for_walkers", waited_ms / 1000, "s");

  std::vector<std::string> bot_arguments = {"bot",       "--json",
                                            "--connect", server->game_address(),
                                            "--clients", std::to_string(plan.clients),
                                            "--for",     fmt::format("{}s", plan.duration_s)};
  bot_arguments.insert(bot_arguments.end(), plan.bot_arguments.begin(), plan.bot_arguments.end());
  if (plan.verify) bot_arguments.emplace_back("--verify");
  ServerSpan span{server->metrics()};
  Process bot(bot_arguments);
  span.seconds =
      time_ms([&] {
        for (int second = 0; second < plan.duration_s + 60 && !bot.has_ended(); ++second) {
          wait_until([&] { return bot.has_ended(); }, 1);
          span.after = server->metrics();
          figures.walking_share_min =
              std::min(figures.walking_share_min, walking_share(span.after));
        }
      }) /
      1000;
  const Process::Ending bot_ending = bot.wait(0);
  if (bot_ending.status != 0) fmt::print(stderr, "{}", bot.errors());
  server->process().signal(SIGTERM);
  figures.peak_memory_bytes = server->process().wait(30).peak_memory_bytes;

  const std::map<std::string, double> bots = json_numbers(bot);
  figures.server_cores = span.rise("process_cpu_seconds_total") / span.seconds;
  figures.compared = bots.at("/compared");
  figures.mismatches = bots.at("/mismatches");
  report_server(span, name, report);
  report.note(name + ".bot_cpu", bot_ending.cpu_s / span.seconds, "cores");
  note_bots(bots, name, report);
  report.at_least(name + ".clients_joined", bots.at("/joined"), plan.clients);
  report.at_most(name + ".clients_dropped", bots.at("/dropped"), 0);
  return figures;
}

}  // namespace townsfolk::bench
