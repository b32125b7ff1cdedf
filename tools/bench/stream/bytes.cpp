// Measures bytes and accuracy. The real simulation, stream and bots are connected in memory and run
// on tick time, so that every replica can be compared with the true state at every tick.
#include <google/protobuf/wire_format_lite.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <glm/geometric.hpp>
#include <string>
#include <utility>

#include "server/sim/simulation.h"
#include "server/stream/stream.h"
#include "server/world/load.h"
#include "tools/bench/harness/temporary_folder.h"
#include "tools/bench/stream/berlin.h"
#include "tools/bot/player.h"

namespace townsfolk::bench {
namespace {

constexpr std::uint32_t kPlayers = 200;
constexpr int kTicks = 60 * proto::kTicksPerSecond;
constexpr std::int64_t kTickUs = 1'000'000 / proto::kTicksPerSecond;
constexpr int kTicksPerStep = bot::kStepUs / kTickUs;

// The baseline: `message Moved { uint32 id; float x, y, z, heading; }` after a one-byte length.
// Protobuf leaves out a field that is 0. It is charged nothing for enters, leaves or activities.
std::size_t baseline_message_bytes(const proto::TrueNpc& npc) {
  using Wire = google::protobuf::internal::WireFormatLite;
  constexpr std::size_t kTagBytes = 1;
  constexpr std::size_t kFloatFieldBytes = kTagBytes + Wire::kFloatSize;
  const std::size_t floats = npc.position.y == 0 ? 3 : 4;
  return 1 + kTagBytes + Wire::UInt32Size(npc.npc) + floats * kFloatFieldBytes;
}

struct MemoryPlayer final : stream::Link {
  MemoryPlayer(std::uint32_t number, bot::Tally& tally) : player(number, {}, 0, tally) {}

  bool send(std::string_view bytes) override {
    unread += bytes;
    return true;
  }
  void close() override { id.reset(); }

  bot::Player player;
  std::optional<stream::ClientId> id;
  std::string unread;
};

// Compares replicas with the true state, and counts the baseline's bytes for the same views.
class Audit {
 public:
  explicit Audit(std::uint32_t npc_count) : npcs_(npc_count) {}

  void begin_tick(proto::Tick tick, const proto::Truth& truth) {
    tick_ = tick;
    for (const proto::TrueNpc& one : truth) {
      Npc& npc = npcs_[one.npc];
      npc = {one.position, tick, one.position == npc.position ? 0 : baseline_message_bytes(one)};
    }
  }

  void check(const client::Replica& replica) {
    replica.for_each_body([this](const client::Body& body) {
      if (body.kind != client::Body::Kind::kNpc || npcs_[body.id].outdoors_at != tick_) return;
      const Npc& npc = npcs_[body.id];
      const float error_m =
          glm::distance(proto::position_at(body.track.latest(), tick_), npc.position);
      error_max_m = std::max(error_max_m, error_m);
      error_sum_m += error_m;
      baseline_bytes += npc.message_bytes;
      moved += npc.message_bytes > 0 ? 1 : 0;
      ++seen;
    });
  }

  // These totals count an NPC once for each view and tick.
  double seen = 0;
  double moved = 0;
  double baseline_bytes = 0;
  double error_sum_m = 0;
  float error_max_m = 0;

 private:
  struct Npc {
    glm::vec3 position{};
    proto::Tick outdoors_at = 0;
    std::size_t message_bytes = 0;
  };

  proto::Tick tick_ = 0;
  std::vector<Npc> npcs_;
};

void report_bytes(const Audit& audit, const bot::Tally& tally, const stream::Stream& stream,
                  const std::string& name, Report& report) {
  const double npc_seconds = audit.seen / proto::kTicksPerSecond;
  const double ours = static_cast<double>(tally.bytes_received) / npc_seconds;
  const double baseline = audit.baseline_bytes / npc_seconds;
  report.note(name + ".visible_mean", tally.visible_mean(), "NPCs");
  report.note(name + ".moving_share", audit.moved / audit.seen, "of those");
  report.note(name + ".player_speed", tally.speed_mean_m_s(), "m/s");
  report.note(name + ".anchors", stream.counters().anchors_sent / npc_seconds,
              "a second for each NPC");
  report.note(name + ".enters", stream.counters().enters / npc_seconds, "a second for each NPC");
  report.note(name + ".ours", ours, "a second for each visible NPC");
  report.note(name + ".baseline", baseline, "a second for each visible NPC");
  report.note(name + ".position_error_mean", audit.error_sum_m / audit.seen, "m");
  report.at_least(name + ".times_fewer_than_baseline", baseline / ours, 20);
  report.at_most(name + ".position_error_max_m", audit.error_max_m, bot::kPositionErrorMaxM);
}

void stream_town(const std::filesystem::path& file, const std::string& name, Report& report) {
  const auto world =
      world::load_world(file, {.start = schedule::parse_time_of_day(kBerlinStart)}).world;
  if (!world) return report.unmeasured(name, "the world has errors: run `townsfolk check`");
  const proto::WorldInfo info = world::describe_for_clients(*world);
  sim::Simulation simulation(world);
  std::vector<proto::Command> commands;
  const auto give = [&](const proto::Command& command) { commands.push_back(command); };
  const auto stream = stream::Stream::create(info, {.give_command = give}).value();
  stream->apply(simulation.tick());

  bot::Tally tally;
  std::deque<MemoryPlayer> players;
  for (std::uint32_t number = 0; number < kPlayers; ++number) {
    MemoryPlayer& link = players.emplace_back(number, tally);
    link.id = stream->connect(link, true);
  }
  Audit audit(world->npc_count());
  for (int tick = 0; tick < kTicks; ++tick) {
    const std::int64_t now_us = tick * kTickUs;
    for (MemoryPlayer& link : players) {
      if (link.player.eager() || (tick + *link.id / 2) % kTicksPerStep == 0) {
        stream->receive(*link.id, link.player.step(now_us), now_us);
      }
    }
    stream->apply(simulation.tick(std::exchange(commands, {})));
    stream->send_frames(now_us);
    audit.begin_tick(simulation.current_tick(), simulation.truth());
    for (MemoryPlayer& link : players) {
      const absl::Status status = link.player.receive(std::exchange(link.unread, {}), now_us);
      if (!status.ok()) return report.unmeasured(name, std::string(status.message()));
      audit.check(link.player.client().replica());
    }
  }
  report_bytes(audit, tally, *stream, name, report);
}

void run_bytes(Report& report) {
  if (const auto berlin = find_berlin(report, "bytes")) stream_town(*berlin, "bytes", report);
}

// The same town, where everybody has a mind and walkers sway.
void run_sway(Report& report) {
  const auto berlin = find_berlin(report, "sway");
  if (!berlin) return;
  // The copy lies beside a link to the maps, as the file does.
  const TemporaryFolder temporary;
  const std::filesystem::path& folder = temporary.path();
  std::filesystem::create_directories(folder / "worlds");
  std::filesystem::create_directory_symlink(shared_folder() / "data", folder / "data");
  const std::filesystem::path copy = folder / "worlds" / berlin->filename();
  std::ofstream(copy) << std::ifstream(*berlin).rdbuf()
                      << "\nminds: {roles: {merchant: {}, dancer: {}, walker: {}}}\n";
  stream_town(copy, "sway", report);
}

const Part bytes_part("bytes", run_bytes);
const Part sway_part("sway", run_sway);

}  // namespace
}  // namespace townsfolk::bench
