#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/state_stream.h"
#include "server/sim/simulation.h"
#include "server/sim/town/town.h"

// What a save has round the modules' state: a signature and kStateVersion; the shape of its world,
// with fingerprints of what a release builds from the files; and last a CRC-32 of all before it.
namespace townsfolk::sim {

class SaveWriter {
 public:
  SaveWriter(const world::World& world, const SaveSink& sink);

  StateStream& stream() { return stream_; }
  // Hands on what was written, if that is enough for a piece.
  void flush_if_full();
  void finish();

 private:
  void flush();

  const SaveSink& sink_;
  StateStream stream_;
  std::uint32_t checksum_ = 0;
};

// Checks the frame, tells the town of any drift, and gives the stream of the modules' state.
StateStream open_save(std::span<const std::byte> save, Town& town);

// Differs wherever one NPC's state would mean something else: in its format, mesh or trees. There
// is one for each state version, from 1 to kStateVersion.
std::vector<std::uint64_t> build_fingerprints(const world::World& world);

// Gives altered bytes the right checksum, so that a fuzzer's reach the modules.
void reseal_save(std::span<std::byte> save);

}  // namespace townsfolk::sim
