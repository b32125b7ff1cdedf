#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <vector>

#include "server/sim/modules/social/attention.h"

namespace townsfolk::sim {

// The events that trees open wherever their NPCs stand. Each invites as a stage's show does. It
// closes when its performer walks away, or is interrupted.
class StreetEvents {
 public:
  StreetEvents(const Services& services, Attention& attention);

  // `kind` gives the slots and the event. It does nothing if the activity has an event open.
  void open(Slot npc, const world::PlaceKind& kind);
  void close(Slot npc) { events_.erase(events_.top(npc)); }
  bool settle();

 private:
  struct Event {
    nav::GroundPoint centre;
    world::PlaceKind kind;
    proto::Tick opened = 0;
    // One for each slot.
    std::vector<Person> spectators;
    // The ids of those who have declined, or have had a slot.
    absl::btree_set<proto::NpcId> answered;
  };

  static void save(const Event& event, saved::Tasks::Task& task, SnapshotWriter& writer,
                   const ActivityStacks& kinds);
  std::optional<Event> load(Holder holder, const saved::Tasks::Task& task,
                            const SnapshotReader& reader);
  void announce(Slot npc, const Event& event, bool is_open);
  void review(Holder holder, Event& event);
  void invite(Slot performer, Event& event);
  bool is_willing(Slot npc, Slot performer, const Event& event) const;
  void leave_slot(Slot spectator);

  Town& town_;
  Activities& activities_;
  Shows& shows_;
  Attention& attention_;
  ActivityId watching_;
  Tasks<Event> events_;
  // The event that each spectator watches.
  absl::btree_map<Slot, Holder> watched_;
  // The spectators of events that have closed since the last settle().
  std::vector<Slot> dismissed_;
};

}  // namespace townsfolk::sim
