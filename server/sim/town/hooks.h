#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/signal.h"
#include "base/slot.h"
#include "proto/changes.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/sim/places/person.h"
#include "server/sim/town/border_messages.h"
#include "server/sim/town/metric.h"

namespace townsfolk::v1 {
class Census;
class Explanation;
}  // namespace townsfolk::v1

namespace townsfolk::sim {

// How NPCs have come into the town.
enum class Entry : std::uint8_t {
  // The town starts. Nothing was loaded.
  kNewTown,
  // The town was restored bit for bit. A listener may rebuild its indexes, and changes nothing
  // else.
  kExactRestore,
  // The town was loaded from durable state: in a reload, or from another build's save. The NPCs
  // that the new world adds have no state.
  kReload,
  // One NPC came from another district with its durable state.
  kHandOver,
  // One NPC with no state is put at the place of its row.
  kSpawn,
  // One NPC with no state walks from where it was put.
  kSpawnInPlace,
};

// What the move phase of a tick brought.
struct TickEvents {
  // The slots of those whose motion has been updated, in order: see nav::CrowdStep::changed.
  std::span<const nav::AgentIndex> moved;
};

// What ties an NPC to a district of a cluster.
struct Ties {
  // The place whose district should have the NPC, once it is near.
  proto::PlaceId host = 0;
  bool may_leave = true;
};

// The events of a town, to which its parts and modules connect. The core's listeners come first.
struct Hooks {
  // An NPC has got its slot. Any state that it has is loaded after this.
  Signal<Slot> admitted;
  // NPCs have come in. A listener gives a first state to those for which it loaded none, and fits
  // loaded state to the town as it now is. For the first three kinds of Entry this comes once, with
  // every living NPC, and so also starts the town.
  Signal<std::span<const Slot>, Entry> entered;
  // An NPC is about to be removed or handed over. Its activities then end with no events. After
  // damaged state, this also comes for an NPC that was partly loaded and has not entered.
  Signal<Slot> leaving;

  // The calendar was set by more than kNudgeMaxMs. Everyone has been put in the current row, or in
  // a large town will be over the next ticks.
  Signal<> calendar_jumped;
  // So many ticks have gone by in which the town did not run.
  Signal<proto::Tick> ticks_skipped;
  // The tick that is starting takes no real time of its own: see proto::ExtraTick.
  Signal<> extra_tick;
  // An order was carried out.
  Signal<const proto::Order&> order_applied;
  // Something happened in another district, near its border.
  Signal<const RemoteEvent&> remote_event;
  // A creature's tree caused the stimulus with this name.
  Signal<Slot, std::string_view> creature_caused_stimulus;

  // Before the commands of a tick, or of a round in a pause.
  Signal<> commands_starting;
  // Before the rows that are due are found.
  Signal<> wake;
  // After rows have begun and trees have ticked.
  Signal<> decide;
  // After the crowd has moved.
  Signal<> move;
  // After arrivals, shows and greetings.
  Signal<const TickEvents&> react;

  // These four ask about an NPC. A listener that knows better changes the answer, and nothing else.
  // Any thread may ask the first two.
  Signal<Slot, Person&> find_partner;
  // The point that `face: place` means, where that is not the NPC's place.
  Signal<Slot, std::optional<glm::vec3>&> find_stage;
  Signal<Slot, Ties&> find_ties;
  // What the NPC is doing, in words.
  Signal<Slot, std::string&> describe;
  // Tests call it between ticks. A listener throws std::logic_error if its state is wrong.
  Signal<> check_invariants;

  // A listener adds what it knows of the NPC or creature with this id.
  Signal<proto::NpcId, v1::Explanation&> explain;
  Signal<v1::Census&> census;
  Signal<std::vector<Metric>&> metrics;
};

}  // namespace townsfolk::sim
