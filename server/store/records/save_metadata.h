#pragma once

#include <cstdint>

#include "server/store/records/entry.h"
#include "server/store/records/recent_receipts.h"

namespace townsfolk::store {

// What a save holds besides the simulation's state.
struct SaveMetadata {
  // The same number as Segment::town_id.
  std::uint64_t town_id = 0;
  // The number of journal entries that the state includes.
  std::uint64_t entry_count = 0;
  Rules rules;
  Pace pace;
  RecentReceipts receipts;
};

}  // namespace townsfolk::store
