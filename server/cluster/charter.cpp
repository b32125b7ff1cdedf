#include "server/cluster/charter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "server/cluster/codec.h"
#include "server/nav/crowd/carry_ground.h"

namespace townsfolk::cluster {
namespace {

template <typename Record>
Record decode_or_refuse(std::string_view what, std::string_view bytes) {
  try {
    return decode<Record>(bytes);
  } catch (const DamagedState& damage) {
    throw ClusterError(fmt::format("the cluster's {} cannot be read: {}", what, damage.what()));
  }
}

void require_same_town(const Charter& found, const Charter& wanted, const std::string& name) {
  const std::string remedy = fmt::format(
      "give this server what the others of '{}' have, or start a new town under another --cluster",
      name);
  if (found.sources_hash != wanted.sources_hash) {
    throw ClusterError("the cluster's world has other files, or another --npcs, --seed or --start: " +
                       remedy);
  }
  if (found.districts != wanted.districts) {
    throw ClusterError(fmt::format("the cluster has --districts {}x{}: {}", found.districts.x,
                                   found.districts.y, remedy));
  }
}

}  // namespace

std::int64_t Atlas::ticks_per_day() const {
  return std::llround(info.day_length_s * proto::kTicksPerSecond);
}

void Atlas::carry_state(StateStream& stream) {
  constexpr double kDayLengthMaxS = 1e9;
  stream.carry(info.name, info.hash, info.avatars_see_each_other, info.roles, info.activities,
               info.animations, info.emotions, info.expressions, info.place_tags);
  nav::carry_position(info.low, stream);
  nav::carry_position(info.high, stream);
  stream.carry_within(info.day_length_s, 1, kDayLengthMaxS, "the length of a day");
  stream.carry_finite(info.sunrise_s, info.sunset_s);
  carry_each(info.places, stream, [&](proto::PlaceInfo& place) {
    stream.carry(place.name, place.indoors, place.slots);
    stream.carry_below(place.tags, info.place_tags.size(), "a place's tags");
    nav::carry_position(place.position, stream);
    stream.carry_finite(place.radius_m, place.slot_ring_radius_m);
  });
  stream.carry(outline_cm, ends_loop, stages);
  for (int axis = 0; axis < 2; ++axis) {
    stream.carry_within(districts[axis], 1, sim::kDistrictsMax, "the districts");
  }
  stream.require(layout().count() <= sim::kDistrictsMax && outline_cm.size() == ends_loop.size() &&
                     info.low.x <= info.high.x && info.low.z <= info.high.z &&
                     std::ranges::all_of(stages, [&](auto id) { return id < info.places.size(); }),
                 "the atlas");
}

std::optional<Charter> read_charter(Archive& archive, const Subjects& subjects) {
  const auto entry = archive.last(Archive::Book::kLease, subjects.of("lease", "charter"));
  return entry ? std::optional(decode_or_refuse<Charter>("charter", entry->bytes)) : std::nullopt;
}

Atlas read_atlas(Archive& archive, const Charter& charter) {
  return decode_or_refuse<Atlas>("atlas", archive.read_blob(charter.atlas_parts));
}

Charter found_or_join(Archive& archive, const Subjects& subjects, const Atlas& atlas,
                      std::uint64_t sources_hash, bool running) {
  const std::string subject = subjects.of("lease", "charter");
  const std::string bytes = encode(atlas);
  std::random_device device;
  Charter wanted{std::uint64_t{device()} << 32 | device(), sources_hash, atlas.districts,
                 hash_bytes(std::as_bytes(std::span(bytes)))};
  while (true) {
    const auto entry = archive.last(Archive::Book::kLease, subject);
    if (entry) {
      Charter found = decode_or_refuse<Charter>("charter", entry->bytes);
      require_same_town(found, wanted, subjects.cluster());
      if (found.atlas_hash == wanted.atlas_hash) return found;
      if (running) {
        throw ClusterError(
            "this release builds the world differently from the one that the cluster runs: stop all "
            "its servers, and then start the new ones");
      }
      wanted.id = found.id;
    }
    for (std::size_t at = wanted.atlas_parts.size() * Archive::kPartBytes; at < bytes.size();
         at += Archive::kPartBytes) {
      wanted.atlas_parts.push_back(archive.append(
          subjects.of("blob", "atlas"), std::string_view(bytes).substr(at, Archive::kPartBytes)));
    }
    if (archive.append_after(subject, encode(wanted), entry ? entry->sequence : 0)) return wanted;
  }
}

std::uint64_t take_number(Archive& archive, const Subjects& subjects) {
  const std::string subject = subjects.of("lease", "members");
  while (true) {
    const auto entry = archive.last(Archive::Book::kLease, subject);
    const std::uint64_t number = entry ? decode_or_refuse<std::uint64_t>("count", entry->bytes) + 1 : 0;
    if (archive.append_after(subject, encode(number), entry ? entry->sequence : 0)) return number;
  }
}

}  // namespace townsfolk::cluster
