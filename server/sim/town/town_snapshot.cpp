#include "server/sim/town/town_snapshot.h"

#include <utility>

namespace townsfolk::sim {

TownSnapshot::TownSnapshot(const Town& town, const Contents& contents)
    : town_(town), contents_(contents), writer_(town.index, std::ref(sink_)) {
  captured_ = town.sections.capture(cut_, contents.scope, contents.recovery);
}

TownSnapshot::TownSnapshot(const Town& town, const Contents& contents, Cut::Buffers& buffers)
    : town_(town), contents_(contents), cut_(buffers), writer_(town.index, std::ref(sink_)) {
  sink_ = [this](std::span<const std::byte> piece) {
    held_.emplace_back(piece.begin(), piece.end());
  };
  cut_.add_job([this] { write_uncaptured(); });
  captured_ = town.sections.capture(cut_, contents.scope, contents.recovery);
  cut_.run_jobs();
}

Sections::Npcs TownSnapshot::npcs_of(const Roster& roster) {
  Sections::Npcs npcs = roster.only(contents_.npcs);
  if (!Sections::is_whole_town(contents_.scope)) return npcs;
  npcs.slots = [this, &roster] {
    if (!living_) living_ = roster.living();
    return std::span<const Slot>(*living_);
  };
  return npcs;
}

void TownSnapshot::write_uncaptured() {
  town_.sections.save(writer_, contents_.scope, npcs_of(town_.roster), contents_.recovery);
}

void TownSnapshot::write(SaveSink sink, std::uint64_t exact_fingerprint,
                         const RecordVisitor& visit) {
  sink_ = std::move(sink);
  for (const std::vector<std::byte>& piece : std::exchange(held_, {})) sink_(piece);
  if (!cut_.town_goes_on()) write_uncaptured();

  const Sections::Captured captured = std::move(captured_);
  captured.save_npcs(writer_, npcs_of(roster_), contents_.has_records ? visit : nullptr);
  captured.save_town(writer_, contents_.has_records ? visit : nullptr);
  writer_.finish(exact_fingerprint);
}

}  // namespace townsfolk::sim
