#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "server/sim/simulation.h"
#include "server/store/journal/entry_codec.h"

// A save as an SQLite database. docs/saves.md has its tables.
namespace townsfolk::store {

struct TownRow {
  std::string name;
  std::int64_t tick = 0;
  std::int64_t day = 0;
  std::string time;

  void serialize(StateStream& stream) { stream.fields(name, tick, day, time); }
};

// A save of one tick that has yet to be written.
struct PendingSave {
  // Reads the town when the save is written, so the town must not change until then.
  PendingSave(const sim::Simulation& town, SaveMetadata its_metadata);
  // `writer` gives the town's state and its records.
  PendingSave(const sim::Simulation& town, SaveMetadata its_metadata, sim::SaveWriter writer);

  SaveMetadata metadata;
  TownRow town_row;
  sim::SaveWriter write_state;
};

enum class Urgency : std::uint8_t {
  // The tick waits for the save, so a second thread shares the work.
  kAwaited,
  // The town goes on. The file goes to the disk as it grows, and does not fill the page cache.
  kBackground,
};

// The file must not exist. It is complete only when this returns, and it is not synced.
void write_save(const std::filesystem::path& file, PendingSave save,
                Urgency urgency = Urgency::kAwaited);

struct Save {
  SaveMetadata metadata;
  Bytes state;
};

// It writes nothing. It throws DamagedState, or StoreError for a file that is newer or cannot be
// read.
Save read_save(const std::filesystem::path& file);

}  // namespace townsfolk::store
