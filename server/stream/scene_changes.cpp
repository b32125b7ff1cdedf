// How a Scene takes in a tick's changes.
#include <glm/geometric.hpp>
#include <utility>

#include "server/stream/limits.h"
#include "server/stream/scene.h"
#include "server/stream/text.h"

namespace townsfolk::stream {

void Scene::apply(const proto::Changes& changes) {
  tick_ = changes.tick;
  time_ = changes.time;
  for (const proto::Command& command : changes.commands) {
    std::visit([this](const auto& kind) { apply_command(kind); }, command);
  }
  apply_comings_and_goings(changes);
  apply_anchors(changes.anchors);
  for (const proto::DoingChange& change : changes.doings) {
    Npc* npc = population_.find(change.npc);
    if (npc == nullptr || std::exchange(npc->doing, change.doing) == change.doing) continue;
    if (npc->slot != kNone) tell_watchers(npc->slot, kChangedDoing);
  }
  for (const proto::PlaceEvent& event : changes.place_events) apply_place_event(event);
  for (const proto::NpcEvent& event : changes.npc_events) apply_npc_event(event);
  population_.refile_some(tick_);
}

void Scene::apply_command(const proto::PlaceAvatar& command) {
  if (!command.spectator && world_.avatars_see_each_other) show_avatar(command);
  const auto found = clients_by_avatar_.find(command.avatar);
  if (found == clients_by_avatar_.end()) return;
  const glm::vec3 centre = command.position;
  if (interest_.set_observer(found->second, centre.x, centre.z, command.view_range_m) !=
      aoi::Refusal::kNone) {
    return;
  }
  View& view = views_[found->second];
  view.placed = true;
  view.centre = centre;
  view.range_m = command.view_range_m;
  population_.watch(view.watched, centre, view.range_m + proto::kViewMarginM);
}

void Scene::show_avatar(const proto::PlaceAvatar& command) {
  const proto::Anchor fresh =
      proto::make_anchor(tick_, command.position, command.velocity_m_s, command.facing);
  const auto [entry, joined] = avatar_slots_.try_emplace(command.avatar);
  if (joined) {
    entry->second = take_slot({Subject::Kind::kAvatar, command.avatar}, fresh);
    return;
  }
  const proto::Anchor& held = anchors_[entry->second];
  // Starting to walk counts as a turn: reports are too far apart to wait for the drift.
  const bool turned = fresh.moving() != held.moving() || fresh.heading != held.heading;
  if (turned || proto::anchor_is_stale(held, tick_, command.position, command.velocity_m_s)) {
    const bool jumped = glm::distance(proto::position_at(held, tick_), command.position) > kJumpM;
    move_slot(entry->second, fresh, jumped);
  }
}

void Scene::apply_command(const proto::RemoveAvatar& command) {
  if (const auto entry = avatar_slots_.extract(command.avatar)) {
    free_slot(entry.mapped(), proto::LeaveReason::kRemoved);
  }
}

void Scene::apply_command(const proto::SetClock& /*command*/) { clock_set_tick_ = tick_; }

void Scene::apply_comings_and_goings(const proto::Changes& changes) {
  for (const proto::Disappearance& gone : changes.disappeared) {
    const bool indoors = gone.reason == proto::Disappearance::Reason::kWentIndoors;
    remove_npc(gone.npc, indoors ? proto::LeaveReason::kWentIndoors : proto::LeaveReason::kRemoved);
  }
  // A new record of someone who is already out replaces the old one.
  for (const proto::Appearance& one : changes.appeared) {
    remove_npc(one.npc, proto::LeaveReason::kOutOfView);
  }
  population_.add(changes.appeared, tick_);
  for (const proto::Naming& naming : changes.names) {
    if (population_.find(naming.npc) != nullptr)
      population_.set_name(naming.npc, clip(naming.name));
  }
}

void Scene::remove_npc(proto::NpcId id, proto::LeaveReason reason) {
  const Npc* npc = population_.find(id);
  if (npc == nullptr) return;
  if (npc->slot != kNone) free_slot(npc->slot, reason);
  population_.remove(id);
}

// The tick has just run through the caches, and an anchor leads through a chain of four reads: the
// NPC, its slot, its watchers, and their news. Each link is fetched a few anchors before the next.
void Scene::prefetch_for_anchors(std::span<const proto::AnchorChange> coming) const {
  if (coming.size() <= 12) return;
  population_.prefetch(coming[12].npc);
  if (const Slot slot = population_.slot_of(coming[6].npc); slot != kNone) {
    __builtin_prefetch(&watchers_[slot]);
    __builtin_prefetch(&anchors_[slot]);
  }
  if (const Slot slot = population_.slot_of(coming[3].npc); slot != kNone) {
    __builtin_prefetch(watchers_[slot].data());
  }
  if (const Slot slot = population_.slot_of(coming[1].npc); slot != kNone) {
    for (const Watcher& watcher : watchers_[slot]) {
      __builtin_prefetch(&views_[watcher.client].news[watcher.handle]);
    }
  }
}

void Scene::apply_anchors(const std::vector<proto::AnchorChange>& anchors) {
  for (std::size_t index = 0; index < anchors.size(); ++index) {
    prefetch_for_anchors(std::span(anchors).subspan(index));
    const proto::AnchorChange& change = anchors[index];
    const Npc* npc = population_.find(change.npc);
    if (npc == nullptr) continue;
    population_.set_anchor(change.npc, change.anchor, tick_);
    if (npc->slot != kNone) move_slot(npc->slot, change.anchor, change.teleported);
  }
}

void Scene::apply_place_event(const proto::PlaceEvent& event) {
  if (const auto open = open_events_.extract(event.place)) {
    free_slot(open.mapped().slot, proto::LeaveReason::kEventClosed);
  }
  if (!event.opened) return;
  const proto::Anchor anchor{proto::to_cm(world_.places[event.place].position)};
  open_events_[event.place] = {take_slot({Subject::Kind::kPlaceEvent, event.place}, anchor), event,
                               tick_};
}

void Scene::apply_npc_event(const proto::NpcEvent& event) {
  const Npc* npc = population_.find(event.npc);
  if (npc == nullptr || npc->slot == kNone || watchers_[npc->slot].empty()) return;
  const auto shared = std::make_shared<const proto::NpcEvent>(
      proto::NpcEvent{event.kind, event.npc, event.avatar, std::string(clip(event.text))});
  for (const Watcher& watcher : watchers_[npc->slot]) {
    View& view = views_[watcher.client];
    // What is meant for this player goes first, and has room kept for it.
    const bool addressed = event.avatar == view.avatar;
    if (view.events.size() >= (addressed ? 2 : 1) * kEventsPerFrameMax) {
      ++counters_.events_dropped;
    } else {
      view.events.push_back({watcher.handle, shared});
    }
  }
}

}  // namespace townsfolk::stream
