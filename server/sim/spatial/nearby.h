#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "aoi/coverage.h"
#include "aoi/interest.h"
#include "server/sim/entity/chunks.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim {

// The town's sentinel lists, which tell observers which NPCs enter and leave their ranges. Only the
// NPCs near some observer are kept in them, so the rest of a large town costs nothing.
class Nearby {
 public:
  using OwnerId = std::uint32_t;
  // `key` is the number that the owner gave to its observer, such as the id of a stage.
  using Listener = std::function<void(std::uint32_t key, Slot npc, aoi::Change change)>;

  explicit Nearby(Town& town);

  // Call it while the town is being made. The listener hears the events of the owner's observers.
  OwnerId add_owner(Listener listener);
  // Adds an observer, whose range is a square. Gives its index, which is reused after it is
  // removed. Observers are exact state, so an owner adds its own again after a reload.
  std::uint32_t add(OwnerId owner, std::uint32_t key, glm::vec3 position, float range_m);
  void move(std::uint32_t observer, glm::vec3 position);
  // The owner hears no more of this observer's events.
  void remove(std::uint32_t observer);

  // Takes an NPC out of the lists, as when it goes indoors.
  void forget(Slot npc);
  // Finds who has entered or left each range since the last step. `changed` is from the crowd's
  // step.
  void step(std::span<const nav::AgentIndex> changed);
  // Tells the owners the events of the last step, in order of observer and then of NPC.
  void deliver_events();

  std::uint64_t enters() const { return enters_; }
  std::uint64_t leaves() const { return leaves_; }

  // For checking an index that was loaded, which may be any number.
  bool belongs_to(std::uint32_t observer, OwnerId owner, std::uint32_t key) const;
  // The number of the owner's observers.
  std::size_t count(OwnerId owner) const;

 private:
  static constexpr OwnerId kNoOwner = UINT32_MAX;

  struct View {
    glm::vec2 position{};
    float range_m = 0;
  };
  struct Observer {
    OwnerId owner = kNoOwner;
    std::uint32_t key = 0;
    View view;
    // The view that this index had at the last step.
    std::optional<View> stepped;
    // Whether the observer that had that view has been removed since.
    bool removed = false;
  };

  struct Sighting {
    Slot npc;
    glm::vec2 position;
    // Whether the NPC may come into some range before the crowd lists it as changed again.
    bool is_near;
  };

  void update(std::span<const nav::AgentIndex> npcs);
  std::uint32_t list(Slot npc);
  void find_newly_covered(const View& view, const std::optional<View>& before);
  void collect_events(std::span<const aoi::Event> events);
  void set_observer(std::uint32_t observer, const View& view);
  void set_entity(std::uint32_t entity, glm::vec2 position);
  void cover(const View& view);
  void serialize(StateStream& stream);
  void serialize_observers(StateStream& stream);
  std::vector<Slot> serialize_entities(StateStream& stream);

  const Town& town_;
  aoi::Bounds bounds_;
  aoi::Interest lists_;
  aoi::Coverage covered_;
  // By OwnerId.
  std::vector<Listener> listeners_;
  std::vector<Observer> observers_;
  std::vector<std::uint32_t> free_observers_;
  // By slot.
  nav::AgentSet listed_;
  // By slot. The lists are much faster with dense indices, so a listed NPC borrows one.
  base::AlignedVector<std::uint32_t> entity_of_;
  std::vector<Slot> npc_of_;
  // By entity, as of the last step.
  std::vector<glm::vec2> position_of_;
  std::vector<std::uint32_t> free_entities_;
  // These indices are free once the next step has reported their leaves.
  std::vector<std::uint32_t> leaving_entities_;
  std::uint32_t listed_npcs_ = 0;
  // Each event's entity is the index of an NPC's slot.
  std::vector<aoi::Event> events_;
  Chunks<Sighting> sightings_;
  // The NPCs that this step looks at, beside those that the crowd has listed.
  std::vector<nav::AgentIndex> others_;
  std::uint64_t enters_ = 0;
  std::uint64_t leaves_ = 0;
};

}  // namespace townsfolk::sim
