#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "server/sim/simulation.h"

namespace townsfolk::sim {

std::vector<std::byte> save_of(const Simulation& town);

// A save, and its records as text.
struct Written {
  bool operator==(const Written&) const = default;

  std::vector<std::byte> state;
  std::vector<std::string> records;
};
Written written_by(const SaveWriter& write);

// The commands of a tick. It may look at the town, which has yet to run that tick.
using Script = std::function<std::vector<proto::Command>(const Simulation& town)>;

struct RoundTrip {
  proto::Tick ticks = 600;
  // A twin is restored from a save this often, and runs beside the town until the next.
  proto::Tick every_ticks = 37;
  Script script;
  Options options{.threads = 1};
};

// Runs the town on, and tells how a twin first came to differ from it, in its state or in what it
// gave a reader; or how a capture differed from a save of the same tick. Empty if none did. The
// options must be those of the town.
std::string first_difference(const std::shared_ptr<const world::World>& world, Simulation& town,
                             const RoundTrip& trip = {});

// Alters a few bytes from `first_byte` on, so many times, and reseals the save. Each must be
// refused with DamagedState, or else run for some ticks. Gives how many were refused.
int count_refused_forgeries(const std::shared_ptr<const world::World>& world,
                            const std::vector<std::byte>& save, int times, std::uint64_t seed = 1,
                            std::size_t first_byte = 0);

}  // namespace townsfolk::sim
