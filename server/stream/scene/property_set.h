#pragma once

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "proto/ids.h"
#include "proto/properties.h"

namespace townsfolk::stream {

// The `since` for a client that has no values yet.
inline constexpr proto::Tick kAllProperties = std::numeric_limits<proto::Tick>::min();

// The properties of one body or of the world. Each value has the tick of its last change, so a
// view needs only one tick to know what its client lacks, however many frames the client skips.
class PropertySet {
 public:
  struct Entry {
    proto::PropertyId property = 0;
    // An entry stays after its property becomes unset, because clients must learn that too.
    proto::PropertyValue value;
    proto::Tick changed_tick = 0;
  };

  // Returns false if the property already had this value.
  bool set(proto::PropertyId property, proto::PropertyValue value, proto::Tick tick) {
    auto entry = std::ranges::lower_bound(entries_, property, {}, &Entry::property);
    if (entry == entries_.end() || entry->property != property) {
      if (value.index() == 0) return false;
      entry = entries_.insert(entry, Entry{property});
    }
    if (entry->value == value) return false;
    entry->value = std::move(value);
    entry->changed_tick = tick;
    return true;
  }

  // Visits the entries that changed at `since` or later, in order of id. For kAllProperties, it
  // visits all that are set.
  template <typename Visit>
  void for_each_since(proto::Tick since, Visit visit) const {
    for (const Entry& entry : entries_) {
      if (since == kAllProperties ? entry.value.index() != 0 : entry.changed_tick >= since) {
        visit(entry);
      }
    }
  }

 private:
  std::vector<Entry> entries_;
};

}  // namespace townsfolk::stream
