#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/state_stream.h"
#include "cognition/behaviour/storage.h"
#include "proto/changes.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/sim/snapshot/common.pb.h"
#include "server/sim/snapshot/world_index.h"

namespace townsfolk::sim {

using SavedValues = google::protobuf::RepeatedPtrField<saved::Value>;

// Writes a snapshot: the state of a town, or of one NPC, in named sections. It turns the world's
// indices into names.
class SnapshotWriter {
 public:
  static constexpr std::size_t kPieceBytes = std::size_t{1} << 18;
  // Takes the snapshot in pieces of about kPieceBytes. It may throw.
  using Sink = std::function<void(std::span<const std::byte>)>;

  // The bytes of one section that have yet to go to the sink.
  struct Part {
    void add_npc(proto::NpcId id, const google::protobuf::MessageLite& message);

    std::string section;
    std::uint32_t version = 0;
    std::optional<std::string> town;
    // The first `npcs_bytes` of these are the list of NPCs.
    std::vector<std::uint8_t> npcs;
    std::size_t npcs_bytes = 0;
    // The reader gets these bytes in one piece.
    StateStream exact;
  };

  SnapshotWriter(const WorldIndex& index, Sink sink) : index_(index), sink_(std::move(sink)) {}

  const WorldIndex& index() const { return index_; }

  // Gives the number that stands for this name. The empty name is 0.
  std::uint32_t name(std::string_view text);
  // Gives 0 for kNoPlace.
  std::uint32_t place(PlaceId place);
  // Gives 0 for kHome.
  std::uint32_t destination(world::DestinationId destination);
  std::uint32_t tree(behaviour::TreeId tree);
  // Takes an index into WorldInfo::activities.
  std::uint32_t activity(proto::NameId activity);
  std::uint32_t animation(proto::NameId animation);
  std::uint32_t symbol(behaviour::Symbol text);

  static void write(glm::vec3 vector, saved::Vector& out);
  // The vector's y is written as z.
  static void write(glm::vec2 vector, saved::Vector& out);
  static void write(const nav::GroundPoint& point, saved::Ground& out);
  static void write(const nav::WalkGoal& goal, saved::Goal& out);
  static void write(const nav::Trip& trip, saved::Trip& out);
  void write(const proto::Doing& doing, saved::Doing& out);
  void write(const behaviour::Invocation& invocation, saved::Invocation& out);
  // `state` has Program::state_bytes(tree) bytes.
  void write(behaviour::TreeId tree, const std::byte* state, saved::TreeState& out);
  // `values` is the first byte of the layout that the slot is in.
  void write_variable(std::string_view variable, const behaviour::VariableLayout& slot,
                      const std::byte* values, saved::Value& out) {
    write_variable(name(variable), slot, values, out);
  }
  // `attributes` is laid out as Program::initial_attributes() is.
  void write_attributes(const std::byte* attributes, SavedValues& out);

  // The functions below build the snapshot itself. Sections calls them.
  void begin_section(std::string_view section, std::uint32_t version);
  void add_town(const google::protobuf::MessageLite& message);
  void add_npc(proto::NpcId id, const google::protobuf::MessageLite& message);
  // For a part that is written beside others, without begin_section().
  void flush(Part& part);
  void flush_if_full(Part& part) {
    const std::size_t town_bytes = part.town ? part.town->size() : 0;
    if (town_bytes + part.npcs_bytes + part.exact.bytes().size() >= kPieceBytes) flush(part);
  }
  // Give 0 where the snapshot has no exact state.
  void finish(std::uint64_t exact_fingerprint);

 private:
  void write_variable(std::uint32_t name_number, const behaviour::VariableLayout& slot,
                      const std::byte* values, saved::Value& out);
  void write_value(const behaviour::Value& value, saved::Value& out);
  void write_slot(const behaviour::VariableLayout& slot, const std::byte* bytes, saved::Value& out);
  void emit(const Part& part, std::span<const std::byte> bytes);

  const WorldIndex& index_;
  const world::World& world_ = index_.world;
  Sink sink_;
  // Between two pieces, it holds only the names that are new.
  saved::Piece piece_;
  Part current_;
  std::string buffer_;
  absl::flat_hash_map<std::string, std::uint32_t> names_;
  // Numbers that name() has given, by index.
  std::vector<std::uint32_t> place_names_;
  std::vector<std::uint32_t> tree_names_;
  std::vector<std::uint32_t> attribute_names_;
};

}  // namespace townsfolk::sim
