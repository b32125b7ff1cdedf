#include "server/cluster/replication/cell_update.h"

#include <algorithm>

#include "server/cluster/transport/codec.h"
#include "server/nav/crowd/serialize_ground.h"

namespace townsfolk::cluster {
namespace {

void serialize_anchor(proto::Anchor& anchor, StateStream& stream) {
  constexpr std::int32_t kCoordinateMaxCm = 100'000'000;
  for (int axis = 0; axis < 3; ++axis) {
    stream.field_within(anchor.position_cm[axis], -kCoordinateMaxCm, kCoordinateMaxCm, "an anchor");
  }
  stream.fields(anchor.tick, anchor.velocity_mm_per_tick);
  stream.field_below(anchor.heading, 128, "a heading");
}

void serialize_doing(proto::Doing& doing, StateStream& stream) {
  stream.fields(doing.activity, doing.animation, doing.feeling.emotion, doing.feeling.intensity,
                doing.feeling.expression);
  stream.field_within(doing.activity_start, -64 * kClusterTickMax, 64 * kClusterTickMax, "a tick");
}

void serialize_body(VisibleBody& body, StateStream& stream) {
  using enum proto::Appearance::Reason;
  proto::Appearance& look = body.look;
  stream.fields(look.npc, look.role, look.appearance_seed, look.length_mm, body.name,
                body.teleported);
  stream.field_within(look.reason, kCameOut, kWasElsewhere, "a reason");
  serialize_anchor(look.anchor, stream);
  serialize_doing(look.doing, stream);
}

// No less than each takes on the wire.
template <typename Item>
std::size_t wire_bytes_of(const Item& item) {
  if constexpr (requires { item.name; }) return sizeof item + item.name.size();
  if constexpr (requires { item.text; }) return sizeof item + item.text.size();
  return sizeof item;
}

// Once one list is cut, nothing of the later ones may go before its rest.
template <typename Item>
void move_what_fits(std::vector<Item>& from, std::vector<Item>& to, std::size_t& bytes) {
  auto end = from.begin();
  for (; end != from.end() && bytes < kMessageBytesMax; ++end) bytes += wire_bytes_of(*end);
  to.assign(std::make_move_iterator(from.begin()), std::make_move_iterator(end));
  from.erase(from.begin(), end);
}

}  // namespace

bool CellUpdate::is_empty() const {
  return gone.empty() && !fresh && come.empty() && anchors.empty() && doings.empty() &&
         place_events.empty() && npc_events.empty();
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
  return part;
}

bool CellUpdate::suits(const proto::WorldInfo& world) const {
  const auto is_known = [&](const proto::Doing& doing) {
    return doing.activity < world.activities.size() && doing.animation < world.animations.size() &&
           doing.feeling.emotion < world.emotions.size() &&
           doing.feeling.expression < world.expressions.size();
  };
  return std::ranges::all_of(come,
                             [&](const VisibleBody& one) {
                               return one.look.role < world.roles.size() &&
                                      is_known(one.look.doing);
                             }) &&
         std::ranges::all_of(doings, is_known, &proto::DoingChange::doing) &&
         std::ranges::all_of(place_events, [&](const proto::PlaceEvent& event) {
           return event.place < world.places.size() && event.activity < world.activities.size();
         });
}

void CellUpdate::serialize(StateStream& stream) {
  serialize_district(district, stream);
  serialize_cluster_tick(tick, stream);
  stream.fields(cell, epoch, sequence, fresh);
  serialize_each(gone, stream, [&](proto::Disappearance& one) {
    using enum proto::Disappearance::Reason;
    stream.fields(one.npc);
    stream.field_within(one.reason, kWentIndoors, kGoneElsewhere, "a reason");
  });
  serialize_each(come, stream, [&](VisibleBody& one) { serialize_body(one, stream); });
  serialize_each(anchors, stream, [&](proto::AnchorChange& one) {
    stream.fields(one.npc, one.teleported);
    serialize_anchor(one.anchor, stream);
  });
  serialize_each(doings, stream, [&](proto::DoingChange& one) {
    stream.fields(one.npc);
    serialize_doing(one.doing, stream);
  });
  serialize_each(place_events, stream, [&](proto::PlaceEvent& one) {
    stream.fields(one.place, one.opened, one.performer, one.activity, one.performing_avatar);
  });
  serialize_each(npc_events, stream, [&](proto::NpcEvent& one) {
    using enum proto::NpcEvent::Kind;
    stream.fields(one.npc, one.avatar, one.text);
    stream.field_within(one.kind, kGreeting, kCue, "a kind of event");
  });
}

void WatchRequest::serialize(StateStream& stream) {
  serialize_clock_us(clock_us, stream);
  stream.fields(gateway, cells, copies_wanted, wants_truth);
}

void TruthUpdate::serialize(StateStream& stream) {
  serialize_district(district, stream);
  serialize_cluster_tick(tick, stream);
  stream.fields(last_part);
  serialize_each(npcs, stream, [&](proto::TrueNpc& one) {
    stream.fields(one.npc, one.activity, one.animation);
    nav::serialize_position(one.position, stream);
  });
}

}  // namespace townsfolk::cluster
