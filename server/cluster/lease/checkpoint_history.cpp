#include "server/cluster/lease/checkpoint_history.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/cluster/transport/field_mapping.h"

namespace townsfolk::cluster {

static void map_fields(CheckpointHistory::Fallback& value, pb::CheckpointHistory::Fallback& message,
                       Mapping mapping) {
  TOWNSFOLK_MAP(mark, written_at_us);
  mapping.require(!value.mark.parts.empty(), "the number of a checkpoint's parts");
  check_clock_us(value.written_at_us, mapping);
}

void map_fields(CheckpointHistory& value, pb::CheckpointHistory& message, Mapping mapping) {
  if (message.has_origin()) value.origin.emplace();
  if (value.origin) TOWNSFOLK_MAP_AS(origin, *value.origin);
  TOWNSFOLK_MAP(fallbacks, latest);
}

bool CheckpointHistory::wants_fallback(std::int64_t clock_us) const {
  return fallbacks.empty() || clock_us - fallbacks.back().written_at_us >= kSyncedAfterUs;
}

void CheckpointHistory::add(const CheckpointMark& mark, bool is_fallback, std::int64_t clock_us) {
  latest = mark;
  if (is_fallback) fallbacks.push_back({mark, clock_us});
  if (fallbacks.size() > 2) fallbacks.erase(fallbacks.begin());
  if (fallbacks.size() == 2) origin.reset();
}

const CheckpointMark& CheckpointHistory::oldest() const {
  if (origin) return *origin;
  return fallbacks.empty() ? latest : fallbacks[0].mark;
}

// Fallbacks use the subject that release 0.1.0 used, so its last checkpoint is purged like a
// fallback.
std::string CheckpointStore::parts_subject(bool is_fallback) const {
  return subjects_.of("blob", district_) + (is_fallback ? "" : ".latest");
}

CheckpointHistory CheckpointStore::read_history() {
  for (const Archive::Stream stream : {Archive::Stream::kBlob, Archive::Stream::kLease}) {
    if (const auto entry = archive_.last(stream, history_subject(stream))) {
      return decode_or_refuse<CheckpointHistory>(
          fmt::format("list of the checkpoints of district {}", district_), entry->bytes);
    }
  }
  return {};
}

void CheckpointStore::write_history(const CheckpointHistory& history) {
  for (const Archive::Stream stream : {Archive::Stream::kLease, Archive::Stream::kBlob}) {
    archive_.append(history_subject(stream), encode(history));
  }
}

std::uint64_t CheckpointStore::write_part(std::string_view bytes, bool is_fallback) {
  return archive_.append(parts_subject(is_fallback), bytes);
}

std::vector<Archive::Purge> CheckpointStore::purges_before(const CheckpointHistory& history) const {
  const std::vector<std::uint64_t>& oldest_parts = history.oldest().parts;
  const std::uint64_t oldest = oldest_parts.empty() ? 0 : oldest_parts.front();
  return {{Archive::Stream::kBlob, parts_subject(false), history.latest.parts.front()},
          {Archive::Stream::kBlob, parts_subject(true), oldest},
          {Archive::Stream::kBlob, history_subject(Archive::Stream::kBlob), oldest}};
}

bool CheckpointStore::has_last_part(const CheckpointMark& mark) {
  return archive_.has_last_part(parts_subject(true), mark.parts);
}

// Before each checkpoint, a holder writes an empty log entry to itself. That marker follows every
// entry that the checkpoint includes, and is purged only with the checkpoint. Release 0.1.0 wrote
// no marker, but it never purged the last entry of a subject.
bool CheckpointStore::log_has(const CheckpointMark& mark, bool has_marker) {
  if (mark.sent_through == 0) return true;
  const auto entry = archive_.next(Archive::Stream::kLog, subjects_.of("log", district_, "*"),
                                   mark.sent_through - 1);
  return entry && (!has_marker || entry->sequence == mark.sent_through);
}

CheckpointStore::Found CheckpointStore::find_newest(const CheckpointMark& of_lease,
                                                    const CheckpointHistory& history,
                                                    std::uint64_t generation,
                                                    const Archive::AfterPart& after_part) {
  std::vector<CheckpointMark> listed;
  if (!history.latest.parts.empty()) listed.push_back(history.latest);
  for (const auto& fallback : history.fallbacks) listed.push_back(fallback.mark);
  std::vector<CheckpointMark> marks = listed;
  // A lease that JetStream has lost names no checkpoint. The district must not start again from
  // nothing if it has fallbacks, because the start of the log may have been purged.
  if (!of_lease.parts.empty() || history.fallbacks.empty()) marks.push_back(of_lease);
  if (history.origin) marks.push_back(*history.origin);
  std::ranges::stable_sort(marks, std::greater(), &CheckpointMark::sent_through);
  for (const CheckpointMark& mark : marks) {
    const bool has_marker =
        mark != history.origin && std::ranges::find(listed, mark) != listed.end();
    if (mark.generation + 1 < generation || !log_has(mark, has_marker)) continue;
    auto bytes = archive_.find_blob(parts_subject(true), mark.parts, after_part);
    if (bytes) return {mark, *std::move(bytes)};
  }
  throw ClusterError(
      fmt::format("JetStream has no checkpoint of district {} together with the log that follows "
                  "it: restore all three streams from one backup, or start a new town under "
                  "another --cluster",
                  district_));
}

}  // namespace townsfolk::cluster
