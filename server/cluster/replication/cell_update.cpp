#include "server/cluster/replication/cell_update.h"

#include <algorithm>

namespace townsfolk::cluster {
namespace {

// An upper bound of the item's size in a message.
template <typename Item>
std::size_t wire_bytes_of(const Item& item) {
  std::size_t bytes = sizeof item;
  if constexpr (requires { item.name; }) bytes += item.name.size();
  if constexpr (requires { item.text; }) bytes += item.text.size();
  if constexpr (requires { item.value; }) {
    if (const auto* text = std::get_if<std::string>(&item.value)) bytes += text->size();
  }
  if constexpr (requires { item.properties; }) {
    for (const proto::PropertyChange& property : item.properties) bytes += wire_bytes_of(property);
  }
  return bytes;
}

// Once one list is cut, `bytes` is at the limit. So no item of a later list is sent before the rest
// of this list.
template <typename Item>
void move_what_fits(std::vector<Item>& from, std::vector<Item>& to, std::size_t& bytes) {
  auto end = from.begin();
  for (; end != from.end() && bytes < kMessageBytesMax; ++end) bytes += wire_bytes_of(*end);
  to.assign(std::make_move_iterator(from.begin()), std::make_move_iterator(end));
  from.erase(from.begin(), end);
}

}  // namespace

const proto::PropertyValue* find_property(const PropertyValues& values,
                                          proto::PropertyId property) {
  const auto found = std::ranges::find(values, property, &proto::PropertyChange::property);
  return found == values.end() ? nullptr : &found->value;
}

void set_property(PropertyValues& values, proto::PropertyChange change) {
  auto at = std::ranges::lower_bound(values, change.property, {}, &proto::PropertyChange::property);
  if (at != values.end() && at->property == change.property) at = values.erase(at);
  if (!std::holds_alternative<std::monostate>(change.value)) values.insert(at, std::move(change));
}

bool CellUpdate::is_empty() const {
  return gone.empty() && !fresh && come.empty() && anchors.empty() && doings.empty() &&
         place_events.empty() && npc_events.empty() && properties.empty();
}

CellUpdate CellUpdate::take_part() {
  CellUpdate part{cell, district, epoch, tick, sequence++};
  std::size_t bytes = 0;
  move_what_fits(gone, part.gone, bytes);
  if (gone.empty()) part.fresh = std::exchange(fresh, false);
  move_what_fits(come, part.come, bytes);
  move_what_fits(anchors, part.anchors, bytes);
  move_what_fits(doings, part.doings, bytes);
  move_what_fits(place_events, part.place_events, bytes);
  move_what_fits(npc_events, part.npc_events, bytes);
  move_what_fits(properties, part.properties, bytes);
  return part;
}

bool CellUpdate::suits(const proto::WorldInfo& world) const {
  const auto is_known = [&](const proto::Doing& doing) {
    return doing.activity < world.activities.size() && doing.animation < world.animations.size() &&
           doing.feeling.emotion < world.emotions.size() &&
           doing.feeling.expression < world.expressions.size();
  };
  const auto is_declared = [&](const proto::PropertyChange& change) {
    return change.property < world.properties.size();
  };
  const auto body_is_known = [&](const VisibleBody& body) {
    return body.look.role < world.roles.size() && is_known(body.look.doing) &&
           std::ranges::all_of(body.properties, is_declared);
  };
  return std::ranges::all_of(come, body_is_known) && std::ranges::all_of(properties, is_declared) &&
         std::ranges::all_of(doings, is_known, &proto::DoingChange::doing) &&
         std::ranges::all_of(place_events, [&](const proto::PlaceEvent& event) {
           return event.place < world.places.size() && event.activity < world.activities.size();
         });
}

}  // namespace townsfolk::cluster
