#include "server/cluster/config/cluster_config.h"

#include <cmath>

#include "server/cluster/transport/field_mapping.h"

namespace townsfolk::cluster {
namespace {

std::uint64_t last_number_in(const Archive::Entry& entry) {
  return decode_or_refuse<pb::MemberCount>("count of processes", entry.bytes).last_number();
}

std::string encode_last_number(std::uint64_t number) {
  pb::MemberCount count;
  count.set_last_number(number);
  return encode(count);
}

}  // namespace

std::int64_t WorldSummary::ticks_per_day() const {
  return std::llround(info.day_length_s * proto::kTicksPerSecond);
}

static void map_fields(std::vector<std::string>& value, pb::TagSet& message, Mapping mapping) {
  TOWNSFOLK_MAP_AS(tags, value);
}

static void map_fields(proto::PlaceInfo& value, pb::PlaceInfo& message, Mapping mapping) {
  TOWNSFOLK_MAP(name, tags, position, radius_m, indoors, slots, slot_ring_radius_m);
  check_position(value.position, mapping);
  mapping.require(std::isfinite(value.radius_m + value.slot_ring_radius_m), "a place's radius");
}

static void map_fields(proto::PropertyInfo& value, pb::PropertyInfo& message, Mapping mapping) {
  using enum proto::PropertyType;
  using enum proto::PropertyScope;
  TOWNSFOLK_MAP(name, type, scope);
  mapping.require(value.type >= kBool && value.type <= kText, "a property's type");
  mapping.require(value.scope == kBody || value.scope == kWorld, "a property's scope");
}

static void map_fields(proto::WorldInfo& value, pb::WorldInfo& message, Mapping mapping) {
  constexpr double kDayLengthMaxS = 1e9;
  TOWNSFOLK_MAP(name, hash, low, high, day_length_s, sunrise_s, sunset_s, avatars_see_each_other,
                roles, activities, animations, emotions, expressions, place_tags, places,
                properties);
  check_position(value.low, mapping);
  check_position(value.high, mapping);
  mapping.require(value.low.x <= value.high.x && value.low.z <= value.high.z, "the level's size");
  mapping.require(value.day_length_s >= 1 && value.day_length_s <= kDayLengthMaxS,
                  "the length of a day");
  mapping.require(std::isfinite(value.sunrise_s + value.sunset_s), "the time of sunrise or sunset");
  mapping.require(value.properties.size() <= proto::kPropertiesMax, "the number of properties");
  for (const proto::PlaceInfo& place : value.places) {
    mapping.require(place.tags < value.place_tags.size(), "a place's set of tags");
  }
}

void map_fields(WorldSummary& value, pb::WorldSummary& message, Mapping mapping) {
  TOWNSFOLK_MAP(info, outline_cm, ends_loop, stages, districts);
  const std::int64_t columns = value.districts.x;
  mapping.require(
      columns >= 1 && value.districts.y >= 1 && columns * value.districts.y <= sim::kDistrictsMax,
      "the number of districts");
  mapping.require(value.outline_cm.size() == value.ends_loop.size(), "the length of the outline");
  for (const proto::PlaceId stage : value.stages) {
    mapping.require(stage < value.info.places.size(), "a stage");
  }
}

void map_fields(ClusterConfig& value, pb::ClusterConfig& message, Mapping mapping) {
  TOWNSFOLK_MAP(id, districts, sources_hash, town_clock, generation, world_parts,
                former_world_parts, world_summary_hash, world_summary_parts);
}

std::optional<ClusterConfig> read_config(Archive& archive, const Subjects& subjects) {
  const auto entry = archive.last(Archive::Stream::kLease, subjects.of("lease", "charter"));
  return entry ? std::optional(decode_or_refuse<ClusterConfig>("configuration", entry->bytes))
               : std::nullopt;
}

WorldSummary read_world_summary(Archive& archive, const Subjects& subjects,
                                const ClusterConfig& config) {
  return decode_or_refuse<WorldSummary>(
      "world summary", archive.read_blob(subjects.of("blob", "atlas"), config.world_summary_parts));
}

std::uint64_t take_number(Archive& archive, const Subjects& subjects) {
  const std::string subject = subjects.of("lease", "members");
  while (true) {
    const auto entry = archive.last(Archive::Stream::kLease, subject);
    const std::uint64_t number = entry ? last_number_in(*entry) + 1 : 0;
    if (archive.append_after(subject, encode_last_number(number), entry ? entry->sequence : 0))
      return number;
  }
}

void keep_number_taken(Archive& archive, const Subjects& subjects, std::uint64_t number) {
  const std::string subject = subjects.of("lease", "members");
  const auto entry = archive.last(Archive::Stream::kLease, subject);
  if (entry && last_number_in(*entry) >= number) return;
  archive.append_after(subject, encode_last_number(number), entry ? entry->sequence : 0);
}

}  // namespace townsfolk::cluster
