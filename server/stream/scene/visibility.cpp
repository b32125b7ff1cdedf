#include "server/stream/scene/visibility.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "aoi/prefetch.h"
#include "server/stream/limits.h"
#include "server/stream/text.h"

namespace townsfolk::stream {

Visibility::Visibility(const aoi::Bounds& bounds, aoi::Interest interest, Counters& counters)
    : bounds_(bounds), counters_(&counters), interest_(std::move(interest)) {}

void Visibility::continue_from(const Visibility& previous) {
  counters_ = previous.counters_;
  tick_ = previous.tick_;
}

ViewId Visibility::open_view(proto::AvatarId avatar, float range_max_m) {
  if (free_views_.empty()) {
    free_views_.push_back(static_cast<ViewId>(views_.size()));
    views_.emplace_back();
  }
  const ViewId viewer = free_views_.back();
  free_views_.pop_back();
  views_[viewer].avatar = avatar;
  views_[viewer].range_max_m = range_max_m;
  return viewer;
}

bool Visibility::place_view(ViewId viewer, glm::vec3 centre, float range_m) {
  View& view = views_[viewer];
  range_m = std::min(range_m, view.range_max_m);
  if (interest_.set_observer(viewer, centre.x, centre.z, range_m) != aoi::Refusal::kNone) {
    return false;
  }
  view.placed = true;
  view.centre = centre;
  view.range_m = range_m;
  return true;
}

void Visibility::close_view(ViewId viewer) {
  for (const View::Seen& seen : views_[viewer].seen) {
    if (seen.tracked != kNone) drop_watcher(viewer, seen.tracked);
  }
  interest_.remove_observer(viewer);
  views_[viewer] = {};
  free_views_.push_back(viewer);
}

TrackedIndex Visibility::track(TrackedObject object, const proto::Anchor& anchor) {
  if (free_indices_.empty()) {
    free_indices_.push_back(static_cast<TrackedIndex>(objects_.size()));
    objects_.emplace_back();
    anchors_.emplace_back();
    watchers_.emplace_back();
  }
  const TrackedIndex index = free_indices_.back();
  free_indices_.pop_back();
  objects_[index] = object;
  anchors_[index] = anchor;
  update_position(index);
  return index;
}

// The interest lists report these leaves again, with no reason. By then leave() finds no watcher.
void Visibility::untrack(TrackedIndex index, proto::LeaveReason reason) {
  for (const Watcher& watcher : watchers_[index]) {
    views_[watcher.viewer].leave(watcher.handle, reason, tick_);
  }
  counters_->leaves += watchers_[index].size();
  watchers_[index].clear();
  anchors_[index] = {};
  interest_.remove_entity(index);
  free_indices_.push_back(index);
}

void Visibility::move(TrackedIndex index, const proto::Anchor& anchor, bool teleported) {
  anchors_[index] = anchor;
  if (!anchor.moving()) update_position(index);
  mark(index, teleported ? kMoved | kTeleported : kMoved);
}

void Visibility::mark(TrackedIndex index, DirtyFlags flags) {
  for (const Watcher& watcher : watchers_[index]) {
    views_[watcher.viewer].mark(watcher.handle, index, flags, tick_);
  }
}

void Visibility::mark_properties(TrackedIndex index) {
  for (const Watcher& watcher : watchers_[index]) {
    View& view = views_[watcher.viewer];
    if ((view.dirty[watcher.handle] & kEntered) != 0) continue;
    view.mark(watcher.handle, index, kChangedProperties, tick_);
  }
}

void Visibility::post_event(TrackedIndex index, const proto::NpcEvent& event) {
  if (watchers_[index].empty()) return;
  const auto shared = std::make_shared<const proto::NpcEvent>(
      proto::NpcEvent{event.kind, event.npc, event.avatar, std::string(clip(event.text))});
  for (const Watcher& watcher : watchers_[index]) {
    View& view = views_[watcher.viewer];
    // An event that is addressed to this player is sent first, and has extra room in the queue.
    const bool addressed = event.avatar == view.avatar;
    if (view.events.size() >= (addressed ? 2 : 1) * kEventsPerFrameMax) {
      ++counters_->events_dropped;
    } else {
      view.events.push_back({watcher.handle, shared});
    }
  }
}

void Visibility::update_position(TrackedIndex index) {
  const glm::vec3 position = proto::position_at(anchors_[index], tick_);
  // The lists cannot refuse this position: it comes from integers and is clamped to the bounds.
  std::ignore = interest_.set_entity(index, std::clamp(position.x, bounds_.min_x, bounds_.max_x),
                                     std::clamp(position.z, bounds_.min_z, bounds_.max_z));
}

[[gnu::flatten]] void Visibility::update_moving_positions() {
  for (TrackedIndex index = 0; index < anchors_.size(); ++index) {
    if (anchors_[index].moving()) update_position(index);
  }
}

void Visibility::refresh(const Replicas& replicas) {
  update_moving_positions();
  const std::span<const aoi::Event> events = interest_.step();
  for (std::size_t row = 0; row < events.size(); ++row) {
    prefetch_for_events(events.subspan(row));
    const aoi::Event& event = events[row];
    if (event.change == aoi::Change::kEnter) {
      enter(event.observer, event.entity, replicas);
    } else {
      leave(event.observer, event.entity);
    }
  }
}

void Visibility::enter(ViewId viewer, TrackedIndex index, const Replicas& replicas) {
  View& view = views_[viewer];
  const TrackedObject object = objects_[index];
  DirtyFlags flags = kEntered;
  View::Seen seen{index};
  if (object.kind == TrackedObject::Kind::kNpc) {
    flags |= kMoved | kChangedDoing;
    flags |= static_cast<int>(object.enter_reason) << kEnterReasonShift;
    seen.npc = replicas.id_at(object.id);
  } else if (object.kind == TrackedObject::Kind::kAvatar) {
    if (object.id == view.avatar) return;
    flags |= kMoved;
  }
  watchers_[index].push_back({viewer, view.enter(seen, flags, tick_)});
  ++counters_->enters;
}

void Visibility::leave(ViewId viewer, TrackedIndex index) {
  const proto::Handle handle = drop_watcher(viewer, index);
  if (handle == kNone) return;
  views_[viewer].leave(handle, proto::LeaveReason::kOutOfView, tick_);
  ++counters_->leaves;
}

proto::Handle Visibility::drop_watcher(ViewId viewer, TrackedIndex index) {
  std::vector<Watcher>& watchers = watchers_[index];
  const auto found = std::ranges::find(watchers, viewer, &Watcher::viewer);
  if (found == watchers.end()) return kNone;
  const proto::Handle handle = std::exchange(*found, watchers.back()).handle;
  watchers.pop_back();
  return handle;
}

void Visibility::prefetch_for_events(std::span<const aoi::Event> coming) const {
  if (coming.size() <= 12) return;
  aoi::prefetch(&watchers_[coming[12].entity]);
  aoi::prefetch(&objects_[coming[12].entity]);
  aoi::prefetch(&views_[coming[12].observer]);
  aoi::prefetch(&views_[coming[12].observer].free_handles);
  const std::vector<Watcher>& watchers = watchers_[coming[6].entity];
  const View& view = views_[coming[6].observer];
  aoi::prefetch(watchers.data());
  aoi::prefetch(watchers.data() + watchers.size());
  aoi::prefetch(view.free_handles.data() + view.free_handles.size());
  aoi::prefetch(view.pending.data() + view.pending.size());
}

// The simulation's tick has just evicted the caches. One move then needs five dependent reads: the
// replica, its tracked object, the watchers, their views, and those views' dirty flags. Each read
// is prefetched a few moves before the next one.
void Visibility::prefetch_for_moves(const Replicas& replicas,
                                    std::span<const proto::AnchorChange> coming) const {
  if (coming.size() <= 12) return;
  replicas.prefetch(coming[12].npc);
  if (const TrackedIndex index = replicas.tracked_index_of(coming[7].npc); index != kNone) {
    aoi::prefetch(&watchers_[index]);
    aoi::prefetch(&anchors_[index]);
  }
  if (const TrackedIndex index = replicas.tracked_index_of(coming[4].npc); index != kNone) {
    constexpr std::size_t kWatchersPerLine = 64 / sizeof(Watcher);
    for (std::size_t row = 0; row < watchers_[index].size(); row += kWatchersPerLine) {
      aoi::prefetch(&watchers_[index][row]);
    }
  }
  if (const TrackedIndex index = replicas.tracked_index_of(coming[2].npc); index != kNone) {
    for (const Watcher& watcher : watchers_[index]) aoi::prefetch(&views_[watcher.viewer]);
  }
  if (const TrackedIndex index = replicas.tracked_index_of(coming[1].npc); index != kNone) {
    for (const Watcher& watcher : watchers_[index]) {
      const View& view = views_[watcher.viewer];
      aoi::prefetch(&view.dirty[watcher.handle]);
      aoi::prefetch(view.pending.data() + view.pending.size());
    }
  }
}

}  // namespace townsfolk::stream
