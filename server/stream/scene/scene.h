#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "aoi/interest.h"
#include "proto/changes.h"
#include "proto/world_info.h"
#include "server/stream/counters.h"
#include "server/stream/scene/replicas.h"
#include "server/stream/scene/view.h"

namespace townsfolk::stream {

struct Subject {
  enum class Kind : std::uint8_t { kNpc, kAvatar, kPlaceEvent };
  Kind kind = Kind::kNpc;
  // An NPC's, until the views have next been refreshed.
  proto::EnterReason arrival = proto::EnterReason::kIntoView;
  // A Berth, an AvatarId or a PlaceId.
  std::uint32_t id = kNone;
};

struct OpenEvent {
  Slot slot = kNone;
  proto::PlaceEvent event;
  proto::Tick opened_tick = 0;
};

// The world as the changes tell it, and each client's view of it. Every avatar, open event and
// NPC near a view has a slot, which is its index in the interest lists and names who sees it.
// So a change costs one step for each client that sees it, and what does not change costs none.
class Scene {
 public:
  Scene(const proto::WorldInfo& world, const aoi::Bounds& bounds, aoi::Interest interest,
        Counters& counters);

  // For a reload, before the first changes: takes over the avatars and the counters, but no view.
  void succeed(const Scene& previous);
  void apply(const proto::Changes& changes);
  void set_calendar_speed(std::uint32_t speed) {
    if (speed != calendar_speed_) clock_set_tick_ = tick_;
    calendar_speed_ = speed;
  }
  // Works out who sees what, as of the last changes.
  void refresh_views();

  // The view fills once the changes have placed this avatar, which may have several.
  ViewId open_view(proto::AvatarId avatar, float range_max_m);
  void close_view(ViewId viewer);
  View& view(ViewId viewer) { return views_[viewer]; }

  proto::Tick tick() const { return tick_; }
  proto::GameTime time() const { return time_; }
  proto::Tick clock_set_tick() const { return clock_set_tick_; }
  std::uint32_t calendar_speed() const { return calendar_speed_; }
  const proto::WorldInfo& world() const { return world_; }
  const aoi::Bounds& bounds() const { return bounds_; }
  const Population& population() const { return population_; }
  std::size_t slots_in_use() const { return subjects_.size() - free_slots_.size(); }
  const Subject& subject(Slot slot) const { return subjects_[slot]; }
  const proto::Anchor& anchor(Slot slot) const { return anchors_[slot]; }
  const OpenEvent& open_event(proto::PlaceId place) const { return open_events_.at(place); }

 private:
  struct Watcher {
    ViewId viewer;
    proto::Handle handle;
  };
  struct Avatar {
    // While it is in the town.
    std::optional<proto::PlaceAvatar> placed;
    // kNone unless others see it.
    Slot slot = kNone;
    absl::InlinedVector<ViewId, 2> views;
  };

  void apply_command(const proto::PlaceAvatar& command);
  void apply_command(const proto::RemoveAvatar& command);
  void apply_command(const proto::SetClock& command);
  void apply_command(const proto::Order& /*order*/) {}
  void apply_command(const proto::SetDetail& /*command*/) {}
  void apply_command(const proto::ExtraTick& /*command*/) {}
  void show_avatar(const proto::PlaceAvatar& command, Slot& slot);
  void place_view(ViewId viewer, const proto::PlaceAvatar& avatar);
  void apply_doing(const proto::DoingChange& change);
  void apply_comings_and_goings(const proto::Changes& changes);
  void prefetch_for_anchors(std::span<const proto::AnchorChange> coming) const;
  void prefetch_for_events(std::span<const aoi::Event> coming) const;
  void apply_anchors(const std::vector<proto::AnchorChange>& anchors);
  void apply_place_event(const proto::PlaceEvent& event);
  void apply_npc_event(const proto::NpcEvent& event);
  void remove_npc(proto::NpcId id, proto::LeaveReason reason);

  Slot take_slot(Subject subject, const proto::Anchor& anchor);
  void free_slot(Slot slot, proto::LeaveReason reason);
  void move_slot(Slot slot, const proto::Anchor& anchor, bool teleported);
  void locate(Slot slot);
  void locate_the_moving();
  void tell_watchers(Slot slot, News news);
  void settle_npcs();
  void mark_arrivals(bool marked);
  void enter(ViewId viewer, Slot slot);
  void leave(ViewId viewer, Slot slot);
  // The client's handle for it, or kNone.
  proto::Handle drop_watcher(ViewId viewer, Slot slot);

  const proto::WorldInfo& world_;
  aoi::Bounds bounds_;
  Counters* counters_;
  proto::Tick tick_ = 0;
  proto::GameTime time_;
  proto::Tick clock_set_tick_ = 0;
  std::uint32_t calendar_speed_ = 1;

  Population population_;
  aoi::Interest interest_;
  absl::flat_hash_map<proto::AvatarId, Avatar> avatars_;
  // Those who have appeared since the views were refreshed. The first changes bring out a whole
  // town, which was there all along.
  std::vector<std::pair<proto::NpcId, proto::EnterReason>> arrivals_;
  bool populated_ = false;
  absl::flat_hash_map<proto::PlaceId, OpenEvent> open_events_;

  // By slot.
  std::vector<proto::Anchor> anchors_;
  std::vector<Subject> subjects_;
  std::vector<std::vector<Watcher>> watchers_;
  std::vector<Slot> free_slots_;

  std::vector<View> views_;
  std::vector<ViewId> free_views_;
};

}  // namespace townsfolk::stream
