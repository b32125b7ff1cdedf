#pragma once

#include "server/sim/modules/minds/mind.h"
#include "server/sim/modules/minds/minds.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

// Turns an NPC's thoughts and memories into durable state, and back. That state names places,
// stimuli, errands and lessons, so it does not depend on their order in a world or in a release.
namespace townsfolk::sim {

void save_person(memory::Subject who, saved::Person& out);
memory::Subject load_person(const saved::Person& in, const SnapshotReader& reader);

// It reads only the world of the town.
void save_memories(const Town& town, const Mind& mind, saved::Mind& out, SnapshotWriter& writer);
// The mind must have no memories yet. What is about a thing that has lost its name is dropped, and
// so are the weakest memories if the role has too few cells for them all.
void load_memories(const MindPool& pool, Mind& mind, const saved::Mind& in,
                   const SnapshotReader& reader);

}  // namespace townsfolk::sim
