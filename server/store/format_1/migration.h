#pragma once

#include <cstdint>
#include <deque>

#include "server/store/records/save_metadata.h"

// Reads what release 0.1.0 wrote into saves, journals and recordings, and gives today's plain
// structs. The layouts and limits in this folder are frozen. A simulation's state passes through
// unchanged, because server/sim migrates it. Each function throws DamagedState.
namespace townsfolk::store::format_1 {

inline constexpr std::uint32_t kFormat = 1;

// The entries of one frame of a journal or a recording.
void read(ByteView bytes, std::deque<Entry>& entries);
void read(ByteView bytes, SaveMetadata& metadata);
void read(ByteView bytes, Rules& rules);

}  // namespace townsfolk::store::format_1
