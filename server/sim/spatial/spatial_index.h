#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <mutex>

#include "base/grid.h"
#include "server/sim/spatial/nearby.h"

namespace townsfolk::sim {

// Where somebody stood when a layer was built.
struct Spot {
  glm::vec3 position{};
  // kNoSlot for a player, and for an NPC of another district.
  Slot slot;
  // A proto::NpcId, or a player's proto::AvatarId.
  std::uint32_t id = 0;
};

using Layer = base::Grid<Spot>;

// A town's spatial index. find_npcs() and the layers tell who is within some distance of a point,
// and nearby() tells who has entered or left a range.
//
// There are several layers because one would be too slow. It would have to list everybody in every
// tick, while schools accept positions that are 20 ticks old. It would also make a fish that seeks
// a mate pass over all other fish, in cells that do not fit its senses.
class SpatialIndex {
 public:
  enum class Group : std::uint8_t {
    // Other districts' NPCs near the border.
    kGhosts,
    kCreatures,
    // Spectators are left out.
    kPlayers,
  };

  explicit SpatialIndex(Town& town);

  // Replaces `found` with the NPCs out of doors that are within the radius, edge included. They are
  // in order of slot, and other districts' NPCs come last. The cost follows the number of NPCs
  // near the point, and not the size of the town. Any thread may ask.
  void find_npcs(glm::vec3 centre, float radius_m, std::vector<Spot>& found);

  // The group as it stood at the first question about it in this tick. Any thread may ask.
  const Layer& current(Group group);
  // Makes the next questions list the groups again. Call it before commands between two ticks.
  void invalidate();

  // Adds a layer that its module fills with entities of one kind, and rebuilds as often as it
  // needs. Call it from the module's constructor. The index saves the layer as exact state, so it
  // is empty after a reload.
  Layer& add_layer(EntityKind kind, float cell_m);
  // Like add_layer, for a layer that is rebuilt before each use and so need not be saved.
  Layer& add_unsaved_layer(float cell_m);
  // False if the spot has no slot, or its entity has been removed since the layer was built.
  bool is_present(const Spot& spot) const {
    const Entities& entities = town_.entities;
    return spot.slot != kNoSlot && entities.is_present(spot.slot) &&
           entities.id_of(spot.slot) == spot.id;
  }

  Nearby& nearby() { return nearby_; }

 private:
  static constexpr proto::Tick kNever = -1;

  struct GroupLayer {
    Layer layer;
    std::atomic<proto::Tick> built_at = kNever;
  };

  void list(Group group, Layer& layer) const;
  void serialize(Layer& layer, EntityKind kind, StateStream& stream) const;

  const Town& town_;
  Nearby nearby_;
  // By Group. Players are few, so their cells are wider.
  std::array<GroupLayer, 3> groups_{{{Layer(4)}, {Layer(4)}, {Layer(16)}}};
  std::mutex building_;
  std::deque<Layer> layers_;
  std::vector<std::pair<Layer*, EntityKind>> saved_layers_;
};

}  // namespace townsfolk::sim
