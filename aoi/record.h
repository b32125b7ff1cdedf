#pragma once

#include <cstdint>

#include "aoi/keys.h"
#include "aoi/types.h"

namespace townsfolk::aoi {

// An enter or a leave that a step found, packed so that records sort as events do. A leave says
// that the pair was in view, and an enter says that it is now. One alone is an event, and both
// together cancel out.
using Record = std::uint64_t;

constexpr Record make_record(std::uint32_t observer, Node entity, bool enters) {
  return Record{observer} << 32 | static_cast<std::uint32_t>(entity) << 1 | Record{enters};
}

constexpr Event to_event(Record record) {
  return {static_cast<std::uint32_t>(record >> 32), static_cast<std::uint32_t>(record) >> 1,
          static_cast<Change>(record & 1)};
}

constexpr bool same_pair(Record a, Record b) { return (a ^ b) <= 1; }

}  // namespace townsfolk::aoi
