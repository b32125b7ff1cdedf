#include "server/cluster/lease/lease.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/cluster/transport/field_mapping.h"

namespace townsfolk::cluster {

namespace {

// Returns the stamp of a lease or a log entry, or nothing if it cannot be read.
std::optional<Stamp> stamp_of(std::string_view bytes) {
  const auto stamped = try_decode<pb::Stamped>(bytes);
  if (!stamped) return std::nullopt;
  return Stamp{stamped->stamp().epoch(), stamped->stamp().serial()};
}

}  // namespace

void map_fields(Stamp& value, pb::Stamp& message, Mapping mapping) { TOWNSFOLK_MAP(epoch, serial); }

void map_fields(CheckpointMark& value, pb::CheckpointMark& message, Mapping mapping) {
  TOWNSFOLK_MAP(parts, received_through, sent_through, generation);
}

void map_fields(Lease& value, pb::Lease& message, Mapping mapping) {
  constexpr std::int64_t kTermMaxMs = 86'400'000;
  TOWNSFOLK_MAP(stamp, term_ms, checkpoint, clock_us, town_clock, next_id);
  mapping.require(value.term_ms >= 0 && value.term_ms <= kTermMaxMs, "the term of a lease");
  check_clock_us(value.clock_us, mapping);
}

LeaseEntry read_lease(Archive& archive, const Subjects& subjects, sim::DistrictId district) {
  const auto entry = archive.last(Archive::Stream::kLease, subjects.of("lease", district));
  if (!entry) return {};
  return {entry->sequence,
          decode_or_refuse<Lease>(fmt::format("lease of district {}", district), entry->bytes)};
}

std::optional<LeaseEntry> claim_lease(Archive& archive, const Subjects& subjects,
                                      sim::DistrictId district, LeaseEntry seen,
                                      std::int64_t term_ms) {
  // If JetStream has lost the lease or its last writes, the log has a later epoch than the lease.
  const auto logged = archive.last(Archive::Stream::kLog, subjects.of("log", district, district));
  const Stamp last = logged ? stamp_of(logged->bytes).value_or(Stamp{}) : Stamp{};
  seen.lease.stamp = {std::max(seen.lease.stamp.epoch, last.epoch) + 1};
  seen.lease.term_ms = term_ms;
  const std::optional<std::uint64_t> sequence =
      archive.append_after(subjects.of("lease", district), encode(seen.lease), seen.sequence);
  if (!sequence) return std::nullopt;
  return LeaseEntry{*sequence, std::move(seen.lease)};
}

void FencedSubject::append(Stamp stamp, std::string_view bytes) {
  std::uint64_t expected = last_;
  while (true) {
    if (const auto sequence = archive_->append_after(subject_, bytes, expected)) {
      last_ = *sequence;
      return;
    }
    std::optional<Archive::Entry> found = archive_->last(stream_, subject_);
    const std::uint64_t tried = std::exchange(expected, found ? found->sequence : 0);
    if (expected == tried) throw Unavailable("JetStream's answers are behind");
    // After it refuses a write for lack of space, nats-server 2.9.10 treats the subject as empty.
    // It has dropped a lease by then, but it still has a log's entries.
    if (!found) found = scan_for_last();
    if (!found) continue;
    // A record that cannot be read was written by a later release.
    const std::optional<Stamp> theirs = stamp_of(found->bytes);
    if (!theirs || theirs->epoch > stamp.epoch) throw Fenced();
    last_ = found->sequence;
    if (*theirs == stamp) return;
  }
}

std::optional<Archive::Entry> FencedSubject::scan_for_last() const {
  std::optional<Archive::Entry> found;
  while (auto later = archive_->next(stream_, subject_, found ? found->sequence : last_)) {
    found = std::move(later);
  }
  return found;
}

Archive::Purge FencedSubject::purge_through(std::uint64_t sequence) const {
  return {stream_, subject_, std::min(sequence + 1, last_)};
}

}  // namespace townsfolk::cluster
