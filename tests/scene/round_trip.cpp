#include "tests/scene/round_trip.h"

#include <fmt/core.h>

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

Written written_by(const SaveWriter& write) {
  Written written;
  const auto add_piece = [&](std::span<const std::byte> piece) {
    written.state.insert(written.state.end(), piece.begin(), piece.end());
  };
  write(add_piece, [&](const NpcRecord& npc) {
    std::string& line = written.records.emplace_back(fmt::format(
        "{} {} {} {} {} {} {} {} {} {}", npc.id, npc.creature, npc.name, npc.role, npc.home,
        npc.activity, npc.position.x, npc.position.y, npc.position.z, npc.indoors));
    for (const NpcRecord::Attribute& one : npc.attributes) {
      std::visit([&](auto value) { line += fmt::format(" {}.{}={}", one.kind, one.name, value); },
                 one.value);
    }
  });
  return written;
}

std::string first_difference(const std::shared_ptr<const world::World>& world, Simulation& town,
                             const RoundTrip& trip) {
  std::optional<Simulation> twin;
  proto::Tick saved_at = 0;
  // A capture from that tick, which is written once the town has gone on, and what it must give.
  SaveWriter captured;
  Written expected;
  const auto told = [&](const std::string& what) {
    return "saved at tick " + std::to_string(saved_at) + ", at tick " +
           std::to_string(town.current_tick()) + " " + what;
  };
  for (proto::Tick tick = 0; tick < trip.ticks; ++tick) {
    const bool fresh = tick % trip.every_ticks == 0;
    if (fresh) {
      if (captured && written_by(std::exchange(captured, nullptr)) != expected) {
        return told("the capture differs from the save");
      }
      saved_at = town.current_tick();
      captured = town.capture(/*has_records=*/true);
      expected = written_by(std::bind_front(&Simulation::save, &town));
      const std::vector<std::byte>& save = expected.state;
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
  if (captured && written_by(captured) != expected)
    return told("the capture differs from the save");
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
