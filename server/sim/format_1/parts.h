#pragma once

#include <cstdint>

#include "server/sim/format_1/stored_town.h"

// The parts of version 1's state. Each `read_` function fills in the stored town. Each `migrate_`
// function reads a part and writes its sections at once. A function that is named for a traveller
// reads what an NPC carried over a border, and takes a town that holds only that NPC.
namespace townsfolk::sim::format_1 {

// The version of each section that the migration writes.
inline constexpr std::uint32_t kSectionVersion = 1;

// crowd.cpp
void skip_shared_crowd(Decoder& in, std::size_t slots);
StoredBody read_body(Decoder& in);

// schedules.cpp
void read_schedule(Decoder& in, schedule::Moment now, StoredNpc& npc);

// read_core.cpp
StoredTown read_core(Decoder& in);
void read_traveller_core(Decoder& in, StoredTown& town);
void migrate_decisions(Decoder& in, const StoredTown& town);

// write_core.cpp. Call it after the modules, which say what some detours are for.
void write_npcs(Decoder& in, const StoredTown& town);
void write_shows(SnapshotWriter& writer, const StoredTown& town);

// goals.cpp
void skip_shared_goals(Decoder& in);
void migrate_goals(Decoder& in, const StoredTown& town);

// creatures.cpp
void migrate_creatures(Decoder& in, const StoredTown& town);

// minds.cpp
void migrate_minds(Decoder& in, StoredTown& town);
void migrate_traveller_mind(Decoder& in, StoredTown& town);

// director.cpp
void migrate_director(Decoder& in, StoredTown& town);
void migrate_traveller_orders(Decoder& in, StoredTown& town);

}  // namespace townsfolk::sim::format_1
