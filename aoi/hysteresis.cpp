#include "aoi/hysteresis.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace townsfolk::aoi {

void Hysteresis::apply(const Keys& now, const NodeSet& removed, Buffer<Record>& changes,
                       Buffer<Record>& spare) {
  if (margin_ == 0) return;
  const std::size_t most = lingering_.size() + changes.size() + 1;
  Record* out = spare.restart(most);
  Record* held = next_lingering_.restart(most);
  const bool any_removed = !removed.empty();
  const auto is_removed = [&](const Event& pair) {
    return any_removed && removed.contains_either(pair.observer, pair.entity);
  };
  const auto hold_or_release = [&, margin = margin_](Record leave) {
    const Event pair = to_event(leave);
    const bool lingers = !is_removed(pair) && now.holds(low_sentinel(pair.observer),
                                                        static_cast<Node>(pair.entity), margin);
    *held = *out = leave;
    held += lingers ? 1 : 0;
    out += lingers ? 0 : 1;
  };

  // A final record that is greater than all others lets the merge skip its end test.
  *lingering_.room(1) = std::numeric_limits<Record>::max();
  const Record* old = lingering_.begin();
  for (const Record change : changes) {
    while ((*old | 1) < change) hold_or_release(*old++);
    if (to_event(change).change == Change::kLeave) {
      hold_or_release(change);
    } else if (!same_pair(*old, change)) {
      *out++ = change;
    } else if (is_removed(to_event(*old++))) {
      *out++ = old[-1];
      *out++ = change;
    }
  }
  while (old != lingering_.end()) hold_or_release(*old++);

  spare.end_at(out);
  next_lingering_.end_at(held);
  std::swap(changes, spare);
  std::swap(lingering_, next_lingering_);
}

void Hysteresis::collect(std::uint32_t observer, Buffer<Node>& entities) const {
  const auto observer_in = [](Record record) { return to_event(record).observer; };
  for (const Record leave : std::ranges::equal_range(lingering_, observer, {}, observer_in)) {
    entities.push_back(static_cast<Node>(to_event(leave).entity));
  }
}

}  // namespace townsfolk::aoi
