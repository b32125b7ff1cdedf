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

class ValueSharing;
class WorldIndex;
struct Services;
struct Snapshot;

// An NPC stays with the district of its place until it is this far out of it, so that those at one
// market or stall are together.
inline constexpr float kPlaceReachM = 32;
// An NPC is handed over only this far past any such line, so that it does not go to and fro.
inline constexpr float kBorderSlackM = 2;
// Another district sees, as ghosts, the NPCs that are this near to it or to its NPCs.
inline constexpr float kGhostRangeM = 16;

using DistrictSet = std::bitset<kDistrictsMax>;

// The part of a report that is near enough to matter to that district.
BorderReport share_of_report(const BorderReport& whole, const District& neighbour);

// All that passes between one district's simulation and the others'. Every district has the whole
// level, so an NPC who cannot be handed over walks on where it is. Call the functions between
// ticks.
class Border {
 public:
  using RunInArena = std::function<void(const std::function<void()>&)>;
  // Throws DamagedState.
  using ReadState = Snapshot (*)(const Traveller& traveller, const WorldIndex& index);

  Border(const Services& services, RunInArena run, ReadState read_state);
  ~Border();

  // Every district starts a new town with all its NPCs. This drops those of the other districts.
  void keep_own_share();
  // A reload adds its new NPCs in every district. This drops those born in another one.
  void keep_own_newcomers(std::span<const Slot> newcomers);

  // Removes the NPCs that now belong to one of the `open` districts, and gives their state.
  std::vector<std::pair<DistrictId, Traveller>> send_off(DistrictSet open);
  // The NPC comes in at once, or else as soon as the tick has come and a slot is free.
  void admit(Traveller traveller);
  void admit_waiting();
  // Removes an NPC that the log shows to have left after the checkpoint was taken.
  void dismiss(proto::NpcId id);
  // Gives the state of an NPC that lives here.
  Traveller copy_of(proto::NpcId id) const;

  BorderReport take_border_report();
  void hear(DistrictId other, BorderReport report);
  // The tick calls this as it begins.
  void place_ghosts();

  ValueSharing& town_values();

  std::vector<proto::PlaceId> full_places() const;
  void hear_of_full_places(DistrictId other, std::span<const proto::PlaceId> full);

  // A district's new holder calls this, because the last one may have given out the lower ids.
  void skip_ids_to(proto::NpcId id);
  proto::NpcId next_id() const;
  // True for a creature too.
  bool has(proto::NpcId id) const;
  std::uint32_t npc_count() const;
  std::uint32_t spawned_count() const;
  // Counts the NPCs that came with a state that could not be read.
  std::uint64_t restarted_count() const;
  // The NPCs that wait to come in. They are not in a save, so a checkpoint keeps them beside it.
  const std::map<proto::NpcId, Traveller>& waiting() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace townsfolk::sim
