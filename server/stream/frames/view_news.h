#pragma once

#include <vector>

#include "aoi/buffer.h"
#include "server/stream/scene/visibility.h"

namespace townsfolk::stream {

// Finds all that one view's client has not been sent. It reads the scene and writes only the view,
// so each thread can have a ViewNews for the views that it serves.
class ViewNews {
 public:
  struct Event {
    proto::Handle handle;
    const Visibility::Event* logged;
  };

  // Starts to load what take() reads first.
  static void prefetch(const View& view);

  // Takes what the view held back, and adds the scene's changes since the view last read them.
  void take(const Visibility& visibility, View& view);
  // Gives the view what is left of the leaves and the changes, without the first of each.
  void hold_back(const Visibility& visibility, View& view, std::size_t leaves_sent,
                 std::size_t changes_sent);

  // An object that entered and left without being sent is in neither of these two lists.
  std::vector<Pending> leaves;
  std::vector<Pending> changes;
  std::vector<Event> events;

 private:
  void find_changed_handles(const Visibility& visibility, const View& view);
  void add_changes(const Visibility& visibility, const View& view);
  DirtyFlags read_details(const Visibility& visibility, const View& view, proto::Handle handle);
  void add_events(const Visibility& visibility, TrackedIndex tracked, proto::Handle handle,
                  proto::Tick after);
  void find_leaving_handles(const View& view);
  void add_crossings(const Visibility& visibility, View& view);
  void separate_leaves(View& view);
  // Adds a row to `changes`, or gives its flags to the row that the handle already has.
  Pending& merge(const Pending& pending);

  aoi::Buffer<proto::Handle> changed_handles_;
  // By handle: its row in `changes`. All are kNone between calls.
  std::vector<std::uint32_t> rows_;
  // By TrackedIndex: its handle in this view. Only the entries of leaving objects are valid.
  std::vector<proto::Handle> handles_;
};

}  // namespace townsfolk::stream
