#include "server/stream/scene/visibility.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "server/stream/limits.h"
#include "server/stream/text.h"

namespace townsfolk::stream {
namespace {

void move_all(std::vector<std::uint32_t>& from, std::vector<std::uint32_t>& to) {
  to.insert(to.end(), from.begin(), from.end());
  from.clear();
}

}  // namespace

Visibility::Visibility(const aoi::Bounds& bounds, aoi::Interest interest, Counters& counters)
    : bounds_(bounds), counters_(&counters), interest_(std::move(interest)) {}

void Visibility::continue_from(const Visibility& previous) {
  counters_ = previous.counters_;
  tick_ = previous.tick_;
  refreshed_at_ = previous.refreshed_at_;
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
  interest_.remove_observer(viewer);
  views_[viewer] = {};
  closed_views_.push_back(viewer);
}

TrackedIndex Visibility::track(TrackedObject object, const proto::Anchor& anchor) {
  if (free_indices_.empty()) {
    free_indices_.push_back(static_cast<TrackedIndex>(motions_.size()));
    motions_.emplace_back();
    details_.emplace_back();
    change_ticks_.emplace_back();
  }
  const TrackedIndex index = free_indices_.back();
  free_indices_.pop_back();
  const std::uint32_t now = low_tick();
  motions_[index] = {anchor, now, now};
  details_[index] = {object, kNone, now, now, now, now};
  update_position(index);
  return index;
}

void Visibility::untrack(TrackedIndex index, proto::LeaveReason reason) {
  details_[index].object.leave_reason = reason;
  motions_[index].anchor = {};
  interest_.remove_entity(index);
  untracked_.push_back(index);
}

void Visibility::move(TrackedIndex index, const proto::Anchor& anchor, bool teleported) {
  motions_[index].anchor = anchor;
  motions_[index].moved_at = low_tick();
  change_ticks_[index] = static_cast<std::uint8_t>(tick_);
  if (teleported) change_details(index).teleported_at = low_tick();
  if (!anchor.moving()) update_position(index);
}

void Visibility::mark(TrackedIndex index, DirtyFlags flags) {
  Details& details = change_details(index);
  if ((flags & kChangedDoing) != 0) details.doing_at = low_tick();
  if ((flags & kChangedFeeling) != 0) details.feeling_at = low_tick();
}

void Visibility::post_event(TrackedIndex index, const proto::NpcEvent& event) {
  const std::uint64_t number = first_event_ + events_.size();
  events_.push_back({{event.kind, event.npc, event.avatar, std::string(clip(event.text))},
                     tick_,
                     number,
                     std::exchange(change_details(index).last_event, number)});
}

Visibility::Details& Visibility::change_details(TrackedIndex index) {
  change_ticks_[index] = static_cast<std::uint8_t>(tick_);
  motions_[index].details_at = low_tick();
  return details_[index];
}

void Visibility::update_position(TrackedIndex index) {
  const glm::vec3 position = proto::position_at(motions_[index].anchor, tick_);
  // The lists cannot refuse this position: it comes from integers and is clamped to the bounds.
  std::ignore = interest_.set_entity(index, std::clamp(position.x, bounds_.min_x, bounds_.max_x),
                                     std::clamp(position.z, bounds_.min_z, bounds_.max_z));
}

[[gnu::flatten]] void Visibility::update_moving_positions() {
  for (TrackedIndex index = 0; index < motions_.size(); ++index) {
    if (motions_[index].anchor.moving()) update_position(index);
  }
}

void Visibility::refresh(const Replicas& replicas) {
  update_moving_positions();
  const std::span<const aoi::Event> crossings = interest_.step();
  for (std::size_t row = 0; row < crossings.size(); ++row) {
    prefetch_for_crossings(crossings.subspan(row));
    add_crossing(crossings[row], replicas);
  }
  refreshed_at_ = tick_;
  move_all(untracked_, free_indices_);
  move_all(closed_views_, free_views_);
  for (; !events_.empty() && tick_ - events_.front().tick > kEventLifeTicks; ++first_event_) {
    events_.pop_front();
  }
}

void Visibility::add_crossing(const aoi::Event& crossing, const Replicas& replicas) {
  View& view = views_[crossing.observer];
  Details& details = details_[crossing.entity];
  const TrackedObject object = details.object;
  const bool is_avatar = object.kind == TrackedObject::Kind::kAvatar;
  if (!view.placed || (is_avatar && object.id == view.avatar)) return;
  DirtyFlags flags = kLeft;
  auto reason = static_cast<std::uint8_t>(object.leave_reason);
  if (crossing.change == aoi::Change::kEnter) {
    flags = is_avatar ? kEntered | kMoved : kEntered;
    reason = static_cast<std::uint8_t>(object.enter_reason);
    if (object.kind == TrackedObject::Kind::kNpc) {
      flags |= kMoved | kChangedDoing;
      details.npc = replicas.id_at(object.id);
    }
  }
  ++(flags == kLeft ? counters_->leaves : counters_->enters);
  // It may have crossed in any tick since the last refresh.
  const auto since_tick = static_cast<std::uint32_t>(std::min(refreshed_at_ + 1, tick_));
  view.crossings.push_back({kNone, crossing.entity, since_tick, details.npc, flags, reason});
}

void Visibility::prefetch_for_crossings(std::span<const aoi::Event> coming) const {
  if (coming.size() <= 16) return;
  aoi::prefetch(&details_[coming[16].entity]);
  aoi::prefetch(&views_[coming[16].observer].crossings);
  aoi::prefetch(&views_[coming[16].observer].placed);
  const std::vector<Pending>& crossings = views_[coming[8].observer].crossings;
  aoi::prefetch(crossings.data() + crossings.size());
}

// The simulation's tick has just evicted the caches, and the second read depends on the first.
void Visibility::prefetch_for_moves(const Replicas& replicas,
                                    std::span<const proto::AnchorChange> coming) const {
  if (coming.size() <= 16) return;
  replicas.prefetch(coming[16].npc);
  if (const TrackedIndex index = replicas.tracked_index_of(coming[8].npc); index != kNone) {
    aoi::prefetch(&motions_[index]);
  }
}

}  // namespace townsfolk::stream
