#include "tests/scene/round_trip.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/random.h"
#include "server/sim/snapshot/save_file.h"

namespace townsfolk::sim {
namespace {

Snapshot snapshot_of(const Simulation& town) {
  const std::vector<std::byte> save = save_of(town);
  Snapshot snapshot;
  snapshot.add_pieces(open_save(save).bytes);
  return snapshot;
}

std::string where_saves_differ(const Simulation& town, const Simulation& twin) {
  Snapshot theirs = snapshot_of(twin);
  std::string parts;
  for (const auto& [name, ours] : snapshot_of(town).sections) {
    const Snapshot::Section& other = theirs.sections[name];
    if (ours.town != other.town) parts += " " + name + " (town)";
    if (ours.npcs != other.npcs) parts += " " + name + " (NPCs)";
    if (ours.exact != other.exact) parts += " " + name + " (exact)";
  }
  return "the states differ in:" + parts;
}

std::string how_changes_differ(const proto::Changes& ours, const proto::Changes& theirs) {
  const auto said = [](const proto::NpcEvent& event) { return std::pair(event.npc, event.text); };
  if (!std::ranges::equal(ours.npc_events, theirs.npc_events, {}, said, said)) {
    return "the NPCs' events differ";
  }
  constexpr auto kDetail = &proto::Outcome::detail;
  const bool same = std::ranges::equal(ours.outcomes, theirs.outcomes, {}, kDetail, kDetail);
  return same ? "" : "the outcomes of orders differ";
}

bool shows_everyone(const proto::Changes& first, const Simulation& twin) {
  std::multiset<proto::NpcId> shown;
  std::multiset<proto::NpcId> there;
  for (const proto::Appearance& appearance : first.appeared) shown.insert(appearance.npc);
  for (const proto::TrueNpc& npc : twin.truth()) there.insert(npc.npc);
  return shown == there;
}

}  // namespace

std::vector<std::byte> save_of(const Simulation& town) {
  std::vector<std::byte> bytes;
  town.save([&](std::span<const std::byte> piece) {
    bytes.insert(bytes.end(), piece.begin(), piece.end());
  });
  return bytes;
}

std::string first_difference(const std::shared_ptr<const world::World>& world, Simulation& town,
                             const RoundTrip& trip) {
  std::optional<Simulation> twin;
  proto::Tick saved_at = 0;
  const auto told = [&](const std::string& what) {
    return "saved at tick " + std::to_string(saved_at) + ", at tick " +
           std::to_string(town.current_tick()) + " " + what;
  };
  for (proto::Tick tick = 0; tick < trip.ticks; ++tick) {
    const bool fresh = tick % trip.every_ticks == 0;
    if (fresh) {
      saved_at = town.current_tick();
      const std::vector<std::byte> save = save_of(town);
      try {
        twin.emplace(world, trip.options, save);
      } catch (const DamagedState& damage) {
        return told(damage.what());
      }
      if (save_of(*twin) != save) return told(where_saves_differ(town, *twin));
    }
    const auto commands = trip.script ? trip.script(town) : std::vector<proto::Command>();
    const proto::Changes ours = town.tick(commands);
    const proto::Changes theirs = twin->tick(commands);
    town.check_invariants();
    if (town.state_hash() != twin->state_hash()) return told(where_saves_differ(town, *twin));
    if (const std::string how = how_changes_differ(ours, theirs); !how.empty()) return told(how);
    if (fresh && !shows_everyone(theirs, *twin)) return told("not everyone is shown once");
  }
  return "";
}

int count_refused_forgeries(const std::shared_ptr<const world::World>& world,
                            const std::vector<std::byte>& save, int times, std::uint64_t seed,
                            std::size_t first_byte) {
  constexpr int kTicksAfter = 20;
  int refused = 0;
  for (int time = 0; time < times; ++time) {
    Random random(seed, time, purpose("forgery"));
    std::vector<std::byte> forged = save;
    for (std::uint32_t left = 1 + random.below(3); left > 0; --left) {
      std::byte& byte = forged[first_byte + random.below(save.size() - first_byte)];
      byte ^= static_cast<std::byte>(random.below(2) == 0 ? 1 << random.below(8) : random.bits());
    }
    reseal_save(forged);
    std::optional<Simulation> town;
    try {
      town.emplace(world, Options{.threads = 1}, forged);
    } catch (const DamagedState&) {
      ++refused;
      continue;
    }
    for (int tick = 0; tick < kTicksAfter; ++tick) town->tick();
    town->visit_records([](const NpcRecord& /*record*/) {});
  }
  return refused;
}

}  // namespace townsfolk::sim
