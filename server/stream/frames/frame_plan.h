#pragma once

#include <cstddef>
#include <vector>

#include "server/stream/scene/scene.h"

namespace townsfolk::stream {

// The size in bytes of a part of a frame, estimated before the frame is written.
struct FrameCost {
  // Counts against the byte budget, which is charged with the true size afterwards.
  std::ptrdiff_t usual = 0;
  // Counts against the limit on a message's size.
  std::ptrdiff_t most = 0;

  void operator+=(FrameCost more) {
    usual += more.usual;
    most += more.most;
  }
};

// Chooses what goes into one client's next frame. One plan serves every client in turn.
class FramePlan {
 public:
  struct Item {
    proto::Handle handle;
    TrackedIndex tracked;
    DirtyFlags flags;
  };
  struct Property {
    // kNone for a property of the world.
    proto::Handle handle;
    const PropertySet::Entry* entry;
  };

  // Takes all the view's leaves, and as many other changes as fit in about `budget_bytes`. If not
  // all fit, the nearest and the longest waiting go first. The frame stays within the protocol's
  // limit. The plan is valid until the scene changes.
  void choose(const Scene& scene, View& view, std::ptrdiff_t budget_bytes, Counters& counters);

  bool empty() const {
    return leaves_.empty() && items_.empty() && properties_.empty() && events_.empty();
  }
  const std::vector<Item>& leaves() const { return leaves_; }
  const std::vector<Item>& items() const { return items_; }
  const std::vector<Property>& properties() const { return properties_; }
  const std::vector<View::Event>& events() const { return events_; }

 private:
  struct Ranked {
    float rank;
    View::Pending pending;
  };

  void take_leaves(View& view);
  FrameCost take_world_properties(const Scene& scene, View& view, std::ptrdiff_t budget_bytes);
  void take_items(const Scene& scene, View& view, std::ptrdiff_t budget_bytes,
                  std::ptrdiff_t room_bytes);
  // Moves the `wanted` most urgent entries to the front of the view's pending list, in order.
  void rank(const Scene& scene, View& view, std::size_t wanted);
  void take_events(View& view, std::ptrdiff_t budget_bytes, Counters& counters);

  std::vector<Item> leaves_;
  std::vector<Item> items_;
  std::vector<Property> properties_;
  std::vector<View::Event> events_;
  std::vector<Ranked> ranked_;
};

// Call this in place of a frame. It drops the view's events, and each object that entered and left
// without being sent, so that the view stays small.
void skip_frame(View& view, Counters& counters);

}  // namespace townsfolk::stream
