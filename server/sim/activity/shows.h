#pragma once

#include <absl/container/btree_set.h>

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "server/sim/activity/activities.h"
#include "server/sim/spatial/nearby.h"

namespace townsfolk::saved {
class Shows;
}

namespace townsfolk::sim {

// A performer who strays this far over the edge of the stage has not left it.
inline constexpr float kStageSlackM = 1;

// How far the position is outside the stage; negative inside. The radius is at least `reach_m`.
float off_stage_m(const world::World& world, PlaceId stage, glm::vec3 position, float reach_m = 0);

// The events of places. A show opens while somebody runs the template that its stage waits for, and
// invites those within reach. Watching it is an activity, which holds one of the stage's slots.
class Shows {
 public:
  Shows(Town& town, Nearby& nearby, Reservations& reservations, BehaviourTrees& trees,
        Activities& activities);

  // A player performs; or with kNoAvatar, the event is held open with no performer.
  void set_guest(proto::AvatarId avatar, PlaceId stage, bool performing);
  // Closes the show. Those who perform there now do not open it again.
  void call_off(PlaceId stage);
  // Lists each stage with each avatar that set_guest() has put there.
  const absl::btree_set<std::pair<PlaceId, proto::AvatarId>>& guests() const { return guests_; }

  // True also while the NPC walks to its slot, and while its watching is suspended.
  bool is_spectator(Slot npc) const { return activities_.has(npc, watching_); }
  bool may_be_invited(Slot npc) const;
  // Gives the open shows in whose reach the NPC is and which it has not answered, and whether each
  // is full.
  std::vector<std::pair<PlaceId, bool>> within_reach(Slot npc) const;
  std::uint32_t open_count() const { return shows_.size(); }
  std::vector<PlaceId> inviting_stages() const { return {looking_.begin(), looking_.end()}; }

  // Opens and closes shows as performers have come and gone, and gives free slots to the nearest of
  // the willing.
  void advance();
  // Announces each open show to a new reader.
  void show_everyone();

  // A listener may change the chance that `npc` accepts an invitation, which starts as the event's
  // own. `performer` may be kNoSlot.
  struct Invitation {
    Slot npc;
    PlaceId stage;
    Slot performer;
    float chance;
  };
  Signal<Invitation&> inviting;

 private:
  struct Show {
    proto::Tick opened = 0;
    // A show may have a performer, a guest or neither.
    Slot performer;
    proto::AvatarId guest = proto::kNoAvatar;
    // A full show looks for nobody, so it has no observer and no candidates.
    std::optional<std::uint32_t> observer;
    absl::btree_set<Slot> candidates;
    // Those who have declined, or have had a slot.
    absl::btree_set<Slot> answered;
    // Candidates whose walk was too long when it was last measured.
    absl::btree_set<Slot> too_far;
    bool has_new_candidates = false;
  };

  void set_performing(Slot npc, PlaceId stage, bool performing);
  void forget(Slot npc);
  void open_and_close();
  bool is_on_stage(Slot npc, PlaceId stage) const;
  Slot npc_on_stage(PlaceId stage, Slot preferred) const;
  bool find_performer(PlaceId stage, Show& show) const;
  void close(PlaceId stage);
  void announce(PlaceId stage, const Show& show, bool opened);
  void publish(PlaceId stage, const Show& show, bool opened);
  bool has_free_slot(PlaceId stage);
  void set_looking(PlaceId stage, Show& show, bool looking);
  bool is_willing(Slot npc, PlaceId stage, const Show& show) const;
  bool is_in_reach(Slot npc, PlaceId stage) const;
  // Gives nothing if the walk is too long for an invitation.
  std::optional<float> walk_m(Slot npc, PlaceId stage) const;
  void ask(Slot npc, PlaceId stage, Show& show);
  void watch(Slot npc, Reservations::PlaceSlot slot);
  void notice(PlaceId stage, Slot npc, aoi::Change change);
  void fill_slots(PlaceId stage, Show& show);

  void save(saved::Shows& out, SnapshotWriter& writer) const;
  void load(const saved::Shows& in, const SnapshotReader& reader);
  void serialize_exact(StateStream& stream);
  void on_entered(std::span<const Slot> npcs, Entry entry);

  Town& town_;
  Nearby& nearby_;
  Nearby::OwnerId owner_;
  Reservations& reservations_;
  BehaviourTrees& trees_;
  Activities& activities_;
  ActivityId watching_;
  absl::btree_set<std::pair<PlaceId, Slot>> performers_;
  // Those who still run the template of a show that was called off.
  absl::btree_set<Slot> called_off_;
  absl::btree_set<std::pair<PlaceId, proto::AvatarId>> guests_;
  absl::btree_set<PlaceId> stages_to_review_;
  std::map<PlaceId, Show> shows_;
  // The stages whose shows have an observer.
  absl::btree_set<PlaceId> looking_;
};

}  // namespace townsfolk::sim
