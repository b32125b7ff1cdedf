// What groups, queues and seats add to the bytes that clients get, as `bench million` counts them.
#include <fmt/format.h>

#include "tools/bench/changing/town_files.h"
#include "tools/bench/served/served_town.h"
#include "tools/bench/social/towns.h"

namespace townsfolk::bench {
namespace {

constexpr int kStreamedBots = 300;
constexpr int kStreamedS = 60;
constexpr int kSampleEveryS = 5;

// Serves the town to bots, and gives the bytes a second for each NPC in view.
// It samples the town into `shares`, if that is set.
double stream_town(Report& report, const std::string& name, const generator::NewTown& town,
                   Shares* shares) {
  constexpr double kStartTimeoutS = 600;
  const TownFiles files(town);
  const RunningServer server({files.world_file()}, kStartTimeoutS);
  sleep_s(kSocialSettlingS);
  Process bots({"bot", "--json", "--connect", server.game_address(), "--clients",
                std::to_string(kStreamedBots), "--for", fmt::format("{}s", kStreamedS)});
  double overload = 0;
  for (int second = 0; second < kStreamedS; second += kSampleEveryS) {
    sleep_s(kSampleEveryS);
    const MetricValues metrics = server.metrics();
    overload = std::max(overload, metrics.at("townsfolk_overload_level"));
    if (shares == nullptr) continue;
    shares->sample([&](const std::string& gauge) { return metrics.at("townsfolk_" + gauge); });
  }
  bots.wait(60);
  const std::map<std::string, double> tally = json_numbers(bots);
  // A server that sheds work, or has lost clients, sends less.
  report.at_most(name + ".overload", overload, 0);
  report.at_most(name + ".bots_lost", kStreamedBots - tally.at("/joined") + tally.at("/dropped"),
                 0);
  const double bytes = tally.at("/bytes_per_visible_npc_s");
  report.note(name, bytes, "bytes a second for each visible NPC");
  return bytes;
}

void streamed_bytes(Report& report) {
  Shares shares;
  const double plain = stream_town(report, "bytes.plain", plain_town(), nullptr);
  const double social = stream_town(report, "bytes.social", social_town(), &shares);
  shares.note(report, "bytes");
  shares.require(report, "bytes");
  report.at_most("bytes.ratio", social / plain, 1.25);
}

const Part kBytes("bytes", streamed_bytes);

}  // namespace
}  // namespace townsfolk::bench
