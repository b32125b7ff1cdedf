// Whole-server workloads that compare this build's `townsfolk` with another revision's.
// They use only commands, flags, metrics and world keys that release 0.1.0 has.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <utility>

#include "tools/bench/harness/minds_section.h"
#include "tools/bench/harness/temporary_folder.h"
#include "tools/bench/served/contender.h"
#include "tools/bench/served/served_town.h"

namespace townsfolk::bench {
namespace {

using Arguments = std::vector<std::string>;

constexpr int kLargeTownNpcs = 100'000;
// A resumed server first makes up for late ticks, and that is not measured.
constexpr double kResumeS = 0.3;
constexpr double kMeasureS = 2;
// A town starts with everyone standing, and needs this long to get going.
constexpr double kWarmUpS = 3;

// `tools/dev bench --against` passes its options in environment variables.
const char* option(const char* variable, const char* absent) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : absent;
}

// Applies --scale to a number of NPCs, creatures or clients.
int scaled(int count) {
  return std::max(1, static_cast<int>(count * std::stod(option("BENCH_SCALE", "1"))));
}

std::map<std::string, double> run_for_json(Process& process, double* cpu_s = nullptr) {
  const Process::Ending ending = process.wait(600);
  if (ending.status != 0) throw std::runtime_error("a command failed:\n" + process.errors());
  if (cpu_s != nullptr) *cpu_s = ending.cpu_s;
  return json_numbers(process);
}

// World files, which both programs read. The old program generates the town, so that it has no key
// that only the new program knows.
class WorldFiles {
 public:
  void add_town(int npcs) {
    Process generator(old_program(), plain_town_arguments(folder_.path(), scaled(npcs)));
    run_for_json(generator);
  }
  void add_text(const std::string& text) { std::ofstream(file(), std::ios::app) << text; }
  // A square sea at the map's corner, with one grazing fish for each m² and a hunter for each 50.
  // Returns the length of its side in metres.
  double add_reef(int fish) {
    const int grazers = scaled(fish);
    const double side_m = std::ceil(std::sqrt(grazers)) + 20;
    add_text(fmt::format(R"(
habitats:
  - {{name: reef, at: [{1}, {1}], size: [{0}, {0}], heights: [-5, 0], food: {2},
     sites: [{{kind: plants, at: [{1}, {1}], radius: 8, room: 100}}]}}
species:
  - {{name: damselfish, lives_in: water, count: {2}, cap: {3}, lifespan: 4d, length: 0.25,
     spawning: {{site: plants, brood: 7}}}}
  - {{name: grouper, lives_in: water, count: {4}, cap: {4}, lifespan: 4d, length: 0.7,
     schools: false, eats: damselfish, spawning: {{site: plants, brood: 3}}}}
)",
                         side_m, side_m / 2, grazers, grazers * 2, grazers / 50 + 1));
    return side_m;
  }
  std::string file() const { return folder_.path() / "world.yaml"; }

 private:
  TemporaryFolder folder_;
};

// Prepares one program for a workload, and returns the function that measures it.
using Workload = std::function<Turn(const Contender&)>;

// Each program first takes one turn that does not count, which fills the caches.
void compare(Report& report, const std::string& name, int rounds, const Workload& workload) {
  rounds = std::stoi(option("BENCH_ROUNDS", std::to_string(rounds).c_str()));
  const Contender old_contender(old_program());
  const Contender new_contender(townsfolk_program());
  fmt::print(stderr, "#   {}: starting and warming up\n", name);
  const Turn old_turn = workload(old_contender);
  const Turn new_turn = workload(new_contender);
  old_turn();
  new_turn();
  const auto show = [&](int round) {
    fmt::print(stderr, "#   {}: round {} of {}\n", name, round, rounds);
  };
  for (const auto& [cost, result] : compare_in_turns(rounds, old_turn, new_turn, show)) {
    report.verdict(fmt::format("{}.{}", name, cost),
                   fmt::format("old={:.4g} new={:.4g} ratio={:.3f} spread={:.3f}",
                               result.old_median, result.new_median, result.ratio, result.spread),
                   result.passes());
  }
}

// Both servers stay up for all rounds, and each is suspended outside its own turns. So a turn needs
// no start, and the two towns are at the same game time in each round.
Workload serving(const Arguments& arguments, int clients) {
  return [=](const Contender& contender) -> Turn {
    const auto town = std::make_shared<ServedTown>(contender.select(), arguments);
    town->signal(SIGSTOP);
    return [=, first_turn = true]() mutable {
      town->signal(SIGCONT);
      // Bots that connected earlier would time out while the other server starts.
      if (first_turn) town->connect_bots(old_program(), scaled(clients));
      sleep_s(std::exchange(first_turn, false) ? kWarmUpS : kResumeS);
      const Costs costs = town->measure_ticks(kMeasureS);
      town->signal(SIGSTOP);
      return costs;
    };
  };
}

// One thread, so that the CPU time has no waiting in it.
Workload simulating(const WorldFiles& world, int ticks) {
  return [&world, ticks](const Contender& contender) -> Turn {
    return [&world, &contender, ticks] {
      Process run(contender.select(), {"simulate", world.file(), "--json", "--threads", "1",
                                       "--ticks", std::to_string(ticks)});
      double cpu_s = 0;
      const double tick_ms = run_for_json(run, &cpu_s).at("/tick_ms/p50");
      return Costs{{"cpu_s", cpu_s}, {"tick_ms", tick_ms}};
    };
  };
}

void compare_town(Report& report) {
  WorldFiles world;
  world.add_town(kLargeTownNpcs);
  compare(report, "town", 8, serving({world.file(), "--detail", "full"}, 300));
}

void compare_minds(Report& report) {
  WorldFiles world;
  world.add_town(kLargeTownNpcs);
  world.add_text(kMindsSection);
  compare(report, "minds", 8, serving({world.file()}, 100));
}

void compare_reef(Report& report) {
  WorldFiles world;
  const double side_m = world.add_reef(20'000);
  world.add_text(
      fmt::format("format: 1\nmap: {{size: [{0}, {0}]}}\nplaces: [{{name: diving, at: [{1}, {1}], "
                  "radius: {1}}}]\n",
                  side_m, side_m / 2));
  compare(report, "reef", 6, serving({world.file()}, 10));
}

void compare_million(Report& report) {
  WorldFiles world;
  world.add_town(1'000'000);
  compare(report, "million", 6, serving({world.file()}, 100));
}

// Each turn restores the program's last save, serves, saves in the background, and stops.
void compare_state(Report& report) {
  WorldFiles world;
  world.add_town(kLargeTownNpcs);
  world.add_text(kMindsSection);
  world.add_reef(2'000);
  compare(report, "state", 4, [&](const Contender& contender) -> Turn {
    return [&] {
      ServedTown town(contender.select(),
                      {world.file(), "--state", contender.state_folder(), "--save-every", "3s"});
      Costs costs{{"restore_cpu_s", town.process().cpu_s()}};
      costs["restore_s"] = town.metric("townsfolk_restore_duration_seconds");
      town.connect_bots(old_program(), scaled(50));
      costs.merge(town.measure_ticks(kMeasureS));
      costs.merge(town.measure_save());
      costs["save_and_stop_cpu_s"] = town.stop();
      return costs;
    };
  });
}

void compare_simulate(Report& report) {
  WorldFiles world;
  world.add_town(10'000);
  compare(report, "simulate.town", 4, simulating(world, 600));
  world.add_text(kMindsSection);
  world.add_reef(1'000);
  compare(report, "simulate.minds_and_reef", 4, simulating(world, 400));
}

void compare_start(Report& report) {
  WorldFiles world;
  world.add_town(kLargeTownNpcs);
  compare(report, "start", 6, [&](const Contender& contender) -> Turn {
    return [&] {
      ServedTown town(contender.select(), {world.file()});
      return Costs{{"cpu_s", town.process().cpu_s()}};
    };
  });
}

const Part kTownPart("town", compare_town);
const Part kMindsPart("minds", compare_minds);
const Part kReefPart("reef", compare_reef);
const Part kMillionPart("million", compare_million);
const Part kStatePart("state", compare_state);
const Part kSimulatePart("simulate", compare_simulate);
const Part kStartPart("start", compare_start);

}  // namespace
}  // namespace townsfolk::bench
