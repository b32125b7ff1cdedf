// How a Scene keeps its slots, and who sees each.
#include "server/stream/scene.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace townsfolk::stream {

Scene::Scene(const proto::WorldInfo& world, const aoi::Bounds& bounds, aoi::Interest interest,
             Counters& counters)
    : world_(world),
      bounds_(bounds),
      counters_(counters),
      population_(bounds),
      interest_(std::move(interest)) {}

void Scene::open_view(ClientId client, proto::AvatarId avatar) {
  if (client >= views_.size()) views_.resize(client + 1);
  views_[client].avatar = avatar;
  clients_by_avatar_[avatar] = client;
}

void Scene::close_view(ClientId client) {
  View& view = views_[client];
  for (const View::Seen& seen : view.seen) {
    if (seen.slot != kNone) drop_watcher(client, seen.slot);
  }
  population_.unwatch(view.watched);
  interest_.remove_observer(client);
  clients_by_avatar_.erase(view.avatar);
  view = {};
}

[[gnu::flatten]] void Scene::locate_the_moving() {
  for (Slot slot = 0; slot < anchors_.size(); ++slot) {
    if (anchors_[slot].moving()) locate(slot);
  }
}

void Scene::refresh_views() {
  settle_npcs();
  locate_the_moving();
  for (const aoi::Event& event : interest_.step()) {
    if (event.change == aoi::Change::kEnter) {
      enter(event.observer, event.entity);
    } else {
      leave(event.observer, event.entity);
    }
  }
}

void Scene::settle_npcs() {
  for (const proto::NpcId id : population_.unsettled()) {
    Npc* npc = population_.find(id);
    if (npc == nullptr || population_.is_near(*npc) == (npc->slot != kNone)) continue;
    if (npc->slot == kNone) {
      npc->slot = take_slot({Subject::Kind::kNpc, id}, npc->anchor);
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
    views_[watcher.client].leave(watcher.handle, reason, tick_);
  }
  counters_.leaves += watchers_[slot].size();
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
    views_[watcher.client].note(watcher.handle, slot, news, tick_);
  }
}

void Scene::enter(ClientId client, Slot slot) {
  View& view = views_[client];
  const Subject subject = subjects_[slot];
  News news = kEntered;
  View::Seen seen{slot};
  if (subject.kind == Subject::Kind::kNpc) {
    news |= kMoved | kChangedDoing;
    seen.npc = subject.id;
  } else if (subject.kind == Subject::Kind::kAvatar) {
    if (subject.id == view.avatar) return;
    news |= kMoved;
  }
  watchers_[slot].push_back({client, view.enter(seen, news, tick_)});
  ++counters_.enters;
}

void Scene::leave(ClientId client, Slot slot) {
  const proto::Handle handle = drop_watcher(client, slot);
  if (handle == kNone) return;
  views_[client].leave(handle, proto::LeaveReason::kOutOfView, tick_);
  ++counters_.leaves;
}

proto::Handle Scene::drop_watcher(ClientId client, Slot slot) {
  std::vector<Watcher>& watchers = watchers_[slot];
  const auto found = std::ranges::find(watchers, client, &Watcher::client);
  if (found == watchers.end()) return kNone;
  const proto::Handle handle = std::exchange(*found, watchers.back()).handle;
  watchers.pop_back();
  return handle;
}

}  // namespace townsfolk::stream
