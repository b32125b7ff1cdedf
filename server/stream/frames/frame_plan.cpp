#include "server/stream/frames/frame_plan.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "aoi/prefetch.h"
#include "server/stream/limits.h"
#include "server/stream/replies.h"

namespace townsfolk::stream {
namespace {

constexpr std::size_t kFetchedAheadMax = 1'000;

// A frame's room is shared out so that the worst case of each part fits.
constexpr std::size_t kLeavesPerFrameMax = 2'000;
constexpr std::ptrdiff_t kLeaveBytesMax = 6;
constexpr std::ptrdiff_t kEventsBytesMax = 6'000;
constexpr std::ptrdiff_t kEventOverheadBytes = 20;
constexpr std::ptrdiff_t kHeaderBytesMax = 200;
constexpr std::ptrdiff_t kItemsBytesMax =
    kPayloadBytesMax - kHeaderBytesMax - kLeavesPerFrameMax * kLeaveBytesMax - kEventsBytesMax;

// The budget is charged in usual bytes, and squared afterwards; the frame's limit in the most.
struct Cost {
  std::ptrdiff_t usual = 0;
  std::ptrdiff_t most = 0;

  void operator+=(Cost more) {
    usual += more.usual;
    most += more.most;
  }
};
constexpr Cost kMotionCost{9, 40};
constexpr Cost kDoingCost{6, 21};
constexpr Cost kFeelingCost{5, 13};
// It may bring a feeling.
constexpr Cost kEnterCost{15, 46 + kFeelingCost.most};

std::ptrdiff_t text_bytes_of_enter(const Scene& scene, Slot slot) {
  const Subject subject = scene.subject(slot);
  if (subject.kind == Subject::Kind::kNpc)
    return std::ssize(scene.population().name_at(subject.id));
  if (subject.kind == Subject::Kind::kAvatar) return 0;
  return static_cast<std::ptrdiff_t>(place_bytes_max(scene.world(), subject.id));
}

Cost cost_of(const Scene& scene, Slot slot, News news) {
  Cost cost;
  if ((news & kMoved) != 0) cost += kMotionCost;
  if ((news & kChangedDoing) != 0) cost += kDoingCost;
  if ((news & kChangedFeeling) != 0) cost += kFeelingCost;
  if ((news & kEntered) != 0) {
    const std::ptrdiff_t text_bytes = text_bytes_of_enter(scene, slot);
    cost += {kEnterCost.usual + text_bytes, kEnterCost.most + text_bytes};
  }
  return cost;
}

// How many of the pending, from the first, go in the frame. The last may overdraw the budget.
std::size_t count_fitting(const Scene& scene, const View& view, std::ptrdiff_t budget_bytes) {
  Cost total;
  std::size_t count = 0;
  for (; count < view.pending.size() && total.usual < budget_bytes; ++count) {
    const View::Pending& pending = view.pending[count];
    total += cost_of(scene, pending.slot, view.news[pending.handle]);
    if (total.most > kItemsBytesMax) break;
  }
  return count;
}

bool came_and_went(News news) { return has_left(news) && (news & kEntered) != 0; }

}  // namespace

void FramePlan::choose(const Scene& scene, View& view, std::ptrdiff_t budget_bytes,
                       Counters& counters) {
  items_.clear();
  // They arrive while the frame is being planned.
  for (const View::Pending& pending :
       std::span(view.pending).first(std::min(view.pending.size(), kFetchedAheadMax))) {
    if (pending.slot == kNone) continue;
    aoi::prefetch(&scene.anchor(pending.slot));
    aoi::prefetch(&scene.subject(pending.slot));
  }
  take_leaves(view);
  // While leaves are waiting, an NPC that has come back could be in the client's view twice.
  if (leaves_.size() < kLeavesPerFrameMax) {
    std::size_t count = count_fitting(scene, view, budget_bytes);
    if (count < view.pending.size() && budget_bytes > 0) {
      rank(scene, view, std::min(budget_bytes, kItemsBytesMax) / kFeelingCost.usual + 1);
      count = count_fitting(scene, view, budget_bytes);
    }
    for (const View::Pending& pending : std::span(view.pending).first(count)) {
      items_.push_back({pending.handle, pending.slot, view.news[pending.handle]});
      view.settle(pending.handle);
      if ((items_.back().news & (kChangedDoing | kChangedFeeling)) != 0) {
        aoi::prefetch(&scene.population().at(scene.subject(pending.slot).id));
      }
    }
    view.pending.erase(view.pending.begin(), view.pending.begin() + std::ssize(items_));
  }
  counters.updates_deferred += view.pending.size();
  take_events(view, budget_bytes, counters);
}

void FramePlan::take_leaves(View& view) {
  leaves_.clear();
  std::erase_if(view.pending, [&](const View::Pending& pending) {
    const News news = view.news[pending.handle];
    if (!has_left(news)) return false;
    if (!came_and_went(news)) {
      if (leaves_.size() == kLeavesPerFrameMax) return false;
      leaves_.push_back({pending.handle, kNone, news});
    }
    view.settle(pending.handle);
    return true;
  });
}

// Puts the `wanted` most urgent first, in order.
void FramePlan::rank(const Scene& scene, View& view, std::size_t wanted) {
  // Without this, whoever stands beside the player would never let anyone else have a turn.
  constexpr float kNearM = 4;
  ranked_.clear();
  for (const View::Pending& pending : view.pending) {
    const glm::vec3 position = proto::position_at(scene.anchor(pending.slot), scene.tick());
    const std::uint32_t waited = static_cast<std::uint32_t>(scene.tick()) - pending.since_tick;
    const float rank = (glm::distance(position, view.centre) + kNearM) /
                       static_cast<float>(kTicksPerFrame + waited);
    ranked_.push_back({rank, pending});
  }
  const auto end = ranked_.begin() + static_cast<std::ptrdiff_t>(std::min(wanted, ranked_.size()));
  std::ranges::nth_element(ranked_, end, {}, &Ranked::rank);
  std::ranges::sort(ranked_.begin(), end, {}, &Ranked::rank);
  std::ranges::transform(ranked_, view.pending.begin(), &Ranked::pending);
}

// An event is for the moment: one that cannot go in this frame does not go at all.
void FramePlan::take_events(View& view, std::ptrdiff_t budget_bytes, Counters& counters) {
  events_.clear();
  std::ptrdiff_t bytes = 0;
  for (const bool addressed : {true, false}) {
    for (const View::Event& one : view.events) {
      if ((one.event->avatar == view.avatar) != addressed) continue;
      const bool in_replica =
          view.seen[one.handle].slot != kNone && (view.news[one.handle] & kEntered) == 0;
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
    if (!came_and_went(view.news[pending.handle])) return false;
    view.settle(pending.handle);
    return true;
  });
  ++counters.frames_withheld;
  counters.events_dropped += view.events.size();
  view.events.clear();
}

}  // namespace townsfolk::stream
