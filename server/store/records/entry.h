#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "proto/changes.h"
#include "proto/receipt.h"
#include "server/store/files/bytes.h"
#include "server/world/change/inventory.h"

namespace townsfolk::world {
struct Sources;
}

// The entries of journals and recordings.
namespace townsfolk::store {

// Everything that a town's future depends on, except its state and the commands.
struct Rules {
  std::shared_ptr<const world::Sources> sources;
  std::int64_t full_detail_npcs_max = 0;
};

// The town runs one tick with these commands.
struct Tick {
  std::vector<proto::Command> commands;
};
// The town applies these commands without a tick.
struct ApplyCommands {
  std::vector<proto::Command> commands;
};
// The town changes to another world.
struct Reload {
  Rules rules;
};

// The next Reload takes something back from the town as it was before an earlier change.
struct Recover {
  Rules rules;
  // That town's state, in compressed pieces.
  std::vector<Bytes> packed_state;
  world::Recovery recovery;
};

// The result of the previous entry.
struct Check {
  proto::Tick tick = 0;
  std::optional<std::uint64_t> changes_digest;
  std::optional<std::uint64_t> state_hash;
};

// The first entry of a recording.
struct Start {
  Rules rules;
  // The state is empty for a new town.
  Bytes state;
};
// The last entry of a recording.
struct End {};

// The first entry of each journal file.
struct Segment {
  // A random number that tells one town's saves and journals from another's.
  std::uint64_t town_id = 0;
  // The number of entries that the town had before this file.
  std::uint64_t first = 0;
  // False if some of those entries were never written. The file can then follow only a save.
  bool continues = false;
};
// The town was paused or its speed was changed. Only journals have this entry.
struct Pace {
  bool paused = false;
  std::uint32_t speed = 1;

  bool operator==(const Pace&) const = default;
};
// A command was answered. Only journals have this entry.
struct Answered {
  proto::CallerKey caller;
  proto::Receipt receipt;
};
// The stream was started afresh, by a reload of files that had not changed.
struct ShowEveryone {};

// The order of the alternatives is part of the format.
using Entry = std::variant<Tick, ApplyCommands, Reload, Check, Start, End, Segment, Pace, Answered,
                           Recover, ShowEveryone>;

// Returns a hash of what clients would see. It is much faster than the state's hash.
std::uint64_t digest_of(const proto::Changes& changes);

}  // namespace townsfolk::store
