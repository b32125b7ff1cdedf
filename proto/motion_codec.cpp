#include "proto/motion_codec.h"

#include <functional>
#include <vector>

#include "proto/wire_writer.h"
#include "townsfolk/v1/frame.pb.h"

namespace townsfolk::proto {

void encode_motions(std::span<const Motion> motions, Tick frame_tick, glm::vec3 near,
                    WireWriter& out) {
  using Columns = v1::Motions;
  if (motions.empty()) return;
  // Taking the height from a body, and not from the viewer, makes a level floor all zeros.
  const glm::ivec3 origin_m(round_to_int(near.x), motions.front().anchor.position_cm.y / 100,
                            round_to_int(near.z));
  const glm::ivec3 origin_cm = origin_m * 100;

  thread_local std::vector<std::uint32_t> headings;
  std::vector<std::uint32_t> teleported_rows;
  headings.resize(motions.size());
  std::uint32_t* next_heading = headings.data();
  int any_height = 0;
  int any_climb = 0;
  for (std::uint32_t row = 0; row < motions.size(); ++row) {
    const Anchor& anchor = motions[row].anchor;
    any_height |= anchor.position_cm.y - origin_cm.y;
    any_climb |= anchor.velocity_mm_per_tick.y;
    *next_heading = anchor.heading;
    next_heading += anchor.moving() ? 0 : 1;
    if (motions[row].teleported) teleported_rows.push_back(row);
  }

  const auto offset = [](int axis, int origin) {
    return [=](const Motion& row) {
      return WireWriter::zigzag(row.anchor.position_cm[axis] - origin);
    };
  };
  const auto velocity = [](int axis) {
    return [=](const Motion& row) {
      return WireWriter::zigzag(row.anchor.velocity_mm_per_tick[axis]);
    };
  };
  out.number(Columns::kOriginXMFieldNumber, WireWriter::zigzag(origin_m.x));
  out.number(Columns::kOriginYMFieldNumber, WireWriter::zigzag(origin_m.y));
  out.number(Columns::kOriginZMFieldNumber, WireWriter::zigzag(origin_m.z));
  out.column(Columns::kHandlesFieldNumber, motions, [](const Motion& row) { return row.handle; });
  out.column(Columns::kXCmFieldNumber, motions, offset(0, origin_cm.x));
  if (any_height != 0) out.column(Columns::kYCmFieldNumber, motions, offset(1, origin_cm.y));
  out.column(Columns::kZCmFieldNumber, motions, offset(2, origin_cm.z));
  out.column(Columns::kVelocityXFieldNumber, motions, velocity(0));
  if (any_climb != 0) out.column(Columns::kVelocityYFieldNumber, motions, velocity(1));
  out.column(Columns::kVelocityZFieldNumber, motions, velocity(2));
  out.column(Columns::kAgesFieldNumber, motions, [frame_tick](const Motion& row) {
    const auto age = static_cast<std::uint32_t>(ticks_since(row.anchor, frame_tick));
    return age > kStandingAgeMax && !row.anchor.moving() ? kStandingAgeMax : age;
  });
  out.column(Columns::kHeadingsFieldNumber, std::span(headings.data(), next_heading),
             std::identity());
  out.column(Columns::kTeleportedRowsFieldNumber, teleported_rows, std::identity());
}

}  // namespace townsfolk::proto
