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

// It begins all that a holder writes under its lease.
struct Stamp {
  // One more at each change of holder.
  std::uint64_t epoch = 0;
  std::uint64_t serial = 0;

  bool operator==(const Stamp&) const = default;
};

void map_fields(Stamp& value, pb::Stamp& message, Mapping mapping);

// A saved district, and how much of the log it has been through.
struct CheckpointMark {
  // Empty before the first.
  std::vector<std::uint64_t> parts;
  std::uint64_t received_through = 0;
  std::uint64_t sent_through = 0;
  // Of the world that it was saved in, as in the config.
  std::uint64_t generation = 0;

  bool operator==(const CheckpointMark&) const = default;
};

void map_fields(CheckpointMark& value, pb::CheckpointMark& message, Mapping mapping);

// A district's one record. A checkpoint counts once this names it, so a holder that has lost the
// lease cannot make one.
struct Lease {
  Stamp stamp;
  // Another may take it once it has seen this record stand for so long. 0 if it was given up.
  std::int64_t term_ms = 0;
  CheckpointMark checkpoint;
  // As of the last renewal.
  std::int64_t clock_us = 0;
  TownClock town_clock;
  proto::NpcId next_id = 0;

  using Proto = pb::Lease;
};

void map_fields(Lease& value, pb::Lease& message, Mapping mapping);

struct LeaseEntry {
  // 0, with an empty lease, for a district that nobody has held.
  std::uint64_t sequence = 0;
  Lease lease;
};

// These two may throw Unavailable and ClusterError.
LeaseEntry read_lease(Archive& archive, const Subjects& subjects, sim::DistrictId district);
// Nothing if the record is no longer the one that was seen.
std::optional<LeaseEntry> claim_lease(Archive& archive, const Subjects& subjects,
                                      sim::DistrictId district, LeaseEntry seen,
                                      std::int64_t term_ms);

// This holder must write no more, usually because a later holder has written where it would.
class Fenced : public std::runtime_error {
 public:
  Fenced() : std::runtime_error("another server has its lease") {}
  using std::runtime_error::runtime_error;
};

// A subject that only a district's holder writes. Each write names the one before, so once a
// successor has written, nothing of its predecessor's can follow.
class FencedSubject {
 public:
  FencedSubject(Archive& archive, Archive::Stream stream, std::string subject,
                std::uint64_t last_sequence = 0)
      : archive_(&archive), stream_(stream), subject_(std::move(subject)), last_(last_sequence) {}

  // `bytes` begin with `stamp`. After Unavailable, call it again with the same: it is written once.
  // Throws Fenced.
  void append(Stamp stamp, std::string_view bytes);
  std::uint64_t last_sequence() const { return last_; }
  // It always leaves the last, which the next write must name.
  Archive::Purge purge_through(std::uint64_t sequence) const;

 private:
  // The subject's last entry, if it is later than this chain's.
  std::optional<Archive::Entry> scan_for_last() const;

  Archive* archive_;
  Archive::Stream stream_;
  std::string subject_;
  std::uint64_t last_;
};

}  // namespace townsfolk::cluster
