
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>

#include "server/world/load.h"
#include "server/world/rules/life_rules.h"
#include "tools/bench/harness/temporary_folder.h"
#include "tools/bench/life_runs/runs.h"
#include "townsfolk/v1/life.pb.h"

namespace townsfolk::bench {
namespace {

// Follows each birth back through the trace to a brood, and each brood to a mating.
class BirthAudit {
 public:
  void add(const sim::Simulation& town, const proto::Changes& changes) {
    std::int64_t noted_births = 0;
    for (const sim::Note& note : town.notes()) {
      if (note.event == "mated") ++mothers_[note.id].matings;
      if (note.event == "spawned") {
        unaccounted_ += --mothers_[note.id].matings < 0 ? 1 : 0;
        mothers_[note.id].young += note.number("brood");
      }
      if (note.event == "born") {
        ++noted_births;
        unaccounted_ +=
            --mothers_[static_cast<proto::NpcId>(note.number("mother"))].young < 0 ? 1 : 0;
      }
    }
    if (changes.tick > 1) unaccounted_ += std::abs(std::ssize(changes.appeared) - noted_births);
    living_ += std::ssize(changes.appeared) - std::ssize(changes.disappeared);
  }

  std::int64_t unaccounted(std::int64_t counted) const {
    return unaccounted_ + std::abs(counted - living_);
  }

 private:
  struct Owed {
    int matings = 0;
    double young = 0;
  };

  std::map<proto::NpcId, Owed> mothers_;
  std::int64_t living_ = 0;
  std::int64_t unaccounted_ = 0;
};

}  // namespace

std::shared_ptr<const world::World> load_world_text(const std::string& text) {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "world.yaml";
  std::ofstream(file) << text;
  const auto [world, found] = world::load_world(file);
  if (!world) throw std::runtime_error(found.text());
  return world;
}

double ledger_error(const v1::Census& census) {
  const v1::Census::Ledger& kg = census.ledger();
  const double food =
      kg.first_food() + kg.regrown() + kg.added() + kg.returned() - kg.grazed() - kg.removed();
  const double bodies =
      kg.first_bodies() + kg.grazed() - kg.burnt() - kg.returned() - kg.emigrated();
  return std::max(std::abs(food - kg.food()), std::abs(bodies - kg.bodies())) /
         (kg.first_food() + kg.first_bodies() + kg.regrown() + kg.added());
}

LineRun run_generations(const std::shared_ptr<const world::World>& world, int generations) {
  constexpr int kTicksPerCensus = 100;
  sim::Simulation town(world, {.threads = 1, .record_trace = true});
  LineRun run;
  for (const world::Species& kind : world->life->species) run.species.push_back({kind.name});
  BirthAudit audit;
  for (bool over = false; !over;) {
    for (int tick = 0; tick < kTicksPerCensus; ++tick) audit.add(town, town.tick());
    v1::Census census;
    town.take_census(census);
    run.worst_ledger_error = std::max(run.worst_ledger_error, ledger_error(census));
    std::int64_t living = 0;
    for (int i = 0; i < census.species_size(); ++i) {
      const v1::Census::Species& now = census.species(i);
      LineRun::Species& species = run.species[i];
      species = {species.name,
                 std::min(species.least, now.population()),
                 std::max(species.most, now.population()),
                 now.cap(),
                 now.capped(),
                 now.generation()};
      living += now.population();
    }
    run.unaccounted = audit.unaccounted(living);
    over = std::ranges::any_of(run.species, [](const auto& each) { return each.least == 0; }) ||
           std::ranges::all_of(run.species,
                               [&](const auto& each) { return each.generation >= generations; });
  }
  run.ticks = town.current_tick();
  return run;
}

}  // namespace townsfolk::bench
