#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "server/sim/snapshot/save_file.h"
#include "server/sim/snapshot/writer.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim {

// A snapshot of a town that has been taken, and has yet to be written. The town must outlive it.
class TownSnapshot {
 public:
  struct Contents {
    Sections::Scope scope = Sections::Scope::kWithExact;
    // For kNpcs and kRecoverable: the NPCs, in order. They must outlive the snapshot.
    std::span<const Slot> npcs;
    // For kRecoverable: what is to be taken back.
    const world::Recovery* recovery = nullptr;
    bool has_records = false;
  };

  // The town must not change until write() has returned.
  TownSnapshot(const Town& town, const Contents& contents);
  // The town may go on. Call it in the town's arena.
  TownSnapshot(const Town& town, const Contents& contents, Cut::Buffers& buffers);

  // Any thread may call it, once. The bytes are the same for both kinds of snapshot. `visit` gets
  // the records of the NPCs and then those of the creatures, if the snapshot has records.
  void write(SaveSink sink, std::uint64_t exact_fingerprint = 0, const RecordVisitor& visit = {});

 private:
  Sections::Npcs npcs_of(const Roster& roster);
  void write_uncaptured();

  const Town& town_;
  Contents contents_;
  Cut cut_;
  const Roster& roster_ = cut_.copy(town_.roster);
  std::optional<std::vector<Slot>> living_;
  SaveSink sink_;
  // The pieces that were written at the cut, before there was a sink.
  std::vector<std::vector<std::byte>> held_;
  SnapshotWriter writer_;
  Sections::Captured captured_;
};

}  // namespace townsfolk::sim
