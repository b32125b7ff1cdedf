#include "proto/motion_codec.h"

#include <algorithm>

#include "townsfolk/v1/frame.pb.h"

namespace townsfolk::proto {
namespace {

template <typename Number, typename Read>
void fill_column(google::protobuf::RepeatedField<Number>* column, std::span<const Motion> motions,
                 Read read) {
  const auto rows = static_cast<int>(motions.size());
  column->Reserve(rows);
  std::ranges::transform(motions, column->AddNAlreadyReserved(rows), read);
}

// Level ground needs no heights.
void drop_if_all_zero(google::protobuf::RepeatedField<std::int32_t>* column) {
  if (std::ranges::all_of(*column, [](std::int32_t value) { return value == 0; })) column->Clear();
}

}  // namespace

void encode_motions(std::span<const Motion> motions, Tick frame_tick, glm::vec3 near,
                    v1::Motions& columns) {
  if (motions.empty()) return;
  // Taking the height from a body, and not from the viewer, makes a level floor all zeros.
  const glm::ivec3 origin_m(round_to_int(near.x), motions.front().anchor.position_cm.y / 100,
                            round_to_int(near.z));
  columns.set_origin_x_m(origin_m.x);
  columns.set_origin_y_m(origin_m.y);
  columns.set_origin_z_m(origin_m.z);

  const auto offset = [origin_cm = origin_m * 100](int axis) {
    return [=](const Motion& row) { return row.anchor.position_cm[axis] - origin_cm[axis]; };
  };
  const auto velocity = [](int axis) {
    return [=](const Motion& row) { return row.anchor.velocity_mm_per_tick[axis]; };
  };
  fill_column(columns.mutable_handles(), motions, &Motion::handle);
  fill_column(columns.mutable_x_cm(), motions, offset(0));
  fill_column(columns.mutable_y_cm(), motions, offset(1));
  fill_column(columns.mutable_z_cm(), motions, offset(2));
  fill_column(columns.mutable_velocity_x(), motions, velocity(0));
  fill_column(columns.mutable_velocity_y(), motions, velocity(1));
  fill_column(columns.mutable_velocity_z(), motions, velocity(2));
  fill_column(columns.mutable_ages(), motions, [frame_tick](const Motion& row) {
    const auto age = static_cast<std::uint32_t>(ticks_since(row.anchor, frame_tick));
    return row.anchor.moving() ? age : std::min<std::uint32_t>(age, kStandingAgeMax);
  });
  drop_if_all_zero(columns.mutable_y_cm());
  drop_if_all_zero(columns.mutable_velocity_y());

  for (std::uint32_t row = 0; row < motions.size(); ++row) {
    if (!motions[row].anchor.moving()) columns.add_headings(motions[row].anchor.heading);
    if (motions[row].teleported) columns.add_teleported_rows(row);
  }
}

}  // namespace townsfolk::proto
