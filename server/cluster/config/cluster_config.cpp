#include "server/cluster/config/cluster_config.h"

#include <algorithm>
#include <cmath>

#include "server/cluster/transport/codec.h"
#include "server/nav/crowd/serialize_ground.h"

namespace townsfolk::cluster {

std::int64_t WorldSummary::ticks_per_day() const {
  return std::llround(info.day_length_s * proto::kTicksPerSecond);
}

void WorldSummary::serialize(StateStream& stream) {
  constexpr double kDayLengthMaxS = 1e9;
  stream.fields(info.name, info.hash, info.avatars_see_each_other, info.roles, info.activities,
                info.animations, info.emotions, info.expressions, info.place_tags);
  nav::serialize_position(info.low, stream);
  nav::serialize_position(info.high, stream);
  stream.field_within(info.day_length_s, 1, kDayLengthMaxS, "the length of a day");
  stream.finite_fields(info.sunrise_s, info.sunset_s);
  serialize_each(info.places, stream, [&](proto::PlaceInfo& place) {
    stream.fields(place.name, place.indoors, place.slots);
    stream.field_below(place.tags, info.place_tags.size(), "a place's tags");
    nav::serialize_position(place.position, stream);
    stream.finite_fields(place.radius_m, place.slot_ring_radius_m);
  });
  stream.fields(outline_cm, ends_loop, stages);
  for (int axis = 0; axis < 2; ++axis) {
    stream.field_within(districts[axis], 1, sim::kDistrictsMax, "the districts");
  }
  stream.require(layout().count() <= sim::kDistrictsMax && outline_cm.size() == ends_loop.size() &&
                     info.low.x <= info.high.x && info.low.z <= info.high.z &&
                     std::ranges::all_of(stages, [&](auto id) { return id < info.places.size(); }),
                 "the atlas");
}

std::optional<ClusterConfig> read_config(Archive& archive, const Subjects& subjects) {
  const auto entry = archive.last(Archive::Stream::kLease, subjects.of("lease", "charter"));
  return entry ? std::optional(decode_or_refuse<ClusterConfig>("charter", entry->bytes))
               : std::nullopt;
}

WorldSummary read_world_summary(Archive& archive, const Subjects& subjects,
                                const ClusterConfig& config) {
  return decode_or_refuse<WorldSummary>(
      "atlas", archive.read_blob(subjects.of("blob", "atlas"), config.world_summary_parts));
}

std::uint64_t take_number(Archive& archive, const Subjects& subjects) {
  const std::string subject = subjects.of("lease", "members");
  while (true) {
    const auto entry = archive.last(Archive::Stream::kLease, subject);
    const std::uint64_t number =
        entry ? decode_or_refuse<std::uint64_t>("count", entry->bytes) + 1 : 0;
    if (archive.append_after(subject, encode(number), entry ? entry->sequence : 0)) return number;
  }
}

void keep_number_taken(Archive& archive, const Subjects& subjects, std::uint64_t number) {
  const std::string subject = subjects.of("lease", "members");
  const auto entry = archive.last(Archive::Stream::kLease, subject);
  if (entry && decode_or_refuse<std::uint64_t>("count", entry->bytes) >= number) return;
  archive.append_after(subject, encode(number), entry ? entry->sequence : 0);
}

}  // namespace townsfolk::cluster
