#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <optional>
#include <utility>
#include <vector>

#include "proto/changes.h"
#include "proto/world_info.h"
#include "server/stream/scene/replicas.h"
#include "server/stream/scene/visibility.h"

namespace townsfolk::stream {

struct OpenEvent {
  TrackedIndex tracked = kNone;
  proto::PlaceEvent event;
  proto::Tick opened_tick = 0;
};

// The stream's copy of the town, built from each tick's changes: NPCs, avatars, open events, the
// calendar and properties. It reports each change to its Visibility, which marks the views.
class Scene {
 public:
  Scene(const proto::WorldInfo& world, const aoi::Bounds& bounds, aoi::Interest interest,
        Counters& counters);

  // For a reload, before the first changes: takes over the avatars and the counters, but no view.
  void continue_from(const Scene& previous);
  void apply(const proto::Changes& changes);
  void set_calendar_speed(std::uint32_t speed) {
    if (speed != calendar_speed_) clock_set_tick_ = tick();
    calendar_speed_ = speed;
  }
  // Works out what each view sees after the last changes.
  void refresh_views();
  // The first part of a refresh. Call it in a tick that has none, so that no event is missed.
  void update_tracked_npcs();

  // The view stays empty until the changes have placed the avatar. An avatar may have many views.
  ViewId open_view(proto::AvatarId avatar, float range_max_m);
  void close_view(ViewId viewer);
  View& view(ViewId viewer) { return visibility_.view(viewer); }

  proto::Tick tick() const { return visibility_.tick(); }
  proto::GameTime time() const { return time_; }
  proto::Tick clock_set_tick() const { return clock_set_tick_; }
  std::uint32_t calendar_speed() const { return calendar_speed_; }
  const proto::WorldInfo& world() const { return world_; }
  const aoi::Bounds& bounds() const { return visibility_.bounds(); }
  const Replicas& replicas() const { return replicas_; }
  const Visibility& visibility() const { return visibility_; }
  const PropertySet& world_properties() const { return world_properties_; }
  const OpenEvent& open_event(proto::PlaceId place) const { return open_events_.at(place); }

 private:
  struct Avatar {
    // Set while the avatar is in the town.
    std::optional<proto::PlaceAvatar> placed;
    // kNone unless other players can see the avatar.
    TrackedIndex tracked = kNone;
    absl::InlinedVector<ViewId, 2> views;
  };

  void apply_command(const proto::PlaceAvatar& command);
  void apply_command(const proto::RemoveAvatar& command);
  void apply_command(const proto::SetClock& /*command*/) { clock_set_tick_ = tick(); }
  void apply_command(const proto::Order& /*order*/) {}
  void apply_command(const proto::SetDetail& /*command*/) {}
  void apply_command(const proto::ExtraTick& /*command*/) {}
  void show_avatar(const proto::PlaceAvatar& command, TrackedIndex& tracked);
  void place_view(ViewId viewer, const proto::PlaceAvatar& avatar);
  void apply_appearances(const proto::Changes& changes);
  void apply_anchors(const std::vector<proto::AnchorChange>& anchors);
  void apply_doing(const proto::DoingChange& change);
  void apply_property(const proto::PropertyChange& change);
  void apply_place_event(const proto::PlaceEvent& event);
  void remove_npc(proto::NpcId id, proto::LeaveReason reason);
  // Returns kNone if the NPC is indoors or far from every view.
  TrackedIndex find_tracked(proto::NpcId id) const;
  void set_enter_reasons(bool from_arrivals);

  const proto::WorldInfo& world_;
  proto::GameTime time_;
  proto::Tick clock_set_tick_ = 0;
  std::uint32_t calendar_speed_ = 1;
  PropertySet world_properties_;

  Replicas replicas_;
  Visibility visibility_;
  absl::flat_hash_map<proto::AvatarId, Avatar> avatars_;
  absl::flat_hash_map<proto::PlaceId, OpenEvent> open_events_;
  // The NPCs that have appeared since the last refresh of the views.
  std::vector<std::pair<proto::NpcId, proto::EnterReason>> arrivals_;
  // False until the first changes. Their NPCs were already there, so they are not arrivals.
  bool populated_ = false;
};

}  // namespace townsfolk::stream
