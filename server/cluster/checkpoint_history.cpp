#include "server/cluster/checkpoint_history.h"

#include <fmt/core.h>

#include <algorithm>

namespace townsfolk::cluster {

void CheckpointHistory::Fallback::carry_state(StateStream& stream) {
  stream.carry(mark);
  stream.require(!mark.parts.empty(), "a checkpoint's parts");
  carry_clock_us(written_at_us, stream);
}

bool CheckpointHistory::wants_fallback(std::int64_t clock_us) const {
  return fallbacks.empty() || clock_us - fallbacks.back().written_at_us >= kSyncedAfterUs;
}

void CheckpointHistory::add(const CheckpointMark& mark, bool is_fallback, std::int64_t clock_us) {
  latest = mark;
  if (is_fallback) fallbacks.push_back({mark, clock_us});
  if (fallbacks.size() > 2) fallbacks.erase(fallbacks.begin());
}

std::string CheckpointStore::parts_subject(bool is_fallback) const {
  return subjects_.of("blob", district_) + (is_fallback ? ".fallback" : "");
}

CheckpointHistory CheckpointStore::read_history() {
  const auto entry = archive_.last(Archive::Book::kBlob, history_subject());
  if (!entry) return {};
  return decode_or_refuse<CheckpointHistory>(
      fmt::format("list of the checkpoints of district {}", district_), entry->bytes);
}

void CheckpointStore::write_history(const CheckpointHistory& history) {
  archive_.append(history_subject(), encode(history));
}

std::uint64_t CheckpointStore::write_part(std::string_view bytes, bool is_fallback) {
  return archive_.append(parts_subject(is_fallback), bytes);
}

std::vector<Archive::Purge> CheckpointStore::purges_before(const CheckpointHistory& history) const {
  const std::uint64_t oldest = history.oldest().parts.front();
  return {{Archive::Book::kBlob, parts_subject(false), history.latest.parts.front()},
          {Archive::Book::kBlob, parts_subject(true), oldest},
          {Archive::Book::kBlob, history_subject(), oldest}};
}

bool CheckpointStore::has_last_part(const CheckpointMark& mark) {
  return archive_.has_last_part(parts_subject(false), mark.parts);
}

// Before each checkpoint, a holder writes an empty entry to itself. That marker follows all that
// the checkpoint has sent and received, and is purged only with it. Release 0.1.0 wrote no marker,
// but it never purges the last entry of a subject.
bool CheckpointStore::log_has(const CheckpointMark& mark, bool has_marker) {
  if (mark.sent_through == 0) return true;
  const auto entry = archive_.next(Archive::Book::kLog, subjects_.of("log", district_, "*"),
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
  marks.push_back(of_lease);
  std::ranges::stable_sort(marks, std::greater(), &CheckpointMark::sent_through);
  for (const CheckpointMark& mark : marks) {
    const bool is_listed = std::ranges::find(listed, mark) != listed.end();
    if (mark.generation + 1 < generation || !log_has(mark, is_listed)) continue;
    auto bytes = archive_.find_blob(parts_subject(false), mark.parts, after_part);
    if (bytes) return {mark, *std::move(bytes)};
  }
  throw ClusterError(
      fmt::format("JetStream has no checkpoint of district {} together with the log that follows "
                  "it: restore all three streams from one backup, or start a new town under "
                  "another --cluster",
                  district_));
}

}  // namespace townsfolk::cluster
