#include <memory>

#include "server/store/recording/replay.h"
#include "tools/cli/framework/command.h"
#include "tools/cli/output/json_output.h"
#include "tools/cli/output/output_file.h"
#include "tools/cli/output/progress.h"
#include "tools/report/trace.h"

namespace townsfolk::cli {
namespace {

struct ReplayArguments {
  std::string recording;
  std::optional<std::int64_t> until;
  std::optional<std::string> trace;
  std::int64_t threads = 0;
  bool json = false;
};

// Returns false if the replay stopped before the end of the recording.
bool play_recording(store::Replay& replay, const ReplayArguments& arguments, std::ostream& out) {
  std::shared_ptr<const world::World> traced;
  std::optional<report::TraceWriter> trace;
  for (Progress progress("Replaying");; progress.show(replay.fraction_done())) {
    if (arguments.trace) {
      if (traced != replay.world()) trace.emplace(*replay.world(), out);
      traced = replay.world();
      trace->add(replay.town());
    }
    if ((replay.diverged_at() && !replay.is_from_earlier_release()) || out.fail()) return false;
    if (arguments.until && replay.town().current_tick() >= *arguments.until) return false;
    if (!replay.advance()) return true;
  }
}

void print_replay(const store::Replay& replay, proto::Tick first_tick, bool cut_short, bool json) {
  const sim::Simulation& town = replay.town();
  const proto::Tick ticks = town.current_tick() - first_tick;
  const std::string hash = fmt::format("{:016x}", town.state_hash());
  if (json) {
    print_json({{"ticks", ticks},
                {"first_tick", first_tick},
                {"last_tick", town.current_tick()},
                {"state_hash", hash},
                {"diverged_at", replay.diverged_at() ? Json(*replay.diverged_at()) : Json()},
                {"cut_short", cut_short}});
    return;
  }
  fmt::print("{}: replayed {} ticks, from tick {} to tick {}, {} on day {}. state_hash={}\n",
             town.world().name, ticks, first_tick, town.current_tick(),
             schedule::format_time_of_day(town.now().time_s()), town.now().day(), hash);
  if (replay.diverged_at()) {
    fmt::print("Tick {} is the first that differs from the recording.\n", *replay.diverged_at());
    if (replay.is_from_earlier_release()) {
      fmt::print("An earlier release recorded it, and this one moves people differently.\n");
    }
  } else {
    fmt::print("Every tick agrees with the recording.\n");
  }
  if (cut_short) fmt::print("The recording is cut short: its server died, or is still running.\n");
}

int run_replay(const ReplayArguments& arguments) {
  sim::Options options{.threads = static_cast<int>(arguments.threads),
                       .record_trace = arguments.trace.has_value()};
  options.warn = [](const std::string& line) { fmt::print(stderr, "{}\n", line); };
  std::optional<Progress> baking(std::in_place, "Baking the level");
  store::Replay replay(arguments.recording, options, [&](float fraction) {
    if (baking) baking->show(fraction);
  });
  baking.reset();
  if (const auto error = overwrite_error({{"--trace", arguments.trace}}, replay.world()->files,
                                         {{"the recording", arguments.recording}})) {
    return bad_usage(*error);
  }
  OutputFile trace(arguments.trace);

  const proto::Tick first_tick = replay.town().current_tick();
  const bool reached_end = play_recording(replay, arguments, trace.stream());
  if (!trace.flush()) return kFailure;
  print_replay(replay, first_tick, reached_end && !replay.ended_cleanly(), arguments.json);
  return replay.diverged_at() ? kFailure : kSuccess;
}

Command describe_replay() {
  const auto arguments = std::make_shared<ReplayArguments>();
  return {
      "replay",
      "Run a recording again, and name the first tick that differs",
      "townsfolk replay last-night.recording --until 36000 --trace trace.jsonl",
      {{"RECORDING", "FILE", "From `townsfolk serve --record`", &arguments->recording},
       {"--until", "TICK", "Stop after this tick", &arguments->until},
       {"--trace", "FILE", "Write each thing that happens as a line of JSON", &arguments->trace},
       {"--threads", "N", "Threads for the tick (default: one for each core, within any CPU quota)",
        &arguments->threads, false, 1, sim::kThreadsMax},
       {"--json", "", "Print the result as JSON", &arguments->json}},
      [arguments] { return run_replay(*arguments); }};
}

const Registration kReplay(describe_replay);

}  // namespace
}  // namespace townsfolk::cli
