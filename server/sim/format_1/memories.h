#pragma once

#include "server/sim/format_1/decoder.h"
#include "server/sim/modules/minds/minds.pb.h"

// What a mind of version 1 had in instant, short-term and long-term memory.
namespace townsfolk::sim::format_1 {

void read_thoughts(Decoder& in, saved::Mind& mind);
void read_memories(Decoder& in, saved::Mind& mind);

}  // namespace townsfolk::sim::format_1
