#include <algorithm>
#include <cstdio>

#include "tools/cli/arguments/world_arguments.h"
#include "tools/cli/output/creature_output.h"
#include "tools/cli/output/json_output.h"
#include "tools/cli/output/output_file.h"
#include "tools/cli/output/progress.h"
#include "tools/report/day_table.h"
#include "tools/report/picture.h"
#include "tools/report/population.h"
#include "tools/report/tick_times.h"
#include "tools/report/trace.h"
#include "tools/report/tracks.h"
#include "tools/scenario/format/values.h"
#include "tools/scenario/orders/message_json.h"
#include "tools/scenario/orders/order_feed.h"
#include "townsfolk/v1/life.pb.h"

namespace townsfolk::cli {
namespace {

constexpr double kTicksMax = 1e12;
constexpr std::int64_t kTracksEveryTicks = 10;

struct SimulateArguments {
  WorldArguments world;
  std::optional<std::string> duration;
  std::optional<std::int64_t> ticks;
  std::int64_t day = 1;
  std::optional<std::string> orders;
  std::optional<std::string> trace;
  std::optional<std::string> tracks;
  std::optional<std::int64_t> tracks_every;
  std::optional<std::string> picture;
  std::optional<std::string> population;
  bool json = false;
};

std::optional<std::string> simulate_usage_error(const SimulateArguments& arguments) {
  if (arguments.duration.has_value() == arguments.ticks.has_value()) {
    return "say how long to run, with either --for (game time, such as 1d) or --ticks";
  }
  const auto seconds = schedule::parse_duration_s(arguments.duration.value_or("0"));
  if (!seconds || *seconds > scenario::kRunDaysMax * schedule::kSecondsPerDay) {
    return fmt::format("--for: {} is not a duration of up to {}d; write it like 90s, 2h or 1d",
                       world::quote(*arguments.duration), scenario::kRunDaysMax);
  }
  if (arguments.tracks_every && !arguments.tracks) return "--tracks-every needs --tracks FILE.csv";
  return arguments.world.usage_error();
}

proto::Tick ticks_to_run(const SimulateArguments& arguments, const world::Clock& clock) {
  if (arguments.ticks) return *arguments.ticks;
  return scenario::ticks_lasting(*schedule::parse_duration_s(*arguments.duration), clock);
}

std::optional<std::string> simulate_overwrite_error(const SimulateArguments& arguments,
                                                    const world::World& world) {
  return overwrite_error({{"--trace", arguments.trace},
                          {"--tracks", arguments.tracks},
                          {"--picture", arguments.picture},
                          {"--population", arguments.population}},
                         world.files,
                         {{"--orders", arguments.orders}, {"--policy", arguments.world.policy}});
}

// The files that a run writes.
class RunFiles {
 public:
  // Gives false, after it has printed the cause, if a file cannot be written.
  bool open(const SimulateArguments& arguments, const world::World& world, proto::Tick ticks) {
    if (!population_file_.emplace(arguments.population).flush() ||
        !trace_file_.emplace(arguments.trace).flush() ||
        !tracks_file_.emplace(arguments.tracks).flush() ||
        !picture_file_.emplace(arguments.picture).flush()) {
      return false;
    }
    if (arguments.population) population_.emplace(world, ticks);
    if (arguments.trace) trace_.emplace(world, trace_file_->stream());
    if (arguments.picture) picture_.emplace(world, ticks);
    if (arguments.tracks) {
      tracks_.emplace(world, arguments.tracks_every.value_or(kTracksEveryTicks),
                      tracks_file_->stream());
    }
    return true;
  }

  // Call at the start, and after each tick. Gives false once a write has failed.
  bool add(const sim::Simulation& town) {
    if (trace_) trace_->add(town);
    if (tracks_) tracks_->add(town);
    if (population_) population_->add(town);
    return !trace_file_->stream().fail() && !tracks_file_->stream().fail();
  }

  void add_changes(const sim::Simulation& town, const proto::Changes& changes) {
    if (picture_) picture_->add(town, changes);
  }

  // Gives false as open() does.
  bool finish() {
    if (picture_) picture_file_->stream() << picture_->svg();
    if (population_) population_file_->stream() << population_->svg();
    return trace_file_->flush() && tracks_file_->flush() && picture_file_->flush() &&
           population_file_->flush();
  }

 private:
  std::optional<OutputFile> trace_file_, tracks_file_, picture_file_, population_file_;
  std::optional<report::TraceWriter> trace_;
  std::optional<report::TrackWriter> tracks_;
  std::optional<report::Picture> picture_;
  std::optional<report::PopulationPlot> population_;
};

// Prints the mistakes in the file, and gives nothing if one of them is an error.
std::optional<std::vector<scenario::TimedOrder>> read_orders_option(
    const SimulateArguments& arguments, const world::World& world) {
  world::Diagnostics found;
  std::vector<scenario::TimedOrder> orders;
  if (arguments.orders) orders = scenario::read_orders_file(*arguments.orders, world, found);
  print_lines(found.ok() ? app::LogLevel::kWarning : app::LogLevel::kError, found.text());
  return found.ok() ? std::optional(std::move(orders)) : std::nullopt;
}

// Prints the orders that were refused or not given. Returns false if any was refused.
bool report_orders(const scenario::OrderFeed& orders) {
  world::Diagnostics found;
  for (const scenario::OrderFeed::Given& given : orders.given()) {
    if (const auto line = given.refusal()) found.error(line->file, line->at, line->message);
  }
  for (const auto& [file, at, message] : orders.not_given()) found.warning(file, at, message);
  print_lines(found.ok() ? app::LogLevel::kWarning : app::LogLevel::kError, found.text());
  return found.ok();
}

Json orders_json(const scenario::OrderFeed& orders) {
  Json list = Json::array();
  for (const auto& [order, at, answer] : orders.given()) {
    list.push_back({{"line", order->written_at.line},
                    {"day", at.day()},
                    {"time", schedule::format_time_of_day(at.time_s())},
                    {"answer", Json::parse(scenario::answer_json(answer))}});
  }
  return list;
}

// Prints the answers that say more than that the order was carried out.
void print_answers(const scenario::OrderFeed& orders) {
  for (const auto& [order, at, answer] : orders.given()) {
    if (answer.done().ByteSizeLong() == 0) continue;
    fmt::print("\nThe order on line {} was answered on {}:\n{}\n", order->written_at.line,
               scenario::moment_text(at), scenario::answer_json(answer));
  }
}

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
                     {"waiting", day.waiting},
                     {"absent", day.absent}});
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
  if (const auto error = simulate_overwrite_error(arguments, *world)) return bad_usage(*error);
  if (arguments.population && !world->life) {
    return fail("--population plots creatures, and this world has no habitats; leave it out");
  }
  const auto order_list = read_orders_option(arguments, *world);
  const proto::Tick ticks = ticks_to_run(arguments, world->clock);
  RunFiles files;
  if (!order_list || !files.open(arguments, *world, ticks)) return kFailure;

  report::TickTimes times;
  report::DayTable table(*world);
  sim::Options options = arguments.world.simulation_options();
  options.record_trace = true;
  options.start_day = arguments.day;
  options.phase_ended = [&](sim::Phase phase) { times.end_phase(phase); };
  sim::Simulation town(world, options);
  scenario::OrderFeed orders(*order_list, town);
  table.add(town);
  for (Progress progress("Simulating"); files.add(town) && town.current_tick() < ticks;) {
    progress.show(static_cast<double>(town.current_tick()) / static_cast<double>(ticks));
    times.start_tick();
    const proto::Changes changes = town.tick(orders.take_due(town));
    table.add(town);
    files.add_changes(town, changes);
    for (const scenario::OrderFeed::Given& given : orders.take_answers(changes)) {
      const v1::Order& order = given.order->request.order();
      if (order.has_remove_npc() && given.answer.has_done()) {
        table.note_removal(order.remove_npc().npc_id());
      }
    }
  }

  if (!files.finish()) return kFailure;
  if (arguments.json) {
    Json result = simulation_json(town, times, table);
    if (arguments.orders) result["orders"] = orders_json(orders);
    print_json(result);
  } else {
    print_simulation(town, times, table);
    print_answers(orders);
  }
  std::fflush(stdout);
  if (!report_orders(orders)) return fail("an order was refused; correct the lines named above");
  if (table.failures().empty()) return kSuccess;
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
       {"--day", "N", "Start on this day of the calendar", &arguments->day, false, 1,
        world::kDayMax},
       {"--orders", "FILE", "Give the orders of this YAML list of {day, at, order}",
        &arguments->orders},
       {"--tracks", "FILE.csv", "Write the position of each NPC out of doors", &arguments->tracks},
       {"--tracks-every", "N", "Ticks between two positions in --tracks (10)",
        &arguments->tracks_every, false, 1, kTicksMax},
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
