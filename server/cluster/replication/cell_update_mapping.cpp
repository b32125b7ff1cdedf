// The Protobuf form of the structs in cell_update.h.
#include <bit>

#include "server/cluster/replication/cell_update.h"
#include "server/cluster/transport/field_mapping.h"

namespace townsfolk::cluster {
namespace {

// One value of AnchorColumns.motion, as it lies in memory on a little-endian machine.
struct Motion {
  glm::vec<3, std::int16_t> velocity_mm_per_tick;
  std::uint16_t heading : 7;
  std::uint16_t teleported : 1;
  std::uint16_t unused : 8;
};

// `anchor_of` gives a reference to an item's anchor.
template <typename Item, typename AnchorOf>
void map_anchors(std::vector<Item>& value, pb::AnchorColumns& message, Mapping mapping,
                 const AnchorOf& anchor_of) {
  constexpr std::int32_t kCoordinateMaxCm = 100'000'000;

  TOWNSFOLK_MAP_COLUMN(position_cm, anchor_of(item).position_cm);
  TOWNSFOLK_MAP_COLUMN(tick, anchor_of(item).tick);
  Packed<std::uint64_t>& motions = *message.mutable_motion();
  if (!mapping.reading) {
    motions.Reserve(value.size());
    for (Item& item : value) {
      const proto::Anchor& anchor = anchor_of(item);
      motions.AddAlreadyReserved(std::bit_cast<std::uint64_t>(
          Motion{anchor.velocity_mm_per_tick, anchor.heading, item.teleported, 0}));
    }
    return;
  }
  mapping.require(motions.size() == std::ssize(value), "the length of a list");
  for (int index = 0; index < motions.size(); ++index) {
    const auto motion = std::bit_cast<Motion>(motions[index]);
    proto::Anchor& anchor = anchor_of(value[index]);
    anchor.velocity_mm_per_tick = motion.velocity_mm_per_tick;
    anchor.heading = motion.heading;
    value[index].teleported = motion.teleported;
  }
  for (const std::int32_t cm : message.position_cm()) {
    mapping.require(cm >= -kCoordinateMaxCm && cm <= kCoordinateMaxCm, "an anchor's position");
  }
}

// `doing_of` gives a reference to what an item is doing.
template <typename Item, typename DoingOf>
void map_doings(std::vector<Item>& value, pb::DoingColumns& message, Mapping mapping,
                const DoingOf& doing_of) {
  constexpr proto::Tick kStartMax = 64 * kClusterTickMax;
  TOWNSFOLK_MAP_COLUMN(activity, doing_of(item).activity);
  TOWNSFOLK_MAP_COLUMN(animation, doing_of(item).animation);
  TOWNSFOLK_MAP_COLUMN(activity_start, doing_of(item).activity_start);
  TOWNSFOLK_MAP_COLUMN(emotion, doing_of(item).feeling.emotion);
  TOWNSFOLK_MAP_COLUMN(intensity, doing_of(item).feeling.intensity);
  TOWNSFOLK_MAP_COLUMN(expression, doing_of(item).feeling.expression);
  for (const proto::Tick start : message.activity_start()) {
    mapping.require(start >= -kStartMax && start <= kStartMax, "an activity's start");
  }
}

}  // namespace

static void map_fields(std::vector<proto::Disappearance>& value, pb::DisappearanceColumns& message,
                       Mapping mapping) {
  TOWNSFOLK_MAP_COLUMN(npc, item.npc);
  TOWNSFOLK_MAP_COLUMN(reason, item.reason);
  for (const proto::Disappearance& gone : value) {
    mapping.require(gone.reason <= proto::Disappearance::Reason::kGoneElsewhere, "a reason");
  }
}

static void map_fields(std::vector<proto::AnchorChange>& value, pb::AnchorColumns& message,
                       Mapping mapping) {
  TOWNSFOLK_MAP_COLUMN(npc, item.npc);
  map_anchors(value, message, mapping, [](auto& item) -> auto& { return item.anchor; });
}

static void map_fields(std::vector<proto::DoingChange>& value, pb::DoingColumns& message,
                       Mapping mapping) {
  TOWNSFOLK_MAP_COLUMN(npc, item.npc);
  map_doings(value, message, mapping, [](auto& item) -> auto& { return item.doing; });
}

static void map_fields(proto::PropertyChange& value, pb::PropertyChange& message, Mapping mapping) {
  TOWNSFOLK_MAP(npc, property);
  proto::PropertyValue& held = value.value;
  if (mapping.reading) {
    if (message.has_flag()) held = message.flag();
    if (message.has_integer()) held = message.integer();
    if (message.has_number()) held = message.number();
    if (message.has_text()) held = message.text();
  } else {
    if (const auto* flag = std::get_if<bool>(&held)) message.set_flag(*flag);
    if (const auto* integer = std::get_if<std::int64_t>(&held)) message.set_integer(*integer);
    if (const auto* number = std::get_if<double>(&held)) message.set_number(*number);
    if (const auto* text = std::get_if<std::string>(&held)) message.set_text(*text);
  }
}

static void map_fields(VisibleBody& value, pb::BodyColumns::Details& message, Mapping mapping) {
  TOWNSFOLK_MAP(name, properties);
}

static void map_fields(std::vector<VisibleBody>& value, pb::BodyColumns& message, Mapping mapping) {
  pb::AnchorColumns& anchors = *message.mutable_anchors();
  map_column(value, *anchors.mutable_npc(), mapping,
             [](auto& item) -> auto& { return item.look.npc; });
  map_anchors(value, anchors, mapping, [](auto& item) -> auto& { return item.look.anchor; });
  map_doings(value, *message.mutable_doings(), mapping,
             [](auto& item) -> auto& { return item.look.doing; });
  TOWNSFOLK_MAP_COLUMN(role, item.look.role);
  TOWNSFOLK_MAP_COLUMN(appearance_seed, item.look.appearance_seed);
  TOWNSFOLK_MAP_COLUMN(reason, item.look.reason);
  TOWNSFOLK_MAP_COLUMN(length_mm, item.look.length_mm);
  for (std::size_t index = 0; index < value.size(); ++index) {
    const VisibleBody& body = value[index];
    mapping.require(body.look.reason <= proto::Appearance::Reason::kWasElsewhere, "a reason");
    // A body that is being read has neither yet.
    if (!body.name.empty() || !body.properties.empty()) message.add_details()->set_index(index);
  }
  for (pb::BodyColumns::Details& details : *message.mutable_details()) {
    mapping.require(details.index() < value.size(), "a body's index");
    map_fields(value[details.index()], details, mapping);
  }
}

static void map_fields(proto::PlaceEvent& value, pb::PlaceEvent& message, Mapping mapping) {
  TOWNSFOLK_MAP(place, opened, performer, activity, performing_avatar);
}

static void map_fields(proto::NpcEvent& value, pb::NpcEvent& message, Mapping mapping) {
  TOWNSFOLK_MAP(kind, npc, avatar, text);
  mapping.require(value.kind <= proto::NpcEvent::Kind::kCue, "an event's kind");
}

void map_fields(CellUpdate& value, pb::CellUpdate& message, Mapping mapping) {
  TOWNSFOLK_MAP(cell, district, epoch, tick, sequence, fresh, place_events, npc_events, properties);
  // Most updates use only one of these lists, so an empty one is left out.
  if (message.has_gone() || !value.gone.empty()) TOWNSFOLK_MAP_AS(gone, value.gone);
  if (message.has_come() || !value.come.empty()) TOWNSFOLK_MAP_AS(come, value.come);
  if (message.has_anchors() || !value.anchors.empty()) TOWNSFOLK_MAP_AS(anchors, value.anchors);
  if (message.has_doings() || !value.doings.empty()) TOWNSFOLK_MAP_AS(doings, value.doings);
  check_district(value.district, mapping);
  check_tick(value.tick, mapping);
}

void map_fields(WatchRequest& value, pb::WatchRequest& message, Mapping mapping) {
  TOWNSFOLK_MAP(gateway, clock_us, cells, copies_wanted, wants_truth);
  check_clock_us(value.clock_us, mapping);
}

static void map_fields(proto::Truth& value, pb::TruthColumns& message, Mapping mapping) {
  TOWNSFOLK_MAP_COLUMN(npc, item.npc);
  TOWNSFOLK_MAP_COLUMN(position, item.position);
  TOWNSFOLK_MAP_COLUMN(activity, item.activity);
  TOWNSFOLK_MAP_COLUMN(animation, item.animation);
  for (const proto::TrueNpc& npc : value) check_position(npc.position, mapping);
}

void map_fields(TruthUpdate& value, pb::TruthUpdate& message, Mapping mapping) {
  TOWNSFOLK_MAP(district, tick, npcs, last_part);
  check_district(value.district, mapping);
  check_tick(value.tick, mapping);
}

}  // namespace townsfolk::cluster
