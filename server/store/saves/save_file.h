#pragma once

#include <filesystem>

#include "server/store/snapshot/snapshot.h"

// A save as an SQLite database. docs/saves.md has its tables.
namespace townsfolk::store {

// The file must not exist. It is complete only when this returns, and it is not synced.
void write_save(const std::filesystem::path& file, const Snapshot& snapshot);

struct Save {
  SaveMetadata metadata;
  Bytes state;
};

// It writes nothing. It throws DamagedState, or StoreError for a file that is newer or cannot be
// read.
Save read_save(const std::filesystem::path& file);

}  // namespace townsfolk::store
