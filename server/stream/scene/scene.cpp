// How a Scene keeps its slots, and who sees each.
#include "server/stream/scene/scene.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "aoi/prefetch.h"

namespace townsfolk::stream {

Scene::Scene(const proto::WorldInfo& world, const aoi::Bounds& bounds, aoi::Interest interest,
             Counters& counters)
    : world_(world),
      bounds_(bounds),
      counters_(&counters),
      population_(bounds),
      interest_(std::move(interest)) {}

void Scene::succeed(const Scene& previous) {
  counters_ = previous.counters_;
  tick_ = previous.tick_;
  calendar_speed_ = previous.calendar_speed_;
  for (const auto& [id, avatar] : previous.avatars_) {
    if (avatar.placed) apply_command(*avatar.placed);
  }
}

ViewId Scene::open_view(proto::AvatarId avatar, float range_max_m) {
  if (free_views_.empty()) {
    free_views_.push_back(static_cast<ViewId>(views_.size()));
    views_.emplace_back();
  }
  const ViewId viewer = free_views_.back();
  free_views_.pop_back();
  views_[viewer].avatar = avatar;
  views_[viewer].range_max_m = range_max_m;
  Avatar& known = avatars_[avatar];
  known.views.push_back(viewer);
  if (known.placed) place_view(viewer, *known.placed);
  return viewer;
}

void Scene::place_view(ViewId viewer, const proto::PlaceAvatar& avatar) {
  View& view = views_[viewer];
  const glm::vec3 centre = avatar.position;
  const float range_m = std::min(avatar.view_range_m, view.range_max_m);
  if (interest_.set_observer(viewer, centre.x, centre.z, range_m) != aoi::Refusal::kNone) return;
  view.placed = true;
  view.centre = centre;
  view.range_m = range_m;
  population_.watch(view.watched, centre, range_m + proto::kViewMarginM);
}

void Scene::close_view(ViewId viewer) {
  View& view = views_[viewer];
  for (const View::Seen& seen : view.seen) {
    if (seen.slot != kNone) drop_watcher(viewer, seen.slot);
  }
  population_.unwatch(view.watched);
  interest_.remove_observer(viewer);
  Avatar& known = avatars_.at(view.avatar);
  known.views.erase(std::ranges::find(known.views, viewer));
  if (known.views.empty() && !known.placed) avatars_.erase(view.avatar);
  view = {};
  free_views_.push_back(viewer);
}

[[gnu::flatten]] void Scene::locate_the_moving() {
  for (Slot slot = 0; slot < anchors_.size(); ++slot) {
    if (anchors_[slot].moving()) locate(slot);
  }
}

void Scene::refresh_views() {
  settle_npcs();
  mark_arrivals(true);
  locate_the_moving();
  const std::span<const aoi::Event> events = interest_.step();
  for (std::size_t index = 0; index < events.size(); ++index) {
    prefetch_for_events(events.subspan(index));
    const aoi::Event& event = events[index];
    if (event.change == aoi::Change::kEnter) {
      enter(event.observer, event.entity);
    } else {
      leave(event.observer, event.entity);
    }
  }
  mark_arrivals(false);
  arrivals_.clear();
}

void Scene::prefetch_for_events(std::span<const aoi::Event> coming) const {
  if (coming.size() <= 12) return;
  aoi::prefetch(&watchers_[coming[12].entity]);
  aoi::prefetch(&subjects_[coming[12].entity]);
  aoi::prefetch(&views_[coming[12].observer]);
  aoi::prefetch(&views_[coming[12].observer].free_handles);
  const std::vector<Watcher>& watchers = watchers_[coming[6].entity];
  const View& view = views_[coming[6].observer];
  aoi::prefetch(watchers.data());
  aoi::prefetch(watchers.data() + watchers.size());
  aoi::prefetch(view.free_handles.data() + view.free_handles.size());
  aoi::prefetch(view.pending.data() + view.pending.size());
}

void Scene::mark_arrivals(bool marked) {
  for (const auto& [id, reason] : arrivals_) {
    const Berth berth = population_.find(id);
    if (berth == kNone || population_.at(berth).slot == kNone) continue;
    subjects_[population_.at(berth).slot].arrival = marked ? reason : proto::EnterReason::kIntoView;
  }
}

void Scene::settle_npcs() {
  for (const Berth berth : population_.unsettled()) {
    Npc* npc = &population_.at(berth);
    if (npc->cell == kNone || population_.is_near(*npc) == (npc->slot != kNone)) continue;
    if (npc->slot == kNone) {
      npc->slot = take_slot({.kind = Subject::Kind::kNpc, .id = berth}, npc->anchor);
    } else {
      free_slot(std::exchange(npc->slot, kNone), proto::LeaveReason::kOutOfView);
    }
  }
  population_.unsettled().clear();
}

Slot Scene::take_slot(Subject subject, const proto::Anchor& anchor) {
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<Slot>(subjects_.size()));
    subjects_.emplace_back();
    anchors_.emplace_back();
    watchers_.emplace_back();
  }
  const Slot slot = free_slots_.back();
  free_slots_.pop_back();
  subjects_[slot] = subject;
  anchors_[slot] = anchor;
  locate(slot);
  return slot;
}

// The lists will report these leaves too, without a reason, and by then find no watcher.
void Scene::free_slot(Slot slot, proto::LeaveReason reason) {
  for (const Watcher& watcher : watchers_[slot]) {
    views_[watcher.viewer].leave(watcher.handle, reason, tick_);
  }
  counters_->leaves += watchers_[slot].size();
  watchers_[slot].clear();
  anchors_[slot] = {};
  interest_.remove_entity(slot);
  free_slots_.push_back(slot);
}

void Scene::move_slot(Slot slot, const proto::Anchor& anchor, bool teleported) {
  anchors_[slot] = anchor;
  if (!anchor.moving()) locate(slot);
  tell_watchers(slot, teleported ? kMoved | kTeleported : kMoved);
}

void Scene::locate(Slot slot) {
  const glm::vec3 position = proto::position_at(anchors_[slot], tick_);
  // A position from integers, held within the bounds, cannot be refused.
  std::ignore = interest_.set_entity(slot, std::clamp(position.x, bounds_.min_x, bounds_.max_x),
                                     std::clamp(position.z, bounds_.min_z, bounds_.max_z));
}

void Scene::tell_watchers(Slot slot, News news) {
  for (const Watcher& watcher : watchers_[slot]) {
    views_[watcher.viewer].note(watcher.handle, slot, news, tick_);
  }
}

void Scene::enter(ViewId viewer, Slot slot) {
  View& view = views_[viewer];
  const Subject subject = subjects_[slot];
  News news = kEntered;
  View::Seen seen{slot};
  if (subject.kind == Subject::Kind::kNpc) {
    news |= kMoved | kChangedDoing;
    news |= static_cast<int>(subject.arrival) << kEnterReasonShift;
    seen.npc = population_.id_at(subject.id);
  } else if (subject.kind == Subject::Kind::kAvatar) {
    if (subject.id == view.avatar) return;
    news |= kMoved;
  }
  watchers_[slot].push_back({viewer, view.enter(seen, news, tick_)});
  ++counters_->enters;
}

void Scene::leave(ViewId viewer, Slot slot) {
  const proto::Handle handle = drop_watcher(viewer, slot);
  if (handle == kNone) return;
  views_[viewer].leave(handle, proto::LeaveReason::kOutOfView, tick_);
  ++counters_->leaves;
}

proto::Handle Scene::drop_watcher(ViewId viewer, Slot slot) {
  std::vector<Watcher>& watchers = watchers_[slot];
  const auto found = std::ranges::find(watchers, viewer, &Watcher::viewer);
  if (found == watchers.end()) return kNone;
  const proto::Handle handle = std::exchange(*found, watchers.back()).handle;
  watchers.pop_back();
  return handle;
}

}  // namespace townsfolk::stream
