#include "server/world/rules/place_assigner.h"

#include "base/random.h"

namespace townsfolk::world {

bool PlaceAssigner::keep(PlaceId place, std::uint32_t people) {
  if (residents_[place] + people > world_.kind_of(place).capacity) return false;
  residents_[place] += people;
  return true;
}

PlaceAssigner::Rotation& PlaceAssigner::rotation_of(const PlaceSet& among) {
  const auto [found, fresh] = rotations_.try_emplace(among);
  Rotation& rotation = found->second;
  if (!fresh) return rotation;
  std::vector<PlaceId>& all = rotation.all;
  std::ranges::copy(world_.places_of(among), std::back_inserter(all));
  Random random(world_.seed, 0, purpose("homes"));
  for (std::size_t i = all.size(); i > 1; --i) std::swap(all[i - 1], all[random.below(i)]);
  rotation.with_room.assign(all.begin(), all.end());
  return rotation;
}

PlaceId PlaceAssigner::assign(const PlaceSet& among, std::uint32_t people) {
  constexpr int kTooSmallMax = 64;
  const std::span<const PlaceId> places = world_.places_of(among);
  if (places.size() == 1 && keep(places[0], people)) return places[0];
  Rotation& rotation = rotation_of(among);
  for (int too_small = 0; !rotation.with_room.empty() && too_small < kTooSmallMax;) {
    const PlaceId place = rotation.with_room.front();
    rotation.with_room.pop_front();
    if (residents_[place] >= world_.kind_of(place).capacity) continue;
    rotation.with_room.push_back(place);
    if (keep(place, people)) return place;
    ++too_small;
  }
  const PlaceId place = rotation.all[rotation.overflow++ % rotation.all.size()];
  residents_[place] += people;
  return place;
}

bool PlaceAssigner::has_overflowed(const PlaceSet& among) const {
  const auto found = rotations_.find(among);
  return found != rotations_.end() && found->second.overflow > 0;
}

}  // namespace townsfolk::world
