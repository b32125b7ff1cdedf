// Times ticks with and without saves, and restarts, for 100,000 NPCs with every module.
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <stdexcept>
#include <thread>
#include <vector>

#include "server/store/saves/save_manager.h"
#include "server/world/load.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/temporary_folder.h"
#include "tools/bench/kills/commander.h"
#include "tools/bench/processes/running_server.h"
#include "tools/generator/new_town.h"

namespace townsfolk::bench {
namespace {

constexpr int kSavedNpcs = 100'000;
constexpr int kSavedPlanners = 2'000;
constexpr proto::AvatarId kSavedPlayers = 100;
// Long enough for the first conversations to end, and for memories to form.
constexpr int kTicksToSettle = 30 * proto::kTicksPerSecond;
constexpr int kTicksUnsaved = 10 * proto::kTicksPerSecond;
constexpr int kSavesTimed = 4;
constexpr std::chrono::milliseconds kTickLasts{50};

constexpr const char* kSavedFaculties = R"(
minds:
  roles: {merchant: {}, guard: {}, dancer: {}, shopper: {}, neighbour: {}, poor: {}}
  motives: {hunger: {errand: eat}}
  errands: {eat: {go: stall, do: idle}}
attributes:
  wealth: {range: [0, 200], weight: 1}
  energy: {range: [0, 20], value: 12, weight: 0.5, overnight: 10}
planning: {from: "06:00", until: "20:00", effort: 0.05}
activities:
  rest: {go: home, do: idle, effects: {energy: 3}}
  sweep: {go: stall, do: stroll, needs: {energy: 2}, effects: {wealth: 2, energy: -2}}
habitats:
  - {name: sky, medium: air, at: [300, 300], size: [400, 400], food: 2000,
     sites: [{kind: stones, at: [300, 300], radius: 20, room: 100}]}
species:
  - {name: pigeon, lives_in: air, count: 2000, cap: 4000, lifespan: 4d, length: 0.3,
     spawning: {site: stones, brood: 3}}
)";

std::filesystem::path write_saved_town(const std::filesystem::path& folder) {
  const generator::NewTown town = generator::make_plain_town(kSavedNpcs - kSavedPlanners, 1);
  const std::string planners = fmt::format(
      "\npeople:\n  - {{role: poor, count: {}, home: house, days: 3, "
      "target: {{wealth: {{at_least: 60}}}}}}\n",
      kSavedPlanners);
  std::ofstream(folder / generator::kMapFileName) << town.map_text;
  std::ofstream(folder / generator::kWorldFileName)
      << absl::StrReplaceAll(town.world_text, {{"\npeople:\n", planners}}) << kSavedFaculties;
  return folder / generator::kWorldFileName;
}

std::shared_ptr<const world::World> load_saved_town(const std::filesystem::path& file) {
  const world::LoadResult loaded = world::load_world(file);
  if (!loaded.world) throw std::runtime_error(loaded.diagnostics.text());
  const world::World& rules = *loaded.world;
  if (rules.npc_count() != kSavedNpcs || !rules.minds || !rules.goals || !rules.life) {
    throw std::logic_error("the town lacks a faculty, or some of its people");
  }
  return loaded.world;
}

// Players report at every tick, and with each tick comes an order that waits for the disk.
class KeptTown {
 public:
  explicit KeptTown(const std::filesystem::path& file) : town_(load_saved_town(file)) {
    const proto::Truth truth = town_.truth();
    for (proto::AvatarId id = 1; id <= kSavedPlayers; ++id) {
      const glm::vec3 at = truth[(id - 1) * truth.size() / kSavedPlayers].position;
      commands_.emplace_back(proto::PlaceAvatar{.avatar = id, .position = at, .view_range_m = 50});
    }
    auto hold = std::make_shared<v1::Order>();
    hold->mutable_hold_npc()->set_npc_id(1);
    commands_.emplace_back(proto::Order{.message = hold});
    for (int tick = 0; tick < kTicksToSettle; ++tick) town_.tick(commands_);
  }

  void keep_in(const std::filesystem::path& state) {
    const auto print = [](std::string_view line) { fmt::print(stderr, "# {}\n", line); };
    save_manager_.emplace(store::Options{.state_folder = state}, store::Log{print, print}).open({});
    save_manager_->set_rules({town_.world().sources, sim::Options().full_detail_npcs_max});
    save_manager_->save_now(town_);
  }

  // Returns the whole time for which the tick's thread was busy, including any capture.
  double tick_when_due() {
    due_ = std::max(due_ + kTickLasts, std::chrono::steady_clock::now());
    std::this_thread::sleep_until(due_);
    return time_ms([&] {
      if (save_manager_) save_manager_->add(store::Tick{commands_});
      const proto::Changes changes = town_.tick(commands_);
      if (!save_manager_) return;
      save_manager_->add(store::Check{changes.tick, store::digest_of(changes)});
      save_manager_->end_round(town_, [](bool /*kept*/) {});
    });
  }

  bool saving() const { return save_manager_->saving(); }
  double measured(std::string_view name) const {
    std::vector<sim::Metric> measures;
    save_manager_->measure(measures);
    return std::ranges::find(measures, name, &sim::Metric::name)->value;
  }

 private:
  sim::Simulation town_;
  std::vector<proto::Command> commands_;
  std::chrono::steady_clock::time_point due_;
  std::optional<store::SaveManager> save_manager_;
};

// Returns the longest tick.
double note_ticks(Report& report, const std::string& name, std::vector<double> ticks_ms) {
  std::ranges::sort(ticks_ms);
  report.note(name + ".p50", ticks_ms[ticks_ms.size() / 2],
              fmt::format("ms, of {} ticks", ticks_ms.size()));
  report.note(name + ".max", ticks_ms.back(), "ms");
  return ticks_ms.back();
}

// It ends like a kill at the worst moment: just before a save is complete.
void time_saves(Report& report, const std::filesystem::path& file,
                const std::filesystem::path& state) {
  KeptTown town(file);
  std::vector<double> unsaved(kTicksUnsaved);
  for (double& ms : unsaved) ms = town.tick_when_due();
  note_ticks(report, "tick_without_state", unsaved);

  town.keep_in(state);
  std::vector<double> between;
  std::vector<double> during;
  std::size_t save_ticks_least = SIZE_MAX;
  for (int save = 1; save <= kSavesTimed; ++save) {
    while (!town.saving()) between.push_back(town.tick_when_due());
    const std::ptrdiff_t first = std::ssize(during);
    // The last tick was the one that captured the town.
    if (!between.empty()) during.push_back(between.back());
    if (!between.empty()) between.pop_back();
    while (town.measured("saves_total") == save) {
      if (town.measured("state_writable") == 0) throw std::runtime_error("a save failed");
      during.push_back(town.tick_when_due());
    }
    save_ticks_least = std::min(save_ticks_least, during.size() - first);
    report.note("save", town.measured("save_duration_seconds"),
                fmt::format("s; its pause {:.1f} ms; its longest tick {:.1f} ms",
                            town.measured("save_pause_seconds") * 1000,
                            *std::max_element(during.begin() + first, during.end())));
  }
  if (!between.empty()) note_ticks(report, "tick_between_saves", between);
  report.at_most("longest_tick_in_a_save_ms", note_ticks(report, "tick_in_a_save", during), 50);
  report.note("save_size", town.measured("save_bytes") / 1e6, "MB");

  while (!town.saving()) town.tick_when_due();
  for (std::size_t tick = 0; tick < save_ticks_least * 4 / 5; ++tick) town.tick_when_due();
}

// Measures from the start of the real program until it is ready, and then stops it with SIGTERM.
double time_restart_s(Report& report, const std::filesystem::path& file,
                      const std::filesystem::path& state) {
  std::optional<RunningServer> server;
  const double start_ms =
      time_ms([&] { server.emplace(std::vector<std::string>{file, "--state", state}); });
  const std::string log = server->process().errors();
  const std::size_t news = log.find("restored tick");
  if (news == std::string::npos || log.find("did not have just") != std::string::npos) {
    throw std::runtime_error("the town did not come back as it was:\n" + log);
  }
  fmt::print(stderr, "# {}\n", log.substr(news, log.find('\n', news) - news));
  server->process().signal(SIGTERM);
  Process::Ending ending;
  const double stop_ms = time_ms([&] { ending = server->process().wait(60); });
  if (ending.status != 0) throw std::runtime_error(server->process().errors());
  report.note("stop_with_save", stop_ms / 1000, "s");
  return start_ms / 1000;
}

void measure_saving(Report& report) {
  const TemporaryFolder folder;
  const std::filesystem::path file = write_saved_town(folder.path());
  const std::filesystem::path state = folder.path() / "state";
  time_saves(report, file, state);
  report.at_most("restore_after_kill_s", time_restart_s(report, file, state), 5);
  report.at_most("restore_after_stop_s", time_restart_s(report, file, state), 5);
}

const Part kSaving("saves", measure_saving);

}  // namespace
}  // namespace townsfolk::bench
