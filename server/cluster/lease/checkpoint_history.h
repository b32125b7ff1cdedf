#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/cluster/lease/lease.h"

// After a power cut, each stream may have lost a different number of its last writes. So a district
// keeps older checkpoints as fallbacks, and the log since the oldest of them.
namespace townsfolk::cluster {

// A write is on the disk after this long. nats-server syncs its files every two minutes.
inline constexpr std::int64_t kSyncedAfterUs = 180'000'000;

// The list of a district's checkpoints. It is written to the blob stream after their parts, so a
// stream that has lost its end still lists only what it has. The lease named each checkpoint before
// it was listed.
struct CheckpointHistory {
  struct Fallback {
    CheckpointMark mark;
    // The time by the cluster's clock.
    std::int64_t written_at_us = 0;
  };

  // What the district had when this list was created: no checkpoint at all, or one of release
  // 0.1.0. It is kept until a fallback is on the disk.
  std::optional<CheckpointMark> origin;
  // At most two checkpoints, oldest first. If there are two, the first is on the disk.
  std::vector<Fallback> fallbacks;
  CheckpointMark latest;

  // Whether a checkpoint that begins now is to be kept as a fallback.
  bool wants_fallback(std::int64_t clock_us) const;
  void add(const CheckpointMark& mark, bool is_fallback, std::int64_t clock_us);
  // Returns the oldest checkpoint that is kept. The log is needed from there on.
  const CheckpointMark& oldest() const;
  using Proto = pb::CheckpointHistory;
};

void map_fields(CheckpointHistory& value, pb::CheckpointHistory& message, Mapping mapping);

// Stores one district's checkpoints. Each call may throw Unavailable and ClusterError.
class CheckpointStore {
 public:
  struct Found {
    CheckpointMark mark;
    // The checkpoint. It is empty for a district that has never had one.
    std::string bytes;
  };

  CheckpointStore(Archive& archive, const Subjects& subjects, sim::DistrictId district)
      : archive_(archive), subjects_(subjects), district_(district) {}

  // Returns an empty list if none is stored, as in a store of release 0.1.0. The lease stream has a
  // copy, in case the blob stream has lost even the first list.
  CheckpointHistory read_history();
  void write_history(const CheckpointHistory& history);
  std::uint64_t write_part(std::string_view bytes, bool is_fallback);
  // Returns the purges that remove the checkpoints which the history no longer lists.
  std::vector<Archive::Purge> purges_before(const CheckpointHistory& history) const;

  // Whether the blob stream has the last part of that checkpoint.
  bool has_last_part(const CheckpointMark& mark);
  // Chooses among the lease's checkpoint and the history's. It returns the newest that is complete,
  // whose log is complete, and whose world is of `generation` or the one before. Call it before
  // writing to the log.
  Found find_newest(const CheckpointMark& of_lease, const CheckpointHistory& history,
                    std::uint64_t generation, const Archive::AfterPart& after_part);

 private:
  std::string parts_subject(bool is_fallback) const;
  std::string history_subject(Archive::Stream stream) const {
    return subjects_.of(stream_word(stream), "history", district_);
  }
  bool log_has(const CheckpointMark& mark, bool has_marker);

  Archive& archive_;
  const Subjects& subjects_;
  sim::DistrictId district_;
};

}  // namespace townsfolk::cluster
