#include "tools/sdk/cpp/decode.h"

namespace townsfolk::client {
namespace {

glm::vec3 decode_point(const Message& point) { return {point.f32(1), point.f32(2), point.f32(3)}; }

std::vector<std::string> decode_names(const Message& message, int field) {
  std::vector<std::string> names;
  message.for_each(field, [&](std::string_view name) { names.emplace_back(name); });
  return names;
}

// A body's indices start at 0, which must be safe to look up.
std::vector<std::string> decode_table(const Message& welcome, int field) {
  std::vector<std::string> names = decode_names(welcome, field);
  if (names.empty()) names.emplace_back();
  return names;
}

std::vector<proto::PropertyInfo> decode_property_table(const Message& welcome) {
  std::vector<proto::PropertyInfo> table;
  welcome.for_each(28, [&](std::string_view bytes) {
    const Message info(bytes);
    table.push_back({std::string(info.text(1)), static_cast<proto::PropertyType>(info.u32(2)),
                     static_cast<proto::PropertyScope>(info.u32(3))});
  });
  return table;
}

std::int32_t absolute_cm(std::int32_t origin_m, std::int32_t offset_cm) {
  return static_cast<std::int32_t>(std::int64_t{origin_m} * 100 + offset_cm);
}

}  // namespace

Welcome decode_welcome(const Message& message) {
  if (message.u32(5) == 0 || !(message.f64(11) > 0)) {
    throw BrokenProtocol{"a Welcome without a clock"};
  }
  return {.epoch = message.u64(2),
          .world_name = std::string(message.text(3)),
          .world_hash = message.u64(4),
          .ticks_per_second = message.u32(5),
          .ticks_per_frame = message.u32(6),
          .low = decode_point(message.child(9)),
          .high = decode_point(message.child(10)),
          .day_length_s = message.f64(11),
          .sunrise_s = message.f64(12),
          .sunset_s = message.f64(13),
          .roles = decode_table(message, 14),
          .activities = decode_table(message, 15),
          .animations = decode_table(message, 16),
          .place_count = message.u32(17),
          .avatar = message.u32(18),
          .bytes_per_second = message.u32(19),
          .view_range_max_m = message.f32(20),
          .view_margin_m = message.f32(21),
          .emotions = decode_table(message, 22),
          .expressions = decode_table(message, 23),
          .role = static_cast<ClientRole>(message.u32(24)),
          .speed_max_m_s = message.has(25) ? std::optional(message.f32(25)) : std::nullopt,
          .expires_in_s = message.has(26) ? std::optional(message.i64(26)) : std::nullopt,
          .properties = decode_property_table(message)};
}

Place decode_place(const Message& message) {
  return {.id = message.u32(1),
          .name = std::string(message.text(2)),
          .tags = decode_names(message, 3),
          .position = decode_point(message.child(4)),
          .radius_m = message.f32(5),
          .indoors = message.u64(6) != 0,
          .slots = message.u32(7),
          .slot_ring_radius_m = message.f32(8)};
}

PlaceUse decode_place_use(const Message& message) {
  return {.position = decode_point(message.child(1)),
          .heading_rad = message.f32(2),
          .seat = message.has(3) ? std::optional(message.u32(3)) : std::nullopt,
          .ahead = message.u32(4),
          .has_turn = message.u64(5) != 0};
}

proto::PropertyValue decode_property_value(const Message& update) {
  if (update.has(3)) return update.u64(3) != 0;
  if (update.has(4)) return update.zigzag64(4);
  if (update.has(5)) return update.f64(5);
  if (update.has(6)) return std::string(update.text(6));
  return {};
}

void decode_motions(const Message& columns, proto::Tick frame_tick,
                    std::vector<proto::Motion>& motions) {
  const glm::ivec3 origin_m(columns.zigzag(1), columns.zigzag(2), columns.zigzag(3));
  Column handles = columns.column(4);
  std::array offsets_cm = {columns.column(5), columns.column(6), columns.column(7)};
  std::array velocities = {columns.column(8), columns.column(9), columns.column(10)};
  Column ages = columns.column(11);
  Column headings = columns.column(12);
  Column teleported_rows = columns.column(13);

  bool even = ages.size() == handles.size();
  for (int axis = 0; axis < 3; ++axis) {
    for (const std::size_t size : {offsets_cm[axis].size(), velocities[axis].size()}) {
      even &= size == handles.size() || (axis == 1 && size == 0);
    }
  }
  motions.assign(handles.size(), {});
  std::size_t standing = 0;
  for (proto::Motion& motion : motions) {
    proto::Anchor& anchor = motion.anchor;
    motion.handle = handles.next();
    anchor.tick = static_cast<std::uint64_t>(frame_tick) - ages.next();
    for (int axis = 0; axis < 3; ++axis) {
      anchor.position_cm[axis] = absolute_cm(origin_m[axis], offsets_cm[axis].next_signed());
      anchor.velocity_mm_per_tick[axis] = velocities[axis].next_signed();
    }
    if (anchor.moving()) continue;
    anchor.heading = headings.next();
    ++standing;
  }
  for (std::size_t count = 0; even && count < teleported_rows.size(); ++count) {
    const std::uint64_t row = teleported_rows.next();
    even = row < motions.size();
    if (even) motions[row].teleported = true;
  }
  if (!even || standing != headings.size()) throw BrokenProtocol{"a frame with uneven motions"};
}

bool decode_sample_part(const Message& part, Sample& sample) {
  Column ids = part.column(4);
  std::array columns = {part.column(5), part.column(6), part.column(7), part.column(8),
                        part.column(9)};
  for (const Column& column : columns) {
    if (column.size() != ids.size()) throw BrokenProtocol{"an uneven sample"};
  }
  auto& [x_cm, y_cm, z_cm, activities, animations] = columns;
  sample.tick = part.i64(1);
  sample.view_centre = decode_point(part.child(2));
  sample.view_range_m = part.f32(3);
  for (std::size_t row = 0; row < ids.size(); ++row) {
    sample.npcs.push_back(
        {static_cast<proto::NpcId>(ids.next()),
         glm::vec3(x_cm.next_signed(), y_cm.next_signed(), z_cm.next_signed()) * 0.01F,
         static_cast<proto::NameId>(activities.next()),
         static_cast<proto::NameId>(animations.next())});
  }
  Column waiting = part.column(10);
  for (std::size_t row = 0; row < waiting.size(); ++row) sample.waiting.push_back(waiting.next());
  return part.u64(11) != 0;
}

}  // namespace townsfolk::client
