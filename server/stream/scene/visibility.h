#pragma once

#include <deque>
#include <span>
#include <vector>

#include "aoi/interest.h"
#include "aoi/prefetch.h"
#include "server/stream/counters.h"
#include "server/stream/scene/view.h"

namespace townsfolk::stream {

// Something that can be in a view.
struct TrackedObject {
  enum class Kind : std::uint8_t { kNpc, kAvatar, kPlaceEvent };
  Kind kind = Kind::kNpc;
  // Why an NPC enters the views that find it in the next refresh.
  proto::EnterReason enter_reason = proto::EnterReason::kIntoView;
  // Why the object leaves the views that lose it in the next refresh.
  proto::LeaveReason leave_reason = proto::LeaveReason::kOutOfView;
  // A ReplicaIndex, an AvatarId or a PlaceId.
  std::uint32_t id = kNone;
};

// Tracks each avatar, each open event and each NPC near a view, and tells the views what enters and
// leaves them. A change to an object only notes its tick, however many views see the object. Each
// view looks for those ticks when its frame is made: see ViewNews.
class Visibility {
 public:
  // The ticks in these two structs are the low bits of the tick of the last such change.
  struct alignas(32) Motion {
    proto::Anchor anchor;
    std::uint32_t moved_at = 0;
    // The latest of the changes in Details.
    std::uint32_t details_at = 0;
  };
  struct Details {
    TrackedObject object;
    // An NPC's id, from when it first enters a view. Its replica may be gone when it leaves.
    proto::NpcId npc = kNone;
    std::uint32_t teleported_at = 0;
    std::uint32_t doing_at = 0;
    std::uint32_t feeling_at = 0;
    std::uint32_t properties_at = 0;
    // The number of the NPC's latest event, or 0.
    std::uint64_t last_event = 0;
  };
  struct Event {
    proto::NpcEvent event;
    proto::Tick tick = 0;
    // Events are numbered from 1, in the order in which they happened.
    std::uint64_t number = 0;
    // The number of the same NPC's event before this one, or 0.
    std::uint64_t previous = 0;
  };

  Visibility(const aoi::Bounds& bounds, aoi::Interest interest, Counters& counters);

  proto::Tick tick() const { return tick_; }
  proto::Tick refreshed_at() const { return refreshed_at_; }
  void set_tick(proto::Tick tick) { tick_ = tick; }
  // For a reload: continues with the tick and the counters of the old world's Visibility.
  void continue_from(const Visibility& previous);
  const aoi::Bounds& bounds() const { return bounds_; }

  ViewId open_view(proto::AvatarId avatar, float range_max_m);
  // Returns false, and changes nothing, if the interest lists refuse the position or the range.
  bool place_view(ViewId viewer, glm::vec3 centre, float range_m);
  void close_view(ViewId viewer);
  View& view(ViewId viewer) { return views_[viewer]; }
  // The objects in a view as of the last refresh.
  std::vector<TrackedIndex> objects_in(ViewId viewer) const { return interest_.view(viewer); }

  TrackedIndex track(TrackedObject object, const proto::Anchor& anchor);
  void untrack(TrackedIndex index, proto::LeaveReason reason);
  void move(TrackedIndex index, const proto::Anchor& anchor, bool teleported);
  // Takes kChangedDoing, kChangedFeeling or both.
  void mark(TrackedIndex index, DirtyFlags flags);
  void mark_properties(TrackedIndex index) { change_details(index).properties_at = low_tick(); }
  void post_event(TrackedIndex index, const proto::NpcEvent& event);
  void set_enter_reason(TrackedIndex index, proto::EnterReason reason) {
    details_[index].object.enter_reason = reason;
  }
  // Finds what has entered or left each view.
  void refresh(const Replicas& replicas);
  // Prefetches what move() will write for the changes after the first.
  void prefetch_for_moves(const Replicas& replicas,
                          std::span<const proto::AnchorChange> coming) const;

  std::size_t tracked_count() const {
    return motions_.size() - 1 - free_indices_.size() - untracked_.size();
  }
  const TrackedObject& object(TrackedIndex index) const { return details_[index].object; }
  const proto::Anchor& anchor(TrackedIndex index) const { return motions_[index].anchor; }
  const Motion& motion(TrackedIndex index) const { return motions_[index]; }
  const Details& details(TrackedIndex index) const { return details_[index]; }
  // By TrackedIndex: the lowest byte of the tick of each object's last change of any kind. It is
  // small enough to stay in the cache while every view searches it.
  std::span<const std::uint8_t> change_ticks() const { return change_ticks_; }
  // Null if the event is too old to be of use, or the number is 0.
  const Event* find_event(std::uint64_t number) const {
    return number < first_event_ ? nullptr : &events_[number - first_event_];
  }

 private:
  std::uint32_t low_tick() const { return static_cast<std::uint32_t>(tick_); }
  Details& change_details(TrackedIndex index);
  void update_position(TrackedIndex index);
  void update_moving_positions();
  void prefetch_for_crossings(std::span<const aoi::Event> coming) const;
  void add_crossing(const aoi::Event& crossing, const Replicas& replicas);

  aoi::Bounds bounds_;
  Counters* counters_;
  proto::Tick tick_ = 0;
  proto::Tick refreshed_at_ = 0;
  aoi::Interest interest_;

  // By TrackedIndex. The first entries are those of kNothing.
  std::vector<Motion> motions_{1};
  std::vector<Details> details_{1};
  std::vector<std::uint8_t> change_ticks_{0};
  std::vector<TrackedIndex> free_indices_;
  // These indices become free at the next refresh, which still reports their leaves.
  std::vector<TrackedIndex> untracked_;

  std::deque<Event> events_;
  std::uint64_t first_event_ = 1;

  std::vector<View> views_;
  std::vector<ViewId> free_views_;
  // These ids become free at the next refresh, for the same reason.
  std::vector<ViewId> closed_views_;
};

}  // namespace townsfolk::stream
