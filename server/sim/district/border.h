#pragma once

#include <bitset>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/slot.h"
#include "server/sim/town/border_messages.h"
#include "server/sim/town/district.h"

namespace townsfolk::sim {

class WorldIndex;
struct Services;
struct Snapshot;

// An NPC stays with the district of its place until it is this far out of it, so that those at one
// market or stall are together.
inline constexpr float kPlaceReachM = 32;
// It is handed on only this far past any such line, so that none goes to and fro.
inline constexpr float kBorderSlackM = 2;
// NPCs this near another district, or its NPCs, are made known to it.
inline constexpr float kFringeM = 16;

using DistrictSet = std::bitset<kDistrictsMax>;

// The part of a report that is near enough to matter to that district.
BorderReport share_of_report(const BorderReport& whole, const District& neighbour);

// All that passes between one district's simulation and the others'. Every district has the whole
// level, so an NPC who cannot be handed on just walks on where it is. Call it between ticks.
class Border {
 public:
  using RunInArena = std::function<void(const std::function<void()>&)>;
  // Throws DamagedState.
  using ReadState = Snapshot (*)(const Traveller& traveller, const WorldIndex& index);

  Border(const Services& services, RunInArena run, ReadState read_state);
  ~Border();

  // For a new town, which every district lays out alike: drops the others' NPCs.
  void keep_own_share();
  // After a reload, which brings its newcomers to every district: keeps those born in this one.
  void keep_own_newcomers(std::span<const Slot> newcomers);

  // Takes out of the town those who now belong to one of the `open` districts.
  std::vector<std::pair<DistrictId, Traveller>> send_off(DistrictSet open);
  // It comes in at once, or else as soon as the tick and the room allow.
  void admit(Traveller traveller);
  void admit_waiting();
  // For a checkpoint that is older than the log: it has left since.
  void dismiss(proto::NpcId id);
  // Of one who lives here.
  Traveller copy_of(proto::NpcId id) const;

  BorderReport take_border_report();
  void hear(DistrictId other, BorderReport report);
  // For the tick, as it begins.
  void place_ghosts();

  std::vector<proto::PlaceId> full_places() const;
  void hear_of_full_places(DistrictId other, std::span<const proto::PlaceId> full);

  // For a takeover: ids below that one may have been given out already.
  void skip_ids_to(proto::NpcId id);
  proto::NpcId next_id() const;
  // True for a creature too.
  bool has(proto::NpcId id) const;
  std::uint32_t npc_count() const;
  std::uint32_t spawned_count() const;
  // Those who came with a state that could not be read.
  std::uint64_t restarted_count() const;
  // Those who wait to come in. They are no part of a save, so a checkpoint keeps them beside it.
  const std::map<proto::NpcId, Traveller>& waiting() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace townsfolk::sim
