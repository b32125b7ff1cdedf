#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/sim/format_1/attribute_layout.h"
#include "server/sim/format_1/byte_reader.h"
#include "server/sim/format_1/names.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim::format_1 {

// Stands for no place, no NPC, and the destination "home".
inline constexpr std::uint32_t kNone = UINT32_MAX;
// The tick of an alarm that is off.
inline constexpr proto::Tick kNoAlarm = INT64_MAX;

// Reads the values of version 1 that point into the world, and turns them into a snapshot's. A
// function that gives "a name" gives the number that stands for it in the snapshot.
class Decoder : public ByteReader {
 public:
  Decoder(std::span<const std::byte> stored, SnapshotWriter& out);

  // Call one of the next two first. Each finds out how the world was built when it was stored.
  void read_head_of_save();
  // A traveller has no head, so its world must have been built just as this one is.
  void require_same_build(std::uint64_t build);

  // Whether the stored numbers of polygons are those of this world's mesh.
  bool same_ground() const { return same_ground_; }
  // Whether this world's trees compile as they did. If not, running trees start again, and
  // parameters and animations are lost.
  bool same_trees() const { return same_trees_; }

  // The result is far enough from the ends of its type that a sum of a few cannot overflow.
  proto::Tick tick();
  // The result is not far outside the largest level.
  glm::vec3 position();
  world::PlaceId place();
  world::PlaceId place_or_none();
  // Gives nothing for a point that was never set.
  std::optional<nav::GroundPoint> ground_or_none();
  nav::GroundPoint ground();
  nav::WalkGoal goal();

  // Gives the first template in place of one that this world lacks.
  behaviour::TreeId tree();
  behaviour::Invocation invocation();
  // Where the tree cannot go on, the result has only its name.
  saved::TreeState tree_state(behaviour::TreeId tree);
  // Each of the next four gives a name.
  std::uint32_t activity();
  std::uint32_t animation();
  std::uint32_t expression();
  std::uint32_t symbol();
  saved::Doing doing();

  // Gives one owner's attributes as they were stored.
  std::span<const std::byte> attributes() { return bytes(layout_->size()); }
  void write_attributes(std::span<const std::byte> stored, SavedValues& out);

  SnapshotWriter& writer;
  const world::World& world = writer.index().world;
  const MindNames names{world};

 private:
  behaviour::TreeId current_tree(std::size_t stored) const;

  bool same_ground_ = true;
  bool same_trees_ = true;
  // The stored names of templates and the stored texts, by their stored numbers.
  std::vector<std::string> templates_;
  std::vector<std::string> texts_;
  std::optional<AttributeLayout> layout_;
};

}  // namespace townsfolk::sim::format_1
