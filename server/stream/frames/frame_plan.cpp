#include "server/stream/frames/frame_plan.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <utility>

#include "aoi/prefetch.h"
#include "server/stream/limits.h"
#include "server/stream/replies.h"

namespace townsfolk::stream {
namespace {

constexpr std::size_t kPrefetchedMax = 1'000;

// These limits divide a frame's bytes, so that the worst case of every part fits at once.
constexpr std::size_t kLeavesPerFrameMax = 2'000;
constexpr std::ptrdiff_t kLeaveBytesMax = 6;
constexpr std::ptrdiff_t kEventsBytesMax = 6'000;
constexpr std::ptrdiff_t kEventOverheadBytes = 20;
constexpr std::ptrdiff_t kHeaderBytesMax = 200;
constexpr std::ptrdiff_t kItemsBytesMax =
    kPayloadBytesMax - kHeaderBytesMax - kLeavesPerFrameMax * kLeaveBytesMax - kEventsBytesMax;

constexpr FrameCost kMotionCost{9, 40};
constexpr FrameCost kDoingCost{6, 21};
constexpr FrameCost kFeelingCost{5, 13};
// Without the text of the value.
constexpr FrameCost kPropertyCost{10, 22};
// An enter may bring a feeling. The cost leaves out its text.
constexpr FrameCost kEnterCost{15, 46 + kFeelingCost.most};

// However many properties the world and one body have, one frame can hold them all.
static_assert(proto::kPropertiesMax * (kPropertyCost.most + proto::kPropertyTextBytesMax) <
              kItemsBytesMax / 2);

std::ptrdiff_t text_bytes_of_enter(const Scene& scene, TrackedIndex tracked) {
  const TrackedObject object = scene.visibility().object(tracked);
  if (object.kind == TrackedObject::Kind::kNpc)
    return std::ssize(scene.replicas().name_at(object.id));
  if (object.kind == TrackedObject::Kind::kAvatar) return 0;
  return static_cast<std::ptrdiff_t>(place_bytes_max(scene.world(), object.id));
}

// Visits the properties of a pending object that its client lacks.
template <typename Visit>
void for_each_unsent_property(const Scene& scene, const View::Pending& pending, DirtyFlags flags,
                              Visit visit) {
  if ((flags & (kEntered | kChangedProperties)) == 0 || scene.world().properties.empty()) return;
  const TrackedObject object = scene.visibility().object(pending.tracked);
  if (object.kind != TrackedObject::Kind::kNpc) return;
  const PropertySet* properties = scene.replicas().properties_at(object.id);
  if (properties == nullptr) return;
  const proto::Tick since = scene.tick() - pending.ticks_waited(scene.tick());
  properties->for_each_since((flags & kEntered) != 0 ? kAllProperties : since, visit);
}

FrameCost cost_of(const PropertySet::Entry& property) {
  const auto* text = std::get_if<std::string>(&property.value);
  const std::ptrdiff_t text_bytes = text == nullptr ? 0 : std::ssize(*text);
  return {kPropertyCost.usual + text_bytes, kPropertyCost.most + text_bytes};
}

FrameCost cost_of(const Scene& scene, const View::Pending& pending, DirtyFlags flags) {
  FrameCost cost;
  if ((flags & kMoved) != 0) cost += kMotionCost;
  if ((flags & kChangedDoing) != 0) cost += kDoingCost;
  if ((flags & kChangedFeeling) != 0) cost += kFeelingCost;
  if ((flags & kEntered) != 0) {
    const std::ptrdiff_t text_bytes = text_bytes_of_enter(scene, pending.tracked);
    cost += {kEnterCost.usual + text_bytes, kEnterCost.most + text_bytes};
  }
  for_each_unsent_property(scene, pending, flags,
                           [&](const PropertySet::Entry& property) { cost += cost_of(property); });
  return cost;
}

// How many entries from the front of the pending list fit. The last one may overdraw the budget,
// but not the room.
std::size_t count_fitting(const Scene& scene, const View& view, std::ptrdiff_t budget_bytes,
                          std::ptrdiff_t room_bytes) {
  FrameCost total;
  std::size_t count = 0;
  for (; count < view.pending.size() && total.usual < budget_bytes; ++count) {
    const View::Pending& pending = view.pending[count];
    total += cost_of(scene, pending, view.dirty[pending.handle]);
    if (total.most > room_bytes) break;
  }
  return count;
}

bool entered_and_left(DirtyFlags flags) { return has_left(flags) && (flags & kEntered) != 0; }

}  // namespace

void FramePlan::choose(const Scene& scene, View& view, std::ptrdiff_t budget_bytes,
                       Counters& counters) {
  items_.clear();
  properties_.clear();
  // These reads complete while the frame is planned.
  for (const View::Pending& pending :
       std::span(view.pending).first(std::min(view.pending.size(), kPrefetchedMax))) {
    if (pending.tracked == kNone) continue;
    aoi::prefetch(&scene.visibility().anchor(pending.tracked));
    aoi::prefetch(&scene.visibility().object(pending.tracked));
  }
  take_leaves(view);
  const FrameCost world = take_world_properties(scene, view, budget_bytes);
  budget_bytes -= world.usual;
  // While leaves are waiting, an NPC that has come back could be in the client's view twice.
  if (leaves_.size() < kLeavesPerFrameMax) {
    take_items(scene, view, budget_bytes, kItemsBytesMax - world.most);
  }
  counters.updates_deferred += view.pending.size();
  take_events(view, budget_bytes, counters);
}

// The world's properties go before the bodies. If they use up the budget, the bodies get the next
// budget, so that neither can block the other for ever.
FrameCost FramePlan::take_world_properties(const Scene& scene, View& view,
                                           std::ptrdiff_t budget_bytes) {
  FrameCost cost;
  if (budget_bytes <= 0) return cost;
  if (std::exchange(view.bodies_go_first, false) && !view.pending.empty()) return cost;
  scene.world_properties().for_each_since(view.world_properties_since,
                                          [&](const PropertySet::Entry& property) {
                                            properties_.push_back({kNone, &property});
                                            cost += cost_of(property);
                                          });
  view.world_properties_since = scene.tick() + 1;
  view.bodies_go_first = cost.usual >= budget_bytes;
  return cost;
}

void FramePlan::take_items(const Scene& scene, View& view, std::ptrdiff_t budget_bytes,
                           std::ptrdiff_t room_bytes) {
  std::size_t count = count_fitting(scene, view, budget_bytes, room_bytes);
  if (count < view.pending.size() && budget_bytes > 0) {
    rank(scene, view, std::min(budget_bytes, room_bytes) / kFeelingCost.usual + 1);
    count = count_fitting(scene, view, budget_bytes, room_bytes);
  }
  for (const View::Pending& pending : std::span(view.pending).first(count)) {
    const DirtyFlags flags = view.dirty[pending.handle];
    items_.push_back({pending.handle, pending.tracked, flags});
    view.mark_clean(pending.handle);
    if ((flags & (kChangedDoing | kChangedFeeling)) != 0) {
      aoi::prefetch(&scene.replicas().at(scene.visibility().object(pending.tracked).id));
    }
    for_each_unsent_property(scene, pending, flags, [&](const PropertySet::Entry& property) {
      properties_.push_back({pending.handle, &property});
    });
  }
  view.pending.erase(view.pending.begin(), view.pending.begin() + std::ssize(items_));
}

void FramePlan::take_leaves(View& view) {
  leaves_.clear();
  std::erase_if(view.pending, [&](const View::Pending& pending) {
    const DirtyFlags flags = view.dirty[pending.handle];
    if (!has_left(flags)) return false;
    if (!entered_and_left(flags)) {
      if (leaves_.size() == kLeavesPerFrameMax) return false;
      leaves_.push_back({pending.handle, kNone, flags});
    }
    view.mark_clean(pending.handle);
    return true;
  });
}

void FramePlan::rank(const Scene& scene, View& view, std::size_t wanted) {
  // Added to each distance. Without it, a body beside the player would always outrank the others.
  constexpr float kNearM = 4;
  ranked_.clear();
  for (const View::Pending& pending : view.pending) {
    const glm::vec3 position =
        proto::position_at(scene.visibility().anchor(pending.tracked), scene.tick());
    const std::uint32_t waited = pending.ticks_waited(scene.tick());
    const float rank = (glm::distance(position, view.centre) + kNearM) /
                       static_cast<float>(kTicksPerFrame + waited);
    ranked_.push_back({rank, pending});
  }
  const auto end = ranked_.begin() + static_cast<std::ptrdiff_t>(std::min(wanted, ranked_.size()));
  std::ranges::nth_element(ranked_, end, {}, &Ranked::rank);
  std::ranges::sort(ranked_.begin(), end, {}, &Ranked::rank);
  std::ranges::transform(ranked_, view.pending.begin(), &Ranked::pending);
}

// A late event is of no use, so an event that does not fit in this frame is dropped.
void FramePlan::take_events(View& view, std::ptrdiff_t budget_bytes, Counters& counters) {
  events_.clear();
  std::ptrdiff_t bytes = 0;
  for (const bool addressed : {true, false}) {
    for (const View::Event& one : view.events) {
      if ((one.event->avatar == view.avatar) != addressed) continue;
      const bool in_replica =
          view.seen[one.handle].tracked != kNone && (view.dirty[one.handle] & kEntered) == 0;
      const std::ptrdiff_t more = kEventOverheadBytes + std::ssize(one.event->text);
      if (in_replica && (addressed || bytes < budget_bytes / 2) &&
          bytes + more <= kEventsBytesMax) {
        events_.push_back(one);
        bytes += more;
      }
    }
  }
  counters.events_dropped += view.events.size() - events_.size();
  view.events.clear();
}

void skip_frame(View& view, Counters& counters) {
  std::erase_if(view.pending, [&view](const View::Pending& pending) {
    if (!entered_and_left(view.dirty[pending.handle])) return false;
    view.mark_clean(pending.handle);
    return true;
  });
  ++counters.frames_withheld;
  counters.events_dropped += view.events.size();
  view.events.clear();
}

}  // namespace townsfolk::stream
