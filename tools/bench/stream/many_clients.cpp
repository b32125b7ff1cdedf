// The real server with a crowd of bots in one square, and with as many connections as it can hold.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <optional>
#include <thread>

#include "tools/bench/harness/temporary_folder.h"
#include "tools/bench/load/load_run.h"
#include "tools/bench/processes/certificate.h"

namespace townsfolk::bench {
namespace {

using Arguments = std::vector<std::string>;

// The limit allows for one frame more or less at the ends of a run.
constexpr double kFullFrameRateHz = 9.95;

// A server for a town from `new`, and the means to watch it under load.
class LoadedTown {
 public:
  explicit LoadedTown(bool with_tls) {
    Process({"new", folder_.path(), "--plain", "--npcs", "20000"}).wait(600);
    Arguments arguments = {folder_.path() / "world.yaml"};
    if (with_tls) {
      const CertificateFiles tls = make_certificate(folder_.path());
      arguments.insert(arguments.end(), {"--tls-cert", tls.certificate, "--tls-key", tls.key});
      bot_arguments_ = {"--tls-ca", tls.certificate};
    }
    server_.emplace(arguments, 600);
  }

  // The bot runs until stop_bot(). It joins 250 clients a second, or fewer if it cannot keep up.
  Arguments bot(int clients, Arguments more) const {
    more.insert(more.begin(), {"bot", "--json", "--connect", server_->game_address(), "--clients",
                               std::to_string(clients), "--for", "10min"});
    more.insert(more.end(), bot_arguments_.begin(), bot_arguments_.end());
    return more;
  }

  // Measures from now until `seconds` after the server has that many clients.
  ServerSpan watch(int clients, int seconds) {
    ServerSpan span{server_->metrics()};
    const auto read_after_a_second = [&] {
      span.seconds += time_ms([&] {
                        std::this_thread::sleep_for(std::chrono::seconds(1));
                        span.after = server_->metrics();
                      }) /
                      1000;
      overload_max = std::max(overload_max, span.after.at("townsfolk_overload_level"));
      return span.after.at("townsfolk_clients") >= clients;
    };
    wait_until(read_after_a_second, 400);
    for (int second = 1; second < seconds; ++second) read_after_a_second();
    return span;
  }

  // The number of clients that the machine's limit on open files leaves room for, if it matters.
  std::optional<int> room() {
    const std::string log = server_->process().errors();
    constexpr std::string_view kWords = "room for only ";
    const std::size_t at = log.find(kWords);
    if (at == std::string::npos) return std::nullopt;
    return std::stoi(log.substr(at + kWords.size()));
  }

  double overload_max = 0;

 private:
  TemporaryFolder folder_;
  Arguments bot_arguments_;
  std::optional<RunningServer> server_;
};

std::map<std::string, double> stop_bot(Process& bot) {
  bot.signal(SIGINT);
  if (bot.wait(60).status != 0) fmt::print(stderr, "{}", bot.errors());
  return json_numbers(bot);
}

void run_square(Report& report) {
  constexpr int kGathered = 2'000;
  LoadedTown town(/*with_tls=*/false);
  Process bot(town.bot(kGathered, {"--gather", "--verify"}));
  town.watch(kGathered, 3);
  const ServerSpan span = town.watch(kGathered, 20);
  const auto bots = stop_bot(bot);

  report_server(span, "square", report);
  report.note("square.bytes", span.rise("townsfolk_sent_bytes_total") / span.seconds / kGathered,
              "a second for each client");
  report.note("square.frame_delay_p99", bots.at("/frame_delay_ms/p99"), "ms");
  report.at_least("square.frames_per_s",
                  span.rise("townsfolk_frames_total") / span.seconds / kGathered, kFullFrameRateHz);
  report.at_least("square.players_in_view_min", bots.at("/players_in_view_min"), kGathered - 1);
  report.at_most("square.updates_deferred", span.rise("townsfolk_updates_deferred_total"), 0);
  report.at_most("square.overload_level", town.overload_max, 0);
  report.at_most("square.clients_dropped", bots.at("/dropped"), 0);
  report.at_least("square.compared", bots.at("/compared"), 1);
  report.at_most("square.mismatches", bots.at("/mismatches"), 0);
}

// Some players walk and time their frames, while all the other clients make their handshakes.
void run_connections(Report& report) {
  constexpr int kConnections = 20'000;
  constexpr int kWalkers = 200;
  LoadedTown town(/*with_tls=*/true);
  const int connections = std::min(kConnections, town.room().value_or(kConnections));
  if (connections < kConnections) {
    fmt::print(stderr, "#   `ulimit -Hn` leaves room for only {} connections\n", connections);
  }
  Process walkers(town.bot(kWalkers, {}));
  town.watch(kWalkers, 2);
  Process idlers(town.bot(connections - kWalkers, {"--idle", "--range", "2"}));
  const ServerSpan joining = town.watch(connections, 1);
  const ServerSpan held = town.watch(0, 10);
  const auto walked = stop_bot(walkers);
  const auto idled = stop_bot(idlers);

  report_server(joining, "connections.joining", report);
  report_server(held, "connections.held", report);
  report.note("connections.handshakes", joining.rise("townsfolk_clients") / joining.seconds,
              "a second");
  report.note("connections.join_p99", idled.at("/join_ms/p99"), "ms");
  report.note(
      "connections.memory",
      joining.rise("process_resident_memory_bytes") / joining.rise("townsfolk_clients") / 1000,
      "KB each");
  report.note("connections.frame_delay_p50", walked.at("/frame_delay_ms/p50"), "ms");
  report.at_least("connections.joined", walked.at("/joined") + idled.at("/joined"), kConnections);
  report.at_most("connections.dropped", walked.at("/dropped") + idled.at("/dropped"), 0);
  report.at_most("connections.overload_level", town.overload_max, 0);
  report.at_most("connections.frame_delay_p99_ms", walked.at("/frame_delay_ms/p99"), 50);
  // A client's library draws 200 ms or more behind its frames, so a player sees no shorter delay.
  report.at_most("connections.frame_delay_max_ms", walked.at("/frame_delay_ms/max"), 200);
}

const Part square_part("square", run_square);
const Part connections_part("connections", run_connections);

}  // namespace
}  // namespace townsfolk::bench
