#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "server/sim/snapshot/npc_record.h"
#include "server/sim/snapshot/snapshot.h"

// A save is a signature, a 32-bit version, a body, and a CRC-32 of all that comes before it.
namespace townsfolk::sim {

// The body of this version is a snapshot. format_1/ reads the body of version 1.
inline constexpr std::uint32_t kSaveVersion = 2;

// Takes a save piece by piece, each of about 256 KB. It may throw.
using SaveSink = std::function<void(std::span<const std::byte>)>;
// Writes a town's save to the sink. It also gives the visitor the records of the NPCs and then
// those of the creatures, if they were asked for.
using SaveWriter = std::function<void(const SaveSink&, const RecordVisitor&)>;

// `write_body` passes the body to the sink that it is given.
void write_save(const SaveSink& sink, const std::function<void(const SaveSink&)>& write_body);

struct SaveBody {
  std::uint32_t version = 0;
  std::span<const std::byte> bytes;
};

// Throws DamagedState, also for a version that is newer than kSaveVersion.
SaveBody open_save(std::span<const std::byte> save);

// Gives altered bytes the right checksum, so that a fuzzer's input reaches the sections.
void reseal_save(std::span<std::byte> save);

}  // namespace townsfolk::sim
