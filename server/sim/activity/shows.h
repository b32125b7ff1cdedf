#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "server/sim/spatial/nearby.h"
#include "server/sim/town/reload_map.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim {

// A performer who strays this far over the edge of the stage has not left it.
inline constexpr float kStageSlackM = 1;

// How far the position is outside the stage; negative inside. The radius is at least `reach_m`.
float off_stage_m(const world::World& world, PlaceId stage, glm::vec3 position, float reach_m = 0);

// Events bound to places. A stage sees the activity that its event waits for, invites those within
// reach, and keeps their slots. It knows nothing of schedules, nor of what the templates do.
class Shows {
 public:
  struct Invitation {
    NpcId npc;
    PlaceId stage;
    nav::GroundPoint slot;
  };

  Shows(Town& town, Nearby& nearby) : town_(town), nearby_(nearby) {}

  bool is_performance(PlaceId place, behaviour::TreeId activity) const;
  // The NPC's row is this performance. It counts only while it is on stage and its template runs.
  void set_performing(NpcId npc, PlaceId stage, bool performing);
  // A player performs; or with kNoAvatar, the event is held open with no performer.
  void set_guest(proto::AvatarId avatar, PlaceId stage, bool performing);
  // Closes the show. Those who perform there now do not open it again.
  void call_off(PlaceId stage);
  // Of one who is removed, since its slot on the roster will be somebody else's.
  void forget(NpcId npc);
  // Frees the NPC's slot, if it holds one. It is not asked to that show again.
  void leave(NpcId npc);
  // For a tree: makes the nearest free slot of the NPC's place its post, show or no show.
  bool claim(NpcId npc);
  // Frees a slot taken by `claim`, and gives the NPC its old post back.
  void unclaim(NpcId npc);

  // Opens and closes shows as performers have come and gone, and lists the spectators of those that
  // closed. Each of them must then `leave`.
  std::vector<NpcId> open_and_close();
  void notice(PlaceId stage, const aoi::Event& event);
  // Gives free slots to the nearest of the willing for whom `may_come` holds.
  std::vector<Invitation> invite(const std::function<bool(NpcId)>& may_come);

  // The open shows in whose reach the NPC is and which it has not answered, and whether each is
  // full.
  std::vector<std::pair<PlaceId, bool>> within_reach(NpcId npc) const;
  std::uint32_t open_count() const { return shows_.size(); }
  std::uint32_t slots_held() const { return held_.size(); }
  bool holds_slot(NpcId npc) const { return held_.contains(npc); }
  std::vector<PlaceId> inviting_stages() const { return {looking_.begin(), looking_.end()}; }
  // Announces each open show to a new reader.
  void show_everyone();

  // After a reload, once those who perform have taken their places. A show that opens on a stage
  // of the same name goes on: it gives the slots back to those for whom `may_come` holds.
  std::vector<Invitation> inherit(const Shows& previous, const ReloadMap& reload_map,
                                  const std::function<bool(NpcId)>& may_come);
  void serialize_shared(StateStream& stream);

  // If set, it gives the chance that an NPC accepts, from the event's own. `performer` may be
  // kNoNpc.
  std::function<float(NpcId npc, PlaceId stage, NpcId performer, float base)> willingness;
  // BehaviourTrees sets this. It gives false once the NPC's template has ended or failed.
  std::function<bool(NpcId npc)> runs_template;

 private:
  struct Slot {
    std::uint16_t number;
    nav::GroundPoint ground;
    std::optional<NpcId> holder;
  };
  struct Show {
    proto::Tick opened = 0;
    // Either or both may be none.
    NpcId performer = proto::kNoNpc;
    proto::AvatarId guest = proto::kNoAvatar;
    std::vector<Slot> slots;  // Those that no wall cuts off.
    // A full house does not look for more, so it has no observer and no candidates.
    std::optional<std::uint32_t> observer;
    absl::btree_set<NpcId> candidates;
    // Those who have said no, or have had a slot.
    absl::btree_set<NpcId> answered;
    bool has_new_candidates = false;
  };
  struct HeldSlot {
    PlaceId stage;
    std::uint16_t number;
  };

  struct Claimed {
    NpcId npc;
    nav::GroundPoint old_post;
  };

  std::vector<Slot> find_slots(PlaceId stage) const;
  static Slot* nearest_free(std::vector<Slot>& slots, glm::vec3 from);
  void hold(NpcId npc, PlaceId stage, Slot& slot);
  void review_stages_with_performers();
  bool is_on_stage(NpcId npc, PlaceId stage) const;
  NpcId npc_on_stage(PlaceId stage, NpcId preferred) const;
  bool find_performer(PlaceId stage, Show& show) const;
  void open(PlaceId stage, Show fresh);
  void close(PlaceId stage, std::vector<NpcId>& dismissed);
  void announce(PlaceId stage, const Show& show, bool opened);
  void set_looking(PlaceId stage, Show& show, bool looking);
  bool is_willing(NpcId npc, PlaceId stage, const Show& show) const;
  std::optional<float> distance_in_reach_m(NpcId npc, PlaceId stage) const;
  void ask(NpcId npc, PlaceId stage, Show& show, std::vector<Invitation>& invited);
  void fill_slots(PlaceId stage, Show& show, const std::function<bool(NpcId)>& may_come,
                  std::vector<Invitation>& invited);

  // shows_saved.cpp
  void serialize_show(PlaceId stage, Show& show, StateStream& stream);
  void check_what_was_read(const StateStream& stream) const;

  Town& town_;
  Nearby& nearby_;
  absl::btree_set<std::pair<PlaceId, NpcId>> performers_;
  absl::btree_set<std::pair<PlaceId, proto::AvatarId>> guests_;
  absl::btree_set<PlaceId> stages_to_review_;
  std::map<PlaceId, Show> shows_;
  absl::btree_set<PlaceId> looking_;
  absl::btree_map<NpcId, HeldSlot> held_;
  absl::btree_map<std::pair<PlaceId, std::uint16_t>, Claimed> claimed_;
};

}  // namespace townsfolk::sim
