#include <fmt/core.h>

#include <cstdio>
#include <memory>

#include "cognition/schedule/time_text.h"
#include "tools/bot/swarm.h"
#include "tools/cli/arguments/connect_arguments.h"
#include "tools/cli/framework/command.h"
#include "tools/cli/output/json_output.h"

namespace townsfolk::cli {
namespace {

struct BotArguments {
  std::string connect{net::kDefaultGameAddress};
  std::int64_t clients = 1;
  std::string duration;
  double range_m = 50;
  std::int64_t seed = 1;
  bool verify = false;
  bool gather = false;
  bool idle = false;
  bool json = false;
  ConnectArguments connection;
};

Json quantiles_json(const bot::Durations& durations) {
  return {{"p50", durations.quantile_ms(0.5)},
          {"p99", durations.quantile_ms(0.99)},
          {"max", durations.quantile_ms(1)}};
}

void print_tally_json(const bot::Tally& tally) {
  const Json result = {{"connected", tally.connected},
                       {"joined", tally.joined},
                       {"dropped", tally.dropped},
                       {"samples", tally.verdict.samples},
                       {"compared", tally.verdict.compared},
                       {"mismatches", tally.verdict.mismatches},
                       {"position_error_max_m", tally.verdict.position_error_max_m},
                       {"visible_mean", tally.visible_mean()},
                       {"players_in_view_min", tally.players_in_view_min.value_or(0)},
                       {"bytes", tally.bytes_received},
                       {"bytes_per_visible_npc_s", tally.bytes_per_visible_npc_s()},
                       {"frames", tally.frames},
                       {"join_ms", quantiles_json(tally.join_times)},
                       {"frame_delay_ms", quantiles_json(tally.frame_delays)},
                       {"speed_mean_m_s", tally.speed_mean_m_s()},
                       {"greetings", tally.greetings}};
  print_json(result);
}

std::string quantiles_text(const bot::Durations& durations) {
  return fmt::format("median {:.1f} ms, 99% within {:.1f} ms, longest {:.1f} ms",
                     durations.quantile_ms(0.5), durations.quantile_ms(0.99),
                     durations.quantile_ms(1));
}

void print_tally(const bot::Tally& tally, bool verified) {
  fmt::print("clients      {} connected, {} dropped\n", tally.connected, tally.dropped);
  fmt::print("join time    {}\n", quantiles_text(tally.join_times));
  fmt::print("frame delay  {}\n", quantiles_text(tally.frame_delays));
  fmt::print("players      walked at {:.2f} m/s, saw {:.1f} NPCs each, were greeted {} times\n",
             tally.speed_mean_m_s(), tally.visible_mean(), tally.greetings);
  fmt::print("bytes        {} in {} frames, {:.2f} a second for each NPC in view\n",
             tally.bytes_received, tally.frames, tally.bytes_per_visible_npc_s());
  if (!verified) return;
  fmt::print("verified     {} NPCs in {} samples, {} mismatches, at most {:.0f} cm out\n",
             tally.verdict.compared, tally.verdict.samples, tally.verdict.mismatches,
             tally.verdict.position_error_max_m * 100);
}

int judge_tally(const bot::Tally& tally, const bot::SwarmOptions& options) {
  int status = kSuccess;
  for (const auto& [cause, count] : tally.failures) {
    status = fail(fmt::format("{} of {} clients: {}", count, options.clients, cause));
  }
  for (const std::string& example : tally.verdict.examples) status = fail("mismatch: " + example);
  if (tally.connected == 0) {
    return fail(fmt::format("no client got in: is {} the game port of a running `townsfolk serve`?",
                            options.server.text()));
  }
  if (status == kSuccess && options.player.verify && tally.verdict.samples == 0) {
    return fail("no sample came, so nothing was verified: run for a second or more");
  }
  return status;
}

void print_bot_progress(double elapsed_s, const bot::Tally& tally) {
  fmt::print(stderr, "{:.0f} s: {} connected, {} dropped, {:.0f} NPCs in each view\n", elapsed_s,
             tally.connected, tally.dropped, tally.visible_mean());
}

int run_bot(const BotArguments& arguments) {
  const absl::StatusOr<net::Address> server = net::parse_address(arguments.connect);
  if (!server.ok()) return bad_usage("--connect: " + std::string(server.status().message()));
  const std::optional<double> duration_s = schedule::parse_duration_s(arguments.duration);
  if (!duration_s || *duration_s <= 0) {
    return bad_usage(fmt::format("--for: '{}' is not a duration above zero, such as 30s or 5min",
                                 arguments.duration));
  }
  if (arguments.gather && arguments.idle) return bad_usage("give --gather or --idle, but not both");
  const bot::Manner manner = arguments.gather ? bot::Manner::kGather
                             : arguments.idle ? bot::Manner::kIdle
                                              : bot::Manner::kWalk;
  const absl::StatusOr<net::Credentials> credentials = arguments.connection.credentials();
  if (!credentials.ok()) return fail(std::string(credentials.status().message()));
  const bot::SwarmOptions options{
      *server,
      static_cast<std::uint32_t>(arguments.clients),
      *duration_s,
      {static_cast<float>(arguments.range_m), arguments.verify,
       static_cast<std::uint64_t>(arguments.seed), credentials->token, manner},
      print_bot_progress,
      credentials->tls};
  const absl::StatusOr<bot::Tally> tally = bot::run_swarm(options);
  if (!tally.ok()) return fail(std::string(tally.status().message()));
  if (arguments.json) {
    print_tally_json(*tally);
  } else if (tally->connected > 0) {
    print_tally(*tally, arguments.verify);
  }
  return judge_tally(*tally, options);
}

Command describe_bot() {
  const auto arguments = std::make_shared<BotArguments>();
  Command command = {
      "bot",
      "Walk many players round a running server's town, as a load test",
      "townsfolk bot --clients 100 --for 30s --verify",
      {{"--connect", "HOST:PORT", "The server's game port (127.0.0.1:7400)", &arguments->connect},
       {"--clients", "N", "How many players", &arguments->clients, true, 1, 100'000},
       {"--for", "DURATION", "How long, in real time", &arguments->duration, true},
       {"--range", "M", "How far each player sees, in metres (50)", &arguments->range_m, false, 1,
        proto::kViewRangeMaxM},
       {"--seed", "N", "Chooses where the players start (1)", &arguments->seed},
       {"--gather", "", "Keep all the players in one square, in sight of each other",
        &arguments->gather},
       {"--idle", "", "Let the players stand still, and report once a second", &arguments->idle},
       {"--verify", "", "Compare each replica with the server's true state", &arguments->verify},
       {"--json", "", "Print the result as one JSON object", &arguments->json}},
      [arguments] { return run_bot(*arguments); }};
  for (const Option& option : arguments->connection.options()) command.options.push_back(option);
  return command;
}

const Registration kBot(describe_bot);

}  // namespace
}  // namespace townsfolk::cli
