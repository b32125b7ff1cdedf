#include "server/world/rules/place_assigner.h"

#include "base/random.h"

namespace townsfolk::world {

bool PlaceAssigner::keep(PlaceId place) {
  if (residents_[place] >= world_.kind_of(place).capacity) return false;
  ++residents_[place];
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

PlaceId PlaceAssigner::assign(const PlaceSet& among) {
  if (const auto only = world_.places_of(among); only.size() == 1 && keep(only[0])) return only[0];
  Rotation& rotation = rotation_of(among);
  while (!rotation.with_room.empty()) {
    const PlaceId place = rotation.with_room.front();
    rotation.with_room.pop_front();
    if (!keep(place)) continue;
    rotation.with_room.push_back(place);
    return place;
  }
  const PlaceId place = rotation.all[rotation.overflow++ % rotation.all.size()];
  ++residents_[place];
  return place;
}

bool PlaceAssigner::has_overflowed(const PlaceSet& among) const {
  const auto found = rotations_.find(among);
  return found != rotations_.end() && found->second.overflow > 0;
}

}  // namespace townsfolk::world
