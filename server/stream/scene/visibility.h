#pragma once

#include <span>
#include <vector>

#include "aoi/interest.h"
#include "server/stream/counters.h"
#include "server/stream/scene/view.h"

namespace townsfolk::stream {

// Something that can be in a view.
struct TrackedObject {
  enum class Kind : std::uint8_t { kNpc, kAvatar, kPlaceEvent };
  Kind kind = Kind::kNpc;
  // Why an NPC enters the views that find it in the next refresh.
  proto::EnterReason enter_reason = proto::EnterReason::kIntoView;
  // A ReplicaIndex, an AvatarId or a PlaceId.
  std::uint32_t id = kNone;
};

// Knows which views see which objects. It tracks each avatar, each open event and each NPC near a
// view, in the interest lists and with a list of the views that see it. So a change costs one step
// for each view that sees it, and an object that does not change costs nothing.
class Visibility {
 public:
  Visibility(const aoi::Bounds& bounds, aoi::Interest interest, Counters& counters);

  proto::Tick tick() const { return tick_; }
  void set_tick(proto::Tick tick) { tick_ = tick; }
  // For a reload: continues with the tick and the counters of the old world's Visibility.
  void continue_from(const Visibility& previous);
  const aoi::Bounds& bounds() const { return bounds_; }

  ViewId open_view(proto::AvatarId avatar, float range_max_m);
  // Returns false, and changes nothing, if the interest lists refuse the position or the range.
  bool place_view(ViewId viewer, glm::vec3 centre, float range_m);
  void close_view(ViewId viewer);
  View& view(ViewId viewer) { return views_[viewer]; }

  TrackedIndex track(TrackedObject object, const proto::Anchor& anchor);
  void untrack(TrackedIndex index, proto::LeaveReason reason);
  void move(TrackedIndex index, const proto::Anchor& anchor, bool teleported);
  // Sets the flags in each view that sees the object.
  void mark(TrackedIndex index, DirtyFlags flags);
  void mark_properties(TrackedIndex index);
  // Queues the event in each view that sees the NPC.
  void post_event(TrackedIndex index, const proto::NpcEvent& event);
  void set_enter_reason(TrackedIndex index, proto::EnterReason reason) {
    objects_[index].enter_reason = reason;
  }
  // Finds what has entered or left each view.
  void refresh(const Replicas& replicas);
  // Prefetches what move() will read for the changes after the first.
  void prefetch_for_moves(const Replicas& replicas,
                          std::span<const proto::AnchorChange> coming) const;

  std::size_t tracked_count() const { return objects_.size() - free_indices_.size(); }
  const TrackedObject& object(TrackedIndex index) const { return objects_[index]; }
  const proto::Anchor& anchor(TrackedIndex index) const { return anchors_[index]; }

 private:
  struct Watcher {
    ViewId viewer;
    proto::Handle handle;
  };

  void update_position(TrackedIndex index);
  void update_moving_positions();
  void prefetch_for_events(std::span<const aoi::Event> coming) const;
  void enter(ViewId viewer, TrackedIndex index, const Replicas& replicas);
  void leave(ViewId viewer, TrackedIndex index);
  // Returns the view's handle for the object, or kNone if the view did not see it.
  proto::Handle drop_watcher(ViewId viewer, TrackedIndex index);

  aoi::Bounds bounds_;
  Counters* counters_;
  proto::Tick tick_ = 0;
  aoi::Interest interest_;

  // By TrackedIndex.
  std::vector<proto::Anchor> anchors_;
  std::vector<TrackedObject> objects_;
  std::vector<std::vector<Watcher>> watchers_;
  std::vector<TrackedIndex> free_indices_;

  std::vector<View> views_;
  std::vector<ViewId> free_views_;
};

}  // namespace townsfolk::stream
