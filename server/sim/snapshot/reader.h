#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cognition/behaviour/code.h"
#include "cognition/behaviour/storage.h"
#include "proto/changes.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/sim/snapshot/common.pb.h"
#include "server/sim/snapshot/snapshot.h"
#include "server/sim/snapshot/world_index.h"
#include "server/world/change/inventory.h"

namespace townsfolk::sim {

// Turns a snapshot's names and values into those of the world that reads it. That may be another
// world than the one that wrote it, so anything that is named may be gone. A value that no town
// could have had throws DamagedState.
class SnapshotReader {
 public:
  SnapshotReader(const WorldIndex& index, const Snapshot& snapshot);

  const WorldIndex& index() const { return index_; }
  const Snapshot& snapshot() const { return snapshot_; }

  // The same build wrote the snapshot in the same world, so its exact state is read too. Nothing
  // is gone, and the town must come back bit for bit.
  bool exact = false;
  // Set in a reload: the world that wrote the snapshot, for finding what a designer has changed.
  const world::World* previous_world = nullptr;
  // Set while a reload takes back what an earlier reload dropped. A section then reads only what
  // this names, over the state that it has already.
  const world::Recovery* recovery = nullptr;
  // The section that is being read, and the version that wrote it.
  std::string_view section;
  std::uint32_t version = 0;
  // The NPC that is being read, for messages.
  proto::NpcId npc = proto::kNoNpc;

  // Throws unless `holds`. `what` names the value, as in "sway".
  void require(bool holds, std::string_view what) const {
    if (!holds) refuse(what);
  }
  // A NaN is within no range.
  template <typename Number>
  Number within(Number value, std::type_identity_t<Number> low, std::type_identity_t<Number> high,
                std::string_view what) const {
    require(value >= low && value <= high, what);
    return value;
  }
  template <typename Real>
  Real finite(Real value, std::string_view what) const {
    require(std::isfinite(value), what);
    return value;
  }
  // The result is far enough from the ends of its type that a sum of a few cannot overflow.
  proto::Tick tick(std::int64_t value) const;

  const std::string& name(std::uint32_t number) const;
  // Finds a name among texts, or among things that have a `name`.
  template <typename Items>
  std::optional<std::uint32_t> find_in(const Items& items, std::uint32_t number) const {
    const std::string& wanted = name(number);
    for (std::uint32_t i = 0; i < std::size(items); ++i) {
      if constexpr (requires { items[i].name; }) {
        if (items[i].name == wanted) return i;
      } else {
        if (items[i] == wanted) return i;
      }
    }
    return std::nullopt;
  }
  // Gives kNoPlace for 0, and for a place that is gone.
  PlaceId place(std::uint32_t number) const;
  // Gives kHome for 0.
  std::optional<world::DestinationId> destination(std::uint32_t number) const;
  std::optional<behaviour::TreeId> tree(std::uint32_t number) const;
  // Gives an index into WorldInfo::activities, which is 0 for a template that is gone.
  proto::NameId activity(std::uint32_t number) const;
  // Gives 0 for an animation that is gone.
  proto::NameId animation(std::uint32_t number) const;
  std::optional<behaviour::Symbol> symbol(std::uint32_t number) const;

  // Accepts any point that is not far outside the largest level.
  glm::vec3 read(const saved::Vector& vector) const;
  // On another mesh, it gives the nearest ground.
  nav::GroundPoint read(const saved::Ground& point) const;
  nav::WalkGoal read(const saved::Goal& goal) const;
  nav::Trip read(const saved::Trip& trip) const;
  proto::Doing read(const saved::Doing& doing) const;
  // Gives nothing if the template, one of the parameters or one of their texts is gone.
  std::optional<behaviour::Invocation> read(const saved::Invocation& invocation) const;
  // Fills Program::state_bytes(tree) bytes. It gives false if the state is of another template, the
  // template has changed, or a text that it holds is gone; start the tree afresh then.
  bool read(const saved::TreeState& saved, behaviour::TreeId tree, std::byte* state) const;
  // Sets each attribute that still has its name, its kind and its texts. During a recovery, it sets
  // only those that the recovery names.
  void read_attributes(const google::protobuf::RepeatedPtrField<saved::Value>& values,
                       std::byte* attributes) const;

  // The same for one value of the town. It gives the variable that it has set, or null.
  const behaviour::Layouts::value_type* read_town_value(const saved::Value& value,
                                                        std::byte* values) const;

 private:
  static constexpr std::uint32_t kNotLookedUp = UINT32_MAX - 1;
  static constexpr std::uint32_t kNoTree = UINT32_MAX;

  [[noreturn]] void refuse(std::string_view what) const;
  glm::vec3 read_position(glm::vec3 position) const;
  bool read_slot(const saved::Value& saved, const behaviour::VariableLayout& slot,
                 std::byte* bytes) const;
  std::optional<behaviour::Value> read_value(const saved::Value& saved,
                                             behaviour::ValueArena& arena) const;

  const WorldIndex& index_;
  const world::World& world_ = index_.world;
  const Snapshot& snapshot_;
  bool same_ground_;
  // By name.
  mutable std::vector<PlaceId> places_;
  mutable std::vector<std::uint32_t> trees_;
};

}  // namespace townsfolk::sim
