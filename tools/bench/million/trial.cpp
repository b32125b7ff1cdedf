#include "tools/bench/million/trial.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <deque>
#include <fstream>
#include <glm/geometric.hpp>
#include <map>

#include "tools/bench/clusters/onlooker.h"
#include "tools/bench/harness/minds_section.h"
#include "tools/bench/served/contender.h"
#include "tools/bench/served/served_town.h"

namespace townsfolk::bench {
namespace {

// A town starts with everyone standing, and everyone free to talk.
constexpr int kSettleS = 30;
// The default time between saves, so that each trial has the same share of them.
constexpr int kTrialS = 60;
constexpr int kSpectators = 16;
constexpr float kOverlapM = 0.3F;

double disk_bytes_written(const Process& process) {
  std::ifstream io(fmt::format("/proc/{}/io", process.pid()));
  std::string key;
  for (double bytes = 0; io >> key >> bytes;) {
    if (key == "write_bytes:") return bytes;
  }
  throw std::runtime_error("this kernel does not count a process's writes");
}

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

// Spectators along the town's diagonal. They verify their replicas, and count NPCs who overlap.
class Spectators {
 public:
  Spectators(std::uint16_t port, double side_m) {
    for (int index = 0; index < kSpectators; ++index) {
      const auto along_m = static_cast<float>(side_m * (index + 0.5) / kSpectators);
      all_.emplace_back(Seat{.position = {along_m, 0, along_m}, .verify = true}, std::vector{port},
                        0);
    }
  }

  void watch_until(double end_s) {
    for (; seconds_now() < end_s; sleep_s(0.05)) {
      for (Onlooker& one : all_) one.take_turn();
    }
  }

  void count_overlaps() {
    for (const Onlooker& one : all_) {
      std::vector<glm::vec3> npcs;
      for (const auto& [id, at] : one.in_view(client::Body::Kind::kNpc)) npcs.push_back(at);
      std::ranges::sort(npcs, {}, [](glm::vec3 at) { return at.x; });
      seen_ += static_cast<double>(npcs.size());
      for (std::size_t i = 0; i < npcs.size(); ++i) {
        for (std::size_t j = i + 1; j < npcs.size() && npcs[j].x - npcs[i].x < kOverlapM; ++j)
          overlapping_ += glm::distance(npcs[i], npcs[j]) < kOverlapM ? 2 : 0;
      }
    }
  }

  void add_figures(TrialFigures& figures) const {
    if (seen_ == 0) throw std::runtime_error("the spectators saw nobody");
    figures.overlapping_share = overlapping_ / seen_;
    for (const Onlooker& one : all_) {
      const bot::Verdict& verdict = one.sightings().verdict;
      figures.mismatches += static_cast<double>(verdict.mismatches);
      figures.position_error_max_m =
          std::max<double>(figures.position_error_max_m, verdict.position_error_max_m);
    }
  }

 private:
  std::deque<Onlooker> all_;
  double seen_ = 0;
  double overlapping_ = 0;
};

// The release writes the town, so that it has no key that only this build knows. Gives the length
// of its side.
double write_town(const TrialPlan& plan, const std::filesystem::path& folder) {
  Process generator(old_program(), plain_town_arguments(folder, plan.npcs));
  if (generator.wait(600).status != 0) throw std::runtime_error(generator.errors());
  if (plan.has_minds) std::ofstream(folder / "world.yaml", std::ios::app) << kMindsSection;
  constexpr double kMapCellM = 4;
  std::string word;
  double rows = 0;
  std::ifstream(folder / "streets.map") >> word >> word >> word >> rows;
  return rows * kMapCellM;
}

// The server's own count leaves out the pause of a save.
double count_late_ticks(const ServerSpan& span, double tick_ms) {
  const auto pause_s = span.after.find("townsfolk_save_pause_seconds");
  const bool saves_are_late = pause_s != span.after.end() && pause_s->second * 1000 + tick_ms > 50;
  return span.rise("townsfolk_tick_overruns_total") +
         (saves_are_late ? span.rise(R"(townsfolk_saves_total{result="ok"})") : 0);
}

TrialFigures measure_under_load(RunningServer& server, int clients, double side_m) {
  constexpr int kBotsS = kSettleS + kTrialS + 1;
  Process bots({"bot", "--json", "--connect", server.game_address(), "--clients",
                std::to_string(clients), "--for", fmt::format("{}s", kBotsS)});
  Spectators spectators(server.game_port(), side_m);
  spectators.watch_until(seconds_now() + kSettleS);

  TrialFigures figures;
  ServerSpan span{server.metrics()};
  const double start_s = seconds_now();
  const double disk_before = disk_bytes_written(server.process());
  for (int second = 1; second <= kTrialS; ++second) {
    spectators.watch_until(start_s + second);
    span.after = server.metrics();
    span.seconds = seconds_now() - start_s;
    figures.overload = std::max(figures.overload, span.after.at("townsfolk_overload_level"));
    spectators.count_overlaps();
  }
  figures.disk_mb_per_s = (disk_bytes_written(server.process()) - disk_before) / 1e6 / span.seconds;
  figures.ticks_per_s = span.ticks() / span.seconds;
  figures.tick_ms = span.ms_per_tick("townsfolk_tick_duration_seconds_sum");
  figures.share_within_50_ms = 1 - count_late_ticks(span, figures.tick_ms) / span.ticks();
  figures.cores = span.rise("process_cpu_seconds_total") / span.seconds;
  figures.memory_gb = span.after.at("process_resident_memory_bytes") / 1e9;
  spectators.add_figures(figures);

  bots.wait(60);
  const std::map<std::string, double> tally = json_numbers(bots);
  figures.bots_lost = clients - tally.at("/joined") + tally.at("/dropped");
  figures.frames_per_s = tally.at("/frames") / clients / kBotsS;
  figures.bytes_per_visible_npc_s = tally.at("/bytes_per_visible_npc_s");
  return figures;
}

TrialFigures measure_trial(const TrialPlan& plan) {
  constexpr double kStartTimeoutS = 600;
  const TemporaryFolder folder;
  const double side_m = write_town(plan, folder.path());
  const Contender contender(plan.is_release ? old_program() : townsfolk_program());
  std::vector<std::string> arguments{folder.path() / "world.yaml"};
  if (plan.has_state) arguments.insert(arguments.end(), {"--state", contender.state_folder()});
  std::optional<RunningServer> server;
  const auto start = [&] {
    server.emplace(contender.select(), RunningServer::Command::kServe, arguments, kStartTimeoutS);
  };
  start();
  TrialFigures figures = measure_under_load(*server, plan.bots, side_m);
  if (!plan.kills) return figures;

  const double save_due_s = server->metrics().at("townsfolk_last_save_timestamp_seconds") +
                            kTrialS - server->metrics().at("townsfolk_save_duration_seconds");
  const Process bots({"bot", "--connect", server->game_address(), "--clients",
                      std::to_string(plan.bots), "--for", "1d"});
  sleep_s(std::max(0.0, save_due_s - seconds_now()));
  server->process().signal(SIGKILL);
  server->process().wait(60);
  figures.restart_s = time_ms(start) / 1000;
  return figures;
}

}  // namespace

std::string TrialPlan::name() const {
  return fmt::format("{}: {} NPCs{}{}, {} bots", is_release ? "release" : "this build", npcs,
                     has_minds ? " with minds" : "", has_state ? ", --state" : "", bots);
}

bool TrialFigures::holds_20_hz() const {
  return ticks_per_s >= 19.95 && share_within_50_ms >= 0.99 && overload == 0 && bots_lost == 0;
}

const TrialFigures& run_trial(const TrialPlan& plan) {
  static std::map<TrialPlan, TrialFigures> done;
  if (const auto known = done.find(plan); known != done.end()) return known->second;
  fmt::print(stderr, "#   {}\n", plan.name());
  const TrialFigures figures = measure_trial(plan);
  fmt::print(stderr,
             "#     {:.2f} ticks a second, of {:.1f} ms, {:.2f}% within 50 ms; overload {}; {:.3f} "
             "cores; {:.2f} GB; disk {:.1f} MB/s; {:.1f} frames a second; {} bots lost\n",
             figures.ticks_per_s, figures.tick_ms, figures.share_within_50_ms * 100,
             figures.overload, figures.cores, figures.memory_gb, figures.disk_mb_per_s,
             figures.frames_per_s, figures.bots_lost);
  return done[plan] = figures;
}

}  // namespace townsfolk::bench
