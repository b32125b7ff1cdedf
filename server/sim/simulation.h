#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/state_stream.h"
#include "proto/changes.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/sim/inspect/counters.h"
#include "server/sim/inspect/explanation.h"
#include "server/sim/inspect/npc_state.h"
#include "server/sim/inspect/reload_report.h"
#include "server/sim/options.h"
#include "server/sim/snapshot/npc_record.h"
#include "server/sim/snapshot/save_file.h"
#include "server/sim/town/metric.h"
#include "server/sim/town/trace_event.h"
#include "server/world/change/inventory.h"
#include "server/world/rules/world.h"

namespace townsfolk::v1 {
class Census;
class Explanation;
}  // namespace townsfolk::v1

namespace townsfolk::sim {

class Border;
class Simulation;
struct Core;

// The town as it was before an earlier reload, and what to take back from it.
struct EarlierTown {
  std::shared_ptr<const Simulation> town;
  world::Recovery recovery;
};

// A town and its tick. The same world and commands always give the same states.
class Simulation {
 public:
  // Starts at tick 0, with everyone at the place of the row that is current.
  explicit Simulation(std::shared_ptr<const world::World> world, Options options = {});
  // For a reload, with a world that was loaded with the previous one's as `previous`. It goes on
  // from that town's tick, calendar, avatars and positions, and everyone takes up the new rows.
  // Its counters start again, and its first Changes has an Appearance for everyone out of doors.
  // `earlier` gives back what earlier reloads dropped, the newest first. `state` may be what
  // save_for_reload() of `previous` has just given.
  Simulation(std::shared_ptr<const world::World> world, Options options, const Simulation& previous,
             std::span<const EarlierTown> earlier = {}, const Snapshot* state = nullptr);
  // From the pieces of a save, joined, in a world loaded from the same files with the same ids.
  // With the same Options::full_detail_npcs_max it goes on exactly as the saved town would have.
  // From another build's save, it goes on as after a reload. Its counters start again, and its
  // first Changes shows everyone. Throws DamagedState.
  Simulation(std::shared_ptr<const world::World> world, Options options,
             std::span<const std::byte> save);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  // Advances by one tick. The first call gives tick 1.
  proto::Changes tick(std::vector<proto::Command> commands = {});
  // For a paused town: carries out commands between two ticks, and no time passes. The changes bear
  // the last tick's number.
  proto::Changes apply(const std::vector<proto::Command>& commands);
  // Whether some NPCs have yet to follow a jump of the clock. Each tick() and apply() moves some.
  bool is_jumping() const;
  // For a new reader: the next tick's Changes has an Appearance for everyone out of doors, and
  // opens each event that is open. The state does not change.
  void show_everyone();
  // Lets time pass, by a multiple of kSkipStepTicks, with nobody moving. Walkers' anchors change.
  void skip(proto::Tick ticks);
  // Needs Options::district.
  Border& border();
  const Border& border() const;

  const world::World& world() const;
  proto::Tick current_tick() const;
  schedule::Moment now() const;
  // Gives the events of the last tick, or of the start, if Options::record_trace is set.
  std::span<const TraceEvent> trace_events() const;
  std::span<const Note> notes() const;
  // Counts the living NPCs, with those who were spawned. Creatures are not counted.
  std::uint32_t npc_count() const;
  Counters counters() const;
  const ReloadReport& reload_report() const;
  std::vector<proto::PlaceAvatar> avatars() const;
  proto::SetDetail::Level detail() const;

  // Finds the id of a living NPC by its name, or else by its id in decimal.
  std::optional<proto::NpcId> find_npc(std::string_view name_or_id) const;
  // The id must be a living NPC's. The call changes nothing.
  Explanation explain(proto::NpcId id) const;
  // Gives nothing unless the id is a living NPC's.
  std::optional<NpcState> state_of(proto::NpcId id) const;
  // The id must be a living NPC's.
  NpcPose pose_of(proto::NpcId id) const;
  // `own` is world::kHome or another own destination. Gives kNoPlace if the living NPC has none.
  world::PlaceId own_place_of(proto::NpcId id, world::DestinationId own) const;
  // Whether a fault has aborted the living NPC's template, and it has not yet started another.
  bool has_failed(proto::NpcId id) const;
  // Evaluates one of the world's conditions now. The id may be kNoNpc if it reads nothing of an
  // NPC.
  bool holds(behaviour::ConditionId condition, proto::NpcId id) const;
  // Adds what the modules know. Gives true if the id is a creature's, of which there is no more to
  // say.
  bool explain_modules(proto::NpcId id, v1::Explanation& explanation) const;
  void take_census(v1::Census& census) const;

  // The functions from here on may visit every NPC, and are called between ticks.
  std::vector<proto::NpcId> living_npcs() const;
  void append_moving_anchors(std::vector<proto::AnchorChange>& anchors) const;
  proto::Truth truth(const proto::TruthScope& scope = {}) const;
  std::uint64_t state_hash() const;
  // Throws std::logic_error if the activities and the reservations do not agree. It is for tests.
  void check_invariants() const;
  // `visit`, if it is set, gets the records of the NPCs and then those of the creatures.
  void save(const SaveSink& sink, const RecordVisitor& visit = {}) const;
  // As save(). It also gives the state that a reload of this town reads.
  Snapshot save_for_reload(const SaveSink& sink, const RecordVisitor& visit) const;
  // Gives a function that does what save() would do now. Any thread may call it once, while the
  // town goes on or after it has been destroyed. The tick pays for each change until then.
  SaveWriter capture(bool has_records) const;
  void visit_records(const RecordVisitor& visit) const;

 private:
  std::shared_ptr<Core> core_;
};

}  // namespace townsfolk::sim
