#include "server/stream/frames/view_news.h"

#include <algorithm>
#include <array>
#include <span>

namespace townsfolk::stream {
namespace {

// Whether a change is newer than the view's last reading.
bool is_unread(std::uint32_t change_tick, const Visibility& visibility, const View& view) {
  return static_cast<std::uint32_t>(visibility.tick()) - change_tick <
         visibility.tick() - view.read_tick;
}

}  // namespace

void ViewNews::prefetch(const View& view) {
  constexpr std::size_t kHandlesPerLine = 64 / sizeof(TrackedIndex);
  constexpr std::size_t kHandlesMax = 48 * kHandlesPerLine;
  for (std::size_t at = 0; at < std::min(view.seen.size(), kHandlesMax); at += kHandlesPerLine) {
    aoi::prefetch(&view.seen[at]);
  }
  if (view.crossings.empty()) return;
  aoi::prefetch(view.crossings.data());
  aoi::prefetch(view.free_handles.data() + view.free_handles.size());
}

void ViewNews::take(const Visibility& visibility, View& view) {
  leaves.assign(view.held_leaves.begin(), view.held_leaves.end());
  changes.clear();
  events.clear();
  rows_.resize(std::max(rows_.size(), view.seen.size() + view.crossings.size()), kNone);
  for (const Pending& held : view.held_back) merge(held);
  for (const Pending& crossing : view.crossings) {
    aoi::prefetch(&visibility.motion(crossing.tracked));
    aoi::prefetch(&visibility.details(crossing.tracked));
  }

  // An object that has left may have given its index to another. Its leave then replaces the
  // changes that are found for it here.
  find_changed_handles(visibility, view);
  add_changes(visibility, view);
  const bool any_leave = std::ranges::count(view.crossings, kLeft, &Pending::flags) > 0;
  handles_.resize(std::max(handles_.size(), visibility.change_ticks().size()));
  if (any_leave) find_leaving_handles(view);
  add_crossings(visibility, view);

  for (const Pending& change : changes) rows_[change.handle] = kNone;
  if (any_leave) separate_leaves(view);
  view.read_tick = visibility.tick();
}

// One byte cannot tell a change from one that is 256 ticks older, so a few of these are false.
void ViewNews::find_changed_handles(const Visibility& visibility, const View& view) {
  const std::uint8_t* const change_ticks = visibility.change_ticks().data();
  const auto now = static_cast<std::uint8_t>(visibility.tick());
  const proto::Tick unread_ticks = visibility.tick() - view.read_tick;
  const std::span<const TrackedIndex> seen = view.seen;
  proto::Handle* out = changed_handles_.restart(seen.size());
#pragma GCC unroll 8
  for (std::size_t handle = 0; handle < seen.size(); ++handle) {
    const std::uint8_t age = now - change_ticks[seen[handle]];
    *out = static_cast<proto::Handle>(handle);
    out += age < static_cast<std::uint64_t>(unread_ticks) ? 1 : 0;
  }
  changed_handles_.end_at(out);
}

void ViewNews::add_changes(const Visibility& visibility, const View& view) {
  for (const proto::Handle handle : changed_handles_) {
    aoi::prefetch(&visibility.motion(view.seen[handle]));
  }
  for (const proto::Handle handle : changed_handles_) {
    const TrackedIndex tracked = view.seen[handle];
    const bool has_details = is_unread(visibility.motion(tracked).details_at, visibility, view);
    aoi::prefetch(&visibility.details(has_details ? tracked : kNothing));
  }
  const auto since_tick = static_cast<std::uint32_t>(view.read_tick + 1);
  for (const proto::Handle handle : changed_handles_) {
    const TrackedIndex tracked = view.seen[handle];
    if (tracked == kNothing) continue;
    const Visibility::Motion& motion = visibility.motion(tracked);
    DirtyFlags flags = is_unread(motion.moved_at, visibility, view) ? kMoved : 0;
    if (is_unread(motion.details_at, visibility, view)) {
      flags |= read_details(visibility, view, handle);
    }
    if (flags != 0) merge({handle, tracked, since_tick, kNone, flags});
  }
}

DirtyFlags ViewNews::read_details(const Visibility& visibility, const View& view,
                                  proto::Handle handle) {
  const Visibility::Details& details = visibility.details(view.seen[handle]);
  const auto flag = [&](std::uint32_t change_tick, DirtyFlags value) {
    return is_unread(change_tick, visibility, view) ? value : 0;
  };
  const DirtyFlags teleported = flag(details.teleported_at, kTeleported);
  if (details.object.kind != TrackedObject::Kind::kNpc) return teleported;
  add_events(visibility, view.seen[handle], handle, view.read_tick);
  return teleported | flag(details.doing_at, kChangedDoing) |
         flag(details.feeling_at, kChangedFeeling) |
         flag(details.properties_at, kChangedProperties);
}

void ViewNews::add_events(const Visibility& visibility, TrackedIndex tracked, proto::Handle handle,
                          proto::Tick after) {
  for (const auto* event = visibility.find_event(visibility.details(tracked).last_event);
       event != nullptr && event->tick > after; event = visibility.find_event(event->previous)) {
    events.push_back({handle, event});
  }
}

// The filter passes every leaving object and few others, and it stays in the nearest cache.
void ViewNews::find_leaving_handles(const View& view) {
  std::array<bool, 1024> filter{};
  for (const Pending& crossing : view.crossings) filter[crossing.tracked % filter.size()] = true;
  const std::span<const TrackedIndex> seen = view.seen;
#pragma GCC unroll 8
  for (std::size_t handle = 0; handle < seen.size(); ++handle) {
    if (filter[seen[handle] % filter.size()]) [[unlikely]] {
      handles_[seen[handle]] = static_cast<proto::Handle>(handle);
    }
  }
}

void ViewNews::add_crossings(const Visibility& visibility, View& view) {
  for (Pending crossing : view.crossings) {
    if (crossing.flags == kLeft) {
      crossing.handle = handles_[crossing.tracked];
      view.seen[crossing.handle] = kNothing;
      Pending& left = merge(crossing);
      left.reason = crossing.reason;
      left.npc = crossing.npc;
      continue;
    }
    if (view.free_handles.empty()) {
      view.free_handles.push_back(static_cast<proto::Handle>(view.seen.size()));
      view.seen.emplace_back();
    }
    crossing.handle = handles_[crossing.tracked] = view.free_handles.back();
    view.free_handles.pop_back();
    view.seen[crossing.handle] = crossing.tracked;
    merge(crossing);
    add_events(visibility, crossing.tracked, crossing.handle,
               visibility.tick() - crossing.ticks_waited(visibility.tick()));
  }
  // A first view or a jump needs a long list, which the view should not keep.
  constexpr std::size_t kCrossingsKept = 64;
  view.crossings.clear();
  if (view.crossings.capacity() > kCrossingsKept) view.crossings.shrink_to_fit();
}

void ViewNews::separate_leaves(View& view) {
  std::erase_if(changes, [&](const Pending& change) {
    if ((change.flags & kLeft) == 0) return false;
    if ((change.flags & kEntered) != 0) {
      view.free_handles.push_back(change.handle);
    } else {
      leaves.push_back(change);
    }
    return true;
  });
}

Pending& ViewNews::merge(const Pending& pending) {
  std::uint32_t& row = rows_[pending.handle];
  if (row == kNone) {
    row = static_cast<std::uint32_t>(changes.size());
    // Copying a whole Pending that was just built on the stack would stall the processor.
    return changes.emplace_back(pending.handle, pending.tracked, pending.since_tick, pending.npc,
                                pending.flags, pending.reason);
  }
  changes[row].flags |= pending.flags;
  return changes[row];
}

void ViewNews::hold_back(const Visibility& visibility, View& view, std::size_t leaves_sent,
                         std::size_t changes_sent) {
  for (const Pending& left : std::span(leaves).first(leaves_sent)) {
    view.free_handles.push_back(left.handle);
  }
  view.held_leaves.assign(leaves.begin() + std::ptrdiff_t(leaves_sent), leaves.end());
  view.held_back.assign(changes.begin() + std::ptrdiff_t(changes_sent), changes.end());
  if (view.held_back.empty()) view.held_back.shrink_to_fit();
  for (Pending& held : view.held_back) held.npc = visibility.details(held.tracked).npc;
}

}  // namespace townsfolk::stream
