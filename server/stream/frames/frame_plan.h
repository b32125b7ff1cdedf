#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "server/stream/frames/view_news.h"
#include "server/stream/scene/scene.h"

namespace townsfolk::stream {

// The size in bytes of a part of a frame, estimated before the frame is written.
struct FrameCost {
  // Counts against the byte budget, which is charged with the true size afterwards.
  std::ptrdiff_t usual = 0;
  // Counts against the limit on a message's size.
  std::ptrdiff_t most = 0;

  constexpr void operator+=(FrameCost more) {
    usual += more.usual;
    most += more.most;
  }
};

// Chooses what goes into one client's next frame. One plan serves many clients in turn.
class FramePlan {
 public:
  struct Property {
    // kNone for a property of the world.
    proto::Handle handle;
    const PropertySet::Entry* entry;
  };

  // Takes all the view's leaves, and as many other changes as fit in about `budget_bytes`. If not
  // all fit, the nearest and the longest waiting go first. The frame stays within the protocol's
  // limit. The plan is valid until the scene changes.
  void choose(const Scene& scene, View& view, std::ptrdiff_t budget_bytes, Counters& counters);
  // Call this in place of a frame. It drops the view's events, and each object that entered and
  // left without being sent, so that the view stays small.
  void skip(const Scene& scene, View& view, Counters& counters);

  bool empty() const {
    return leaves_.empty() && items_.empty() && properties_.empty() && events_.empty();
  }
  std::span<const Pending> leaves() const { return leaves_; }
  std::span<const Pending> items() const { return items_; }
  const std::vector<Property>& properties() const { return properties_; }
  const std::vector<ViewNews::Event>& events() const { return events_; }

 private:
  FrameCost take_world_properties(const Scene& scene, View& view, std::ptrdiff_t budget_bytes);
  void take_items(const Scene& scene, const View& view, std::ptrdiff_t budget_bytes,
                  std::ptrdiff_t room_bytes);
  // Sorts the changes, the most urgent first.
  void rank(const Scene& scene, const View& view);
  void take_events(const View& view, std::ptrdiff_t budget_bytes);

  ViewNews news_;
  std::span<const Pending> leaves_;
  std::span<const Pending> items_;
  std::vector<Property> properties_;
  std::vector<ViewNews::Event> events_;
  // A change's rank in the high half, and its row in the low half.
  aoi::Buffer<std::uint64_t> ranks_;
  aoi::Buffer<std::uint64_t> spare_ranks_;
  std::vector<Pending> ranked_;
};

}  // namespace townsfolk::stream
