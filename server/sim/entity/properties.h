#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>
#include <absl/status/status.h>

#include <functional>
#include <ranges>
#include <span>
#include <utility>

#include "base/slot.h"
#include "proto/changes.h"
#include "proto/properties.h"

namespace google::protobuf {
template <typename>
class RepeatedPtrField;
}
namespace townsfolk::saved {
class Property;
}

namespace townsfolk::sim {

class SnapshotReader;
class SnapshotWriter;

// The values of the declared properties. The owner of a value is an entity's slot, or kWorld. Only
// values that are set take memory, so a town that sets none pays nothing.
class Properties {
 public:
  static constexpr Slot kWorld = kNoSlot;
  using Key = std::pair<Slot, proto::PropertyId>;
  using Saved = google::protobuf::RepeatedPtrField<saved::Property>;

  explicit Properties(std::span<const proto::PropertyInfo> declared) : declared_(declared) {}

  // std::monostate unsets the property. A value that breaks the declaration or a limit is refused,
  // and changes nothing.
  absl::Status set(Slot owner, proto::PropertyId id, proto::PropertyValue value);
  const proto::PropertyValue& get(Slot owner, proto::PropertyId id) const;

  // The property shows state that is kept and saved elsewhere, so it is asked for when a client
  // needs it. The owner of that state calls mark_changed().
  using Source = std::function<proto::PropertyValue(Slot owner)>;
  void derive(proto::PropertyId id, Source source) { sources_[id] = std::move(source); }
  void mark_changed(Slot owner, proto::PropertyId id) { changed_.emplace(owner, id); }

  // The next two give derived values too.
  proto::PropertyValue shown(Slot owner, proto::PropertyId id) const;
  // Adds a change for each of the owner's properties that is set.
  void list(Slot owner, proto::NpcId id, std::vector<proto::PropertyChange>& changes) const;
  // Drops the values of an entity that is removed.
  void erase(Slot owner);
  // Gives the keys whose values have changed since the last call.
  absl::btree_set<Key> take_changed() { return std::exchange(changed_, {}); }

  void save(Slot owner, Saved& out, SnapshotWriter& writer) const;
  void load(Slot owner, const Saved& in, const SnapshotReader& reader);

 private:
  // Gives each of the owner's stored properties as a pair of key and value, in order of id.
  auto of(Slot owner) const {
    return std::ranges::subrange(values_.lower_bound({owner, 0}),
                                 values_.lower_bound({owner, proto::kPropertiesMax}));
  }
  bool fits_declaration(Slot owner, proto::PropertyId id, const proto::PropertyValue& value) const;

  std::span<const proto::PropertyInfo> declared_;
  absl::btree_map<Key, proto::PropertyValue> values_;
  absl::btree_map<proto::PropertyId, Source> sources_;
  absl::btree_set<Key> changed_;
};

}  // namespace townsfolk::sim
