#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <vector>

#include "server/sim/modules/social/persons.h"

namespace townsfolk::sim {

// The lines in which people stand at the places that have a queue.
class Lines {
 public:
  struct Standing {
    Person who;
    // A lower number stands further forward.
    std::uint64_t ticket = 0;
  };

  explicit Lines(Town& town);

  // From the front. One who is being served is still in it.
  std::span<const Standing> of(PlaceId place) const;
  bool is_full(PlaceId place) const;
  // The person must be in that line.
  std::size_t index_of(Person who, PlaceId place) const;
  nav::GroundPoint spot(PlaceId place, std::size_t index);
  // The way that one on that spot faces.
  glm::vec2 facing(PlaceId place, std::size_t index);
  // Gives the ticket.
  std::uint64_t join(Person who, PlaceId place);
  // For one who has been loaded.
  void restore(Standing standing, PlaceId place);
  void leave(Person who, PlaceId place, bool served);
  std::size_t waiting_count() const { return waiting_count_; }

  // Somebody before that NPC has left, and it should step up to that index.
  Signal<Slot, std::size_t> moved_up;
  // The front of that line may now be served.
  Signal<PlaceId> changed;

 private:
  void extend(PlaceId place, std::vector<nav::GroundPoint>& spots) const;

  Town& town_;
  absl::flat_hash_map<PlaceId, std::vector<Standing>> lines_;
  // It follows from the world, and grows as it is needed.
  absl::flat_hash_map<PlaceId, std::vector<nav::GroundPoint>> spots_;
  std::size_t waiting_count_ = 0;
  std::uint64_t served_count_ = 0;
  std::uint64_t unserved_count_ = 0;
};

}  // namespace townsfolk::sim
