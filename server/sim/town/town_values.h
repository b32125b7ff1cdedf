#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "base/signal.h"
#include "cognition/behaviour/code.h"

namespace townsfolk::saved {
class SharedAttributes;
}

namespace townsfolk::sim {

class SnapshotReader;
class SnapshotWriter;

// The values that belong to no NPC: the town's, and the attributes of named instances. They change
// only on the main thread, while no other tree ticks.
class TownValues {
 public:
  // A name and its slot in Code::town_values.
  using Variable = behaviour::Layouts::value_type;

  enum class Cause : std::uint8_t {
    kSet,
    kIncrement,
    // An order that a district carries out again, after its last holder has died.
    kRepeatedSet,
    kOtherDistrict,
  };

  static Cause cause_of_set(bool is_repeated_order) {
    return is_repeated_order ? Cause::kRepeatedSet : Cause::kSet;
  }

  explicit TownValues(const behaviour::Program& program);

  // Gives the bytes of the owner that a tree names.
  const std::byte* of(behaviour::Symbol owner) const;
  void write(behaviour::Symbol owner, std::size_t offset, std::span<const std::byte> bytes,
             Cause cause);

  // The town's own, laid out as Code::town_values says.
  const std::byte* town() const { return town_.data(); }
  // The variable must not be a list or a struct, unless an arena is given for its items.
  behaviour::Value get(const behaviour::VariableLayout& slot) const;
  behaviour::Value get(const behaviour::VariableLayout& slot, behaviour::ValueArena& arena) const {
    return read_slot(slot, town() + slot.offset, arena);
  }
  void set(const Variable& variable, const behaviour::Value& value, Cause cause);
  void set(const Variable& variable, std::span<const std::byte> bytes, Cause cause);

  // It saves only the town's values that differ from their first, so the others follow an edit.
  void save(saved::SharedAttributes& out, SnapshotWriter& writer) const;
  void load(const saved::SharedAttributes& in, const SnapshotReader& reader);

  // A value of the town is about to be written with these bytes, even if it has them already.
  Signal<const Variable&, std::span<const std::byte>, Cause> writing;
  // A value of the town has changed.
  Signal<const Variable&> value_changed;
  Signal<> changed;

 private:
  std::byte* edit_instance(behaviour::Symbol owner);

  const behaviour::Code& code_;
  std::optional<behaviour::Symbol> town_owner_;
  std::vector<std::byte> town_;
  std::map<std::size_t, const Variable*> by_offset_;
  // An instance is here from the first write on.
  std::map<behaviour::Symbol, std::vector<std::byte>> instances_;
};

}  // namespace townsfolk::sim
