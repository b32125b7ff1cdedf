#pragma once

#include <cstddef>
#include <vector>

#include "server/stream/scene/scene.h"

namespace townsfolk::stream {

// Chooses what goes into one client's next frame. One plan serves every client in turn.
class FramePlan {
 public:
  struct Item {
    proto::Handle handle;
    Slot slot;
    News news;
  };

  // Takes from the view its leaves, and as much other news as about `budget_bytes` carries: all of
  // it, or else the nearest and longest waiting. The frame will be within the protocol's limit.
  void choose(const Scene& scene, View& view, std::ptrdiff_t budget_bytes, Counters& counters);

  bool empty() const { return leaves_.empty() && items_.empty() && events_.empty(); }
  const std::vector<Item>& leaves() const { return leaves_; }
  const std::vector<Item>& items() const { return items_; }
  const std::vector<View::Event>& events() const { return events_; }

 private:
  struct Ranked {
    float rank;
    View::Pending pending;
  };

  void take_leaves(View& view);
  void rank(const Scene& scene, View& view, std::size_t wanted);
  void take_events(View& view, std::ptrdiff_t budget_bytes, Counters& counters);

  std::vector<Item> leaves_;
  std::vector<Item> items_;
  std::vector<View::Event> events_;
  std::vector<Ranked> ranked_;
};

// For a client that gets no frame: forgets what came and went unseen, so that its view stays small.
void skip_frame(View& view, Counters& counters);

}  // namespace townsfolk::stream
