#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "server/sim/simulation.h"

namespace townsfolk::bench {

// Loads a world from its text, and throws if it has errors.
std::shared_ptr<const world::World> load_world_text(const std::string& text);

// How far each side of the census's ledger is from adding up, as a share of all that has flowed.
double ledger_error(const v1::Census& census);

struct LineRun {
  struct Species {
    std::string name;
    std::uint32_t least = UINT32_MAX;
    std::uint32_t most = 0;
    std::uint32_t cap = 0;
    std::uint64_t capped = 0;
    double generation = 0;
  };

  std::vector<Species> species;
  proto::Tick ticks = 0;
  double worst_ledger_error = 0;
  // Creatures that appeared after the start with no mating and no brood to account for them, or
  // that the census and the changes disagree about.
  std::int64_t unaccounted = 0;
};

// Runs until each species has lived this many generations, or one has died out.
LineRun run_generations(const std::shared_ptr<const world::World>& world, int generations);

struct ChurnRun {
  std::uint64_t births = 0;
  std::uint64_t deaths = 0;
  // The peak heap use in the second quarter of the run, and in the half after that.
  double early_heap_bytes = 0;
  double late_heap_bytes = 0;
  // The births and deaths that a client among the creatures was told of.
  std::uint64_t births_seen = 0;
  std::uint64_t deaths_seen = 0;
  // Counts ids given twice, and creatures that the client had with another's looks or fate, or
  // after death.
  std::uint64_t mistakes = 0;
};

// Runs short-lived creatures through the tick, the stream and the client library, until this many
// have been born and as many have died.
ChurnRun run_churn(std::uint32_t population, std::uint64_t lives);

}  // namespace townsfolk::bench
