#pragma once

#include <string_view>

#include "server/cluster/proto/records.pb.h"

// Reads the records that release 0.1.0 stored in JetStream into today's Protobuf messages. The
// layouts in this folder are frozen. The caller checks the values, as it does for any record.
//
// The state of a simulation or a traveller passes through unchanged, because server/sim migrates
// it. The world summary is not read, because the first server of a later release writes a new one.
namespace townsfolk::cluster::format_1 {

inline constexpr int kFormat = 1;

// Each takes the bytes after the format's number, and throws DamagedState.
void read(std::string_view bytes, pb::ClusterConfig& config);
void read(std::string_view bytes, pb::MemberCount& count);
void read(std::string_view bytes, pb::StoredWorld& world);
void read(std::string_view bytes, pb::Stamped& stamped);
void read(std::string_view bytes, pb::Lease& lease);
void read(std::string_view bytes, pb::LogEntry& entry);
void read(std::string_view bytes, pb::Checkpoint& checkpoint);

}  // namespace townsfolk::cluster::format_1
