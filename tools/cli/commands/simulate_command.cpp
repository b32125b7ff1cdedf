#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "tools/cli/arguments/world_arguments.h"
#include "tools/cli/output/creature_output.h"
#include "tools/cli/output/json_output.h"
#include "tools/cli/output/progress.h"
#include "tools/report/day_table.h"
#include "tools/report/picture.h"
#include "tools/report/population.h"
#include "tools/report/tick_times.h"
#include "tools/report/trace.h"
#include "townsfolk/v1/life.pb.h"

namespace townsfolk::cli {
namespace {

constexpr double kTicksMax = 1e12;
constexpr double kGameDaysMax = 10'000;

struct SimulateArguments {
  WorldArguments world;
  std::optional<std::string> duration;
  std::optional<std::int64_t> ticks;
  std::optional<std::string> trace;
  std::optional<std::string> picture;
  std::optional<std::string> population;
  bool json = false;
};

std::optional<std::string> simulate_usage_error(const SimulateArguments& arguments) {
  if (arguments.duration.has_value() == arguments.ticks.has_value()) {
    return "say how long to run, with either --for (game time, such as 1d) or --ticks";
  }
  const auto seconds = schedule::parse_duration_s(arguments.duration.value_or("0"));
  if (!seconds || *seconds > kGameDaysMax * schedule::kSecondsPerDay) {
    return fmt::format("--for: {} is not a duration of up to {}d; write it like 90s, 2h or 1d",
                       world::quote(*arguments.duration), kGameDaysMax);
  }
  std::error_code ignored;
  const std::array outputs = {arguments.trace, arguments.picture, arguments.population};
  for (const auto& output : outputs) {
    if (output && std::filesystem::equivalent(*output, arguments.world.file, ignored)) {
      return fmt::format("{} is the world file; name another to write to", *output);
    }
    if (output && std::ranges::count(outputs, output) > 1) {
      return "--trace, --picture and --population need a file each";
    }
  }
  return arguments.world.usage_error();
}

proto::Tick ticks_to_run(const SimulateArguments& arguments, const world::Clock& clock) {
  if (arguments.ticks) return *arguments.ticks;
  const schedule::Moment end{std::llround(*schedule::parse_duration_s(*arguments.duration) * 1000)};
  return schedule::Calendar({}, clock.ticks_per_day).first_tick_at_or_after(end);
}

// An optional output file. It is opened before the run, so that a bad path wastes no time.
class OutputFile {
 public:
  explicit OutputFile(const std::optional<std::string>& path) : path_(path.value_or("")) {
    if (path) stream_.open(path_);
  }

  std::ostream& stream() { return stream_; }
  // Prints the cause of a failure.
  bool flush() {
    if (stream_.is_open()) stream_.flush();
    if (stream_.fail()) fail(fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
    return !stream_.fail();
  }

 private:
  std::string path_;
  std::ofstream stream_;
};

v1::Census census_of(const sim::Simulation& town) {
  v1::Census census;
  town.take_census(census);
  return census;
}

Json simulation_json(const sim::Simulation& town, const report::TickTimes& times,
                     const report::DayTable& table) {
  Json phases;
  for (std::size_t phase = 0; phase < sim::kPhaseNames.size(); ++phase) {
    phases[std::string(sim::kPhaseNames.at(phase))] = times.mean_ms(static_cast<sim::Phase>(phase));
  }
  Json roles = Json::array();
  for (const report::DayTable::RoleDay& day : table.roles()) {
    roles.push_back({{"role", day.role},
                     {"npcs", day.npcs},
                     {"activities", day.activities},
                     {"failed", day.failed},
                     {"on_the_way", day.on_the_way},
                     {"waiting", day.waiting}});
  }
  Json lateness = Json::array();
  for (const report::DayTable::Lateness& entry : table.lateness()) {
    lateness.push_back({{"role", entry.role},
                        {"activity", entry.activity},
                        {"late", entry.late},
                        {"worst_late_s", entry.worst_late_s},
                        {"missed", entry.missed},
                        {"first_npcs", entry.first_npcs}});
  }
  Json failures = Json::array();
  for (const report::DayTable::Failure& entry : table.failures()) {
    failures.push_back({{"role", entry.role},
                        {"message", entry.message},
                        {"count", entry.count},
                        {"first_npcs", entry.first_npcs}});
  }
  const nav::CrowdCounters crowd = town.counters().crowd;
  return {{"npcs", town.world().npc_count()},
          {"ticks", town.current_tick()},
          {"state_hash", fmt::format("{:016x}", town.state_hash())},
          {"tick_ms",
           {{"p50", times.percentile_ms(50)},
            {"p99", times.percentile_ms(99)},
            {"max", times.max_ms()}}},
          {"phase_mean_ms", phases},
          {"walking", crowd.walking},
          {"stuck_rescues", crowd.stuck_rescues},
          {"tree_faults", town.counters().tree_faults},
          {"roles", roles},
          {"lateness", lateness},
          {"failures", failures},
          {"creatures", census_json(census_of(town))}};
}

void print_simulation(const sim::Simulation& town, const report::TickTimes& times,
                      const report::DayTable& table) {
  fmt::print("{}: {} NPCs ran {} ticks, to {} on day {}.\n", town.world().name,
             town.world().npc_count(), town.current_tick(),
             schedule::format_time_of_day(town.now().time_s()), town.now().day());
  fmt::print("tick_ms p50={:.3g} p99={:.3g} max={:.3g}  state_hash={:016x}\n\n{}",
             times.percentile_ms(50), times.percentile_ms(99), times.max_ms(), town.state_hash(),
             table.roles().empty() ? "" : table.text());
  const std::string creatures = report::census_text(census_of(town));
  if (!creatures.empty()) fmt::print("{}{}", table.roles().empty() ? "" : "\n", creatures);
  fmt::print("{}", table.failures_text());
}

int run_simulate(const SimulateArguments& arguments) {
  if (const auto error = simulate_usage_error(arguments)) return bad_usage(*error);
  const std::shared_ptr<const world::World> world = arguments.world.load_or_report();
  if (!world) return kFailure;
  if (arguments.population && !world->life) {
    return fail("--population plots creatures, and this world has no habitats; leave it out");
  }
  OutputFile population_file(arguments.population);
  if (!population_file.flush()) return kFailure;
  OutputFile trace_file(arguments.trace);
  if (!trace_file.flush()) return kFailure;
  OutputFile picture_file(arguments.picture);
  if (!picture_file.flush()) return kFailure;

  const proto::Tick ticks = ticks_to_run(arguments, world->clock);
  report::TickTimes times;
  report::DayTable table(*world);
  std::optional<report::TraceWriter> trace;
  std::optional<report::Picture> picture;
  std::optional<report::PopulationPlot> population;
  if (arguments.population) population.emplace(*world, ticks);
  if (arguments.trace) trace.emplace(*world, trace_file.stream());
  if (arguments.picture) picture.emplace(*world, ticks);

  sim::Options options = arguments.world.simulation_options();
  options.record_trace = true;
  options.phase_ended = [&](sim::Phase phase) { times.end_phase(phase); };
  sim::Simulation town(world, options);
  for (Progress progress("Simulating"); !trace_file.stream().fail();) {
    table.add(town);
    if (trace) trace->add(town);
    if (population) population->add(town);
    if (town.current_tick() == ticks) break;
    times.start_tick();
    const proto::Changes changes = town.tick();
    if (picture) picture->add(town, changes);
    progress.show(static_cast<double>(changes.tick) / static_cast<double>(ticks));
  }

  if (picture) picture_file.stream() << picture->svg();
  if (population) population_file.stream() << population->svg();
  if (!trace_file.flush() || !picture_file.flush() || !population_file.flush()) return kFailure;
  if (arguments.json) {
    print_json(simulation_json(town, times, table));
  } else {
    print_simulation(town, times, table);
  }
  if (table.failures().empty()) return kSuccess;
  std::fflush(stdout);
  return fail("a behaviour tree failed during the run; correct the lines that the result names");
}

Command describe_simulate() {
  const auto arguments = std::make_shared<SimulateArguments>();
  std::vector<Option> options = arguments->world.options();
  options.insert(
      options.end(),
      {{"--for", "DURATION", "Game time to run, such as 2h or 1d", &arguments->duration},
       {"--ticks", "N", "Ticks to run, at 20 to a real second", &arguments->ticks, false, 0,
        kTicksMax},
       {"--trace", "FILE", "Write each thing that happens as a line of JSON", &arguments->trace},
       {"--picture", "FILE.svg", "Draw the level, tracks and density", &arguments->picture},
       {"--population", "FILE.svg", "Plot the creatures against their food",
        &arguments->population},
       {"--json", "", "Print the result as JSON", &arguments->json}});
  return {"simulate", "Run a town with no network, as fast as it goes",
          "townsfolk simulate my-town/world.yaml --for 1d --picture day.svg", options,
          [arguments] { return run_simulate(*arguments); }};
}

const Registration kSimulate(describe_simulate);

}  // namespace
}  // namespace townsfolk::cli
