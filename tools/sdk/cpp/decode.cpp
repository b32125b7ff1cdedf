#include "tools/sdk/cpp/decode.h"

#include "townsfolk/v1/server.pb.h"

namespace townsfolk::client {
namespace {

glm::vec3 decode_point(const v1::Point& point) { return {point.x(), point.y(), point.z()}; }

std::vector<std::string> decode_names(
    const google::protobuf::RepeatedPtrField<std::string>& names) {
  return {names.begin(), names.end()};
}

}  // namespace

Welcome decode_welcome(const v1::Welcome& message) {
  return {.epoch = message.epoch(),
          .world_name = message.world_name(),
          .world_hash = message.world_hash(),
          .ticks_per_second = message.ticks_per_second(),
          .ticks_per_frame = message.ticks_per_frame(),
          .low = decode_point(message.low()),
          .high = decode_point(message.high()),
          .day_length_s = message.day_length_s(),
          .sunrise_s = message.sunrise_s(),
          .sunset_s = message.sunset_s(),
          .roles = decode_names(message.roles()),
          .activities = decode_names(message.activities()),
          .animations = decode_names(message.animations()),
          .place_count = message.place_count(),
          .avatar = message.avatar_id(),
          .bytes_per_second = message.bytes_per_second(),
          .view_range_max_m = message.view_range_max_m(),
          .view_margin_m = message.view_margin_m()};
}

Place decode_place(const v1::Place& message) {
  return {.id = message.place_id(),
          .name = message.name(),
          .tags = decode_names(message.tags()),
          .position = decode_point(message.position()),
          .radius_m = message.radius_m(),
          .indoors = message.indoors(),
          .slots = message.slots(),
          .slot_ring_radius_m = message.slot_ring_radius_m()};
}

bool decode_sample_part(const v1::Sample& part, Sample& sample) {
  for (const int size : {part.x_cm_size(), part.y_cm_size(), part.z_cm_size(),
                         part.activities_size(), part.animations_size()}) {
    if (size != part.npc_ids_size()) return false;
  }
  sample.tick = part.tick();
  sample.view_centre = decode_point(part.view_centre());
  sample.view_range_m = part.view_range_m();
  for (int row = 0; row < part.npc_ids_size(); ++row) {
    sample.npcs.push_back({part.npc_ids(row),
                           glm::vec3(part.x_cm(row), part.y_cm(row), part.z_cm(row)) * 0.01F,
                           static_cast<proto::NameId>(part.activities(row)),
                           static_cast<proto::NameId>(part.animations(row))});
  }
  sample.waiting.insert(sample.waiting.end(), part.waiting_npc_ids().begin(),
                        part.waiting_npc_ids().end());
  return true;
}

}  // namespace townsfolk::client
