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

// What journals and recordings are lists of.
namespace townsfolk::store {

// All but the commands that a town's future depends on.
struct Rules {
  std::shared_ptr<const world::Sources> sources;
  std::int64_t full_detail_npcs_max = 0;
};

// These three are the ways in which a town changes.
struct Tick {
  std::vector<proto::Command> commands;
};
struct ApplyCommands {
  std::vector<proto::Command> commands;
};
struct Reload {
  Rules rules;
};

// The next Reload takes something back from the town as it was before an earlier change.
struct Recover {
  Rules rules;
  // That town's state, in pieces that are each packed.
  std::vector<Bytes> packed_state;
  world::Recovery recovery;
};

// What came of the entry before.
struct Check {
  proto::Tick tick = 0;
  std::optional<std::uint64_t> changes_digest;
  std::optional<std::uint64_t> state_hash;
};

// These two begin and end a recording.
struct Start {
  Rules rules;
  // Empty for a new town.
  Bytes state;
};
struct End {};

// The rest are a journal's, and this one begins each of its files.
struct Segment {
  // Tells one town's saves and journals from another's.
  std::uint64_t town_id = 0;
  // How many entries the town has had before this file's.
  std::uint64_t first = 0;
  // False if some of those were never written, so that it follows only a save.
  bool continues = false;
};
struct Pace {
  bool paused = false;
  std::uint32_t speed = 1;

  bool operator==(const Pace&) const = default;
};
struct Answered {
  proto::CallerKey caller;
  proto::Receipt receipt;
};

// The order is part of the format.
using Entry =
    std::variant<Tick, ApplyCommands, Reload, Check, Start, End, Segment, Pace, Answered, Recover>;

// Far quicker than the state's hash, and covers what clients would see.
std::uint64_t digest_of(const proto::Changes& changes);

}  // namespace townsfolk::store
