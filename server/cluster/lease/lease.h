#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/cluster/config/clock.h"
#include "server/cluster/transport/archive.h"
#include "server/cluster/transport/codec.h"
#include "server/sim/town/district.h"

namespace townsfolk::cluster {

// Identifies one write of a holder. Every lease record and log entry has one.
struct Stamp {
  // The epoch rises by one at each change of holder.
  std::uint64_t epoch = 0;
  std::uint64_t serial = 0;

  bool operator==(const Stamp&) const = default;
};

void map_fields(Stamp& value, pb::Stamp& message, Mapping mapping);

// Where a checkpoint is stored, and how much of the log it includes.
struct CheckpointMark {
  // The sequence numbers of its parts. The list is empty before the first checkpoint.
  std::vector<std::uint64_t> parts;
  // The sequence number of the last log entry to the district that it includes.
  std::uint64_t received_through = 0;
  // The sequence number of the last log entry from the district that it includes.
  std::uint64_t sent_through = 0;
  // The config's generation when the checkpoint was taken.
  std::uint64_t generation = 0;

  bool operator==(const CheckpointMark&) const = default;
};

void map_fields(CheckpointMark& value, pb::CheckpointMark& message, Mapping mapping);

// The record that says who holds a district. A checkpoint counts only when this record names it, so
// a holder that has lost the lease cannot store one.
struct Lease {
  Stamp stamp;
  // Another server may take the lease after it has seen this record unchanged for this long. The
  // term is 0 if the holder gave the lease up.
  std::int64_t term_ms = 0;
  CheckpointMark checkpoint;
  // The cluster's clock at the last renewal.
  std::int64_t clock_us = 0;
  // The town's clock at the last renewal.
  TownClock town_clock;
  // The district's next id for a spawned NPC, at the last renewal.
  proto::NpcId next_id = 0;

  using Proto = pb::Lease;
};

void map_fields(Lease& value, pb::Lease& message, Mapping mapping);

struct LeaseEntry {
  // The record's sequence number. It is 0, and the lease is empty, if nobody has held the district.
  std::uint64_t sequence = 0;
  Lease lease;
};

// May throw Unavailable and ClusterError.
LeaseEntry read_lease(Archive& archive, const Subjects& subjects, sim::DistrictId district);
// Returns nothing if the record has changed since it was seen. May throw Unavailable and
// ClusterError.
std::optional<LeaseEntry> claim_lease(Archive& archive, const Subjects& subjects,
                                      sim::DistrictId district, LeaseEntry seen,
                                      std::int64_t term_ms);

// Thrown when this holder must stop writing, usually because a later holder has written to its
// subjects.
class Fenced : public std::runtime_error {
 public:
  Fenced() : std::runtime_error("another server has its lease") {}
  using std::runtime_error::runtime_error;
};

// A subject that only a district's holder writes. Each write names the write before it. So after a
// new holder has written, JetStream refuses every write of the old holder.
class FencedSubject {
 public:
  FencedSubject(Archive& archive, Archive::Stream stream, std::string subject,
                std::uint64_t last_sequence = 0)
      : archive_(&archive), stream_(stream), subject_(std::move(subject)), last_(last_sequence) {}

  // `bytes` must contain `stamp`. After Unavailable, call it again with the same arguments: the
  // record is written only once. Throws Fenced.
  void append(Stamp stamp, std::string_view bytes);
  std::uint64_t last_sequence() const { return last_; }
  // The purge always leaves the last entry, because the next write must name it.
  Archive::Purge purge_through(std::uint64_t sequence) const;

 private:
  // Returns the subject's last entry, if that is later than `last_`.
  std::optional<Archive::Entry> scan_for_last() const;

  Archive* archive_;
  Archive::Stream stream_;
  std::string subject_;
  std::uint64_t last_;
};

}  // namespace townsfolk::cluster
