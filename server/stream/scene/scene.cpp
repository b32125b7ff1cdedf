#include "server/stream/scene/scene.h"

#include <algorithm>
#include <array>
#include <glm/geometric.hpp>
#include <utility>

#include "server/stream/limits.h"
#include "server/stream/text.h"

namespace townsfolk::stream {
namespace {

proto::LeaveReason wire_reason(proto::Disappearance::Reason reason) {
  // By Disappearance::Reason.
  constexpr std::array kLeaveReasons = {
      proto::LeaveReason::kWentIndoors, proto::LeaveReason::kRemoved,
      proto::LeaveReason::kOldAge,      proto::LeaveReason::kStarved,
      proto::LeaveReason::kEaten,       proto::LeaveReason::kEmigrated,
      proto::LeaveReason::kOutOfView};
  return kLeaveReasons.at(static_cast<std::size_t>(reason));
}

proto::EnterReason wire_reason(proto::Appearance::Reason reason) {
  static_assert(static_cast<int>(proto::Appearance::Reason::kBorn) + 1 ==
                static_cast<int>(proto::EnterReason::kBorn));
  if (reason == proto::Appearance::Reason::kWasElsewhere) return proto::EnterReason::kIntoView;
  return static_cast<proto::EnterReason>(static_cast<int>(reason) + 1);
}

bool fits_declaration(const proto::WorldInfo& world, const proto::PropertyChange& change) {
  if (change.property >= world.properties.size()) return false;
  const proto::PropertyInfo& info = world.properties[change.property];
  return info.accepts(change.value) &&
         (info.scope == proto::PropertyScope::kWorld) == (change.npc == proto::kNoNpc);
}

proto::PropertyValue clip_value(const proto::PropertyValue& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text == nullptr ? value : std::string(clip(*text, proto::kPropertyTextBytesMax));
}

}  // namespace

Scene::Scene(const proto::WorldInfo& world, const aoi::Bounds& bounds, aoi::Interest interest,
             Counters& counters)
    : world_(world), replicas_(bounds), visibility_(bounds, std::move(interest), counters) {}

void Scene::continue_from(const Scene& previous) {
  visibility_.continue_from(previous.visibility_);
  calendar_speed_ = previous.calendar_speed_;
  for (const auto& [id, avatar] : previous.avatars_) {
    if (avatar.placed) apply_command(*avatar.placed);
  }
}

void Scene::apply(const proto::Changes& changes) {
  visibility_.set_tick(changes.tick);
  time_ = changes.time;
  for (const proto::Command& command : changes.commands) {
    std::visit([this](const auto& kind) { apply_command(kind); }, command);
  }
  apply_appearances(changes);
  apply_anchors(changes.anchors);
  for (std::size_t row = 0; row < changes.doings.size(); ++row) {
    constexpr std::size_t kFetchAhead = 16;
    replicas_.prefetch(changes.doings[std::min(row + kFetchAhead, changes.doings.size() - 1)].npc);
    apply_doing(changes.doings[row]);
  }
  for (const proto::PlaceEvent& event : changes.place_events) apply_place_event(event);
  for (const proto::NpcEvent& event : changes.npc_events) {
    const TrackedIndex tracked = find_tracked(event.npc);
    if (tracked != kNone) visibility_.post_event(tracked, event);
  }
  for (const proto::PropertyChange& change : changes.properties) apply_property(change);
  replicas_.update_some_cells(tick());
}

void Scene::apply_command(const proto::PlaceAvatar& command) {
  Avatar& avatar = avatars_[command.avatar];
  avatar.placed = command;
  if (!command.spectator && world_.avatars_see_each_other) show_avatar(command, avatar.tracked);
  for (const ViewId viewer : avatar.views) place_view(viewer, command);
}

void Scene::show_avatar(const proto::PlaceAvatar& command, TrackedIndex& tracked) {
  const proto::Anchor fresh =
      proto::make_anchor(tick(), command.position, command.velocity_m_s, command.facing);
  if (tracked == kNone) {
    tracked =
        visibility_.track({.kind = TrackedObject::Kind::kAvatar, .id = command.avatar}, fresh);
    return;
  }
  const proto::Anchor& held = visibility_.anchor(tracked);
  // Starting to walk counts as a turn, because reports are too far apart to wait for the drift.
  const bool turned = fresh.moving() != held.moving() || fresh.heading != held.heading;
  if (turned || proto::anchor_is_stale(held, tick(), command.position, command.velocity_m_s)) {
    const bool jumped = glm::distance(proto::position_at(held, tick()), command.position) > kJumpM;
    visibility_.move(tracked, fresh, jumped);
  }
}

void Scene::apply_command(const proto::RemoveAvatar& command) {
  const auto found = avatars_.find(command.avatar);
  if (found == avatars_.end()) return;
  Avatar& avatar = found->second;
  if (avatar.tracked != kNone) {
    visibility_.untrack(std::exchange(avatar.tracked, kNone), proto::LeaveReason::kRemoved);
  }
  avatar.placed.reset();
  if (avatar.views.empty()) avatars_.erase(found);
}

void Scene::apply_appearances(const proto::Changes& changes) {
  for (const proto::Disappearance& gone : changes.disappeared) {
    remove_npc(gone.npc, wire_reason(gone.reason));
  }
  for (const proto::Appearance& one : changes.appeared) {
    // If the NPC is already outdoors, the new record replaces the old one.
    remove_npc(one.npc, proto::LeaveReason::kOutOfView);
    if (populated_) arrivals_.emplace_back(one.npc, wire_reason(one.reason));
  }
  populated_ = true;
  replicas_.add(changes.appeared, tick());
  for (const proto::Naming& naming : changes.names) {
    const ReplicaIndex index = replicas_.find(naming.npc);
    if (index != kNone) replicas_.set_name(index, clip(naming.name));
  }
}

void Scene::remove_npc(proto::NpcId id, proto::LeaveReason reason) {
  const ReplicaIndex index = replicas_.find(id);
  if (index == kNone) return;
  const TrackedIndex tracked = replicas_.at(index).tracked;
  if (tracked != kNone) visibility_.untrack(tracked, reason);
  replicas_.remove(index);
}

void Scene::apply_anchors(const std::vector<proto::AnchorChange>& anchors) {
  for (std::size_t row = 0; row < anchors.size(); ++row) {
    visibility_.prefetch_for_moves(replicas_, std::span(anchors).subspan(row));
    const proto::AnchorChange& change = anchors[row];
    const ReplicaIndex index = replicas_.find(change.npc);
    if (index == kNone) continue;
    replicas_.set_anchor(index, change.anchor, tick());
    const TrackedIndex tracked = replicas_.at(index).tracked;
    if (tracked != kNone) visibility_.move(tracked, change.anchor, change.teleported);
  }
}

void Scene::apply_doing(const proto::DoingChange& change) {
  const ReplicaIndex index = replicas_.find(change.npc);
  if (index == kNone) return;
  Replica& npc = replicas_.at(index);
  const proto::Doing& doing = change.doing;
  DirtyFlags flags = doing.feeling != npc.feeling ? kChangedFeeling : 0;
  if (doing.activity != npc.activity || doing.animation != npc.animation ||
      doing.activity_start != npc.activity_start) {
    flags |= kChangedDoing;
  }
  npc.set_doing(doing);
  if (flags != 0 && npc.tracked != kNone) visibility_.mark(npc.tracked, flags);
}

void Scene::apply_property(const proto::PropertyChange& change) {
  if (!fits_declaration(world_, change)) return;
  if (change.npc == proto::kNoNpc) {
    world_properties_.set(change.property, clip_value(change.value), tick());
    return;
  }
  const ReplicaIndex index = replicas_.find(change.npc);
  if (index == kNone) return;
  const bool changed =
      replicas_.mutable_properties(index).set(change.property, clip_value(change.value), tick());
  const TrackedIndex tracked = replicas_.at(index).tracked;
  if (changed && tracked != kNone) visibility_.mark_properties(tracked);
}

void Scene::apply_place_event(const proto::PlaceEvent& event) {
  if (const auto open = open_events_.extract(event.place)) {
    visibility_.untrack(open.mapped().tracked, proto::LeaveReason::kEventClosed);
  }
  if (!event.opened) return;
  const proto::Anchor anchor{proto::to_cm(world_.places[event.place].position)};
  const TrackedIndex tracked =
      visibility_.track({.kind = TrackedObject::Kind::kPlaceEvent, .id = event.place}, anchor);
  open_events_[event.place] = {tracked, event, tick()};
}

TrackedIndex Scene::find_tracked(proto::NpcId id) const {
  const ReplicaIndex index = replicas_.find(id);
  return index == kNone ? kNone : replicas_.at(index).tracked;
}

ViewId Scene::open_view(proto::AvatarId avatar, float range_max_m) {
  const ViewId viewer = visibility_.open_view(avatar, range_max_m);
  Avatar& known = avatars_[avatar];
  known.views.push_back(viewer);
  if (known.placed) place_view(viewer, *known.placed);
  return viewer;
}

void Scene::place_view(ViewId viewer, const proto::PlaceAvatar& avatar) {
  if (!visibility_.place_view(viewer, avatar.position, avatar.view_range_m)) return;
  View& placed = view(viewer);
  replicas_.watch(placed.watched, placed.centre, placed.range_m + proto::kViewMarginM);
}

void Scene::close_view(ViewId viewer) {
  View& closing = view(viewer);
  replicas_.unwatch(closing.watched);
  Avatar& known = avatars_.at(closing.avatar);
  known.views.erase(std::ranges::find(known.views, viewer));
  if (known.views.empty() && !known.placed) avatars_.erase(closing.avatar);
  visibility_.close_view(viewer);
}

void Scene::refresh_views() {
  update_tracked_npcs();
  set_enter_reasons(true);
  visibility_.refresh(replicas_);
  set_enter_reasons(false);
  arrivals_.clear();
}

void Scene::update_tracked_npcs() {
  for (const ReplicaIndex index : replicas_.to_recheck()) {
    Replica& npc = replicas_.at(index);
    if (npc.cell == kNone || replicas_.is_near(npc) == (npc.tracked != kNone)) continue;
    if (npc.tracked == kNone) {
      npc.tracked = visibility_.track({.kind = TrackedObject::Kind::kNpc, .id = index}, npc.anchor);
    } else {
      visibility_.untrack(std::exchange(npc.tracked, kNone), proto::LeaveReason::kOutOfView);
    }
  }
  replicas_.to_recheck().clear();
}

void Scene::set_enter_reasons(bool from_arrivals) {
  for (const auto& [id, reason] : arrivals_) {
    const TrackedIndex tracked = find_tracked(id);
    if (tracked == kNone) continue;
    visibility_.set_enter_reason(tracked, from_arrivals ? reason : proto::EnterReason::kIntoView);
  }
}

}  // namespace townsfolk::stream
