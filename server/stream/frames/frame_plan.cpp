#include "server/stream/frames/frame_plan.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <bit>
#include <glm/geometric.hpp>
#include <utility>

#include "aoi/radix_sort.h"
#include "server/stream/limits.h"
#include "server/stream/replies.h"

namespace townsfolk::stream {
namespace {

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

// By DirtyFlags, without any text or property.
constexpr auto kCostOfFlags = [] {
  std::array<FrameCost, kLeft> costs{};
  for (std::size_t flags = 0; flags < costs.size(); ++flags) {
    if ((flags & kEntered) != 0) costs[flags] += kEnterCost;
    if ((flags & kMoved) != 0) costs[flags] += kMotionCost;
    if ((flags & kChangedDoing) != 0) costs[flags] += kDoingCost;
    if ((flags & kChangedFeeling) != 0) costs[flags] += kFeelingCost;
  }
  return costs;
}();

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
void for_each_unsent_property(const Scene& scene, const Pending& pending, Visit visit) {
  const DirtyFlags flags = pending.flags;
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

FrameCost cost_of(const Scene& scene, const Pending& pending) {
  FrameCost cost = kCostOfFlags[pending.flags];
  if ((pending.flags & kEntered) != 0) {
    const std::ptrdiff_t text_bytes = text_bytes_of_enter(scene, pending.tracked);
    cost += {text_bytes, text_bytes};
  }
  for_each_unsent_property(scene, pending,
                           [&](const PropertySet::Entry& property) { cost += cost_of(property); });
  return cost;
}

// How many of the first changes fit. The last one may overdraw the budget, but not the room.
std::size_t count_fitting(const Scene& scene, std::span<const Pending> changes,
                          std::ptrdiff_t budget_bytes, std::ptrdiff_t room_bytes) {
  FrameCost total;
  std::size_t count = 0;
  for (; count < changes.size() && total.usual < budget_bytes; ++count) {
    total += cost_of(scene, changes[count]);
    if (total.most > room_bytes) break;
  }
  return count;
}

}  // namespace

void FramePlan::choose(const Scene& scene, View& view, std::ptrdiff_t budget_bytes,
                       Counters& counters) {
  news_.take(scene.visibility(), view);
  leaves_ = std::span(news_.leaves).first(std::min(news_.leaves.size(), kLeavesPerFrameMax));
  items_ = {};
  properties_.clear();
  const FrameCost world = take_world_properties(scene, view, budget_bytes);
  budget_bytes -= world.usual;
  // While leaves are waiting, an NPC that has come back could be in the client's view twice.
  if (leaves_.size() < kLeavesPerFrameMax) {
    const auto spare_leaves = static_cast<std::ptrdiff_t>(kLeavesPerFrameMax - leaves_.size());
    take_items(scene, view, budget_bytes,
               kItemsBytesMax - world.most + spare_leaves * kLeaveBytesMax);
  }
  news_.hold_back(scene.visibility(), view, leaves_.size(), items_.size());
  counters.updates_deferred += view.waiting_count();
  take_events(view, budget_bytes);
  counters.events_dropped += news_.events.size() - events_.size();
}

void FramePlan::skip(const Scene& scene, View& view, Counters& counters) {
  news_.take(scene.visibility(), view);
  news_.hold_back(scene.visibility(), view, 0, 0);
  ++counters.frames_withheld;
  counters.events_dropped += news_.events.size();
}

// The world's properties go before the bodies. If they use up the budget, the bodies get the next
// budget, so that neither can block the other for ever.
FrameCost FramePlan::take_world_properties(const Scene& scene, View& view,
                                           std::ptrdiff_t budget_bytes) {
  FrameCost cost;
  if (budget_bytes <= 0) return cost;
  if (std::exchange(view.bodies_go_first, false) && !news_.changes.empty()) return cost;
  scene.world_properties().for_each_since(view.world_properties_since,
                                          [&](const PropertySet::Entry& property) {
                                            properties_.push_back({kNone, &property});
                                            cost += cost_of(property);
                                          });
  view.world_properties_since = scene.tick() + 1;
  view.bodies_go_first = cost.usual >= budget_bytes;
  return cost;
}

void FramePlan::take_items(const Scene& scene, const View& view, std::ptrdiff_t budget_bytes,
                           std::ptrdiff_t room_bytes) {
  std::size_t count = count_fitting(scene, news_.changes, budget_bytes, room_bytes);
  if (count < news_.changes.size() && budget_bytes > 0) {
    rank(scene, view);
    count = count_fitting(scene, news_.changes, budget_bytes, room_bytes);
  }
  items_ = std::span(news_.changes).first(count);
  if (scene.world().properties.empty()) return;
  for (const Pending& item : items_) {
    for_each_unsent_property(scene, item, [&](const PropertySet::Entry& property) {
      properties_.push_back({item.handle, &property});
    });
  }
}

void FramePlan::rank(const Scene& scene, const View& view) {
  // Added to each distance. Without it, a body beside the player would always outrank the others.
  constexpr float kNearM = 4;
  ranks_.clear();
  for (const Pending& pending : news_.changes) {
    const glm::vec3 position =
        proto::position_at(scene.visibility().anchor(pending.tracked), scene.tick());
    const float rank = (glm::distance(position, view.centre) + kNearM) /
                       static_cast<float>(kTicksPerFrame + pending.ticks_waited(scene.tick()));
    // The bits of positive floats are in the same order as their values.
    ranks_.push_back(std::uint64_t{std::bit_cast<std::uint32_t>(rank)} << 32 | ranks_.size());
  }
  aoi::radix_sort(ranks_, spare_ranks_, 63, [](std::uint64_t rank) { return rank; });
  ranked_.clear();
  for (const std::uint64_t rank : ranks_) {
    ranked_.push_back(news_.changes[static_cast<std::uint32_t>(rank)]);
  }
  std::swap(ranked_, news_.changes);
}

// A late event is of no use, so an event that does not fit in this frame is dropped.
void FramePlan::take_events(const View& view, std::ptrdiff_t budget_bytes) {
  events_.clear();
  if (news_.events.empty()) return;
  absl::flat_hash_set<proto::Handle> not_entered;
  for (const Pending& held : view.held_back) {
    if ((held.flags & kEntered) != 0) not_entered.insert(held.handle);
  }
  // Those that are addressed to this player go first, whatever the budget.
  const auto is_for_others = [&](const ViewNews::Event& one) {
    return one.logged->event.avatar != view.avatar;
  };
  std::ranges::sort(news_.events, {}, [&](const ViewNews::Event& one) {
    return std::pair(is_for_others(one), one.logged->number);
  });
  std::ptrdiff_t bytes = 0;
  for (const ViewNews::Event& one : news_.events) {
    if (view.seen[one.handle] == kNothing || not_entered.contains(one.handle)) continue;
    if (is_for_others(one) && bytes >= budget_bytes / 2) break;
    const std::ptrdiff_t more = kEventOverheadBytes + std::ssize(one.logged->event.text);
    if (bytes + more > kEventsBytesMax) continue;
    events_.push_back(one);
    bytes += more;
  }
}

}  // namespace townsfolk::stream
