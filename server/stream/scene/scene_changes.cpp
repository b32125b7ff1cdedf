// How a Scene takes in a tick's changes.
#include <array>
#include <glm/geometric.hpp>
#include <utility>

#include "aoi/prefetch.h"
#include "server/stream/limits.h"
#include "server/stream/scene/scene.h"
#include "server/stream/text.h"

namespace townsfolk::stream {
namespace {

proto::LeaveReason reason_on_the_wire(proto::Disappearance::Reason reason) {
  // By Disappearance::Reason.
  constexpr std::array kLeaveReasons = {
      proto::LeaveReason::kWentIndoors, proto::LeaveReason::kRemoved,
      proto::LeaveReason::kOldAge,      proto::LeaveReason::kStarved,
      proto::LeaveReason::kEaten,       proto::LeaveReason::kEmigrated,
      proto::LeaveReason::kOutOfView};
  return kLeaveReasons.at(static_cast<std::size_t>(reason));
}

proto::EnterReason reason_on_the_wire(proto::Appearance::Reason reason) {
  static_assert(static_cast<int>(proto::Appearance::Reason::kBorn) + 1 ==
                static_cast<int>(proto::EnterReason::kBorn));
  if (reason == proto::Appearance::Reason::kWasElsewhere) return proto::EnterReason::kIntoView;
  return static_cast<proto::EnterReason>(static_cast<int>(reason) + 1);
}

}  // namespace

void Scene::apply(const proto::Changes& changes) {
  tick_ = changes.tick;
  time_ = changes.time;
  for (const proto::Command& command : changes.commands) {
    std::visit([this](const auto& kind) { apply_command(kind); }, command);
  }
  apply_comings_and_goings(changes);
  apply_anchors(changes.anchors);
  for (const proto::DoingChange& change : changes.doings) apply_doing(change);
  for (const proto::PlaceEvent& event : changes.place_events) apply_place_event(event);
  for (const proto::NpcEvent& event : changes.npc_events) apply_npc_event(event);
  population_.refile_some(tick_);
}

void Scene::apply_command(const proto::PlaceAvatar& command) {
  Avatar& avatar = avatars_[command.avatar];
  avatar.placed = command;
  if (!command.spectator && world_.avatars_see_each_other) show_avatar(command, avatar.slot);
  for (const ViewId viewer : avatar.views) place_view(viewer, command);
}

void Scene::show_avatar(const proto::PlaceAvatar& command, Slot& slot) {
  const proto::Anchor fresh =
      proto::make_anchor(tick_, command.position, command.velocity_m_s, command.facing);
  if (slot == kNone) {
    slot = take_slot({.kind = Subject::Kind::kAvatar, .id = command.avatar}, fresh);
    return;
  }
  const proto::Anchor& held = anchors_[slot];
  // Starting to walk counts as a turn: reports are too far apart to wait for the drift.
  const bool turned = fresh.moving() != held.moving() || fresh.heading != held.heading;
  if (turned || proto::anchor_is_stale(held, tick_, command.position, command.velocity_m_s)) {
    const bool jumped = glm::distance(proto::position_at(held, tick_), command.position) > kJumpM;
    move_slot(slot, fresh, jumped);
  }
}

void Scene::apply_command(const proto::RemoveAvatar& command) {
  const auto found = avatars_.find(command.avatar);
  if (found == avatars_.end()) return;
  Avatar& avatar = found->second;
  if (avatar.slot != kNone)
    free_slot(std::exchange(avatar.slot, kNone), proto::LeaveReason::kRemoved);
  avatar.placed.reset();
  if (avatar.views.empty()) avatars_.erase(found);
}

void Scene::apply_command(const proto::SetClock& /*command*/) { clock_set_tick_ = tick_; }

void Scene::apply_comings_and_goings(const proto::Changes& changes) {
  for (const proto::Disappearance& gone : changes.disappeared) {
    remove_npc(gone.npc, reason_on_the_wire(gone.reason));
  }
  for (const proto::Appearance& one : changes.appeared) {
    // A new record of someone who is already out replaces the old one.
    remove_npc(one.npc, proto::LeaveReason::kOutOfView);
    if (populated_) arrivals_.emplace_back(one.npc, reason_on_the_wire(one.reason));
  }
  populated_ = true;
  population_.add(changes.appeared, tick_);
  for (const proto::Naming& naming : changes.names) {
    const Berth berth = population_.find(naming.npc);
    if (berth != kNone) population_.set_name(berth, clip(naming.name));
  }
}

void Scene::remove_npc(proto::NpcId id, proto::LeaveReason reason) {
  const Berth berth = population_.find(id);
  if (berth == kNone) return;
  if (const Slot slot = population_.at(berth).slot; slot != kNone) free_slot(slot, reason);
  population_.remove(berth);
}

void Scene::apply_doing(const proto::DoingChange& change) {
  const Berth berth = population_.find(change.npc);
  if (berth == kNone) return;
  Npc& npc = population_.at(berth);
  const proto::Doing& doing = change.doing;
  News news = doing.feeling != npc.feeling ? kChangedFeeling : 0;
  if (doing.activity != npc.activity || doing.animation != npc.animation ||
      doing.activity_start != npc.activity_start) {
    news |= kChangedDoing;
  }
  npc.set_doing(doing);
  if (news != 0 && npc.slot != kNone) tell_watchers(npc.slot, news);
}

// The tick has just run through the caches, and an anchor leads through a chain of five reads: the
// NPC, its slot, its watchers, their views, and those views' news. Each link is fetched a few
// anchors before the next.
void Scene::prefetch_for_anchors(std::span<const proto::AnchorChange> coming) const {
  if (coming.size() <= 12) return;
  population_.prefetch(coming[12].npc);
  if (const Slot slot = population_.slot_of(coming[7].npc); slot != kNone) {
    aoi::prefetch(&watchers_[slot]);
    aoi::prefetch(&anchors_[slot]);
  }
  if (const Slot slot = population_.slot_of(coming[4].npc); slot != kNone) {
    constexpr std::size_t kWatchersPerLine = 64 / sizeof(Watcher);
    for (std::size_t index = 0; index < watchers_[slot].size(); index += kWatchersPerLine) {
      aoi::prefetch(&watchers_[slot][index]);
    }
  }
  if (const Slot slot = population_.slot_of(coming[2].npc); slot != kNone) {
    for (const Watcher& watcher : watchers_[slot]) aoi::prefetch(&views_[watcher.viewer]);
  }
  if (const Slot slot = population_.slot_of(coming[1].npc); slot != kNone) {
    for (const Watcher& watcher : watchers_[slot]) {
      const View& view = views_[watcher.viewer];
      aoi::prefetch(&view.news[watcher.handle]);
      aoi::prefetch(view.pending.data() + view.pending.size());
    }
  }
}

void Scene::apply_anchors(const std::vector<proto::AnchorChange>& anchors) {
  for (std::size_t index = 0; index < anchors.size(); ++index) {
    prefetch_for_anchors(std::span(anchors).subspan(index));
    const proto::AnchorChange& change = anchors[index];
    const Berth berth = population_.find(change.npc);
    if (berth == kNone) continue;
    population_.set_anchor(berth, change.anchor, tick_);
    const Slot slot = population_.at(berth).slot;
    if (slot != kNone) move_slot(slot, change.anchor, change.teleported);
  }
}

void Scene::apply_place_event(const proto::PlaceEvent& event) {
  if (const auto open = open_events_.extract(event.place)) {
    free_slot(open.mapped().slot, proto::LeaveReason::kEventClosed);
  }
  if (!event.opened) return;
  const proto::Anchor anchor{proto::to_cm(world_.places[event.place].position)};
  open_events_[event.place] = {
      take_slot({.kind = Subject::Kind::kPlaceEvent, .id = event.place}, anchor), event, tick_};
}

void Scene::apply_npc_event(const proto::NpcEvent& event) {
  const Berth berth = population_.find(event.npc);
  const Slot slot = berth == kNone ? kNone : population_.at(berth).slot;
  if (slot == kNone || watchers_[slot].empty()) return;
  const auto shared = std::make_shared<const proto::NpcEvent>(
      proto::NpcEvent{event.kind, event.npc, event.avatar, std::string(clip(event.text))});
  for (const Watcher& watcher : watchers_[slot]) {
    View& view = views_[watcher.viewer];
    // What is meant for this player goes first, and has room kept for it.
    const bool addressed = event.avatar == view.avatar;
    if (view.events.size() >= (addressed ? 2 : 1) * kEventsPerFrameMax) {
      ++counters_->events_dropped;
    } else {
      view.events.push_back({watcher.handle, shared});
    }
  }
}

}  // namespace townsfolk::stream
