#pragma once

#include "base/state_stream.h"
#include "server/store/format_1/migration.h"
#include "server/store/records/save_metadata.h"

// The bytes of entries and of a save's metadata, in kFormat. Reading throws DamagedState.
namespace townsfolk::store {

void write_entry(const Entry& entry, StateStream& out);

void serialize(Rules& rules, StateStream& stream);
void serialize(SaveMetadata& metadata, StateStream& stream);

// Reads all the entries of one frame.
void read_current_format(StateStream& in, std::deque<Entry>& entries);
template <typename Value>
void read_current_format(StateStream& in, Value& value) {
  serialize(value, in);
}

// Reads Rules, SaveMetadata or a frame's entries that were stored in `format`, which
// require_known_format() has accepted.
template <typename Value>
void read_stored(ByteView bytes, std::uint32_t format, Value& value) {
  if (format == format_1::kFormat) return format_1::read(bytes, value);
  StateStream in(bytes);
  read_current_format(in, value);
}

}  // namespace townsfolk::store
