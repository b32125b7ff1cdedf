#pragma once

#include <optional>
#include <span>
#include <vector>

#include "aoi/coverage.h"
#include "aoi/interest.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim {

// The town's sentinel lists, which tell stages and avatars who has come near. Only the NPCs about
// some observer are kept in them, so the rest of a large town costs nothing.
class Nearby {
 public:
  struct Owner {
    enum class Kind : std::uint8_t { kNobody, kStage, kAvatar };
    Kind kind = Kind::kNobody;
    std::uint32_t id = 0;

    bool operator==(const Owner&) const = default;
  };

  explicit Nearby(const Town& town);

  // Gives the observer's index, which is reused after it is removed.
  std::uint32_t add(Owner owner, glm::vec3 position, float range_m);
  void move(std::uint32_t observer, glm::vec3 position);
  void remove(std::uint32_t observer);
  Owner owner(std::uint32_t observer) const { return observers_[observer].owner; }

  // Takes an NPC out, as when it goes indoors.
  void forget(NpcId npc);
  // Each event's entity is an NPC's id. They are in order of observer, then NPC.
  std::span<const aoi::Event> step(std::span<const NpcId> moved);

  std::uint64_t enters() const { return enters_; }
  std::uint64_t leaves() const { return leaves_; }

  // For checking what was read. Any number may be asked about.
  bool belongs_to(std::uint32_t observer, Owner owner) const;
  std::size_t count(Owner::Kind kind) const;
  // The lists are sorted afresh from where everyone was at the last step, which is all that their
  // events depend on.
  void serialize_shared(StateStream& stream);

 private:
  struct View {
    glm::vec2 position{};
    float range_m = 0;
  };
  struct Observer {
    Owner owner;
    View view;
    // As of the last step, and whether that one has been removed since.
    std::optional<View> stepped;
    bool removed = false;
  };

  struct Sighting {
    NpcId npc;
    std::uint32_t entity;
    glm::vec2 position;
  };

  void update(std::span<const NpcId> npcs);
  std::uint32_t list(NpcId npc);
  void sweep();
  void name_entities(std::span<const aoi::Event> events);
  void set_observer(std::uint32_t observer, const View& view);
  void set_entity(std::uint32_t entity, glm::vec2 position);
  void cover(const View& view);
  void serialize_observers(StateStream& stream);
  std::vector<NpcId> serialize_entities(StateStream& stream);

  const Town& town_;
  aoi::Bounds bounds_;
  aoi::Interest lists_;
  aoi::Coverage covered_;
  std::vector<Observer> observers_;
  std::vector<std::uint32_t> free_observers_;
  // The lists are much faster with dense indices, so a listed NPC borrows one.
  std::vector<bool> listed_;
  std::vector<std::uint32_t> entity_of_;
  std::vector<NpcId> npc_of_;
  std::vector<glm::vec2> position_of_;  // By entity, as of the last step.
  std::vector<std::uint32_t> free_entities_;
  std::vector<std::uint32_t> leaving_entities_;  // Free once their leaves have been reported.
  std::uint32_t listed_npcs_ = 0;
  std::vector<aoi::Event> events_;
  Chunks<Sighting> sightings_;
  std::vector<NpcId> swept_;
  NpcId next_swept_ = 0;
  std::uint32_t unswept_npcs_ = 0;
  std::uint64_t enters_ = 0;
  std::uint64_t leaves_ = 0;
};

}  // namespace townsfolk::sim
