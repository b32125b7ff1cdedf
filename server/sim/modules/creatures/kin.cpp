#include "server/sim/modules/creatures/kin.h"

#include <bit>
#include <numeric>

#include "server/nav/level/level.h"
#include "server/sim/modules/creatures/soundness.h"

namespace townsfolk::sim::fauna {

glm::ivec2 Kin::square_of(world::SpeciesId species, glm::vec3 point) const {
  return {(nav::xz(point) + 2.0F * nav::kLevelExtentMaxM) / rules_.species[species].reach_m};
}

void Kin::survey(const Bodies& bodies, proto::Tick now) {
  const auto each_listing = [&](const auto& list) {
    for (const Body& body : bodies.all()) {
      if (body.aim == Aim::kGone) continue;
      const glm::vec3 position = body.position_at(now);
      const glm::ivec2 square = square_of(body.species, position);
      list(body, position, Among::kAll, square);
      if (!body.courts) continue;
      list(body, position, body.female ? Among::kCourtingFemales : Among::kCourtingMales, square);
    }
  };
  mask_ = std::bit_ceil(std::max<std::uint32_t>(bodies.all().size(), 256)) - 1;
  first_.assign(mask_ + 3, 0);
  each_listing([&](const Body& body, glm::vec3 /*position*/, Among among, glm::ivec2 square) {
    ++first_[bucket_of(body.species, among, square) + 2];
  });
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  sightings_.resize(first_.back());
  keys_.resize(first_.back());
  each_listing([&](const Body& body, glm::vec3 position, Among among, glm::ivec2 square) {
    const std::uint32_t i = first_[bucket_of(body.species, among, square) + 1]++;
    sightings_[i] = {position, {body.slot, body.id}};
    keys_[i] = key_of(body.species, among, square.y);
  });
}

void Kin::serialize(StateStream& stream, std::size_t slots) {
  stream.fields(mask_, sightings_, keys_);
  if (!stream.reading()) return;
  // A survey counts those who have gone in the ticks of one beat too.
  stream.require(mask_ < 2 * (2 * kBeatTicks + 1) * slots + 256 && std::has_single_bit(mask_ + 1) &&
                     keys_.size() == sightings_.size(),
                 "the survey of creatures");
  first_.assign(mask_ + 3, 0);
  for (std::size_t i = 0; i < sightings_.size(); ++i) {
    const auto& [position, who] = sightings_[i];
    const auto species = static_cast<world::SpeciesId>(keys_[i] % world::kSpeciesMax);
    stream.require(species < rules_.species.size() && who.slot < slots && is_sound_point(position),
                   "a sighting of a creature");
    ++first_[bucket_of(keys_[i], square_of(species, position).x) + 1];
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
}

}  // namespace townsfolk::sim::fauna
